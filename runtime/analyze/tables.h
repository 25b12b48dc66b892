/* The tables of an analysis. docs/analysis.md lists their columns. */
#ifndef RUNTIME_ANALYZE_TABLES_H
#define RUNTIME_ANALYZE_TABLES_H

#include "runtime/analyze/analysis.h"

/* Each is in `a`, and needs the linkage's branch. */
lockstep_table tabulate_motion(arena *a, const linkage_analysis *s);
lockstep_table tabulate_dead_points(arena *a, const linkage_analysis *s);
lockstep_table tabulate_errors(arena *a, const linkage_analysis *s);
/* This one does not. */
lockstep_table tabulate_assemblies(arena *a, const linkage_analysis *s);

/* NaN if there is no such column. */
double table_cell(const lockstep_table *t, size_t row, const char *name);

typedef struct column_statistics {
    double largest;    /* in magnitude, with its sign; NaN if no cell has a value */
    size_t row;        /* of that */
    double least, rms; /* of the magnitudes */
} column_statistics;

column_statistics table_statistics(const lockstep_table *t, const char *name);

#endif
