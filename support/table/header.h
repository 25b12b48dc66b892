/* Finding columns by name in a table's header. */
#ifndef SUPPORT_TABLE_HEADER_H
#define SUPPORT_TABLE_HEADER_H

#include "support/arena.h"

enum { NO_CELL = -1, UNIT_BYTES = 32 };

typedef struct table_column {
    const char *name;
    const char *const *aliases; /* other spellings, ending with NULL; or NULL */
    const char *suffix;         /* "tol", "re" or "im" if the name ends in _ and that, or NULL */

    int cell;              /* its place in a row, or NO_CELL */
    int rival;             /* a second cell that fits as well, or NO_CELL */
    char unit[UNIT_BYTES]; /* from a heading such as "x (mm)" */
} table_column;

/* `suffix` and `aliases` may be NULL. */
table_column column_make(arena *a, const char *stem, const char *suffix,
                         const char *const *aliases);

/* Gives each column the heading that is spelt the same, or failing that the one that differs in
 * case, spacing or unit, or is an alias. With `case_first`, a difference in case alone counts less
 * than a unit. Returns how many found one. */
size_t header_match(arena *a, table_column *columns, size_t count, const char *const *headings,
                    size_t heading_count, bool case_first);

#endif
