/* The loop equations of one position, as text, found by placing the links one after another. */
#ifndef COMPILER_TOPOLOGY_PLACEMENT_H
#define COMPILER_TOPOLOGY_PLACEMENT_H

#include "compiler/topology/topology.h"
#include "support/text.h"

/* What the file calls things. None is a name that the user's own statements hold. */
typedef struct topology_names {
    const char *index;                 /* of the position */
    const char *origin, *unit, *point; /* the frame, and the task's point in it */
    const char
        *first[LINKAGE_MAX_JOINTS]; /* a pin's place, or a slider's direction or its square */
    const char *moved[LINKAGE_MAX_JOINTS]; /* a pin's place, or a slider's shift, at a position */
    const char *shape[LINKAGE_MAX_JOINTS]; /* a pin's place on its link, from two other pins */
    const char *coordinate[LINKAGE_MAX_COORDINATES]; /* a turn or a travel, at a position */
} topology_names;

/* Link l takes z to anchor + turn (z - base). A `base` of NULL is 0. */
typedef struct placed_link {
    const char *anchor, *base;
} placed_link;

/* A pin that is at from + shape (to - from), for two other pins of one link. */
typedef struct shaped_pin {
    int pin, from, to;
} shaped_pin;

typedef struct placement {
    uint32_t variables; /* the coordinates that are unknowns at every position */
    text body;          /* the statements of the loop over the positions */
    const char
        *turns[LINKAGE_MAX_COORDINATES]; /* an expression for each, as far as it was needed */
    placed_link links[LINKAGE_MAX_LINKS];
    shaped_pin shaped[LINKAGE_MAX_JOINTS]; /* each after those that it depends on */
    int shaped_count;
} placement;

/* The placement with the fewest unknowns. */
placement placement_best(arena *a, const topology *t, const topology_names *names);

/* Where a link takes a point. */
const char *placement_move(arena *a, const topology *t, const placement *p, int link,
                           const char *z);

/* Whether a slider's direction has a sense. If not, the unknown is its square, so that each linkage
 * is one root. */
static inline bool slider_is_signed(const topology *t, int joint) {
    return dimension_known(&t->dimensions[joint][AXIS_DIRECTION]) ||
           t->column_of[t->links->turn_count + t->links->slider_of[joint]] >= 0;
}

static inline bool joint_is_pin(const topology *t, int joint) {
    return t->links->slider_of[joint] < 0 && t->links->ends[joint][1] >= 0;
}

#endif
