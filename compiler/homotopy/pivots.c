/* Chooses pivots by Markowitz's rule with a threshold, which keeps the fill-in small. The rule is
 * greedy, so it is run several times with perturbed costs, and the cheapest plan is kept. */
#include "compiler/homotopy/pivots.h"

#include "compiler/codegen/evaluate.h"
#include "support/complex.h"
#include "support/random.h"

#include <string.h>

/* Bounds on the time spent planning: the sample roots, and the trials in all, for each unknown, and
 * times the n^3 that one costs. */
enum { MOST_SAMPLES = 16, MOST_TRIALS = 60, TRIALS_PER_UNKNOWN = 3, TRIAL_WORK = 4000000 };

/* After the first trial, costs are raised by random shares up to these, in turn. */
static const double SMALL_JITTER = 0.3, LARGE_JITTER = 1.5;

/* Added to Markowitz's count, in complex products: for each entry of the pivot's row and column,
 * and for a pivot that is no constant and must be inverted. A whole plan is charged the last. */
static const double ENTRY_COST = 0.3, INVERSE_PENALTY = 3, INVERSE_COST = 5;

/* A pivot below the threshold is the last choice, and a plan that has one loses to any without. */
static const double SMALL_PIVOT_COST = 1e12, SMALL_PIVOT_PLAN_COST = 1e6;

/* The threshold: the least that a pivot may be, over the largest entry of its row, on average and
 * at any one sample. A share is counted as no less than a rounding error. */
static const double TYPICAL_SHARE = 0.05, LEAST_SHARE = 1e-5, ROUNDING_SHARE = 1e-16;

/* A plan for like blocks has few pivots to choose from. Below this share it is given up. */
static const double LEAST_ALIKE_SHARE = 0.01;

typedef enum entry_kind { ENTRY_ZERO, ENTRY_CONSTANT, ENTRY_GENERAL } entry_kind;

typedef struct sampled_matrix {
    int n, samples;
    uint8_t *kinds;         /* [n][n] */
    double complex *values; /* [n][n][samples], with columns scaled by the size of their unknown */
    bool *row_done, *column_done;
} sampled_matrix;

static double complex *values_at(const sampled_matrix *m, int i, int j) {
    return m->values + (size_t)(i * m->n + j) * (size_t)m->samples;
}

static sampled_matrix sample(arena *a, const graph *g, const node *jacobian, int n,
                             const start_set *set) {
    int samples = set->count < MOST_SAMPLES ? set->count : MOST_SAMPLES;
    sampled_matrix m = {
        n, samples, NEW(a, uint8_t, n * n), NEW(a, double complex, n *n *samples), NULL, NULL};
    for (int k = 0; k < n * n; k++)
        m.kinds[k] = jacobian[k] == NODE_ZERO     ? ENTRY_ZERO
                     : g->nodes[jacobian[k]].uses ? ENTRY_GENERAL
                                                  : ENTRY_CONSTANT;
    const program *p = program_build(a, g, jacobian, n * n);
    double complex *work = NEW(a, double complex, p->slot_count + 1);
    double complex *values = NEW(a, double complex, n *n);
    for (int s = 0; s < samples; s++) {
        const double complex *x = set->roots + (size_t)s * set->count / samples * n;
        evaluate_double(p, values, x, set->parameters, NULL, work);
        double mean = 0;
        for (int j = 0; j < n; j++)
            mean += abs1(x[j]) / n;
        for (int k = 0; k < n * n; k++)
            m.values[k * samples + s] = values[k] * (abs1(x[k % n]) + (mean > 0 ? mean : 1));
    }
    return m;
}

/* For each entry of row i, the geometric mean of its share of the row, or less if it ever all but
 * vanishes. */
static void row_shares(const sampled_matrix *m, int i, double *shares) {
    double largest[MOST_SAMPLES] = {0};
    for (int j = 0; j < m->n; j++)
        for (int s = 0; s < m->samples && !m->column_done[j] && m->kinds[i * m->n + j]; s++)
            largest[s] = fmax(largest[s], abs1(values_at(m, i, j)[s]));
    for (int j = 0; j < m->n; j++) {
        double product = 1, least = 1;
        shares[j] = 0;
        if (m->column_done[j] || !m->kinds[i * m->n + j])
            continue;
        for (int s = 0; s < m->samples; s++) {
            double share = fmax(abs1(values_at(m, i, j)[s]) / largest[s], ROUNDING_SHARE);
            product *= share;
            least = fmin(least, share);
        }
        shares[j] = pow(product, 1.0 / m->samples) * (least < LEAST_SHARE ? LEAST_SHARE : 1);
    }
}

