/* A square polynomial system with parameters: the form that trackers work on. */
#ifndef COMPILER_HOMOTOPY_FAMILY_H
#define COMPILER_HOMOTOPY_FAMILY_H

#include "compiler/algebra/degrees.h"
#include "compiler/front/model.h"

/* A finished family is never changed, so threads may share it. */
typedef struct family {
    graph *graph;
    int unknowns, parameters;
    node *equations; /* [unknowns], polynomial in the unknowns */

    int check_count;
    node *checks; /* the equations as written, which every root must satisfy */
    bool squared; /* `equations` mixes more checks than there are unknowns, and has further roots */
    bool rounded; /* some constant was rounded: see model.rounded */

    int exclusion_count, pole_count;
    model_exclusion *exclusions;
    node *poles; /* denominators that were cleared: a point where one is zero is no root */

    int symmetry_count;
    const struct program **symmetries; /* each gives the image of a root, which is a root */

    const int *groups;   /* [unknowns], declared for a multihomogeneous start, or NULL */
    const double *turns; /* [unknowns]: see model_unknown.turn; NULL if there are no angles */
    /* So many of the last parameters keep their target values all along a device's path. */
    int held;
    /* At real parameters its roots are known to come in conjugate pairs, whatever its constants. */
    bool conjugate_roots;
} family;

/* Clears denominators, drops equations that are identically zero and squares up the rest. Fails,
 * saying why, if fewer equations than unknowns remain. */
family *family_of_model(arena *a, const model *m);

/* The degrees of its equations. They are copied into a new graph, which goes to `*copy` unless that
 * is NULL. */
degrees *family_degrees(arena *a, const family *f, graph **copy);

/* Copies exclusion k into `g`, as a list: its terms, and then the product of their denominators.
 * It holds where every term is zero and that product is not. */
node *family_exclusion_tests(arena *a, graph *g, const family *f, int k);

#endif
