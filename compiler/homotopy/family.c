/* From the equations as written to a square polynomial system with the same isolated roots. */
#include "compiler/homotopy/family.h"

#include "compiler/algebra/degrees.h"
#include "compiler/algebra/denominators.h"
#include "compiler/algebra/derive.h"
#include "compiler/codegen/evaluate.h"
#include "compiler/homotopy/group_images.h"
#include "compiler/homotopy/units.h"
#include "support/random.h"
#include "support/text.h"

enum { MOST_NAMED = 8 }; /* in one message */

/* The sizes of terms need MPFR's range, but few digits. An equation whose size is zero, or beyond 2
 * to the power of the most, is left unscaled. */
enum { SIZE_BITS = 64, MOST_SHIFT = 100000 };

static const char *plural(int count) {
    return count == 1 ? "" : "s";
}

static _Noreturn void fail_not_isolated(arena *a, const char *cause, int dimension) {
    const char *shape = dimension == 1 ? " (a line or curve)" : "";
    arena_fail(a, LOCKSTEP_BAD_INPUT,
               "%s, so there are no isolated roots: any solutions form a set of dimension at least "
               "%d%s",
               cause, dimension, dimension == 2 ? " (a plane or surface)" : shape);
}

static void require_enough_equations(arena *a, const model *m, int kept) {
    if (kept >= m->unknown_count)
        return;
    text cause = {.arena = a};
    int dropped = m->equation_count - kept;
    for (int i = 0, named = 0; i < m->equation_count && named < MOST_NAMED; i++)
        if (graph_is_zero(m->graph, m->equations[i].value)) {
            const char *place = m->equations[i].place;
            text_print(&cause, "%s%sequation %d is identically zero\n", place ? place : "",
                       place ? ": " : "", i + 1);
            named++;
        }
    if (dropped > MOST_NAMED)
        text_print(&cause, "and so are %d more\n", dropped - MOST_NAMED);
    text_print(&cause, "%s %d equation%s in %d unknown%s",
               dropped ? "that leaves" : "the system has", kept, plural(kept), m->unknown_count,
               plural(m->unknown_count));
    fail_not_isolated(a, cause.data, m->unknown_count - kept);
}

static void require_every_unknown(arena *a, const model *m, const family *f) {
    int reached, absent = 0;
    const node *list = graph_reach(a, f->graph, f->checks, f->check_count, &reached);
    bool *appears = NEW(a, bool, f->unknowns);
    for (int k = 0; k < reached; k++) {
        const vertex *v = &f->graph->nodes[list[k]];
        if (v->op == OP_INPUT && v->bank == BANK_UNKNOWN)
            appears[v->index] = true;
    }
    text names = {.arena = a};
    for (int v = 0; v < f->unknowns; v++)
        if (!appears[v] && absent++ < MOST_NAMED)
            text_print(&names, "%s%s", absent > 1 ? ", " : "", m->unknowns[v].name);
    if (absent)
        fail_not_isolated(a,
                          arena_format(a, "no equation involves the unknown%s %s%s", plural(absent),
                                       names.data, absent > MOST_NAMED ? " and others" : ""),
                          absent);
}

/* The powers of two that bring the terms of each value to about 1, so that no equation drowns
 * another in their sum. The parameters are taken to be about 1, and the unknowns about their units.
 * `g` is the scratch graph of `d`. */
static long *balancing_shifts(arena *a, graph *g, const degrees *d, const family *f) {
    random_state r = random_stream(0, "balance");
    mpc_ptr point = precise_vector(a, (size_t)f->unknowns, UNITS_BITS);
    mpc_ptr parameters = precise_vector(a, (size_t)f->parameters, UNITS_BITS);
    for (int k = 0; k < f->parameters; k++)
        mpc_set_dc(parameters + k, M_SQRT1_2 * random_phase(&r), MPC_RNDNN);
    double *units = NEW(a, double, f->unknowns);
    if (d->expanded)
        units_fit(a, units, f->unknowns, g, d->expanded, d->count, parameters);
    for (int v = 0; v < f->unknowns; v++)
        mpc_set_d(point + v, d->expanded ? units[v] : 1, MPC_RNDNN);
    node *sizes = NEW(a, node, d->count);
    derive_sizes(g, sizes, d->values, d->count);
    mpc_ptr results = precise_vector(a, (size_t)d->count, SIZE_BITS);
    evaluate_precise(precise_create(a, program_build(a, g, sizes, d->count), SIZE_BITS), results,
                     point, parameters, NULL);
    long *shifts = NEW(a, long, d->count);
    for (int i = 0; i < d->count; i++)
        shifts[i] =
            fabs(precise_log2(results + i)) < MOST_SHIFT ? 1 - (long)precise_log2(results + i) : 0;
    return shifts;
}

/* The equations of highest degree, each plus a random combination of the rest, keep every isolated
 * root isolated and their own degrees. */
static void square_up(arena *a, family *f, const node *polynomials) {
    int count = f->check_count;
    graph *own = graph_create(a);
    node *copies = NEW(a, node, count);
    graph_import(own, copies, f->graph, polynomials, count, NULL);
    const degrees *d = degrees_create(a, own, copies, count, f->unknowns);
    const long *shifts = balancing_shifts(a, own, d, f);
    int *degree = NEW(a, int, count);
    degrees_in(d, degree, NULL, 0);
    int *leaders = NEW(a, int, f->unknowns);
    for (int i = 0; i < f->unknowns; i++) {
        for (int j = 1; j < count; j++)
            leaders[i] = degree[j] > degree[leaders[i]] ? j : leaders[i];
        degree[leaders[i]] = -1;
    }
    random_state r = random_stream(0, "square up");
    for (int i = 0; i < f->unknowns; i++) {
        node sum = NODE_ZERO;
        for (int j = 0; j < count; j++) {
            if (degree[j] < 0 && j != leaders[i])
                continue;
            node weight = graph_power(f->graph, graph_integer(f->graph, 2), shifts[j]);
            if (j != leaders[i])
                weight = graph_mul(f->graph, weight, graph_double(f->graph, random_complex(&r)));
            node part = graph_mul(f->graph, weight, polynomials[j]);
            sum = graph_add(f->graph, sum, part);
        }
        f->equations[i] = sum;
    }
}