/* By the kinds of its factors: a product is free if both are constant, and half if one is. */
static double product_cost(int a, int b) {
    return !a || !b ? 0 : (a + b - 2) / 2.0;
}

static pivot choose(const sampled_matrix *m, const double *shares, random_state *r, double jitter) {
    int n = m->n, in_row[MODEL_MAX_UNKNOWNS * 2] = {0}, in_column[MODEL_MAX_UNKNOWNS * 2] = {0};
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n && !m->row_done[i]; j++)
            if (!m->column_done[j] && m->kinds[i * n + j])
                in_row[i]++, in_column[j]++;
    pivot best = {-1, -1, false};
    double least = INFINITY;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n && !m->row_done[i]; j++) {
            if (m->column_done[j])
                continue;
            double share = shares[i * n + j], cost = SMALL_PIVOT_COST;
            if (share >= TYPICAL_SHARE)
                cost = ((in_row[i] - 1) * (in_column[j] - 1) +
                        ENTRY_COST * (in_row[i] + in_column[j]) +
                        (m->kinds[i * n + j] == ENTRY_GENERAL ? INVERSE_PENALTY : 0)) *
                       (1 + jitter * random_uniform(r));
            cost -= share;
            if (cost < least)
                least = cost, best = (pivot){i, j, in_row[i] <= in_column[j]};
        }
    return best;
}

/* Returns the complex products that the step costs, with two right-hand sides. */
static double eliminate(sampled_matrix *m, pivot p, double *shares) {
    int n = m->n, own = m->kinds[p.row * n + p.column];
    const uint8_t *source = &m->kinds[p.row * n];
    m->row_done[p.row] = m->column_done[p.column] = true;
    double cost = own == ENTRY_GENERAL ? INVERSE_COST : 0;
    for (int j = 0; j < n; j++)
        if (!m->column_done[j])
            cost += 2 * product_cost(source[j], ENTRY_GENERAL) +
                    (p.scale_row && own == ENTRY_GENERAL ? product_cost(source[j], own) : 0);
    for (int i = 0; i < n; i++) {
        uint8_t *target = &m->kinds[i * n];
        if (m->row_done[i] || !target[p.column])
            continue;
        int factor = target[p.column] > own ? target[p.column] : own;
        cost += 2 * product_cost(factor, ENTRY_GENERAL) + (!p.scale_row && own == ENTRY_GENERAL);
        double complex factors[MOST_SAMPLES];
        for (int s = 0; s < m->samples; s++)
            factors[s] = values_at(m, i, p.column)[s] / values_at(m, p.row, p.column)[s];
        for (int j = 0; j < n; j++) {
            if (m->column_done[j] || !source[j])
                continue;
            cost += product_cost(factor, source[j]);
            int made = factor > source[j] ? factor : source[j];
            target[j] = (uint8_t)(made > target[j] ? made : target[j]);
            for (int s = 0; s < m->samples; s++)
                values_at(m, i, j)[s] -= factors[s] * values_at(m, p.row, j)[s];
        }
        row_shares(m, i, shares + i * n);
    }
    return cost;
}

/* One run of the rule. */
typedef struct plan_trial {
    sampled_matrix matrix;
    double *shares, *allowed; /* [n][n]; the second is -1 where a pivot may not be */
    pivot *plan;
    int count;
    double cost, least_share, jitter;
    random_state *random;
} plan_trial;

static void take(plan_trial *t, pivot p) {
    const double share = t->shares[p.row * t->matrix.n + p.column];
    t->least_share = fmin(t->least_share, share);
    t->cost +=
        (share < TYPICAL_SHARE ? SMALL_PIVOT_PLAN_COST : 0) + eliminate(&t->matrix, p, t->shares);
    t->plan[t->count++] = p;
}

static void allow_none(plan_trial *t) {
    for (int k = 0; k < t->matrix.n * t->matrix.n; k++)
        t->allowed[k] = -1;
}

