/* The part of its circuit that the driver can take a linkage along from the first position: a whole
 * turn, or the range between two dead points. A *station* is a place on it: node i is at station i,
 * and the input grows with the station. That of a whole turn goes on round, either way. */
#ifndef RUNTIME_ANALYZE_BRANCH_H
#define RUNTIME_ANALYZE_BRANCH_H

#include "runtime/analyze/chain.h"

typedef enum branch_end {
    END_DEAD_POINT,
    END_FAR,     /* a slider runs off */
    END_SINGULAR /* the tracer could not go on */
} branch_end;

typedef struct branch_node {
    double coordinates[LINKAGE_MAX_COORDINATES]; /* from the first position, and never wrapped */
    double input;
    bool changes; /* a change point */
} branch_node;

typedef struct driven_branch {
    link_chain chain; /* whose frames coincide at the first position */
    const struct motion_simulation *simulation;
    int count, start; /* nodes, and the one at the first position */
    branch_node *nodes;
    bool turns_fully;   /* the last node is then the first again */
    bool starts_dead;   /* the first position is a dead point, so another branch starts there too */
    branch_end ends[2]; /* unless it turns fully */
    int dead_count;
    branch_node *dead; /* of the whole circuit */
} driven_branch;

/* NULL if the linkage cannot be traced from these places. */
const driven_branch *branch_trace(arena *a, const mechanism *k, const joint_places *at);

linkage_state branch_state(const driven_branch *b, double station);
/* The station of an input, or NaN if that is out of reach. */
double branch_seek(const driven_branch *b, double input);
/* In degrees. */
double branch_transmission(const driven_branch *b, const linkage_state *state);

typedef struct branch_measure {
    double (*of)(const void *context, const linkage_state *state);
    const void *context;
} branch_measure;

typedef struct branch_minimum {
    double station, value;
} branch_minimum;

/* The least within one node of `node`, and the least of all; both from station `from` to `to`. */
branch_minimum branch_refine(const driven_branch *b, branch_measure m, double node, double from,
                             double to);
branch_minimum branch_least(const driven_branch *b, branch_measure m, double from, double to);
branch_minimum branch_worst_transmission(const driven_branch *b, double from, double to);

#endif
