/* The local dimension test of Bates, Hauenstein, Peterson and Sommese.
 *
 * A root is isolated if its dual space stops growing. It is not if that space outgrows the
 * multiplicity that an isolated root could have, or if a curve is found that passes through it. */
#include "runtime/adaptive/local_dimension.h"

#include "runtime/adaptive/dual_space.h"
#include "runtime/adaptive/local_dimension_constants.h"
#include "runtime/adaptive/slice_search.h"

/* The two verdicts rest on different things. That the space stops rests on pivots, which show for
 * themselves that they are not zero. That it grows rests on zeros, and noise may hide a small
 * number in one. So growth counts only at a high precision, and only if the noise was small. Each
 * order can bring another factor of the data into a pivot, so that is measured against a power of
 * the data as well as against the root's accuracy. */
static local_dimension by_dual_space(arena *a, const adaptive_target *s, const path_end *end,
                                     const local_units *units, double most, int *multiplicity) {
    const double work = most <= DUAL_MOST_DIMENSION ? DUAL_WORK : DUAL_WORK_UNBOUNDED;
    const double confirming_bits = fmin(units->degree, DUAL_MOST_ACCURACIES) * units->accuracy;
    const double most_noise =
        -fmax(DUAL_ZERO_SHARE * units->accuracy, fmin(most * s->height, DUAL_MOST_PIVOT_BITS));
    double bits = units->accuracy + DUAL_GUARD_BITS, last_noise = INFINITY;
    for (int attempt = 0; attempt < DUAL_ATTEMPTS && bits <= DUAL_MOST_BITS; attempt++) {
        arena *scratch = arena_child(a);
        stochastic_pool *pool = stochastic_pool_create(scratch, (int)bits, work, (uint64_t)attempt);
        reduced_system r = reduced_system_create(pool, s, end, units);
        const dual_space d = dual_space_of(&r, most);
        arena_free(scratch);
        if (d.outcome == DUAL_COMPLETE) {
            *multiplicity = d.dimension;
            return DIMENSION_ZERO;
        }
        if (d.outcome == DUAL_OUTGREW && bits >= confirming_bits && d.most_noise <= most_noise)
            return DIMENSION_POSITIVE;
        /* Noise that more bits do not lower comes from the root's own error. */
        if (d.outcome == DUAL_SPENT || d.most_noise > last_noise - units->accuracy)
            break;
        last_noise = d.most_noise;
        bits = fmax(fmax(2 * bits, confirming_bits), bits + d.most_noise + units->accuracy);
    }
    return DIMENSION_UNDECIDED;
}

local_dimension local_dimension_of(arena *a, const adaptive_target *s, const path_end *end,
                                   int most_multiplicity, int *multiplicity) {
    arena *scratch = arena_child(a);
    const local_units units = local_units_of(scratch, s, end);
    const double most =
        most_multiplicity > 0 ? fmin(most_multiplicity, units.bezout) : units.bezout;
    local_dimension found = by_dual_space(scratch, s, end, &units, most, multiplicity);
    if (found == DIMENSION_UNDECIDED && slice_search(scratch, s, end, &units, most))
        found = DIMENSION_POSITIVE;
    arena_free(scratch);
    return found;
}
