/* Relations are guessed by elimination modulo a prime, and then tested exactly. */
#include "compiler/homotopy/subspace.h"

#include "compiler/front/restrict.h"
#include "support/decimal.h"
#include "support/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const uint64_t PRIME = (UINT64_C(1) << 61) - 1;

/* A relation must hold in so many rows beyond those that fix it. The elimination is cubic in the
 * parameters that vary, and is left out for more than the most. A coefficient is simple if its
 * numerator and denominator are below the last, which a chance residue's are once in 10^6. */
enum { SPARE_ROWS = 4, MOST_VARYING = 120, SIMPLE_LIMIT = 1 << 20 };

/* Rounding leaves far less than this of a column that depends on others, relative to its size. */
static const double CLEAR_PIVOT = 1e-6;

/* So many fits are tried, in case some meet a stray row. */
enum { MOST_FITS = 3 };

/* A parameter with fewer different values than this labels groups of rows. Any two such would be
 * related, along a line that joins the groups and means nothing. */
enum { LEAST_VALUES = 4 };

/* ---- Decimals ---- */

typedef struct decimal {
    int64_t digits;
    int exponent;
} decimal;

static decimal decimal_of(double x) {
    decimal d;
    d.digits = (int64_t)decimal_digits(x, &d.exponent);
    d.digits = x < 0 ? -d.digits : d.digits;
    return d;
}

static void set_decimal(mpq_t q, double x) {
    const decimal d = decimal_of(x);
    mpz_ui_pow_ui(mpq_denref(q), 10, (unsigned long)abs(d.exponent));
    mpz_set_si(mpq_numref(q), d.digits);
    if (d.exponent > 0) {
        mpz_mul(mpq_numref(q), mpq_numref(q), mpq_denref(q));
        mpz_set_ui(mpq_denref(q), 1);
    }
    mpq_canonicalize(q);
}

static double part_of(double complex z, int part) {
    return part ? cimag(z) : creal(z);
}

/* ---- Membership ---- */

static bool relation_holds(const subspace *s, const subspace_relation *r, const double complex *row,
                           int part) {
    mpq_t sum, x, y;
    mpq_inits(sum, x, y, NULL);
    for (int k = -1; k < r->term_count; k++) {
        const subspace_term t = k < 0 ? (subspace_term){r->parameter, -1, 1} : r->terms[k];
        const double own = part_of(row[t.parameter], part);
        if (own == part_of(s->origin[t.parameter], part))
            continue;
        set_decimal(x, own);
        set_decimal(y, part_of(s->origin[t.parameter], part));
        mpq_sub(x, x, y);
        mpq_set_si(y, t.numerator, (unsigned long)t.denominator);
        mpq_mul(x, x, y);
        mpq_add(sum, sum, x);
    }
    const bool holds = mpq_sgn(sum) == 0;
    mpq_clears(sum, x, y, NULL);
    return holds;
}

static bool row_satisfies(const subspace *s, const subspace_relation *r,
                          const double complex *row) {
    const int p = r->parameter;
    if (!r->term_count)
        return row[p] == s->origin[p];
    /* The usual relation is a copy, or one with its sign changed. */
    const subspace_term *t = r->terms;
    const double sign = (double)t->numerator;
    if (r->term_count == 1 && labs(t->numerator) == 1 && t->denominator == 1 &&
        s->origin[p] == sign * s->origin[t->parameter])
        return row[p] == sign * row[t->parameter];
    return relation_holds(s, r, row, 0) && relation_holds(s, r, row, 1);
}

bool subspace_contains(const subspace *s, const double complex *row) {
    for (int k = 0; k < s->relation_count; k++)
        if (!row_satisfies(s, &s->relations[k], row))
            return false;
    return true;
}

/* ---- Modulo the prime ---- */

