#define LANES 1
#define ENTRY(name) precise_##name##_entry
#include "runtime/certify/interpreted/kernels.h"
