/* The precisions that Newton's method works at, and norms that hold at all of them. */
#include "runtime/numeric/newton.h"

/* The low part of a double-double may lie this much further below its high part than it has bits.
 */
enum { CARRIED_BITS = 24 };

enum { FIRST_DOUBLING_LEVEL = LEVEL_MPC + 3, FIRST_DOUBLING_BITS = 512 };

int level_bits(int level) {
    static const int low[] = {DBL_MANT_DIG, DOUBLE_DOUBLE_BITS, BLOCK_FLOAT_BITS(3),
                              BLOCK_FLOAT_BITS(4), BLOCK_FLOAT_BITS(6)};
    return level < FIRST_DOUBLING_LEVEL ? low[level]
                                        : FIRST_DOUBLING_BITS << (level - FIRST_DOUBLING_LEVEL);
}

int level_for_bits(double bits) {
    int level = 0;
    while (level < LEVEL_COUNT - 1 && !(level_bits(level) >= bits))
        level++;
    return level;
}

/* A function can depend on a part that is far below the modulus, as a square root's branch does.
 * Block floating point does not keep such a part. */
static bool has_functions(const tape *t) {
    for (const tape_entry *e = t->entries; e < t->entries + t->count; e++)
        if (!e->sign && e->op != OP_INV && e->op != OP_SIZE)
            return true;
    return false;
}

static newton *create_level(const precision_levels *l, int level) {
    static block_newton *const blocks[] = {newton_three_limbs, newton_four_limbs, newton_six_limbs};
    if (level == LEVEL_DOUBLE)
        return newton_double(l->arena, l->system, l->target->values, l->extras);
    if (level == LEVEL_DOUBLE_DOUBLE)
        return newton_double_double(l->arena, l->system, l->target, l->extras);
    if (level < FIRST_DOUBLING_LEVEL && !has_functions(l->system->tape))
        return blocks[level - LEVEL_MPC](l->arena, l->system, l->target, l->extras);
    return newton_multiprecision(l->arena, l->system, l->target, l->extras, level_bits(level));
}

newton *newton_at_level(precision_levels *l, int level) {
    if (!l->newtons[level])
        l->newtons[level] = create_level(l, level);
    return l->newtons[level];
}

void newton_copy_point(arena *a, newton *to, const newton *from) {
    if (to->bits == DBL_MANT_DIG || from->bits == DBL_MANT_DIG) {
        to->ops->set(to, from->point);
        return;
    }
    arena *scratch = arena_child(a);
    mpc_ptr point =
        precise_vector(scratch, (size_t)from->system->coordinates, from->bits + CARRIED_BITS);
    from->ops->get_precise(from, point);
    to->ops->set_precise(to, point);
    arena_free(scratch);
}

newton *newton_change_level(precision_levels *l, int from, int to) {
    newton_copy_point(l->arena, newton_at_level(l, to), newton_at_level(l, from));
    return l->newtons[to];
}

double weighted_distance(const double complex *x, const double complex *y, const double *weights,
                         int count) {
    double largest = 0;
    for (int j = 0; j < count; j++) {
        double size = abs1(y ? x[j] - y[j] : x[j]) / weights[j];
        if (isnan(size))
            return INFINITY;
        largest = size > largest ? size : largest;
    }
    return largest;
}

double weighted_norm(const double complex *vector, const double *weights, int count) {
    return weighted_distance(vector, NULL, weights, count);
}

double log2_weighted_distance(mpc_srcptr x, mpc_srcptr y, const double *weights, int count,
                              mpc_ptr spare) {
    double largest = -INFINITY;
    for (int j = 0; j < count; j++) {
        mpc_sub(spare, x + j, y + j, MPC_RNDNN);
        largest = fmax(largest, precise_log2(spare) - log2(weights[j]));
    }
    return largest;
}
