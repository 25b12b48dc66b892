/* Everything that is found out about one linkage: what lockstep_analyze does. */
#ifndef RUNTIME_ANALYZE_ANALYSIS_H
#define RUNTIME_ANALYZE_ANALYSIS_H

#include "runtime/analyze/assemblies.h"
#include "runtime/analyze/fit.h"
#include "runtime/analyze/grashof.h"
#include "runtime/analyze/kinetics.h"

enum { ANALYSIS_TABLES = LOCKSTEP_TABLE_ERRORS + 1 };

typedef struct linkage_analysis {
    linkage_sketch sketch;
    const mechanism *mechanism;
    lockstep_listener listener;
    lockstep_findings findings;
    const char *obstacle; /* why it has no motion, or NULL */

    /* With mobility 1. */
    linkage_state first;     /* as moved from the sketch */
    assembly_set assemblies; /* its own is the first */
    bool probes_complete;    /* so were the solves at the other inputs */
    grashof_class grashof;

    /* Without an obstacle. */
    const driven_branch *branch;
    traced_point point;
    double from, to; /* the stations between which the motion is sampled */
    branch_minimum worst;
    int samples, load_count;
    double *inputs, speed;
    applied_load *loads;
    task_fit fit; /* whose task is NULL if there is none */
    lockstep_table tables[ANALYSIS_TABLES];
} linkage_analysis;

linkage_analysis *analysis_run(arena *a, const linkage_sketch *sketch,
                               const lockstep_analysis_job *job, const lockstep_options *options);

/* Fails with the obstacle, if there is one. */
void analysis_need_motion(arena *a, const linkage_analysis *s);

/* The findings as lines for people (description.c) and as JSON (summary.c). */
void analysis_describe(text *to, const linkage_analysis *s);
void analysis_summarise(text *to, const linkage_analysis *s);

#endif
