/* Newton's method in block floating point of three limbs. */
#define LIMBS 3
#define NEWTON_CREATE newton_three_limbs
#include "runtime/numeric/block_newton.h"
