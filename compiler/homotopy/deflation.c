#include "compiler/homotopy/deflation.h"

#include "compiler/algebra/derive.h"
#include "compiler/codegen/evaluate.h"
#include "support/complex.h"
#include "support/lu.h"
#include "support/random.h"

/* A pivot below this share of its row's bound on rounding is taken for zero. That is about midway
 * between a rounding error and an ordinary pivot. */
static const double LEAST_PIVOT_SHARE = 1e-9;

typedef struct growing_system {
    arena *arena;
    graph *graph;
    const double complex *parameters;
    int rows, unknowns;
    node *equations;
    double complex *point; /* [MOST_DEFLATED_UNKNOWNS] */
    double *scales;        /* likewise */
    random_state random;
} growing_system;

static double random_weight(growing_system *s) {
    const double size = 0.5 + random_uniform(&s->random);
    return random_bits(&s->random) % 2 ? size : -size;
}

static void add_slice(growing_system *s) {
    node sum = NODE_ZERO;
    for (int j = 0; j < s->unknowns; j++) {
        const node offset = graph_sub(s->graph, graph_input(s->graph, BANK_UNKNOWN, j),
                                      graph_double(s->graph, s->point[j]));
        const node weight = graph_double(s->graph, random_weight(s) / s->scales[j]);
        sum = graph_add(s->graph, sum, graph_mul(s->graph, weight, offset));
    }
    *APPEND(s->arena, s->equations, s->rows) = sum;
}

/* The Jacobian at the point, with each unknown in units of its scale and each row in units of its
 * bound on rounding. */
static double complex *scaled_jacobian(const growing_system *s) {
    const int n = s->unknowns, count = s->rows * n;
    node *entries = NEW(s->arena, node, 2 * count);
    derive_jacobian(s->graph, entries, s->equations, s->rows, BANK_UNKNOWN, n);
    derive_rounding(s->graph, entries + count, entries, count);
    const program *p = program_build(s->arena, s->graph, entries, 2 * count);
    double complex *values = NEW(s->arena, double complex, 2 * count);
    evaluate_double(p, values, s->point, s->parameters, s->scales,
                    NEW(s->arena, double complex, p->slot_count + 1));
    for (double complex *row = values; row < values + count; row += n) {
        double bound = 0;
        for (int j = 0; j < n; j++)
            bound += (abs1(row[j]) + abs1(row[count + j])) * s->scales[j];
        for (int j = 0; j < n; j++)
            row[j] *= bound > 0 ? s->scales[j] / bound : 0;
    }
    return values;
}

/* Elimination with complete pivoting. Returns the rank, and leaves so many rows in `basis` that
 * span those of the matrix. */
static int reduce(double complex *basis, double complex *matrix, int rows, int n) {
    for (int rank = 0;; rank++) {
        int best = 0;
        for (int k = 0; k < rows * n; k++)
            best = abs1(matrix[k]) > abs1(matrix[best]) ? k : best;
        if (rank == n || !(abs1(matrix[best]) > LEAST_PIVOT_SHARE))
            return rank;
        double complex *pivot = basis + rank * n;
        for (int j = 0; j < n; j++)
            pivot[j] = matrix[best - best % n + j] / matrix[best];
        for (double complex *row = matrix; row < matrix + rows * n; row += n) {
            const double complex factor = row[best % n];
            for (int j = 0; j < n; j++)
                row[j] -= factor * pivot[j];
        }
    }
}

static void deflate(growing_system *s, const double complex *basis, int rank) {
    const int n = s->unknowns, rows = s->rows;
    graph *g = s->graph;
    node *direction = NEW(s->arena, node, n), *rates = NEW(s->arena, node, rows);
    double complex *system = NEW(s->arena, double complex, rank *(rank + 1));
    for (int j = 0; j < n; j++)
        for (int k = 0; k <= rank; k++) {
            const double weight = random_weight(s);
            const node factor = k < rank ? graph_input(g, BANK_UNKNOWN, n + k) : NODE_ONE;
            direction[j] = graph_add(g, direction[j],
                                     graph_mul(g, graph_double(g, weight * s->scales[j]), factor));
            for (int i = 0; i < rank; i++)
                system[i * (rank + 1) + k] += (k < rank ? weight : -weight) * basis[i * n + j];
        }
    derive_along(g, rates, s->equations, rows,
                 (const node *const[BANK_COUNT]){[BANK_UNKNOWN] = direction});
    for (int i = 0; i < rows; i++)
        if (!graph_is_zero(g, rates[i]))
            *APPEND(s->arena, s->equations, s->rows) = rates[i];
    if (rank)
        lu_solve(s->arena, s->point + n, system, rank);
    for (; s->unknowns < n + rank; s->unknowns++)
        s->scales[s->unknowns] = 1;
}

static model *model_of(const growing_system *s, const model *m, const family *f) {
    arena *a = s->arena;
    model *made = NEW(a, model, 1);
    *made = (model){.graph = s->graph,
                    .name = m->name,
                    .unknown_count = s->unknowns,
                    .parameter_count = m->parameter_count,
                    .equation_count = s->rows,
                    .exclusion_count = f->exclusion_count + f->pole_count,
                    .unknowns = NEW(a, model_unknown, s->unknowns),
                    .parameters = m->parameters,
                    .equations = NEW(a, model_equation, s->rows),
                    .exclusions = NEW(a, model_exclusion, f->exclusion_count + f->pole_count)};
    for (int j = 0; j < s->unknowns; j++)
        made->unknowns[j] = (model_unknown){.name = "deflated", .conjugate = -1, .group = -1};
    for (int i = 0; i < s->rows; i++)
        made->equations[i].value = s->equations[i];
    for (int k = 0; k < made->exclusion_count; k++) {
        const model_exclusion from = k < f->exclusion_count
                                         ? f->exclusions[k]
                                         : (model_exclusion){1, f->poles + k - f->exclusion_count};
        made->exclusions[k] = (model_exclusion){from.count, NEW(a, node, from.count)};
        graph_import(s->graph, made->exclusions[k].terms, f->graph, from.terms, from.count, NULL);
    }
    return made;
}

deflation deflation_find(arena *a, const model *m, const family *f, const singular_point *root) {
    deflation found = {.point = NEW(a, double complex, MOST_DEFLATED_UNKNOWNS)};
    if (f->unknowns > MOST_DEFLATED_UNKNOWNS)
        return found;
    growing_system s = {a,
                        graph_create(a),
                        root->parameters,
                        .unknowns = f->unknowns,
                        .point = found.point,
                        .scales = NEW(a, double, MOST_DEFLATED_UNKNOWNS),
                        .random = random_stream(0, "deflation")};
    for (int j = 0; j < f->unknowns; j++) {
        s.point[j] = root->values[j];
        s.scales[j] = root->scales[j];
        graph_import(s.graph, APPEND(a, s.equations, s.rows), f->graph, &f->equations[j], 1, NULL);
    }
    for (int k = 0; k < root->slices; k++)
        add_slice(&s);
    for (;;) {
        double complex *basis = NEW(a, double complex, s.unknowns *s.unknowns);
        const int rank = reduce(basis, scaled_jacobian(&s), s.rows, s.unknowns);
        if (rank == s.unknowns)
            found.model = model_of(&s, m, f);
        if (found.model || found.depth == root->most_depth ||
            s.unknowns + rank > MOST_DEFLATED_UNKNOWNS)
            return found;
        found.ranks[found.depth++] = rank;
        deflate(&s, basis, rank);
    }
}
