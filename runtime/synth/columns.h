/* The columns of a design's row, and the names of its verdicts. */
#ifndef RUNTIME_SYNTH_COLUMNS_H
#define RUNTIME_SYNTH_COLUMNS_H

#include "compiler/front/model.h"

/* A row has each joint's x and y, then each slider's direction, then the measures. A model without
 * a linkage has no columns. */
int design_column_count(const model *m);
const char *const *design_column_names(arena *a, const model *m);

/* NULL if there is no such defect. */
const char *defect_name(lockstep_defect defect);

#endif
