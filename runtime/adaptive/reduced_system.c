/* Runs the equations' program over power series, one degree at a time. */
#include "runtime/adaptive/reduced_system.h"

#include "runtime/adaptive/local_dimension_constants.h"

/* A series is held as its homogeneous parts. */
typedef struct series_state {
    stochastic_pool *pool;
    const host_system *system;
    const program *program;
    int *outputs;                    /* the instruction that computes each */
    bool *for_values, *for_jacobian; /* [instructions]: whether those outputs need it */
    stochastic **column_units;       /* [unknowns] */
    stochastic **row_scales;         /* [rows] */
    stochastic **point;              /* [unknowns] */
    sparse_vector *fixed;            /* [instructions]: the values of constants and parameters */
    sparse_vector **parts;           /* [degree][instructions] */
    int part_count;
    bool values_alone;      /* the Jacobian is not wanted for now */
    sparse_vector *inputs;  /* [unknowns]: the part that is being propagated */
    sparse_vector *changes; /* [instructions] */
    echelon jacobian;
    int *free;              /* [corank] unknowns */
    sparse_vector *inverse; /* [rank]: its tags cancel a 1 in that pivot's row */
} series_state;

/* ---- The program over series ---- */

static bool *mark_needed(arena *a, const series_state *s, int first, int count) {
    bool *needed = NEW(a, bool, s->program->count);
    for (int k = first; k < first + count; k++)
        needed[s->outputs[k]] = true;
    for (int k = s->program->count - 1; k >= 0; k--)
        for (int j = 0; j < 3 && needed[k]; j++)
            if (s->program->code[k].operand[j] >= 0)
                needed[s->program->code[k].operand[j]] = true;
    return needed;
}

static void add_product(stochastic_pool *p, sparse_vector *sum, int sign, const sparse_vector *x,
                        const sparse_vector *y) {
    const sparse_vector *shorter = x->count < y->count ? x : y, *longer = shorter == x ? y : x;
    for (int k = 0; k < shorter->count; k++)
        sparse_add_multiple(p, sum, sign, shorter->entries[k].number, longer,
                            shorter->entries[k].key);
}

static void apply_function(series_state *s, sparse_vector *values, int k) {
    const instruction *i = &s->program->code[k];
    stochastic *zero = stochastic_zero(s->pool);
    const stochastic *arguments[2];
    for (int j = 0; j < 2; j++)
        arguments[j] = i->operand[j] >= 0 && values[i->operand[j]].count
                           ? values[i->operand[j]].entries->number
                           : zero;
    stochastic *result = stochastic_function(s->pool, i->op, arguments[0], arguments[1]);
    stochastic_add_product(s->pool, sparse_append(s->pool, &values[k], 0), 1, result, s->pool->one);
}

/* Part `degree` of a product, where the factors' parts of that degree are in `top`. */
static void multiply_series(series_state *s, sparse_vector *top, int k, int degree, bool linear) {
    const instruction *i = &s->program->code[k];
    const int x = i->operand[0], y = i->operand[1], sign = i->op == OP_SUB_PRODUCT ? -1 : 1;
    add_product(s->pool, &top[k], sign, &top[x], &s->parts[0][y]);
    if (degree)
        add_product(s->pool, &top[k], sign, &s->parts[0][x], &top[y]);
    for (int d = 1; d < degree && !linear; d++)
        add_product(s->pool, &top[k], sign, &s->parts[d][x], &s->parts[degree - d][y]);
}

/* Computes part `degree` of each instruction into `top`, from that part of the unknowns. If
 * `linear`, it leaves out what the lower parts make by themselves. Only polynomial operations
 * involve the unknowns, so the others have a constant part alone. */
static void run_program(series_state *s, sparse_vector *top, int degree, bool linear) {
    stochastic_pool *p = s->pool;
    for (int k = 0; k < s->program->count && !stochastic_pool_spent(p); k++) {
        const instruction *i = &s->program->code[k];
        if (!s->for_values[k] && (degree || s->values_alone || !s->for_jacobian[k]))
            continue;
        sparse_clear(p, &top[k]);
        if (i->op == OP_INPUT && i->bank == BANK_UNKNOWN) {
            sparse_add_multiple(p, &top[k], 1, p->one, &s->inputs[i->index], 0);
        } else if (i->op == OP_ADD || i->op == OP_SUB) {
            sparse_add_multiple(p, &top[k], 1, p->one, &top[i->operand[0]], 0);
            sparse_add_multiple(p, &top[k], i->op == OP_ADD ? 1 : -1, p->one, &top[i->operand[1]],
                                0);
        } else if (i->op == OP_NEG) {
            sparse_add_multiple(p, &top[k], -1, p->one, &top[i->operand[0]], 0);
        } else if (i->op == OP_MUL || i->op == OP_ADD_PRODUCT || i->op == OP_SUB_PRODUCT) {
            if (i->op != OP_MUL)
                sparse_add_multiple(p, &top[k], 1, p->one, &top[i->operand[2]], 0);
            multiply_series(s, top, k, degree, linear);
        } else if (!degree && (i->op == OP_CONSTANT || i->op == OP_INPUT)) {
            sparse_add_multiple(p, &top[k], 1, p->one, &s->fixed[k], 0);
        } else if (!degree) {
            apply_function(s, top, k);
        }
    }
}

