/* Solves a batch whose instances lie in smaller families, each by the solver of its own. */
#ifndef RUNTIME_SOLVE_DIVIDED_H
#define RUNTIME_SOLVE_DIVIDED_H

#include "runtime/solve/request.h"

/* Returns false, having solved nothing, if no smaller family repays. */
bool solve_divided(root_finder *finder, solve_request *request, lockstep_summary *summary);

#endif
