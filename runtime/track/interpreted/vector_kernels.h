/* The tracker's kernels that give each path a lane. Each file beside this one builds them into the
 * library for one set of vector instructions, whose options come from cmake/Library.cmake. */
#include "runtime/kernels/lane/interpret.h"
#include "runtime/kernels/track/names.h"

#include "runtime/kernels/track/fixed_step.h"
#include "runtime/kernels/track/polish.h"
#include "runtime/kernels/track/track.h"