static uint64_t times(uint64_t x, uint64_t y) {
    const unsigned __int128 product = (unsigned __int128)x * y;
    const uint64_t sum = ((uint64_t)product & PRIME) + (uint64_t)(product >> 61);
    return sum >= PRIME ? sum - PRIME : sum;
}

static uint64_t minus(uint64_t x, uint64_t y) {
    return x >= y ? x - y : x + PRIME - y;
}

static uint64_t power(uint64_t x, uint64_t exponent) {
    uint64_t result = 1;
    for (; exponent; exponent /= 2, x = times(x, x))
        result = exponent % 2 ? times(result, x) : result;
    return result;
}

/* Of the decimal times a power of ten that makes every double whole. */
static uint64_t residue_of(double x) {
    enum { SHIFT = 400 };
    const decimal d = decimal_of(x);
    const uint64_t size =
        times((uint64_t)llabs(d.digits), power(10, (uint64_t)(d.exponent + SHIFT)));
    return d.digits < 0 ? minus(0, size) : size;
}

/* The simple fraction with this residue, by Euclid's algorithm; or one with no denominator. */
static subspace_term term_of(int parameter, uint64_t residue) {
    int64_t r0 = (int64_t)PRIME, r1 = (int64_t)residue, t0 = 0, t1 = 1;
    while (r1 >= SIMPLE_LIMIT) {
        const int64_t q = r0 / r1, r2 = r0 - q * r1, t2 = t0 - q * t1;
        r0 = r1, r1 = r2, t0 = t1, t1 = t2;
    }
    return (subspace_term){parameter, t1 < 0 ? -r1 : r1, llabs(t1) < SIMPLE_LIMIT ? llabs(t1) : 0};
}

/* The span of the rows' differences from the origin, in reduced echelon form. */
typedef struct row_span {
    int width, rank, spare;
    int *columns;    /* [width]: the parameter of each */
    uint64_t **rows; /* [width]: the one that leads in each column, or NULL */
} row_span;

static void subtract_multiple(uint64_t *row, const uint64_t *other, int column, int width) {
    const uint64_t factor = row[column];
    for (int j = column; factor && j < width; j++)
        row[j] = minus(row[j], times(factor, other[j]));
}

static void span_add(row_span *s, uint64_t *row) {
    for (int j = 0; j < s->width; j++)
        if (s->rows[j])
            subtract_multiple(row, s->rows[j], j, s->width);
    int lead = 0;
    while (lead < s->width && !row[lead])
        lead++;
    if (lead == s->width) {
        s->spare++;
        return;
    }
    const uint64_t inverse = power(row[lead], PRIME - 2);
    for (int j = lead; j < s->width; j++)
        row[j] = times(row[j], inverse);
    for (int j = 0; j < lead; j++)
        if (s->rows[j])
            subtract_multiple(s->rows[j], row, lead, s->width);
    s->rows[lead] = row;
    s->rank++;
}

static void span_rows(arena *a, row_span *s, const double complex *const *rows, int count) {
    s->rows = NEW(a, uint64_t *, s->width);
    uint64_t *origin = NEW(a, uint64_t, 2 * s->width);
    for (int j = 0; j < 2 * s->width; j++)
        origin[j] = residue_of(part_of(rows[0][s->columns[j / 2]], j % 2));
    for (int k = 2; k < 2 * count && s->rank < s->width; k++) {
        uint64_t *row = NEW(a, uint64_t, s->width), any = 0;
        for (int j = 0; j < s->width; j++) {
            const double x = part_of(rows[k / 2][s->columns[j]], k % 2);
            any |= row[j] = minus(x == 0 ? 0 : residue_of(x), origin[2 * j + k % 2]);
        }
        if (any)
            span_add(s, row);
    }
}

/* ---- Finding one ---- */

