/* Roots to any number of digits. */
#include "runtime/adaptive/sharpen.h"

#include "compiler/homotopy/host_programs.h"
#include "runtime/adaptive/endgame.h"

#include "support/random.h"

enum { MOST_ITERATIONS = 80, MOST_RAISES = 4, DEEPEST_CAUCHY = 20000 };

typedef struct sharpening {
    arena *arena;
    const host_programs *programs;
    const exact_parameters *parameters;
    const double complex *value;
    int n;
    mpc_ptr point;
    double *errors; /* log2, for each unknown */
    double *weights;
} sharpening;

/* Newton's method until the corrections stop shrinking. They are then the rounding errors. */
static bool refine_regular(sharpening *s, int bits) {
    newton *w =
        newton_multiprecision(s->arena, s->programs->square, s->parameters, NULL, bits + 64);
    mpc_ptr before = precise_vector(s->arena, (size_t)s->n, w->bits);
    mpc_ptr after = precise_vector(s->arena, (size_t)s->n, w->bits);
    w->ops->set_precise(w, s->point);
    for (int k = 0; k < MOST_ITERATIONS; k++) {
        w->ops->get_precise(w, before);
        if (!w->ops->iterate(w, NULL, s->weights, PROBE_WEIGHTED))
            return false;
        w->ops->get_precise(w, after);
        double noise = log2(1 + weighted_norm(w->probe, s->weights, s->n)) - w->bits + 8;
        double step = -INFINITY;
        for (int j = 0; j < s->n; j++) {
            mpc_sub(before + j, before + j, after + j, MPC_RNDNN);
            step = fmax(step, precise_log2(before + j) - log2(s->weights[j]));
        }
        if (step > noise)
            continue;
        if (weighted_distance(w->point, s->value, s->weights, s->n) > 1e-6)
            return false;
        s->point = after;
        for (int j = 0; j < s->n; j++)
            s->errors[j] = noise + log2(s->weights[j]);
        return true;
    }
    return false;
}

/* On a curve it leads to a neighbour of the point, so it must begin within its last digits. */
static bool refine_singular(sharpening *s, int bits, const lockstep_root *root) {
    int n = s->n;
    random_state r = random_stream(0, "sharpen");
    double complex *near = NEW(s->arena, double complex, n), *scaled = COPY(s->arena, near, n);
    path_limit end = {.point = precise_vector(s->arena, (size_t)n, DBL_MANT_DIG)};
    endgame_options e = {
        .least_time = INFINITY, .accuracy = bits, .most_turns = root->multiplicity + 8};
    int first = root->kind == LOCKSTEP_NONISOLATED ? 50 : 18;
    for (int closeness = first; closeness <= 50 && bits <= DEEPEST_CAUCHY; closeness += 16) {
        for (int j = 0; j < n; j++) {
            near[j] = s->value[j] + ldexp(s->weights[j], -closeness) * random_complex(&r);
            scaled[j] = near[j] / s->weights[j];
        }
        adaptive_tracker *t =
            adaptive_create(s->arena, newton_homotopy(s->arena, s->programs, near, s->weights),
                            s->parameters, NULL);
        if (!adaptive_begin(t, scaled, 0, 1) || endgame_follow(t, &e, &end) != PATH_SINGULAR)
            continue;
        for (int j = 0; j < n; j++) {
            mpc_mul_2si(end.point + j, end.point + j, ilogb(s->weights[j]), MPC_RNDNN);
            near[j] = precise_round(end.point + j);
        }
        if (weighted_distance(near, s->value, s->weights, n) > 1e-13)
            continue;
        s->point = end.point;
        for (int j = 0; j < n; j++)
            s->errors[j] = end.error + 2 + log2(s->weights[j]);
        return true;
    }
    return false;
}

/* The bits that the least certain part lacks. One that is lost in its error counts as zero, unless
 * the double says otherwise. */
static double shortfall(const sharpening *s, double bits) {
    double most = 0;
    for (int k = 0; k < 2 * s->n; k++) {
        mpfr_srcptr part = k % 2 ? mpc_imagref(s->point + k / 2) : mpc_realref(s->point + k / 2);
        double size = mpfr_regular_p(part) ? (double)mpfr_get_exp(part) : -INFINITY;
        if (size > s->errors[k / 2])
            most = fmax(most, s->errors[k / 2] - size + bits);
    }
    return most;
}

/* Scientific notation, with a full stop whatever the locale. */
static const char *spell(arena *a, mpfr_srcptr part, double error, int digits) {
    if (!mpfr_regular_p(part) || (double)mpfr_get_exp(part) <= error)
        return "0";
    double known = ((double)mpfr_get_exp(part) - error) * log10(2);
    size_t count = (size_t)fmax(1, fmin(digits, known));
    char *figures = NEW(a, char, count + 8);
    mpfr_exp_t exponent;
    mpfr_get_str(figures, &exponent, 10, count, part, MPFR_RNDN);
    int lead = 1 + (figures[0] == '-');
    return arena_format(a, "%.*s%s%se%+03ld", lead, figures, count > 1 ? "." : "", figures + lead,
                        (long)exponent - 1);
}

static sharpening begin(arena *a, const host_programs *c, const instance *target,
                        const double complex *value) {
    int n = c->family->unknowns;
    sharpening s = {.arena = a,
                    .programs = c,
                    .parameters = exact_parameters_of(a, target, c->family->parameters),
                    .value = value,
                    .n = n,
                    .point = precise_vector(a, (size_t)n, DBL_MANT_DIG),
                    .errors = NEW(a, double, n),
                    .weights = NEW(a, double, n)};
    for (int j = 0; j < n; j++) {
        s.weights[j] = value[j] == 0 ? 1 : ldexp(1, ilogb(abs1(value[j])));
        s.errors[j] = log2(s.weights[j]) - 56;
        mpc_set_dc(s.point + j, value[j], MPC_RNDNN);
    }
    return s;
}

bool sharpen_root(arena *a, const host_programs *c, const char **parts, const instance *target,
                  const double complex *value, const lockstep_root *root, int digits) {
    arena *scratch = arena_child(a);
    sharpening s = begin(scratch, c, target, value);
    double wanted = digits * log2(10) + 8, bits = fmax(wanted + 24, 100);
    bool reached = false;
    for (int k = 0; k < MOST_RAISES && !reached && s.parameters->finite; k++) {
        if (!(root->kind == LOCKSTEP_REGULAR ? refine_regular(&s, (int)bits)
                                             : refine_singular(&s, (int)bits, root)))
            break;
        reached = shortfall(&s, wanted) <= 0;
        bits += shortfall(&s, wanted) + 24;
    }
    for (int j = 0; j < s.n; j++) {
        parts[2 * j] = spell(a, mpc_realref(s.point + j), s.errors[j], digits);
        parts[2 * j + 1] = spell(a, mpc_imagref(s.point + j), s.errors[j], digits);
    }
    arena_free(scratch);
    return reached;
}
