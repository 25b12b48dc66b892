/* Solves a system without parameters by monodromy, as a member of the family of its coefficients.
 */
#ifndef RUNTIME_SOLVE_COEFFICIENTS_H
#define RUNTIME_SOLVE_COEFFICIENTS_H

#include "runtime/solve/request.h"

/* Returns false, having solved nothing, unless the method asks for that, or is AUTO and the family
 * is found to be much less work and to give no sign of roots that monodromy would miss. */
bool solve_by_coefficients(root_finder *finder, const solve_request *r, lockstep_summary *summary);

#endif
