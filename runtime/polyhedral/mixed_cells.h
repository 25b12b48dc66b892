/* The mixed cells of a system's supports, and their mixed volume.
 *
 * A lifting gives each point p a height w(p). A mixed cell is a pair of points in each support,
 * with a normal v such that <p, v> + w(p) is least over that support at the pair and nowhere else.
 * Its volume is |det| of the pairs' differences. For a generic lifting the volumes add up to the
 * mixed volume, which is the number of roots with no zero coordinate that a generic system has
 * (Bernstein; Huber and Sturmfels). */
#ifndef RUNTIME_POLYHEDRAL_MIXED_CELLS_H
#define RUNTIME_POLYHEDRAL_MIXED_CELLS_H

#include "compiler/algebra/supports.h"
#include "runtime/device/engine.h"
#include "support/random.h"

typedef struct mixed_cell {
    int *pairs;     /* [unknowns][2]: points of the supports */
    double *normal; /* [unknowns] */
    int64_t volume;
} mixed_cell;

typedef enum cells_outcome {
    CELLS_FOUND,
    CELLS_OVER_BUDGET,
    CELLS_OVER_VOLUME,
    CELLS_OVERFLOW /* the exponents have minors that are too large for 64-bit arithmetic */
} cells_outcome;

typedef struct mixed_cells {
    cells_outcome outcome; /* the rest means nothing unless they were found */
    double volume;
    double work;     /* that the search took, in steps of a few machine operations */
    double *lifting; /* [points] */
    size_t count;
    mixed_cell *cells;
} mixed_cells;

typedef struct cells_request {
    double budget;      /* of work */
    double most_volume; /* the search stops once it has found more */
    bool volume_only;   /* no cell is kept */
    engine *engine;     /* is asked now and then whether to go on; may be NULL */
} cells_request;

/* The lifting is drawn from `r`. */
mixed_cells mixed_cells_find(arena *a, const supports *s, const cells_request *request,
                             random_state *r);

#endif
