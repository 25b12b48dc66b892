#include "cli/input/constraints.h"

#include "cli/input/number.h"
#include "cli/input/source.h"

#include <math.h>

typedef enum form { FORM_REGION, FORM_JOINT_REGION, FORM_LIMIT, FORM_FLAG } form;

typedef struct keyword {
    const char *name;
    form form;
    lockstep_rule rule;
    const char *joints;
    bool swept;
} keyword;

enum {
    GROUND_IN,
    GROUND_OUT,
    MOVING_IN,
    MOVING_OUT,
    JOINT_IN,
    JOINT_OUT,
    ENVELOPE,
    AVOID,
    MIN_TRANSMISSION,
    MIN_LINK,
    MAX_LINK,
    MAX_LINK_RATIO,
    FULL_TURN,
    KEYWORDS
};

static const keyword keywords[KEYWORDS] = {
    [GROUND_IN] = {"ground-in", FORM_REGION, LOCKSTEP_INSIDE, "ground", false},
    [GROUND_OUT] = {"ground-out", FORM_REGION, LOCKSTEP_OUTSIDE, "ground", false},
    [MOVING_IN] = {"moving-in", FORM_REGION, LOCKSTEP_INSIDE, "moving", false},
    [MOVING_OUT] = {"moving-out", FORM_REGION, LOCKSTEP_OUTSIDE, "moving", false},
    [JOINT_IN] = {"joint-in", FORM_JOINT_REGION, LOCKSTEP_INSIDE, NULL, false},
    [JOINT_OUT] = {"joint-out", FORM_JOINT_REGION, LOCKSTEP_OUTSIDE, NULL, false},
    [ENVELOPE] = {"envelope", FORM_REGION, LOCKSTEP_INSIDE, NULL, true},
    [AVOID] = {"avoid", FORM_REGION, LOCKSTEP_OUTSIDE, NULL, true},
    [MIN_TRANSMISSION] = {"min-transmission", FORM_LIMIT, LOCKSTEP_MIN_TRANSMISSION, NULL, false},
    [MIN_LINK] = {"min-link", FORM_LIMIT, LOCKSTEP_MIN_LINK, NULL, false},
    [MAX_LINK] = {"max-link", FORM_LIMIT, LOCKSTEP_MAX_LINK, NULL, false},
    [MAX_LINK_RATIO] = {"max-link-ratio", FORM_LIMIT, LOCKSTEP_MAX_LINK_RATIO, NULL, false},
    [FULL_TURN] = {"full-turn", FORM_FLAG, LOCKSTEP_FULL_TURN, NULL, false},
};

static const char *path;
static double limits[KEYWORDS] = {
    [MIN_TRANSMISSION] = NAN, [MIN_LINK] = NAN, [MAX_LINK] = NAN, [MAX_LINK_RATIO] = NAN};
static bool full_turn;
static lockstep_constraint constraints[LOCKSTEP_MOST_CONSTRAINTS];
static int count;

/* ---- Regions ---- */

/* Cuts the next word from the text, or returns NULL at its end. */
static char *next_word(char **text) {
    static const char gaps[] = " \t,;:()";
    char *word = *text + strspn(*text, gaps), *end = word + strcspn(word, gaps);
    *text = end + (*end != '\0');
    *end = '\0';
    return *word ? word : NULL;
}

static double read_real(const char *word, const char *label, const char *hint) {
    lockstep_complex value;
    const char *fault = number_read(word, &value);
    if (fault || value.im != 0)
        refuse("%s: '%s' %s%s", label, word, fault ? fault : "is not a real number", hint);
    return value.re;
}

/* Reads up to the word "or". Returns whether there is one. */
static bool read_region(lockstep_region *region, char **text, const char *label) {
    static const char *const shapes[] = {"box", "circle", "polygon"};
    char *word = next_word(text);
    *region = (lockstep_region){LOCKSTEP_BOX, 0, NULL};
    for (size_t i = 0; word && i < LENGTH(shapes); i++)
        if (strcmp(word, shapes[i]) == 0) {
            region->shape = (lockstep_shape)i;
            word = next_word(text);
            break;
        }
    buffer numbers = {0};
    for (; word && strcmp(word, "or") != 0; word = next_word(text), region->count++) {
        const double value = read_real(
            word, label,
            ". A region is 'box X0,Y0,X1,Y1', 'circle X,Y,R' or 'polygon X,Y,X,Y,X,Y...'");
        buffer_append(&numbers, &value, sizeof value);
    }
    region->numbers = (const double *)numbers.data;
    return word != NULL;
}

static void read_regions(lockstep_constraint *c, const keyword *k, char *text) {
    const char *joints = k->form == FORM_JOINT_REGION ? next_word(&text) : k->joints;
    c->joints = joints ? format_text("%s", joints) : NULL;
    buffer regions = {0};
    for (bool more = true; more; c->region_count++) {
        lockstep_region region;
        more = read_region(&region, &text, c->label);
        buffer_append(&regions, &region, sizeof region);
    }
    c->regions = (const lockstep_region *)regions.data;
}

/* ---- Constraints ---- */

/* A limit takes the place of an earlier one of its kind. The constraint takes over the label. */
static lockstep_constraint *add(const keyword *k, char *label) {
    int at = k->form == FORM_LIMIT || k->form == FORM_FLAG ? 0 : count;
    while (at < count && constraints[at].rule != k->rule)
        at++;
    if (at == LOCKSTEP_MOST_CONSTRAINTS)
        refuse("%s: there can be at most %d constraints. Join regions with 'or'", label, at);
    count += at == count;
    release((char *)constraints[at].label);
    constraints[at] = (lockstep_constraint){.rule = k->rule, .swept = k->swept, .label = label};
    return &constraints[at];
}

