/* Seeks solutions on hyperplanes that pass the root at little more than its error.
 *
 * A curve through the root meets a random hyperplane that passes at a small distance d. Around an
 * isolated root of multiplicity m, the residual on that hyperplane stays above about d^m. So the
 * search minimises the residual there, by Levenberg and Marquardt's method, and sees whether it
 * falls far below that bound. */
#include "runtime/adaptive/slice_search.h"

#include "runtime/adaptive/local_dimension_constants.h"
#include "runtime/numeric/least_squares.h"
#include "support/random.h"

typedef struct slice_problem {
    arena *arena;
    const host_system *system;
    int n, rows; /* the last row is the hyperplane */
    precise_evaluator *evaluator;
    mpc_ptr parameters, outputs, centre, point, spare;
    mpc_ptr offset; /* [n] from the centre, in the local units */
    mpc_ptr matrix; /* [rows][n + 1]: the scaled Jacobian and residuals */
    mpc_ptr step;   /* [n] */
    const local_units *units;
    int distance_bits;
    double steps_left;
    int *row_weight; /* a further power of two, drawn for each try */
    double complex *plane;
    mpc_ptr last_step, ratio; /* to a few digits */
    long order;               /* the curve's multiplicity, as the last ratio suggested */
    bool high_corank;         /* the Jacobian's null space has two dimensions or more */
} slice_problem;

static slice_problem slice_problem_of(arena *a, const adaptive_target *target, const path_end *end,
                                      const local_units *units, int distance_bits, int bits) {
    const host_system *h = target->programs->whole;
    size_t n = (size_t)h->unknowns, rows = (size_t)h->rows + 1;
    slice_problem s = {.arena = a,
                       .system = h,
                       .n = h->unknowns,
                       .rows = h->rows + 1,
                       .evaluator = precise_create(a, h->program, bits),
                       .parameters = precise_vector(a, (size_t)h->parameters, bits),
                       .outputs = precise_vector(a, (size_t)h->program->output_count, bits),
                       .centre = path_end_precise(a, end, h->unknowns, bits),
                       .point = precise_vector(a, n, bits),
                       .spare = precise_vector(a, 1, bits),
                       .offset = precise_vector(a, n, bits),
                       .matrix = precise_vector(a, rows * (n + 1), bits),
                       .step = precise_vector(a, n, bits),
                       .units = units,
                       .last_step = precise_vector(a, n, SLICE_RATIO_BITS),
                       .ratio = precise_vector(a, 1, SLICE_RATIO_BITS),
                       .row_weight = NEW(a, int, rows),
                       .distance_bits = distance_bits,
                       .plane = NEW(a, double complex, n)};
    exact_parameters_evaluate(a, target->parameters, s.parameters, bits);
    const double limbs = (double)bits / GMP_NUMB_BITS;
    s.steps_left = SLICE_WORK / ((h->program->products + (double)(rows * n * n)) * limbs * limbs);
    return s;
}

/* Fills in the matrix at the present offset, and returns log2 of the largest residual. */
static double linearise(slice_problem *s) {
    const host_system *h = s->system;
    int n = s->n, width = n + 1;
    mpc_ptr last = s->matrix + h->rows * width;
    mpc_set_d(last + n, -ldexp(1, -s->distance_bits), MPC_RNDNN);
    for (int j = 0; j < n; j++) {
        mpc_mul_2si(s->point + j, s->offset + j, s->units->unknowns[j], MPC_RNDNN);
        mpc_add(s->point + j, s->point + j, s->centre + j, MPC_RNDNN);
        mpc_set_dc(last + j, s->plane[j], MPC_RNDNN);
        mpc_fma(last + n, last + j, s->offset + j, last + n, MPC_RNDNN);
    }
    evaluate_precise(s->evaluator, s->outputs, s->point, s->parameters, NULL);
    for (int k = 0; k < h->entry_count; k++) {
        jacobian_entry at = h->entries[k];
        mpc_mul_2si(s->matrix + at.row * width + at.column, s->outputs + 3 * h->rows + k,
                    s->row_weight[at.row] - s->units->equations[at.row] +
                        s->units->unknowns[at.column],
                    MPC_RNDNN);
    }
    double largest = precise_log2(last + n);
    for (int i = 0; i < h->rows; i++) {
        mpc_mul_2si(s->matrix + i * width + n, s->outputs + i,
                    s->row_weight[i] - s->units->equations[i], MPC_RNDNN);
        largest = fmax(largest, precise_log2(s->matrix + i * width + n));
    }
    return largest;
}

