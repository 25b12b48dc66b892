/* The statements `measure` and `require`. In them, a joint's name stands for its place in a
 * finished design, so they can be worked out from that design's row and its task alone. */
#include "compiler/codegen/evaluate.h"
#include "compiler/front/lowering.h"
#include "support/random.h"

#include <math.h>
#include <string.h>

enum { MAX_MEASURES = 8, MAX_REQUIREMENTS = 16, REALITY_TRIALS = 8 };

/* An imaginary part below this share of the value is rounding. */
static const double REAL_ENOUGH = 1e-9;

static void define(lowering *l, const syntax *at, const char *name, const char *suffix,
                   node value) {
    syntax *named = COPY(l->arena, at, 1);
    named->text = arena_format(l->arena, "%s%s", name, suffix);
    lower_define_local(l, named, quantity_of(lower_checked(l, at, value)));
}

/* Puts the joints and the measures so far in scope, over any unknowns of the same names. */
static void open_scope(lowering *l, const syntax *at) {
    const model_linkage *k = &l->model->linkage;
    graph *g = l->graph;
    if (!l->model->task.positions)
        lower_fail(l, at, "this statement is about the designs for a task, and there is none");
    for (int j = 0; j < k->joint_count; j++) {
        const int first = k->place_input + PLACE_INPUTS * j;
        const node x = graph_input(g, BANK_REAL, first), y = graph_input(g, BANK_REAL, first + 1);
        const char *name = k->joints[j].name;
        define(l, at, name, "", graph_add(g, x, graph_mul(g, graph_double(g, I), y)));
        define(l, at, name, "_x", x);
        define(l, at, name, "_y", y);
        if (k->joints[j].prismatic)
            define(l, at, name, "_direction", graph_input(g, BANK_REAL, first + 2));
    }
    for (int i = 0; i < k->measure_count; i++)
        define(l, at, k->measures[i].name, "", k->measures[i].value);
}

/* A square root may be imaginary at some points, but a place is at all of them. */
static bool is_ever_real(const lowering *l, node value) {
    const model_linkage *k = &l->model->linkage;
    const int inputs = k->place_input + PLACE_INPUTS * k->joint_count;
    const program *p = program_build(l->arena, l->graph, &value, 1);
    double *reals = NEW(l->arena, double, inputs);
    double complex result, *work = NEW(l->arena, double complex, p->slot_count + 1);
    random_state r = random_stream(0, "measure");
    for (int trial = 0; trial < REALITY_TRIALS; trial++) {
        for (int i = 0; i < inputs; i++)
            reals[i] = random_uniform(&r);
        evaluate_double(p, &result, NULL, NULL, reals, work);
        if (!(fabs(cimag(result)) > REAL_ENOUGH * cabs(result)))
            return true;
    }
    return false;
}

static node real_value(lowering *l, const syntax *s) {
    const node value = lower_scalar(l, s);
    if (lower_uses(l, value, BANK_UNKNOWN) || lower_uses(l, value, BANK_PARAMETER))
        lower_fail(l, s,
                   "this may use the joints that are named above it, the task and numbers, but no "
                   "other unknown or parameter; name a step with 'measure', and not with 'let'");
    if (!is_ever_real(l, value))
        lower_fail(l, s, "this is a point and not a number; use abs, re or im, as in abs(A - O)");
    return lower_apply(l, s, OP_REAL, value, NODE_NONE);
}

void lower_measure(lowering *l, const syntax *s) {
    model_linkage *k = &l->model->linkage;
    symbol *outer = l->locals;
    SYNTAX_CHILDREN (binding, s) {
        if (binding->count == 1 || binding->first->kind != SYNTAX_NAME)
            lower_fail(l, binding, "a measure has a name and a value, as in 'crank = abs(A - O)'");
        open_scope(l, binding);
        const char *name = binding->first->text;
        if (lower_find(l, binding, name))
            lower_fail(l, binding, "'%s' is already declared; choose another name", name);
        if (k->measure_count == MAX_MEASURES)
            lower_fail(l, binding, "a linkage has at most %d measures", MAX_MEASURES);
        const node value = real_value(l, binding->last);
        *APPEND(lower_kept(l), k->measures, k->measure_count) = (model_measure){
            arena_format(lower_kept(l), "%s", name), lower_place(l, binding), value};
        l->locals = outer;
    }
}

void lower_requirement(lowering *l, const syntax *s) {
    model_linkage *k = &l->model->linkage;
    if (k->requirement_count == MAX_REQUIREMENTS)
        lower_fail(l, s, "a linkage has at most %d requirements", MAX_REQUIREMENTS);
    symbol *outer = l->locals;
    open_scope(l, s);
    const node greater = real_value(l, s->first), lesser = real_value(l, s->last);
    const node margin = lower_apply(l, s, OP_SUB, greater, lesser);
    *APPEND(lower_kept(l), k->requirements, k->requirement_count) =
        (model_measure){lower_statement_text(l, s), lower_place(l, s), margin};
    l->locals = outer;
}
