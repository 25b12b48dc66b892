/* lockstep_start: generic parameters and their roots, as a `start` block. */
#include "runtime/solver.h"
#include "support/text.h"

#include <math.h>

/* Seventeen digits read back exactly. */
static void print_value(text *t, const char *name, double complex value, bool first) {
    text_print(t, "%s %s = %.17g %c %.17g*I", first ? "" : ",", name, creal(value) + 0.0,
               cimag(value) < 0 ? '-' : '+', fabs(cimag(value)));
}

static void print_block(text *t, const model *m, const generic_roots *found) {
    text_print(t, "# %s.\nstart {\n  parameters", found->origin);
    for (int j = 0; j < m->parameter_count; j++)
        print_value(t, m->parameters[j].name, found->set.parameters[j], !j);
    text_print(t, ";\n");
    const double complex *value = found->set.roots;
    for (int k = 0; k < found->set.count; k++) {
        text_print(t, "  root");
        for (int i = 0; i < m->unknown_count; i++)
            print_value(t, m->unknowns[i].name, *value++, !i);
        text_print(t, ";\n");
    }
    text_print(t, "}\n");
}

static void find_and_print(lockstep_solver *solver, void *context) {
    arena *a = solver->call;
    const model *m = solver->model;
    if (!m->parameter_count)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s has no parameters, so it needs no start roots: `lockstep solve` solves it",
                   m->name);
    const generic_roots found = m->start.count
                                    ? start_roots_anew(a, solver->engine, m, solver_family(solver))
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
    print_block(&block, m, &found);
    *(char **)context = text_export(&block);
}

lockstep_status lockstep_start(lockstep_solver *solver, char **result, lockstep_error *error) {
    *result = NULL;
    return solver_call(solver, find_and_print, (void *)result, error);
}
