/* Prints generic parameters and their roots as a `start` block. */
#include "runtime/start/start.h"

#include "support/text.h"

#include <math.h>
#include <string.h>

enum { ROOTS_PER_PAGE = 256 };

/* Seventeen digits read back exactly. */
static void print_value(text *t, const char *name, double complex value, bool first) {
    text_print(t, "%s %s = %.17g %c %.17g*I", first ? "" : ",", name, creal(value) + 0.0,
               cimag(value) < 0 ? '-' : '+', fabs(cimag(value)));
}

/* Printing a large block takes about as long as a GPU takes to find it, so threads share that. */
typedef struct block_pages {
    const model *model;
    const start_set *set;
    char **texts; /* from text_export, each with ROOTS_PER_PAGE roots */
    size_t count;
} block_pages;

static void print_page(arena *a, void *context, size_t page) {
    const block_pages *p = context;
    size_t n = (size_t)p->model->unknown_count, first = page * ROOTS_PER_PAGE;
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
    for (size_t k = 0; k < p->count; k++)
        lockstep_free(p->texts[k]);
}

char *start_block_print(arena *a, const model *m, const generic_roots *found, int threads) {
    text block = {.arena = a}, *t = &block;
    text_print(t, "# %s.\nstart {\n  parameters", found->origin);
    for (int j = 0; j < m->parameter_count; j++)
        print_value(t, m->parameters[j].name, found->set.parameters[j], !j);
    text_print(t, ";\n");
    arena *scratch = arena_child(a);
    size_t count = ((size_t)found->set.count + ROOTS_PER_PAGE - 1) / ROOTS_PER_PAGE;
    block_pages *p = NEW(scratch, block_pages, 1);
    *p = (block_pages){m, &found->set, NEW(scratch, char *, count), count};
    arena_defer(scratch, free_pages, p);
    parallel_for(scratch, threads, count, print_page, p);
    for (size_t k = 0; k < count; k++)
        text_append(t, p->texts[k], strlen(p->texts[k]));
    arena_free(scratch);
    text_print(t, "}\n");
    return text_export(t);
}
