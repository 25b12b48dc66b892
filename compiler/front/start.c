/* Reads start blocks, and the assignments that give one instance. */
#include "compiler/front/lowering.h"
#include "compiler/front/restrict.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* The unknowns or the parameters, and which of them a statement has given so far. */
typedef struct name_checklist {
    const char *noun;
    int count;
    const char **names;
    const model_unknown *unknowns; /* NULL for the parameters */
    bool *given;
    int next; /* names mostly come in order */
} name_checklist;

static name_checklist checklist_of(arena *a, const model *m, bank from) {
    bool unknowns = from == BANK_UNKNOWN;
    name_checklist r = {.noun = unknowns ? "an unknown" : "a parameter",
                        .unknowns = unknowns ? m->unknowns : NULL,
                        .count = unknowns ? m->unknown_count : m->parameter_count};
    r.names = NEW(a, const char *, r.count);
    r.given = NEW(a, bool, r.count);
    for (int i = 0; i < r.count; i++)
        r.names[i] = unknowns ? m->unknowns[i].name : m->parameters[i].name;
    return r;
}

static bool spells(const char *name, const char *text, size_t length) {
    return name && strncmp(name, text, length) == 0 && !name[length];
}

/* An angle's own name claims its cosine and its sine. It gives the cosine's index plus `count`. */
static int claim(lowering *l, const syntax *at, name_checklist *r, const char *name,
                 size_t length) {
    for (int tried = 0; tried < r->count; tried++) {
        int i = r->next;
        r->next = i + 1 < r->count ? i + 1 : 0;
        const bool angle = r->unknowns && spells(r->unknowns[i].angle, name, length);
        if (!angle && !spells(r->names[i], name, length))
            continue;
        if (r->given[i] || r->given[i + angle])
            lower_fail(l, at, "'%.*s' is given twice", (int)length, name);
        r->given[i] = r->given[i + angle] = true;
        return angle ? i + r->count : i;
    }
    suggestion near = {.written = arena_format(l->arena, "%.*s", (int)length, name)};
    for (int i = 0; i < r->count; i++)
        suggestion_offer(&near, r->names[i]);
    if (near.best)
        lower_fail(l, at, "'%s' is not %s; did you mean '%s'?", near.written, r->noun, near.best);
    lower_fail(l, at, "'%.200s' is not %s of this system", near.written, r->noun);
}

static int claim_binding(lowering *l, const syntax *binding, name_checklist *r) {
    const char *name = lower_spell_one(l, binding->first);
    if (binding->count == 1)
        lower_fail(l, binding, "'%s' needs a value, as in %s = 1 + 2*I", name, name);
    return claim(l, binding, r, name, strlen(name));
}

static void require_all(lowering *l, const syntax *at, const name_checklist *r) {
    int missing = 0, first = 0;
    for (int i = r->count - 1; i >= 0; i--)
        if (!r->given[i]) {
            missing++;
            first = i;
        }
    if (missing == 1)
        lower_fail(l, at, "no value is given for '%s'", r->names[first]);
    if (missing)
        lower_fail(l, at, "no value is given for '%s' and %d more", r->names[first], missing - 1);
}

/* ---- Start blocks ---- */

static void store(const name_checklist *r, double complex *values, int claimed,
                  double complex value) {
    const int cosine = claimed - r->count;
    if (cosine < 0)
        values[claimed] = value;
    else
        model_lift_angle(&r->unknowns[cosine], value, &values[cosine], &values[cosine + 1]);
}

/* The scanner has seen that the text is `name = a`, `name = b*I` or `name = a + b*I`. */
static void read_entry(lowering *l, const syntax *entry, name_checklist *r,
                       double complex *values) {
    const char *at = l->source->text + entry->offset;
    int index = claim(l, entry, r, at, strcspn(at, " ="));
    double re = lower_read_double(strchr(at, '=') + 1, &at), im = 0;
    at += *at == ' ';
    if (*at == '*') {
        im = re;
        re = 0;
    } else if (*at == '+' || *at == '-') {
        double sign = *at == '-' ? -1 : 1;
        im = sign * lower_read_double(at + 1, &at);
    }
    if (!isfinite(re) || !isfinite(im))
        lower_fail(l, entry, "this number is too large for double precision");
    store(r, values, index, __builtin_complex(re, im));
}

