/* Chooses how many lanes share a path in a kernel, from its linear solve and the GPU. */
#ifndef RUNTIME_TRACK_TEAMS_H
#define RUNTIME_TRACK_TEAMS_H

#include "compiler/homotopy/team.h"
#include "runtime/device/device.h"

/* What teams may use. With none of this, every path has one lane. */
typedef struct team_room {
    int shared_bytes;     /* of a multiprocessor */
    int most_board_bytes; /* of a block */
    int members;          /* that were asked for, or 0 */
} team_room;

/* The GPU that a report is about, unless it is told another. */
enum { USUAL_ARCHITECTURE = 90 };

/* For a GPU's architecture, such as 90. That is 0 for any GPU, and negative for a CPU. */
team_room team_room_for(const lockstep_options *o, int architecture);
team_room team_room_on(const device *d);

typedef struct team_choice {
    team_solve solve;
    launch_geometry geometry; /* with one member, there is no `solve` */
    double time;              /* as estimated, in instructions */
} team_choice;

/* `vectors` is how many vectors of n unknowns the kernel keeps through a solve. */
team_choice team_choose(arena *a, const kernel_spec *spec, const linear_programs *linear, int n,
                        int vectors, team_room room);

#endif
