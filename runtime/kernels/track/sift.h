/* Applies a caller's limits to the roots of each instance, and counts what they leave out. */
#include "runtime/kernels/track/angle.h"
#include "runtime/kernels/track/finite.h"
#include "runtime/kernels/track/local_arguments.h"

#ifdef SCOPED
#define mend_row SCOPED(mend_row)
#define is_nearly_real SCOPED(is_nearly_real)
#define is_within SCOPED(is_within)
#define omission_of SCOPED(omission_of)
#define leave_out SCOPED(leave_out)
#define tally_some SCOPED(tally_some)
#define skip_instance SCOPED(skip_instance)
#endif

/* A bound gives way by this share of itself, so that rounding loses no root that lies on it. */
#define BOUND_SLACK 0x1p-40

/* The rounds take far longer over NaN than over a generic instance. */
DEVICE void mend_row(const sift_arguments *a, uint64_t item) {
    for (uint64_t k = item * a->parameter_count; k < (item + 1) * a->parameter_count; k++) {
        uint64_t bits = (a->first * a->parameter_count + k + 1) * 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
        const complex_double z = a->parameters[k];
        a->mended[k] = has_finite_bits(z.re) && has_finite_bits(z.im)
                           ? z
                           : complex_of((double)(bits >> 32) * 0x1p-32 + 0.5,
                                        (double)(uint32_t)bits * 0x1p-32 + 0.5);
    }
}

DEVICE bool is_nearly_real(const sift_arguments *a, const complex_double *x) {
    bool nearly = a->real_tolerance > 0;
    for (uint32_t i = 0; i < a->answers; i++)
        nearly &= absolute(x[i].im) <= a->real_tolerance * larger(absolute(x[i].re), 1);
    return nearly;
}

/* An angle that has both bounds may lie between them in any turn. `turn` is 0 for no angle. */
DEVICE bool is_within(interval_record bounds, double x, double turn) {
    const double turns = (bounds.least / 2 + bounds.most / 2 - x) / (turn > 0 ? turn : 1);
    if (turn > 0 && has_finite_bits(turns))
        x += turn * LIBM(rint)(turns);
    const double slack = BOUND_SLACK * absolute(x);
    return x + slack >= bounds.least && x - slack <= bounds.most;
}

DEVICE int omission_of(const sift_arguments *a, const complex_double *x, bool is_real) {
    if (!is_real && (a->real_only || a->bounds))
        return OMITTED_NOT_REAL;
    bool within = true;
    for (uint32_t i = 0; a->largest > 0 && i < a->answers; i++)
        within &= abs2(scaled(x[i], 1 / a->largest)) <= 1 + 2 * BOUND_SLACK;
    for (uint32_t i = 0, k = 0; a->bounds && i<a->answers; i++, k += a->turns[k]> 0 ? 2 : 1)
        within &= is_within(a->bounds[i], x[i].re, a->turns[k]);
    return within ? OMITTED_NOTHING : OMITTED_OUT_OF_BOUNDS;
}

DEVICE void leave_out(const sift_arguments *a, uint64_t slot, int omission) {
    const root_record none = {0, 0, KIND_NONE, 0, {(uint8_t)omission, 0}};
    a->roots[slot] = none;
    for (uint32_t i = 0; i < a->answers; i++)
        a->values[slot * a->answers + i] = complex_of(0, 0);
}

DEVICE void tally_some(uint64_t *counter, uint64_t amount) {
    if (amount)
        atomic_add_wide(counter, amount);
}

DEVICE void skip_instance(const sift_arguments *a, uint64_t item) {
    const outcome_record was = a->outcomes[item], skipped = {0, 0, 0, 1};
    a->outcomes[item] = skipped;
    tally_some(&a->counters->left_out.skipped, 1);
    tally_some(&a->counters->roots, was.roots);
    tally_some(&a->counters->complete, !was.failed);
    tally_some(&a->counters->diverged, was.diverged);
    tally_some(&a->counters->failed, was.failed);
    for (uint32_t k = 0; a->roots && k < a->slots; k++)
        leave_out(a, item * a->slots + k, OMITTED_INSTANCE);
}

/* A point of a curve says nothing of where the rest of the curve lies, so it always stays. */
DEVICE void sift(const kernel_model *m, const sift_arguments *a, uint64_t item) {
    (void)m;
    if (a->mended) {
        mend_row(a, item);
        return;
    }
    for (uint32_t k = 0; a->parameters && k < a->parameter_count; k++) {
        const complex_double z = a->parameters[item * a->parameter_count + k];
        if (!has_finite_bits(z.re) || !has_finite_bits(z.im)) {
            skip_instance(a, item);
            return;
        }
    }
    outcome_record outcome = a->outcomes[item];
    left_out_record left = {0, 0, 0, 0, 0};
    for (uint64_t slot = item * a->slots; a->roots && slot < (item + 1) * a->slots; slot++) {
        root_record *root = &a->roots[slot];
        const complex_double *x = a->values + slot * a->answers;
        if (root->kind != KIND_REGULAR && root->kind != KIND_SINGULAR)
            continue;
        const bool nearly = !root->is_real && is_nearly_real(a, x);
        const int omission = omission_of(a, x, root->is_real || nearly);
        if (omission == OMITTED_NOTHING) {
            root->is_real |= nearly;
            outcome.real_roots += nearly;
            left.nearly_real += nearly;
            continue;
        }
        outcome.roots--;
        outcome.real_roots -= root->is_real;
        left.not_real += omission == OMITTED_NOT_REAL;
        left.out_of_bounds += omission == OMITTED_OUT_OF_BOUNDS;
        leave_out(a, slot, omission);
    }
    a->outcomes[item] = outcome;
    tally_some(&a->counters->left_out.not_real, left.not_real);
    tally_some(&a->counters->left_out.out_of_bounds, left.out_of_bounds);
    tally_some(&a->counters->left_out.nearly_real, left.nearly_real);
    tally_some(&a->counters->left_out.over_budget, a->budgeted && outcome.failed);
}

KERNEL(sift)
