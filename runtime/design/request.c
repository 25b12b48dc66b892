#include "runtime/design/request.h"

#include "compiler/topology/atlas.h"
#include "runtime/analyze/constants.h"
#include "runtime/design/constants.h"
#include "runtime/synth/constraints.h"

#include <math.h>
#include <string.h>

enum { MOST_TOP = 1000 };
#define LEAST_EFFORT 0.01
#define MOST_EFFORT 10000.0

design_request design_request_create(void) {
    return (design_request){.links = -1,
                            .sliders = -1,
                            .top = DEFAULT_TOP,
                            .effort = 1,
                            .seeding = DEFAULT_SEEDING,
                            .transmission = DEFAULT_TRANSMISSION,
                            .link_ratio = DEFAULT_LINK_RATIO,
                            .reach = DEFAULT_REACH,
                            .detour = -1};
}

static double ranged(arena *a, const char *name, double value, double least, double most) {
    if (!(value >= least && value <= most))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s must be from %g to %g, not %g", name, least, most,
                   value);
    return value;
}

static int counted(arena *a, const char *name, double value, int least, int most) {
    if (ranged(a, name, value, least, most) != floor(value))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s must be a whole number, not %g", name, value);
    return (int)value;
}

void design_request_set(arena *a, design_request *r, const char *name, double value) {
    if (strcmp(name, "links") == 0 && value != 4 && value != 6 && value != 8)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "links must be 4, 6 or 8, not %g", value);
    if (strcmp(name, "closed") == 0)
        r->closed = counted(a, name, value, 0, 1);
    else if (strcmp(name, "links") == 0)
        r->links = (int)value;
    else if (strcmp(name, "sliders") == 0)
        r->sliders = counted(a, name, value, 0, ATLAS_MOST_SLIDERS);
    else if (strcmp(name, "top") == 0)
        r->top = counted(a, name, value, 1, MOST_TOP);
    else if (strcmp(name, "positions") == 0)
        r->positions = counted(a, name, value, LEAST_POSITIONS, MOST_TASK_POSITIONS);
    else if (strcmp(name, "effort") == 0)
        r->effort = ranged(a, name, value, LEAST_EFFORT, MOST_EFFORT);
    else if (strcmp(name, "min-transmission") == 0)
        r->transmission = ranged(a, name, value, 0, 90);
    else if (strcmp(name, "max-link-ratio") == 0)
        r->link_ratio = ranged(a, name, value, 1, INFINITY);
    else if (strcmp(name, "within") == 0)
        r->reach = ranged(a, name, value, 0.5, INFINITY);
    else if (strcmp(name, "max-detour") == 0)
        r->detour = ranged(a, name, value, 0, INFINITY);
    else
        arena_fail(a, LOCKSTEP_BAD_INPUT, "a search has no setting '%.60s'", name);
}

static unsigned seeding_of(arena *a, const char *list) {
    static const char *const names[] = {"random", "roots",     "cognates",
                                        "growth", "variation", "focus"};
    unsigned bits = SEEDS_RANDOM;
    for (char *rest = arena_format(a, "%s", list), *word; (word = strsep(&rest, ", "));) {
        size_t i = 0;
        while (i < LENGTH(names) && strcmp(word, names[i]) != 0)
            i++;
        if (*word && i == LENGTH(names))
            arena_fail(a, LOCKSTEP_BAD_INPUT, "seeding: '%.60s' is none of %s", word,
                       list_of_names(a, names, LENGTH(names)));
        bits |= *word ? 1U << i : 0;
    }
    return bits;
}

/* Two of the constraints have defaults here, and are kept with the settings. */
static void take_constraints(arena *a, design_request *r, constraint_set set) {
    constraint_table_of_regions(arena_child(a), set.items, set.count); /* which checks them */
    r->constraints.count = 0;
    for (const lockstep_constraint *c = set.items; c < set.items + set.count; c++)
        if (c->rule == LOCKSTEP_MIN_TRANSMISSION)
            r->transmission = c->limit;
        else if (c->rule == LOCKSTEP_MAX_LINK_RATIO)
            r->link_ratio = c->limit;
        else
            r->constraints.items[r->constraints.count++] = *c;
}

