/* Affine subspaces of a family's parameters, found from rows of values.
 *
 * As everywhere, a double stands for the shortest decimal that rounds to it. So the rows (0.1, 0.9)
 * and (0.3, 0.7) lie exactly on the line x + y = 1. */
#ifndef COMPILER_HOMOTOPY_SUBSPACE_H
#define COMPILER_HOMOTOPY_SUBSPACE_H

#include "compiler/front/model.h"

typedef struct subspace_term {
    int parameter; /* a free one */
    long numerator, denominator;
} subspace_term;

/* The parameter differs from the origin's by a combination of what free ones differ by. With no
 * terms it is constant. */
typedef struct subspace_relation {
    int parameter, term_count;
    subspace_term *terms;
} subspace_relation;

typedef struct subspace {
    int parameters, relation_count, constant_count;
    subspace_relation *relations; /* the constants come first */
    double complex *origin;       /* [parameters]: a point of it */
} subspace;

/* The subspace that finite rows suggest. It has their constants, and the relations with simple real
 * coefficients that most of them bear out, if those are more rows than it takes to fit them. */
subspace subspace_of_rows(arena *a, const double complex *const *rows, int count, int parameters);

bool subspace_contains(const subspace *s, const double complex *row);
bool subspace_equal(const subspace *s, const subspace *t);
subspace subspace_copy(arena *a, const subspace *s);

/* Whether the value of a constant was rounded: see model.rounded. */
bool subspace_is_rounded(const subspace *s);

/* The model on the subspace. It keeps all its parameters, and reads only the free ones. */
model *subspace_model(arena *a, const model *whole, const subspace *s);

#endif
