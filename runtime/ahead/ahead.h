/* Compiling ahead of time: a solver as C and CUDA source that needs nothing of Lockstep's, and a
 * bundle with its kernels as cubins. Each function works in the scratch of the solver's call. */
#ifndef RUNTIME_AHEAD_AHEAD_H
#define RUNTIME_AHEAD_AHEAD_H

#include "runtime/job/solver.h"

/* As lockstep_compile. */
void ahead_compile(solver_core *solver, const lockstep_compilation *compilation);

/* Every kernel that solving, or synthesising a full task, may need. */
const kernel_spec *solver_kernel_specs(solver_core *solver, int architecture, int *count);

/* Those of them that a solver would look for in its system's bundle. There are none unless the
 * system came with its start roots. */
const kernel_spec *solver_bundled_specs(solver_core *solver, int architecture, int *count);

#endif