void design_request_set_text(arena *a, design_request *r, const char *name, const char *value) {
    const char *given = value ? value : "";
    if (strcmp(name, "seeding") == 0) {
        r->seeding = seeding_of(a, given);
    } else if (strcmp(name, "formula") == 0) {
        r->formula.text = arena_format(a, "%s", given);
    } else if (strcmp(name, "range") == 0) {
        formula_read_pair(a, r->formula.range, name, given);
    } else if (strcmp(name, "swings") == 0) {
        formula_read_pair(a, r->formula.swings, name, given);
    } else if (strcmp(name, "topology") == 0) {
        const char *own = arena_format(a, "%s", given);
        *APPEND(a, r->names, r->name_count) = own;
    } else if (strcmp(name, "rules") == 0) {
        arena_fail(a, LOCKSTEP_BAD_INPUT, "a search has no setting 'rules'");
    } else {
        constraint_set longer = r->constraints;
        constraint_set_add(a, &longer, name, value, NULL);
        take_constraints(a, r, longer);
    }
}

void design_request_read_constraints(arena *a, design_request *r, line_reader *file) {
    constraint_set longer = r->constraints;
    constraint_set_read(a, &longer, file);
    take_constraints(a, r, longer);
}

const lockstep_constraint *request_rule(const design_request *r, lockstep_rule rule) {
    for (int i = r->constraints.count - 1; i >= 0; i--)
        if (r->constraints.items[i].rule == rule)
            return &r->constraints.items[i];
    return NULL;
}

static void sample_task(arena *a, design_request *r) {
    const bool has_task = r->task.positions || r->curve.count;
    if (has_task == (r->formula.text != NULL))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "a search takes either a task or a formula");
    if (has_task && (r->formula.range[0] != r->formula.range[1] || r->formula.swings[0] != 0))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "only a formula has a range and swings");
    if (r->task.positions && r->positions)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "only a drawing or a formula is sampled at a number of positions, and %s is a "
                   "table",
                   r->task.name);
    r->closed |= r->curve.closed;
    if (r->curve.count)
        r->task =
            curve_sample(a, &r->curve, r->positions ? r->positions : CURVE_POSITIONS, r->closed);
    if (r->formula.text) {
        r->task = formula_sample(a, &r->formula, r->positions ? r->positions : FORMULA_POSITIONS);
        r->doubt = formula_doubt(a, &r->formula, r->task.positions);
    }
}

/* A linkage may go once round a loop and yet be unable to go on. */
static bool looks_closed(const design_target *t) {
    const int last = t->positions - 1;
    return t->kind == LOCKSTEP_TASK_PATH &&
           cabs(target_at(t, last) - target_at(t, 0)) <= EXACT_TOLERANCE;
}

/* Poses say more by their angles than by their points' path, so only a path has a default. */
static void settle_detour(arena *a, design_request *r) {
    const lockstep_task_kind kind = r->target.kind;
    if (r->detour < 0)
        r->detour = kind == LOCKSTEP_TASK_PATH || kind == LOCKSTEP_TASK_TIMED_PATH ? DEFAULT_DETOUR
                                                                                   : INFINITY;
    if (isinf(r->detour))
        return;
    if (kind == LOCKSTEP_TASK_FUNCTION)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "max-detour is about the task's point, and a function has none");
    design_target_set_leeways(&r->target, r->detour, r->closed);
}

void design_request_settle(arena *a, design_request *r) {
    sample_task(a, r);
    const lockstep_constraint *driver = request_rule(r, LOCKSTEP_DRIVER);
    r->target = design_target_create(a, &r->task, driver && strcmp(driver->joints, "S") == 0);
    settle_detour(a, r);
    r->regions = constraint_table_of_regions(a, r->constraints.items, r->constraints.count);
    r->whole_turn = r->closed || r->regions.whole_turn;
    if (!r->whole_turn && looks_closed(&r->target))
        r->doubt = "the path ends where it began, but is taken as open, so a design need not have "
                   "a crank that turns on. For a loop, set closed";
    if (r->target.kind == LOCKSTEP_TASK_FUNCTION && request_rule(r, LOCKSTEP_OUTLINE))
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "an outline moves with the task's point, and a function has none");
}