static void load_constants(series_state *s, const exact_parameters *m) {
    stochastic_pool *p = s->pool;
    mpc_ptr parameters = precise_vector(p->arena, (size_t)s->system->parameters, p->bits);
    exact_parameters_evaluate(p->arena, m, parameters, p->bits);
    for (int k = 0; k < s->program->count; k++) {
        const instruction *i = &s->program->code[k];
        if (i->op != OP_CONSTANT && (i->op != OP_INPUT || i->bank != BANK_PARAMETER))
            continue;
        stochastic *z = sparse_append(p, &s->fixed[k], 0);
        const rational *exact = i->op == OP_CONSTANT ? s->program->constants[i->index].exact : NULL;
        bool rounded = !exact;
        for (int c = 0; c < STOCHASTIC_COPIES; c++)
            rounded |= 0 != (exact ? mpc_set_q_q(z->copy[c], exact->re, exact->im, MPC_RNDNN)
                                   : mpc_set(z->copy[c], parameters + i->index, MPC_RNDNN));
        if (rounded)
            stochastic_rounded(p, z);
    }
}

/* The shadow starts at several errors from the root, in a random direction. */
static void load_point(series_state *s, const path_end *end, const local_units *units) {
    stochastic_pool *p = s->pool;
    const int n = s->system->unknowns;
    mpc_srcptr root = path_end_precise(p->arena, end, n, p->bits);
    for (int j = 0; j < n; j++) {
        stochastic *z = s->point[j] = sparse_append(p, &s->inputs[j], 0);
        mpc_ptr shadow = z->copy[STOCHASTIC_SHADOW];
        mpc_set(z->copy[STOCHASTIC_VALUE], root + j, MPC_RNDNN);
        mpc_set_dc(shadow, SHADOW_ERRORS * units->errors[j] * random_complex(&p->random),
                   MPC_RNDNN);
        mpc_add(shadow, shadow, root + j, MPC_RNDNN);
    }
}

static sparse_vector *add_part(series_state *s) {
    arena *a = s->pool->arena;
    sparse_vector *part = NEW(a, sparse_vector, s->program->count);
    *APPEND(a, s->parts, s->part_count) = part;
    return part;
}

static series_state *series_state_create(stochastic_pool *p, const host_system *h,
                                         const local_units *units) {
    arena *a = p->arena;
    const int n = h->unknowns, count = h->program->count;
    series_state *s = NEW(a, series_state, 1);
    *s = (series_state){p,
                        h,
                        h->program,
                        .outputs = NEW(a, int, h->program->output_count),
                        .column_units = NEW(a, stochastic *, n),
                        .row_scales = NEW(a, stochastic *, h->rows),
                        .point = NEW(a, stochastic *, n),
                        .fixed = NEW(a, sparse_vector, count),
                        .inputs = NEW(a, sparse_vector, n),
                        .changes = NEW(a, sparse_vector, count),
                        .free = NEW(a, int, n)};
    for (const instruction *i = h->program->code; i < h->program->code + count; i++)
        if (i->op == OP_OUTPUT)
            s->outputs[i->index] = i->operand[0];
    s->for_values = mark_needed(a, s, 0, h->rows);
    s->for_jacobian = mark_needed(a, s, 3 * h->rows, h->entry_count);
    for (int j = 0; j < n; j++)
        s->column_units[j] = stochastic_power_of_two(p, units->unknowns[j]);
    for (int i = 0; i < h->rows; i++)
        s->row_scales[i] = stochastic_power_of_two(p, -units->equations[i]);
    add_part(s);
    return s;
}

/* ---- The reduction ---- */

static void gather_residuals(const series_state *s, sparse_vector *residuals) {
    sparse_clear(s->pool, residuals);
    for (int i = 0; i < s->system->rows; i++)
        sparse_add_multiple(s->pool, residuals, 1, s->row_scales[i], &s->parts[0][s->outputs[i]],
                            (uint64_t)i);
}

