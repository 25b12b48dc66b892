/* The dyads of five poses that lie at infinity, and so are sliders and no cranks. */
#ifndef RUNTIME_SYNTH_SLIDER_DYADS_H
#define RUNTIME_SYNTH_SLIDER_DYADS_H

#include "compiler/linkage/linkage.h"

#include <lockstep.h>

/* The problem's linkage, if tasks of so many positions are five poses of a four-bar's coupler.
 * Otherwise NULL. */
const mechanism *slider_dyads_linkage(arena *a, const model *m, int positions);

/* Looks for a slider of the kind that `dyad->inverted` says, and fills in the rest but for its
 * task. Returns it in words that follow "task 3 has ", or NULL if there is none. */
const char *slider_dyad_find(arena *a, lockstep_slider_dyad *dyad, const mechanism *k,
                             const double *task);

#endif
