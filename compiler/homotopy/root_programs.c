#include "compiler/homotopy/root_programs.h"

#include "compiler/algebra/derive.h"
#include "compiler/algebra/polynomial.h"
#include "compiler/codegen/schedule.h"
#include "support/random.h"

#include <float.h>

/* |x| + scale, which errors are relative to. */
static node scaled_size(graph *g, const node *x, int i) {
    return graph_add(g, graph_apply(g, OP_SIZE, x[i], NODE_NONE), graph_input(g, BANK_REAL, i));
}

/* A random mixture of the terms x / (|x| + scale). Each is bounded, so a large unknown cannot drown
 * the others, and an error relative to |x| + scale changes it by about as much. */
static node mixture(graph *g, const node *x, int n, random_state r) {
    node sum = NODE_ZERO;
    for (int i = 0; i < n; i++) {
        const node size = scaled_size(g, x, i);
        sum = graph_add(
            g, sum, graph_mul(g, graph_double(g, random_complex(&r)), graph_div(g, x[i], size)));
    }
    return sum;
}

/* Images may add up to the same for every root, as x and -x do, so each first goes through
 * z^2 / (|z| + 1), about an arbitrary centre. */
static node key_of(arena *a, graph *g, const node *x, const node *parameters, int n,
                   const group_images *group) {
    const random_state r = random_stream(0, "key");
    if (!group || group->order <= 1)
        return mixture(g, x, n, r);
    node *values = NEW(a, node, group->order * n), key = NODE_ZERO;
    graph_import(
        g, values, group->graph, group->nodes, group->order * n,
        (const node *const[BANK_COUNT]){[BANK_UNKNOWN] = x, [BANK_PARAMETER] = parameters});
    for (int k = 0; k < group->order; k++) {
        node z = graph_add(g, mixture(g, values + k * n, n, r), graph_double(g, 0.37 + 0.59 * I));
        node size = graph_add(g, graph_apply(g, OP_SIZE, z, NODE_NONE), NODE_ONE);
        key = graph_add(g, key, graph_div(g, graph_mul(g, z, z), size));
    }
    return key;
}

const program *root_key_program(arena *a, int n, const group_images *group) {
    graph *g = graph_create(a);
    const node key = key_of(a, g, polynomial_variables(a, g, BANK_UNKNOWN, n), NULL, n, group);
    return schedule(a, g, &key, 1, NULL, 0);
}

/* A difference quotient. Its step is long enough to stand out of the rounding of a sound key. */
const program *sensitive_key_program(arena *a, const family *f, const group_images *group) {
    const int n = f->unknowns;
    const double step = 256 * DBL_EPSILON;
    graph *g = graph_create(a);
    const node *x = polynomial_variables(a, g, BANK_UNKNOWN, n);
    node outputs[] = {key_of(a, g, x, NULL, n, group), NODE_ZERO};
    if (group && group->order > 1 && !group_images_shuffle(group, n)) {
        random_state r = random_stream(0, "key's step");
        node *moved = NEW(a, node, n);
        for (int i = 0; i < n; i++)
            moved[i] = graph_add(
                g, x[i],
                graph_mul(g, graph_double(g, step * random_phase(&r)), scaled_size(g, x, i)));
        node *parameters = polynomial_variables(a, g, BANK_PARAMETER, f->parameters);
        for (int k = 0; k < f->parameters; k++)
            parameters[k] =
                graph_mul(g, parameters[k], graph_double(g, 1 + step * random_phase(&r)));
        const node change = graph_sub(g, key_of(a, g, moved, parameters, n, group), outputs[0]);
        outputs[1] = graph_mul(g, change, graph_double(g, 1 / step));
    }
    return schedule(a, g, outputs, 2, NULL, 0);
}

const program *images_program(arena *a, int n, const group_images *group) {
    const int count = group->order > 1 ? group->order : 0;
    graph *g = graph_create(a);
    node *values = NEW(a, node, count * n), *bounds = NEW(a, node, count * n);
    node *outputs = NEW(a, node, count * (n + 1));
    if (count)
        graph_import(g, values, group->graph, group->nodes, count * n, NULL);
    derive_errors(g, bounds, values, count * n, graph_input(g, BANK_REAL, n));
    for (int k = 0; k < count; k++) {
        /* A maximum keeps a NaN only as its last operand. The mean, which is no larger, goes there.
         */
        node growth = NODE_ONE, total = NODE_ONE;
        for (int i = 0; i < n; i++) {
            outputs[k * (n + 1) + i] = values[k * n + i];
            const node size = scaled_size(g, values + k * n, i);
            if (bounds[k * n + i] == size)
                continue;
            const node factor = graph_div(g, bounds[k * n + i], size);
            growth = graph_apply(g, OP_MAX, growth, factor);
            total = graph_add(g, total, factor);
        }
        outputs[k * (n + 1) + n] =
            graph_apply(g, OP_MAX, growth, graph_div(g, total, graph_integer(g, n + 1)));
    }
    return program_build(a, g, outputs, count * (n + 1));
}

