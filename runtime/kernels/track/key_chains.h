/* A hash table of each instance's ends, by their keys. The plane of the keys is cut into square
 * cells, and ends at nearby roots lie in the chains of neighbouring cells. An instance has as many
 * chains as paths. A link is a path's number plus 1, and 0 ends a chain. */
#pragma once

#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/track/constants.h"

#ifdef SCOPED
#define key_cell SCOPED(key_cell)
#define key_cell_at SCOPED(key_cell_at)
#define key_chain SCOPED(key_chain)
#endif

/* Wider than the gap between any two keys that count as equal. */
#define KEY_REACH (KEY_GAP + 2 * KEY_ERRORS * MOST_ERROR)
/* A key then has about two cells within its reach. */
#define KEY_CELL (4 * KEY_REACH)
/* Added to a key so that its cell has positive numbers. */
#define KEY_OFFSET 1e4

typedef struct key_cell {
    int32_t column, row;
} key_cell;

/* The cell of the point that is `shift` from a key along both axes. */
DEVICE key_cell key_cell_at(complex_double key, double shift) {
    const key_cell cell = {(int32_t)((key.re + shift + KEY_OFFSET) * (1 / KEY_CELL)),
                           (int32_t)((key.im + shift + KEY_OFFSET) * (1 / KEY_CELL))};
    return cell;
}

/* The chain of a cell, for the instance of this path. Other cells may share it. */
DEVICE uint32_t key_chain(uint32_t paths, uint32_t path, key_cell cell) {
    return path - path % paths + ((uint32_t)cell.column * 0x9e3779b1U + (uint32_t)cell.row) % paths;
}

/* A loop of `cell` over the rectangle between two cells. */
#define EACH_KEY_CELL(cell, low, high)                         \
    ROLLED for (key_cell cell = low; (cell).row <= (high).row; \
                (cell).row += (cell).column == (high).column,  \
                (cell).column = (cell).column == (high).column ? (low).column : (cell).column + 1)
