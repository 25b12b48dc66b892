/* Reverse-mode differentiation of real functions of complex inputs. */
#ifndef COMPILER_ALGEBRA_GRADIENT_H
#define COMPILER_ALGEBRA_GRADIENT_H

#include "compiler/algebra/graph.h"

/* The gradient of the sum of re(conj(seeds[i]) values[i]), with the seeds held constant. For input
 * j of bank k, the derivative by its real part, plus i times that by its imaginary part, is added
 * to gradients[k][j]. A bank whose gradients are NULL is left out. The values may use arithmetic,
 * conj, re, im and abs. */
void gradient_add(graph *g, node *const gradients[BANK_COUNT], const node *values,
                  const node *seeds, int count);

#endif
