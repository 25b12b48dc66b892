/* Hands each statement of a .poly file to its pass, if it stands where it may. */
#include "compiler/front/lowering.h"
#include "support/text.h"

#include <string.h>

static void check_setting(lowering *l, const syntax *s) {
    bool anywhere = s->kind == SYNTAX_BLOCK || s->kind == SYNTAX_EACH || s->kind == SYNTAX_LET;
    bool of_linkage = s->kind >= SYNTAX_FRAME;
    if (s->kind == SYNTAX_ROOT)
        lower_fail(l, s, "'root' belongs inside 'start { ... }'");
    if (of_linkage && !l->linkage)
        lower_fail(l, s, "this statement belongs inside 'linkage { ... }'");
    if (l->linkage && !of_linkage && !anywhere)
        lower_fail(l, s, "this statement belongs outside the linkage block");
    bool once = s->kind == SYNTAX_TASK || s->kind == SYNTAX_START || s->kind == SYNTAX_LINKAGE ||
                s->kind == SYNTAX_EXPECT || s->kind == SYNTAX_MEASURE ||
                s->kind == SYNTAX_REQUIRE || s->kind == SYNTAX_FIX;
    if (once && l->loops)
        lower_fail(l, s, "this statement cannot be in a loop");
}

static void expect(lowering *l, const syntax *s) {
    if (l->model->expected)
        lower_fail(l, s, "the number of roots is already declared");
    l->model->expected = (uint64_t)lower_integer(l, s->first, "the number of roots", 1, INT32_MAX);
}

/* The roots are read last, when every name and equation is known. */
static void note_start(lowering *l, const syntax *s) {
    if (l->start)
        lower_fail(l, s, "there is a start block already, at %s; keep one",
                   lower_place(l, l->start));
    l->start = s;
}

bool lower_finds_equations(const syntax *s) {
    bool found = s->kind == SYNTAX_VARIABLES || s->kind == SYNTAX_EQUATIONS;
    if (s->kind == SYNTAX_BLOCK || s->kind == SYNTAX_EACH)
        SYNTAX_CHILDREN (child, s)
            found = found || lower_finds_equations(child);
    return found;
}

const char *lower_statement_text(lowering *l, const syntax *s) {
    text line = {.arena = lower_kept(l)};
    for (const char *at = l->source->text + s->offset; *at && *at != ';';) {
        const size_t word = strcspn(at, "; \t\n#");
        if (word)
            text_print(&line, "%s%.*s", line.length ? " " : "", (int)word, at);
        at += word ? word : *at == '#' ? strcspn(at, "\n") : 1;
    }
    return line.data;
}

void lower_statement(lowering *l, const syntax *s, void *unused) {
    lower_spend(l, s, 1);
    check_setting(l, s);
    bool needs_units =
        s->kind == SYNTAX_EXCLUDE || s->kind == SYNTAX_SYMMETRY || s->kind == SYNTAX_COGNATE;
    if (needs_units && l->model->angle_count && !l->surveyed)
        return;
    bool shapes_roots = s->kind == SYNTAX_EQUATIONS || s->kind == SYNTAX_EXCLUDE ||
                        (s->kind == SYNTAX_LET && !l->linkage);
    l->rounded = shapes_roots ? &l->model->rounded : NULL;
    switch (s->kind) {
    case SYNTAX_BLOCK:
        SYNTAX_CHILDREN (statement, s)
            lower_statement(l, statement, unused);
        break;
    case SYNTAX_EACH: lower_each(l, s, lower_statement, unused); break;
    case SYNTAX_VARIABLES: lower_variables(l, s); break;
    case SYNTAX_PARAMETERS: lower_parameters(l, s); break;
    case SYNTAX_EQUATIONS: lower_equations(l, s); break;
    case SYNTAX_LET: lower_let(l, s); break;
    case SYNTAX_GIVEN:
    case SYNTAX_SPARE: lower_given(l, s); break;
    case SYNTAX_PHYSICAL: lower_physical(l, s); break;
    case SYNTAX_TASK: lower_task(l, s); break;
    case SYNTAX_EXCLUDE: lower_exclude(l, s); break;
    case SYNTAX_SYMMETRY:
    case SYNTAX_COGNATE: lower_symmetry(l, s); break;
    case SYNTAX_IMPLIED: lower_implied(l, s); break;
    case SYNTAX_GROUP: lower_group(l, s); break;
    case SYNTAX_EXPECT: expect(l, s); break;
    case SYNTAX_FIX: *APPEND(l->arena, l->fixes, l->fix_count) = s; break;
    case SYNTAX_START: note_start(l, s); break;
    case SYNTAX_LINKAGE: lower_linkage(l, s); break;
    default: lower_linkage_statement(l, s); break;
    }
    l->rounded = NULL;
}
