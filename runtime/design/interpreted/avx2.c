#define LANES 4
#define ENTRY(name) name##_avx2
#include "runtime/design/interpreted/kernels.h"