static void add_text(const keyword *k, char *label, char *text) {
    lockstep_constraint *c = add(k, label);
    text_tidy(text);
    if (k->form == FORM_LIMIT)
        c->limit = read_real(text, label, "");
    else if (k->form != FORM_FLAG)
        read_regions(c, k, text);
    else if (*text)
        refuse("%s: %s takes no value", label, k->name);
}

static void add_option(int which, const char *value) {
    char *text = format_text("%s", value);
    add_text(&keywords[which], format_text("--%s %s", keywords[which].name, value), text);
    release(text);
}

static const keyword *find_keyword(const source *file, const char *name) {
    const char *near = NULL;
    for (int i = 0; i < KEYWORDS; i++) {
        if (strcmp(name, keywords[i].name) == 0)
            return &keywords[i];
        near = !near && is_near_miss(name, keywords[i].name) ? keywords[i].name : near;
    }
    refuse("%s:%llu: there is no constraint '%s'. %s%s%s", file->name,
           (unsigned long long)file->at.line, name,
           near ? "Did you mean " : "`lockstep synth --help` lists them", near ? near : "",
           near ? "?" : "");
}

static void read_file(void) {
    source file;
    source_open(&file, path);
    size_t length;
    for (const char *read; (read = source_line(&file, &length));) {
        char *line = format_text("%.*s", (int)length, read);
        line[strcspn(line, "#")] = '\0';
        text_tidy(line);
        if (*line) {
            char *name = line + strspn(line, "-"), *rest = name + strcspn(name, " \t=");
            char *label =
                format_text("%s (%s:%llu)", name, file.name, (unsigned long long)file.at.line);
            char *value = rest + strspn(rest, " \t=");
            *rest = '\0';
            add_text(find_keyword(&file, name), label, value);
        }
        release(line);
    }
    source_close(&file);
}

/* The tests that cost least go first, since a row is tested no further once it has failed one. */
static int cost(const lockstep_constraint *c) {
    return c->swept ? 2 : c->region_count > 0;
}

void constraints_read(lockstep_synthesis *job) {
    if (path)
        read_file();
    for (int i = MIN_TRANSMISSION; i <= MAX_LINK_RATIO; i++)
        if (!isnan(limits[i]))
            add(&keywords[i], format_text("--%s %.15g", keywords[i].name, limits[i]))->limit =
                limits[i];
    if (full_turn)
        add(&keywords[FULL_TURN], format_text("--%s", keywords[FULL_TURN].name));
    for (int i = 1; i < count; i++) {
        const lockstep_constraint own = constraints[i];
        int at = i;
        for (; at > 0 && cost(&constraints[at - 1]) > cost(&own); at--)
            constraints[at] = constraints[at - 1];
        constraints[at] = own;
    }
    job->constraints = constraints;
    job->constraint_count = count;
}

void constraints_close(void) {
    for (; count > 0; count--) {
        const lockstep_constraint *c = &constraints[count - 1];
        for (int i = 0; i < c->region_count; i++)
            release((double *)c->regions[i].numbers);
        release((lockstep_region *)c->regions);
        release((char *)c->joints);
        release((char *)c->label);
    }
}

#define PARSER(which)                              \
    static void parse_##which(const char *value) { \
        add_option(which, value);                  \
    }
PARSER(GROUND_IN)
PARSER(GROUND_OUT)
PARSER(MOVING_IN)
PARSER(MOVING_OUT)
PARSER(JOINT_IN)
PARSER(JOINT_OUT)
PARSER(ENVELOPE)
PARSER(AVOID)

const option_group constraint_options = {
    "Constraints",
    (const option[]){
        {"min-transmission", "DEG", "Keep only designs whose transmission angle stays above this",
         .number = &limits[MIN_TRANSMISSION], .most = 90},
        {"ground-in", "REGION",
         "Ground pivots lie in 'box X0,Y0,X1,Y1', 'circle X,Y,R' or 'polygon X,Y,X,Y,X,Y...', or "
         "in one of several that are joined by 'or'",
         .parse = parse_GROUND_IN},
        {"ground-out", "REGION", "Ground pivots stay out of this", .parse = parse_GROUND_OUT},
        {"moving-in", "REGION", "Moving pivots lie in this at the first position",
         .parse = parse_MOVING_IN},
        {"moving-out", "REGION", "Moving pivots stay out of this at the first position",
         .parse = parse_MOVING_OUT},
        {"joint-in", "JOINT:REGION", "One joint lies in this at the first position",
         .parse = parse_JOINT_IN},
        {"joint-out", "JOINT:REGION", "One joint stays out of this at the first position",
         .parse = parse_JOINT_OUT},
        {"envelope", "REGION",
         "Every joint and the task's point stay in this all through the sweep",
         .parse = parse_ENVELOPE},
        {"avoid", "REGION", "They stay out of this all through the sweep", .parse = parse_AVOID},
        {"min-link", "LENGTH", "No link is shorter, the ground included",
         .number = &limits[MIN_LINK]},
        {"max-link", "LENGTH", "No link is longer", .number = &limits[MAX_LINK]},
        {"max-link-ratio", "R", "The longest link is at most R times the shortest",
         .number = &limits[MAX_LINK_RATIO], .least = 1},
        {"full-turn", NULL, "The driver turns fully, and the sweep is a whole turn",
         .flag = &full_turn},
        {"constraints", "FILE", "Read more of these from a file, one a line, without the dashes",
         .input = &path},
        {0}}};
