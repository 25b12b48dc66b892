/* Moves the paths of one call between memory and its lanes, for kernels of LAUNCH_LANES. */
#pragma once

#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/track/arguments.h"

#ifdef SCOPED
#define path_in_lane SCOPED(path_in_lane)
#define load_lane SCOPED(load_lane)
#define store_lane SCOPED(store_lane)
#define own_unknown SCOPED(own_unknown)
#define own_scale SCOPED(own_scale)
#define load_own SCOPED(load_own)
#define store_own SCOPED(store_own)
#define starts_at_zero SCOPED(starts_at_zero)
#define has_arrived SCOPED(has_arrived)
#define end_status SCOPED(end_status)
#endif

/* Lanes past the end of the list repeat its last path. */
DEVICE uint32_t path_in_lane(const path_list *list, uint64_t item, int l) {
    const uint64_t wanted = item * LANES + l;
    const uint32_t place = wanted < list->count ? (uint32_t)wanted : list->count - 1;
    return list->numbers ? list->numbers[place] : place;
}

DEVICE void load_lane(complex_lane *to, int l, const complex_double *from, int count) {
    (void)l;
    EACH (i, count) {
        const complex_double value = from[i];
        PUT(to[i], l, value);
    }
}

DEVICE void store_lane(complex_double *to, const complex_lane *from, int l, int count) {
    (void)l;
    EACH (i, count) {
        complex_double value;
        GET(value, from[i], l);
        to[i] = value;
    }
}

/* A lane holds so many of a path's unknowns: all, or its share as a member of a team. */
#define OWN_UNKNOWNS SHARE_OF(SHAPE(UNKNOWNS))

#undef TEAM_UNKNOWNS
#ifdef MEMBERS
#define TEAM_UNKNOWNS UNKNOWNS
#else
#define TEAM_UNKNOWNS 0
#endif

/* Which of a path's n unknowns a lane holds in place i. It holds zeros from n on. */
DEVICE int own_unknown(int i, int n) {
    return team_member() * SHARE_OF(n) + i;
}

#define IS_UNKNOWN(i, n) ((n) % TEAM_SIZE == 0 || own_unknown(i, n) < (n))

DEVICE double own_scale(const double *scales, int i, int n) {
    return IS_UNKNOWN(i, n) ? scales[own_unknown(i, n)] : 1;
}

/* These two move a lane's share of a point of n unknowns. */
DEVICE void load_own(complex_lane *to, int l, const complex_double *from, int n) {
    const complex_double zero = {0, 0};
    EACH (i, SHARE_OF(n)) {
        const complex_double value = IS_UNKNOWN(i, n) ? from[own_unknown(i, n)] : zero;
        load_lane(to + i, l, &value, 1);
    }
}

DEVICE void store_own(complex_double *to, const complex_lane *from, int l, int n) {
    EACH (i, SHARE_OF(n))
        if (IS_UNKNOWN(i, n))
            store_lane(to + own_unknown(i, n), from + i, l, 1);
}

/* Whether this unknown of a start root is zero but for rounding errors. */
DEVICE bool starts_at_zero(complex_double value, double scale) {
    const double least = LEAST_SCALE_SHARE * scale;
    return value.re * value.re + value.im * value.im < least * least;
}

/* These two take the states that a tracker left. */
DEVICE mask has_arrived(lane state) {
    return (state == (real)TRACK_ARRIVED) | (state == (real)TRACK_ARRIVED_GROWING);
}

DEVICE lane end_status(mask regular, lane state) {
    const mask grew = (state == (real)TRACK_GREW) | (state == (real)TRACK_ARRIVED_GROWING);
    return choose(regular, broadcast(PATH_REGULAR),
                  choose(grew, broadcast(PATH_GROWING), broadcast(PATH_FAILED)));
}

/* An instance's numbers are copied into lanes on the CPU, and into registers on the GPU if they are
 * few. Otherwise they are read where they lie, which is one read for the threads that share them.
 */
#define COPIED(count) \
    (LANES > 1 || (TEAM_SIZE == 1 && (count) * sizeof(stored_complex) <= REGISTER_TABLE_BYTES))
