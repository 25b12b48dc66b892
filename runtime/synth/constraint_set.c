#include "runtime/synth/constraint_set.h"

#include "grammar/source.h"
#include "runtime/kernels/linkage/scoring_arguments.h"
#include "support/number.h"

#include <inttypes.h>
#include <string.h>

enum { SHORTEST_ABBREVIATION = 3 };

typedef enum value_form {
    TAKES_REGION,
    TAKES_JOINT_REGION,
    TAKES_JOINT,
    TAKES_LIMIT,
    TAKES_NOTHING
} value_form;

typedef struct constraint_kind {
    const char *name;
    value_form form;
    lockstep_rule rule;
    const char *joints;
    bool swept;
} constraint_kind;

static const constraint_kind kinds[] = {
    {"ground-in", TAKES_REGION, LOCKSTEP_INSIDE, .joints = "ground"},
    {"ground-out", TAKES_REGION, LOCKSTEP_OUTSIDE, .joints = "ground"},
    {"moving-in", TAKES_REGION, LOCKSTEP_INSIDE, .joints = "moving"},
    {"moving-out", TAKES_REGION, LOCKSTEP_OUTSIDE, .joints = "moving"},
    {"joint-in", TAKES_JOINT_REGION, .rule = LOCKSTEP_INSIDE},
    {"joint-out", TAKES_JOINT_REGION, .rule = LOCKSTEP_OUTSIDE},
    {"envelope", TAKES_REGION, LOCKSTEP_INSIDE, .swept = true},
    {"avoid", TAKES_REGION, LOCKSTEP_OUTSIDE, .swept = true},
    {"min-transmission", TAKES_LIMIT, .rule = LOCKSTEP_MIN_TRANSMISSION},
    {"min-link", TAKES_LIMIT, .rule = LOCKSTEP_MIN_LINK},
    {"max-link", TAKES_LIMIT, .rule = LOCKSTEP_MAX_LINK},
    {"max-link-ratio", TAKES_LIMIT, .rule = LOCKSTEP_MAX_LINK_RATIO},
    {"full-turn", TAKES_NOTHING, .rule = LOCKSTEP_FULL_TURN},
    {"link-width", TAKES_LIMIT, .rule = LOCKSTEP_LINK_WIDTH},
    {"outline", TAKES_REGION, .rule = LOCKSTEP_OUTLINE},
    {"driver", TAKES_JOINT, .rule = LOCKSTEP_DRIVER},
};

const char *constraint_name(int index) {
    return index >= 0 && index < (int)LENGTH(kinds) ? kinds[index].name : NULL;
}

static bool is_slip_for(const char *typed, const char *name) {
    suggestion near = {.written = typed};
    suggestion_offer(&near, name);
    return near.best ||
           (strlen(typed) >= SHORTEST_ABBREVIATION && strncmp(typed, name, strlen(typed)) == 0);
}

/* `place` opens the message that refuses an unknown name. */
static const constraint_kind *find_kind(arena *a, const char *name, const char *place) {
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (strcmp(name, kinds[i].name) == 0)
            return &kinds[i];
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (is_slip_for(name, kinds[i].name))
            arena_fail(a, LOCKSTEP_BAD_INPUT, "%sthere is no constraint '%s'. Did you mean %s?",
                       place, name, kinds[i].name);
    arena_fail(a, LOCKSTEP_BAD_INPUT,
               "%sthere is no constraint '%s'. `lockstep synth --help` lists them", place, name);
}

/* ---- Regions ---- */

/* Cuts the next word from the text, or returns NULL at its end. */
static char *next_word(char **rest) {
    static const char gaps[] = " \t,;:()";
    char *word = *rest + strspn(*rest, gaps), *end = word + strcspn(word, gaps);
    *rest = end + (*end != '\0');
    *end = '\0';
    return *word ? word : NULL;
}

static double read_real(arena *a, const char *word, const char *label, const char *hint) {
    lockstep_complex value;
    const char *fault = number_read(word, &value);
    if (fault || value.im != 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%.500s: '%s' %s%s", label, word,
                   fault ? fault : "is not a real number", hint);
    return value.re;
}

