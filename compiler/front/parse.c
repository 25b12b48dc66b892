/* From a file's text to its model. */
#include "compiler/front/lowering.h"

#include <errno.h>
#include <string.h>

/* The file's name without its folder and its last extension. */
static const char *name_of(arena *a, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    return arena_format(a, "%.*s", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)),
                        name);
}

static void read_poly(parsing *p, model *m) {
    poly_read(p);
    lowering *l = lower_create(p, m, m->graph);
    lower_statement(l, p->result, NULL);
    lower_finish(l, p->result);
    if (l->start)
        m->start = lower_start(l, l->start);
    const char *text = p->source->text;
    m->source = arena_format(lower_kept(l), "%.*s%s", p->start_begin, text, text + p->start_end);
}

static model *read_source(arena *a, source *s) {
    model *m = NEW(a, model, 1);
    m->graph = graph_create(a);
    m->name = name_of(a, s->path);
    parsing p = {.source = s, .arena = s->arena};
    read_poly(&p, m);
    arena_free(s->arena);
    return m;
}

model *model_parse(arena *a, const char *text, size_t length, const char *path, bool shipped) {
    source *s = source_create(arena_child(a), text, length, path);
    s->shipped = shipped;
    return read_source(a, s);
}

model *model_read(arena *a, const char *path) {
    source *s = source_read(arena_child(a), path);
    return s ? read_source(a, s) : NULL;
}

void model_load_start(model *m, const char *path) {
    arena *kept = m->graph->arena, *scratch = arena_child(kept);
    source *file = source_read(scratch, path);
    if (!file)
        arena_fail(kept, LOCKSTEP_BAD_INPUT, "cannot read '%s': %s", path, strerror(errno));
    m->start = start_read(kept, m, file);
    arena_free(scratch);
}