/* Damping by the square of the residual keeps the convergence quadratic where the solutions are not
 * isolated. */
static void find_step(slice_problem *s, double residual) {
    const double pivot =
        least_squares_step_precise(s->arena, s->step, s->matrix, s->rows, s->n, 2 * (long)residual);
    s->high_corank |= pivot < -s->distance_bits;
}

/* Steps towards a curve of multiplicity k shrink by the factor 1 - 1/k each time, so one step of k
 * times the length arrives (Schroeder's method). Returns k if the last two ratios of steps agree on
 * it, and otherwise 1. */
static long estimate_multiplicity(slice_problem *s) {
    int n = s->n, longest = 0;
    mpc_srcptr step = s->step;
    for (int j = 1; j < n; j++)
        if (precise_log2(step + j) > precise_log2(step + longest))
            longest = j;
    mpc_div(s->ratio, step + longest, s->last_step + longest, MPC_RNDNN);
    for (int j = 0; j < n; j++)
        mpc_set(s->last_step + j, step + j, MPC_RNDNN);
    double complex order = 1 / (1 - precise_round(s->ratio));
    long nearest = cabs(order) < SLICE_MOST_MULTIPLICITY ? lround(creal(order)) : 1;
    nearest = nearest > 1 && cabs(order - (double)nearest) < SLICE_INTEGER_TOLERANCE ? nearest : 1;
    bool agreed = nearest == s->order;
    s->order = agreed ? 1 : nearest;
    return agreed ? nearest : 1;
}

static void advance(slice_problem *s, long times) {
    for (int j = 0; j < s->n; j++) {
        mpc_mul_si(s->spare, s->step + j, times, MPC_RNDNN);
        mpc_add(s->offset + j, s->offset + j, s->spare, MPC_RNDNN);
    }
}

static bool stays_near(const slice_problem *s) {
    for (int j = 0; j < s->n; j++)
        if (precise_log2(s->offset + j) > SLICE_NEAR_BITS - s->distance_bits)
            return false;
    return true;
}

/* Whether the residual falls to 2^goal near the root, on one random hyperplane. A lengthened step
 * may raise the residual for a while, so one that follows progress is given longer to recover.
 * Curves often lie in coordinate subspaces, so a `sparse` start moves only some of the unknowns. */
static bool solve_on_slice(slice_problem *s, random_state *r, double goal, bool accelerated,
                           bool sparse) {
    for (int j = 0; j < s->n; j++) {
        s->plane[j] = random_complex(r);
        const bool moved = !sparse || random_bits(r) % 2;
        mpc_set_dc(s->offset + j, moved * ldexp(1, -s->distance_bits) * random_complex(r),
                   MPC_RNDNN);
    }
    for (int i = 0; i < s->rows; i++)
        s->row_weight[i] = (int)(random_bits(r) % SLICE_WEIGHT_BITS);
    double best = INFINITY;
    for (int idle = 0; idle < SLICE_IDLE_STEPS && s->steps_left > 0; idle++) {
        s->steps_left--;
        double residual = linearise(s);
        if (residual <= goal)
            return stays_near(s);
        if (!isfinite(residual))
            return false;
        if (residual < best) {
            best = residual;
            idle = 0;
        }
        find_step(s, residual);
        long times = accelerated ? estimate_multiplicity(s) : 1;
        advance(s, times);
        idle -= times > 1 && idle == 0 ? SLICE_IDLE_STEPS : 0;
    }
    return false;
}

bool slice_search(arena *a, const adaptive_target *target, const path_end *end,
                  const local_units *units, double most_multiplicity) {
    const int distance_bits = units->accuracy - SLICE_BEYOND_ERROR_BITS;
    const double goal = units->accuracy * (most_multiplicity + SLICE_SPARE_ORDERS);
    if (distance_bits <= SLICE_NEAR_BITS || goal > SLICE_MOST_BITS)
        return false;
    arena *scratch = arena_child(a);
    slice_problem s = slice_problem_of(scratch, target, end, units, distance_bits,
                                       2 * (int)goal + SLICE_GUARD_BITS);
    random_state r = random_stream(0, "hyperplanes");
    bool found = false;
    for (int k = 0; k < (s.high_corank ? SLICE_TRIES_CORANK : SLICE_TRIES) && !found; k++)
        found = solve_on_slice(&s, &r, -goal, k % 2 == 0, k / 2 % 2);
    arena_free(scratch);
    return found;
}
