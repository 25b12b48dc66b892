/* A hash table of each instance's ends, by their keys. Ends at nearby roots have nearby keys, so
 * they lie in the chains of neighbouring cells. An instance has as many chains as paths. A link is
 * a path's number plus 1, and 0 ends a chain. */
#pragma once

#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/track/constants.h"

#ifdef SCOPED
#define key_chain SCOPED(key_chain)
#endif

/* Wider than the gap between any two keys that count as equal. */
#define KEY_CELL (KEY_GAP + 2 * KEY_ERRORS * MOST_ERROR)
/* Added to a key so that its cell has a positive number. */
#define KEY_OFFSET 1e4

/* The chain of the cell that is `shift` cells from this path's own. */
DEVICE uint32_t key_chain(const complex_double *keys, uint32_t paths, uint32_t path, int shift) {
    const int64_t cell = (int64_t)((keys[path].re + KEY_OFFSET) * (1 / KEY_CELL)) + shift;
    return path - path % paths + (uint32_t)cell % paths;
}
