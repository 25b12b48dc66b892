/* Between a model's unknowns and its answers, which callers see. The two differ only in that an
 * angle is one answer, and two unknowns. */
#ifndef RUNTIME_SOLVE_ANGLES_H
#define RUNTIME_SOLVE_ANGLES_H

#include "compiler/front/model.h"

/* Each takes `count` points. Only angles_report may work in place. An empty slot stays zero. */
void angles_report(const model *m, lockstep_complex *answers, const lockstep_complex *unknowns,
                   size_t count);
void angles_lift(const model *m, lockstep_complex *unknowns, const lockstep_complex *answers,
                 size_t count);

#endif
