/* How a model's declared symmetries move a set of its roots. */
#ifndef RUNTIME_START_ORBITS_H
#define RUNTIME_START_ORBITS_H

#include "compiler/homotopy/group_images.h"

typedef struct symmetry_action {
    const model *model;
    int count;  /* of the roots */
    int *moves; /* [symmetries][count]: each root's image, or -1 if that is not in the set */
} symmetry_action;

symmetry_action orbits_action(arena *a, const model *m, const start_set *roots);

/* For each root, the first one of its orbit. Without `cognates`, only relabellings count. */
int *orbits_classes(arena *a, const symmetry_action *moves, bool cognates);

/* The shortest words that take root 0 to each root of its orbit; order 0 if one leaves the set. */
group_words orbits_group(arena *a, const symmetry_action *moves);

/* members[k] becomes element k's image of the root. False if one is not in the set. */
bool orbits_members(int *members, const symmetry_action *moves, const group_words *g, int root);

#endif
