#define LANES 2
#define ENTRY(name) name##_plain
#include "runtime/track/interpreted/vector_kernels.h"