/* The number of different values, up to LEAST_VALUES. */
static int values_of(const double complex *const *rows, int count, int parameter) {
    double complex seen[LEAST_VALUES];
    int found = 0;
    for (int k = 0; k < count && found < LEAST_VALUES; k++) {
        int same = 0;
        while (same < found && seen[same] != rows[k][parameter])
            same++;
        if (same == found)
            seen[found++] = rows[k][parameter];
    }
    return found;
}

static bool holds_for_most(const subspace *s, const subspace_relation *r,
                           const double complex *const *rows, int count) {
    int held = 0;
    for (int k = 0; k < count; k++)
        held += row_satisfies(s, r, rows[k]);
    return 2 * held > count;
}

static void add_relations(arena *a, subspace *s, const row_span *span,
                          const double complex *const *rows, int count) {
    for (int j = 0; j < span->width; j++) {
        subspace_relation r = {.parameter = span->columns[j]};
        bool simple = !span->rows[j];
        for (int i = 0; simple && i < j; i++)
            if (span->rows[i] && span->rows[i][j]) {
                *APPEND(a, r.terms, r.term_count) = term_of(span->columns[i], span->rows[i][j]);
                simple = r.terms[r.term_count - 1].denominator;
            }
        if (simple && holds_for_most(s, &r, rows, count))
            s->relations[s->relation_count++] = r;
    }
}

/* Whether the rows' real parts are so far from any relation that doubles show it. Most batches are
 * like that, and it takes a tenth of the time to find out. */
static bool clearly_span(arena *a, const row_span *span, const double complex *const *rows,
                         int count) {
    const int width = span->width, height = count - 1;
    double *matrix = NEW(a, double, width *height); /* by columns */
    for (int j = 0; j < width; j++) {
        double *column = matrix + j * height, size = fabs(creal(rows[0][span->columns[j]]));
        for (int k = 0; k < height; k++) {
            column[k] = creal(rows[k + 1][span->columns[j]]) - creal(rows[0][span->columns[j]]);
            size = fmax(size, fabs(column[k]));
        }
        for (int k = 0; k < height; k++)
            column[k] /= size;
    }
    for (double *column = matrix, *end = matrix + width * height; column < end; column += height) {
        int best = 0;
        for (int k = 0; k < height; k++)
            best = fabs(column[k]) > fabs(column[best]) ? k : best;
        if (!(fabs(column[best]) > CLEAR_PIVOT))
            return false;
        for (double *later = column + height; later < end; later += height) {
            const double factor = later[best] / column[best];
            for (int k = 0; k < height; k++)
                later[k] -= factor * column[k];
        }
    }
    return true;
}

/* One stray row spoils a fit, so each is made from as few rows as it takes, drawn at random. */
static void fit_relations(arena *a, subspace *s, row_span span, const double complex *const *rows,
                          int count) {
    arena *scratch = arena_child(a);
    const int size = count < span.width + SPARE_ROWS ? count : span.width + SPARE_ROWS;
    const double complex **drawn = COPY(scratch, rows, count);
    random_state r = random_stream(0, "relations");
    for (int fit = 0; fit < MOST_FITS && fit * size < count; fit++) {
        for (int k = 0; k < size; k++) {
            const int other = k + (int)(random_bits(&r) % (uint64_t)(count - k));
            const double complex *row = drawn[other];
            drawn[other] = drawn[k];
            drawn[k] = row;
        }
        if (clearly_span(scratch, &span, drawn, size))
            continue;
        span.rank = span.spare = 0;
        span_rows(scratch, &span, drawn, size);
        memcpy(s->origin, drawn[0], (size_t)s->parameters * sizeof *s->origin);
        if (span.spare >= SPARE_ROWS)
            add_relations(a, s, &span, rows, count);
        if (s->relation_count > s->constant_count)
            break;
    }
    arena_free(scratch);
}

