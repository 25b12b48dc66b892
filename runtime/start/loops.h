/* Sends orbits of a large search round a loop through random parameters, back to the base point. */
#ifndef RUNTIME_START_LOOPS_H
#define RUNTIME_START_LOOPS_H

#include "runtime/start/edges.h"
#include "runtime/start/orbit_set.h"

typedef struct loop_tracker {
    arena *arena;
    const edge_tracker *edges;
    orbit_set *set;
    uint64_t key;         /* of all that has happened so far */
    uint64_t paths;       /* in all loops */
    uint64_t shown_total; /* for reports of progress */
    /* As last measured, for forecasts alone: the time of a path, and of adding an orbit. */
    double path_seconds, orbit_seconds;
} loop_tracker;

typedef struct loop_route {
    int corners;                  /* between the base point and the base point */
    const double complex *points; /* [corners][parameters] */
} loop_route;

/* What became of the joined orbits that were sent. Those in none of these came back to themselves.
 */
typedef struct loop_tally {
    int sent, lost;
    int recaptured; /* they came back at another orbit that was known */
    int fresh;      /* at a new one */
} loop_tally;

loop_tracker loops_open(arena *a, const edge_tracker *edges, orbit_set *set);

/* Sends the orbits from number `first` on, or with `unjoined` only those of them that are not
 * joined. Adds the new orbits, counts captures, and joins those that lead to a joined one. */
loop_tally loops_send(loop_tracker *t, const loop_route *route, int first, bool unjoined);

#endif
