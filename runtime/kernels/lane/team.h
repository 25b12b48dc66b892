/* A team is MEMBERS lanes that share one path. Each runs its own slice of the generated program,
 * and otherwise the same code on its own share of the unknowns. They pass numbers through a board.
 *
 * On a GPU the members are the same thread of MEMBERS warps, so a block has 32 teams and no warp
 * diverges. A CPU gains nothing by teams, but can run them as threads, for testing their logic.
 *
 * All the members must come to every meeting. So a branch that holds one depends only on what they
 * have pooled, and goes through any_in_team. A kernel without MEMBERS has teams of one. */
#pragma once

#ifdef SCOPED
#define team_member SCOPED(team_member)
#define team_pool SCOPED(team_pool)
#define any_in_team SCOPED(any_in_team)
#endif

#undef TEAM_SIZE

/* A member's share of so many things. */
#define SHARE_OF(count) (((count) + TEAM_SIZE - 1) / TEAM_SIZE)

#ifndef MEMBERS

#define TEAM_SIZE 1

DEVICE int team_member(void) {
    return 0;
}

DEVICE bool any_in_team(mask condition) {
    return any(condition);
}

DEVICE void team_pool(lane *values, int sums, int count, int place) {
    (void)values, (void)sums, (void)count, (void)place;
}

#else

#define TEAM_SIZE MEMBERS

#undef KERNEL
#ifdef __CUDACC__

extern __shared__ complex_lane board[];
#define BOARD(slot) board[(slot)*32 + threadIdx.x % 32]

DEVICE int team_member(void) {
    return (int)threadIdx.x / 32;
}

/* The warps come to it from different places, which a numbered barrier allows. */
DEVICE void team_meet(void) {
    asm volatile("bar.sync 1, %0;" ::"n"(32 * MEMBERS) : "memory");
}

/* Teams past the last item must meet too. */
#define KERNEL(name)                                                                    \
    extern "C" __global__ void __launch_bounds__(32 * MEMBERS, RESIDENT_TEAMS)          \
        ENTRY(name)(const GRID_CONSTANT name##_arguments a, uint64_t, uint64_t first) { \
        name(0, &a, first + (uint64_t)blockIdx.x * 32 + threadIdx.x % 32);              \
    }

#else

#include <pthread.h>

typedef struct team_thread {
    int member;
    complex_lane *board;
    pthread_barrier_t *barrier;
    const void *arguments;
    uint64_t first, count;
} team_thread;

static _Thread_local const team_thread *this_member;
#define BOARD(slot) this_member->board[slot]

DEVICE int team_member(void) {
    return this_member->member;
}

DEVICE void team_meet(void) {
    pthread_barrier_wait(this_member->barrier);
}

static void run_team(void *(*body)(void *), const void *arguments, uint64_t first, uint64_t count) {
    complex_lane board[BOARD_SLOTS];
    pthread_barrier_t barrier;
    team_thread members[MEMBERS];
    pthread_t threads[MEMBERS];
    pthread_barrier_init(&barrier, 0, MEMBERS);
    for (int k = 0; k < MEMBERS; k++) {
        members[k] = (team_thread){k, board, &barrier, arguments, first, count};
        while (pthread_create(&threads[k], 0, body, &members[k]))
            sched_yield();
    }
    for (int k = 0; k < MEMBERS; k++)
        pthread_join(threads[k], 0);
    pthread_barrier_destroy(&barrier);
}

#define KERNEL(name)                                                                         \
    static void *run_member(void *context) {                                                 \
        const team_thread *t = this_member = context;                                        \
        for (uint64_t item = t->first; item < t->first + t->count; item++) {                 \
            name(0, t->arguments, item);                                                     \
            team_meet();                                                                     \
        }                                                                                    \
        return 0;                                                                            \
    }                                                                                        \
    void ENTRY(name)(const kernel_model *m, const void *a, uint64_t first, uint64_t count) { \
        run_team(run_member, a, first, count);                                               \
    }

#endif

DEVICE bool any_in_team(mask condition) {
    return any_in_warp(condition);
}

/* Replaces the first `sums` values by their sums over the team, and the rest by their maxima. All
 * the members get the same bits. It uses the board from `place` on, MEMBERS slots for every two
 * values, and those may not be written again before the next meeting. */
DEVICE void team_pool(lane *values, int sums, int count, int place) {
    const int pairs = (count + 1) / 2;
    EACH (k, pairs)
        BOARD(place + k * MEMBERS + team_member()) =
            complex_of(values[2 * k], values[2 * k + 1 < count ? 2 * k + 1 : 2 * k]);
    team_meet();
    EACH (k, count)
        EACH (member, MEMBERS) {
            const complex_lane pair = BOARD(place + k / 2 * MEMBERS + member);
            const lane value = k % 2 ? pair.im : pair.re;
            values[k] = !member ? value : k < sums ? values[k] + value : larger(value, values[k]);
        }
}

#endif
