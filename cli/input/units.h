/* The units that a task file's header names. */
#ifndef CLI_INPUT_UNITS_H
#define CLI_INPUT_UNITS_H

#include "cli/input/table.h"

/* Other names for a task column, or NULL. */
const char *const *task_aliases(const char *name);
bool is_angle_name(const char *name);

/* The factor that brings each column to degrees, or to the first unit of length named. `columns`
 * holds `count` values, then their `count` tolerances. `length_unit` gets that unit's short name,
 * and is left alone if there is none. */
void units_find(const table *t, const column *columns, size_t count, long double *factors,
                char length_unit[UNIT_BYTES]);

#endif
