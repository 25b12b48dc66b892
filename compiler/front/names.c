/* Names and what they stand for. Each indexed name, such as T[2], is a symbol of its own. */
#include "compiler/front/lowering.h"
#include "support/random.h"

#include <string.h>

enum { MAX_INDICES = 8, MOST_SUGGESTIONS = 50000 };

/* ---- The table ---- */

static symbol **slot_of(const lowering *l, const char *name) {
    size_t slot = random_stream(0, name).counter * 0x9e3779b97f4a7c15U >> 32;
    for (;; slot++) {
        symbol **entry = &l->table[slot & (l->table_size - 1)];
        if (!*entry || strcmp((*entry)->name, name) == 0)
            return entry;
    }
}

static symbol *insert(lowering *l, symbol s) {
    if (2 * ++l->symbol_count > l->table_size) {
        symbol **old = l->table;
        size_t old_size = l->table_size;
        l->table_size = old_size ? 4 * old_size : 64;
        l->table = NEW(l->arena, symbol *, l->table_size);
        for (size_t i = 0; i < old_size; i++)
            if (old[i])
                *slot_of(l, old[i]->name) = old[i];
    }
    return *slot_of(l, s.name) = COPY(l->arena, &s, 1);
}

static symbol *find_global(const lowering *l, const char *name) {
    return l->table ? *slot_of(l, name) : NULL;
}

symbol *lower_find(lowering *l, const syntax *at, const char *name) {
    long passed = 0;
    symbol *s = l->locals;
    for (; s && strcmp(s->name, name) != 0; s = s->outer)
        passed++;
    lower_spend(l, at, passed / 16);
    return s ? s : find_global(l, name);
}

/* ---- Defining ---- */

static _Noreturn void taken(lowering *l, const syntax *at, const symbol *s) {
    if (s->declared == at)
        lower_fail(l, at, "'%s' is declared twice; in a loop, give it the loop's index", s->name);
    lower_fail(l, at, "'%s' is already declared, at %s; choose another name", s->name,
               source_place(l->arena, l->source, s->declared->offset));
}

static void note_stem(lowering *l, const syntax *at, indexed_name name) {
    symbol *stem = lower_find(l, at, name.stem);
    if (!stem)
        stem = insert(l, (symbol){.name = name.stem,
                                  .declared = at,
                                  .index_count = name.index_count,
                                  .least = name.first_index,
                                  .greatest = name.first_index});
    if (stem->index_count == 0)
        taken(l, at, stem);
    if (stem->index_count != name.index_count)
        lower_fail(l, at, "'%s' has %d %s elsewhere", name.stem, stem->index_count,
                   stem->index_count == 1 ? "index" : "indices");
    stem->least = name.first_index < stem->least ? name.first_index : stem->least;
    stem->greatest = name.first_index > stem->greatest ? name.first_index : stem->greatest;
}

symbol *lower_define(lowering *l, const syntax *at, indexed_name name, quantity value) {
    const symbol *earlier = lower_find(l, at, name.name);
    if (earlier)
        taken(l, at, earlier);
    if (name.index_count)
        note_stem(l, at, name);
    return insert(l, (symbol){.name = name.name, .declared = at, .value = value});
}

symbol *lower_define_local(lowering *l, const syntax *name, quantity value) {
    symbol s = {.name = name->text, .declared = name, .value = value, .outer = l->locals};
    return l->locals = COPY(l->arena, &s, 1);
}

/* ---- Spelling ---- */

static void require_name(lowering *l, const syntax *s) {
    if (s->kind == SYNTAX_I || s->kind == SYNTAX_PI)
        lower_fail(l, s, "'%s' is reserved; choose another name", s->text);
    if (s->kind != SYNTAX_NAME)
        lower_fail(l, s, "expected a name here, such as x or T[2]");
}

static char *put_integer(char *out, long value) {
    if (value < 0) {
        *out++ = '-';
        value = -value;
    }
    if (value >= 10)
        out = put_integer(out, value / 10);
    *out++ = (char)('0' + value % 10);
    return out;
}

static indexed_name spell_indexed(lowering *l, const char *stem, const long *indices, int count) {
    char *name = NEW(l->arena, char, strlen(stem) + 9 * (size_t)count + 2),
         *out = stpcpy(name, stem);
    for (int i = 0; i < count; i++) {
        *out++ = i ? ',' : '[';
        out = put_integer(out, indices[i]);
    }
    *out = ']';
    return (indexed_name){name, stem, count, indices[0]};
}

static long index_value(lowering *l, const syntax *s) {
    return lower_integer(l, s, "an index", -LOWER_MAX_INDEX, LOWER_MAX_INDEX);
}

