/* Cauchy's endgame, which finds the limit of a path at a singular root.
 *
 * A path that closes after c loops of rho around 0 has the winding number c, and is a Laurent
 * series in the c-th root of rho. Its mean over those loops is the constant term. That is the
 * path's limit only if the series has no negative powers. A tight cluster of roots puts branch
 * points inside the circle and so gives negative powers, which a multiple root does not. Their size
 * is therefore measured, and serves as the error of the mean. */
#include "runtime/adaptive/endgame.h"
#include "runtime/adaptive/tracker.h"

typedef struct cauchy_circle {
    arena *arena;
    adaptive_tracker *tracker;
    int per_loop, loops, count, coordinates;
    mpc_ptr *samples; /* [count][coordinates] */
    double condition; /* the largest on the way */
    double *weights;  /* of the point where the circle began */
} cauchy_circle;

static int samples_per_loop(const endgame_options *e) {
    int samples = e->cauchy_bits / CAUCHY_BITS_PER_SAMPLE;
    return samples > CAUCHY_SAMPLES ? samples : CAUCHY_SAMPLES;
}

/* The trapezoidal rule errs by about (rho / radius of convergence)^(samples - 1). */
double cauchy_earliest(const endgame_options *e) {
    return CAUCHY_RADIUS_MARGIN + e->cauchy_bits * M_LN2 / (samples_per_loop(e) - 1);
}

static void take_sample(cauchy_circle *c) {
    const newton *w = c->tracker->newton;
    mpc_ptr sample = precise_vector(c->arena, (size_t)c->coordinates, w->bits);
    w->ops->get_precise(w, sample);
    *APPEND(c->arena, c->samples, c->count) = sample;
    c->condition = fmax(c->condition, c->tracker->condition);
}

/* Takes the tracker's point as close to the path as its precision allows, and returns its error. */
static double correct_fully(adaptive_tracker *t) {
    newton *w = t->newton;
    double size = INFINITY, noise = w->roundoff * t->condition;
    w->ops->set_rho(w, cexp(-adaptive_time(t)));
    for (int k = 0; k < CAUCHY_CLOSING_ITERATIONS && size > CORRECTOR_NOISE * noise; k++)
        size = adaptive_iterate(t, w, PROBE_WEIGHTED);
    /* The angle itself is only a double. */
    return size + noise +
           t->speed * DBL_EPSILON * (CAUCHY_ANGLE_ROUNDINGS + fabs(cimag(adaptive_time(t))));
}

/* Takes equally spaced samples, loop after loop, until the path is back at the first. The number of
 * loops is then the winding number. */
static bool sample_until_closed(cauchy_circle *c, int most_loops) {
    adaptive_tracker *t = c->tracker;
    double complex origin = adaptive_time(t);
    mpc_ptr spare = precise_vector(c->arena, 1, DBL_MANT_DIG);
    int budget = t->steps + CAUCHY_STEPS_SLOW * c->per_loop;
    double first_error = correct_fully(t);
    take_sample(c);
    for (c->loops = 1; c->loops <= most_loops; c->loops++) {
        double error = 0;
        for (int k = 1; k <= c->per_loop; k++) {
            double complex goal = origin + I * (2 * M_PI * c->count / c->per_loop);
            while (adaptive_time(t) != goal)
                if (t->steps > budget || adaptive_exhausted(t) || !adaptive_step(t, goal, true))
                    return false;
            if (k == c->per_loop)
                error = first_error + correct_fully(t);
            take_sample(c);
        }
        double gap = log2_weighted_distance(c->samples[0], c->samples[c->count - 1], c->weights,
                                            c->coordinates, spare);
        if (gap <= log2(CAUCHY_CLOSING_ERRORS * error)) {
            c->count--;
            return true;
        }
        budget += (t->uses_high_order ? CAUCHY_STEPS_SLOW : CAUCHY_STEPS) * c->per_loop;
    }
    return false;
}

/* Sets the mean of the samples, and returns log2 of the size of the series' powers from -1 to
 * -loops. These are terms of a discrete Fourier transform, and one combination of them stands for
 * them all. Let w be the root of unity from one sample to the next, a an arbitrary phase, and z = a
 * w^k. Then sample k has the weight z + ... + z^loops, a geometric series. */
