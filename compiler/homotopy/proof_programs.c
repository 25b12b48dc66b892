#include "compiler/homotopy/proof_programs.h"

#include "compiler/algebra/derive.h"
#include "compiler/homotopy/mirror.h"

typedef struct proof_builder {
    arena *arena;
    graph *graph;
    const node *inputs[BANK_COUNT];
} proof_builder;

static void import(const proof_builder *b, node *results, const graph *from, const node *roots,
                   int count) {
    graph_import(b->graph, results, from, roots, count, b->inputs);
}

/* Task value i becomes parameter i, and the model's parameters become expressions in those. */
static void derive_parameters(proof_builder *b, const model *m) {
    const int count = m->task.positions * m->task.column_count + m->task.given_count;
    node *values = NEW(b->arena, node, count), *derived = NEW(b->arena, node, m->parameter_count);
    for (int i = 0; i < count; i++)
        values[i] = graph_input(b->graph, BANK_PARAMETER, i);
    b->inputs[BANK_REAL] = values;
    for (int i = 0; i < m->parameter_count; i++)
        derived[i] = m->parameters[i].derivation;
    import(b, derived, m->graph, derived, m->parameter_count);
    b->inputs[BANK_PARAMETER] = derived;
}

static void build_jacobian(const proof_builder *b, proof_programs *p, const node *equations) {
    const int n = p->family->unknowns;
    node *jacobian = NEW(b->arena, node, n * n);
    derive_jacobian(b->graph, jacobian, equations, n, BANK_UNKNOWN, n);
    for (int k = 0; k < n * n; k++)
        if (jacobian[k] != NODE_ZERO) {
            jacobian[p->entry_count] = jacobian[k];
            *APPEND(b->arena, p->entries, p->entry_count) = (jacobian_entry){k / n, k % n};
        }
    p->of[PROOF_JACOBIAN] = program_build(b->arena, b->graph, jacobian, p->entry_count);
}

static const program *guards_of(const proof_builder *b, const family *f) {
    node *guards = NULL;
    int count = 0;
    for (int i = 0; i < f->pole_count; i++)
        *APPEND(b->arena, guards, count) = f->poles[i];
    for (int k = 0; k < f->exclusion_count; k++)
        for (int i = 0; i < f->exclusions[k].count; i++)
            *APPEND(b->arena, guards, count) = f->exclusions[k].terms[i];
    import(b, guards, f->graph, guards, count);
    return program_build(b->arena, b->graph, guards, count);
}

static const program *places_of(const proof_builder *b, const model *m) {
    const model_linkage *k = &m->linkage;
    node frame[] = {k->origin, k->unit}, *places = NEW(b->arena, node, 2 * k->joint_count);
    int count = 0;
    for (int j = 0; j < k->joint_count; j++)
        places[count++] = k->joints[j].places[0];
    for (int j = 0; j < k->joint_count; j++)
        if (k->joints[j].direction != NODE_NONE)
            places[count++] = k->joints[j].direction;
    import(b, frame, m->graph, frame, 2);
    import(b, places, m->graph, places, count);
    for (int j = 0; j < count; j++)
        places[j] = graph_add(b->graph, j < k->joint_count ? frame[0] : NODE_ZERO,
                              graph_mul(b->graph, frame[1], places[j]));
    return program_build(b->arena, b->graph, places, count);
}

const proof_programs *proof_programs_build(arena *a, const model *m, const family *f,
                                           bool for_tasks) {
    const int n = f->unknowns, conditions = for_tasks ? m->condition_count : n;
    proof_builder b = {a, graph_create(a), {0}};
    graph *g = b.graph;
    proof_programs *p = NEW(a, proof_programs, 1);
    *p = (proof_programs){f, .twins = NEW(a, int, n)};
    node *values = NEW(a, node, n + conditions);
    if (for_tasks) {
        derive_parameters(&b, m);
        import(&b, values + n, m->graph, m->conditions, conditions);
    }
    import(&b, values, f->graph, f->equations, n);
    for (int i = 0; i < n; i++) {
        p->twins[i] = for_tasks && m->unknowns[i].conjugate >= 0 ? m->unknowns[i].conjugate : i;
        if (!for_tasks)
            values[n + i] = graph_apply(g, OP_IMAG, graph_input(g, BANK_UNKNOWN, i), NODE_NONE);
    }
    p->of[PROOF_VALUES] = program_build(a, g, values, n);
    build_jacobian(&b, p, values);
    p->of[PROOF_GUARDS] = guards_of(&b, f);
    p->of[PROOF_CONDITIONS] = program_build(a, g, values + n, conditions);
    p->of[PROOF_PLACES] = for_tasks ? places_of(&b, m) : program_build(a, g, NULL, 0);
    p->mirror_decides = mirror_decides(g, values, n, conditions, p->twins);
    return p;
}
