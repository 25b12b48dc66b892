/* What a search is asked for. */
#ifndef RUNTIME_DESIGN_REQUEST_H
#define RUNTIME_DESIGN_REQUEST_H

#include "runtime/design/drawing.h"
#include "runtime/design/formula.h"
#include "runtime/design/target.h"
#include "runtime/synth/constraint_set.h"

/* Where seeds come from, as bits. */
enum {
    SEEDS_RANDOM = 1,
    SEEDS_ROOTS = 2,
    SEEDS_COGNATES = 4,
    SEEDS_GROWTH = 8,
    SEEDS_VARIATION = 16,
    SEEDS_FOCUS = 32 /* no source: the effort moves to the topologies that do well */
};

typedef struct design_request {
    /* The task is a table, a drawn curve or a formula. The other two are sampled into `task`. */
    checked_task task;
    const char *unused; /* or NULL: the other columns of a task in memory, which has no listener */
    drawn_curve curve;
    task_formula formula;
    int positions; /* 0 until it is set */
    bool closed;
    int links, sliders, top; /* the first two are -1 until they are set */
    double effort;
    unsigned seeding;
    double transmission, link_ratio, reach; /* in degrees, and in sizes; the last two may be inf */
    double detour;              /* in steps of the task; it may be inf, and is -1 until it is set */
    constraint_set constraints; /* all but those on the transmission angle and the link ratio */
    const char **names;         /* of the topologies, families and files that are to be searched */
    int name_count;

    /* What design_request_settle adds. */
    design_target target;
    constraint_table regions;
    bool whole_turn;   /* the limits hold over a whole turn */
    const char *doubt; /* a warning that the task may not be what was meant, or NULL */
} design_request;

/* With the defaults, and no task. */
design_request design_request_create(void);

/* As lockstep_search_set and lockstep_search_set_text. What they keep is allocated in `a`. */
void design_request_set(arena *a, design_request *r, const char *name, double value);
void design_request_set_text(arena *a, design_request *r, const char *name, const char *value);
void design_request_read_constraints(arena *a, design_request *r, line_reader *file);

/* Checks that the settings go together, and works out what follows from them. */
void design_request_settle(arena *a, design_request *r);

/* The last constraint with that rule, or NULL. */
const lockstep_constraint *request_rule(const design_request *r, lockstep_rule rule);

#endif