static double mean_and_negative_powers(const cauchy_circle *c, mpc_ptr mean, int bits) {
    arena *scratch = arena_child(c->arena);
    int all = c->coordinates;
    mpc_ptr sums = precise_vector(scratch, 2 * (size_t)all + 8, bits), zeros = sums + all;
    mpc_ptr z = zeros + all, power = z + 1, rotation = z + 2, power_rotation = z + 3,
            weight = z + 4;
    mpc_ptr spare = z + 5, quotient = z + 6;
    mpfr_ptr part = mpc_realref(z + 7);
    mpc_set_dc(z, cexp(I * M_SQRT2), MPC_RNDNN);
    mpc_pow_ui(power, z, (unsigned long)c->loops, MPC_RNDNN);
    mpc_rootofunity(rotation, (unsigned long)c->count, c->count - 1UL, MPC_RNDNN);
    mpc_rootofunity(power_rotation, (unsigned long)c->per_loop, c->per_loop - 1UL, MPC_RNDNN);
    for (int j = 0; j < all; j++)
        mpc_set_ui(mean + j, 0, MPC_RNDNN);
    for (int k = 0; k < c->count; k++) {
        /* z (1 - z^loops) / (1 - z), by the conjugate of the denominator. */
        mpc_ui_sub(weight, 1, power, MPC_RNDNN);
        precise_multiply(quotient, weight, z, part);
        mpc_ui_sub(spare, 1, z, MPC_RNDNN);
        mpc_conj(spare, spare, MPC_RNDNN);
        precise_multiply(weight, quotient, spare, part);
        mpfr_fmma(part, mpc_realref(spare), mpc_realref(spare), mpc_imagref(spare),
                  mpc_imagref(spare), MPFR_RNDN);
        mpc_div_fr(weight, weight, part, MPC_RNDNN);
        for (int j = 0; j < all; j++) {
            mpc_add(mean + j, mean + j, c->samples[k] + j, MPC_RNDNN);
            precise_multiply(spare, weight, c->samples[k] + j, part);
            mpc_add(sums + j, sums + j, spare, MPC_RNDNN);
        }
        mpc_mul(z, z, rotation, MPC_RNDNN);
        mpc_mul(power, power, power_rotation, MPC_RNDNN);
    }
    for (int j = 0; j < all; j++)
        mpc_div_ui(mean + j, mean + j, (unsigned long)c->count, MPC_RNDNN);
    double negative_powers =
        log2_weighted_distance(sums, zeros, c->weights, all, spare) - log2(c->count);
    arena_free(scratch);
    return negative_powers;
}

/* Newton's method on the point of `w`, to within 2^goal. An iteration leaves an error of about the
 * condition number times the square of its correction. */
static bool refine_by_newton(const cauchy_circle *c, newton *w, double goal) {
    arena *scratch = arena_child(c->arena);
    mpc_ptr before = precise_vector(scratch, 2 * (size_t)c->coordinates + 1, w->bits);
    mpc_ptr after = before + c->coordinates, spare = after + c->coordinates;
    bool done = false;
    for (double previous = INFINITY; !done;) {
        w->ops->get_precise(w, before);
        if (!isfinite(adaptive_iterate(c->tracker, w, PROBE_WEIGHTED)))
            break;
        w->ops->get_precise(w, after);
        const double size =
            log2_weighted_distance(before, after, c->weights, c->coordinates, spare);
        done = size <= goal || 2 * size + log2(c->condition) <= goal - CAUCHY_STOP_BITS;
        if (size > previous - CAUCHY_GAIN_BITS)
            break;
        previous = size;
    }
    arena_free(scratch);
    return done;
}

/* The same by iterative refinement, which needs only the residuals in the precision of `w`. The
 * Jacobian is factored once, in that of `rough`, whose point it starts from. An iteration gains the
 * bits of a double, less those of the condition number. */
static bool refine_by_residuals(const cauchy_circle *c, newton *w, newton *rough, double goal) {
    adaptive_tracker *t = c->tracker;
    const host_system *h = w->system;
    if (!isfinite(adaptive_iterate(t, rough, PROBE_WEIGHTED)))
        return false;
    newton_copy_point(c->arena, w, rough);
    long double complex residuals[MODEL_MAX_UNKNOWNS];
    for (double previous = INFINITY;;) {
        t->work += CAUCHY_RESIDUAL_WORK * adaptive_iteration_cost(h);
        w->ops->evaluate(w, residuals, h->rows);
        for (int i = 0; i < h->rows; i++)
            t->spare[i] = (double complex)residuals[i];
        rough->ops->solve_again(rough, t->spare, false);
        double complex *shifts = t->spare + c->coordinates;
        for (int j = 0, column = 0; j < c->coordinates; j++)
            shifts[j] = t->chart[h->group[j]] == j ? 0 : -t->spare[column++];
        w->ops->keep(w, NULL);
        w->ops->move(w, NULL, shifts);
        const double size = log2(weighted_norm(shifts, c->weights, c->coordinates));
        if (size + log2(c->condition) - DBL_MANT_DIG <= goal - CAUCHY_STOP_BITS)
            return true;
        if (!(size < previous - CAUCHY_GAIN_BITS))
            return false;
        previous = size;
    }
}

