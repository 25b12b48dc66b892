/* The instances of a sweep: the rows of a file, times the points of a grid, with the remaining
 * parameters fixed. */
#ifndef CLI_INPUT_SWEEP_H
#define CLI_INPUT_SWEEP_H

#include <lockstep.h>

typedef struct grid_axis {
    int parameter;
    lockstep_complex from, to;
    uint64_t points;        /* 1 for a fixed value */
    const char *expression; /* of a fixed value that may be no decimal, such as 1/3; or NULL */
    bool valueless; /* that is no number as tables have them, such as sqrt(2), and `from` is 0 */
} grid_axis;

typedef struct instance_sweep {
    const lockstep_system *system;
    int parameter_count;
    uint64_t count; /* instances */

    grid_axis *axes; /* the last varies fastest */
    int axis_count;
    uint64_t grid_points;
    lockstep_instances *file; /* or NULL */
    bool has_gaps;            /* the file may lack numbers, which are then NaN */
    int *conjugate_of;        /* for a z' that has no value of its own, z; otherwise -1 */
} instance_sweep;

/* Begin, add any lists and then any file, and check. `flag` is for messages. */
void sweep_begin(instance_sweep *s, const lockstep_system *system);
void sweep_add_list(instance_sweep *s, const char *flag, char *list);
void sweep_add_file(instance_sweep *s, const lockstep_input *input);
void sweep_check(instance_sweep *s);

void sweep_values(const instance_sweep *s, uint64_t first, uint64_t count,
                  lockstep_complex *values);
/* Those values as "a=1/3,b=pi", and their number. Release the text. */
char *sweep_expressions(const instance_sweep *s, int *count);
bool sweep_has_expression(const instance_sweep *s, int parameter);
/* The name of a parameter whose axis is valueless, or NULL. */
const char *sweep_valueless(const instance_sweep *s);
void sweep_close(instance_sweep *s);

#endif
