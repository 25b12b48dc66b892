/* Checks that start roots are roots, as far as their digits can show.
 *
 * Beside each value goes a bound on how far it moves when every input moves in its sixth digit. An
 * equation whose value is larger than that bound cannot be zero nearby. */
#include "compiler/codegen/evaluate.h"
#include "compiler/front/lowering.h"

#include <math.h>

/* The error allowed in each input, which covers a root that was printed to six digits. */
static const double RELATIVE_ERROR = 2e-5, ABSOLUTE_ERROR = 2e-6;
static const double MOST_WORK = 1e8; /* operations; past it, an even sample of roots is checked */

typedef struct ball {
    double re, im, radius;
} ball;

static double size_of(ball z) {
    return fabs(z.re) + fabs(z.im);
}

static ball around(double complex z, double errors) {
    ball b = {creal(z), cimag(z), 0};
    b.radius = errors * (RELATIVE_ERROR * size_of(b) + ABSOLUTE_ERROR);
    return b;
}

static ball reciprocal(ball a) {
    ball result = around(1 / __builtin_complex(a.re, a.im), 0);
    result.radius = a.radius * size_of(result) * size_of(result);
    return result;
}

static inline ball step(operation op, ball a, ball b) {
    switch (op) {
    case OP_ADD: return (ball){a.re + b.re, a.im + b.im, a.radius + b.radius};
    case OP_SUB: return (ball){a.re - b.re, a.im - b.im, a.radius + b.radius};
    case OP_NEG: return (ball){-a.re, -a.im, a.radius};
    case OP_INV: return reciprocal(a);
    default:
        return (ball){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re,
                      size_of(a) * b.radius + (size_of(b) + b.radius) * a.radius};
    }
}

/* Fills in the nodes that are free of unknowns. */
static void evaluate_fixed(arena *a, const graph *g, ball *balls, const node *list, int count,
                           const double complex *parameters) {
    if (count == 0)
        return;
    const program *p = program_build(a, g, list, count);
    double complex *values = NEW(a, double complex, count);
    evaluate_double(p, values, NULL, parameters, NULL, NEW(a, double complex, p->slot_count));
    for (int i = 0; i < count; i++) {
        const vertex *v = &g->nodes[list[i]];
        ball *b = &balls[list[i]];
        *b = around(values[i], v->op == OP_INPUT);
        if (v->uses && v->op != OP_INPUT)
            b->radius = v->op >= OP_EXP ? (1 + size_of(*b)) * balls[v->a].radius
                                        : step(v->op, balls[v->a], balls[v->b]).radius;
    }
}

void start_check(source *s, const model *m, const start_set *start, const int *offsets,
                 const char *cure) {
    if (start->count == 0)
        return;
    arena *a = arena_child(s->arena);
    const graph *g = m->graph;
    node *values = NEW(a, node, m->equation_count);
    for (int k = 0; k < m->equation_count; k++)
        values[k] = m->equations[k].value;
    int reached, fixed_count = 0, moving_count = 0;
    node *moving = graph_reach(a, g, values, m->equation_count, &reached);
    node *fixed = NEW(a, node, reached);
    for (int i = 0; i < reached; i++)
        if (g->nodes[moving[i]].uses & USES(BANK_UNKNOWN))
            moving[moving_count++] = moving[i];
        else
            fixed[fixed_count++] = moving[i];
    ball *balls = NEW(a, ball, g->count + 1) + 1;
    evaluate_fixed(a, g, balls, fixed, fixed_count, start->parameters);

    int stride = 1 + (int)((double)start->count * (moving_count + m->equation_count) / MOST_WORK);
    for (int r = 0; r < start->count; r += stride) {
        const double complex *root = start->roots + (size_t)r * m->unknown_count;
        for (int i = 0; i < moving_count; i++) {
            const vertex *v = &g->nodes[moving[i]];
            balls[moving[i]] = v->op == OP_INPUT ? around(root[v->index], 1)
                                                 : step(v->op, balls[v->a], balls[v->b]);
        }
        for (int k = 0; k < m->equation_count; k++) {
            ball f = balls[values[k]];
            if (!isfinite(size_of(f)) || size_of(f) > f.radius)
                source_fail(s, offsets[r],
                            "this is not a root: the equation at %s is off by %.2g here; %s",
                            m->equations[k].place, hypot(f.re, f.im), cure);
        }
    }
    arena_free(a);
}
