/* What is shown of a search: its designs as exports, its report, and its counts. */
#ifndef RUNTIME_DESIGN_PRESENTATION_H
#define RUNTIME_DESIGN_PRESENTATION_H

#include "runtime/design/search.h"
#include "runtime/export/export.h"

/* A setting of the exports. It waits for a design, on whose linkage its meaning depends. */
typedef struct export_choice {
    const char *name, *value;
} export_choice;

typedef struct finished_search {
    const design_request *request; /* as it was settled; NULL before the first run */
    search_outcome outcome;
    uint64_t seed;
    double seconds, compile_seconds;
    const export_choice *choices;
    int choice_count;
} finished_search;

bool export_choice_is_known(const char *name);
export_choice export_choice_create(arena *a, const char *name, const char *value);
/* Refuses, before the work, those that will not suit the task. */
void export_choices_check(arena *a, const finished_search *f, const design_request *r);

/* The task with only those columns that a linkage can be checked against. */
const checked_task *task_as_checked(arena *a, const design_request *r);

/* A design as the exports show it. `job` gets the positions that the view has. */
const design_view *design_view_of(arena *a, const finished_search *f, const found_design *d,
                                  lockstep_synthesis *job);

void search_export(text *to, const finished_search *f, const found_design *d,
                   lockstep_format format, const lockstep_listener *listener);

/* ---- report.c ---- */

/* Why the list is empty, and what to do about it. */
void outcome_explain(text *to, const design_request *r, const search_outcome *outcome);

void search_describe(text *to, const finished_search *f);
void search_summarise(text *to, const finished_search *f);
/* The list, or else the nearest miss, must have a design. */
void search_report(text *to, const finished_search *f, size_t chosen);

#endif
