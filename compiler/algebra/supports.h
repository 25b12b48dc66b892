/* The supports of a square polynomial system: the exponents of each equation's terms. */
#ifndef COMPILER_ALGEBRA_SUPPORTS_H
#define COMPILER_ALGEBRA_SUPPORTS_H

#include "compiler/algebra/polynomial.h"

/* The points of all the equations are numbered together, and those of equation i run from first[i]
 * to first[i + 1] - 1. */
typedef struct supports {
    int unknowns;
    int *first;          /* [unknowns + 1] */
    uint16_t *exponents; /* [points][unknowns] */
} supports;

static inline int supports_size(const supports *s) {
    return s->first[s->unknowns];
}

static inline const uint16_t *supports_point(const supports *s, int point) {
    return s->exponents + (size_t)point * (size_t)s->unknowns;
}

supports supports_of(arena *a, const polynomial *equations, int unknowns);

/* The same with the origin added to some equations, so that a generic system with these supports
 * has no isolated root with a zero coordinate. Their mixed volume then bounds the isolated roots in
 * all of C^n, where that of `s` bounds only those with no zero coordinate. Li and Wang add the
 * origin to every equation, and so does this if finding fewer takes over `budget` steps. */
supports supports_with_origins(arena *a, const supports *s, double budget);

#endif