static void read_values(lowering *l, const syntax *s, name_checklist *r, double complex *values) {
    SYNTAX_CHILDREN (binding, s) {
        if (binding->kind == SYNTAX_ENTRY) {
            read_entry(l, binding, r, values);
            continue;
        }
        int index = claim_binding(l, binding, r);
        store(r, values, index, lower_constant(l, binding->last));
    }
}

static model *owner_of(model *m, const syntax *block) {
    int given = 0;
    SYNTAX_CHILDREN (statement, block)
        given += statement->kind == SYNTAX_PARAMETERS ? statement->count : 0;
    return m->whole && given > m->parameter_count ? m->whole : m;
}

static void read_block(lowering *l, arena *kept, model *m, const syntax *s) {
    m->start = (start_set){0};
    m = owner_of(m, s->first);
    name_checklist unknowns = checklist_of(l->arena, m, BANK_UNKNOWN);
    name_checklist parameters = checklist_of(l->arena, m, BANK_PARAMETER);
    int room = 0;
    SYNTAX_CHILDREN (statement, s->first)
        room += statement->kind == SYNTAX_ROOT && statement->count >= model_answer_count(m);
    /* One more root has room, so that an incomplete one can be read before it is refused. */
    start_set start = {.parameters = NEW(kept, double complex, parameters.count),
                       .roots = NEW(kept, double complex, (room + 1L) * unknowns.count)};
    int *offsets = NEW(l->arena, int, room + 1);
    SYNTAX_CHILDREN (statement, s->first) {
        if (statement->kind == SYNTAX_PARAMETERS && statement->qualifier == QUALIFIER_PLAIN) {
            read_values(l, statement, &parameters, start.parameters);
            continue;
        }
        if (statement->kind != SYNTAX_ROOT)
            lower_fail(l, statement, "a start block holds only 'parameters' and 'root' statements");
        memset(unknowns.given, 0, (size_t)unknowns.count);
        read_values(l, statement, &unknowns, start.roots + (size_t)start.count * unknowns.count);
        require_all(l, statement, &unknowns);
        offsets[start.count++] = statement->offset;
    }
    require_all(l, s, &parameters);
    start_check(l->source, m, &start, offsets,
                "check its digits and the start parameters, or run 'lockstep start' again");
    m->start = start;
}

void start_read(arena *kept, model *m, source *file) {
    parsing p = {.source = file, .arena = file->arena};
    poly_read(&p);
    lowering *l = lower_create(&p, NULL, graph_create(p.arena));
    SYNTAX_CHILDREN (s, p.result) {
        if (s->kind == SYNTAX_START && s->first->kind == SYNTAX_STRING)
            lower_fail(l, s, "this names yet another file; name that one directly");
        if (s->kind == SYNTAX_START) {
            read_block(l, kept, m, s);
            return;
        }
    }
    source_fail(file, 0, "there is no 'start { ... }' block here; 'lockstep start' writes one");
}

void lower_start(lowering *l, model *m, const syntax *s) {
    l->in_start = true;
    if (s->first->kind == SYNTAX_BLOCK) {
        read_block(l, lower_kept(l), m, s);
        return;
    }
    source *file = source_beside(l->source, s->first->text);
    if (!file)
        lower_fail(l, s->first, "cannot read '%.500s': %s", s->first->text, strerror(errno));
    start_read(lower_kept(l), m, file);
}

/* ---- Values for parameters ---- */

typedef struct parameter_values {
    name_checklist names;
    node *values; /* in the lowering's graph */
    bool *rounded;
} parameter_values;

static parameter_values values_for(arena *a, const model *m) {
    return (parameter_values){checklist_of(a, m, BANK_PARAMETER), NEW(a, node, m->parameter_count),
                              NEW(a, bool, m->parameter_count)};
}

