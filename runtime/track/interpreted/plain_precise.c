#define LANES 2
#define ENTRY(name) precise_##name##_plain
#include "runtime/track/interpreted/precise_kernels.h"
