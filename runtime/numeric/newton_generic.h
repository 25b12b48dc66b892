/* Newton's method, written once for every kind of scalar.
 *
 * The including file defines what support/lu_generic.h needs, a SCALAR_LEAST_SIZE below which
 * digits are lost, and the further scalar_... operations that are used here. No result may be one
 * of its operands. */
#include "support/lu_generic.h"
#include "support/random.h"

/* The copy for newer processors does the same operations, so it gives the same bits. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__clang__)
#define VECTOR_CLONES __attribute__((flatten, target_clones("avx2", "default")))
#else
#define VECTOR_CLONES
#endif

typedef struct newton_state {
    newton public;
    SCALAR_CONTEXT context;
    SCALAR *cells, *point, *parameters; /* the tape's */
    bool stale;                         /* a parameter has changed since the tape last ran */
    SCALAR *kept, *spare;
    lu_system lu;                     /* the Jacobian, with the SIDES */
    int *column;                      /* [coordinates] in the matrix, or -1 for one that is held */
    SCALAR_SIZE *row_scales, *probed; /* [unknowns]: for pivoting, and the probe's moduli */
    double complex *phases;
} newton_state;

enum { SIDE_CORRECTION, SIDE_TANGENT, SIDE_PROBE, SIDES };

static void round_point(newton_state *w) {
    for (int j = 0; j < w->public.system->coordinates; j++)
        w->public.point[j] = scalar_round(w->point + j);
}

static void set(newton *self, const double complex *point) {
    newton_state *w = (newton_state *)self;
    for (int j = 0; j < self->system->coordinates; j++)
        scalar_from_double(w->point + j, point[j]);
    round_point(w);
}

static void set_precise(newton *self, mpc_srcptr point) {
    newton_state *w = (newton_state *)self;
    for (int j = 0; j < self->system->coordinates; j++)
        scalar_from_precise(w->point + j, point + j);
    round_point(w);
}

static void get_precise(const newton *self, mpc_ptr point) {
    for (int j = 0; j < self->system->coordinates; j++)
        scalar_to_precise(point + j, ((const newton_state *)self)->point + j);
}

static void set_parameter(newton *self, int index, mpc_srcptr value) {
    newton_state *w = (newton_state *)self;
    scalar_from_precise(w->parameters + index, value);
    w->stale = true;
}

static void set_rho(newton *self, double complex rho) {
    newton_state *w = (newton_state *)self;
    scalar_from_double(w->parameters + self->system->parameters, rho);
    w->stale = true;
}

static void keep(newton *self, double complex *difference) {
    newton_state *w = (newton_state *)self;
    for (int j = 0; j < self->system->coordinates; j++) {
        if (difference) {
            scalar_copy(w->spare, w->point + j);
            scalar_subtract(w->spare, w->kept + j);
            difference[j] = scalar_round(w->spare);
        }
        scalar_copy(w->kept + j, w->point + j);
    }
}

static void move(newton *self, const double complex *factors, const double complex *shifts) {
    newton_state *w = (newton_state *)self;
    for (int j = 0; j < self->system->coordinates; j++) {
        scalar_copy(w->point + j, w->kept + j);
        if (factors && factors[j] != 1) {
            scalar_from_double(w->spare, factors[j]);
            scalar_multiply(&w->context, w->point + j, w->kept + j, w->spare);
        }
        scalar_from_double(w->spare, shifts ? -shifts[j] : 0);
        scalar_subtract(w->point + j, w->spare);
    }
    round_point(w);
}

static void normalise(newton *self, int coordinate) {
    newton_state *w = (newton_state *)self;
    const host_system *h = self->system;
    scalar_invert(&w->context, w->spare, w->point + coordinate);
    for (int j = 0; j < h->coordinates; j++)
        if (h->group[j] == h->group[coordinate]) {
            scalar_multiply(&w->context, w->spare + 1, w->point + j, w->spare);
            scalar_copy(w->point + j, w->spare + 1);
        }
    scalar_from_double(w->point + coordinate, 1);
    round_point(w);
}

VECTOR_CLONES static void run(newton_state *w, int entries) {
    const tape *t = w->public.system->tape;
    const tape_entry *e = t->entries + (w->stale ? 0 : t->fixed_count), *end = t->entries + entries;
    SCALAR *cells = w->cells, *result = cells + t->first_result + (e - t->entries);
    for (; e < end; e++, result++)
        if (e->sign)
            scalar_fuse(&w->context, result, cells, e);
        else
            scalar_apply(&w->context, result, e->op, cells + e->a, cells + e->b);
    w->stale = false;
}

static const SCALAR *output(const newton_state *w, int index) {
    return w->cells + w->public.system->tape->outputs[index];
}

static void evaluate(newton *self, long double complex *outputs, int count) {
    newton_state *w = (newton_state *)self;
    const tape *t = self->system->tape;
    run(w, count <= self->system->rows ? t->value_count : t->count);
    for (int i = 0; i < count; i++)
        outputs[i] = scalar_round_wide(output(w, i));
}

