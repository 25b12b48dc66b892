/* Writes each candidate that is a root into its slot, after checking it against the equations. */
#include "runtime/kernels/track/assemble_arguments.h"
#include "runtime/kernels/track/candidate.h"

#ifdef SCOPED
#define residual_at SCOPED(residual_at)
#define clear_noise SCOPED(clear_noise)
#define classify_root SCOPED(classify_root)
#define count_paths SCOPED(count_paths)
#define root_from_ends SCOPED(root_from_ends)
#endif

/* The largest of each equation's value over the size of its terms, or NaN. */
DEVICE double residual_at(const kernel_model *m, const complex_lane *x,
                          const complex_lane *parameters) {
    (void)m;
    complex_lane checks[2 * ROOM(CHECKS)];
    RUN(checks, checks, x, parameters, 0);
    double worst = 0, nan_check = 0;
    EACH (i, SHAPE(CHECKS)) {
        const double value = abs1(checks[2 * i]), size = checks[2 * i + 1].re;
        const double share = value == 0 ? 0 : value * reciprocal(size);
        worst = larger(share, worst);
        nan_check += share;
    }
    return nan_check == nan_check ? worst : nan_check;
}

/* Zeroes the parts that are within the error, and returns whether there were any. */
DEVICE bool clear_noise(complex_lane *x, double error, const double *scales, int n) {
    bool changed = false;
    EACH (i, n) {
        const double noise = ZERO_PART_ERRORS * error * (abs1(x[i]) + scales[i]);
        const complex_lane clean = complex_of(absolute(x[i].re) <= noise ? 0 : x[i].re,
                                              absolute(x[i].im) <= noise ? 0 : x[i].im);
        changed |= clean.re != x[i].re || clean.im != x[i].im;
        x[i] = clean;
    }
    return changed;
}

/* Decides whether the root is real, and clears the parts that are only noise. A part that is tiny
 * but true shows itself by a residual that grows when it is cleared. */
DEVICE root_record classify_root(const kernel_model *m, complex_lane *x, double error,
                                 const chunk_roots *f, uint32_t instance) {
    const int n = SHAPE(UNKNOWNS);
    root_record root = {0, 1, KIND_REGULAR, 0, {0, 0}};
    complex_lane trial[ROOM(UNKNOWNS)];
    EACH (i, n)
        trial[i] = x[i];
    bool is_real = true;
    for (int pass = 0; pass < 2; pass++) {
        const double residual =
            residual_at(m, trial, f->parameters + (uint64_t)instance * SHAPE(PARAMETERS));
        const bool believed = pass == 0 || !(residual > 2 * root.residual + ZERO_RESIDUAL +
                                                            ZERO_RESIDUAL_ERRORS * error);
        const bool kept = pass == 0 || residual <= larger(root.residual, ROUNDING_RESIDUAL);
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
    if (!candidate_root(m, x, &error, &a->from, instance, slot))
        return none;
    const root_record root = classify_root(m, x, error, &a->from, instance);
    if (root.residual <= MOST_RESIDUAL)
        return root;
    atomic_add(&a->counters->rejected, 1);
    atomic_add(&a->outcomes[instance].failed, 1);
    return none;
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
    EACH (i, SHAPE(UNKNOWNS))
        a->values[item * SHAPE(UNKNOWNS) + i] = root.kind ? x[i] : complex_of(0, 0);
}

KERNEL(assemble)
