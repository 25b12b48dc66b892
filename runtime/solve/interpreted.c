/* The kernel that writes roots for the caller, built into the library. */
#include "runtime/kernels/lane/interpret.h"
#include "runtime/kernels/track/names.h"

#include "runtime/kernels/track/assemble.h"
