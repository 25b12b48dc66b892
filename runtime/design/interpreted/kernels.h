/* The kernels of `design`. Each file beside this one builds them into the library for one set of
 * vector instructions, whose options come from cmake/Library.cmake. */
#include "runtime/kernels/design/names.h"
#include "runtime/kernels/lane/interpret.h"

#include "runtime/kernels/design/fit.h"
#include "runtime/kernels/design/screen.h"
