/* Products of matrices take nearly all the time in Arb, so they are first tried in doubles, with a
 * bound on their rounding. */
#include "runtime/certify/contraction.h"

#include "runtime/certify/constants.h"
#include "support/scalar_double.h"

#include "support/lu_generic.h"

#include <float.h>
#include <string.h>

typedef struct contraction_work {
    const arb_library *arb;
    const proof_programs *programs;
    int n;
    lu_system lu;
    disc *values, *entries;
    double *sizes, *radii; /* [n]: of J, summed along each row */
    double complex *row;
    acb_mat_t matrix, inverse;
    acb_ptr precise_row;
} contraction_work;

static void clear_matrices(void *object) {
    contraction_work *w = object;
    w->arb->acb_mat_clear(w->matrix);
    w->arb->acb_mat_clear(w->inverse);
}

contraction *contraction_create(arena *a, const arb_library *arb, const proof_programs *p) {
    const int n = p->family->unknowns;
    contraction_work *w = NEW(a, contraction_work, 1);
    *w = (contraction_work){arb,
                            p,
                            n,
                            lu_create(a, n, n, true, 0),
                            NEW(a, disc, n),
                            NEW(a, disc, p->entry_count),
                            NEW(a, double, n),
                            NEW(a, double, n),
                            NEW(a, double complex, n),
                            .precise_row = arb_vector(a, arb, n)};
    arb->acb_mat_init(w->matrix, n, n);
    arb->acb_mat_init(w->inverse, n, n);
    arena_defer(a, clear_matrices, w);
    const contraction c = {arb_vector(a, arb, n), arb_vector(a, arb, p->entry_count),
                           arb_vector(a, arb, n), .work = w};
    return COPY(a, &c, 1);
}

/* NaN counts as infinite. */
static double worse(double bound, double other) {
    return isnan(other) ? INFINITY : fmax(bound, other);
}

/* ---- In doubles ---- */

/* Each part of 1 - (a sum of n complex products) has 2 n + 1 real terms. So in any order and
 * rounding mode its error is under this share of the terms' sizes, in the 1-norm. */
static double sum_rounding(int n) {
    return (2 * n + 2) * DBL_EPSILON;
}

static bool invert_in_doubles(const contraction *c) {
    contraction_work *w = c->work;
    const int n = w->n;
    memset(w->lu.entries, 0, 2 * (size_t)n * (size_t)n * sizeof *w->lu.entries);
    for (int i = 0; i < n; i++) {
        lu_equation(&w->lu, i)[n + i] = w->lu.scales[i] = 1;
        w->sizes[i] = w->radii[i] = 0;
        w->values[i] = disc_of_ball(w->arb, c->values + i);
    }
    for (int k = 0; k < w->programs->entry_count; k++) {
        const jacobian_entry at = w->programs->entries[k];
        const disc entry = w->entries[k] = disc_of_ball(w->arb, c->entries + k);
        lu_equation(&w->lu, at.row)[at.column] = entry.centre;
        w->sizes[at.row] += abs1(entry.centre);
        w->radii[at.row] += entry.radius;
    }
    return lu_eliminate(NULL, &w->lu);
}

/* The size of row i of 1 - Y J at the centre of J, as it is computed. */
static double residual_of_row(const contraction_work *w, const double complex *y, int i) {
    packed_complex *row = memset(w->row, 0, (size_t)w->n * sizeof *w->row);
    w->row[i] = 1;
    for (int k = 0; k < w->programs->entry_count; k++) {
        const jacobian_entry at = w->programs->entries[k];
        row[at.column] -= packed_product(packed_of(y[at.row]), packed_of(w->entries[k].centre));
    }
    double sum = 0;
    for (int j = 0; j < w->n; j++)
        sum += abs1(w->row[j]);
    return sum;
}

/* Returns how much of the factor is due to the doubles. */
static double bound_in_doubles(contraction *c) {
    const contraction_work *w = c->work;
    c->step = c->factor = INFINITY;
    if (!invert_in_doubles(c))
        return INFINITY;
    const double rounding = sum_rounding(w->n);
    double lost = c->step = c->factor = 0;
    for (int i = 0; i < w->n; i++) {
        const double complex *y = w->lu.rows[i] + w->n;
        packed_complex step = {0, 0};
        double terms = 1, width = 0, error = UNDERFLOW_LOSS;
        for (int k = 0; k < w->n; k++) {
            const double size = abs1(y[k]);
            step += packed_product(packed_of(y[k]), packed_of(w->values[k].centre));
            error += size * (w->values[k].radius + rounding * abs1(w->values[k].centre));
            terms += size * w->sizes[k];
            width += size * w->radii[k];
        }
        const double own = residual_of_row(w, y, i) + rounding * terms;
        const disc bound = {CMPLX(step[0], step[1]), error * ROUND_UP};
        lost = worse(lost, own);
        c->factor = worse(c->factor, (own + width) * ROUND_UP);
        c->step = worse(c->step, disc_reach(bound));
        if (isinf(c->step))
            return INFINITY;
        w->arb->acb_set_d_d(c->steps + i, step[0], step[1]);
        w->arb->mag_set_d(arb_radref(acb_realref(c->steps + i)), bound.radius);
        w->arb->mag_set_d(arb_radref(acb_imagref(c->steps + i)), bound.radius);
    }
    return lost;
}

/* ---- In Arb ---- */

static void bound_row_precisely(contraction *c, int i, int bits) {
    contraction_work *w = c->work;
    const arb_library *arb = w->arb;
    acb_ptr y = arb->acb_mat_entry_ptr(w->inverse, i, 0);
    arb->acb_zero(c->steps + i);
    for (int k = 0; k < w->n; k++) {
        arb->acb_get_mid(y + k, y + k);
        arb->acb_addmul(c->steps + i, y + k, c->values + k, bits);
        arb->acb_set_d_d(w->precise_row + k, k == i, 0);
    }
    for (int k = 0; k < w->programs->entry_count; k++) {
        const jacobian_entry at = w->programs->entries[k];
        arb->acb_submul(w->precise_row + at.column, y + at.row, c->entries + k, bits);
    }
    double sum = 0;
    for (int j = 0; j < w->n; j++)
        sum += disc_reach(disc_of_ball(arb, w->precise_row + j));
    c->factor = worse(c->factor, sum * ROUND_UP);
    c->step = worse(c->step, disc_reach(disc_of_ball(arb, c->steps + i)));
}

static void bound_precisely(contraction *c, int bits) {
    contraction_work *w = c->work;
    const arb_library *arb = w->arb;
    c->step = c->factor = INFINITY;
    for (int k = 0; k < w->programs->entry_count; k++) {
        const jacobian_entry at = w->programs->entries[k];
        if (!arb->acb_is_finite(c->entries + k))
            return;
        arb->acb_get_mid(arb->acb_mat_entry_ptr(w->matrix, at.row, at.column), c->entries + k);
    }
    if (!arb->acb_mat_approx_inv(w->inverse, w->matrix, bits))
        return;
    c->step = c->factor = 0;
    for (int i = 0; i < w->n; i++)
        bound_row_precisely(c, i, bits);
}

void contraction_bound(contraction *c, int bits) {
    if (bound_in_doubles(c) > PROOF_DOUBLES_SUFFICE && bits > PROOF_FIRST_BITS)
        bound_precisely(c, bits);
}
