/* Tasks that are degenerate, as far as can be seen before they are solved. The rule is that of the
 * `draw` kernel, whose source this runs on the host. */
#ifndef RUNTIME_SYNTH_DEGENERATE_H
#define RUNTIME_SYNTH_DEGENERATE_H

#include "compiler/front/model.h"

typedef struct degeneracy_test degeneracy_test;

/* For tasks of so many positions. Fails if the model cannot be synthesised from that many. */
const degeneracy_test *degeneracy_test_create(arena *a, const model *m, int positions);

/* Why a task is degenerate, in words that follow "task 3 is degenerate: ", or NULL if it is not.
 * `values` are laid out as in lockstep_synthesis, and those that the model does not read may be
 * NaN. Only a cause takes memory from `a`. */
const char *degeneracy_cause(arena *a, const degeneracy_test *test, const double *values)
    __attribute__((nonnull));

/* The same words for a code that the kernel wrote. */
const char *degeneracy_text(arena *a, uint32_t code);

#endif
