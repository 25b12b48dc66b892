/* Estimates the instructions that a multiprocessor issues for one solve, for one lane and for each
 * size of team, and takes the least. Nothing is compiled or timed, so the choice is always the
 * same. The weights were fitted to kernels of 5 to 30 unknowns on an H100. */
#include "runtime/track/teams.h"

#include "runtime/kernels/track/constants.h"

#include <math.h>
#include <stdlib.h>

/* A larger team would leave each member too few registers. One that is asked for may be larger. */
enum { MOST_MEMBERS = 8, MOST_ASKED_MEMBERS = 16 };

/* Each of a multiprocessor's schedulers has room for two warps of MOST_REGISTERS a thread. The step
 * control keeps CONTROL_REGISTERS of those. */
enum { SCHEDULERS = 4, MOST_REGISTERS = 255, CONTROL_REGISTERS = 15 };

/* A third warp on each scheduler is worth spilling what exceeds its share, up to this need. */
enum { THREE_WARP_NEED = 230 };

/* In instructions: the step control and the meetings of each member, and each register that is
 * spilled. A thread's first CACHED_SPILLS stay in the L1 cache, and the rest cost far more. */
enum { MEMBER_COST = 250, SPILL_COST = 10, CACHED_SPILLS = 200, UNCACHED_SPILL_COST = 90 };

/* Other blocks fill about half of the time in which a member waits for the rest. A block that is
 * alone on its multiprocessor has none to do so. */
static const double WAITING_COST = 0.5, ALONE_COST = 1.3;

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
                      (int)fmax(0, fmin((double)members, MOST_ASKED_MEMBERS))};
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
    const linear_programs *linear;
    int n, vectors;
    int bytes; /* of a complex number */
    team_room room;
} team_request;

/* The registers that a member would need, to spill nothing. */
static int registers_needed(const team_request *r, const program *p, int members) {
    return (p->slot_count + r->vectors * ((r->n + members - 1) / members)) * r->bytes / 4;
}

/* Of one member. */
static double spill_cost(const team_request *r, const program *p, int members) {
    const int excess = registers_needed(r, p, members) + CONTROL_REGISTERS - MOST_REGISTERS;
    return SPILL_COST * fmax(0, excess) + UNCACHED_SPILL_COST * fmax(0, excess - CACHED_SPILLS);
}

static int board_bytes(const team_request *r, int slots) {
    return slots * GPU_WARP * r->bytes;
}

static team_choice team_of(arena *a, const team_request *r, int members) {
    team_choice c = {.solve = team_solve_create(a, r->linear, r->n, members)};
    const int least = LEAST_BOARD_SLOTS(r->n, members), own = c.solve.program->board_slots;
    const int slots = own > least ? own : least, bytes = board_bytes(r, slots);
    const int warps = registers_needed(r, c.solve.program, members) > THREE_WARP_NEED ? 2 : 3;
    const int by_registers = SCHEDULERS * warps / members;
    const int by_board = r->room.shared_bytes / (bytes + RESERVED_SHARED_BYTES);
    const int resident = (int)fmax(1, fmin(by_registers, by_board));
    c.geometry = (launch_geometry){r->spec->geometry.form, members, slots, bytes, resident};
    return c;
}

static double team_cost(const team_request *r, const team_choice *c) {
    const program *p = c->solve.program;
    const int members = c->geometry.members;
    const double cost = p->operations + c->solve.accesses + OPERATIONS_AN_UNKNOWN * r->n +
                        members * (MEMBER_COST + spill_cost(r, p, members)) +
                        WAITING_COST * (members * c->solve.span - p->operations);
    return c->geometry.resident_teams > 1 ? cost : ALONE_COST * cost;
}

team_choice team_choose(arena *a, const kernel_spec *spec, const linear_programs *linear, int n,
                        int vectors, team_room room) {
    const team_request r = {spec, linear, n, vectors, 2 * arithmetic_of(spec->arithmetic)->bytes,
                            room};
    team_choice best = {.geometry = spec->geometry};
    if (!room.shared_bytes || !linear->solved ||
        board_bytes(&r, LEAST_BOARD_SLOTS(n, 2)) > room.most_board_bytes)
        return best;
    if (room.members) {
        const team_choice asked = team_of(a, &r, room.members);
        return asked.geometry.board_bytes > room.most_board_bytes ? best : asked;
    }
    const double alone = linear->solved->operations + OPERATIONS_AN_UNKNOWN * n;
    double least = alone + spill_cost(&r, linear->solved, 1);
    for (int members = 2; members <= MOST_MEMBERS && alone + members * MEMBER_COST < least;
         members++) {
        const team_choice c = team_of(a, &r, members);
        const double cost = team_cost(&r, &c);
        if (cost < least && c.geometry.board_bytes <= room.most_board_bytes)
            best = c, least = cost;
    }
    return best;
}
