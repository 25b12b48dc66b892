/* lockstep_start: generic parameters and their roots, as a `start` block. */
#include "runtime/api/solver.h"
#include "runtime/job/host.h"
#include "runtime/job/solver.h"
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
typedef struct pages {
    const model *model;
    const start_set *set;
    char **texts; /* from text_export, each with ROOTS_PER_PAGE roots */
    size_t count;
} pages;

static void print_page(arena *a, void *context, size_t page) {
    const pages *p = context;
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
    const pages *p = object;
    for (size_t k = 0; k < p->count; k++)
        lockstep_free(p->texts[k]);
}

static void print_block(text *t, const model *m, const generic_roots *found, int threads) {
    text_print(t, "# %s.\nstart {\n  parameters", found->origin);
    for (int j = 0; j < m->parameter_count; j++)
        print_value(t, m->parameters[j].name, found->set.parameters[j], !j);
    text_print(t, ";\n");
    arena *scratch = arena_child(t->arena);
    size_t count = ((size_t)found->set.count + ROOTS_PER_PAGE - 1) / ROOTS_PER_PAGE;
    pages *p = NEW(scratch, pages, 1);
    *p = (pages){m, &found->set, NEW(scratch, char *, count), count};
    arena_defer(scratch, free_pages, p);
    parallel_for(scratch, threads, count, print_page, p);
    for (size_t k = 0; k < count; k++)
        text_append(t, p->texts[k], strlen(p->texts[k]));
    arena_free(scratch);
    text_print(t, "}\n");
}

static void find_and_print(solver_core *solver, void *context) {
    arena *a = solver->call;
    const model *m = solver->model;
    if (!m->parameter_count)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s has no parameters, so it needs no start roots: `lockstep solve` solves it",
                   m->name);
    const generic_roots found =
        m->start.count
            ? start_roots_anew(a, solver->engine, m, solver_family(solver), host_solve_ab_initio)
            : *solver_start(solver);
    if (!found.set.count)
        arena_fail(a, LOCKSTEP_FAILED,
                   "generic instances of %s have no regular roots, so there is no start block: "
                   "`lockstep solve` solves each instance directly",
                   m->name);
    if (found.degenerate)
        engine_note(solver->engine, true,
                    "the block holds only the regular generic roots, so solving with it may miss "
                    "roots that solving without it finds");
    text block = {.arena = a};
    print_block(&block, m, &found, engine_options(solver->engine)->threads);
    *(char **)context = text_export(&block);
}

lockstep_status lockstep_start(lockstep_solver *solver, char **result, lockstep_error *error) {
    *result = NULL;
    return solver_call(solver, find_and_print, (void *)result, error);
}