indexed_name *lower_spell(lowering *l, const syntax *s, int *count) {
    const syntax *stem = s->kind == SYNTAX_INDEX ? s->first : s;
    require_name(l, stem);
    *count = 1;
    if (s == stem)
        return COPY(l->arena, (&(indexed_name){.name = s->text, .stem = s->text}), 1);
    if (s->count - 1 > MAX_INDICES)
        lower_fail(l, s, "a name has at most %d indices", MAX_INDICES);

    long first[MAX_INDICES] = {0}, last[MAX_INDICES], now[MAX_INDICES], total = 1;
    int used = 0;
    for (const syntax *index = stem->next; index; index = index->next, used++) {
        bool range = index->kind == SYNTAX_RANGE;
        now[used] = first[used] = index_value(l, range ? index->first : index);
        last[used] = range ? index_value(l, index->last) : first[used];
        total *= last[used] < first[used] ? 0 : last[used] - first[used] + 1;
        lower_spend(l, s, range ? 2 * total : 1);
    }
    *count = (int)total;
    indexed_name *names = NEW(l->arena, indexed_name, total);
    for (long i = 0; i < total; i++) {
        names[i] = spell_indexed(l, stem->text, now, used);
        for (int k = used - 1; k >= 0 && ++now[k] > last[k]; k--)
            now[k] = first[k];
    }
    return names;
}

const char *lower_spell_one(lowering *l, const syntax *s) {
    if (s->kind == SYNTAX_CALL && s->count == 2)
        return arena_format(l->arena, "%s(%s)", s->first->text, lower_spell_one(l, s->last));
    int count;
    const indexed_name *names = lower_spell(l, s->kind == SYNTAX_PRIME ? s->first : s, &count);
    if (count != 1)
        lower_fail(l, s, "expected one name here, not a range of them");
    return s->kind == SYNTAX_PRIME ? arena_format(l->arena, "%s'", names->name) : names->name;
}

/* ---- Using ---- */

static _Noreturn void undeclared(lowering *l, const syntax *at, indexed_name name) {
    const symbol *stem = name.index_count ? lower_find(l, at, name.stem) : NULL;
    if (stem && stem->index_count != name.index_count)
        lower_fail(l, at, "'%s' takes %d %s, not %d", name.stem, stem->index_count,
                   stem->index_count == 1 ? "index" : "indices", name.index_count);
    if (stem)
        lower_fail(l, at, "'%s' is not declared; the %sindex of '%s' runs from %ld to %ld",
                   name.name, stem->index_count > 1 ? "first " : "", name.stem, stem->least,
                   stem->greatest);
    if (strcmp(name.stem, "E") == 0)
        lower_fail(l, at, "'E' is not declared; declare it, or write exp(1) for Euler's number");
    suggestion near = {.written = name.stem};
    for (const symbol *s = l->locals; s; s = s->outer)
        suggestion_offer(&near, s->name);
    for (size_t i = 0; i < l->table_size && i < MOST_SUGGESTIONS; i++)
        if (l->table[i])
            suggestion_offer(&near, l->table[i]->name);
    suggestion_offer(&near, "I");
    suggestion_offer(&near, l->imported ? "Pi" : "pi");
    if (near.best)
        lower_fail(l, at, "'%s' is not declared; did you mean '%s'?", name.stem, near.best);
    if (!l->model)
        lower_fail(l, at, "expected a number, not the name '%s'", name.stem);
    lower_fail(l, at, "'%s' is not declared; %s", name.stem,
               l->imported ? "declare it, or give it a value, before this line"
                           : "name it in 'variables', 'parameters' or 'let' before this line");
}

/* A stem stands for the vector of all its names. */
static quantity whole_family(lowering *l, const syntax *at, const symbol *stem) {
    if (stem->index_count > 1)
        lower_fail(l, at, "'%s' needs its %d indices", stem->name, stem->index_count);
    quantity all = lower_vector(l, at, (int)(stem->greatest - stem->least + 1));
    for (long i = stem->least; i <= stem->greatest; i++) {
        quantity one = lower_lookup(l, at, spell_indexed(l, stem->name, &i, 1));
        if (one.items)
            lower_fail(l, at, "'%s' holds vectors, and needs an index", stem->name);
        all.items[i - stem->least] = one.scalar;
    }
    return all;
}

quantity lower_lookup(lowering *l, const syntax *at, indexed_name name) {
    const symbol *s = lower_find(l, at, name.name);
    if (!s)
        undeclared(l, at, name);
    if (s->definition)
        lower_fail(l, at, "'%s' is a function; give it its arguments", s->name);
    if (s->value.scalar == NODE_NONE)
        lower_fail(l, at, "'%s' has no value yet; assign it before this line", s->name);
    return s->index_count ? whole_family(l, at, s) : s->value;
}

const char *lower_input_name(const lowering *l, node input) {
    const vertex *v = &l->graph->nodes[input];
    const model *m = l->model;
    if (v->bank != BANK_REAL)
        return v->bank == BANK_UNKNOWN ? m->unknowns[v->index].name : m->parameters[v->index].name;
    int cells = m->task.positions * m->task.column_count;
    if (v->index >= cells)
        return m->task.givens[v->index - cells];
    return arena_format(l->arena, "%s[%d]", m->task.columns[v->index % m->task.column_count],
                        v->index / m->task.column_count + 1);
}
