/* A synthesis problem as links and joints alone, and the equations that follow from them.
 *
 * The equations are written out as the text of a .poly file. So every later pass treats them as it
 * does a user's, and a user can read them, or take them as a start for others. */
#ifndef COMPILER_TOPOLOGY_TOPOLOGY_H
#define COMPILER_TOPOLOGY_TOPOLOGY_H

#include "compiler/linkage/linkage.h"

/* A pin has the first two dimensions, at the first position, and a slider has the third. */
enum { AXIS_X, AXIS_Y, AXIS_DIRECTION, AXES };

typedef enum dimension_source {
    SOURCE_NONE, /* the joint has no such dimension */
    SOURCE_UNKNOWN,
    SOURCE_GIVEN, /* by the task, or by default */
    SOURCE_SPARE, /* the positions leave it free, so it is drawn */
    SOURCE_FIXED  /* by a formula in the task's values */
} dimension_source;

typedef struct joint_dimension {
    dimension_source source;
    const char *name;  /* such as O_x */
    const char *value; /* that name, or the formula; in the task's frame */
    double fallback;   /* the default of a given one, or a formula that is a number; or NaN */
} joint_dimension;

typedef struct topology {
    const model *model;
    const mechanism *links; /* without programs */
    int positions;
    bool has_point, posed[LINKAGE_MAX_POSITIONS]; /* the task has x and y, and there an angle */
    int column_of[LINKAGE_MAX_COORDINATES];       /* that gives a turn or a travel, or -1 */
    joint_dimension dimensions[LINKAGE_MAX_JOINTS][AXES];
    int tracer; /* the joint that names the task's point, or -1 */
} topology;

static inline bool dimension_known(const joint_dimension *d) {
    return d->source >= SOURCE_GIVEN;
}

/* Whether the file leaves its equations to be derived. */
bool topology_is_wanted(const model *m);

/* The links and joints of a problem, with or without equations, and the dimensions that it fixes.
 * Fails unless they make a linkage that can do its kind of task. */
topology *topology_of(arena *a, const model *m);

/* Whether that would succeed. */
bool topology_is_plain(arena *a, const model *m);

/* Such as O_x, whether or not the joint has that dimension. */
const char *topology_dimension_name(arena *a, const model *m, int joint, int axis);

/* All that a task may give: the problem's own givens, and then its joints' other dimensions. */
const char *const *topology_givable(arena *a, const model *m, int *count);

/* The dimension of that name, or NULL. */
joint_dimension *topology_find(topology *t, const char *name);

/* As a .poly file has it. */
const char *topology_number(arena *a, double value);

/* ---- freedoms.c ---- */

typedef struct freedom_count {
    int most_positions; /* that can be met with the known dimensions as they are */
    int spare, missing; /* for the task's positions */
} freedom_count;

freedom_count topology_count(arena *a, const topology *t);

/* Makes the problem square, by marking dimensions as spare. `room` is NULL, or has for
 * [joints][AXES] the width that constraints allow. Those with the least are taken first, and then
 * the ground's. Fails if freedoms are missing. */
void topology_settle(arena *a, topology *t, const double *room);

/* ---- relabellings.c ---- */

typedef struct relabelling {
    int links[LINKAGE_MAX_LINKS], joints[LINKAGE_MAX_JOINTS]; /* the image of each */
} relabelling;

/* Those that change nothing about the problem, but for the identity. */
const relabelling *topology_relabellings(arena *a, const topology *t, int *count);

/* ---- writer.c ---- */

/* The problem of a settled topology. */
model *topology_model(arena *a, const topology *t);

#endif
