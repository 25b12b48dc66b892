/* Writes what a root of the derived equations is: no linkage, another's relabelling or cognate, or
 * which. */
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

/* ---- Cognates ---- */

/* The joint of a link with two neighbours that is not `joint`. */
static int far_joint(const problem_writer *w, int link, int joint) {
    for (int j = 0; j < w->block->joint_count; j++)
        if (j != joint && w->links->ends[j][1] >= 0 && w->links->holders[j] >> link & 1)
            return j;
    return -1;
}

static bool is_unknown(const problem_writer *w, int joint) {
    return joint >= 0 && !known_axes(w, joint) && !shape_of(w, joint) &&
           !dimension_known(&w->topology->dimensions[joint][AXIS_DIRECTION]);
}

/* Whether the task is a path, with no angle or timing, of a link in a single loop of four. */
static bool is_plain_path(const problem_writer *w) {
    const topology *t = w->topology;
    bool plain = t->has_point && w->block->link_count == 4 && !w->placement.variables;
    for (int j = 0; j < t->positions; j++)
        plain &= !t->posed[j];
    for (int c = 0; c < w->links->coordinate_count; c++)
        plain &= t->column_of[c] < 0;
    return plain;
}

/* Roberts' construction completes the parallelogram on the pivot O, the crank's pin A and the
 * task's point. Crank and coupler then exchange their turns. The rest of the linkage changes, and
 * so must be unknown. Returns whether there is such a cognate at this pivot. */
static bool put_cognate(problem_writer *w, int pivot) {
    const mechanism *k = w->links;
    int joints[4] = {pivot}, link = 0, links[3];
    for (int i = 0; i < 3; i++) {
        links[i] = link = k->ends[joints[i]][0] + k->ends[joints[i]][1] - link;
        joints[i + 1] = far_joint(w, link, joints[i]);
        if (!joint_is_pin(w->topology, joints[i]) || !is_unknown(w, joints[i + 1]))
            return false;
    }
    if (links[1] != k->task_link)
        return false;
    const topology_names *n = &w->names;
    const char *O = n->first[pivot], *A = n->first[joints[1]], *B = n->first[joints[2]],
               *C = n->first[joints[3]], *turn = n->coordinate[k->turn_of[k->task_link]];
    const char *ratio = arena_format(w->arena, "(%s/(%s - %s))", A, A, B);
    PUT(w, "cognate %s -> %s - %s,\n        ", A, O, A);
    PUT(w, "%s -> %s + %s*(%s - %s),\n        ", B, O, ratio, B, O);
    if (joint_is_pin(w->topology, joints[3]))
        PUT(w, "%s -> %s + %s*(%s - %s),\n        ", C, O, ratio, C, O);
    else
        PUT(w, "%s -> %s*%s/%s',\n        ", C, C, ratio, ratio);
    PUT(w, "%s[%s] -> (%s[%s] + %s[%s]*%s - %s)/(%s - %s) %s;\n", turn, n->index, n->point,
        n->index, turn, n->index, A, O, A, O, positions_clause(w));
    return true;
}

/* Where there is one at each pivot, the relabelling gives the second. */
static void put_cognates(problem_writer *w) {
    for (int j = 0; j < w->block->joint_count && is_plain_path(w); j++)
        if (w->links->ends[j][0] == 0 && joint_is_pin(w->topology, j) && put_cognate(w, j))
            return;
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
    put_cognates(w);
    put_block(w);
}
