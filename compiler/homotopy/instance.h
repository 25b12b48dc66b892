/* One instance of a family, and its parameters to any precision. */
#ifndef COMPILER_HOMOTOPY_INSTANCE_H
#define COMPILER_HOMOTOPY_INSTANCE_H

#include "compiler/codegen/evaluate.h"
#include "compiler/front/model.h"

/* Where more precision is needed, a value is its `exact` expression if there is one, and otherwise
 * the shortest decimal that rounds to the double. */
typedef struct instance {
    const double complex *parameters;
    const graph *graph;
    const node *exact; /* [parameters] in `graph`, or NULL */
    const bool
        *rounded; /* [parameters] with `exact`: it holds a rounded number; NULL if none does */
    int height, lost_bits; /* the greatest among `exact`: see constant_facts */
    bool is_drawn;         /* its doubles are random numbers, which nothing was rounded to */
} instance;

/* The instance that assignments such as "a=1/3, b=2+3*I" give, held exactly. */
instance *instance_of_assignments(arena *a, const model *m, const char *assignments);

/* The instance that a full synthesis task gives. Each of its values stands for the shortest decimal
 * that rounds to it, and the parameters are derived from those exactly. They are NaN if that
 * divides by zero. */
instance *instance_of_task(arena *a, const model *m, const double *values, int count);

/* The instance of `m->whole` that is this member of `m`. The doubles are taken as they are. */
instance *instance_of_member(arena *a, const model *m, const double complex *parameters);

/* The height of a rational number is the count of bits in its numerator or its denominator,
 * whichever is longer. It measures how finely the data can be tuned. */
typedef struct exact_parameters {
    int count;
    const double complex *values;
    const program *exact;
    bool finite;           /* false if a value is infinite or NaN; nothing below is then set */
    mpc_ptr double_double; /* [count], to the digits of two doubles */
    bool *rounded;         /* [count]: it fills a double, so it is taken to have been rounded */
    bool any_rounded;
    int guard_bits;   /* that `exact` needs beyond those of its results */
    int height;       /* the greatest among the values */
    int exact_height; /* the same, without the rounded values */
} exact_parameters;

exact_parameters *exact_parameters_of(arena *a, const instance *target, int count);
void exact_parameters_evaluate(arena *a, const exact_parameters *m, mpc_ptr values,
                               mpfr_prec_t bits);

/* What each parameter's double lacks of its value, or NULL if one is not finite. */
const double complex *instance_low_words(arena *a, const instance *target, int count);

/* The greatest height among a program's constants. */
int constants_height(const program *p);

#endif
