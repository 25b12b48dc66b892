/* The state of writing a topology's problem, which writer.c and root_statements.c share. */
#ifndef COMPILER_TOPOLOGY_WRITER_H
#define COMPILER_TOPOLOGY_WRITER_H

#include "compiler/topology/placement.h"

typedef struct problem_writer {
    arena *arena;
    const topology *topology;
    const mechanism *links;
    const model_linkage *block;
    topology_names names;
    placement placement;
    text taken, out;
    int origin_pin, unit_pin; /* that are at 0 and at 1, or -1 */
} problem_writer;

#define PUT(w, ...) text_print(&(w)->out, __VA_ARGS__)

static inline const char *positions_clause(const problem_writer *w) {
    return arena_format(w->arena, "for %s in 2..%d", w->names.index, w->topology->positions);
}

static inline int known_axes(const problem_writer *w, int pin) {
    const joint_dimension *d = w->topology->dimensions[pin];
    return dimension_known(&d[AXIS_X]) + dimension_known(&d[AXIS_Y]);
}

static inline const shaped_pin *shape_of(const problem_writer *w, int pin) {
    for (int i = 0; i < w->placement.shaped_count; i++)
        if (w->placement.shaped[i].pin == pin)
            return &w->placement.shaped[i];
    return NULL;
}

/* Whether the task has an angle at some positions only. */
static inline bool mixes_poses(const topology *t) {
    bool mixed = false;
    for (int j = 1; j < t->positions; j++)
        mixed |= t->posed[j] != t->posed[0];
    return mixed;
}

/* The exclusions, the symmetries and the linkage block. */
void put_root_statements(problem_writer *w);

#endif
