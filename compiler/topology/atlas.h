/* The atlas: every planar linkage with one degree of freedom, up to relabelling.
 *
 * Each joint joins two links, no part is rigid, and the driver is on the ground. */
#ifndef COMPILER_TOPOLOGY_ATLAS_H
#define COMPILER_TOPOLOGY_ATLAS_H

#include "support/arena.h"

/* With three sliders, a loop can have fewer than two pins, and Gruebler's count no longer holds. */
enum { ATLAS_MOST_LINKS = 8, ATLAS_MOST_SLIDERS = 2 };

typedef enum atlas_joint { ATLAS_APART, ATLAS_SLIDER, ATLAS_PIN } atlas_joint;

/* Link 0 is the ground and link 1 is driven. Every other link is joined to an earlier one. */
typedef struct atlas_entry {
    int links;
    int output; /* the link that carries the task or the output, or 0 */
    uint8_t joints[ATLAS_MOST_LINKS][ATLAS_MOST_LINKS]; /* an atlas_joint for each pair of links */
} atlas_entry;

/* Those with up to so many links and sliders, with each output that suits the kind of task. The
 * fewest links come first, and then the fewest sliders. */
const atlas_entry *atlas_list(arena *a, lockstep_task_kind kind, int links, int sliders,
                              int *count);

int atlas_sliders(const atlas_entry *e);

/* ---- atlas_text.c ---- */

/* The joints of each link, as in OC-OA-BC-ABP, where P marks the output. */
const char *atlas_name(arena *a, const atlas_entry *e);

/* Such as "Watt II". */
const char *atlas_family(const atlas_entry *e);

/* A .poly file with a task and a linkage block. With 0 positions, it has as many as can be met. */
const char *atlas_problem(arena *a, const atlas_entry *e, lockstep_task_kind kind, int positions);

#endif
