/* Newton's method in block floating point of four limbs. */
#define LIMBS 4
#define NEWTON_CREATE newton_four_limbs
#include "runtime/numeric/block_newton.h"