subspace subspace_of_rows(arena *a, const double complex *const *rows, int count, int parameters) {
    subspace s = {parameters, .relations = NEW(a, subspace_relation, parameters),
                  .origin = COPY(a, rows[0], parameters)};
    row_span span = {.columns = NEW(a, int, parameters)};
    for (int p = 0; p < parameters; p++) {
        const int values = values_of(rows, count, p);
        if (values == 1)
            s.relations[s.relation_count++].parameter = p;
        if (values == LEAST_VALUES)
            span.columns[span.width++] = p;
    }
    s.constant_count = s.relation_count;
    if (span.width > 1 && span.width <= MOST_VARYING)
        fit_relations(a, &s, span, rows, count);
    return s;
}

/* ---- Using one ---- */

static bool relations_alike(const subspace_relation *x, const subspace_relation *y) {
    bool same = x->parameter == y->parameter && x->term_count == y->term_count;
    for (int k = 0; same && k < x->term_count; k++)
        same = x->terms[k].parameter == y->terms[k].parameter &&
               x->terms[k].numerator == y->terms[k].numerator &&
               x->terms[k].denominator == y->terms[k].denominator;
    return same;
}

bool subspace_equal(const subspace *s, const subspace *t) {
    bool same = s->relation_count == t->relation_count;
    for (int k = 0; same && k < s->relation_count; k++)
        same = relations_alike(&s->relations[k], &t->relations[k]);
    return same && subspace_contains(s, t->origin);
}

subspace subspace_copy(arena *a, const subspace *s) {
    subspace copy = *s;
    copy.origin = COPY(a, s->origin, s->parameters);
    copy.relations = COPY(a, s->relations, s->relation_count);
    for (subspace_relation *r = copy.relations; r < copy.relations + s->relation_count; r++)
        r->terms = COPY(a, r->terms, r->term_count);
    return copy;
}

bool subspace_is_rounded(const subspace *s) {
    int64_t least = 1;
    for (int k = 1; k < ROUNDED_LEAST_DIGITS; k++)
        least *= 10;
    bool rounded = false;
    for (int k = 0; k < 2 * s->constant_count; k++) {
        const double x = part_of(s->origin[s->relations[k / 2].parameter], k % 2);
        rounded |= llabs(decimal_of(x).digits) >= least;
    }
    return rounded;
}

static void release(void *object) {
    rational *r = object;
    mpq_clears(r->re, r->im, NULL);
}

static node origin_of(graph *g, const subspace *s, int parameter) {
    rational *room = NEW(g->arena, rational, 1);
    mpq_inits(room->re, room->im, NULL);
    arena_defer(g->arena, release, room);
    set_decimal(room->re, creal(s->origin[parameter]));
    set_decimal(room->im, cimag(s->origin[parameter]));
    return graph_constant(g, room->re, room->im);
}

model *subspace_model(arena *a, const model *whole, const subspace *s) {
    graph *g = graph_create(a);
    node *values = NEW(a, node, s->parameters);
    for (int p = 0; p < s->parameters; p++)
        values[p] = graph_input(g, BANK_PARAMETER, p);
    /* Constant terms are summed apart, so that the graph does not depend on the choice of origin.
     */
    graph *own = graph_create(a);
    for (const subspace_relation *r = s->relations; r < s->relations + s->relation_count; r++) {
        node constant = origin_of(own, s, r->parameter), sum = NODE_ZERO;
        for (const subspace_term *t = r->terms; t < r->terms + r->term_count; t++) {
            const unsigned long below = (unsigned long)t->denominator;
            constant = graph_sub(own, constant,
                                 graph_mul(own, graph_fraction(own, t->numerator, below),
                                           origin_of(own, s, t->parameter)));
            sum = graph_add(
                g, sum, graph_mul(g, graph_fraction(g, t->numerator, below), values[t->parameter]));
        }
        graph_import(g, &constant, own, &constant, 1, NULL);
        values[r->parameter] = graph_add(g, sum, constant);
    }
    model *m = model_restrict(a, whole, g, values, NULL);
    m->rounded |= subspace_is_rounded(s);
    return m;
}
