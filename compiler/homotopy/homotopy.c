/* Builds the step of each form of the equations, and keeps the cheapest. */
#include "compiler/homotopy/homotopy.h"

#include "compiler/algebra/derive.h"
#include "compiler/codegen/schedule.h"
#include "compiler/homotopy/eliminate.h"
#include "compiler/homotopy/forms.h"
#include "compiler/homotopy/hoist.h"
#include "compiler/homotopy/host_system.h"
#include "support/random.h"

/* A form's cost is its real operations, plus so many for each coefficient that it loads and for
 * each spill from so many registers. */
enum { LOAD_COST = 2, SPILL_COST = 1, REGISTERS = 96 };

/* Expanding can cost digits, so a rewritten form must be cheaper than the written one by a margin.
 * A form that costs several times the best is not tried again with less hoisting. */
static const double REWRITING_PENALTY = 1.03, HOPELESS_COST_RATIO = 3;

/* The nodes that the trials of forms may build in all, which takes about half a second. Every form
 * fits if one has up to about 20,000. */
enum { TRIAL_NODES = 300000 };

/* The steps that progress is told of: the pivots, a form at each degree, and the three programs. */
enum { PASS_FORMS = 1, PASS_PROGRAMS = PASS_FORMS + 2 * MOST_FORMS, PASSES = PASS_PROGRAMS + 3 };

typedef struct step_builder {
    graph *graph;
    int unknowns;
    const pivot *plan;
    bool scheduling;
    int moving; /* the parameters that are not held */
    const pass_progress *progress;
} step_builder;

static void report(arena *a, const step_builder *b, int done) {
    if (b->progress)
        b->progress->tell(a, b->progress->context, done, PASSES);
}

/* The rows of the Jacobian, each followed by its equation and a second right-hand side. */
static node *augmented(arena *a, const step_builder *b, const node *equations, const node *second) {
    int n = b->unknowns, width = n + RIGHT_SIDES;
    node *jacobian = NEW(a, node, n * n), *rows = NEW(a, node, n * width);
    derive_jacobian(b->graph, jacobian, equations, n, BANK_UNKNOWN, n);
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            rows[i * width + j] = jacobian[i * n + j];
        rows[i * width + n] = equations[i];
        rows[i * width + n + 1] = second[i];
    }
    return rows;
}

static linear_programs linear_of(arena *a, const step_builder *b, const node *rows) {
    int n = b->unknowns, count = n * (n + RIGHT_SIDES);
    linear_programs result = {NULL,
                              b->scheduling ? schedule(a, b->graph, rows, count, NULL, 0)
                                            : program_build(a, b->graph, rows, count),
                              b->graph,
                              rows,
                              b->plan ? COPY(a, b->plan, n) : NULL,
                              NULL};
    if (!b->plan)
        return result;
    elimination e = eliminate_rows(a, b->graph, rows, n, b->plan, NULL);
    result.solved = b->scheduling ? schedule(a, b->graph, e.solutions, RIGHT_SIDES * n,
                                             e.milestones, e.milestone_count)
                                  : program_build(a, b->graph, e.solutions, RIGHT_SIDES * n);
    return result;
}

static linear_programs step_of(arena *a, const step_builder *b, const hoisted *h) {
    node *rates = NEW(a, node, b->unknowns), one = NODE_ONE;
    derive_along(b->graph, rates, h->equations, b->unknowns,
                 (const node *const[BANK_COUNT]){[BANK_REAL] = &one});
    return linear_of(a, b, augmented(a, b, h->equations, rates));
}

static linear_programs polish_of(arena *a, const step_builder *b, const node *equations) {
    graph *g = b->graph;
    node *noise = NEW(a, node, b->unknowns);
    derive_rounding(g, noise, equations, b->unknowns);
    random_state r = random_stream(0, "noise");
    for (int i = 0; i < b->unknowns; i++)
        noise[i] = graph_mul(g, noise[i], graph_double(g, random_phase(&r)));
    return linear_of(a, b, augmented(a, b, equations, noise));
}

/* The planned pivots serve for the affine chart. A multiple of the point itself changes no root,
 * and brings each solution from there into the chart of the last row. */
