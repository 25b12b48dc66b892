#define LANES 8
#define ENTRY(name) name##_avx512
#include "runtime/track/interpreted/vector_kernels.h"
