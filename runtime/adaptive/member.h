/* The parameters of one instance, to any precision. */
#ifndef RUNTIME_ADAPTIVE_MEMBER_H
#define RUNTIME_ADAPTIVE_MEMBER_H

#include "compiler/codegen/evaluate.h"
#include "runtime/adaptive/careful.h"

typedef struct member {
    int count;
    const double complex *values;
    const program *exact;
    bool finite;     /* false if a value is infinite or no number; nothing below is then set */
    mpc_ptr twofold; /* [count], to the digits of two doubles */
    bool *rounded;   /* [count]: it fills a double, so it is taken to have been rounded to fit */
    bool any_rounded;
    int height;       /* the bits of the longest numerator or denominator */
    int exact_height; /* the same, without the rounded values */
} member;

member *member_create(arena *a, const instance *target, int count);
void member_values(arena *a, const member *m, mpc_ptr values, mpfr_prec_t bits);

/* The bits of the longest numerator or denominator among a program's constants. */
int constants_height(const program *p);

/* Whether a constant has about as many digits as a double, as printed results do. */
bool constants_look_rounded(const program *p);

#endif
