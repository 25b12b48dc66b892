/* How lanes draw paths from a launch's queue.
 *
 * The lanes of a GPU's warp take a roll of consecutive tickets at a time. So they are mostly at the
 * same instance, and one read of its table serves them all. */
#pragma once

#include "runtime/kernels/track/lane_paths.h"

#ifdef SCOPED
#define ticket_roll SCOPED(ticket_roll)
#define roll_take SCOPED(roll_take)
#define draw_tickets SCOPED(draw_tickets)
#endif

typedef struct ticket_roll {
    uint32_t next, left;
} ticket_roll;

/* The first of so many new tickets, for all the lanes that run in step, in all the members. */
DEVICE uint32_t roll_take(uint32_t *drawn, uint32_t count) {
    uint32_t first =
        first_in_warp(team_member() == 0 && leads_warp() ? atomic_add(drawn, count) : 0);
#ifdef MEMBERS
    /* Half of a ticket is exact in any precision. */
    if (team_member() == 0)
        BOARD(TICKET_SLOT) = complex_of(broadcast(first >> 16), broadcast(first & 0xffff));
    team_meet();
    first =
        (uint32_t)LANE(BOARD(TICKET_SLOT).re, 0) << 16 | (uint32_t)LANE(BOARD(TICKET_SLOT).im, 0);
#endif
    return first;
}

/* All the lanes that run in step call it together. `paths` is how many the queue holds. */
DEVICE void draw_tickets(uint32_t *tickets, mask wanted, ticket_roll *roll, uint32_t *drawn,
                         uint32_t paths) {
    uint32_t ranks[LANES];
    const uint32_t count = rank_in_warp(ranks, wanted);
    const uint32_t length = WARP_LANES == LANES       ? count
                            : paths > LONG_ROLL_PATHS ? LONG_ROLL * WARP_LANES
                                                      : WARP_LANES;
    const uint32_t fresh = count > roll->left ? roll_take(drawn, length) : 0;
    EACH_LANE (l)
        tickets[l] = ranks[l] < roll->left ? roll->next + ranks[l] : fresh + ranks[l] - roll->left;
    roll->next = count > roll->left ? fresh + count - roll->left : roll->next + count;
    roll->left += (count > roll->left ? length : 0) - count;
}
