/* The tracker's scalar kernels, built into the library. */
#include "runtime/interpreter/interpret.h"
#include "runtime/interpreter/lanes.h"

#include "runtime/kernels/track/assemble.h"
#include "runtime/kernels/track/compare.h"
#include "runtime/kernels/track/prepare.h"
