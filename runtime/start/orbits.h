/* How a model's declared symmetries move a set of its roots. */
#ifndef RUNTIME_START_ORBITS_H
#define RUNTIME_START_ORBITS_H

#include "compiler/front/model.h"

typedef struct action {
    const model *model;
    int count;  /* of the roots */
    int *moves; /* [symmetries][count]: each root's image, or -1 if that is not in the set */
} action;

action orbits_action(arena *a, const model *m, const start_set *roots);

/* For each root, the first one of its orbit. Without `cognates`, only relabellings count. */
int *orbits_classes(arena *a, const action *moves, bool cognates);

/* Element k is symmetry steps[k] after element parents[k], which is earlier. Element 0 is the
 * identity. */
typedef struct group {
    int order;
    int *parents, *steps;
} group;

/* The shortest words that take root 0 to each root of its orbit; order 0 if one leaves the set. */
group orbits_group(arena *a, const action *moves);

/* members[k] becomes element k's image of the root. False if one is not in the set. */
bool orbits_members(int *members, const action *moves, const group *g, int root);

/* The elements as expressions in `to`: [order][unknowns]. */
node *orbits_images(arena *a, graph *to, const model *m, const group *g);

#endif
