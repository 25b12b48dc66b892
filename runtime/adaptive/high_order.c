/* Keeps the latest points of a path in MPC, and extrapolates a polynomial through them. */
#include "runtime/adaptive/high_order.h"

enum { SPARES = 3 }; /* the scalars that a prediction works with */

high_order *high_order_create(arena *a, int coordinates) {
    high_order *v = NEW(a, high_order, 1);
    v->coordinates = coordinates;
    for (int k = 0; k < HIGH_ORDER_POINTS; k++)
        v->points[k] = precise_vector(a, (size_t)coordinates, DBL_MANT_DIG);
    v->work = precise_vector(a, (size_t)coordinates + SPARES, DBL_MANT_DIG);
    return v;
}

static void set_precision(mpc_ptr vector, int count, mpfr_prec_t bits) {
    for (int j = 0; j < count; j++)
        mpc_set_prec(vector + j, bits);
}

void high_order_copy(high_order *to, const high_order *from) {
    to->count = from->count;
    for (int k = 0; k < from->count; k++) {
        to->time[k] = from->time[k];
        set_precision(to->points[k], to->coordinates, mpc_get_prec(from->points[k]));
        for (int j = 0; j < to->coordinates; j++)
            mpc_set(to->points[k] + j, from->points[k] + j, MPC_RNDNN);
    }
}

void high_order_add(high_order *v, double complex time, const newton *w) {
    v->count += v->count < HIGH_ORDER_POINTS;
    mpc_ptr oldest = v->points[v->count - 1];
    for (int k = v->count - 1; k > 0; k--) {
        v->time[k] = v->time[k - 1];
        v->points[k] = v->points[k - 1];
    }
    v->time[0] = time;
    v->points[0] = oldest;
    set_precision(oldest, v->coordinates, w->bits);
    w->ops->get_precise(w, oldest);
}

void high_order_normalise(high_order *v, const host_system *system, int coordinate) {
    for (int k = 0; k < v->count; k++) {
        mpc_ptr point = v->points[k];
        for (int j = 0; j < v->coordinates; j++)
            if (j != coordinate && system->group[j] == system->group[coordinate])
                mpc_div(point + j, point + j, point + coordinate, MPC_RNDNN);
        mpc_set_ui(point + coordinate, 1, MPC_RNDNN);
    }
}

static void multiply_by_difference(mpc_ptr product, double complex x, double complex y,
                                   mpc_ptr spare) {
    mpc_set_dc(spare, x, MPC_RNDNN);
    mpfr_sub_d(mpc_realref(spare), mpc_realref(spare), creal(y), MPFR_RNDN);
    mpfr_sub_d(mpc_imagref(spare), mpc_imagref(spare), cimag(y), MPFR_RNDN);
    mpc_mul(product, product, spare, MPC_RNDNN);
}

/* Lagrange's formula is applied to the offsets from the latest point, so that a coordinate that is
 * constant stays exactly so. */
void high_order_predict(high_order *v, double complex time, newton *w) {
    int all = v->coordinates;
    mpc_ptr sum = v->work, weight = sum + all, denominator = weight + 1, spare = weight + 2;
    set_precision(v->work, all + SPARES, w->bits);
    for (int j = 0; j < all; j++)
        mpc_set(sum + j, v->points[0] + j, MPC_RNDNN);
    for (int k = 1; k < v->count; k++) {
        mpc_set_ui(weight, 1, MPC_RNDNN);
        mpc_set_ui(denominator, 1, MPC_RNDNN);
        for (int m = 0; m < v->count; m++)
            if (m != k) {
                multiply_by_difference(weight, time, v->time[m], spare);
                multiply_by_difference(denominator, v->time[k], v->time[m], spare);
            }
        mpc_div(weight, weight, denominator, MPC_RNDNN);
        for (int j = 0; j < all; j++) {
            mpc_sub(spare, v->points[k] + j, v->points[0] + j, MPC_RNDNN);
            mpc_mul(spare, spare, weight, MPC_RNDNN);
            mpc_add(sum + j, sum + j, spare, MPC_RNDNN);
        }
    }
    w->ops->set_precise(w, sum);
}

void high_order_set_time(high_order *v, double complex time, newton *w) {
    mpc_set_prec(v->work, w->bits);
    mpc_set_dc(v->work, -time, MPC_RNDNN);
    mpc_exp(v->work, v->work, MPC_RNDNN);
    w->ops->set_parameter(w, w->system->parameters, v->work);
}