static const program *solved_in_chart(arena *a, const step_builder *b, const node *rows) {
    graph *g = b->graph;
    const int n = b->unknowns - 1, width = n + RIGHT_SIDES;
    const node *chart = rows + n * (width + 1),
               *x = polynomial_variables(a, g, BANK_UNKNOWN, n + 1);
    node *affine = NEW(a, node, n * width), *solutions = NEW(a, node, RIGHT_SIDES * (n + 1));
    for (int i = 0; i < n; i++)
        for (int j = 0; j < width; j++)
            affine[i * width + j] = rows[i * (width + 1) + j + (j >= n)];
    const elimination e = eliminate_rows(a, g, affine, n, b->plan, NULL);
    node held = NODE_ZERO;
    for (int j = 0; j <= n; j++)
        held = graph_add(g, held, graph_mul(g, chart[j], x[j]));
    for (int side = 0; side < RIGHT_SIDES; side++) {
        const node *solved = e.solutions + side * n;
        node moved = NODE_ZERO;
        for (int j = 0; j < n; j++)
            moved = graph_add(g, moved, graph_mul(g, chart[j], solved[j]));
        const node share = graph_div(g, moved, held);
        for (int j = 0; j <= n; j++)
            solutions[side * (n + 1) + j] =
                graph_sub(g, j < n ? solved[j] : NODE_ZERO, graph_mul(g, share, x[j]));
    }
    return b->scheduling
               ? schedule(a, g, solutions, RIGHT_SIDES * (n + 1), e.milestones, e.milestone_count)
               : program_build(a, g, solutions, RIGHT_SIDES * (n + 1));
}

static linear_programs direct_step_of(arena *a, step_builder b, const family *f,
                                      const node *affine) {
    const int n = b.unknowns++, parameters = f->parameters;
    node *moves = NEW(a, node, parameters);
    node *equations = NEW(a, node, n + 1), *rates = NEW(a, node, n + 1);
    host_system_homogenise(b.graph, equations, affine, host_system_shape(a, f, 1, NULL), NULL,
                           NULL);
    equations[n] = NODE_ZERO;
    for (int k = 0; k < parameters; k++)
        moves[k] = graph_input(b.graph, BANK_PARAMETER, parameters + k);
    derive_along(b.graph, rates, equations, n + 1,
                 (const node *const[BANK_COUNT]){[BANK_PARAMETER] = moves});
    node *rows = augmented(a, &b, equations, rates), *chart = rows + n * (n + 1 + RIGHT_SIDES);
    for (int j = 0; j <= n; j++)
        chart[j] = graph_input(b.graph, BANK_PARAMETER, 2 * parameters + j);
    const program *solved = b.plan ? solved_in_chart(a, &b, rows) : NULL;
    b.plan = NULL;
    return (linear_programs){solved, .rows = linear_of(a, &b, rows).rows};
}

/* Each trial has a graph of its own, so that no form's nodes set the order of another's. */
static double cost_of(arena *a, step_builder b, const equation_form *f, int degree, int *nodes) {
    arena *scratch = arena_child(a);
    const graph *source = b.graph;
    b.graph = graph_create(scratch);
    node *equations = NEW(scratch, node, b.unknowns);
    graph_import(b.graph, equations, source, f->equations, b.unknowns, NULL);
    hoisted h = hoist(scratch, b.graph, equations, b.unknowns, degree, b.moving);
    linear_programs step = step_of(scratch, &b, &h);
    const program *p = linear_fastest(&step);
    double cost = p->operations + LOAD_COST * h.coefficient_count +
                  SPILL_COST * schedule_spills(scratch, p, REGISTERS);
    *nodes = b.graph->count;
    arena_free(scratch);
    return cost;
}

