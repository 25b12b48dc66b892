/* What every pass of the front end needs: its state, its messages and its limit on work. */
#include "compiler/front/lowering.h"

#include <stdio.h>

static void release(void *object) {
    rational *work = object;
    mpq_clears(work->re, work->im, NULL);
}

lowering *lower_create(const parsing *p, model *m, graph *g) {
    lowering *l = NEW(p->arena, lowering, 1);
    *l = (lowering){.arena = p->arena,
                    .source = p->source,
                    .model = m,
                    .graph = g,
                    .work = NEW(p->arena, rational, 1),
                    .constants = constant_table_create(p->arena, g, NULL),
                    /* The limit grows with the file, so that only what loops and functions expand
                       to can exhaust it. */
                    .steps_left = LOWER_MAX_STEPS + 3L * p->node_count + p->source->length / 8};
    mpq_inits(l->work->re, l->work->im, NULL);
    arena_defer(l->arena, release, l->work);
    return l;
}

void lower_fail(const lowering *l, const syntax *at, const char *format, ...) {
    va_list values;
    va_start(values, format);
    source_vfail(l->source, at->offset, format, values);
}

const char *lower_place(const lowering *l, const syntax *at) {
    return source_place(lower_kept(l), l->source, at->offset);
}

void lower_warn(lowering *l, const syntax *at, const char *format, ...) {
    enum { MOST_WARNINGS = 100 };
    model *m = l->model;
    if (m->warning_count == MOST_WARNINGS)
        return;
    char message[1024];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    const char *warning = arena_format(lower_kept(l), "%s: %s", lower_place(l, at), message);
    *APPEND(lower_kept(l), m->warnings, m->warning_count) = warning;
}

void lower_spend(lowering *l, const syntax *at, long steps) {
    l->steps_left -= steps;
    if (l->steps_left < 0)
        lower_fail(
            l, at,
            "expanding the loops, functions and long numbers takes more than the limit of %d "
            "steps",
            LOWER_MAX_STEPS);
}
