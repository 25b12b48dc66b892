/* Writes each candidate that is shown to be a root into its slot, and says whether it is real. */
#include "runtime/kernels/track/angle.h"
#include "runtime/kernels/track/assemble_arguments.h"
#include "runtime/kernels/track/neighbours.h"

#ifdef SCOPED
#define point_check SCOPED(point_check)
#define check_point SCOPED(check_point)
#define settle_zeros SCOPED(settle_zeros)
#define is_accurate SCOPED(is_accurate)
#define source_is_accurate SCOPED(source_is_accurate)
#define classify_root SCOPED(classify_root)
#define count_paths SCOPED(count_paths)
#define root_from_ends SCOPED(root_from_ends)
#define write_answers SCOPED(write_answers)
#endif

typedef struct point_check {
    double residual; /* the largest of each equation's value over the size of its terms, or NaN */
    int vanishing;   /* the equations in which every term is exactly zero */
    bool real_equations; /* all the coefficients are real, in this instance */
    bool missed;         /* some equation is further from zero than the point's error can explain */
} point_check;

DEVICE point_check check_point(const kernel_model *m, const complex_lane *x, double error,
                               const chunk_roots *f, uint32_t instance) {
    (void)m;
    complex_lane checks[2 * ROOM(CHECKS) + 2];
    double reals[ROOM(UNKNOWNS) + 1];
    const double allowed = reals[SHAPE(UNKNOWNS)] = MISS_RADII * RADIUS_ERRORS * error;
    EACH (i, SHAPE(UNKNOWNS))
        reals[i] = error_scale(x[i], error, f->scales[i]);
    RUN(checks, checks, x, f->parameters + (uint64_t)instance * SHAPE(PARAMETERS), reals);
    point_check check = {0, 0, checks[2 * SHAPE(CHECKS)].re == 0,
                         checks[2 * SHAPE(CHECKS) + 1].re > allowed};
    double nan_check = 0;
    EACH (i, SHAPE(CHECKS)) {
        const double value = abs1(checks[2 * i]), size = checks[2 * i + 1].re;
        const double share = value == 0 ? 0 : value * reciprocal(size);
        check.residual = larger(share, check.residual);
        check.vanishing += size == 0;
        nan_check += share;
    }
    check.residual = nan_check == nan_check ? check.residual : nan_check;
    return check;
}

/* Tries zero for the unknowns that are within their radius of it, and returns whether that is shown
 * to be their value. It is if as many equations then vanish term by term, since the others fix the
 * remaining unknowns, or if they are zero in every instance. Otherwise the zeros are kept only if x
 * is no root without them. */
DEVICE bool settle_zeros(const kernel_model *m, complex_lane *x, point_check *check, double error,
                         const chunk_roots *f, uint32_t instance, uint32_t slot) {
    complex_lane trial[ROOM(UNKNOWNS)];
    int zeros = 0, inherited = 0;
    EACH (i, SHAPE(UNKNOWNS)) {
        const bool zero = abs1(x[i]) <= root_radius(x[i], error, f->scales[i]);
        trial[i] = zero ? complex_of(0, 0) : x[i];
        zeros += zero;
        inherited += zero && f->zeros && f->zeros[(uint64_t)slot * SHAPE(UNKNOWNS) + i];
    }
    const point_check there = check_point(m, trial, error, f, instance);
    const bool shown =
        (there.vanishing >= zeros || inherited == zeros) && there.residual <= MOST_RESIDUAL;
    if (shown || !(check->residual <= MOST_RESIDUAL)) {
        EACH (i, SHAPE(UNKNOWNS))
            x[i] = trial[i];
        *check = there;
    }
    return shown;
}

/* Whether x is as accurate as the arguments ask. */
DEVICE bool is_accurate(const kernel_model *m, const assemble_arguments *a, const complex_lane *x,
                        double error, bool is_real, bool zeros_shown) {
    (void)m;
    bool accurate = true;
    EACH (i, SHAPE(UNKNOWNS)) {
        const double size = abs1(x[i]), radius = root_radius(x[i], error, a->from.scales[i]);
        const bool signs = is_real || smaller(absolute(x[i].re), absolute(x[i].im)) > radius;
        accurate &= size == 0 ? zeros_shown
                              : radius <= RADIUS_ERRORS * a->most_error * size &&
                                    (signs || !a->settles_parts);
    }
    return accurate || a->most_error == 0;
}

/* An image that only shuffles the tracked root has that root's digits. Its stated error does not
 * show this, since it has to allow for any map. */
DEVICE bool source_is_accurate(const kernel_model *m, const assemble_arguments *a, bool is_real,
                               uint32_t instance, uint32_t slot) {
    complex_lane source[ROOM(UNKNOWNS)];
    double error;
    return SHAPE(SHUFFLES) && candidate_gather(m, source, &error, &a->from, instance, slot) &&
           is_accurate(m, a, source, error, is_real, false);
}

/* Returns false if anything about the root is undecided. An imaginary part beyond its radius shows
 * that the root is not real, and neighbours.h says what shows that it is. */
