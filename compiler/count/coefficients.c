/* Evaluates coefficients modulo a prime. Rational ones are read straight off the family's graph.
 * Where there are functions, the parameters first go into a copy of it, which folds what is exact.
 */
#include "compiler/count/coefficients.h"

#include "compiler/count/functions.h"

typedef struct coefficient_pass {
    work_meter *meter;
    prime_field field;
    residue unit, pi; /* the images of I and pi */
} coefficient_pass;

static residue inverse_of(const coefficient_pass *p, residue x) {
    meter_require(p->meter, x != 0);
    meter_charge(p->meter, x == p->field.one ? 0 : WORK_POWER);
    return field_inverse(&p->field, x);
}

static residue image_of_fraction(const coefficient_pass *p, const mpq_t q) {
    if (!mpq_sgn(q))
        return 0;
    meter_charge(p->meter, WORK_NODE + WORK_PAIR * (double)(mpz_size(mpq_numref(q)) +
                                                            mpz_size(mpq_denref(q))));
    residue above = field_integer(&p->field, mpq_numref(q));
    meter_require(p->meter, above != 0);
    return field_mul(&p->field, above, inverse_of(p, field_integer(&p->field, mpq_denref(q))));
}

static residue image_of_rational(const coefficient_pass *p, const rational *q) {
    residue imaginary = field_mul(&p->field, p->unit, image_of_fraction(p, q->im));
    return field_add(&p->field, image_of_fraction(p, q->re), imaginary);
}

static bool is_function(operation op) {
    return op > OP_INV ? op < OP_ADD_PRODUCT : op == OP_MAX || op == OP_CHOP;
}

static residue image_of_operation(const coefficient_pass *p, operation op, residue x, residue y) {
    switch (op) {
    case OP_PI: return p->pi;
    case OP_ADD: return field_add(&p->field, x, y);
    case OP_SUB: return field_sub(&p->field, x, y);
    case OP_MUL: return field_mul(&p->field, x, y);
    case OP_NEG: return field_neg(&p->field, x);
    default: meter_require(p->meter, op == OP_INV); return inverse_of(p, x);
    }
}

/* ---- Parameters ---- */

static bool is_list_of_rationals(const program *exact) {
    for (int i = 0; i < exact->count; i++)
        if (exact->code[i].op != OP_CONSTANT && exact->code[i].op != OP_OUTPUT)
            return false;
    return true;
}

static void map_rational_parameters(const coefficient_pass *p, residue *images,
                                    const program *exact) {
    for (const instruction *i = exact->code; i < exact->code + exact->count; i++)
        if (i->op == OP_OUTPUT)
            images[i->index] =
                image_of_rational(p, exact->constants[exact->code[i->operand[0]].index].exact);
}

/* The outputs of a program without inputs, as nodes of g. */
static node *rebuild_parameters(work_meter *w, graph *g, const program *exact) {
    node *outputs = NEW(w->arena, node, exact->output_count);
    node *nodes = NEW(w->arena, node, exact->count + 1) + 1;
    nodes[-1] = NODE_NONE;
    for (int j = 0; j < exact->count; j++) {
        const instruction *i = &exact->code[j];
        node x = nodes[i->operand[0]], y = nodes[i->operand[1]];
        meter_require(w, i->op != OP_INPUT);
        if (i->op == OP_CONSTANT) {
            const rational *value = exact->constants[i->index].exact;
            nodes[j] = graph_constant(g, value->re, value->im);
        } else if (i->op == OP_OUTPUT) {
            outputs[i->index] = x;
        } else if (i->op == OP_ADD_PRODUCT || i->op == OP_SUB_PRODUCT) {
            nodes[j] = graph_apply(g, i->op == OP_ADD_PRODUCT ? OP_ADD : OP_SUB,
                                   nodes[i->operand[2]], graph_mul(g, x, y));
        } else {
            nodes[j] = graph_apply(g, i->op, x, y);
        }
    }
    return outputs;
}

/* ---- The whole graph ---- */

static void reach(work_meter *w, coefficient_images *c) {
    c->list = graph_reach(w->arena, c->graph, c->roots, c->root_count, &c->reached);
    meter_charge(w, WORK_MATRIX + WORK_SCAN * c->graph->count + WORK_NODE * c->reached);
}

static bool has_functions(const coefficient_images *c) {
    for (int i = 0; i < c->reached; i++)
        if (is_function(c->graph->nodes[c->list[i]].op))
            return true;
    return false;
}

static graph *put_parameters_in(work_meter *w, coefficient_images *c, const exact_parameters *m) {
    meter_charge(w, WORK_EXACT_NODE * (c->reached + (m ? m->exact->count : 0)));
    graph *g = graph_create(w->arena);
    node *roots = NEW(w->arena, node, c->root_count);
    const node *inputs[BANK_COUNT] = {[BANK_PARAMETER] =
                                          m ? rebuild_parameters(w, g, m->exact) : NULL};
    graph_import(g, roots, c->graph, c->roots, c->root_count, inputs);
    c->graph = g;
    c->roots = roots;
    reach(w, c);
    return g;
}

static void map_nodes(const coefficient_pass *p, coefficient_images *c, const residue *parameters) {
    for (int i = 0; i < c->reached; i++) {
        node n = c->list[i];
        const vertex *v = &c->graph->nodes[n];
        if (v->uses & USES(BANK_UNKNOWN) || is_function(v->op))
            continue;
        meter_require(p->meter, !(v->uses & USES(BANK_REAL)));
        if (v->op == OP_CONSTANT)
            c->values[n] = image_of_rational(p, graph_rational(c->graph, n));
        else if (v->op == OP_INPUT)
            c->values[n] = parameters[v->index];
        else
            c->values[n] = image_of_operation(p, v->op, c->values[v->a], c->values[v->b]);
    }
}

coefficient_images coefficients_map(work_meter *w, const graph *g, const node *roots, int count,
                                    int parameters, const exact_parameters *m) {
    coefficient_images c = {.graph = g, .root_count = count, .roots = roots};
    random_state random = random_stream(0, "count coefficients");
    m = parameters ? m : NULL;
    meter_require(w, !m || m->finite);
    reach(w, &c);
    bool all_rational = !has_functions(&c) && (!m || is_list_of_rationals(m->exact));
    graph *own = all_rational ? NULL : put_parameters_in(w, &c, m);
    c.values = NEW(w->arena, residue, c.graph->count + 1) + 1; /* NODE_NONE is a valid index */

    coefficient_pass p = {.meter = w};
    if (all_rational) {
        c.field = field_create(COUNT_PRIME);
        p.unit = field_root_of_unity(&c.field, 4, &random);
    } else {
        p.unit = functions_map(w, &c, own, parameters, &random);
    }
    p.field = c.field;
    p.pi = field_random(&p.field, &random);
    residue *images = NEW(w->arena, residue, parameters);
    for (int j = 0; j < parameters; j++)
        images[j] = field_random(&p.field, &random);
    if (m && all_rational)
        map_rational_parameters(&p, images, m->exact);
    map_nodes(&p, &c, images);
    return c;
}
