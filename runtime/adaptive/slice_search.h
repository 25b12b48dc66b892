/* A search for the curve or surface of solutions that a singular root may lie on. */
#ifndef RUNTIME_ADAPTIVE_SLICE_SEARCH_H
#define RUNTIME_ADAPTIVE_SLICE_SEARCH_H

#include "runtime/adaptive/local_units.h"

/* True if one was found. False shows nothing. */
bool slice_search(arena *a, const adaptive_target *target, const path_end *end,
                  const local_units *units, double most_multiplicity);

#endif
