#define LANES 8
#define LANE_SET lane_kernels_avx512
#include "runtime/interpreter/lane_set.h"
