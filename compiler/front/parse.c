/* From a file's text to its model. */
#include "compiler/front/bertini.h"
#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

/* The file's name without its folder and its last extension. */
static const char *name_of(arena *a, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    return arena_format(a, "%.*s", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)),
                        name);
}

static const char *skip_blanks(const char *at) {
    while (isspace((unsigned char)*at) || *at == '#')
        at += *at == '#' ? strcspn(at, "\n") : 1;
    return at;
}

static bool starts_with_count(const source *s) {
    return isdigit((unsigned char)s->text[strspn(s->text, " \t\n")]);
}

static bool word_among(const char *at, const char *list) {
    char word[32] = " ";
    size_t length = 1;
    while (length < sizeof word - 2 && (isalnum((unsigned char)*at) || *at == '_'))
        word[length++] = *at++;
    word[length] = ' ';
    return strstr(list, word);
}

/* The first statement that only one of the two languages has decides. Both have `variable` and
 * `parameter`, and a misspelt .poly file is still a .poly file. */
static bool looks_like_bertini(const source *s) {
    bool commented = false;
    for (const char *at = skip_blanks(s->text); *at; at = skip_blanks(at)) {
        if (word_among(at, " CONFIG INPUT variable_group hom_variable_group pathvariable function "
                           "constant random random_real "))
            return true;
        if (word_among(at, " variables parameters equation equations let planar task angle "))
            return false;
        commented |= *at == '%';
        at += *at == '%' ? strcspn(at, "\n") : strcspn(at, ";%#");
        at += *at == ';';
    }
    return commented;
}

static lowering *import(parsing *p, model *m, void (*read)(parsing *)) {
    read(p);
    lowering *l = lower_create(p, m, m->graph);
    l->imported = true;
    l->rounded = &m->rounded;
    return l;
}

static lowering *lower_file(parsing *p, model *m, freed_numbers *freed,
                            const model_unknown *surveyed) {
    lowering *l = lower_create(p, m, m->graph);
    l->freed = freed;
    l->surveyed = surveyed;
    l->has_equations = lower_finds_equations(p->result);
    lower_statement(l, p->result, NULL);
    return l;
}

/* Starts afresh, now that the units of the angles are known. */
static lowering *lower_again(parsing *p, model *m, freed_numbers *freed) {
    const model_unknown *surveyed = m->unknowns;
    *m = (model){.graph = graph_create(m->graph->arena), .name = m->name};
    if (freed) {
        *freed->assignments = (text){.arena = freed->assignments->arena};
        *freed = (freed_numbers){.assignments = freed->assignments};
    }
    return lower_file(p, m, freed, surveyed);
}

static void read_poly(parsing *p, model *m, freed_numbers *freed) {
    poly_read(p);
    lowering *l = lower_file(p, m, freed, NULL);
    if (m->angle_count)
        l = lower_again(p, m, freed);
    lower_finish(l, p->result);
    if (l->fix_count)
        *m = *lower_fixes(l);
    if (l->start)
        lower_start(l, m, l->start);
    const char *text = p->source->text;
    m->source = arena_format(lower_kept(l), "%.*s%s", p->start_begin, text, text + p->start_end);
}

static model *read_source(arena *a, source *s, freed_numbers *freed) {
    model *m = NEW(a, model, 1);
    m->graph = graph_create(a);
    m->name = name_of(a, s->path);
    parsing p = {.source = s, .arena = s->arena};
    if (starts_with_count(s)) {
        lowering *l = import(&p, m, phc_read);
        lower_phc(l, p.result);
    } else if (looks_like_bertini(s)) {
        lowering *l = import(&p, m, bertini_read);
        lower_bertini(l, p.result);
    } else {
        read_poly(&p, m, freed);
    }
    arena_free(s->arena);
    return m;
}

model *model_parse(arena *a, const char *text, size_t length, const char *path, bool shipped) {
    source *s = source_create(arena_child(a), text, length, path);
    s->shipped = shipped;
    return read_source(a, s, NULL);
}

model *model_parse_freeing(arena *a, const char *text, size_t length, const char *path,
                           freed_numbers *freed) {
    return read_source(a, source_create(arena_child(a), text, length, path), freed);
}

void model_load_start(model *m, const char *path) {
    arena *kept = m->graph->arena, *scratch = arena_child(kept);
    source *file = source_read(scratch, path);
    if (!file)
        arena_fail(kept, LOCKSTEP_BAD_INPUT, "cannot read '%s': %s", path, strerror(errno));
    if (starts_with_count(file))
        m->start = bertini_read_start(kept, m, file);
    else
        start_read(kept, m, file);
    m->start_file = NULL;
    arena_free(scratch);
}
