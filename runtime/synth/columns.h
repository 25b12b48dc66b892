/* The columns of a design's row, and the names of its verdicts. */
#ifndef RUNTIME_SYNTH_COLUMNS_H
#define RUNTIME_SYNTH_COLUMNS_H

#include "compiler/front/model.h"

/* A row has each joint's x and y, then each slider's direction, then the measures of every
 * design, then those of the linkage block. A model without a linkage has no columns. */
int design_column_count(const model *m);
/* The column of the first measure. */
int design_first_measure(const model *m);
/* Fails if a measure of the block has the name of another column. */
const char *const *design_column_names(arena *a, const model *m);

/* NULL if there is no such defect. */
const char *defect_name(lockstep_defect defect);

#endif
