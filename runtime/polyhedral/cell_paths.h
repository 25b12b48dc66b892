/* The paths that start from mixed cells, as instances of the polyhedral homotopy's family. */
#ifndef RUNTIME_POLYHEDRAL_CELL_PATHS_H
#define RUNTIME_POLYHEDRAL_CELL_PATHS_H

#include "compiler/homotopy/polyhedral_homotopy.h"
#include "runtime/polyhedral/mixed_cells.h"

typedef struct cell_path {
    const mixed_cell *cell;
    int64_t root; /* of the cell's binomial system, from 0 to its volume less one */
} cell_path;

/* Writes the path's parameters at its end. The system's coefficients must have modulus 1. */
void cell_path_parameters(arena *a, double complex *parameters, const sparse_system *system,
                          const double *lifting, cell_path path);

#endif