/* Evaluates at the point, factors the Jacobian, and returns the number of free unknowns. */
static int linearise(series_state *s, sparse_vector *residuals) {
    stochastic_pool *p = s->pool;
    const host_system *h = s->system;
    const sparse_vector *values = s->parts[0];
    run_program(s, s->parts[0], 0, false);
    sparse_vector *columns = NEW(p->arena, sparse_vector, h->unknowns), entry = {0};
    for (int k = 0; k < h->entry_count; k++) {
        const jacobian_entry at = h->entries[k];
        sparse_add_multiple(p, &entry, 1, s->row_scales[at.row],
                            &values[s->outputs[3 * h->rows + k]], (uint64_t)at.row);
        sparse_add_multiple(p, &columns[at.column], 1, s->column_units[at.column], &entry, 0);
        sparse_clear(p, &entry);
    }
    for (int j = 0; j < h->unknowns; j++)
        stochastic_add_product(p, sparse_append(p, &columns[j], ECHELON_TAG + (uint64_t)j), 1,
                               p->one, p->one);
    for (int k = 0; k < s->jacobian.rank; k++)
        sparse_clear(p, &s->jacobian.pivots[k].column);
    s->jacobian = echelon_create(p);
    echelon_add(&s->jacobian, columns, h->unknowns);
    gather_residuals(s, residuals);
    int corank = 0;
    for (int j = 0; j < h->unknowns; j++)
        if (columns[j].count)
            s->free[corank++] = j;
    return corank;
}

/* One step of Newton's method on the equations that are solved. Returns log2 of its length. */
static double newton_step(series_state *s, const echelon *jacobian, sparse_vector *residuals) {
    echelon_reduce(jacobian, residuals);
    double length = -INFINITY;
    for (int k = sparse_count_below(residuals, ECHELON_TAG); k < residuals->count; k++) {
        const sparse_entry step = residuals->entries[k];
        const uint64_t j = step.key - ECHELON_TAG;
        stochastic_add_product(s->pool, s->point[j], 1, s->column_units[j], step.number);
        for (int c = 0; c < STOCHASTIC_COPIES; c++)
            length = fmax(length, precise_log2(step.number->copy[c]));
    }
    return length;
}

static series_state *state_at_root(stochastic_pool *p, const adaptive_target *target,
                                   const path_end *end, const local_units *units) {
    series_state *s = series_state_create(p, target->programs->whole, units);
    load_constants(s, target->parameters);
    load_point(s, end, units);
    return s;
}

/* Newton's method, until the point is on the solved equations to all its bits. It is there already
 * if `settled_rank` is the Jacobian's. Returns the number of free unknowns. */
static int settle_point(series_state *s, sparse_vector *residuals, int settled_rank) {
    int corank = linearise(s, residuals);
    double length = s->jacobian.rank == settled_rank ? -INFINITY : INFINITY;
    for (int k = 0; k < REDUCTION_ITERATIONS && corank && s->jacobian.rank &&
                    2 * length > STOCHASTIC_SPOILT_BITS - s->pool->bits;
         k++) {
        length = newton_step(s, &s->jacobian, residuals);
        corank = linearise(s, residuals);
    }
    return corank;
}

/* The same by the chord method, from the point and with the Jacobian of `coarse`. The first step is
 * as long as their error, and each later one is shorter by that factor. False if they are not. */
static bool settle_by_chords(series_state *s, const series_state *coarse,
                             sparse_vector *residuals) {
    echelon jacobian = coarse->jacobian;
    jacobian.pool = s->pool;
    for (int j = 0; j < s->system->unknowns; j++)
        for (int c = 0; c < STOCHASTIC_COPIES; c++)
            mpc_set(s->point[j]->copy[c], coarse->point[j]->copy[c], MPC_RNDNN);
    double gain = 0, previous = 0;
    for (int k = 0; k < REDUCTION_ITERATIONS; k++) {
        s->values_alone = true;
        run_program(s, s->parts[0], 0, false);
        s->values_alone = false;
        gather_residuals(s, residuals);
        const double length = newton_step(s, &jacobian, residuals);
        gain = k ? fmax(gain, length - previous) : length;
        if (length + gain <= STOCHASTIC_SPOILT_BITS - s->pool->bits)
            return true;
        if (!(gain < -STOCHASTIC_SPOILT_BITS))
            break;
        previous = length;
    }
    return false;
}

/* Factoring the Jacobian costs several times what the residuals do. So at a high precision, the
 * factors that move the point are found at a lower one. Returns their rank, or -1. */
