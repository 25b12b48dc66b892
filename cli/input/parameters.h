/* The instances of a sweep: the rows of a file, times the points of a grid, with the remaining
 * parameters fixed. */
#ifndef CLI_INPUT_PARAMETERS_H
#define CLI_INPUT_PARAMETERS_H

#include "cli/base/store.h"
#include "cli/input/table.h"

typedef struct axis {
    int parameter;
    lockstep_complex from, to;
    uint64_t points; /* 1 for a fixed value */
} axis;

typedef struct sweep {
    const char *const *names;
    int parameter_count;
    uint64_t count; /* instances */

    axis *axes; /* the last varies fastest */
    int axis_count;
    uint64_t grid_points;
    int *read; /* the parameters that the file gives */
    int read_count;
    store rows;        /* their values */
    int *conjugate_of; /* for a z' that has no value of its own, z; otherwise -1 */
} sweep;

/* Begin, add any lists and then any file, and check. `flag` is for messages. */
void sweep_begin(sweep *s, const char *const *names, int parameter_count);
void sweep_add_list(sweep *s, const char *flag, char *list);
void sweep_add_file(sweep *s, source *file, decimal_mark mark);
void sweep_check(sweep *s);

void sweep_values(const sweep *s, uint64_t first, uint64_t count, lockstep_complex *values);
void sweep_close(sweep *s);

/* Cuts "name=value" at the sign, and returns the name's index. */
int assignment_split(const char *flag, char *item, const char *const *names, int count,
                     char **value);
lockstep_complex assignment_value(const char *flag, const char *name, char *text);
/* The names as a list for a message. */
char *join_names(const char *const *names, int count);

#endif
