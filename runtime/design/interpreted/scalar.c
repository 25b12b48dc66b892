/* The kernels with one lane. */
#include "runtime/design/interpreted/kernels.h"
