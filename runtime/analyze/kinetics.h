/* Velocities, accelerations and static forces at one configuration, from the joints' constraints on
 * each link's velocity and spin. The forces are those constraints' multipliers. */
#ifndef RUNTIME_ANALYZE_KINETICS_H
#define RUNTIME_ANALYZE_KINETICS_H

#include "runtime/analyze/chain.h"

typedef struct applied_load {
    int link, joint; /* the joint is -1 for a torque */
    double complex force;
    double torque;
} applied_load;

typedef struct linkage_rates {
    double complex velocities[LINKAGE_MAX_JOINTS], accelerations[LINKAGE_MAX_JOINTS];
    double spins[LINKAGE_MAX_LINKS], spin_rates[LINKAGE_MAX_LINKS];
} linkage_rates;

typedef struct linkage_forces {
    double effort; /* the driver's torque or force */
    /* What the first link of a joint puts on each of its others. */
    double complex reactions[LINKAGE_MAX_JOINTS][LINKAGE_MAX_LINKS];
    double moments[LINKAGE_MAX_JOINTS]; /* of a slider, about its point */
} linkage_forces;

/* The freedoms that the joints leave to first order. Special geometry makes them more than counted.
 */
int kinetics_freedom(arena *a, const link_chain *c, const joint_places *at);

/* These need mobility 1. The driver's speed is steady, in radians or lengths a second. */
linkage_rates kinetics_rates(arena *a, const link_chain *c, const joint_places *at, double speed);
linkage_forces kinetics_forces(arena *a, const link_chain *c, const joint_places *at,
                               const applied_load *loads, int count);

#endif