static int settle_coarsely(series_state *s, sparse_vector *residuals, const adaptive_target *target,
                           const path_end *end, const local_units *units) {
    stochastic_pool *p = s->pool;
    const int bits = p->bits / REDUCTION_COARSENESS;
    if (bits < units->accuracy + DUAL_GUARD_BITS)
        return -1;
    arena *scratch = arena_child(p->arena);
    series_state *coarse =
        state_at_root(stochastic_pool_create(scratch, bits, p->most_work, random_bits(&p->random)),
                      target, end, units);
    const bool settled = settle_point(coarse, &(sparse_vector){0}, -1) && coarse->jacobian.rank &&
                         settle_by_chords(s, coarse, residuals);
    const int rank = settled ? coarse->jacobian.rank : -1;
    arena_free(scratch);
    return rank;
}

/* Both copies of the point are first put on the solved equations to the full precision. The root's
 * error then lies only along the free unknowns. On a smooth curve, it does no harm at all. */
reduced_system reduced_system_create(stochastic_pool *p, const adaptive_target *target,
                                     const path_end *end, const local_units *units) {
    const host_system *h = target->programs->whole;
    series_state *s = state_at_root(p, target, end, units);
    reduced_system r = {p, h->rows, .equations = NEW(p->arena, sparse_vector, h->rows),
                        .residuals = NEW(p->arena, sparse_vector, 1), .state = s};
    r.corank = settle_point(s, r.residuals, settle_coarsely(s, r.residuals, target, end, units));
    /* With no free unknown, the residuals tell whether the point is the root. Rounded data leave
     * the equations of an overdetermined system slightly inconsistent, which is allowed. */
    if (r.corank)
        echelon_reduce(&s->jacobian, r.residuals);
    else if (target->rounded)
        sparse_clear(p, r.residuals);
    r.residuals->count = sparse_count_below(r.residuals, ECHELON_TAG);
    r.exponent_bits = r.corank ? MONOMIAL_BITS / r.corank : 0;
    s->inverse = NEW(p->arena, sparse_vector, s->jacobian.rank);
    for (int k = 0; k < s->jacobian.rank; k++) {
        const uint64_t row = s->jacobian.pivots[k].row;
        stochastic_add_product(p, sparse_append(p, &s->inverse[k], row), 1, p->one,
                               s->row_scales[row]);
        echelon_reduce(&s->jacobian, &s->inverse[k]);
    }
    return r;
}

/* Gives the solved unknowns the parts that cancel `part` of the solved equations, and adds to
 * `part` what follows from them. */
static void solve_part(series_state *s, sparse_vector *part, int degree) {
    stochastic_pool *p = s->pool;
    stochastic *factor = stochastic_zero(p);
    for (int j = 0; j < s->system->unknowns; j++)
        sparse_clear(p, &s->inputs[j]);
    for (int k = 0; k < s->jacobian.rank; k++) {
        const sparse_vector *column = &s->inverse[k];
        const sparse_vector *residual = &part[s->outputs[s->jacobian.pivots[k].row]];
        for (int e = sparse_count_below(column, ECHELON_TAG); e < column->count; e++) {
            const uint64_t j = column->entries[e].key - ECHELON_TAG;
            stochastic_clear(factor);
            stochastic_add_product(p, factor, 1, s->column_units[j], column->entries[e].number);
            sparse_add_multiple(p, &s->inputs[j], 1, factor, residual, 0);
        }
    }
    stochastic_release(p, factor);
    run_program(s, s->changes, degree, true);
    for (int k = 0; k < s->program->count; k++)
        sparse_add_multiple(p, &part[k], 1, p->one, &s->changes[k], 0);
}

bool reduced_system_extend(reduced_system *r) {
    series_state *s = r->state;
    stochastic_pool *p = r->pool;
    if ((uint64_t)(r->degree + 1) >> r->exponent_bits)
        return false;
    const int degree = ++r->degree;
    for (int j = 0; j < s->system->unknowns; j++)
        sparse_clear(p, &s->inputs[j]);
    for (int k = 0; k < r->corank && degree == 1; k++)
        stochastic_add_product(p, sparse_append(p, &s->inputs[s->free[k]], free_unknown_key(r, k)),
                               1, p->one, s->column_units[s->free[k]]);
    sparse_vector *part = add_part(s);
    run_program(s, part, degree, false);
    if (s->jacobian.rank)
        solve_part(s, part, degree);
    for (int i = 0; i < r->rows; i++)
        sparse_add_multiple(p, &r->equations[i], 1, s->row_scales[i], &part[s->outputs[i]], 0);
    for (int k = 0; k < s->jacobian.rank; k++)
        sparse_clear(p, &r->equations[s->jacobian.pivots[k].row]);
    return !stochastic_pool_spent(p);
}
