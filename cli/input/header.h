/* Finding columns by name in a table's header. */
#ifndef CLI_INPUT_HEADER_H
#define CLI_INPUT_HEADER_H

#include "cli/base/memory.h"

enum { NO_CELL = -1, UNIT_BYTES = 32 };

typedef struct column {
    char *name;
    const char *const *aliases; /* other spellings, ending with NULL; or NULL */
    const char *suffix;         /* "tol", "re" or "im" if the name ends in _ and that, or NULL */

    int cell;              /* its place in a row, or NO_CELL */
    int rival;             /* a second cell that fits as well, or NO_CELL */
    char unit[UNIT_BYTES]; /* from a heading such as "x (mm)" */
} column;

/* `suffix` and `aliases` may be NULL. Release the name at the end. */
column column_make(const char *stem, const char *suffix, const char *const *aliases);
void columns_release(column *columns, size_t count);

/* Gives each column the heading that is spelt the same, or failing that the one that differs in
 * case, spacing or unit, or is an alias. Returns how many found one. */
size_t header_match(column *columns, size_t count, char *const *headings, size_t heading_count);

#endif
