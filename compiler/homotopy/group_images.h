/* The group that a model's symmetries generate, as expressions for the images of a root. */
#ifndef COMPILER_HOMOTOPY_GROUP_IMAGES_H
#define COMPILER_HOMOTOPY_GROUP_IMAGES_H

#include "compiler/codegen/program.h"
#include "compiler/front/model.h"

/* The elements of a finite group, as words in the model's symmetries. Element 0 is the identity.
 * Element k is the earlier element parents[k], followed by the symmetry generators[k]. */
typedef struct group_words {
    int order;
    int *parents, *generators;
} group_words;

typedef struct group_images {
    int order;
    const graph *graph;
    const node *nodes; /* [order][unknowns], in the unknowns and parameters */
} group_images;

group_images group_images_identity(arena *a, int unknowns);
group_images group_images_compose(arena *a, const model *m, const group_words *words);

/* Whether there are images, and each only exchanges unknowns and changes their signs. */
bool group_images_shuffle(const group_images *images, int unknowns);

/* The program that gives all the images, and has no outputs if there is only the identity. */
const program *group_images_program(arena *a, const group_images *images, int unknowns);

/* For each of the model's symmetries, the program that gives the image of a root. */
const program **symmetry_programs(arena *a, const model *m);

#endif
