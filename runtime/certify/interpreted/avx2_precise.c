#define LANES 4
#define ENTRY(name) precise_##name##_avx2
#include "runtime/certify/interpreted/kernels.h"
