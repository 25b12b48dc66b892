/* Eliminates row by row, and then substitutes back. Entries that are zero cost nothing. */
#include "compiler/homotopy/eliminate.h"

#include <math.h>

/* Stands for the inverse of a pivot that is identically zero. It makes the corrections so large
 * that the tracker accepts no step. */
static const double SINGULAR_PIVOT_INVERSE = 0x1p1000;

/* Exact constants grow with every step of an elimination, and their arithmetic would take ever
 * longer. So once a factor has had more bits than this, constants are subtracted in doubles.
 */
enum { MOST_EXACT_BITS = 256 };

/* Stands for an entry of the row in hand that is such a double, and no node yet. */
enum { NODE_ROUNDED = NODE_NONE - 1 };

typedef struct eliminator {
    arena *arena;
    graph *graph;
    int n, width;
    const pivot *plan;
    const row_division *division;
    node *upper;
    double complex *numbers; /* of `upper`: the value of a constant, and otherwise NaN */
    node *pending;           /* the factor that each pivot row has yet to be scaled by */
    int member;              /* that is at work */
    bool rounds;             /* a factor has been too long */
    elimination result;
} eliminator;

node pivot_inverse(graph *g, node value) {
    return value == NODE_ZERO ? graph_double(g, SINGULAR_PIVOT_INVERSE) : graph_inv(g, value);
}

node subtract_product(graph *g, node c, node a, node b) {
    node result = graph_sub(g, c, graph_mul(g, a, b));
    return graph_is_zero(g, result) ? NODE_ZERO : result;
}

static void add_milestone(eliminator *e, node value) {
    if (value == NODE_ZERO)
        return;
    int count = e->result.milestone_count;
    *APPEND(e->arena, e->result.members, count) = e->member;
    *APPEND(e->arena, e->result.milestones, e->result.milestone_count) = value;
}

/* A value of member `from`, as the one at work has it. */
static node received(const eliminator *e, node value, int from, bool afresh) {
    const row_division *d = e->division;
    return !d->hand_over || (from == e->member && !afresh)
               ? value
               : d->hand_over(d->context, value, from, afresh);
}

static double complex number_of(const graph *g, node n) {
    const rational *q = graph_rational(g, n);
    return q ? CMPLX(mpq_get_d(q->re), mpq_get_d(q->im)) : NAN;
}

static node entry_at(eliminator *e, int place) {
    if (e->upper[place] == NODE_ROUNDED)
        e->upper[place] = graph_double(e->graph, e->numbers[place]);
    return e->upper[place];
}

/* Subtracts a multiple of the row of an earlier pivot from the row that begins at `row`. */
static void subtract_row(eliminator *e, int row, node factor, int earlier) {
    graph *g = e->graph;
    const int source = e->plan[earlier].row * e->width, owner = e->division->owners[earlier];
    const rational *exact = graph_rational(g, factor);
    e->rounds |= exact && rational_height(exact) > MOST_EXACT_BITS;
    const double complex multiple = number_of(g, factor);
    for (int j = 0; j < e->width; j++) {
        const node term = e->upper[source + j];
        if (term == NODE_ZERO)
            continue;
        const double complex rounded =
            e->rounds && exact ? e->numbers[row + j] - multiple * e->numbers[source + j] : NAN;
        if (isfinite(creal(rounded)) && isfinite(cimag(rounded))) {
            e->upper[row + j] = NODE_ROUNDED;
            e->numbers[row + j] = rounded;
            continue;
        }
        const node left =
            subtract_product(g, entry_at(e, row + j), factor, received(e, term, owner, false));
        add_milestone(e, e->upper[row + j] = left);
        e->numbers[row + j] = number_of(g, left);
    }
}

static void note_numbers(eliminator *e, int row) {
    for (int j = 0; j < e->width; j++)
        e->numbers[row + j] = number_of(e->graph, e->upper[row + j]);
}

static void reduce_row(eliminator *e, int k) {
    graph *g = e->graph;
    const pivot *plan = e->plan;
    const int *owners = e->division->owners;
    const int first = plan[k].row * e->width;
    node *row = e->upper + first;
    e->member = owners[k];
    for (int j = e->width - 1; j >= 0; j--)
        add_milestone(e, row[j]);
    note_numbers(e, first);
    for (int earlier = 0; earlier < k; earlier++) {
        const int column = plan[earlier].column;
        if (entry_at(e, first + column) == NODE_ZERO)
            continue;
        const node factor =
            graph_mul(g, row[column], received(e, e->pending[earlier], owners[earlier], false));
        row[column] = NODE_ZERO;
        subtract_row(e, first, factor, earlier);
    }
    for (int j = 0; j < e->width; j++)
        entry_at(e, first + j);

    e->pending[k] = pivot_inverse(g, row[plan[k].column]);
    row[plan[k].column] = NODE_ZERO;
    add_milestone(e, e->pending[k]);
    if (plan[k].scale_row) {
        for (int j = 0; j < e->width; j++)
            add_milestone(e, row[j] = graph_mul(g, row[j], e->pending[k]));
        e->pending[k] = NODE_ONE;
    }
    note_numbers(e, first);
}

static void substitute_back(eliminator *e, int k, int side) {
    const int n = e->n, owner = e->division->owners[k], *all = e->division->solvers;
    const int *solvers = all + side * n;
    const node *row = e->upper + e->plan[k].row * e->width;
    const bool left = all[k] != owner || all[n + k] != owner; /* the row has left its owner */
    node *x = e->result.solutions + side * n;
    e->member = solvers[k];
    node sum = received(e, row[n + side], owner, left);
    for (int later = n - 1; later > k; later--) {
        const int column = e->plan[later].column;
        if (row[column] != NODE_ZERO)
            sum = subtract_product(e->graph, sum, received(e, row[column], owner, left),
                                   received(e, x[column], solvers[later], false));
    }
    x[e->plan[k].column] = graph_mul(e->graph, sum, received(e, e->pending[k], owner, left));
    add_milestone(e, x[e->plan[k].column]);
}

elimination eliminate_rows(arena *a, graph *g, const node *rows, int n, const pivot *plan,
                           const row_division *division) {
    const int width = n + RIGHT_SIDES, *first_member = NEW(a, int, RIGHT_SIDES *n);
    const row_division alone = {first_member, .solvers = first_member};
    eliminator e = {a,
                    g,
                    n,
                    width,
                    plan,
                    division ? division : &alone,
                    COPY(a, rows, n * width),
                    NEW(a, double complex, n *width),
                    NEW(a, node, n),
                    .result.solutions = NEW(a, node, RIGHT_SIDES * n)};
    for (int k = 0; k < n; k++)
        reduce_row(&e, k);
    for (int k = n - 1; k >= 0; k--)
        for (int side = 0; side < RIGHT_SIDES; side++)
            substitute_back(&e, k, side);
    return e.result;
}