static void import_exclusions(arena *a, family *f, const model *m) {
    f->exclusion_count = m->exclusion_count;
    f->exclusions = NEW(a, model_exclusion, m->exclusion_count);
    for (int k = 0; k < m->exclusion_count; k++) {
        const model_exclusion *from = &m->exclusions[k];
        f->exclusions[k] = (model_exclusion){from->count, NEW(a, node, from->count)};
        graph_import(f->graph, f->exclusions[k].terms, m->graph, from->terms, from->count, NULL);
    }
}

/* Unknowns that no declaration names form one more group. */
static const int *declared_groups(arena *a, const model *m) {
    int next = 0;
    for (int v = 0; v < m->unknown_count; v++)
        next = m->unknowns[v].group >= next ? m->unknowns[v].group + 1 : next;
    if (!next)
        return NULL;
    int *groups = NEW(a, int, m->unknown_count);
    for (int v = 0; v < m->unknown_count; v++)
        groups[v] = m->unknowns[v].group < 0 ? next : m->unknowns[v].group;
    return groups;
}

static const double *turns_of(arena *a, const model *m) {
    double *turns = m->angle_count ? NEW(a, double, m->unknown_count) : NULL;
    for (int v = 0; turns && v < m->unknown_count; v++)
        turns[v] = m->unknowns[v].turn;
    return turns;
}

/* The equations' numerators. The poles include those of terms that vanish. */
static node *clear_denominators(arena *a, family *f, const model *m) {
    node *written = NEW(a, node, m->equation_count), *values = NULL;
    int reached, count = 0;
    for (int i = 0; i < m->equation_count; i++)
        written[i] = m->equations[i].value;
    for (int i = 0; i < f->check_count; i++)
        *APPEND(a, values, count) = f->checks[i];
    const node *list = graph_reach(a, m->graph, written, m->equation_count, &reached);
    for (int k = 0; k < reached; k++) {
        const vertex *v = &m->graph->nodes[list[k]];
        if (v->op == OP_MUL && v->a == NODE_ZERO)
            graph_import(f->graph, APPEND(a, values, count), m->graph, &v->b, 1, NULL);
    }
    node *numerators = NEW(a, node, count);
    f->poles = denominators_clear(f->graph, numerators, &f->pole_count, values, count);
    return numerators;
}

/* The circle of an implied angle is not tracked, but a point that misses it is still no root. */
static void check_implied_circles(family *f, const model *m) {
    graph *g = f->graph;
    for (int v = 0; v < m->unknown_count; v++) {
        if (!m->unknowns[v].implied)
            continue;
        const node c = graph_input(g, BANK_UNKNOWN, v), s = graph_input(g, BANK_UNKNOWN, v + 1);
        f->checks[f->check_count++] =
            graph_sub(g, graph_add(g, graph_mul(g, c, c), graph_mul(g, s, s)), NODE_ONE);
    }
}

family *family_of_model(arena *a, const model *m) {
    arena *scratch = arena_child(a);
    family *f = NEW(a, family, 1);
    *f = (family){.graph = graph_create(a),
                  .unknowns = m->unknown_count,
                  .parameters = m->parameter_count,
                  .equations = NEW(a, node, m->unknown_count),
                  .checks = NEW(a, node, m->equation_count + m->angle_count),
                  .rounded = m->rounded,
                  .groups = declared_groups(a, m),
                  .turns = turns_of(a, m)};
    if (m->linkage.bare)
        arena_fail(
            a, LOCKSTEP_BAD_INPUT,
            "%s is one linkage, with nothing to solve for; `lockstep analyze` shows its motion",
            m->name);
    if (!f->unknowns)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the system has no unknowns");
    for (int i = 0; i < m->equation_count; i++)
        if (!graph_is_zero(m->graph, m->equations[i].value))
            f->checks[f->check_count++] = m->equations[i].value;
    require_enough_equations(scratch, m, f->check_count);
    graph_import(f->graph, f->checks, m->graph, f->checks, f->check_count, NULL);
    require_every_unknown(scratch, m, f);
    import_exclusions(a, f, m);
    f->symmetry_count = m->symmetry_count;
    f->symmetries = symmetry_programs(a, m);

    f->squared = f->check_count > f->unknowns;
    const node *polynomials = clear_denominators(scratch, f, m);
    if (f->squared)
        square_up(scratch, f, polynomials);
    else
        f->equations = COPY(a, polynomials, f->unknowns);
    check_implied_circles(f, m);
    arena_free(scratch);
    return f;
}

degrees *family_degrees(arena *a, const family *f, graph **copy) {
    graph *g = graph_create(a);
    node *equations = NEW(a, node, f->unknowns);
    graph_import(g, equations, f->graph, f->equations, f->unknowns, NULL);
    if (copy)
        *copy = g;
    return degrees_create(a, g, equations, f->unknowns, f->unknowns);
}

node *family_exclusion_tests(arena *a, graph *g, const family *f, int k) {
    const int count = f->exclusions[k].count;
    node *tests = NEW(a, node, count + 1);
    graph_import(g, tests, f->graph, f->exclusions[k].terms, count, NULL);
    tests[count] = denominators_product(g, tests, count);
    return tests;
}
