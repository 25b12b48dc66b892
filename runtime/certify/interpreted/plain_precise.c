#define LANES 2
#define ENTRY(name) precise_##name##_plain
#include "runtime/certify/interpreted/kernels.h"
