#include "compiler/linkage/placed.h"

#include "compiler/codegen/evaluate.h"

#include <string.h>

bool placed_constant(arena *a, const model *m, node n, double complex *value) {
    if (n == NODE_NONE || m->graph->nodes[n].uses)
        return false;
    *value = evaluate_node(a, m->graph, n, NULL);
    return true;
}

int placed_joints(arena *a, const model *m, double complex *places, double complex *directions) {
    for (int j = 0; j < m->linkage.joint_count; j++) {
        const model_joint *joint = &m->linkage.joints[j];
        if (!placed_constant(a, m, joint->places[0], &places[j]) ||
            (joint->prismatic && !placed_constant(a, m, joint->direction, &directions[j])))
            return j;
    }
    return -1;
}

static int first_link(const model_linkage *k, int joint) {
    for (int l = 0; l < k->link_count; l++)
        for (int i = 0; i < k->links[l].joint_count; i++)
            if (k->links[l].joints[i] == joint)
                return l;
    return -1;
}

/* The links that sliders alone join to this one. */
static uint64_t sliding_with(const model_linkage *k, int link) {
    uint64_t set = (uint64_t)1 << link;
    for (int pass = 0; pass < k->link_count; pass++)
        for (int l = 0; l < k->link_count; l++)
            for (int i = 0; i < k->links[l].joint_count; i++) {
                const int j = k->links[l].joints[i];
                const uint64_t ends = (uint64_t)1 << l | (uint64_t)1 << first_link(k, j);
                set |= k->joints[j].prismatic && set & ends ? ends : 0;
            }
    return set;
}

bool bare_carries_travel(const model *m, int link) {
    const char *name = m->task.columns[m->linkage.links[link].column];
    const bool named = !strcmp(name, "input") || !strcmp(name, "output") || strstr(name, "angle");
    const uint64_t set = sliding_with(&m->linkage, link);
    return set != (uint64_t)1 << link && (!named || set & 1);
}

const task_traits *placed_task_traits(arena *a, const model *m) {
    task_traits *t = NEW(a, task_traits, 1);
    t->value_count = task_value_count(&m->task, m->task.positions);
    t->read = NEW(a, bool, t->value_count);
    memset(t->read, true, t->value_count * sizeof *t->read);
    t->angular = NEW(a, bool, m->task.column_count);
    t->x = t->y = t->angle = -1;
    for (int c = 0; c < m->task.column_count; c++) {
        const char *name = m->task.columns[c];
        t->x = strcmp(name, "x") == 0 ? c : t->x;
        t->y = strcmp(name, "y") == 0 ? c : t->y;
        t->angle = strcmp(name, "angle") == 0 ? c : t->angle;
        t->angular[c] = c != t->x && c != t->y;
    }
    for (int l = 1; l < m->linkage.link_count; l++)
        if (m->linkage.links[l].column >= 0)
            t->angular[m->linkage.links[l].column] = !bare_carries_travel(m, l);
    return t;
}
