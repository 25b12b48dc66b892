#include "compiler/linkage/task.h"

#include "compiler/algebra/derive.h"
#include "compiler/codegen/evaluate.h"
#include "support/random.h"

#include <string.h>

static void mark_read(arena *a, task_traits *t, const graph *g, const node *roots, int count) {
    int reached;
    const node *list = graph_reach(a, g, roots, count, &reached);
    for (int i = 0; i < reached; i++) {
        const vertex *v = &g->nodes[list[i]];
        if (v->op == OP_INPUT && v->bank == BANK_REAL && v->index < t->value_count)
            t->read[v->index] = true;
    }
}

/* Far above the rounding of a sine of some hundreds of degrees, and far below any real change. */
static const double PERIOD_TOLERANCE = 1e-9;

/* Whether the parameters have the period 360 in a column. It is tried at a random task, on the last
 * position that reads the column. */
static bool is_angular(arena *a, const model *m, const task_traits *t, int column) {
    int position = m->task.positions - 1;
    while (position >= 0 && !task_reads(m, t, position, column))
        position--;
    if (position < 0 || m->linkage.bare)
        return false;
    random_state random = random_stream(0, "angular columns");
    double *values = NEW(a, double, t->value_count);
    for (int i = 0; i < t->value_count; i++)
        values[i] = 1 + 10 * random_uniform(&random);
    double complex *before = NEW(a, double complex, m->parameter_count);
    double complex *after = NEW(a, double complex, m->parameter_count);
    double complex *work = NEW(a, double complex, t->derive->slot_count + 1);
    evaluate_double(t->derive, before, NULL, NULL, values, work);
    values[position * m->task.column_count + column] += 360;
    evaluate_double(t->derive, after, NULL, NULL, values, work);
    for (int i = 0; i < m->parameter_count; i++)
        if (!(cabs(after[i] - before[i]) <= PERIOD_TOLERANCE * (1 + cabs(before[i]))))
            return false;
    return true;
}

static int column_named(const model *m, const char *name) {
    for (int i = 0; i < m->task.column_count; i++)
        if (strcmp(m->task.columns[i], name) == 0)
            return i;
    return -1;
}

/* A task that lies far from its origin loses digits when its positions are subtracted. The loss is
 * measured against each parameter's own size plus 1, the size of a generic one. */
static program *rounding_program(arena *a, const model *m, const node *derivations) {
    graph *g = graph_create(a);
    node *values = NEW(a, node, m->parameter_count + 1), *bounds = NEW(a, node, m->parameter_count);
    graph_import(g, values, m->graph, derivations, m->parameter_count, NULL);
    derive_rounding(g, bounds, values, m->parameter_count);
    node most = NODE_ONE;
    for (int i = 0; i < m->parameter_count; i++) {
        const node size = graph_apply(g, OP_SIZE, values[i], NODE_NONE);
        const bool second_of_pair =
            m->parameters[i].conjugate >= 0 && m->parameters[i].conjugate < i;
        if (bounds[i] != size && !second_of_pair)
            most =
                graph_apply(g, OP_MAX, most, graph_div(g, bounds[i], graph_add(g, size, NODE_ONE)));
    }
    values[m->parameter_count] = most;
    return program_build(a, g, values, m->parameter_count + 1);
}

const task_traits *task_traits_of(arena *a, const model *m) {
    arena *scratch = arena_child(a);
    task_traits *t = NEW(a, task_traits, 1);
    t->value_count = task_value_count(&m->task, m->task.positions);
    t->read = NEW(a, bool, t->value_count);
    t->angular = NEW(a, bool, m->task.column_count);
    t->x = column_named(m, "x");
    t->y = column_named(m, "y");
    t->angle = column_named(m, "angle");

    node *derivations = NEW(scratch, node, m->parameter_count);
    for (int i = 0; i < m->parameter_count; i++)
        derivations[i] = m->parameters[i].derivation;
    t->derive = program_build(a, m->graph, derivations, m->parameter_count);
    t->rounding = rounding_program(a, m, derivations);
    mark_read(scratch, t, m->graph, derivations, m->parameter_count);
    const model_linkage *k = &m->linkage;
    if (k->place)
        mark_read(scratch, t, m->graph, (node[]){k->origin, k->unit}, 2);
    for (int j = 0; j < k->joint_count; j++) {
        mark_read(scratch, t, m->graph, k->joints[j].places, m->task.positions);
        mark_read(scratch, t, m->graph, &k->joints[j].direction, 1);
    }
    for (int i = 0; i < k->measure_count + k->requirement_count; i++)
        mark_read(scratch, t, m->graph,
                  i < k->measure_count ? &k->measures[i].value
                                       : &k->requirements[i - k->measure_count].value,
                  1);
    mark_read(scratch, t, m->graph, m->conditions, m->condition_count);
    for (int c = 0; c < m->task.column_count; c++)
        t->angular[c] = is_angular(scratch, m, t, c);
    arena_free(scratch);
    return t;
}

void task_check_positions(arena *a, const model *m, int positions) {
    if (m->task.positions == 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s has no task, so it can be solved but not synthesised",
                   m->name);
    if (positions < 2 || positions > m->task.positions)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the task has %d position%s, and %s takes from 2 to %d",
                   positions, positions == 1 ? "" : "s", m->name, m->task.positions);
}
