#define LANES 4
#define LANE_SET lane_kernels_avx2
#include "runtime/interpreter/lane_set.h"
