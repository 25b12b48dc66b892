#define LANES 1
#define ENTRY(name) precise_##name##_entry
#include "runtime/track/interpreted/precise_kernels.h"
