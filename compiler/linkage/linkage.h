/* The kinematics of a linkage block, as programs.
 *
 * A linkage's *dimensions* are its joints at the first position, then its sliders' directions.
 * Its *coordinates* say how it has moved since: a rotation, of modulus 1, for each set of links
 * that turn together, then a travel for each slider, in multiples of its direction. */
#ifndef COMPILER_LINKAGE_LINKAGE_H
#define COMPILER_LINKAGE_LINKAGE_H

#include "compiler/codegen/program.h"
#include "compiler/linkage/task.h"

enum { LINKAGE_MAX_LINKS = 14, LINKAGE_MAX_JOINTS = 32, LINKAGE_MAX_POSITIONS = 32 };
enum { LINKAGE_MAX_COORDINATES = LINKAGE_MAX_LINKS - 1 };

typedef uint32_t link_set;

typedef struct mechanism {
    const model *model;
    const task_traits *task;
    int turn_count, slider_count, coordinate_count, loop_count;
    int mobility;
    bool fourbar;                   /* one loop of four revolute joints, driven from the ground */
    int turn_of[LINKAGE_MAX_LINKS]; /* its coordinate, or -1 if it cannot turn */
    int slider_of[LINKAGE_MAX_JOINTS];    /* its index among the sliders, or -1 */
    link_set holders[LINKAGE_MAX_JOINTS]; /* the links that it is on */
    int ends[LINKAGE_MAX_JOINTS][2]; /* the first two of them; the second is -1 for a mere point */
    int task_link;                   /* or -1 */
    int *carried_by; /* [columns]: the coordinate that a link carries as the column, or -1 */

    /* Of the unknowns, the parameters and the task. */
    program *dimensions;     /* [dimensions], the shortest link and the frame's origin and unit */
    const program *lengths;  /* linkage_gaps of each link, and of each slider's direction */
    program *poses;          /* [positions][coordinates], with travels as lengths */
    program *closure_errors; /* zero at a physical root, if the block matches the equations */
    const char **closure_texts; /* what it means if each is not */

    /* Of the coordinates, as unknowns, and the dimensions, as parameters. */
    program *loops;   /* real: [2 loops] values, their Jacobian by rows, its cofactors */
    program *drive;   /* [drivers][transmission's sine, rate, rotation or travel, is a slider] */
    program *places;  /* [dimensions] as moved, then the task link's rotation and shift */
    program *corners; /* of a four-bar, [drivers][2]: see linkage/fourbar.h */
    program *sides;   /* likewise, [drivers][4] */
} mechanism;

static inline bool joint_slides(const model_linkage *k, int joint) {
    return k->joints[joint].prismatic;
}

/* The first of the links whose turn is this coordinate. */
static inline int link_of_turn(const mechanism *k, int turn) {
    int link = 0;
    while (k->turn_of[link] != turn)
        link++;
    return link;
}

/* A linkage that is to be analysed has a model with no graph: only joints, links and the names of
 * its task's columns. Its mechanism lacks the programs of the unknowns. */
static inline bool linkage_is_placed(const model *m) {
    return !m->graph;
}

/* The counts and tables alone. Fails if the block is no connected linkage. */
mechanism *linkage_topology(arena *a, const model *m);

/* With the programs. Also fails unless each driver moves all of it, with one degree of freedom. */
const mechanism *linkage_compile(arena *a, const model *m);

/* The set of joints that never move. */
uint32_t linkage_ground_joints(const mechanism *k);

/* ---- For the other files of this folder ---- */

/* Whether two joints are pins of one link. A pin is a revolute joint between links. */
bool linkage_adjacent_pins(const mechanism *k, int first, int second);

/* Splits the links that `driver` moves into the smallest groups that are each rigid once it is
 * locked and the groups before are in place (Assur's groups). Returns their number. `locked` gets,
 * for each coordinate, the one that it then moves with, or -1 if it stands still. */
int linkage_groups(arena *a, const mechanism *k, int driver, link_set *groups, int *locked);

/* The sine of an Assur group's transmission angle, from its complex Jacobian, [loops][2 loops]. A
 * `smooth` one has a sign, which changes at dead points, and a gradient even where entries are 0.
 */
node linkage_group_sine(graph *g, const node *matrix, int loops, bool smooth);

void linkage_build_poses(arena *a, mechanism *k);
void linkage_build_loops(arena *a, mechanism *k);

static inline node graph_unary(graph *g, operation op, node a) {
    return graph_apply(g, op, a, NODE_NONE);
}

#endif
