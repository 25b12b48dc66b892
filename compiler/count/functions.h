/* The images modulo a prime of square roots, exponentials, sines and cosines. */
#ifndef COMPILER_COUNT_FUNCTIONS_H
#define COMPILER_COUNT_FUNCTIONS_H

#include "compiler/count/coefficients.h"

/* Chooses the field of `c`, sets the value of every function among its nodes, and returns the image
 * of I. `g` is the graph of `c`, to which it adds nodes. Gives up through the meter on any function
 * or mixture that coefficients.h does not list. */
residue functions_map(work_meter *w, coefficient_images *c, graph *g, int parameters,
                      random_state *random);

#endif
