/* A design as it is built: its parts, stacked in layers so that none hits a pin or another. */
#ifndef RUNTIME_EXPORT_LAYERS_H
#define RUNTIME_EXPORT_LAYERS_H

#include "runtime/export/collisions.h"

typedef struct layered_design {
    const part_set *set;   /* at the scale that the settings ask for */
    bool whole_turn;       /* the sweep is that, and not the stroke */
    lockstep_answer found; /* whether there is an order */
    bool fewest;           /* no order has fewer layers */

    /* The ground's layer is 0, and is counted. Where no order was found, these keep the links from
     * hitting each other, but not the pins. */
    int count;
    int layers[LINKAGE_MAX_LINKS];

    /* Where none was found: collisions that together forbid one, of which none can be spared. */
    collision_list causes;
} layered_design;

/* It is worked out once for each view. */
const layered_design *layered_design_of(const design_view *v);

/* Such as "A-B hits the pin O". */
const char *collision_text(arena *a, const part_set *set, const collision *c);
/* "link", "pin", "shaft" or "block", and the name of that link or joint. */
const char *obstacle_kind_name(obstacle_kind kind);
const char *obstacle_name(const part_set *set, const collision *c);

/* Warns unless an order was found. */
void layers_check(const layered_design *d, const lockstep_listener *listener);

#endif
