/* Projective coordinates, for the tracker in double-double arithmetic.
 *
 * Its last coordinate homogenises the equations, and the unknowns are the others divided by it. The
 * last row of the linear system holds one coordinate still, and that is the lane's chart. A path
 * begins in the affine chart, and changes to that of any coordinate that outgrows the one held. So
 * a path near infinity is an ordinary one, on which Newton's method has its usual basin.
 *
 * In single and double precision there is only the affine chart. */
#pragma once

#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/track/constants.h"

#ifdef SCOPED
#define affine_unknown SCOPED(affine_unknown)
#define chart_hold SCOPED(chart_hold)
#define chart_size SCOPED(chart_size)
#define chart_change SCOPED(chart_change)
#endif

#undef HOMOGENISING

#ifndef DOUBLE_DOUBLE

#define HOMOGENISING 0

DEVICE complex_lane affine_unknown(const wide_lane *point, int i, int n) {
    (void)n;
    return point[i];
}

#else

#define HOMOGENISING 1

/* Here and below, `n` counts the coordinates. */
DEVICE complex_lane affine_unknown(const wide_lane *point, int i, int n) {
    return narrowed(wide_times(point[i], wide_inverse(point[n - 1])));
}

/* `chart` is that row of the linear system. */
DEVICE void chart_hold(wide_lane *chart, int l, int held, int n) {
    (void)l;
    LOOP (i, n)
        LANE(chart[i].re.high, l) = i == held;
}

DEVICE lane chart_size(const wide_lane *point, const double *scales, int i, int n) {
    return abs1(narrowed(point[i])) / (i < n - 1 ? scales[i] : 1);
}

/* Returns those of the given lanes that took another chart. */
DEVICE mask chart_change(wide_lane *chart, mask allowed, const wide_lane *point,
                         const double *scales, int n) {
    lane held = broadcast(0), largest = held, place = held;
    LOOP (i, n) {
        const lane size = chart_size(point, scales, i, n);
        held = choose(chart[i].re.high > 0, size, held);
        place = choose(size > largest, broadcast(i), place);
        largest = larger(size, largest);
    }
    const mask changed = allowed & (largest > CHART_RATIO * held);
    for (int l = 0, some = any(changed); some && l < LANES; l++)
        if (LANE(changed, l))
            chart_hold(chart, l, (int)LANE(place, l), n);
    return changed;
}

#endif
