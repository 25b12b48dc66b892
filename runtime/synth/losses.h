/* A job's losses in words, and what to loosen when they leave no design. */
#ifndef RUNTIME_SYNTH_LOSSES_H
#define RUNTIME_SYNTH_LOSSES_H

#include "compiler/front/model.h"
#include "support/text.h"

/* Adds the text of lockstep_synth_explain to `out`. */
void losses_explain(text *out, const model *m, const lockstep_synthesis *request,
                    const lockstep_counts *counts, const lockstep_miss *misses, size_t miss_count);

#endif
