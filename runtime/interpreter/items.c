/* The tracker's scalar kernels, built into the library. */
#include "runtime/interpreter/interpret.h"
#include "runtime/interpreter/lanes.h"

#include "runtime/kernels/assemble.h"
#include "runtime/kernels/compare.h"
#include "runtime/kernels/prepare.h"
