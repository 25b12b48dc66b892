/* Programs that measure a linkage: the lengths of its links, and what errors in them do. */
#ifndef COMPILER_LINKAGE_MEASURES_H
#define COMPILER_LINKAGE_MEASURES_H

#include "compiler/linkage/linkage.h"

/* Of the dimensions, as parameters: the squares of the least and the greatest distance between two
 * pins of one link. Both are 0 if no link has two. */
const program *linkage_link_lengths(arena *a, const mechanism *k);

/* How far the output can be off, to first order and with the driver held, when every hole of every
 * link is off by a unit of length: the sum of the most that each hole can do alone.
 *
 * Of the moved dimensions and then the task's point, as unknowns. For each driver it gives the
 * error of the task's point, or else of the worst carried travel; then that of the worst carried
 * angle. */
const program *linkage_sensitivity(arena *a, const mechanism *k);

/* The linkage block's measures, and then the margins of its requirements. Of the joints' x and y
 * and the sliders' directions as a design's row has them, as unknowns, and of the task. */
const program *linkage_own_measures(arena *a, const mechanism *k);

#endif
