/* Lowers a PHCpack system. It declares nothing: unknowns come in the order of first appearance. */
#include "compiler/front/lowering.h"
#include "support/text.h"

enum { MOST_NAMED = 30 };

static void declare_names(lowering *l, const syntax *s) {
    if (s->kind == SYNTAX_NAME && !lower_find(l, s, s->text))
        lower_define(l, s, (indexed_name){.name = s->text},
                     quantity_of(lower_add_unknown(l, s, s->text)));
    SYNTAX_CHILDREN (child, s)
        declare_names(l, child);
}

static _Noreturn void miscounted(lowering *l, const syntax *count, long declared) {
    const model *m = l->model;
    text names = {.arena = l->arena};
    text_print(&names, "%s", m->unknown_count ? "" : "none");
    for (int i = 0; i < m->unknown_count && i < MOST_NAMED; i++)
        text_print(&names, "%s%.40s", i ? ", " : "", m->unknowns[i].name);
    lower_fail(
        l, count,
        "the first line promises %ld unknown%s, but there %s %d (%s%s); mend a misspelt name, "
        "or give the number of unknowns after that of the equations",
        declared, declared == 1 ? "" : "s", m->unknown_count == 1 ? "is" : "are", m->unknown_count,
        names.data, m->unknown_count > MOST_NAMED ? ", ..." : "");
}

void lower_phc(lowering *l, const syntax *file) {
    const syntax *counts = file->first, *polynomials = file->last;
    long equations =
        lower_integer(l, counts->first, "the number of equations", 1, MODEL_MAX_EQUATIONS);
    long unknowns = lower_integer(l, counts->last, "the number of unknowns", 1, MODEL_MAX_UNKNOWNS);
    if (polynomials->count < equations)
        lower_fail(
            l, counts,
            "the first line promises %ld polynomials, but the file has %d; each ends with ';'",
            equations, polynomials->count);
    declare_names(l, polynomials);
    if (l->model->unknown_count != unknowns)
        miscounted(l, counts->last, unknowns);
    SYNTAX_CHILDREN (polynomial, polynomials)
        lower_add_equation(l, polynomial, lower_scalar(l, polynomial));
    lower_finish(l, file);
}
