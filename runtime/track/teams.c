/* Estimates the time that a multiprocessor spends on one solve, for one lane and for each form and
 * size of team, and takes the least. Nothing is compiled or timed, so the choice is always the same.
 *
 * Two things bound it: issuing the instructions, and fetching them. A loop that outgrows the
 * multiprocessor's own instruction cache is fetched again in every turn, from a cache that it shares
 * with others, and one fetch serves only those warps that run the same code. Times are counted in
 * issued instructions, and the weights were fitted to kernels of 5 to 30 unknowns on an H100. */
#include "runtime/track/teams.h"

#include "runtime/kernels/track/constants.h"

#include <math.h>
#include <stdlib.h>

/* A larger team would leave each member too few registers. One that is asked for may be larger. */
enum { MOST_MEMBERS = 10 };

/* Each scheduler has so many registers for a lane of each of its warps, of which it runs two to
 * four. A thread has MOST_REGISTERS at most, and the step control keeps CONTROL_REGISTERS. */
enum { SCHEDULERS = 4, SCHEDULER_REGISTERS = 512, FEWEST_WARPS = 2, MOST_WARPS = 4 };
enum { MOST_REGISTERS = 255, CONTROL_REGISTERS = 15 };

/* The step control of each member, and each of its meetings. */
enum { MEMBER_COST = 200, MEETING_COST = 8 };

/* Each register that is spilled: of the predictor's history, which a turn reads once; of the solve;
 * and beyond the CACHED_SPILLS that a scheduler's warps keep in the L1 cache. */
enum { HISTORY_SPILL_COST = 3, SPILL_COST = 10, UNCACHED_SPILL_COST = 90, CACHED_SPILLS = 400 };

/* The instructions that a multiprocessor keeps, and the cost of fetching each of a longer loop. */
enum { CACHED_CODE = 2000, FETCH_COST = 11 };

/* Other blocks fill about half of the time in which a member waits for the rest. Each of a
 * scheduler's warps is also stalled for some of the time, and the others may be too. */
static const double WAITING_COST = 0.5, STALL_COST = 0.8;

/* A block's shared memory includes this much that CUDA keeps for itself. */
enum { RESERVED_SHARED_BYTES = 1024 };

/* In KiB, from the table of compute capabilities in NVIDIA's CUDA C++ Programming Guide. Each is
 * the least of its generation, whose GPUs all run the same cubins. */
static int shared_kibibytes(int architecture) {
    return architecture < 80 ? 64 : architecture < 90 || architecture >= 120 ? 100 : 228;
}

team_room team_room_for(const lockstep_options *o, int architecture) {
    const char *asked = getenv("LOCKSTEP_TEAM");
    const long members = asked ? strtol(asked, NULL, 10) : 0;
    if (o->disabled & LOCKSTEP_NO_TEAMS || members == 1 || (architecture < 0 && members < 1))
        return (team_room){0};
    team_room room = {INT32_MAX, INT32_MAX,
                      (int)fmax(0, fmin((double)members, MOST_TEAM_MEMBERS))};
    if (architecture >= 0) {
        room.shared_bytes =
            shared_kibibytes(architecture ? architecture : USUAL_ARCHITECTURE) * 1024;
        room.most_board_bytes = shared_kibibytes(architecture) * 1024 - RESERVED_SHARED_BYTES;
    }
    return room;
}

team_room team_room_on(const device *d) {
    if (device_kind_of(d) == DEVICE_INTERPRETER)
        return (team_room){0};
    return team_room_for(device_options(d), device_architecture(d));
}

typedef struct team_request {
    const kernel_spec *spec;
    int n, vectors;
    int bytes; /* of a complex number */
    team_room room;
} team_request;

static int board_bytes(const team_request *r, int slots) {
    return slots * GPU_WARP * r->bytes;
}

/* Of one member, in a kernel that leaves room for so many warps on a scheduler. */
static double spill_cost(const team_request *r, const program *p, int share, int warps) {
    const double words = r->bytes / 4.0, history = words * r->vectors * share;
    const double excess = words * p->slot_count + history + CONTROL_REGISTERS -
                          fmin(MOST_REGISTERS, (double)SCHEDULER_REGISTERS / warps);
    return HISTORY_SPILL_COST * fmax(0, fmin(excess, history)) +
           SPILL_COST * fmax(0, excess - history) +
           UNCACHED_SPILL_COST * fmax(0, excess - (double)CACHED_SPILLS / warps);
}

/* With so many teams of warps on a multiprocessor. */
static double time_of(const team_request *r, const team_solve *s, int members, int resident) {
    const int share = (r->n + members - 1) / members;
    const double warps = (double)members * resident / SCHEDULERS;
    const double spills = spill_cost(r, s->program, share, (int)ceil(warps));
    const double control =
        OPERATIONS_AN_UNKNOWN * share + (members > 1) * (MEMBER_COST + MEETING_COST * s->phases);
    /* An operation in double precision takes a scheduler twice as long. */
    const double issued = s->instructions + (r->bytes > 8) * s->operations +
                          members * (control + spills) +
                          WAITING_COST * (members * s->span - s->operations);
    const double code = s->code + control;
    const double fetched = code > CACHED_CODE ? FETCH_COST * code / resident : 0;
    return hypot(issued * (1 + STALL_COST / warps), fetched);
}

/* Puts a solve in place of the best so far if it is quicker, with as many teams as suit it. */
static void offer(team_choice *best, const team_request *r, team_solve s, int members) {
    const int least = LEAST_BOARD_SLOTS(r->n, members), own = s.program->board_slots;
    const int slots = own > least ? own : least, bytes = board_bytes(r, slots);
    const int most = (int)fmin(r->room.shared_bytes / (double)(bytes + RESERVED_SHARED_BYTES),
                               SCHEDULERS * MOST_WARPS / (double)members);
    for (int resident = 1; resident <= most && bytes <= r->room.most_board_bytes; resident++) {
        const double time = time_of(r, &s, members, resident);
        if (time < best->time)
            *best = (team_choice){s, {r->spec->geometry.form, members, slots, bytes, resident}, time};
    }
}

team_choice team_choose(arena *a, const kernel_spec *spec, const linear_programs *linear, int n,
                        int vectors, team_room room) {
    const team_request r = {spec, n, vectors, 2 * arithmetic_of(spec->arithmetic)->bytes, room};
    team_choice best = {.geometry = spec->geometry, .time = INFINITY};
    if (!room.shared_bytes || !linear->solved ||
        board_bytes(&r, LEAST_BOARD_SLOTS(n, 2)) > room.most_board_bytes)
        return best;
    if (room.members) {
        offer(&best, &r,
              linear->alike ? uniform_team_create(a, linear->alike, n, room.members)
                            : team_solve_create(a, linear, n, room.members),
              room.members);
        return best;
    }
    const int work = linear->solved->operations;
    const team_solve alone = {linear->solved, .span = work, .operations = work,
                              .instructions = work, .code = work};
    best.time = time_of(&r, &alone, 1, SCHEDULERS * FEWEST_WARPS);
    for (int members = 2; members <= MOST_MEMBERS && work + members * MEMBER_COST < best.time;
         members++) {
        offer(&best, &r, team_solve_create(a, linear, n, members), members);
        if (linear->alike)
            offer(&best, &r, uniform_team_create(a, linear->alike, n, members), members);
    }
    return best;
}
