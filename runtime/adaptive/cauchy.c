/* Cauchy's endgame. A path that closes after c turns of rho around 0 is a Laurent series in the
 * c-th root of rho, and its mean over those turns is the constant term. That is the path's limit
 * only if the series has no negative powers. They are what tells a tight cluster of roots from a
 * multiple one, so they are measured, and serve as the error of the mean. */
#include "runtime/adaptive/endgame.h"

typedef struct circle {
    arena *arena;
    adaptive_tracker *tracker;
    int per_turn, turns, count, coordinates;
    mpc_ptr *samples; /* [count][coordinates] */
    double condition; /* the worst on the way */
    double *weights;  /* where it began */
} circle;

static int samples_per_turn(const endgame_options *e) {
    return e->accuracy > 288 ? e->accuracy / 24 : 12;
}

/* The trapezoidal rule errs by about (rho / radius of convergence)^(samples - 1). */
double cauchy_earliest(const endgame_options *e) {
    return 3 + e->accuracy * M_LN2 / (samples_per_turn(e) - 1);
}

static void take_sample(circle *c) {
    const newton *w = c->tracker->newton;
    mpc_ptr sample = precise_vector(c->arena, (size_t)c->coordinates, w->bits);
    w->ops->get_precise(w, sample);
    *APPEND(c->arena, c->samples, c->count) = sample;
    c->condition = fmax(c->condition, c->tracker->condition);
}

/* log2 of the weighted distance between two points. */
static double separation(const circle *c, mpc_srcptr x, mpc_srcptr y, mpc_ptr spare) {
    double largest = -INFINITY;
    for (int j = 0; j < c->coordinates; j++) {
        mpc_sub(spare, x + j, y + j, MPC_RNDNN);
        largest = fmax(largest, precise_log2(spare) - log2(c->weights[j]));
    }
    return largest;
}

/* Takes the stepper's point as close to the path as its precision allows, and says how close. */
static double settle(adaptive_tracker *t) {
    newton *w = t->newton;
    double size = INFINITY, noise = w->roundoff * t->condition;
    w->ops->set_rho(w, cexp(-adaptive_time(t)));
    for (int k = 0; k < 2 && size > 4 * noise; k++)
        size = adaptive_iterate(t, w, PROBE_WEIGHTED);
    /* The angle itself is only a double. */
    return size + noise + t->speed * DBL_EPSILON * (8 + fabs(cimag(adaptive_time(t))));
}

static bool go_round(circle *c, int most_turns) {
    adaptive_tracker *t = c->tracker;
    double complex origin = adaptive_time(t);
    mpc_ptr spare = precise_vector(c->arena, 1, DBL_MANT_DIG);
    int budget = t->steps + 40 * c->per_turn;
    double first_error = settle(t);
    take_sample(c);
    for (c->turns = 1; c->turns <= most_turns;
         c->turns++, budget += (t->narrow ? 40 : 10) * c->per_turn) {
        double error = 0;
        for (int k = 1; k <= c->per_turn; k++) {
            double complex goal = origin + I * (2 * M_PI * c->count / c->per_turn);
            while (adaptive_time(t) != goal)
                if (t->steps > budget || adaptive_exhausted(t) || !adaptive_step(t, goal, true))
                    return false;
            if (k == c->per_turn)
                error = first_error + settle(t);
            take_sample(c);
        }
        if (separation(c, c->samples[0], c->samples[c->count - 1], spare) <= log2(30 * error)) {
            c->count--;
            return true;
        }
    }
    return false;
}

/* Sets the mean, and returns log2 of the weighted sum of the powers from -1 to -turns. With
 * z = a w^k for a phase a, sample k has the weight z + ... + z^turns in that sum. */
static double transform(const circle *c, mpc_ptr mean, int bits) {
    arena *scratch = arena_child(c->arena);
    int all = c->coordinates;
    mpc_ptr sums = precise_vector(scratch, 2 * (size_t)all + 6, bits), zeros = sums + all;
    mpc_ptr z = zeros + all, power = z + 1, turn = z + 2, power_turn = z + 3, weight = z + 4;
    mpc_ptr spare = z + 5;
    mpc_set_dc(z, cexp(I * M_SQRT2), MPC_RNDNN);
    mpc_pow_ui(power, z, (unsigned long)c->turns, MPC_RNDNN);
    mpc_rootofunity(turn, (unsigned long)c->count, c->count - 1UL, MPC_RNDNN);
    mpc_rootofunity(power_turn, (unsigned long)c->per_turn, c->per_turn - 1UL, MPC_RNDNN);
    for (int j = 0; j < all; j++)
        mpc_set_ui(mean + j, 0, MPC_RNDNN);
    for (int k = 0; k < c->count; k++) {
        mpc_ui_sub(weight, 1, power, MPC_RNDNN);
        mpc_ui_sub(spare, 1, z, MPC_RNDNN);
        mpc_div(weight, weight, spare, MPC_RNDNN);
        mpc_mul(weight, weight, z, MPC_RNDNN);
        for (int j = 0; j < all; j++) {
            mpc_add(mean + j, mean + j, c->samples[k] + j, MPC_RNDNN);
            mpc_mul(spare, weight, c->samples[k] + j, MPC_RNDNN);
            mpc_add(sums + j, sums + j, spare, MPC_RNDNN);
        }
        mpc_mul(z, z, turn, MPC_RNDNN);
        mpc_mul(power, power, power_turn, MPC_RNDNN);
    }
    for (int j = 0; j < all; j++)
        mpc_div_ui(mean + j, mean + j, (unsigned long)c->count, MPC_RNDNN);
    double defect = separation(c, sums, zeros, spare) - log2(c->count);
    arena_free(scratch);
    return defect;
}

