/* The block-triangular form of a family: blocks of equations that can be solved in turn. */
#ifndef COMPILER_HOMOTOPY_TRIANGULAR_H
#define COMPILER_HOMOTOPY_TRIANGULAR_H

#include "compiler/homotopy/family.h"

typedef struct triangular_form {
    int *equations, *unknowns; /* [unknowns]: each in the order in which they can be solved */
    int block_count;
    /* [block_count], ascending: the first so many equations hold only the first so many unknowns.
     */
    int *ends;
} triangular_form;

/* The finest such form. A family whose Jacobian is singular by its pattern alone is one block. */
triangular_form triangular_find(arena *a, const family *f);

#endif
