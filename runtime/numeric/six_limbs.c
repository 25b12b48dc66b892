/* Newton's method in block floating point of six limbs. */
#define LIMBS 6
#define NEWTON_CREATE newton_six_limbs
#include "runtime/numeric/block_newton.h"
