/* The topologies that take part in a search. */
#ifndef RUNTIME_DESIGN_CONTENDER_H
#define RUNTIME_DESIGN_CONTENDER_H

#include "compiler/linkage/fit_programs.h"
#include "compiler/topology/atlas.h"
#include "compiler/topology/topology.h"
#include "runtime/design/request.h"

/* The family of a topology that comes from a file. */
#define OWN_FAMILY "own"

typedef struct contender {
    lockstep_topology described;
    const atlas_entry *entry;   /* or NULL */
    int number;                 /* among those of the search */
    const mechanism *mechanism; /* without programs */
    int dimensions, output;     /* the second is a link of the mechanism */
    int point;                  /* the traced joint, or -1 */
    bool driver_slides;
    linkage_structure structure;
    fit_layout layout;
    uint8_t links[FIT_MOST_LINKS];        /* the mechanism's link for each of the layout's */
    double complex held[FIT_MOST_PLACES]; /* the dimensions that the layout holds */
    const relabelling *relabellings; /* that leave it the same topology, but for the identity */
    int relabelling_count;
    const char **freed; /* the joints that its file places, and that are not held there */
    int freed_count;
} contender;

/* Those that the request allows, with the fewest links first. Fails if there are none. */
const contender *contenders_list(arena *a, const design_request *r, int *count);

static inline bool contender_slides(const contender *c, int joint) {
    return c->mechanism->slider_of[joint] >= 0;
}

static inline const model_linkage *contender_block(const contender *c) {
    return &c->mechanism->model->linkage;
}

/* ---- layout.c ---- */

/* Fills in the structure and the layout from the mechanism, but for the sets of joints that are
 * held and tested. Returns false if some group does not have two coordinates for each loop. */
bool contender_lay_out(arena *a, contender *c, bool output_slides);

#endif
