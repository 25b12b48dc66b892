/* Monodromy for families with so many roots that statistics can say how many are left. */
#ifndef RUNTIME_START_LARGE_SEARCH_H
#define RUNTIME_START_LARGE_SEARCH_H

#include "runtime/start/edges.h"
#include "runtime/start/search.h"

/* Goes on from the known roots, whose fibre is freed, and fills in the search's report. With
 * `scattered`, branch points may lie far from parameters of modulus 1. A search that is `sizing`
 * stops once its estimate is good. */
fibre *large_search_run(start_search *s, const edge_tracker *edges, fibre *known, bool scattered);

#endif
