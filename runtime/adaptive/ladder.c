/* The precisions that a path may climb, and measures that hold at all of them. */
#include "runtime/adaptive/newton.h"

/* MPFR has quick code for one bit short of two and of three words. */
int ladder_bits(int rung) {
    static const int low[] = {DBL_MANT_DIG, TWOFOLD_BITS, 127, 191, 319};
    return rung < 5 ? low[rung] : 512 << (rung - 5);
}

int ladder_rung_for(double bits) {
    int rung = 0;
    while (rung < LADDER_RUNGS - 1 && !(ladder_bits(rung) >= bits))
        rung++;
    return rung;
}

newton *ladder_rung(ladder *l, int rung) {
    if (!l->rungs[rung] && rung >= RUNG_MPC)
        l->rungs[rung] =
            newton_precise(l->arena, l->system, l->target, l->extras, ladder_bits(rung));
    if (!l->rungs[rung])
        l->rungs[rung] =
            (rung ? newton_twofold : newton_double)(l->arena, l->system, l->target, l->extras);
    return l->rungs[rung];
}

void newton_copy_point(arena *a, newton *to, const newton *from) {
    if (to->bits == DBL_MANT_DIG || from->bits == DBL_MANT_DIG) {
        to->does->set(to, from->point);
        return;
    }
    arena *scratch = arena_child(a);
    mpc_ptr point = precise_vector(scratch, (size_t)from->system->coordinates, from->bits + 24);
    from->does->get_precise(from, point);
    to->does->set_precise(to, point);
    arena_free(scratch);
}

newton *ladder_carry(ladder *l, int from, int to) {
    newton_copy_point(l->arena, ladder_rung(l, to), ladder_rung(l, from));
    return l->rungs[to];
}

double weighted_distance(const double complex *x, const double complex *y, const double *weights,
                         int count) {
    double largest = 0;
    for (int j = 0; j < count; j++) {
        double size = modulus(y ? x[j] - y[j] : x[j]) / weights[j];
        if (isnan(size))
            return INFINITY;
        largest = size > largest ? size : largest;
    }
    return largest;
}

double weighted_norm(const double complex *vector, const double *weights, int count) {
    return weighted_distance(vector, NULL, weights, count);
}