static equation_form cheapest_form(arena *a, const step_builder *b, const node *equations,
                                   int parameters, int *best_degree) {
    int count;
    const equation_form *forms = forms_of(a, b->graph, &count, equations, b->unknowns, parameters);
    equation_form best = forms[0];
    double least = INFINITY;
    for (int k = 0, budget = TRIAL_NODES, nodes = 0; k < count; k++)
        for (int degree = HOIST_MOST_DEGREE; degree >= 1; degree -= HOIST_MOST_DEGREE - 1) {
            if (nodes > budget)
                return best;
            report(a, b, PASS_FORMS + 2 * k + (degree == 1));
            double cost = cost_of(a, *b, &forms[k], degree, &nodes) * (k ? REWRITING_PENALTY : 1);
            budget -= nodes;
            if (cost < least)
                least = cost, best = forms[k], *best_degree = degree;
            if (cost > HOPELESS_COST_RATIO * least)
                break;
        }
    return best;
}

/* All but its entries. The table may gain coefficients. */
static alike_solve *alike_of(arena *a, const step_builder *b, const family *f,
                             const node *equations, const start_set *samples, hoisted *table) {
    const int n = b->unknowns;
    like_blocks *found = like_blocks_find(a, b->graph, equations, n, f->parameters, b->moving);
    if (!found || found->border < 2)
        return NULL;
    node *jacobian = NEW(a, node, n * n);
    derive_jacobian(b->graph, jacobian, equations, n, BANK_UNKNOWN, n);
    const pivot *plan = pivots_plan_alike(a, b->graph, jacobian, n, samples, found);
    if (!plan)
        return NULL;
    const int count = table->coefficient_count;
    hoist_alike(a, b->graph, table, found, f->parameters);
    return COPY(a, (&(alike_solve){b->graph, NULL, found, plan, count}), 1);
}

homotopy *homotopy_create(arena *a, const family *f, const start_set *samples, unsigned disabled,
                          const pass_progress *progress) {
    arena *scratch = arena_child(a);
    int n = f->unknowns, degree = HOIST_MOST_DEGREE;
    step_builder b = {graph_create(scratch),   n,       NULL, !(disabled & LOCKSTEP_NO_SCHEDULING),
                      f->parameters - f->held, progress};
    report(a, &b, 0);
    node *equations = NEW(scratch, node, n);
    graph_import(b.graph, equations, f->graph, f->equations, n, NULL);
    if (samples && samples->count && !(disabled & LOCKSTEP_NO_SPARSE_LU)) {
        node *jacobian = NEW(scratch, node, n * n);
        derive_jacobian(b.graph, jacobian, equations, n, BANK_UNKNOWN, n);
        b.plan = pivots_plan(scratch, b.graph, jacobian, n, samples);
    }
    equation_form best = disabled & LOCKSTEP_NO_FACTORING
                             ? (equation_form){"as written", equations}
                             : cheapest_form(scratch, &b, equations, f->parameters, &degree);

    report(a, &b, PASS_PROGRAMS);
    const graph *source = b.graph;
    b.graph = graph_create(a);
    graph_import(b.graph, equations, source, best.equations, n, NULL);
    hoisted table = hoist(scratch, b.graph, equations, n, degree, b.moving);
    alike_solve *alike = b.plan && !(disabled & LOCKSTEP_NO_TEAMS)
                             ? alike_of(a, &b, f, equations, samples, &table)
                             : NULL;
    homotopy *h = NEW(a, homotopy, 1);
    *h = (homotopy){n, f->parameters, table.coefficient_count, .form = best.name};
    h->coefficients = schedule(a, b.graph, table.coefficients, table.coefficient_count, NULL, 0);
    h->step = step_of(a, &b, &table);
    h->step.alike = alike;
    if (alike)
        alike->entries = h->step.entries;
    report(a, &b, PASS_PROGRAMS + 1);
    h->polish = polish_of(a, &b, equations);
    report(a, &b, PASS_PROGRAMS + 2);
    /* The kernel that takes this step moves every parameter. */
    if (!f->held)
        h->direct_step = direct_step_of(a, b, f, equations);
    arena_free(scratch);
    return h;
}

double homotopy_step_operations(const homotopy *h) {
    double n = h->unknowns;
    return h->step.solved ? h->step.solved->operations
                          : h->step.rows->operations + 4 * n * n * (n / 3 + RIGHT_SIDES);
}
