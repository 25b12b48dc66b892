/* Which parts and pins would meet, over a design's sweep, if they were in one layer. */
#ifndef RUNTIME_EXPORT_COLLISIONS_H
#define RUNTIME_EXPORT_COLLISIONS_H

#include "runtime/export/parts.h"

/* As a member of a link_set, the motor of a driver that is off the ground: above every layer. */
#define ABOVE_ALL ((link_set)1 << LINKAGE_MAX_LINKS)

typedef enum obstacle_kind {
    OBSTACLE_LINK,
    OBSTACLE_PIN,
    OBSTACLE_SHAFT, /* the pin of a driver */
    OBSTACLE_BLOCK
} obstacle_kind;

/* `link` must keep out of the layers from the lowest to the highest of the `holders`. A link that
 * is a block counts as its guide in both, since it lies in the guide's slot. */
typedef struct collision {
    int link;
    link_set holders;
    bool certain; /* it is seen at a sample; otherwise it is only not ruled out between two */
    double input; /* the driver's, where it is first seen or suspected */

    int part; /* the one that hits */
    obstacle_kind kind;
    int obstacle; /* a link, or else a joint */
} collision;

typedef struct collision_list {
    int count;
    collision *items;
} collision_list;

/* The link in whose layer a link lies: itself, or its guide if it is a block. */
int layer_owner(const part_set *set, int link);

/* Over the samples of `v` up to `last`. The view is that of the parts, or a finer one. */
collision_list collisions_find(arena *a, const part_set *set, const design_view *v, int last);

#endif
