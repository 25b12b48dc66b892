/* The symmetries of a model that only relabel a linkage's joints, as its cognates do not. */
#ifndef COMPILER_LINKAGE_SYMMETRY_H
#define COMPILER_LINKAGE_SYMMETRY_H

#include "compiler/linkage/linkage.h"

typedef struct labelling_keys {
    /* Relabelling takes drivers to drivers. If not, each labelling has designs of its own. */
    bool keep_drivers;
    int order;           /* the roots that are one linkage; 1 unless they keep the drivers */
    const program *keys; /* of the unknowns and the parameters */
} labelling_keys;

/* A root's key is a random linear form in its unknowns. The program gives it first, and then with
 * `all` the keys of the root's other labellings. */
labelling_keys linkage_labelling_keys(arena *a, const model *m, bool all);

enum { LINKAGE_MAX_PERMUTATIONS = 16 };
typedef uint8_t joint_permutation[LINKAGE_MAX_JOINTS];

/* The group of permutations of the joints that those symmetries generate, with the identity first.
 * `group` is zeroed and has room for LINKAGE_MAX_PERMUTATIONS. Returns their number. */
int linkage_permutations(arena *a, joint_permutation *group, const mechanism *k);

#endif
