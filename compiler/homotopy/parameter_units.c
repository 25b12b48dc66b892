/* Dimensional analysis by least squares.
 *
 * The logarithm of every node's size is linear in those of the unknowns and parameters, if a sum is
 * given the mean of its terms. The terms of each sum should be of one size, and the argument of
 * each function of size 1. Conjugate gradients find the inputs' sizes that come nearest to that. */
#include "compiler/homotopy/parameter_units.h"

#include "compiler/codegen/evaluate.h"

#include <math.h>

enum { SIZE_BITS = 64, MOST_ITERATIONS = 400 };

/* Where the equations leave a choice, the unknowns take it up: a parameter is held to size 1 more
 * firmly than they are, but far less firmly than a single sum holds it. */
static const double UNKNOWN_STIFFNESS = 1e-6, PARAMETER_STIFFNESS = 1e-3;

/* The iteration ends once the gradient's square has fallen by this factor. */
static const double SETTLED_GRADIENT = 1e-16;

/* Coefficients such as 2 or 10 call for no unit, and the range of doubles bounds the others. */
static const double LEAST_UNIT_BITS = 4.5, MOST_UNIT_BITS = 300;

typedef struct size_fit {
    const family *family;
    const node *list;
    int reached, inputs;
    double *constants, *sizes, *pulls; /* by node, in bits */
} size_fit;

static int input_of(const size_fit *s, const vertex *v) {
    return v->index + (v->bank == BANK_PARAMETER ? s->family->unknowns : 0);
}

static void measure_constants(arena *a, size_fit *s) {
    const graph *g = s->family->graph;
    node *constants = NULL;
    int count = 0;
    for (int k = 0; k < s->reached; k++)
        if (!g->nodes[s->list[k]].uses)
            *APPEND(a, constants, count) = s->list[k];
    mpc_ptr values = precise_vector(a, (size_t)count, SIZE_BITS);
    evaluate_precise(precise_create(a, program_build(a, g, constants, count), SIZE_BITS), values,
                     NULL, NULL, NULL);
    for (int k = 0; k < count; k++)
        s->constants[constants[k]] =
            isfinite(precise_log2(values + k)) ? precise_log2(values + k) : 0;
}

static void find_sizes(const size_fit *s, const double *inputs, bool with_constants) {
    double *size = s->sizes;
    for (int k = 0; k < s->reached; k++) {
        const node n = s->list[k];
        const vertex *v = &s->family->graph->nodes[n];
        s->pulls[n] = 0;
        if (!v->uses)
            size[n] = with_constants ? s->constants[n] : 0;
        else if (v->op == OP_INPUT)
            size[n] = inputs[input_of(s, v)];
        else if (v->op == OP_ADD || v->op == OP_SUB)
            size[n] = (size[v->a] + size[v->b]) / 2;
        else if (v->op == OP_MUL)
            size[n] = size[v->a] + size[v->b];
        else
            size[n] = v->op == OP_NEG ? size[v->a] : v->op == OP_INV ? -size[v->a] : 0;
    }
}

/* Of half the sum of squares. Without the constants, this multiplies by the normal equations. */
static void gradient_at(const size_fit *s, double *gradient, const double *inputs,
                        bool with_constants) {
    find_sizes(s, inputs, with_constants);
    for (int i = 0; i < s->inputs; i++)
        gradient[i] =
            inputs[i] * (i < s->family->unknowns ? UNKNOWN_STIFFNESS : PARAMETER_STIFFNESS);
    double *pull = s->pulls;
    for (int k = s->reached - 1; k >= 0; k--) {
        const node n = s->list[k];
        const vertex *v = &s->family->graph->nodes[n];
        if (!v->uses)
            continue;
        if (v->op == OP_INPUT) {
            gradient[input_of(s, v)] += pull[n];
        } else if (v->op == OP_ADD || v->op == OP_SUB) {
            const double gap = s->sizes[v->a] - s->sizes[v->b];
            pull[v->a] += pull[n] / 2 + gap;
            pull[v->b] += pull[n] / 2 - gap;
        } else if (v->op == OP_MUL) {
            pull[v->a] += pull[n];
            pull[v->b] += pull[n];
        } else {
            pull[v->a] += v->op == OP_NEG ? pull[n] : v->op == OP_INV ? -pull[n] : s->sizes[v->a];
        }
    }
}

static double dot(const double *x, const double *y, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

static double *fit(arena *a, const size_fit *s) {
    const int n = s->inputs;
    double *x = NEW(a, double, n), *gradient = NEW(a, double, n), *change = NEW(a, double, n);
    gradient_at(s, gradient, x, true);
    double *direction = COPY(a, gradient, n), square = dot(gradient, gradient, n);
    const double settled = SETTLED_GRADIENT * square;
    for (int k = 0; k < MOST_ITERATIONS && square > settled; k++) {
        gradient_at(s, change, direction, false);
        const double step = square / dot(direction, change, n), before = square;
        for (int i = 0; i < n; i++) {
            x[i] -= step * direction[i];
            gradient[i] -= step * change[i];
        }
        square = dot(gradient, gradient, n);
        for (int i = 0; i < n; i++)
            direction[i] = gradient[i] + square / before * direction[i];
    }
    return x;
}

double *parameter_units(arena *a, const family *f) {
    arena *scratch = arena_child(a);
    const int nodes = f->graph->count;
    size_fit s = {.family = f,
                  .inputs = f->unknowns + f->parameters,
                  .constants = NEW(scratch, double, nodes),
                  .sizes = NEW(scratch, double, nodes),
                  .pulls = NEW(scratch, double, nodes)};
    s.list = graph_reach(scratch, f->graph, f->checks, f->check_count, &s.reached);
    measure_constants(scratch, &s);
    const double *bits = fit(scratch, &s) + f->unknowns;
    double *units = NEW(a, double, f->parameters);
    for (int j = 0; j < f->parameters; j++)
        units[j] = fabs(bits[j]) >= LEAST_UNIT_BITS
                       ? exp2(round(copysign(fmin(fabs(bits[j]), MOST_UNIT_BITS), bits[j])))
                       : 1;
    arena_free(scratch);
    return units;
}
