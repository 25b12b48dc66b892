/* Builds the dual space order by order, by Mourrain's integration method.
 *
 * A functional L is held as its values on the monomials. Its derivative by unknown k is the
 * functional f -> L(x_k f). L belongs to the dual space if it vanishes on the equations and all its
 * derivatives belong too. So a new one is sought through its derivatives, which are combinations of
 * the functionals L_j that are known: sum_j c_kj L_j, for unknown k. The conditions are linear in
 * the c_kj. Mixed derivatives must agree, and the functional with those derivatives, their
 * integral, must vanish on the equations. Each c_kj has a column of these conditions, and each
 * relation among the columns is a new functional. The matrix grows with the multiplicity, and not
 * with the number of monomials. Old columns are zero in new rows, so one elimination serves every
 * order. */
#include "runtime/adaptive/dual_space.h"

typedef struct functional {
    sparse_vector values;      /* by monomial */
    sparse_vector derivatives; /* c_kj, under the key ECHELON_TAG + j corank + k */
} functional;

typedef struct dual_basis {
    const reduced_system *system;
    stochastic_pool *pool;
    int count;
    functional *functionals;
} dual_basis;

/* A monomial is x_k u in one way only, if x_k is to be its last unknown. So c_kj adds L_j(u) to the
 * integral's value there, for the u that have no later unknown. Those have the lowest keys. */
static sparse_vector integrand(const dual_basis *b, int j, int k) {
    sparse_vector values = b->functionals[j].values;
    values.count = sparse_count_below(&values, free_unknown_key(b->system, k + 1));
    return values;
}

static void append_equations(const dual_basis *b, sparse_vector *column, int j, int k) {
    const sparse_vector values = integrand(b, j, k);
    const uint64_t unknown = free_unknown_key(b->system, k);
    for (int i = 0; i < b->system->rows; i++) {
        stochastic *sum = NULL;
        for (int e = 0; e < values.count; e++) {
            const stochastic *coefficient =
                sparse_find(&b->system->equations[i], values.entries[e].key + unknown);
            if (!coefficient)
                continue;
            sum = sum ? sum : sparse_append(b->pool, column, (uint64_t)i);
            stochastic_add_product(b->pool, sum, 1, coefficient, values.entries[e].number);
        }
    }
}

/* Each pair of unknowns and each L_i have a row, for the share of L_i in the difference of the two
 * mixed derivatives. */
static void append_mixed_derivatives(const dual_basis *b, sparse_vector *column, int j, int k) {
    const uint64_t corank = (uint64_t)b->system->corank, own = (uint64_t)k;
    const sparse_vector *derivatives = &b->functionals[j].derivatives;
    for (int e = 0; e < derivatives->count; e++) {
        const uint64_t tag = derivatives->entries[e].key - ECHELON_TAG;
        const uint64_t i = tag / corank, other = tag % corank;
        if (other == own)
            continue;
        const uint64_t pair = own < other ? own * corank + other : other * corank + own;
        const uint64_t row = (uint64_t)b->system->rows + i * corank * corank + pair;
        stochastic_add_product(b->pool, sparse_append(b->pool, column, row), own < other ? 1 : -1,
                               b->pool->one, derivatives->entries[e].number);
    }
}

static sparse_vector column_of(const dual_basis *b, int j, int k) {
    stochastic_pool *p = b->pool;
    sparse_vector column = {0};
    append_equations(b, &column, j, k);
    append_mixed_derivatives(b, &column, j, k);
    const uint64_t tag = ECHELON_TAG + (uint64_t)j * (uint64_t)b->system->corank + (uint64_t)k;
    stochastic_add_product(p, sparse_append(p, &column, tag), 1, p->one, p->one);
    return column;
}

static void integrate(const dual_basis *b, functional *f) {
    const int corank = b->system->corank;
    for (int e = 0; e < f->derivatives.count; e++) {
        const int tag = (int)(f->derivatives.entries[e].key - ECHELON_TAG);
        const sparse_vector values = integrand(b, tag / corank, tag % corank);
        sparse_add_multiple(b->pool, &f->values, 1, f->derivatives.entries[e].number, &values,
                            free_unknown_key(b->system, tag % corank));
    }
}

/* Adds the functionals of the next order, where those of the last begin at `first`. */
static bool add_order(dual_basis *b, echelon *e, int first) {
    const int corank = b->system->corank, count = (b->count - first) * corank;
    for (int j = first; j < b->count && !stochastic_pool_spent(b->pool); j++)
        integrate(b, &b->functionals[j]);
    sparse_vector *columns = NEW(b->pool->arena, sparse_vector, count);
    for (int c = 0; c < count && !stochastic_pool_spent(b->pool); c++)
        columns[c] = column_of(b, first + c / corank, c % corank);
    if (!echelon_add(e, columns, count))
        return false;
    for (int c = 0; c < count; c++)
        if (columns[c].count)
            APPEND(b->pool->arena, b->functionals, b->count)->derivatives = columns[c];
    return true;
}

dual_space dual_space_of(reduced_system *r, double most_dimension) {
    stochastic_pool *p = r->pool;
    dual_basis b = {.system = r, .pool = p};
    echelon e = echelon_create(p);
    functional *evaluation = APPEND(p->arena, b.functionals, b.count);
    stochastic_add_product(p, sparse_append(p, &evaluation->values, 0), 1, p->one, p->one);
    if (stochastic_pool_spent(p))
        return (dual_space){DUAL_SPENT, b.count, INFINITY};
    for (int i = 0; i < r->residuals->count; i++)
        echelon_neglect(&e, r->residuals->entries[i].number);
    if (e.unclear)
        return (dual_space){DUAL_UNCLEAR, b.count, e.most_noise};
    for (int first = 0; r->corank && first < b.count;) {
        const int known = b.count;
        if (!reduced_system_extend(r) || !add_order(&b, &e, first))
            return (dual_space){DUAL_SPENT, b.count, e.most_noise};
        if (e.unclear || b.count > most_dimension)
            return (dual_space){e.unclear ? DUAL_UNCLEAR : DUAL_OUTGREW, b.count, e.most_noise};
        first = known;
    }
    return (dual_space){DUAL_COMPLETE, b.count, e.most_noise};
}
