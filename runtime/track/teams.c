/* Estimates the cycles that a multiprocessor spends on 32 solves, for one lane and for each size of
 * team, and takes the least. Nothing is compiled or timed, so the choice is always the same. */
#include "runtime/track/teams.h"

#include "runtime/kernels/track/constants.h"

#include <stdlib.h>
#include <stdio.h>

enum { MOST_MEMBERS = 16 };

/* A block's shared memory includes this much that CUDA keeps for itself. */
enum { RESERVED_SHARED_BYTES = 1024 };

/* In KiB, from the table of compute capabilities in NVIDIA's CUDA C++ Programming Guide. */
static int shared_kibibytes(int architecture) {
    switch (architecture) {
    case 80:
    case 87: return 164;
    case 90:
    case 100:
    case 103:
    case 110: return 228;
    default: return architecture >= 80 ? 100 : 64;
    }
}

team_room team_room_for(const lockstep_options *o, int architecture) {
    const char *asked = getenv("LOCKSTEP_TEAM");
    const long members = asked ? strtol(asked, NULL, 10) : 0;
    if (o->disabled & LOCKSTEP_NO_TEAMS || members == 1 || (architecture < 0 && members < 1))
        return (team_room){0};
    return (team_room){architecture < 0 ? INT32_MAX : shared_kibibytes(architecture) * 1024,
                       members > 0 ? (int)(members < MOST_MEMBERS ? members : MOST_MEMBERS) : 0};
}

team_room team_room_on(const device *d) {
    if (device_kind_of(d) == DEVICE_INTERPRETER)
        return (team_room){0};
    return team_room_for(device_options(d), device_architecture(d));
}

team_choice team_choose(arena *a, const kernel_spec *spec, const linear_programs *linear, int n,
                        int vectors, team_room room) {
    team_choice c = {.geometry = spec->geometry};
    if (!room.shared_bytes || !linear->solved)
        return c;
    int bytes = arithmetic_of(spec->arithmetic)->bytes, members = room.members, resident = 2;
    if (getenv("STATS")) {
        fprintf(stderr, "%s/%d n=%d: ops %d live %d\n", spec->name, bytes, n, linear->solved->operations, linear->solved->slot_count);
        for (int m = 2; m <= 10 && m <= n && bytes == 8; m++) {
            team_solve s = team_solve_create(a, linear, n, m);
            fprintf(stderr, "   G=%d blocks %d border %d phases %d ops %d span %d acc %d slots %d live %d hist %d\n", m, s.blocks, s.border, s.phases, s.program->operations, s.span, s.accesses, s.program->board_slots, s.program->slot_count, vectors*((n+m-1)/m));
        }
    }
    const char *e = getenv(spec->geometry.form == LAUNCH_LANES ? "TP" : bytes == 4 ? "TS" : "TD");
    if (e) sscanf(e, "%d,%d", &members, &resident);
    if (members < 2) return c;
    c.solve = team_solve_create(a, linear, n, members);
    int slots = c.solve.program->board_slots;
    slots = slots > LEAST_BOARD_SLOTS(n, members) ? slots : LEAST_BOARD_SLOTS(n, members);
    c.geometry = (launch_geometry){spec->geometry.form, members, slots, slots * 64 * bytes, resident};
    return c;
}
