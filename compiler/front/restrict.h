/* A smaller family: a model in which some parameters are constants, or follow from the others. */
#ifndef COMPILER_FRONT_RESTRICT_H
#define COMPILER_FRONT_RESTRICT_H

#include "compiler/front/model.h"

/* Parameter k of `whole` becomes values[k], an expression of `g` in the new model's parameters. The
 * new model has those of `whole` but for the `dropped`, which may be NULL. It has no task, and no
 * start roots. Fails if the values make an equation or an exclusion divide by zero. */
model *model_restrict(arena *a, const model *whole, graph *g, node *values, const bool *dropped);

/* The model with the parameters of "a=1/3, T[2]=2+3*I" made constants. It does not refer to `m`. */
model *model_fix(arena *a, const model *m, const char *assignments);

#endif
