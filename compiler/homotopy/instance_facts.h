/* What the parameters of one instance make of its family's coefficients. */
#ifndef COMPILER_HOMOTOPY_INSTANCE_FACTS_H
#define COMPILER_HOMOTOPY_INSTANCE_FACTS_H

#include "compiler/homotopy/family.h"
#include "compiler/homotopy/instance.h"

typedef struct instance_facts {
    bool undefined;        /* an equation divides by zero */
    bool *void_exclusions; /* [exclusions]: it divides by zero, and so holds nowhere */
    int height;            /* the greatest among the coefficients: see constant_facts */
} instance_facts;

/* The parameters are finite. */
instance_facts instance_facts_of(arena *a, const family *f, const exact_parameters *m);

#endif