static void assign(lowering *l, const syntax *s, parameter_values *v, int index) {
    l->rounded = &v->rounded[index];
    const node value = v->values[index] = lower_scalar(l, s);
    if (l->graph->nodes[value].uses)
        lower_fail(l, s, "this must be a constant");
    if (l->node_info[value].forbidden != NODE_NONE)
        lower_fail(l, s, "this number is too large for double precision");
}

/* As in a = (1, 2, 3), for all the parameters with that stem but for conjugates, in their order. */
static void assign_list(lowering *l, const syntax *binding, parameter_values *v) {
    const char *stem = lower_spell_one(l, binding->first);
    const size_t length = strlen(stem);
    const syntax *item = binding->last->first;
    int count = 0;
    for (int i = 0; i < v->names.count; i++) {
        const char *name = v->names.names[i];
        if (strncmp(name, stem, length) != 0 || name[length] != '[' || strchr(name, '\''))
            continue;
        count++;
        if (item)
            assign(l, item, v, claim(l, binding, &v->names, name, strlen(name)));
        item = item ? item->next : NULL;
    }
    if (!count)
        (void)claim_binding(l, binding, &v->names); /* which fails unless it is a plain parameter */
    if (count != binding->last->count)
        lower_fail(l, binding->last, "this is a list of %d, and '%s' takes %d",
                   binding->last->count, stem, count ? count : 1);
}

/* A planar parameter gives its conjugate a value too, unless the same list does. */
static void read_assignments(lowering *l, const model *m, const syntax *list, parameter_values *v) {
    bool *given = v->names.given;
    SYNTAX_CHILDREN (binding, list) {
        if (binding->count > 1 && binding->last->kind == SYNTAX_LIST)
            assign_list(l, binding, v);
        else
            assign(l, binding->last, v, claim_binding(l, binding, &v->names));
    }
    l->rounded = NULL;
    for (int i = 0; i < m->parameter_count; i++) {
        int twin = m->parameters[i].conjugate;
        if (given[i] || twin < 0 || !given[twin])
            continue;
        v->values[i] = lower_apply(l, list, OP_CONJ, v->values[twin], NODE_NONE);
        v->rounded[i] = v->rounded[twin];
        given[i] = true;
    }
}

static lowering *read_list(parsing *p, arena *a, const char *assignments) {
    *p = (parsing){.source = source_create(a, assignments, strlen(assignments), "parameters"),
                   .arena = a};
    poly_read_values(p);
    return lower_create(p, NULL, graph_create(a));
}

void model_assign(graph *g, node *values, bool *rounded, const model *m, const char *assignments) {
    arena *scratch = arena_child(g->arena);
    parsing p;
    lowering *l = read_list(&p, scratch, assignments);
    parameter_values v = values_for(scratch, m);
    read_assignments(l, m, p.result, &v);
    require_all(l, p.result, &v.names);
    memcpy(rounded, v.rounded, (size_t)m->parameter_count);
    graph_import(g, values, l->graph, v.values, m->parameter_count, NULL);
    arena_free(scratch);
}

void model_check_assignments(arena *a, const model *m, const char *assignments) {
    parsing p;
    lowering *l = read_list(&p, a, assignments);
    if (!p.result->count)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "no parameter is given a value, as in r = 5");
    parameter_values v = values_for(a, m);
    read_assignments(l, m, p.result, &v);
}

model *lower_fixes(lowering *l) {
    const model *whole = l->model;
    arena *kept = lower_kept(l);
    parameter_values v = values_for(l->arena, whole);
    for (int k = 0; k < l->fix_count; k++)
        read_assignments(l, whole, l->fixes[k], &v);
    graph *g = graph_create(kept);
    node *values = NEW(kept, node, whole->parameter_count);
    graph_import(g, values, l->graph, v.values, whole->parameter_count, NULL);
    bool rounded = false;
    for (int i = 0, left = 0; i < whole->parameter_count; i++) {
        values[i] = v.names.given[i] ? values[i] : graph_input(g, BANK_PARAMETER, left++);
        rounded |= v.rounded[i];
    }
    model *m = model_restrict(kept, whole, g, values, v.names.given);
    m->rounded |= rounded;
    return m;
}
