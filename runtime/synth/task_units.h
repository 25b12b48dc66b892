/* The units that a task file's header names. */
#ifndef RUNTIME_SYNTH_TASK_UNITS_H
#define RUNTIME_SYNTH_TASK_UNITS_H

#include "support/table/table.h"

/* The factor that brings each column to degrees, or to the first unit of length named. `columns`
 * holds `count` values, then their `count` tolerances. `length_unit` gets that unit's short name,
 * and is left alone if there is none. */
void task_units_find(const input_table *t, const table_column *columns, size_t count,
                     long double *factors, char length_unit[UNIT_BYTES]);

/* Whether a column's header names a unit of angle. */
bool task_unit_is_angle(const table_column *c);

#endif
