/* The shapes of the kernel that proves roots. Its programs are listings among its arguments. */
#ifndef KERNELS_CERTIFY_NAMES_H
#define KERNELS_CERTIFY_NAMES_H

#include "runtime/kernels/lane/describe.h"

enum {
    SHAPE_UNKNOWNS,
    SHAPE_SLOTS,  /* the most that a listing needs */
    SHAPE_OUTPUTS /* likewise */
};

#endif
