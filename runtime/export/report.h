/* The first rows of a job's list, kept as they are delivered, and the report that shows them. */
#ifndef RUNTIME_EXPORT_REPORT_H
#define RUNTIME_EXPORT_REPORT_H

#include "runtime/export/export.h"
#include "runtime/synth/synth.h"

typedef struct job_report job_report;

/* `numbers` are those of a list's tasks, or NULL. It lasts as long as `a`, which it does not use
 * again: all its room is taken here, since deliveries come on other threads. */
job_report *report_create(arena *a, synthesiser *synthesis, const lockstep_synthesis *request,
                          const int64_t *numbers, size_t chosen);

/* As lockstep_report_add. */
bool report_add(job_report *r, const lockstep_designs *designs, lockstep_error *error);

/* As lockstep_report_html and lockstep_report_design, within a call of the solver. */
void report_write(text *to, job_report *r, const export_settings *settings,
                  const lockstep_counts *counts);
lockstep_design report_chosen(job_report *r, const lockstep_counts *counts);

#endif
