/* The options that name constraints. The library reads their values. */
#include "cli/input/constraints.h"

#include "cli/base/memory.h"
#include "cli/input/stream.h"
#include "cli/output/exports.h"
#include "cli/run/fingerprint.h"

#include <math.h>

static const char *path, *driver;
static double min_transmission = NAN, min_link = NAN, max_link = NAN, max_link_ratio = NAN;
static bool full_turn, first_release;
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

static void add_text(const option *o, const char *value) {
    add(o, value, format_text("--%s %s", o->name, value));
}

static void add_limit(const option *o) {
    char exact[LOCKSTEP_NUMBER_BYTES + 1];
    exact[lockstep_number_print(exact, *o->number)] = '\0';
    add(o, exact, format_text("--%s %.15g", o->name, *o->number));
}

/* The exports have the option, since it sizes their parts. It changes the list of designs, and so
 * the job's fingerprint, only where regions are swept. */
static void add_link_width(lockstep_synthesis *job) {
    const option *o = export_options.options;
    while (o->name && strcmp(o->name, "link-width") != 0)
        o++;
    bool swept = false;
    lockstep_constraints_attach(gathered(), job);
    for (int i = 0; i < job->constraint_count; i++)
        swept |= job->constraints[i].swept;
    if (!swept || !o->number || !(*o->number > 0))
        return;
    add_limit(o);
    fingerprint_number(o->name, *o->number);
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
        else if (o->text && *o->text)
            add_text(o, *o->text);
    add_link_width(job);
    lockstep_constraints_attach(gathered(), job);
}

void constraints_keep_first_release(lockstep_synthesis *job) {
    lockstep_error error;
    require(lockstep_constraints_add(gathered(), "rules", "0.1.0", NULL, &error), &error);
    lockstep_constraints_attach(gathered(), job);
    first_release = true;
}

void constraints_hide_first_release(lockstep_synthesis *job) {
    job->constraint_count -= first_release;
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
         .parse = add_text},
        {"ground-out", "REGION", "Ground pivots stay out of this", .parse = add_text},
        {"moving-in", "REGION", "Moving pivots lie in this at the first position",
         .parse = add_text},
        {"moving-out", "REGION", "Moving pivots stay out of this at the first position",
         .parse = add_text},
        {"joint-in", "JOINT:REGION", "One joint lies in this at the first position",
         .parse = add_text},
        {"joint-out", "JOINT:REGION", "One joint stays out of this at the first position",
         .parse = add_text},
        {"envelope", "REGION",
         "Every moving link, as wide as --link-width, stays in this all through the sweep",
         .parse = add_text},
        {"avoid", "REGION", "They stay out of this all through the sweep", .parse = add_text},
        {"outline", "REGION",
         "A part such as a door, as it lies at the first position. It moves with the task, and "
         "--envelope and --avoid test it too",
         .parse = add_text},
        {"min-link", "LENGTH", "No link is shorter, the ground included", .number = &min_link},
        {"max-link", "LENGTH", "No link is longer", .number = &max_link},
        {"max-link-ratio", "R", "The longest link is at most R times the shortest",
         .number = &max_link_ratio, .least = 1},
        {"full-turn", NULL,
         "The driver turns fully, and the sweep and the transmission angle cover a whole turn",
         .flag = &full_turn},
        {"driver", "JOINT", "Keep only designs that are driven at this joint", .text = &driver},
        {"constraints", "FILE", "Read more of these from a file, one a line, without the dashes",
         .input = &path},
        {0}}};
