/* The parts of reading a Bertini input file: its settings, and the files that lie beside it. */
#ifndef COMPILER_FRONT_BERTINI_H
#define COMPILER_FRONT_BERTINI_H

#include "compiler/front/lowering.h"

typedef struct bertini_settings {
    long parameter_homotopy; /* 0, or the stage: 1 or 2 */
    const syntax *stage;     /* that setting, or NULL */
    long seed;
} bertini_settings;

/* Refuses by name the settings that ask for another kind of run. */
bertini_settings bertini_read_settings(lowering *l, const syntax *file);

/* A count, then one `re im` line for each of the model's parameters. */
double complex *bertini_read_parameters(arena *kept, const model *m, source *file);

/* The points of a `start` file, with `start_parameters` from beside it, checked. */
start_set bertini_read_start(arena *kept, const model *m, source *file);

#endif