/* Reads up to the word "or". Returns whether there is one. */
static bool read_region(arena *a, lockstep_region *region, char **rest, const char *label) {
    static const char *const shapes[] = {
        [LOCKSTEP_BOX] = "box", [LOCKSTEP_CIRCLE] = "circle", [LOCKSTEP_POLYGON] = "polygon"};
    char *word = next_word(rest);
    region->shape = LOCKSTEP_BOX;
    for (size_t i = 0; word && i < LENGTH(shapes); i++)
        if (strcmp(word, shapes[i]) == 0) {
            region->shape = (lockstep_shape)i;
            word = next_word(rest);
            break;
        }
    double *numbers = NULL;
    for (; word && strcmp(word, "or") != 0; word = next_word(rest))
        *APPEND(a, numbers, region->count) = read_real(
            a, word, label,
            ". A region is 'box X0,Y0,X1,Y1', 'circle X,Y,R' or 'polygon X,Y,X,Y,X,Y...'");
    region->numbers = numbers;
    return word != NULL;
}

static void read_regions(arena *a, lockstep_constraint *c, const constraint_kind *k, char *rest) {
    c->joints = k->form == TAKES_JOINT_REGION ? next_word(&rest) : k->joints;
    lockstep_region *regions = NULL;
    while (read_region(a, APPEND(a, regions, c->region_count), &rest, c->label))
        continue;
    c->regions = regions;
}

/* ---- Constraints ---- */

/* The tests that cost least go first, since a row is tested no further once it has failed one. */
static int cost(const lockstep_constraint *c) {
    return c->swept ? 2 : c->region_count > 0;
}

/* One without regions takes the place of an earlier one of its kind. */
static void insert(arena *a, constraint_set *set, const lockstep_constraint *c) {
    for (int i = 0; i < set->count && !c->region_count; i++)
        if (set->items[i].rule == c->rule) {
            set->items[i] = *c;
            return;
        }
    if (set->count >= LOCKSTEP_MOST_CONSTRAINTS)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s: there can be at most %d constraints. Join regions with 'or'", c->label,
                   set->count);
    int at = set->count++;
    for (; at > 0 && cost(&set->items[at - 1]) > cost(c); at--)
        set->items[at] = set->items[at - 1];
    set->items[at] = *c;
}

/* The constraint keeps `value` and `label`. */
static void add(arena *a, constraint_set *set, const constraint_kind *k, char *value,
                const char *label) {
    lockstep_constraint c = {.rule = k->rule, .swept = k->swept, .label = label};
    tidy_text(value);
    if (k->form == TAKES_LIMIT)
        c.limit = read_real(a, value, label, "");
    else if (k->form == TAKES_JOINT)
        c.joints = value;
    else if (k->form != TAKES_NOTHING)
        read_regions(a, &c, k, value);
    else if (*value)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: %s takes no value", label, k->name);
    insert(a, set, &c);
}

void constraint_set_add(arena *a, constraint_set *set, const char *name, const char *value,
                        const char *label) {
    if (name && value && strcmp(name, "rules") == 0 && strcmp(value, "0.1.0") == 0 &&
        set->count <= LOCKSTEP_MOST_CONSTRAINTS) {
        set->items[set->count++] = (lockstep_constraint){.rule = (lockstep_rule)RULE_FIRST_RELEASE};
        return;
    }
    const constraint_kind *k = find_kind(a, name ? name : "", "");
    char *own = arena_format(a, "%s", value ? value : "");
    add(a, set, k, own,
        label ? arena_format(a, "%s", label)
              : arena_format(a, "%s%s%s", k->name, *own ? " " : "", own));
}

void constraint_set_read(arena *a, constraint_set *set, line_reader *file) {
    constraint_set longer = *set;
    size_t length;
    for (const char *read; (read = lines_next(file, &length));) {
        const size_t before_comment = strcspn(read, "#\r\n");
        char *line = arena_format(a, "%.*s", (int)before_comment, read);
        tidy_text(line);
        if (!*line)
            continue;
        char *name = line + strspn(line, "-"), *rest = name + strcspn(name, " \t=");
        const char *label = arena_format(a, "%s (%s:%" PRIu64 ")", name, file->name, file->at.line);
        const char *place =
            arena_format(file->arena, "%s:%" PRIu64 ": ", file->name, file->at.line);
        char *value = rest + strspn(rest, " \t=");
        *rest = '\0';
        add(a, &longer, find_kind(a, name, place), value, label);
    }
    *set = longer;
}
