#define LANES 2
#define ENTRY(name) name##_plain
#include "runtime/design/interpreted/kernels.h"