const program *exclusions_program(arena *a, const family *f) {
    graph *g = graph_create(a);
    int count = f->exclusion_count + f->pole_count;
    node *outputs = NEW(a, node, 2 * count);
    for (int k = 0; k < count; k++) {
        model_exclusion e = k < f->exclusion_count
                                ? f->exclusions[k]
                                : (model_exclusion){1, &f->poles[k - f->exclusion_count]};
        for (int t = 0; t < e.count; t++) {
            node term, size;
            graph_import(g, &term, f->graph, &e.terms[t], 1, NULL);
            derive_rounding(g, &size, &term, 1);
            node gap = graph_apply(g, OP_SIZE, term, NODE_NONE), *sum = &outputs[2 * k];
            sum[0] =
                t ? graph_apply(g, OP_MAX, graph_mul(g, sum[0], size), graph_mul(g, gap, sum[1]))
                  : gap;
            sum[1] = t ? graph_mul(g, sum[1], size) : size;
        }
    }
    return program_build(a, g, outputs, 2 * count);
}

/* The sum of |im| over the numbers through which an imaginary part can enter the expressions. */
static node imaginary_parts(graph *g, node sum, const graph *from, const node *values, int count,
                            bool with_constants) {
    node *copies = NEW(g->arena, node, count);
    graph_import(g, copies, from, values, count, NULL);
    int reached;
    const node *list = graph_reach(g->arena, g, copies, count, &reached);
    for (int k = 0; k < reached; k++) {
        const vertex v = g->nodes[list[k]];
        const bool enters =
            v.op == OP_CONSTANT || v.op == OP_INPUT || v.op == OP_SQRT || v.op == OP_LOG;
        if (!enters || v.real || v.uses & USES(BANK_UNKNOWN) || !(v.uses || with_constants))
            continue;
        const node part = graph_apply(g, OP_IMAG, list[k], NODE_NONE);
        sum = graph_add(g, sum,
                        v.op == OP_CONSTANT ? NODE_ONE : graph_apply(g, OP_SIZE, part, NODE_NONE));
    }
    return sum;
}

const program *imaginary_coefficients_program(arena *a, const family *f) {
    graph *g = graph_create(a);
    node sum = imaginary_parts(g, NODE_ZERO, f->graph, f->checks, f->check_count, true);
    for (int k = 0; k < f->exclusion_count; k++)
        sum =
            imaginary_parts(g, sum, f->graph, f->exclusions[k].terms, f->exclusions[k].count, true);
    return program_build(a, g, &sum, 1);
}

/* A square mixture has further roots, and beside a cluster they miss the equations by far less than
 * the size of their terms. Rounded constants may make true roots miss them too. */
static node largest_miss(arena *a, graph *g, const family *f, const node *values) {
    if (!f->squared || f->rounded)
        return NODE_ZERO;
    node *bounds = NEW(a, node, f->check_count), largest = NODE_ZERO;
    derive_errors(g, bounds, values, f->check_count, graph_input(g, BANK_REAL, f->unknowns));
    for (int i = 0; i < f->check_count; i++) {
        const node bound = graph_add(g, bounds[i], graph_double(g, DBL_MIN));
        largest = graph_apply(g, OP_MAX, largest,
                              graph_div(g, graph_apply(g, OP_SIZE, values[i], NODE_NONE), bound));
    }
    return largest;
}

const program *residuals_program(arena *a, const family *f) {
    graph *g = graph_create(a);
    node *values = NEW(a, node, f->check_count), *sizes = NEW(a, node, f->check_count);
    node *outputs = NEW(a, node, 2 * f->check_count + 2);
    graph_import(g, values, f->graph, f->checks, f->check_count, NULL);
    derive_sizes(g, sizes, values, f->check_count);
    /* High powers would magnify the difference between |re| + |im| and the modulus. */
    node *moduli = NEW(a, node, f->unknowns);
    for (int i = 0; i < f->unknowns; i++)
        moduli[i] = graph_apply(g, OP_ABS, graph_input(g, BANK_UNKNOWN, i), NODE_NONE);
    graph_import(g, sizes, g, sizes, f->check_count, (const node *const[BANK_COUNT]){moduli});
    for (int i = 0; i < 2 * f->check_count; i++)
        outputs[i] = i % 2 ? sizes[i / 2] : values[i / 2];
    outputs[2 * f->check_count] =
        imaginary_parts(g, NODE_ZERO, f->graph, f->checks, f->check_count, !f->conjugate_roots);
    outputs[2 * f->check_count + 1] = largest_miss(a, g, f, values);
    return schedule(a, g, outputs, 2 * f->check_count + 2, NULL, 0);
}
