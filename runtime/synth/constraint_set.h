/* Constraints on designs, from their names and text, and from a file with one on each line. */
#ifndef RUNTIME_SYNTH_CONSTRAINT_SET_H
#define RUNTIME_SYNTH_CONSTRAINT_SET_H

#include "support/table/lines.h"

/* The items are in the order to test them. The spare one is for the rules of release 0.1.0. */
typedef struct constraint_set {
    lockstep_constraint items[LOCKSTEP_MOST_CONSTRAINTS + 1];
    int count;
} constraint_set;

/* From 0 until NULL. */
const char *constraint_name(int index);

/* What the constraints point to is allocated in `a`. `label` may be NULL.
 *
 * One name is not listed, and no file may have it. "rules", with the value "0.1.0" and added last,
 * finishes a job that that release began: regions test points and not links, the transmission angle
 * is the stroke's, and refining draws around the designs to be listed. */
void constraint_set_add(arena *a, constraint_set *set, const char *name, const char *value,
                        const char *label);
void constraint_set_read(arena *a, constraint_set *set, line_reader *file);

#endif
