#define LANES 8
#define ENTRY(name) name##_avx512
#include "runtime/design/interpreted/kernels.h"
