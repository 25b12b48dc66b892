/* Sharpens a root that is known in doubles: a regular one by Newton's method, and any other by
 * Cauchy's endgame. The accuracy is raised until every part that is not zero has its digits. */
#include "runtime/adaptive/sharpen.h"

#include "runtime/adaptive/endgame.h"
#include "runtime/adaptive/tracker.h"
#include "support/random.h"

typedef struct sharpened_root {
    arena *arena;
    const host_programs *programs;
    const exact_parameters *parameters;
    const double complex *value;
    int n;
    mpc_ptr point;
    double *errors; /* log2, for each unknown */
    double *weights;
} sharpened_root;

/* Newton's method, until the corrections are no larger than the rounding errors. */
static bool refine_regular(sharpened_root *s, int bits) {
    newton *w = newton_multiprecision(s->arena, s->programs->square, s->parameters, NULL,
                                      bits + SHARPEN_NEWTON_BITS);
    mpc_ptr before = precise_vector(s->arena, (size_t)s->n, w->bits);
    mpc_ptr after = precise_vector(s->arena, (size_t)s->n, w->bits);
    mpc_ptr spare = precise_vector(s->arena, 1, w->bits);
    w->ops->set_precise(w, s->point);
    for (int k = 0; k < SHARPEN_ITERATIONS; k++) {
        w->ops->get_precise(w, before);
        if (!w->ops->iterate(w, NULL, s->weights, PROBE_WEIGHTED))
            return false;
        w->ops->get_precise(w, after);
        double noise =
            log2(1 + weighted_norm(w->probe, s->weights, s->n)) - w->bits + SHARPEN_NOISE_BITS;
        if (log2_weighted_distance(before, after, s->weights, s->n, spare) > noise)
            continue;
        if (weighted_distance(w->point, s->value, s->weights, s->n) > SHARPEN_REGULAR_MOVE)
            return false;
        s->point = after;
        for (int j = 0; j < s->n; j++)
            s->errors[j] = noise + log2(s->weights[j]);
        return true;
    }
    return false;
}

/* Cauchy's endgame on a Newton homotopy, which leads from a random point close by into the root. On
 * a curve of solutions it ends at a neighbour of the root, so there it must start within the root's
 * last digits. */
static bool refine_singular(sharpened_root *s, int bits, const lockstep_root *root) {
    int n = s->n;
    random_state r = random_stream(0, "sharpen");
    double complex *near = NEW(s->arena, double complex, n), *scaled = COPY(s->arena, near, n);
    path_limit end = {.point = precise_vector(s->arena, (size_t)n, DBL_MANT_DIG)};
    endgame_options e = {.growing_time = INFINITY,
                         .cauchy_bits = bits,
                         .max_winding_number = root->multiplicity + SHARPEN_SPARE_LOOPS};
    int first = root->kind == LOCKSTEP_NONISOLATED ? SHARPEN_NEAREST_BITS : SHARPEN_FARTHEST_BITS;
    for (int closeness = first;
         closeness <= SHARPEN_NEAREST_BITS && bits <= SHARPEN_CAUCHY_MOST_BITS;
         closeness += SHARPEN_NEARER_BITS) {
        for (int j = 0; j < n; j++) {
            near[j] = s->value[j] + ldexp(s->weights[j], -closeness) * random_complex(&r);
            scaled[j] = near[j] / s->weights[j];
        }
        adaptive_tracker *t =
            adaptive_create(s->arena, newton_homotopy(s->arena, s->programs, near, s->weights),
                            s->parameters, NULL);
        if (!adaptive_begin(t, scaled, 0, SHARPEN_TIGHTNESS) ||
            endgame_follow(t, &e, &end) != PATH_SINGULAR)
            continue;
        for (int j = 0; j < n; j++) {
            mpc_mul_2si(end.point + j, end.point + j, ilogb(s->weights[j]), MPC_RNDNN);
            near[j] = precise_round(end.point + j);
        }
        if (weighted_distance(near, s->value, s->weights, n) > SHARPEN_SINGULAR_MOVE)
            continue;
        s->point = end.point;
        for (int j = 0; j < n; j++)
            s->errors[j] = end.error + SHARPEN_CAUCHY_LOST_BITS + log2(s->weights[j]);
        return true;
    }
    return false;
}

/* How many of `bits` the least accurate real or imaginary part lacks. A part that is within its
 * error counts as zero, and lacks none. */
static double missing_bits(const sharpened_root *s, double bits) {
    double most = 0;
    for (int k = 0; k < 2 * s->n; k++) {
        mpfr_srcptr part = k % 2 ? mpc_imagref(s->point + k / 2) : mpc_realref(s->point + k / 2);
        double size = mpfr_regular_p(part) ? (double)mpfr_get_exp(part) : -INFINITY;
        if (size > s->errors[k / 2])
            most = fmax(most, s->errors[k / 2] - size + bits);
    }
    return most;
}

