/* The body of newton.h's arithmetic, for any kind of number.
 *
 * The including file defines `number`, a real type `magnitude` that spans their sizes, a
 * LEAST_MAGNITUDE below which digits are lost, a `number_context`, and the number_... operations.
 * No result may be one of its operands. */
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
    number_context context;
    number *cells, *point, *parameters; /* the tape's */
    bool stale;                         /* a parameter has changed since the tape last ran */
    number *kept, *spare;
    number *matrix;                 /* [unknowns][unknowns + SIDES] */
    number **rows;                  /* in pivot order */
    int *column;                    /* [coordinates] in the matrix, or -1 for one that is held */
    magnitude *scales;              /* [unknowns], in pivot order */
    magnitude *row_scales, *probed; /* [unknowns] */
    double complex *phases;
} newton_state;

enum { SIDE_CORRECTION, SIDE_TANGENT, SIDE_PROBE, SIDES };

static void round_point(newton_state *w) {
    for (int j = 0; j < w->public.system->coordinates; j++)
        w->public.point[j] = number_round(w->point + j);
}

static void set(newton *self, const double complex *point) {
    newton_state *w = (newton_state *)self;
    for (int j = 0; j < self->system->coordinates; j++)
        number_from_double(w->point + j, point[j]);
    round_point(w);
}

static void set_precise(newton *self, mpc_srcptr point) {
    newton_state *w = (newton_state *)self;
    for (int j = 0; j < self->system->coordinates; j++)
        number_from_precise(w->point + j, point + j);
    round_point(w);
}

static void get_precise(const newton *self, mpc_ptr point) {
    for (int j = 0; j < self->system->coordinates; j++)
        number_to_precise(point + j, ((const newton_state *)self)->point + j);
}

static void set_parameter(newton *self, int index, mpc_srcptr value) {
    newton_state *w = (newton_state *)self;
    number_from_precise(w->parameters + index, value);
    w->stale = true;
}

static void set_rho(newton *self, double complex rho) {
    newton_state *w = (newton_state *)self;
    number_from_double(w->parameters + self->system->parameters, rho);
    w->stale = true;
}

static void keep(newton *self, double complex *difference) {
    newton_state *w = (newton_state *)self;
    for (int j = 0; j < self->system->coordinates; j++) {
        if (difference) {
            number_copy(w->spare, w->point + j);
            number_subtract(w->spare, w->kept + j);
            difference[j] = number_round(w->spare);
        }
        number_copy(w->kept + j, w->point + j);
    }
}

static void move(newton *self, const double complex *factors, const double complex *shifts) {
    newton_state *w = (newton_state *)self;
    for (int j = 0; j < self->system->coordinates; j++) {
        number_copy(w->point + j, w->kept + j);
        if (factors && factors[j] != 1) {
            number_from_double(w->spare, factors[j]);
            number_multiply(&w->context, w->point + j, w->kept + j, w->spare);
        }
        number_from_double(w->spare, shifts ? -shifts[j] : 0);
        number_subtract(w->point + j, w->spare);
    }
    round_point(w);
}

static void normalise(newton *self, int coordinate) {
    newton_state *w = (newton_state *)self;
    const host_system *h = self->system;
    number_invert(&w->context, w->spare, w->point + coordinate);
    for (int j = 0; j < h->coordinates; j++)
        if (h->group[j] == h->group[coordinate]) {
            number_multiply(&w->context, w->spare + 1, w->point + j, w->spare);
            number_copy(w->point + j, w->spare + 1);
        }
    number_from_double(w->point + coordinate, 1);
    round_point(w);
}

VECTOR_CLONES static void run(newton_state *w, bool sizes) {
    const tape *t = w->public.system->tape;
    const tape_entry *e = t->entries + (w->stale ? 0 : t->fixed_count),
                     *end = t->entries + (sizes ? t->count : t->required_count);
    number *cells = w->cells, *result = cells + t->first_result + (e - t->entries);
    for (; e < end; e++, result++)
        if (e->sign)
            number_fuse(&w->context, result, cells, e);
        else
            number_apply(&w->context, result, e->op, cells + e->a, cells + e->b);
    w->stale = false;
}

static const number *output(const newton_state *w, int index) {
    return w->cells + w->public.system->tape->outputs[index];
}

static void evaluate(newton *self, long double complex *outputs, int count) {
    newton_state *w = (newton_state *)self;
    run(w, true);
    for (int i = 0; i < count; i++)
        outputs[i] = number_round_wide(output(w, i));
}

static void fill_matrix(newton_state *w, const int *chart) {
    const host_system *h = w->public.system;
    int n = h->unknowns, width = n + SIDES;
    for (int j = 0, next = 0; j < h->coordinates; j++)
        w->column[j] = h->groups && chart[h->group[j]] == j ? -1 : next++;
    for (int k = 0; h->entry_count < n * h->coordinates && k < n * width; k++)
        number_clear(w->matrix + k);
    for (int i = 0; i < n; i++) {
        number *row = w->rows[i] = w->matrix + i * width;
        number_copy(row + n + SIDE_CORRECTION, output(w, i));
        number_copy(row + n + SIDE_TANGENT, output(w, 2 * n + i));
    }
    const int *cells = h->tape->outputs + 3 * n;
    for (int k = 0, count = h->entry_count; k < count; k++) {
        int column = w->column[h->entries[k].column];
        if (column >= 0)
            number_copy(w->matrix + h->entries[k].row * width + column, w->cells + cells[k]);
    }
}

