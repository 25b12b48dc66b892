/* Chooses how deep and how accurately the endgames follow the paths of one instance.
 *
 * Data that are tuned to b bits can give roots as large as a few powers of 2^b, or as close
 * together as a few powers of 2^-b. So depths and accuracies grow with the data's height, and with
 * the spread of their sizes. The data include what functions and parameters make of them. Numbers
 * that were rounded are long without being finely tuned. */
#include "runtime/adaptive/target.h"

#include "runtime/adaptive/constants.h"
#include "runtime/adaptive/exact_count.h"
#include "support/random.h"

/* Complex arithmetic on real numbers leaves imaginary parts of exactly zero. */
static bool is_real(arena *a, const host_programs *c, const exact_parameters *m) {
    for (int k = 0; k < m->count; k++)
        if (cimag(m->values[k]) != 0)
            return false;
    arena *scratch = arena_child(a);
    const int n = c->family->unknowns, rows = c->tests->rows;
    newton *w = newton_multiprecision(scratch, c->tests, m, NULL, level_bits(LEVEL_MPC));
    double complex *point = NEW(scratch, double complex, n);
    long double complex *values = NEW(scratch, long double complex, rows);
    random_state r = random_stream(0, "real point");
    for (int j = 0; j < n; j++)
        point[j] = 1 + random_uniform(&r);
    w->ops->set(w, point);
    w->ops->evaluate(w, values, rows);
    bool real = true;
    for (int i = 0; i < rows; i++)
        real &= cimagl(values[i]) == 0;
    arena_free(scratch);
    return real;
}

static int within_range(double bits) {
    return (int)fmin(bits, MOST_ACCURACY_BITS);
}

adaptive_target adaptive_target_of(arena *a, const host_programs *c, const exact_parameters *m,
                                   const double *scales, double spread, uint64_t paths) {
    const instance_facts facts = instance_facts_of(a, c->family, m);
    const double exact_bits =
        fmax(fmax(spread, facts.height), fmax(m->exact_height, c->rounded ? 0 : c->height));
    const double all_bits = fmax(exact_bits, fmax(c->height, m->height));
    const double excess = fmin(MOST_EXCESS_BITS, fmax(0, exact_bits - ORDINARY_DATA_BITS));
    const double height = fmax(exact_bits + HEIGHT_PER_EXCESS * excess, all_bits);
    const endgame_options options = {
        .growing_time = within_range(fmax(LEAST_DEPTH, spread + DEPTH_MARGIN)) * M_LN2,
        .growing_iterations = GROWING_ITERATIONS,
        .cauchy_bits = within_range(CAUCHY_BITS + height),
        .regular_bits = within_range(REGULAR_BITS + all_bits),
        .zero_bits = within_range(ZERO_BITS + 2 * height),
        .max_winding_number = paths < MOST_WINDING_NUMBER ? (int)paths : MOST_WINDING_NUMBER};
    return (adaptive_target){.programs = c,
                             .parameters = m,
                             .scales = scales,
                             .options = options,
                             .real = is_real(a, c, m),
                             .rounded = c->family->squared && (c->rounded || m->any_rounded),
                             .beyond_range = CAUCHY_BITS + exact_bits > MOST_ACCURACY_BITS,
                             .separation_bits =
                                 within_range(CAUCHY_BITS + 2 * (double)paths * (all_bits + 1)),
                             .exact_count = NEW(a, exact_count, 1),
                             .facts = facts,
                             .height = within_range(exact_bits)};
}

const adaptive_target *adaptive_target_deepened(arena *a, const adaptive_target *s) {
    adaptive_target *deeper = COPY(a, s, 1);
    endgame_options *e = &deeper->options;
    e->growing_time = within_range(DEEPENING_FACTOR * e->growing_time / M_LN2) * M_LN2;
    e->growing_iterations *= DEEPENING_WORK_FACTOR;
    e->cauchy_bits = within_range(2 * e->cauchy_bits);
    e->regular_bits = within_range(2 * e->regular_bits);
    e->zero_bits = within_range(2 * e->zero_bits);
    return deeper;
}
