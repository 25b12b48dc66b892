/* Writes each candidate that is a root into its slot, after checking it against the equations. */
#include "runtime/kernels/track/candidate.h"
#include "runtime/kernels/track/roots.h"

#ifdef SCOPED
#define residual_at SCOPED(residual_at)
#define clear_noise SCOPED(clear_noise)
#define inspect SCOPED(inspect)
#define count_paths SCOPED(count_paths)
#endif

#define MOST_RESIDUAL 1e-9

/* The largest of each equation's value over the size of its terms, or NaN. */
DEVICE double residual_at(const kernel_model *m, const complex_lane *x,
                          const complex_lane *parameters) {
    (void)m;
    complex_lane checks[2 * ROOM(CHECKS)];
    RUN(checks, checks, x, parameters, 0);
    double worst = 0, poison = 0;
    EACH (i, SHAPE(CHECKS)) {
        const double value = abs1(checks[2 * i]), size = checks[2 * i + 1].re;
        const double share = value == 0 ? 0 : value * reciprocal(size);
        worst = larger(share, worst);
        poison += share;
    }
    return poison == poison ? worst : poison;
}

/* Zeroes the parts that are within the error, and returns whether there were any. */
DEVICE bool clear_noise(complex_lane *x, double error, const double *scales, int n) {
    bool changed = false;
    EACH (i, n) {
        const double noise = 8 * error * (abs1(x[i]) + scales[i]);
        const complex_lane clean = complex_of(absolute(x[i].re) <= noise ? 0 : x[i].re,
                                              absolute(x[i].im) <= noise ? 0 : x[i].im);
        changed |= clean.re != x[i].re || clean.im != x[i].im;
        x[i] = clean;
    }
    return changed;
}

/* A part that is tiny but true shows itself by a residual that grows when it is cleared. */
DEVICE root_record inspect(const kernel_model *m, complex_lane *x, double error, const found *f,
                           uint32_t instance) {
    const int n = SHAPE(UNKNOWNS);
    root_record root = {0, 1, 1, 0, {0, 0}};
    complex_lane trial[ROOM(UNKNOWNS)];
    EACH (i, n)
        trial[i] = x[i];
    bool is_real = true;
    for (int pass = 0; pass < 2; pass++) {
        const double residual =
            residual_at(m, trial, f->parameters + (uint64_t)instance * SHAPE(PARAMETERS));
        const bool believed = pass == 0 || !(residual > 2 * root.residual + 1e-13 + 32 * error);
        const bool kept = pass == 0 || residual <= larger(root.residual, 4e-15);
        is_real = true;
        EACH (i, n) {
            is_real &= (believed ? trial[i].im : x[i].im) == 0;
            x[i] = kept ? complex_of(trial[i].re + 0, trial[i].im + 0) : x[i];
        }
        root.residual = kept ? residual : root.residual;
        if (!clear_noise(trial, error, f->scales, n))
            break;
    }
    root.is_real = is_real;
    return root;
}

/* The threads of an instance share out its paths. */
DEVICE void count_paths(const kernel_model *m, const assemble_arguments *a, uint32_t instance,
                        uint32_t slot) {
    (void)m;
    EACH (b, SHAPE(BLOCKS)) {
        const found_block *block = &a->from.blocks[b];
        for (uint32_t k = slot; !block->copy && k < block->paths; k += a->slots) {
            const uint8_t fate = block->fates[instance * block->paths + k];
            if (fate % 2 == 0)
                atomic_add(fate == PATH_FAILED ? &a->outcomes[instance].failed
                                               : &a->outcomes[instance].diverged,
                           1);
        }
    }
}

DEVICE void assemble(const kernel_model *m, const assemble_arguments *a, uint64_t item) {
    const uint32_t instance = (uint32_t)item / a->slots, slot = (uint32_t)item % a->slots;
    outcome_record *outcome = &a->outcomes[instance];
    count_paths(m, a, instance, slot);
    complex_lane x[ROOM(UNKNOWNS)];
    double error;
    const root_record none = {0, 0, 0, 0, {0, 0}};
    root_record root = none;
    if (candidate_root(m, x, &error, &a->from, instance, slot))
        root = inspect(m, x, error, &a->from, instance);
    if (root.kind && !(root.residual <= MOST_RESIDUAL)) {
        atomic_add(&a->counters->rejected, 1);
        atomic_add(&outcome->failed, 1);
        root = none;
    }
    if (root.kind) {
        atomic_increment(&outcome->roots);
        atomic_increment(&a->counters->roots);
    }
    if (root.is_real)
        atomic_increment(&outcome->real_roots);
    if (!a->roots)
        return;
    a->roots[item] = root;
    EACH (i, SHAPE(UNKNOWNS))
        a->values[item * SHAPE(UNKNOWNS) + i] = root.kind ? x[i] : complex_of(0, 0);
}

KERNEL(assemble)
