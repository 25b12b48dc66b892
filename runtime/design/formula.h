/* A function that is given as a formula in x, with its range. */
#ifndef RUNTIME_DESIGN_FORMULA_H
#define RUNTIME_DESIGN_FORMULA_H

#include "runtime/analyze/task.h"

typedef struct task_formula {
    const char *text; /* or NULL */
    double range[2];  /* of x; both 0 until it is set */
    /* The degrees through which the input and the output turn, over the range of x and the span of
     * the values. With 0, x and the values are those degrees themselves. */
    double swings[2];
} task_formula;

/* Reads two numbers with a comma between them. Each may be an expression, such as pi/2. */
void formula_read_pair(arena *a, double pair[2], const char *name, const char *text);

/* At even steps of x. */
checked_task formula_sample(arena *a, const task_formula *f, int positions);

/* Says where the formula is far from the line between two of its samples, or returns NULL. */
const char *formula_doubt(arena *a, const task_formula *f, int positions);

#endif