static void fill_matrix(newton_state *w, const int *chart) {
    const host_system *h = w->public.system;
    int n = h->unknowns, width = n + SIDES;
    for (int j = 0, next = 0; j < h->coordinates; j++)
        w->column[j] = h->groups && chart[h->group[j]] == j ? -1 : next++;
    for (int k = 0; h->entry_count < n * h->coordinates && k < n * width; k++)
        scalar_clear(w->lu.entries + k);
    for (int i = 0; i < n; i++) {
        SCALAR *row = lu_equation(&w->lu, i);
        scalar_copy(row + n + SIDE_CORRECTION, output(w, i));
        scalar_copy(row + n + SIDE_TANGENT, output(w, 2 * n + i));
    }
    const int *cells = h->tape->outputs + 3 * n;
    for (int k = 0, count = h->entry_count; k < count; k++) {
        int column = w->column[h->entries[k].column];
        if (column >= 0)
            scalar_copy(lu_equation(&w->lu, h->entries[k].row) + column, w->cells + cells[k]);
    }
}

static void scale_rows(newton_state *w, const double *weights, probe_kind kind) {
    const host_system *h = w->public.system;
    int n = h->unknowns;
    for (int i = 0; i < n; i++) {
        if (kind != PROBE_SAME) {
            SCALAR_SIZE terms = scalar_size(output(w, n + i)), size = terms;
            for (int j = 0; j < h->coordinates; j++)
                if (w->column[j] >= 0)
                    size += scalar_size(lu_equation(&w->lu, i) + w->column[j]) * weights[j];
            w->probed[i] = kind == PROBE_TERMS ? terms : size;
            w->row_scales[i] = size > SCALAR_LEAST_SIZE ? 1 / size : 0;
        }
        w->lu.scales[i] = w->row_scales[i];
        scalar_from_polar(lu_equation(&w->lu, i) + n + SIDE_PROBE, w->probed[i], w->phases[i]);
    }
}

VECTOR_CLONES static bool eliminate(newton_state *w) {
    return lu_eliminate(&w->context, &w->lu);
}

static bool iterate(newton *self, const int *chart, const double *weights, probe_kind kind) {
    newton_state *w = (newton_state *)self;
    const tape *t = self->system->tape;
    run(w, kind == PROBE_SAME ? t->required_count : t->count);
    fill_matrix(w, chart);
    scale_rows(w, weights, kind);
    if (!eliminate(w))
        return false;
    double total = 0;
    for (int j = 0; j < self->system->coordinates; j++) {
        self->correction[j] = self->tangent[j] = self->probe[j] = 0;
        if (w->column[j] < 0)
            continue;
        const SCALAR *solved = w->lu.rows[w->column[j]] + self->system->unknowns;
        scalar_subtract(w->point + j, solved + SIDE_CORRECTION);
        self->correction[j] = -scalar_round(solved + SIDE_CORRECTION);
        self->tangent[j] = -scalar_round(solved + SIDE_TANGENT);
        self->probe[j] = scalar_round(solved + SIDE_PROBE);
        total += abs1(self->correction[j]) + abs1(self->tangent[j]) + abs1(self->probe[j]);
    }
    round_point(w);
    return isfinite(total);
}

static void solve_again(newton *self, double complex *vector, bool relative) {
    newton_state *w = (newton_state *)self;
    const int n = self->system->unknowns;
    for (int i = 0; i < n; i++)
        scalar_from_polar(lu_equation(&w->lu, i) + n, relative ? w->probed[i] : 1, vector[i]);
    lu_solve_again(&w->context, &w->lu);
    for (int k = 0; k < n; k++)
        vector[k] = scalar_round(w->lu.rows[k] + n);
}

static double log_determinant(const newton *self) {
    double sum = 0;
    for (int k = 0; k < self->system->unknowns; k++)
        sum += scalar_log(((const newton_state *)self)->lu.rows[k] + k);
    return sum;
}

static const newton_ops operations = {.set = set,
                                      .set_precise = set_precise,
                                      .get_precise = get_precise,
                                      .set_parameter = set_parameter,
                                      .set_rho = set_rho,
                                      .keep = keep,
                                      .move = move,
                                      .normalise = normalise,
                                      .iterate = iterate,
                                      .solve_again = solve_again,
                                      .log_determinant = log_determinant,
                                      .evaluate = evaluate};

/* All but the family's parameters, which stay zero. */
static newton_state *newton_state_create(arena *a, const host_system *h,
                                         const double complex *extras, int bits) {
    int n = h->unknowns, all = h->coordinates;
    newton_state *w = NEW(a, newton_state, 1);
    double complex *vectors = NEW(a, double complex, 4 * all);
    w->public = (newton){
        &operations,      h, bits, ldexp(1, -bits), vectors, vectors + all, vectors + 2 * all,
        vectors + 3 * all};
    scalar_prepare(a, &w->context, bits);
    const tape *t = h->tape;
    w->cells = scalar_vector(a, t->first_result + t->count, bits);
    scalar_from_double(w->cells + 1, 1);
    for (int k = 0; k < h->program->constant_count; k++)
        scalar_from_constant(&w->context, w->cells + t->first_constant + k,
                             &h->program->constants[k]);
    w->point = w->cells + t->first_unknown;
    w->parameters = w->cells + t->first_parameter;
    w->stale = true;
    w->kept = scalar_vector(a, all + 2, bits);
    w->spare = w->kept + all;
    w->lu = lu_create(a, n, SIDES, true, bits);
    w->column = NEW(a, int, all);
    w->row_scales = NEW(a, SCALAR_SIZE, n);
    w->probed = NEW(a, SCALAR_SIZE, n);
    w->phases = NEW(a, double complex, n);
    random_state r = random_stream(0, "probe");
    for (int i = 0; i < n; i++)
        w->phases[i] = random_phase(&r);
    for (int k = 0; k < h->extras; k++)
        scalar_from_double(w->parameters + h->parameters + 1 + k, extras[k]);
    return w;
}
