/* Ways to write the same equations, among which the cheapest to track is sought. */
#ifndef COMPILER_HOMOTOPY_FORMS_H
#define COMPILER_HOMOTOPY_FORMS_H

#include "compiler/algebra/graph.h"

enum { MOST_FORMS = 7 };

typedef struct equation_form {
    const char *name;
    node *equations;
} equation_form;

/* The first is the equations as written, and the only one if expanding them is too much work. */
equation_form *forms_of(arena *a, graph *g, int *count, const node *equations, int unknowns,
                        int parameters);

#endif
