/* What `lockstep check` asks of synthesis. */
#ifndef RUNTIME_SYNTH_SYNTH_H
#define RUNTIME_SYNTH_SYNTH_H

#include "runtime/job/job.h"
#include "support/text.h"

/* Adds lines on the linkage, if there is one: its mobility, and whether it matches the equations.
 * Returns whether it can be synthesised, or there is none. */
bool synth_check(solver_core *solver, text *out);

/* The kernels that synthesis adds to the tracker's, for a full task. Returns their number, which is
 * 0 for a system that cannot be synthesised. */
int synth_kernel_specs(solver_core *solver, kernel_spec specs[JOB_MAX_KERNELS]);

#endif