DEVICE bool classify_root(const kernel_model *m, const assemble_arguments *a, root_record *root,
                          complex_lane *x, double error, uint32_t instance, uint32_t slot) {
    const chunk_roots *f = &a->from;
    bool is_real = true, any_zero = false, all_zero = true;
    EACH (i, SHAPE(UNKNOWNS)) {
        const double radius = root_radius(x[i], error, f->scales[i]);
        is_real &= absolute(x[i].im) <= radius;
        any_zero |= abs1(x[i]) <= radius;
        all_zero &= abs1(x[i]) <= radius;
    }
    /* A further root of the mixture may lie so near that only the host can tell the two apart. */
    if (SHAPE(MIXED) && plain_error(error) >= CROWDED_ERROR)
        return false;
    if ((is_real || any_zero) && !is_alone(m, x, error, f, instance, slot))
        return false;
    /* Adding zero drops the sign of a zero. */
    EACH (i, SHAPE(UNKNOWNS))
        x[i] = complex_of(x[i].re + 0, is_real ? 0 : x[i].im + 0);
    point_check check = check_point(m, x, error, f, instance);
    const bool zeros_shown = any_zero && settle_zeros(m, x, &check, error, f, instance, slot);
    root->residual = check.residual;
    root->is_real = is_real;
    return check.residual <= MOST_RESIDUAL && !check.missed &&
           (!is_real || check.real_equations || (all_zero && zeros_shown)) &&
           (is_accurate(m, a, x, error, is_real, zeros_shown) ||
            (!any_zero && source_is_accurate(m, a, is_real, instance, slot)));
}

/* The threads of an instance share out its paths. */
DEVICE void count_paths(const kernel_model *m, const assemble_arguments *a, uint32_t instance,
                        uint32_t slot) {
    (void)m;
    EACH (b, SHAPE(BLOCKS)) {
        const block_ends *block = &a->from.blocks[b];
        for (uint32_t k = slot; !block->copy && k < block->paths; k += a->slots) {
            const uint8_t status = block->statuses[instance * block->paths + k];
            if (!PATH_HAS_ROOT(status))
                atomic_add(&a->outcomes[instance].failed, 1);
        }
    }
}

DEVICE root_record root_from_ends(const kernel_model *m, const assemble_arguments *a,
                                  complex_lane *x, uint32_t instance, uint32_t slot) {
    count_paths(m, a, instance, slot);
    double error;
    const root_record none = {0, 0, KIND_NONE, 0, {0, 0}};
    root_record root = {0, 1, KIND_REGULAR, 0, {0, 0}};
    const int wanted = candidate_root(m, x, &error, &a->from, instance, slot);
    if (wanted == ANSWER_NO)
        return none;
    if (wanted == ANSWER_YES &&
        (classify_root(m, a, &root, x, error, instance, slot) || a->for_prover))
        return root;
    atomic_add(&a->counters->undecided, 1);
    atomic_add(&a->outcomes[instance].failed, 1);
    return none;
}

DEVICE void write_answers(const kernel_model *m, const assemble_arguments *a, const complex_lane *x,
                          bool found, uint64_t item) {
    (void)m;
    complex_double *to = a->values + item * (SHAPE(UNKNOWNS) - SHAPE(ANGLES));
    EACH (i, SHAPE(UNKNOWNS)) {
        if (i > 0 && a->turns[i - 1] != 0)
            continue;
        *to++ = !found ? complex_of(0, 0)
                : i + 1 < SHAPE(UNKNOWNS) && a->turns[i] != 0
                    ? angle_of(x[i], x[i + 1], a->turns[i])
                    : x[i];
    }
}

DEVICE void assemble(const kernel_model *m, const assemble_arguments *a, uint64_t item) {
    const uint32_t instance = (uint32_t)item / a->slots, slot = (uint32_t)item % a->slots;
    outcome_record *outcome = &a->outcomes[instance];
    const int32_t row = host_row(&a->from, instance);
    complex_lane x[ROOM(UNKNOWNS)];
    root_record root;
    if (row < 0) {
        root = root_from_ends(m, a, x, instance, slot);
    } else {
        double error;
        host_root(m, x, &error, &a->from, row, slot);
        root = a->from.host.roots[(uint64_t)row * a->slots + slot];
        if (slot == 0) {
            outcome->failed = a->from.host.outcomes[row].failed;
            outcome->diverged = a->from.host.outcomes[row].diverged;
        }
    }
    if (slot == 0 && a->from.missing)
        atomic_add(&outcome->failed, a->from.missing);
    const bool isolated = root.kind == KIND_REGULAR || root.kind == KIND_SINGULAR;
    if (isolated) {
        atomic_increment(&outcome->roots);
        atomic_increment(&a->counters->roots);
    }
    if (isolated && root.is_real)
        atomic_increment(&outcome->real_roots);
    if (!a->roots)
        return;
    a->roots[item] = root;
    if (SHAPE(ANGLES) && a->turns) {
        write_answers(m, a, x, root.kind, item);
        return;
    }
    EACH (i, SHAPE(UNKNOWNS))
        a->values[item * SHAPE(UNKNOWNS) + i] = root.kind ? x[i] : complex_of(0, 0);
}

KERNEL(assemble)