/* As angle_of, in the precision of its arguments. */
static void precise_angle(arena *a, mpc_ptr angle, mpc_srcptr cosine, mpc_srcptr sine,
                          double turn) {
    mpc_ptr work = precise_vector(a, 1, (int)mpfr_get_prec(mpc_realref(angle)));
    mpfr_ptr size = mpc_realref(work), b = mpc_imagref(angle);
    mpfr_atan2(mpc_realref(angle), mpc_realref(sine), mpc_realref(cosine), MPFR_RNDN);
    mpfr_hypot(size, mpc_realref(sine), mpc_realref(cosine), MPFR_RNDN);
    mpfr_fmms(b, mpc_imagref(sine), mpc_realref(cosine), mpc_imagref(cosine), mpc_realref(sine),
              MPFR_RNDN);
    mpfr_div(b, b, size, MPFR_RNDN);
    mpfr_asinh(b, b, MPFR_RNDN);
    if (turn != TURN_DEGREES)
        return;
    mpfr_const_pi(size, MPFR_RNDN);
    mpc_div_fr(angle, angle, size, MPC_RNDNN);
    mpc_mul_ui(angle, angle, (unsigned long)turn / 2, MPC_RNDNN);
}

/* The root with each angle in place of its cosine c and sine s. An angle moves by c ds - s dc. */
static sharpened_root with_angles(const sharpened_root *s, const double *turns) {
    if (!turns)
        return *s;
    sharpened_root r = {
        s->arena, .errors = NEW(s->arena, double, s->n),
        .point = precise_vector(s->arena, (size_t)s->n, (int)mpfr_get_prec(mpc_realref(s->point)))};
    for (int j = 0; j < s->n; j++, r.n++) {
        mpc_ptr x = s->point + j;
        mpc_set(r.point + r.n, x, MPC_RNDNN);
        r.errors[r.n] = s->errors[j];
        if (turns[j] == 0)
            continue;
        /* A sine that is zero within its error must not make a half turn negative. */
        if (precise_log2(x + 1) <= s->errors[j + 1])
            mpc_set_ui(x + 1, 0, MPC_RNDNN);
        precise_angle(s->arena, r.point + r.n, x, x + 1, turns[j]);
        r.errors[r.n] =
            1 + log2(turns[j] / TURN_RADIANS) +
            fmax(s->errors[j] + precise_log2(x + 1), s->errors[j + 1] + precise_log2(x));
        j++;
    }
    return r;
}

/* Scientific notation, with a full stop whatever the locale. */
static const char *format_part(arena *a, mpfr_srcptr part, double error, int digits) {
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

static sharpened_root sharpened_root_of(arena *a, const host_programs *c, const instance *target,
                                        const double complex *value) {
    int n = c->family->unknowns;
    sharpened_root s = {.arena = a,
                        .programs = c,
                        .parameters = exact_parameters_of(a, target, c->family->parameters),
                        .value = value,
                        .n = n,
                        .point = precise_vector(a, (size_t)n, DBL_MANT_DIG),
                        .errors = NEW(a, double, n),
                        .weights = NEW(a, double, n)};
    for (int j = 0; j < n; j++) {
        s.weights[j] = value[j] == 0 ? 1 : ldexp(1, ilogb(abs1(value[j])));
        s.errors[j] = log2(s.weights[j]) - SHARPEN_INITIAL_BITS;
        mpc_set_dc(s.point + j, value[j], MPC_RNDNN);
    }
    return s;
}

static bool sharpen(arena *a, const host_programs *c, const char **parts, const instance *target,
                    const double complex *value, const lockstep_root *root, int digits,
                    const double *turns) {
    arena *scratch = arena_child(a);
    sharpened_root s = sharpened_root_of(scratch, c, target, value);
    double wanted = digits * log2(10) + SHARPEN_GUARD_BITS;
    double bits = fmax(wanted + SHARPEN_MARGIN_BITS, SHARPEN_LEAST_BITS);
    bool reached = false;
    for (int k = 0; k < SHARPEN_PASSES && !reached && s.parameters->finite; k++) {
        if (!(root->kind == LOCKSTEP_REGULAR ? refine_regular(&s, (int)bits)
                                             : refine_singular(&s, (int)bits, root)))
            break;
        const sharpened_root answers = with_angles(&s, turns);
        reached = missing_bits(&answers, wanted) <= 0;
        bits += missing_bits(&answers, wanted) + SHARPEN_MARGIN_BITS;
    }
    s = with_angles(&s, turns);
    for (int j = 0; j < s.n; j++) {
        parts[2 * j] = format_part(a, mpc_realref(s.point + j), s.errors[j], digits);
        /* With rounded data, a real root is that of the square system only to within their
         * rounding. */
        parts[2 * j + 1] =
            root->real ? "0" : format_part(a, mpc_imagref(s.point + j), s.errors[j], digits);
    }
    arena_free(scratch);
    return reached;
}

bool sharpen_root(arena *a, const host_programs *c, const char **parts, const instance *target,
                  const double complex *value, const lockstep_root *root, int digits) {
    return sharpen(a, c, parts, target, value, root, digits, NULL);
}

bool sharpen_answers(arena *a, const host_programs *c, const char **parts, const instance *target,
                     const double complex *value, const lockstep_root *root, int digits) {
    return sharpen(a, c, parts, target, value, root, digits, c->family->turns);
}
