/* The tracker's kernels in double-double arithmetic, which the CPU always interprets. Each file
 * named *_precise.c builds them into the library for one set of vector instructions. */
#define DOUBLE_DOUBLE
#include "runtime/kernels/lane/interpret.h"
#include "runtime/kernels/track/names.h"

#include "runtime/kernels/track/refine.h"
#include "runtime/kernels/track/track.h"
