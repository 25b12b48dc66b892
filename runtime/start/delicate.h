/* Delicate start roots: regular ones that double precision cannot tell from singular ones, such as
 * the far poses of a nearly symmetric hexapod. Their paths fail at once in single and double
 * precision, and the device's round in double-double arithmetic then takes them, or the host. */
#ifndef RUNTIME_START_DELICATE_H
#define RUNTIME_START_DELICATE_H

#include "runtime/adaptive/classify.h"
#include "runtime/start/fibre.h"

/* What a classifier of the fibre's points needs. Threads may share it. Unless `is_drawn`, the
 * parameters stand for their shortest decimals, as they do when roots are certified. */
const adaptive_target *delicate_target(arena *a, const fibre *p, bool is_drawn);

/* Refines a point of the set's fibre in higher precision. It is POINT_REGULAR if it is within
 * `most_moved` of a root that can serve as a start root, which then replaces it. */
point_kind delicate_refine(arena *a, end_classifier *classifier, const root_set *roots,
                           double complex *x, double most_moved);

/* Follows fibre_add, with the same points and its reports. Adds those that it took for singular,
 * with their images, where Newton's method in higher precision shows them to be regular roots, and
 * changes their reports. Synthesis has no use for roots that are delicate at any parameters, so a
 * model with a task gets none, unless its roots are so many that a few are delicate by chance. */
void fibre_add_delicate(fibre *p, const double complex *points, int count, double most_moved,
                        point_report *reports);

#endif
