#define LANES 1
#define LANE_SET lane_kernels_scalar
#include "runtime/interpreter/lane_set.h"
