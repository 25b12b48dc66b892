/* The least squares of the logarithms of the scaled coefficients (Morgan's SCLGEN criterion). */
#include "runtime/careful/scaling.h"

#include "compiler/derive.h"
#include "runtime/careful/linear.h"
#include "runtime/careful/newton.h"
#include "support/random.h"

enum { BITS = 1024, WIDEST_SHIFT = 1000 };

/* log2 of each coefficient, term by term, or -infinity for one that cancels. */
static double *coefficient_logs(arena *a, const careful *c, const member *m) {
    node *values = NULL;
    int count = 0;
    for (int i = 0; i < c->family->unknowns; i++)
        for (int k = 0; k < c->expanded[i].count; k++)
            *APPEND(a, values, count) = c->expanded[i].terms[k].coefficient;
    graph *g = graph_create(a);
    node *outputs = NEW(a, node, 2 * count);
    graph_import(g, outputs, c->graph, values, count, NULL);
    derive_sizes(g, outputs + count, outputs, count, NULL);
    mpc_ptr parameters = precise_vector(a, (size_t)m->count, BITS);
    mpc_ptr results = precise_vector(a, 2 * (size_t)count, DBL_MANT_DIG);
    member_values(a, m, parameters, BITS);
    evaluate_precise(precise_create(a, program_build(a, g, outputs, 2 * count), BITS), results,
                     NULL, parameters, NULL);
    double *logs = NEW(a, double, count);
    for (int k = 0; k < count; k++) {
        logs[k] = precise_log2(results + k);
        if (logs[k] < fmax(precise_log2(results + count + k), -4 * BITS) - BITS + 64)
            logs[k] = -INFINITY;
    }
    return logs;
}

/* Adds an equation's terms to the normal equations. Its own best factor centres them. */
static void add_terms(arena *a, double complex *normal, int n, const polynomial *p,
                      const double *logs) {
    double *sums = NEW(a, double, n + 1), *row = NEW(a, double, n + 1), count = 0;
    for (int k = 0; k < p->count; k++) {
        if (!isfinite(logs[k]))
            continue;
        count++;
        for (int j = 0; j <= n; j++)
            sums[j] += row[j] = j < n ? p->terms[k].exponents[j] : -logs[k];
        for (int i = 0; i < n; i++)
            for (int j = 0; row[i] != 0 && j <= n; j++)
                normal[i * (n + 1) + j] += row[i] * row[j];
    }
    for (int i = 0; count > 0 && i < n; i++)
        for (int j = 0; j <= n; j++)
            normal[i * (n + 1) + j] -= sums[i] * sums[j] / count;
}

static double spread_of(const polynomial *p, const double *logs, const double *scales, int n) {
    double least = INFINITY, most = -INFINITY;
    for (int k = 0; k < p->count; k++) {
        double size = logs[k];
        for (int j = 0; j < n; j++)
            size += p->terms[k].exponents[j] * ilogb(scales[j]);
        least = isfinite(size) ? fmin(least, size) : least;
        most = isfinite(size) ? fmax(most, size) : most;
    }
    return most - least;
}

static void scale_unknowns(arena *a, scaling *s, const careful *c, const member *m) {
    int n = c->family->unknowns;
    const double *logs = coefficient_logs(a, c, m), *own = logs;
    double complex *normal = NEW(a, double complex, n *(n + 1));
    for (int i = 0; i < n; own += c->expanded[i++].count) {
        add_terms(a, normal, n, &c->expanded[i], own);
        normal[i * (n + 1) + i] += 1e-4; /* leaves at 1 the scales that nothing decides */
    }
    linear_solve(normal, n);
    for (int j = 0; j < n; j++) {
        double shift = fmax(-WIDEST_SHIFT, fmin(WIDEST_SHIFT, creal(normal[j * (n + 1) + n])));
        s->unknowns[j] = ldexp(1, (int)lround(shift));
    }
    for (int i = 0; i < n; logs += c->expanded[i++].count)
        s->spread = fmax(s->spread, spread_of(&c->expanded[i], logs, s->unknowns, n));
}

/* On the unit torus, the mean square of a polynomial is that of its coefficients summed. */
static void scale_equations(arena *a, scaling *s, const careful *c, const member *m) {
    const program *p = c->square->program;
    int n = c->family->unknowns;
    precise_evaluator *evaluator = precise_create(a, p, BITS);
    mpc_ptr point = precise_vector(a, (size_t)n + (size_t)m->count, BITS);
    mpc_ptr outputs = precise_vector(a, (size_t)p->output_count, DBL_MANT_DIG);
    member_values(a, m, point + n, BITS);
    double *largest = NEW(a, double, n);
    random_state r = random_stream(0, "equation scales");
    for (int k = 0; k < 3; k++) {
        for (int j = 0; j < n; j++)
            mpc_set_dc(point + j, s->unknowns[j] * random_phase(&r), MPC_RNDNN);
        evaluate_precise(evaluator, outputs, point, point + n, NULL);
        for (int i = 0; i < n; i++) {
            double value = precise_log2(outputs + i), size = precise_log2(outputs + n + i);
            value = value < size - BITS + 64 ? size : value;
            largest[i] = k ? fmax(largest[i], value) : value;
            s->finite &= value < 1e6;
        }
    }
    for (int i = 0; i < n; i++)
        s->equations[i] = fabs(largest[i]) < 1e6 ? 1 - (long)largest[i] : 0;
}

scaling scaling_find(arena *a, const careful *c, const member *m) {
    int n = c->family->unknowns;
    scaling s = {NEW(a, double, n), NEW(a, long, n), .finite = true};
    for (int j = 0; j < n; j++)
        s.unknowns[j] = 1;
    arena *scratch = arena_child(a);
    if (c->expanded)
        scale_unknowns(scratch, &s, c, m);
    scale_equations(scratch, &s, c, m);
    arena_free(scratch);
    return s;
}