/* Allows the own or the border's columns in the first block of each class. An own pivot is only as
 * good as it is in the worst of the blocks. */
static void allow_first_blocks(plan_trial *t, const like_blocks *found, bool border) {
    const int n = t->matrix.n;
    allow_none(t);
    for (const block_class *c = found->classes; c < found->classes + found->class_count; c++)
        for (int i = 0; i < c->row_count; i++)
            for (int j = 0; j < n; j++) {
                const like_block *b = c->blocks;
                if (found->in_border[j] != border || (!border && b->renamed[BANK_UNKNOWN][j] < 0))
                    continue;
                double *share = &t->allowed[b->rows[i] * n + j];
                *share = t->shares[b->rows[i] * n + j];
                while (!border && ++b < c->blocks + c->count)
                    *share = fmin(*share, t->shares[b->rows[i] * n + b->renamed[BANK_UNKNOWN][j]]);
            }
}

/* Takes a pivot of a first block in that row of every block of its class. */
static void take_alike(plan_trial *t, const like_blocks *found, pivot first) {
    const int n = t->matrix.n;
    for (const block_class *c = found->classes; c < found->classes + found->class_count; c++)
        for (int i = 0; i < c->row_count; i++)
            for (int k = 0; k < c->count && c->blocks->rows[i] == first.row; k++) {
                const int row = c->blocks[k].rows[i];
                if (!found->in_border[first.column]) {
                    take(t, (pivot){row, c->blocks[k].renamed[BANK_UNKNOWN][first.column], false});
                    continue;
                }
                allow_none(t);
                memcpy(t->allowed + row * n, t->shares + row * n, (size_t)n * sizeof *t->shares);
                take(t, choose(&t->matrix, t->allowed, t->random, t->jitter));
            }
}

/* Returns the plan's cost, which is infinite if it must treat `found` alike and cannot. */
static double trial(arena *a, const sampled_matrix *original, const like_blocks *found, pivot *plan,
                    random_state *r, double jitter) {
    int n = original->n;
    plan_trial t = {{n, original->samples, COPY(a, original->kinds, n * n),
                     COPY(a, original->values, n * n * original->samples), NEW(a, bool, n),
                     NEW(a, bool, n)},
                    NEW(a, double, n *n),
                    NEW(a, double, n *n),
                    plan,
                    0,
                    0,
                    1,
                    jitter,
                    r};
    for (int i = 0; i < n; i++)
        row_shares(&t.matrix, i, t.shares + i * n);
    while (!found && t.count < n)
        take(&t, choose(&t.matrix, t.shares, r, jitter));
    while (t.count < n) {
        allow_first_blocks(&t, found, t.count >= n - found->border);
        const pivot first = choose(&t.matrix, t.allowed, r, jitter);
        if (!(t.allowed[first.row * n + first.column] > 0))
            return INFINITY;
        take_alike(&t, found, first);
    }
    return found && t.least_share < LEAST_ALIKE_SHARE ? INFINITY : t.cost;
}

pivot *pivots_plan(arena *a, const graph *g, const node *jacobian, int n,
                   const start_set *samples) {
    return pivots_plan_alike(a, g, jacobian, n, samples, NULL);
}

pivot *pivots_plan_alike(arena *a, const graph *g, const node *jacobian, int n,
                         const start_set *samples, const like_blocks *blocks) {
    arena *scratch = arena_child(a);
    sampled_matrix m = sample(scratch, g, jacobian, n, samples);
    pivot *best = NEW(a, pivot, n), *plan = NEW(scratch, pivot, n);
    random_state r = random_stream(0, "pivots");
    double least = INFINITY;
    for (int k = 0;
         k == 0 || (k < MOST_TRIALS && k < TRIALS_PER_UNKNOWN * n && k < TRIAL_WORK / (n * n * n));
         k++) {
        arena *own = arena_child(scratch);
        double cost = trial(own, &m, blocks, plan, &r,
                            k == 0  ? 0
                            : k % 2 ? SMALL_JITTER
                                    : LARGE_JITTER);
        arena_free(own);
        if (cost < least)
            least = cost, memcpy(best, plan, (size_t)n * sizeof *plan);
    }
    arena_free(scratch);
    return blocks && isinf(least) ? NULL : best;
}
