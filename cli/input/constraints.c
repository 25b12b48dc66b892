/* The options that name constraints. The library reads their values. */
#include "cli/input/constraints.h"

#include "cli/base/memory.h"
#include "cli/input/stream.h"

#include <math.h>

static const char *path;
static double min_transmission = NAN, min_link = NAN, max_link = NAN, max_link_ratio = NAN;
static bool full_turn;
static lockstep_constraints *constraints;

static lockstep_constraints *gathered(void) {
    lockstep_error error;
    if (!constraints)
        require(lockstep_constraints_create(&constraints, &error), &error);
    return constraints;
}

/* Releases the label. */
static void add(const option *o, const char *value, char *label) {
    lockstep_error error;
    require(lockstep_constraints_add(gathered(), o->name, value, label, &error), &error);
    release(label);
}

static void add_region(const option *o, const char *value) {
    add(o, value, format_text("--%s %s", o->name, value));
}

static void add_limit(const option *o) {
    char exact[LOCKSTEP_NUMBER_BYTES + 1];
    exact[lockstep_number_print(exact, *o->number)] = '\0';
    add(o, exact, format_text("--%s %.15g", o->name, *o->number));
}

void constraints_read(lockstep_synthesis *job) {
    if (path) {
        const lockstep_input input = input_open(path);
        lockstep_error error;
        require(lockstep_constraints_read(gathered(), &input, &error), &error);
        input_close(&input);
    }
    /* The limits of the command line come last, so that they replace those of the file. */
    for (const option *o = constraint_options.options; o->name; o++)
        if (o->number && !isnan(*o->number))
            add_limit(o);
        else if (o->flag && *o->flag)
            add(o, NULL, format_text("--%s", o->name));
    lockstep_constraints_attach(gathered(), job);
}

void constraints_close(void) {
    lockstep_constraints_free(constraints);
}

const option_group constraint_options = {
    "Constraints",
    (const option[]){
        {"min-transmission", "DEG", "Keep only designs whose transmission angle stays above this",
         .number = &min_transmission, .most = 90},
        {"ground-in", "REGION",
         "Ground pivots lie in 'box X0,Y0,X1,Y1', 'circle X,Y,R' or 'polygon X,Y,X,Y,X,Y...', or "
         "in one of several that are joined by 'or'",
         .parse = add_region},
        {"ground-out", "REGION", "Ground pivots stay out of this", .parse = add_region},
        {"moving-in", "REGION", "Moving pivots lie in this at the first position",
         .parse = add_region},
        {"moving-out", "REGION", "Moving pivots stay out of this at the first position",
         .parse = add_region},
        {"joint-in", "JOINT:REGION", "One joint lies in this at the first position",
         .parse = add_region},
        {"joint-out", "JOINT:REGION", "One joint stays out of this at the first position",
         .parse = add_region},
        {"envelope", "REGION",
         "Every joint and the task's point stay in this all through the sweep",
         .parse = add_region},
        {"avoid", "REGION", "They stay out of this all through the sweep", .parse = add_region},
        {"min-link", "LENGTH", "No link is shorter, the ground included", .number = &min_link},
        {"max-link", "LENGTH", "No link is longer", .number = &max_link},
        {"max-link-ratio", "R", "The longest link is at most R times the shortest",
         .number = &max_link_ratio, .least = 1},
        {"full-turn", NULL, "The driver turns fully, and the sweep is a whole turn",
         .flag = &full_turn},
        {"constraints", "FILE", "Read more of these from a file, one a line, without the dashes",
         .input = &path},
        {0}}};
