/* The kernels that work on roots which are already found, built into the library. */
#include "runtime/kernels/lane/interpret.h"
#include "runtime/kernels/track/local_names.h"

#include "runtime/kernels/track/differentiate.h"
#include "runtime/kernels/track/follow.h"
#include "runtime/kernels/track/sift.h"
