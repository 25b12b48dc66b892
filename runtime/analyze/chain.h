/* Rigid links hung one on another from the ground, as a spanning tree. Each link has its shape in a
 * frame of its own, and a configuration says how each frame has moved. */
#ifndef RUNTIME_ANALYZE_CHAIN_H
#define RUNTIME_ANALYZE_CHAIN_H

#include "runtime/analyze/sketch.h"

/* `link` is joined to `from`, which is already in place. */
typedef struct chain_step {
    int link, from, joint;
    bool closes; /* so is `link`: this closes a loop */
} chain_step;

typedef struct link_chain {
    const mechanism *mechanism;
    int step_count;
    chain_step *steps;
    double complex shapes[LINKAGE_MAX_LINKS][LINKAGE_MAX_JOINTS];
    double complex directions[LINKAGE_MAX_JOINTS]; /* a slider's, in the frames of both its links */
    double complex centre;
    double size;
} link_chain;

typedef struct linkage_state {
    double coordinates[LINKAGE_MAX_COORDINATES]; /* the mechanism's, as radians and lengths */
    /* A point p of a link's frame is at shift + turn p. */
    double complex turn[LINKAGE_MAX_LINKS], shift[LINKAGE_MAX_LINKS];
    joint_places at;
} linkage_state;

/* The chain whose frames all coincide at these places, where its coordinates are 0. */
link_chain chain_create(arena *a, const mechanism *k, const joint_places *at);

/* Gives the links the sketch's lengths, and rounds them to multiples of `step` unless that is 0.
 * Fails if a link cannot have them. It is in shapes.c. */
void chain_reshape(arena *a, link_chain *c, const linkage_sketch *s, double step);

linkage_state chain_state(const link_chain *c, const double *coordinates);

static inline int driver_joint(const mechanism *k) {
    return k->model->linkage.drivers[0];
}

static inline bool driver_slides(const mechanism *k) {
    return k->slider_of[driver_joint(k)] >= 0;
}

/* Whether a joint's point is fixed in a link. A slider's is in its block, and not in its guide. */
static inline bool holds_point(const mechanism *k, int link, int joint) {
    return k->holders[joint] >> link & 1 && (k->slider_of[joint] < 0 || k->ends[joint][1] == link);
}

/* The first link that does. */
static inline int point_holder(const mechanism *k, int joint) {
    return k->ends[joint][k->slider_of[joint] >= 0];
}

/* A link's turn in degrees, and the driver's degrees or travel. */
double link_degrees(const mechanism *k, const double *coordinates, int link);
double driver_input(const mechanism *k, const double *coordinates);

/* The root of the sum of the joints' squared distances. */
double places_distance(const mechanism *k, const joint_places *one, const joint_places *other);

/* The columns of a design's row that come before its measures. Returns their number. */
int places_row(const mechanism *k, const joint_places *at, double *row);

#endif
