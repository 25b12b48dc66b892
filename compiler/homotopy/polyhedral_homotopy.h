/* The polyhedral homotopy of Huber and Sturmfels, as one family that serves every mixed cell.
 *
 * It leads to a system with chosen coefficients c. In a cell's own coordinates y, each term is
 * c y^p t^e, where the power e is zero for the cell's pairs and at least 1 for the other terms. So
 * t = 0 leaves two terms in each equation, and t = 1 gives the system itself. Each path is one
 * instance of the family: the powers and the start root are parameters that it holds fixed. */
#ifndef COMPILER_HOMOTOPY_POLYHEDRAL_HOMOTOPY_H
#define COMPILER_HOMOTOPY_POLYHEDRAL_HOMOTOPY_H

#include "compiler/algebra/supports.h"
#include "compiler/homotopy/family.h"

typedef struct sparse_system {
    supports supports;
    double complex *coefficients; /* [points] */
} sparse_system;

/* The family's parameters. Its unknowns are y divided by the start root, so they all start at 1. */
enum {
    /* q falls from 1 to 0, and 1 / t = 1 + q / (stretch (1 - q) + floor). A stretch of about the
     * usual power gives most of the way to the times near t = 1, when most terms come in. The floor
     * is about the t at which the path starts. */
    POLYHEDRAL_Q,
    POLYHEDRAL_STRETCH,
    POLYHEDRAL_FLOOR,
    /* [unknowns]. The powers of the points follow, two to a parameter as its two parts. */
    POLYHEDRAL_START_ROOT
};

family *polyhedral_family(arena *a, const sparse_system *system);

/* The equations in nested form. Each coefficient is multiplied by its entry of `factors`, unless
 * that is NULL. */
void sparse_system_nodes(graph *g, node *equations, const sparse_system *system,
                         const node *unknowns, const node *factors);

#endif
