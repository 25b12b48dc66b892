/* Seeds for a search from the exact roots of a few of its positions. They come from the library's
 * own solver, through its public calls, which is why this is not in runtime/design. */
#ifndef RUNTIME_API_SEARCH_ROOTS_H
#define RUNTIME_API_SEARCH_ROOTS_H

#include "runtime/design/search.h"

root_seeder search_roots;

#endif