/* Moves each sample onto the path, at its exact angle, to within 2^goal. */
static bool refine_samples(cauchy_circle *c, newton *w, double goal) {
    adaptive_tracker *t = c->tracker;
    const bool mixed = w->bits > DOUBLE_DOUBLE_BITS && goal > -CAUCHY_MIXED_BITS &&
                       c->condition < CAUCHY_MIXED_CONDITION;
    newton *first = mixed ? newton_at_level(&t->levels, LEVEL_DOUBLE_DOUBLE) : w;
    mpc_ptr rho = precise_vector(c->arena, 2, w->bits), rotation = rho + 1;
    mpc_set_dc(rho, cexp(-adaptive_time(t)), MPC_RNDNN);
    mpc_rootofunity(rotation, (unsigned long)c->per_loop, c->per_loop - 1UL, MPC_RNDNN);
    for (int k = 0; k < c->count; k++, mpc_mul(rho, rho, rotation, MPC_RNDNN)) {
        w->ops->set_parameter(w, w->system->parameters, rho);
        first->ops->set_parameter(first, w->system->parameters, rho);
        first->ops->set_precise(first, c->samples[k]);
        if (!(mixed ? refine_by_residuals(c, w, first, goal) : refine_by_newton(c, w, goal)))
            return false;
        c->samples[k] = precise_vector(c->arena, (size_t)c->coordinates, w->bits);
        w->ops->get_precise(w, c->samples[k]);
    }
    return true;
}

/* Decides whether the mean is accurate, and if so whether it lies at infinity. `shrinkage` is log2
 * of the least ratio of a homogenising coordinate in the mean to its size on the circle. */
static path_status limit_of_mean(const cauchy_circle *c, const endgame_options *e, mpc_srcptr mean,
                                 double error, path_limit *end) {
    const host_system *h = c->tracker->levels.system;
    double shrinkage = 0;
    for (int j = h->unknowns; j < h->coordinates; j++)
        shrinkage = fmin(shrinkage, precise_log2(mean + j) - log2(c->weights[j]));
    if (error > -e->cauchy_bits)
        return PATH_FAILED;
    if (shrinkage < error + CAUCHY_INFINITE_BITS)
        return PATH_DIVERGED;
    if (shrinkage < -CAUCHY_UNDECIDED_BITS)
        return PATH_FAILED;
    path_limit_set(end, h, mean);
    end->error = error - shrinkage + CAUCHY_LOST_BITS;
    end->winding_number = c->loops;
    return PATH_SINGULAR;
}

/* Most circles that are too wide show it at low accuracy, so the accuracy is raised in stages. */
static path_status integrate(cauchy_circle *c, const endgame_options *e, path_limit *end) {
    adaptive_tracker *t = c->tracker;
    mpc_ptr mean = precise_vector(c->arena, (size_t)c->coordinates, CAUCHY_FIRST_BITS);
    if (mean_and_negative_powers(c, mean, CAUCHY_FIRST_BITS) >
        log2(CAUCHY_SCREEN * adaptive_remaining(t) + DBL_EPSILON))
        return PATH_FAILED;
    for (int bits = CAUCHY_FIRST_BITS;; bits *= 2) {
        bool last = CAUCHY_LAST_STAGE * bits > e->cauchy_bits;
        double goal = -(last ? e->cauchy_bits + CAUCHY_GUARD_BITS : bits);
        int level = level_for_bits(log2(c->condition) - goal + CAUCHY_LOST_BITS);
        newton *w = newton_at_level(&t->levels, level > t->level ? level : t->level);
        if (!refine_samples(c, w, goal))
            return PATH_FAILED;
        mean = precise_vector(c->arena, (size_t)c->coordinates, w->bits);
        double error = fmax(mean_and_negative_powers(c, mean, w->bits), goal + CAUCHY_LOST_BITS);
        if (last)
            return limit_of_mean(c, e, mean, error, end);
        if (error > goal + CAUCHY_GUARD_BITS)
            return PATH_FAILED;
    }
}

path_status cauchy_integrate(adaptive_tracker *t, const endgame_options *e, int most_loops,
                             path_limit *end) {
    arena *scratch = arena_child(t->levels.arena);
    adaptive_snapshot start = adaptive_save(scratch, t);
    cauchy_circle c = {.arena = scratch,
                       .tracker = t,
                       .per_loop = samples_per_loop(e),
                       .coordinates = t->hermite.coordinates,
                       .weights = COPY(scratch, t->weights, t->hermite.coordinates)};
    bool closed = sample_until_closed(&c, most_loops);
    adaptive_restore(t, &start);
    path_status found = closed ? integrate(&c, e, end) : PATH_FAILED;
    adaptive_restore(t, &start);
    arena_free(scratch);
    return found;
}
