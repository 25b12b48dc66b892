/* Writes generic parameters and their roots, as a `start` block or in the binary form. */
#include "runtime/start/search.h"

#include "grammar/syntax.h"
#include "runtime/start/start_file.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

/* Only so many pages are held at once, since a large block is three times the size of its roots. */
enum { ROOTS_PER_PAGE = 256, PAGES_AT_ONCE = 64 };

static void put(arena *a, const lockstep_start_output *sink, const void *data, size_t length) {
    if (!sink->write(sink->context, data, length))
        arena_fail(a, LOCKSTEP_CANCELLED, "cancelled");
}

/* Seventeen digits read back exactly. */
static void print_value(text *t, const char *name, double complex value, bool first) {
    text_print(t, "%s %s = %.17g %c %.17g*I", first ? "" : ",", name, creal(value) + 0.0,
               cimag(value) < 0 ? '-' : '+', fabs(cimag(value)));
}

/* Printing a large block takes about as long as a GPU takes to find it, so threads share that. */
typedef struct block_pages {
    const model *model;
    const start_set *set;
    size_t first;               /* the first page's first root */
    char *texts[PAGES_AT_ONCE]; /* from text_export, each with ROOTS_PER_PAGE roots */
} block_pages;

static void print_page(arena *a, void *context, size_t page) {
    block_pages *p = context;
    size_t n = (size_t)p->model->unknown_count, first = p->first + page * ROOTS_PER_PAGE;
    text t = {.arena = a};
    for (size_t k = first; k < (size_t)p->set->count && k < first + ROOTS_PER_PAGE; k++) {
        text_print(&t, "  root");
        for (size_t i = 0; i < n; i++)
            print_value(&t, p->model->unknowns[i].name, p->set->roots[k * n + i], !i);
        text_print(&t, ";\n");
    }
    p->texts[page] = text_export(&t);
}

static void free_pages(void *object) {
    const block_pages *p = object;
    for (size_t k = 0; k < PAGES_AT_ONCE; k++)
        lockstep_free(p->texts[k]);
}

void start_write_block(arena *a, engine *e, const model *m, const generic_roots *found,
                       const lockstep_start_output *sink) {
    if ((found->set.count + 1.0) * (m->unknown_count + 1) > SYNTAX_MAX_NODES)
        engine_note(e, true, "so large a block cannot be read back, as the binary form can");
    else if (found->missing && found->estimate.sampled)
        engine_note(e, true,
                    "a block does not record that it lacks roots, as the binary form does");
    text head = {.arena = a};
    text_print(&head, "# %s.\nstart {\n  parameters", found->origin);
    for (int j = 0; j < m->parameter_count; j++)
        print_value(&head, m->parameters[j].name, found->set.parameters[j], !j);
    text_print(&head, ";\n");
    put(a, sink, head.data, head.length);
    for (size_t first = 0; first < (size_t)found->set.count;) {
        arena *scratch = arena_child(a);
        size_t count = ((size_t)found->set.count - first + ROOTS_PER_PAGE - 1) / ROOTS_PER_PAGE;
        count = count < PAGES_AT_ONCE ? count : PAGES_AT_ONCE;
        block_pages *p = NEW(scratch, block_pages, 1);
        *p = (block_pages){m, &found->set, .first = first};
        arena_defer(scratch, free_pages, p);
        parallel_for(scratch, engine_options(e)->threads, count, print_page, p);
        for (size_t k = 0; k < count; k++)
            put(a, sink, p->texts[k], strlen(p->texts[k]));
        arena_free(scratch);
        first += count * ROOTS_PER_PAGE;
    }
    put(a, sink, "}\n", 2);
}

void start_write_binary(arena *a, engine *e, const model *m, const family *f,
                        const generic_roots *found, const lockstep_start_output *sink) {
    start_file file = {f->unknowns, f->parameters, .set = found->set};
    /* Roots that no search reported on get no digest, and so are verified when they are read. */
    if (found->report) {
        file.report = *found->report;
        file.report.basis = found->basis;
        file.report.missing = found->missing;
        start_family_digest(a, file.family, m, f);
    }
    bytes pieces[START_FILE_PIECES];
    start_file_pieces(a, pieces, &file, engine_options(e)->threads);
    for (int k = 0; k < START_FILE_PIECES; k++)
        put(a, sink, pieces[k].data, pieces[k].length);
}