static void scale_rows(newton_state *w, const double *weights, probe_kind kind) {
    const host_system *h = w->public.system;
    int n = h->unknowns;
    for (int i = 0; i < n; i++) {
        if (kind != PROBE_SAME) {
            magnitude terms = number_magnitude(output(w, n + i)), size = terms;
            for (int j = 0; j < h->coordinates; j++)
                if (w->column[j] >= 0)
                    size += number_magnitude(w->rows[i] + w->column[j]) * weights[j];
            w->probed[i] = kind == PROBE_TERMS ? terms : size;
            w->row_scales[i] = size > LEAST_MAGNITUDE ? 1 / size : 0;
        }
        w->scales[i] = w->row_scales[i];
        number_from_polar(w->rows[i] + n + SIDE_PROBE, w->probed[i], w->phases[i]);
    }
}

static inline bool choose_pivot(newton_state *w, int k) {
    int best = -1;
    magnitude largest = 0;
    for (int i = k; i < w->public.system->unknowns; i++) {
        magnitude size = number_magnitude(w->rows[i] + k) * w->scales[i];
        if (size > largest) {
            largest = size;
            best = i;
        }
    }
    if (best < 0 || !isfinite(largest))
        return false;
    number *row = w->rows[best];
    w->rows[best] = w->rows[k];
    w->rows[k] = row;
    w->scales[best] = w->scales[k];
    return true;
}

/* Gaussian elimination with scaled partial pivoting. The solutions replace the right sides. */
VECTOR_CLONES static bool eliminate(newton_state *w) {
    int n = w->public.system->unknowns, width = n + SIDES;
    for (int k = 0; k < n; k++) {
        if (!choose_pivot(w, k))
            return false;
        number *pivot = w->rows[k];
        number_invert(&w->context, w->spare, pivot + k);
        number_scale_row(&w->context, pivot + k + 1, w->spare, width - k - 1);
        for (int i = k + 1; i < n; i++)
            number_subtract_row(&w->context, w->rows[i] + k + 1, w->rows[i] + k, pivot + k + 1,
                                width - k - 1);
    }
    for (int k = n - 1; k > 0; k--)
        for (int i = 0; i < k; i++)
            number_subtract_row(&w->context, w->rows[i] + n, w->rows[i] + k, w->rows[k] + n, SIDES);
    return true;
}

static bool iterate(newton *self, const int *chart, const double *weights, probe_kind kind) {
    newton_state *w = (newton_state *)self;
    run(w, kind != PROBE_SAME);
    fill_matrix(w, chart);
    scale_rows(w, weights, kind);
    if (!eliminate(w))
        return false;
    double total = 0;
    for (int j = 0; j < self->system->coordinates; j++) {
        self->correction[j] = self->tangent[j] = self->probe[j] = 0;
        if (w->column[j] < 0)
            continue;
        const number *solved = w->rows[w->column[j]] + self->system->unknowns;
        number_subtract(w->point + j, solved + SIDE_CORRECTION);
        self->correction[j] = -number_round(solved + SIDE_CORRECTION);
        self->tangent[j] = -number_round(solved + SIDE_TANGENT);
        self->probe[j] = number_round(solved + SIDE_PROBE);
        total += abs1(self->correction[j]) + abs1(self->tangent[j]) + abs1(self->probe[j]);
    }
    round_point(w);
    return isfinite(total);
}

static double log_determinant(const newton *self) {
    double sum = 0;
    for (int k = 0; k < self->system->unknowns; k++)
        sum += number_log(((const newton_state *)self)->rows[k] + k);
    return sum;
}

static const newton_ops operations = {
    set,  set_precise, get_precise, set_parameter,   set_rho, keep,
    move, normalise,   iterate,     log_determinant, evaluate};

/* All but the family's parameters, which stay zero. */
static newton_state *newton_state_create(arena *a, const host_system *h,
                                         const double complex *extras, int bits) {
    int n = h->unknowns, all = h->coordinates;
    newton_state *w = NEW(a, newton_state, 1);
    double complex *vectors = NEW(a, double complex, 4 * all);
    w->public = (newton){
        &operations,      h, bits, ldexp(1, -bits), vectors, vectors + all, vectors + 2 * all,
        vectors + 3 * all};
    number_prepare(a, &w->context, bits);
    const tape *t = h->tape;
    w->cells = number_vector(a, t->first_result + t->count, bits);
    number_from_double(w->cells + 1, 1);
    for (int k = 0; k < h->program->constant_count; k++)
        number_from_constant(&w->context, w->cells + t->first_constant + k,
                             &h->program->constants[k]);
    w->point = w->cells + t->first_unknown;
    w->parameters = w->cells + t->first_parameter;
    w->stale = true;
    w->kept = number_vector(a, all + 2, bits);
    w->spare = w->kept + all;
    w->matrix = number_vector(a, n * (n + SIDES), bits);
    w->rows = NEW(a, number *, n);
    w->column = NEW(a, int, all);
    w->scales = NEW(a, magnitude, n);
    w->row_scales = NEW(a, magnitude, n);
    w->probed = NEW(a, magnitude, n);
    w->phases = NEW(a, double complex, n);
    random_state r = random_stream(0, "probe");
    for (int i = 0; i < n; i++)
        w->phases[i] = random_phase(&r);
    for (int k = 0; k < h->extras; k++)
        number_from_double(w->parameters + h->parameters + 1 + k, extras[k]);
    return w;
}
