/* Constraints on designs, from their names and text, and from a file with one on each line. */
#ifndef RUNTIME_SYNTH_CONSTRAINT_SET_H
#define RUNTIME_SYNTH_CONSTRAINT_SET_H

#include "support/table/lines.h"

typedef struct constraint_set {
    lockstep_constraint items[LOCKSTEP_MOST_CONSTRAINTS]; /* in the order to test them */
    int count;
} constraint_set;

/* From 0 until NULL. */
const char *constraint_name(int index);

/* What the constraints point to is allocated in `a`. `label` may be NULL. */
void constraint_set_add(arena *a, constraint_set *set, const char *name, const char *value,
                        const char *label);
void constraint_set_read(arena *a, constraint_set *set, line_reader *file);

#endif
