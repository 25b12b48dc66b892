/* The kernel of `design`. Each file beside this one builds it into the library for one set of
 * vector instructions, whose options come from cmake/Library.cmake. */
#include "runtime/kernels/design/names.h"
#include "runtime/kernels/lane/interpret.h"

#include "runtime/kernels/design/fit.h"
