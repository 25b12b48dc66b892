/* First roots for monodromy, found from nothing. */
#ifndef RUNTIME_START_FIRST_ROOTS_H
#define RUNTIME_START_FIRST_ROOTS_H

#include "runtime/device/engine.h"
#include "runtime/start/verify.h"

/* Some regular roots at `parameters` that are not excluded. They may repeat, and may lie on
 * different components. There are none if a long search finds none. Each draw has its own. */
start_set first_roots_find(arena *a, engine *e, const verify_programs *programs,
                           const double complex *parameters, int draw);

#endif
