/* A GPU's last few hard paths, tracked by the host's vector units.
 *
 * A launch lasts as long as its slowest path. In double-double arithmetic that can be a second on a
 * GPU, which is repaid only if thousands of paths share it. The host runs the same kernel, and the
 * two round alike, so it makes no difference to the result where a path was tracked. */
#ifndef RUNTIME_TRACK_STRAGGLERS_H
#define RUNTIME_TRACK_STRAGGLERS_H

#include "runtime/track/rounds.h"

/* `specs` are those of the kernels of `t`, and `d` is their GPU. */
const straggler_tracker *stragglers_open(arena *a, const device *d, const tracker *t,
                                         const kernel_spec specs[STAGE_COUNT]);

#endif
