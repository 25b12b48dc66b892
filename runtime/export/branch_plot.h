/* The real branches of a sweep against a parameter, as SVG. */
#ifndef RUNTIME_EXPORT_BRANCH_PLOT_H
#define RUNTIME_EXPORT_BRANCH_PLOT_H

#include "runtime/solve/branches.h"
#include "support/text.h"

/* The arguments are those of lockstep_branches_plot. */
void branch_plot(text *t, const branch_set *b, int parameter, const int *unknowns, int count);

#endif
