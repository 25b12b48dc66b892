/* The kernel that proves roots, which the CPU always interprets. Each file named *_precise.c builds
 * it into the library for one set of vector instructions. */
#define DOUBLE_DOUBLE
#include "runtime/kernels/certify/names.h"
#include "runtime/kernels/lane/interpret.h"

#include "runtime/kernels/certify/prove.h"
