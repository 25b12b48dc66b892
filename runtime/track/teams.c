/* Estimates the time that a multiprocessor spends on one solve, for one lane and for each form and
 * size of team, and takes the least. Nothing is compiled or timed, so the choice is always the
 * same.
 *
 * Two things bound it: issuing the instructions, and fetching them. A loop that outgrows the
 * multiprocessor's own instruction cache is fetched again in every turn, from a cache that it
 * shares with others, and one fetch serves only those warps that run the same code. Times are
 * counted in issued instructions, and the weights were fitted to 200 kernels of 5 to 30 unknowns on
 * an H100. */
#include "runtime/track/teams.h"

#include "runtime/kernels/track/constants.h"

#include <math.h>
#include <stdlib.h>

/* A larger team would leave each member too few registers. One that is asked for may be larger. */
enum { MOST_MEMBERS = 10 };

/* Each scheduler has so many registers for a lane of each of its warps, of which it runs two or
 * three. A thread has MOST_REGISTERS at most. */
enum { SCHEDULERS = 4, SCHEDULER_REGISTERS = 512, FEWEST_WARPS = 2, MOST_WARPS = 3 };
enum { MOST_REGISTERS = 255 };

/* For each member: a meeting, and a register that is spilled. Spills crowd each other out of the
 * L1 cache, so each also costs so much for every other spill of the scheduler's warps. */
static const double MEETING_COST = 50, SPILL_COST = 10, CROWDING_COST = 0.1;

/* Fetching an instruction, for all the warps that run it. */
static const double FETCH_COST = 6;

/* On the time of a kernel that waits for memory: see time_of. */
static const double WAITING_FACTOR = 3;

/* A block's shared memory includes this much that CUDA keeps for itself. */
enum { RESERVED_SHARED_BYTES = 1024 };

/* Before Volta, a block cannot have all of its multiprocessor's. */
enum { VOLTA = 70, OLDER_BLOCK_BYTES = 48 * 1024 };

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
    team_room room = {INT32_MAX, INT32_MAX, (int)fmax(0, fmin((double)members, MOST_TEAM_MEMBERS))};
    if (architecture >= 0) {
        room.shared_bytes =
            shared_kibibytes(architecture ? architecture : USUAL_ARCHITECTURE) * 1024;
        room.most_board_bytes = shared_kibibytes(architecture) * 1024 - RESERVED_SHARED_BYTES;
    }
    if (architecture > 0 && architecture < VOLTA)
        room.most_board_bytes = OLDER_BLOCK_BYTES;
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

/* The registers of one member that do not fit, with so many warps on a scheduler. */
static double spills_of(const team_request *r, const program *p, int members, double warps) {
    const int values = p->slot_count + r->vectors * ((r->n + members - 1) / members);
    return fmax(0,
                values * r->bytes / 4.0 - fmin(MOST_REGISTERS, SCHEDULER_REGISTERS / ceil(warps)));
}

/* With so many teams of warps on a multiprocessor. A kernel that is no queue solves only two or
 * three times for each path that it loads. It waits for memory unless there is a second block, and
 * for its spills unless it has a team. */
static double time_of(const team_request *r, const team_solve *s, int members, int resident) {
    const double warps = (double)members * resident / SCHEDULERS;
    const double spills = spills_of(r, s->program, members, warps);
    const bool waits =
        r->spec->geometry.form != LAUNCH_QUEUE && (members == 1 ? spills > 0 : resident == 1);
    /* An operation in double precision takes a scheduler twice as long. */
    const double time = s->operations * r->bytes / 8.0 + FETCH_COST * s->code / resident +
                        members * (MEETING_COST * s->phases +
                                   (SPILL_COST + CROWDING_COST * spills * warps) * spills);
    return (waits ? WAITING_FACTOR : 1) * fmax(1, FEWEST_WARPS / warps) * time;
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
            *best =
                (team_choice){s, {r->spec->geometry.form, members, slots, bytes, resident}, time};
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
    const team_solve alone = {linear->solved, .operations = work, .code = work};
    best.time = time_of(&r, &alone, 1, SCHEDULERS * FEWEST_WARPS);
    for (int members = 2;
         members <= MOST_MEMBERS && spills_of(&r, linear->solved, 1, FEWEST_WARPS) > 0; members++) {
        offer(&best, &r, team_solve_create(a, linear, n, members), members);
        if (linear->alike)
            offer(&best, &r, uniform_team_create(a, linear->alike, n, members), members);
        /* Once nothing is spilled, more members only cost more. */
        if (best.solve.program && best.geometry.members == members &&
            !spills_of(&r, best.solve.program, members, FEWEST_WARPS) && members >= SCHEDULERS)
            break;
    }
    return best;
}