/* Moves each sample onto the path, at its exact angle, to within 2^goal. */
static bool refine(circle *c, newton *w, double goal) {
    adaptive_tracker *t = c->tracker;
    mpc_ptr rho = precise_vector(c->arena, 3, w->bits), turn = rho + 1, spare = rho + 2;
    mpc_ptr before = precise_vector(c->arena, (size_t)c->coordinates, w->bits);
    mpc_set_dc(rho, cexp(-adaptive_time(t)), MPC_RNDNN);
    mpc_rootofunity(turn, (unsigned long)c->per_turn, c->per_turn - 1UL, MPC_RNDNN);
    for (int k = 0; k < c->count; k++, mpc_mul(rho, rho, turn, MPC_RNDNN)) {
        w->ops->set_parameter(w, w->system->parameters, rho);
        w->ops->set_precise(w, c->samples[k]);
        c->samples[k] = precise_vector(c->arena, (size_t)c->coordinates, w->bits);
        double previous = INFINITY;
        for (bool done = false; !done;) {
            w->ops->get_precise(w, before);
            if (!isfinite(adaptive_iterate(t, w, PROBE_WEIGHTED)))
                return false;
            w->ops->get_precise(w, c->samples[k]);
            double size = separation(c, before, c->samples[k], spare);
            done = size <= goal || (isfinite(previous) && 3 * size - 2 * previous <= goal - 8);
            if (!done && size > previous - 2)
                return false;
            previous = size;
        }
    }
    return true;
}

static path_status judge(const circle *c, const endgame_options *e, mpc_srcptr mean, double error,
                         path_limit *end) {
    const host_system *h = c->tracker->levels.system;
    double shrinkage = 0;
    for (int j = h->unknowns; j < h->coordinates; j++)
        shrinkage = fmin(shrinkage, precise_log2(mean + j) - log2(c->weights[j]));
    if (error > -e->accuracy)
        return PATH_FAILED;
    if (shrinkage < error + 8)
        return PATH_DIVERGED;
    if (shrinkage < -16)
        return PATH_FAILED;
    path_limit_set(end, h, mean);
    end->error = error - shrinkage + 4;
    end->cycle = c->turns;
    return PATH_SINGULAR;
}

/* Most circles that are too wide show it at low accuracy, so the accuracy is raised in stages. */
static path_status integrate(circle *c, const endgame_options *e, path_limit *end) {
    adaptive_tracker *t = c->tracker;
    mpc_ptr mean = precise_vector(c->arena, (size_t)c->coordinates, 64);
    if (transform(c, mean, 64) > log2(1e-3 * adaptive_remaining(t) + DBL_EPSILON))
        return PATH_FAILED;
    for (int bits = 64;; bits *= 2) {
        bool last = 3 * bits > 2 * e->accuracy;
        double goal = -(last ? e->accuracy + 12 : bits);
        int level = level_for_bits(log2(c->condition) - goal + 4);
        newton *w = newton_at_level(&t->levels, level > t->level ? level : t->level);
        if (!refine(c, w, goal))
            return PATH_FAILED;
        mean = precise_vector(c->arena, (size_t)c->coordinates, w->bits);
        double error = fmax(transform(c, mean, w->bits), goal + 4);
        if (last)
            return judge(c, e, mean, error, end);
        if (error > goal + 12)
            return PATH_FAILED;
    }
}

path_status cauchy_integrate(adaptive_tracker *t, const endgame_options *e, int most_turns,
                             path_limit *end) {
    arena *scratch = arena_child(t->levels.arena);
    adaptive_snapshot start = adaptive_save(scratch, t);
    circle c = {.arena = scratch,
                .tracker = t,
                .per_turn = samples_per_turn(e),
                .coordinates = t->past.coordinates,
                .weights = COPY(scratch, t->weights, t->past.coordinates)};
    bool closed = go_round(&c, most_turns);
    adaptive_restore(t, &start);
    path_status found = closed ? integrate(&c, e, end) : PATH_FAILED;
    arena_free(scratch);
    return found;
}
