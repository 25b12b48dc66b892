#define LANES 8
#define ENTRY(name) precise_##name##_avx512
#include "runtime/certify/interpreted/kernels.h"
