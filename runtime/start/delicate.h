/* Delicate start roots: regular ones that double precision cannot tell from singular ones, such as
 * the far poses of a nearly symmetric hexapod. Their paths fail at once in single and double
 * precision, and the device's round in double-double arithmetic then takes them, or the host. */
#ifndef RUNTIME_START_DELICATE_H
#define RUNTIME_START_DELICATE_H

#include "runtime/start/fibre.h"

/* Follows fibre_add, with the same points and its reports. Adds those that it took for singular,
 * with their images, where Newton's method in higher precision shows them to be regular roots, and
 * changes their reports. Synthesis has no use for such roots, so a model with a task gets none. */
void fibre_add_delicate(fibre *p, const double complex *points, int count, double most_moved,
                        point_report *reports);

#endif
