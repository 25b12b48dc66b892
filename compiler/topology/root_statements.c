/* Writes what a root of the derived equations is: no linkage, another's relabelling, or which. */
#include "compiler/topology/writer.h"

/* ---- Exclusions and relabellings ---- */

/* A link with two pins together may turn as it likes, and so may the task's link if a pin is at the
 * task's point. Such roots come in curves. */
static void put_exclusions(problem_writer *w) {
    const topology *t = w->topology;
    const mechanism *k = w->links;
    const bool path = t->has_point && (!t->posed[0] || mixes_poses(t));
    PUT(w, "\n");
    for (int j = 0; j < w->block->joint_count; j++) {
        for (int i = 0; i < j; i++)
            if (linkage_adjacent_pins(k, i, j) && !(known_axes(w, i) == 2 && known_axes(w, j) == 2))
                PUT(w, "exclude %s = %s;\n", w->names.first[i], w->names.first[j]);
        if (path && joint_is_pin(t, j) && k->holders[j] >> k->task_link & 1 && known_axes(w, j) < 2)
            PUT(w, "exclude %s = 0;\n", w->names.first[j]);
    }
}

static void put_map(problem_writer *w, bool *begun, const char *from, const char *to, bool each) {
    const char *index = each ? arena_format(w->arena, "[%s]", w->names.index) : "";
    PUT(w, "%s%s%s -> %s%s%s", *begun ? ",\n         " : "symmetry ", from, index, to,
        each ? " " : "", each ? positions_clause(w) : "");
    *begun = true;
}

static void put_relabelling(problem_writer *w, const relabelling *r) {
    const mechanism *k = w->links;
    const char *const *first = w->names.first;
    const uint32_t variables = w->placement.variables;
    bool begun = false;
    for (int j = 0; j < w->block->joint_count; j++) {
        const shaped_pin *s = shape_of(w, j);
        const int image = r->joints[j];
        if (s)
            put_map(w, &begun, w->names.shape[j],
                    arena_format(w->arena, "(%s - %s)/(%s - %s)", first[image],
                                 first[r->joints[s->from]], first[r->joints[s->to]],
                                 first[r->joints[s->from]]),
                    false);
        else if (image != j)
            put_map(w, &begun, first[j], first[image], false);
        if (image != j && k->slider_of[j] >= 0 &&
            variables >> (k->turn_count + k->slider_of[j]) & 1)
            put_map(w, &begun, w->names.moved[j],
                    arena_format(w->arena, "%s[%s]", w->names.moved[image], w->names.index), true);
    }
    for (int c = 0; c < k->turn_count; c++) {
        const int image = k->turn_of[r->links[link_of_turn(k, c)]];
        if (variables >> c & 1 && image != c)
            put_map(w, &begun, w->names.coordinate[c], w->placement.turns[image], true);
    }
    PUT(w, ";\n");
}

/* ---- The linkage block ---- */

static const char *slider_direction(const problem_writer *w, int joint) {
    const char *name = w->names.first[joint];
    return slider_is_signed(w->topology, joint) ? name : arena_format(w->arena, "sqrt(%s)", name);
}

/* The first pin of its block. If no link that turns with the block has two pins, the point is moved
 * along the guide, so that the turn can be told from it. */
static const char *slider_point(const problem_writer *w, int joint) {
    const mechanism *k = w->links;
    const int block = k->ends[joint][1];
    const char *pin = "0";
    bool told = k->turn_of[block] < 0;
    for (int j = w->block->joint_count - 1; j >= 0; j--) {
        pin = joint_is_pin(w->topology, j) && k->holders[j] >> block & 1 ? w->names.first[j] : pin;
        for (int i = 0; i < j; i++)
            told |= linkage_adjacent_pins(k, i, j) &&
                    k->turn_of[__builtin_ctz(k->holders[i] & k->holders[j])] == k->turn_of[block];
    }
    return told ? pin : arena_format(w->arena, "(%s + %s/4)", pin, slider_direction(w, joint));
}

static void put_joint_names(problem_writer *w, const int *joints, int count) {
    for (int i = 0; i < count; i++)
        PUT(w, "%s %s", i ? "," : "", w->block->joints[joints[i]].name);
}

static void put_block(problem_writer *w) {
    const model_linkage *block = w->block;
    const mechanism *k = w->links;
    const topology_names *n = &w->names;
    PUT(w, "\nlinkage {\n  frame %s, %s;\n", n->origin, n->unit);
    for (int j = 0; j < block->joint_count; j++)
        if (k->slider_of[j] < 0)
            PUT(w, "  joint %s = %s;\n", block->joints[j].name, n->first[j]);
        else
            PUT(w, "  slider %s = %s along %s;\n", block->joints[j].name, slider_point(w, j),
                slider_direction(w, j));
    for (int l = 0; l < block->link_count; l++) {
        const model_link *link = &block->links[l];
        PUT(w, l ? "  link" : "  ground");
        put_joint_names(w, link->joints, link->joint_count);
        if (link->carries_task || link->column >= 0)
            PUT(w, " carries %s", link->carries_task ? "task" : link->carried);
        PUT(w, ";\n");
    }
    PUT(w, "  drivers");
    put_joint_names(w, block->drivers, block->driver_count);
    PUT(w, ";\n  %s {\n", positions_clause(w));
    for (int j = 0; j < block->joint_count; j++) {
        const char *name = block->joints[j].name;
        if (k->slider_of[j] >= 0)
            PUT(w, "    move %s at %s to %s;\n", name, n->index,
                placement_move(w->arena, w->topology, &w->placement, k->ends[j][1],
                               slider_point(w, j)));
        else if (joint_is_pin(w->topology, j) && k->ends[j][0] != 0)
            PUT(w, "    move %s at %s to %s[%s];\n", name, n->index, n->moved[j], n->index);
    }
    PUT(w, "  }\n%s}\n", block->measure_source ? block->measure_source : "");
}

void put_root_statements(problem_writer *w) {
    put_exclusions(w);
    int count;
    const relabelling *relabellings = topology_relabellings(w->arena, w->topology, &count);
    for (int i = 0; i < count; i++)
        put_relabelling(w, &relabellings[i]);
    put_block(w);
}
