#define LANES 2
#define LANE_SET lane_kernels_plain
#include "runtime/interpreter/lane_set.h"
