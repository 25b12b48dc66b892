/* Matching headings to columns, the closest spelling first. */
#include "support/table/header.h"

#include "support/number.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum match_level {
    EXACT,
    CASE_ALONE, /* only where case comes first */
    WITHOUT_UNIT,
    ANY_CASE, /* with a unit or without */
    ALIAS,
    MATCH_LEVELS
} match_level;

static bool ignores_case(match_level level) {
    return level != EXACT && level != WITHOUT_UNIT;
}

/* Sorted by key, so that a table of thousands of columns is matched quickly. */
typedef struct heading_key {
    char *key;
    int cell;
} heading_key;

static const struct {
    const char *suffix, *pattern; /* @ is the stem */
} suffix_forms[] = {
    {"tol", "@tolerance"}, {"tol", "tol@"}, {"tol", "tolerance@"}, {"tol", "±@"},
    {"tol", "@±"},         {"re", "@real"}, {"re", "re(@)"},       {"re", "real(@)"},
    {"im", "@imag"},       {"im", "im(@)"}, {"im", "imag(@)"},
};

table_column column_make(arena *a, const char *stem, const char *suffix,
                         const char *const *aliases) {
    return (table_column){.name = suffix ? arena_format(a, "%s_%s", stem, suffix) : stem,
                          .aliases = aliases,
                          .suffix = suffix,
                          .cell = NO_CELL,
                          .rival = NO_CELL};
}

/* The unit of "x (mm)", "x [mm]", "x / mm", "x, mm", "angle°" or "angle_rad", or NULL. */
static const char *find_unit(const char *heading) {
    static const char *const bare[] = {"deg", "degrees", "rad", "radians", "mm", "cm", "m", "in"};
    size_t length = strlen(heading);
    const char *unit = NULL;
    if (length && heading[length - 1] == ')')
        unit = strrchr(heading, '(');
    else if (length && heading[length - 1] == ']' && (unit = strrchr(heading, '[')))
        unit = looks_numeric(unit + 1) ? NULL : unit; /* an index */
    else if (!(unit = strpbrk(heading, "/,")))
        unit = strstr(heading, "°");
    for (size_t i = 0; i < LENGTH(bare) && !unit; i++) {
        size_t tail = strlen(bare[i]) + 1;
        if (length > tail && strchr("_ ", heading[length - tail]) &&
            strcasecmp(heading + length - tail + 1, bare[i]) == 0)
            unit = heading + length - tail;
    }
    return unit == heading ? NULL : unit;
}

static void copy_unit(table_column *c, const char *heading) {
    const char *unit = find_unit(heading);
    unit = unit ? unit + strspn(unit, "([/,_ ") : "";
    snprintf(c->unit, sizeof c->unit, "%.*s", (int)strcspn(unit, ")]"), unit);
    tidy_text(c->unit);
}

/* Folds case, in Greek too, and drops what only separates words. */
static char *fold(char *text) {
    unsigned char *to = (unsigned char *)text;
    for (const unsigned char *from = to; *from; from++) {
        if (from[0] == 0xce && from[1] >= 0x91 && from[1] <= 0xa9) {
            unsigned letter = 0x380 + (*++from & 0x3f) + 0x20;
            *to++ = (unsigned char)(0xc0 | letter >> 6);
            *to++ = (unsigned char)(0x80 | (letter & 0x3f));
        } else if (!strchr(" \t\n_-.:", *from)) {
            *to++ = (unsigned char)tolower(*from);
        }
    }
    *to = '\0';
    return text;
}

static int compare_spellings(const void *a, const void *b) {
    const heading_key *first = a, *second = b;
    int order = strcmp(first->key, second->key);
    return order ? order : first->cell - second->cell;
}

typedef struct header_matcher {
    arena *arena;
    const char *const *headings;
    bool *taken;
    heading_key *spellings;
    size_t count;
} header_matcher;

static void add_spelling(header_matcher *m, int cell, int length, match_level level) {
    char *key = arena_format(m->arena, "%.*s", length, m->headings[cell]);
    tidy_text(key);
    m->spellings[m->count++] = (heading_key){ignores_case(level) ? fold(key) : key, cell};
}

static void list_spellings(header_matcher *m, size_t heading_count, match_level level) {
    m->count = 0;
    for (int cell = 0; cell < (int)heading_count; cell++) {
        const char *heading = m->headings[cell], *unit = find_unit(heading);
        if (m->taken[cell] || !*heading || looks_numeric(heading))
            continue;
        if (level != WITHOUT_UNIT)
            add_spelling(m, cell, (int)strlen(heading), level);
        if (level >= WITHOUT_UNIT && unit)
            add_spelling(m, cell, (int)(unit - heading), level);
    }
    qsort(m->spellings, m->count, sizeof *m->spellings, compare_spellings);
}

/* `key` may be changed. */
static void try_key(const header_matcher *m, table_column *c, char *key, match_level level) {
    if (ignores_case(level))
        fold(key);
    size_t low = 0;
    for (size_t high = m->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(m->spellings[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < m->count && strcmp(m->spellings[low].key, key) == 0 && c->rival == NO_CELL; low++)
        if (m->spellings[low].cell != c->cell)
            *(c->cell == NO_CELL ? &c->cell : &c->rival) = m->spellings[low].cell;
}

static void try_stem(const header_matcher *m, table_column *c, const char *stem, int length) {
    try_key(m, c, arena_format(m->arena, "%.*s%s", length, stem, c->suffix ? c->suffix : ""),
            ALIAS);
    for (size_t i = 0; i < LENGTH(suffix_forms) && c->suffix; i++) {
        const char *pattern = suffix_forms[i].pattern, *at = strchr(pattern, '@');
        if (strcmp(suffix_forms[i].suffix, c->suffix) == 0)
            try_key(m, c,
                    arena_format(m->arena, "%.*s%.*s%s", (int)(at - pattern), pattern, length, stem,
                                 at + 1),
                    ALIAS);
    }
}

static void try_column(const header_matcher *m, table_column *c, match_level level) {
    if (level != ALIAS) {
        try_key(m, c, arena_format(m->arena, "%s", c->name), level);
        return;
    }
    try_stem(m, c, c->name, (int)(strlen(c->name) - (c->suffix ? strlen(c->suffix) + 1 : 0)));
    for (const char *const *alias = c->aliases; alias && *alias; alias++)
        try_stem(m, c, *alias, (int)strlen(*alias));
}

size_t header_match(arena *a, table_column *columns, size_t count, const char *const *headings,
                    size_t heading_count, bool case_first) {
    arena *scratch = arena_child(a);
    header_matcher m = {.arena = scratch,
                        .headings = headings,
                        .taken = NEW(scratch, bool, heading_count),
                        .spellings = NEW(scratch, heading_key, 2 * heading_count)};
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        columns[i].cell = columns[i].rival = NO_CELL;
        columns[i].unit[0] = '\0';
    }
    for (match_level level = EXACT; level < MATCH_LEVELS; level++) {
        if (level == CASE_ALONE && !case_first)
            continue;
        list_spellings(&m, heading_count, level);
        for (table_column *c = columns; c < columns + count && m.count; c++) {
            if (c->cell != NO_CELL)
                continue;
            try_column(&m, c, level);
            if (c->cell == NO_CELL)
                continue;
            /* Two columns that fit one heading equally well are each other's rivals. */
            if (m.taken[c->cell])
                c->rival = c->cell;
            m.taken[c->cell] = true;
            found++;
            if (level != EXACT)
                copy_unit(c, headings[c->cell]);
        }
    }
    arena_free(scratch);
    return found;
}
