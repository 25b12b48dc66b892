/* A design's links as flat parts, with their holes and slots.
 *
 * A link's part is the convex hull of its joints, grown by half the link width. A slider is a
 * rectangular block in a slot of its guide. A link that is only a pin through that block is the
 * block itself. Any other is a plate in another layer, with the block fixed to its face. */
#ifndef RUNTIME_EXPORT_PARTS_H
#define RUNTIME_EXPORT_PARTS_H

#include "runtime/export/design_view.h"

/* In place of a joint, for the hole at the task's point. */
enum { TASK_HOLE = -1 };

typedef struct part_hole {
    int joint;
    plane_point centre;
} part_hole;

typedef struct part_rectangle {
    int joint;
    plane_point corners[4]; /* anticlockwise */
} part_rectangle;

/* Its points are in its own frame, in which it lies along x. */
typedef struct flat_part {
    const char *name;
    int link;                  /* that it moves with */
    int slider;                /* whose block it is, or -1 for a plate */
    plane_point origin, along; /* its frame at the first position */
    contour core;              /* convex */
    double radius;             /* of the outline round the core; 0 for a block */
    contour outline;
    int hole_count, slot_count, seat_count;
    part_hole *holes;
    part_rectangle *slots;
    part_rectangle *seats; /* where blocks are fixed to it */
} flat_part;

typedef struct part_set {
    const design_view *view;
    double hole, width, thickness;
    int count;
    flat_part *parts; /* one for each link, and then the blocks that are fixed to plates */
    double *shifts;   /* [joints]: how far along a slider its block is from the joint's place */
} part_set;

const part_set *parts_create(const design_view *v);

/* Where a point of a part is at the first position, and the reverse. */
static inline plane_point part_place(const flat_part *p, plane_point own) {
    return p->origin + own * p->along;
}
static inline plane_point part_own(const flat_part *p, plane_point place) {
    return (place - p->origin) * conj(p->along);
}

/* The part with its holes and slots cut out. */
cut_shape part_cut(arena *a, const part_set *set, const flat_part *p, bool triangulate);

/* Warns of each part that cannot be cut as it is drawn. */
void parts_check(const part_set *set, const lockstep_listener *listener);

#endif
