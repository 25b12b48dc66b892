#define LANES 8
#define ENTRY(name) precise_##name##_avx512
#include "runtime/track/interpreted/precise_kernels.h"
