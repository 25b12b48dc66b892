#define LANES 4
#define ENTRY(name) name##_avx2
#include "runtime/track/interpreted/vector_kernels.h"
