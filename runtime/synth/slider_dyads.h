/* The dyads of five poses that lie at infinity, and so are sliders and no cranks. */
#ifndef RUNTIME_SYNTH_SLIDER_DYADS_H
#define RUNTIME_SYNTH_SLIDER_DYADS_H

#include "compiler/linkage/linkage.h"

/* The problem's linkage, if tasks of so many positions are five poses of a four-bar's coupler.
 * Otherwise NULL. */
const mechanism *slider_dyads_linkage(arena *a, const model *m, int positions);

/* An `inverted` slider has its guide on the body. The slider and the cranks that go with it, in
 * words that follow "task 3 has ", or NULL if there is none. `*exact` says whether it is one to
 * within the rounding of the task's numbers. */
const char *slider_dyad_text(arena *a, const mechanism *k, const double *task, bool inverted,
                             bool *exact);

#endif
