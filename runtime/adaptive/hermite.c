/* Keeps the latest points of a path in doubles, and extrapolates each coordinate from them. */
#include "runtime/adaptive/hermite.h"

#include "support/complex.h"

void hermite_add(hermite_predictor *h, double complex time, const newton *w,
                 const double complex *difference) {
    h->count += h->count < HERMITE_POINTS;
    for (int k = h->count - 1; k > 0; k--)
        h->time[k] = h->time[k - 1];
    h->time[0] = time;
    for (int j = 0; j < h->coordinates; j++) {
        coordinate_history *t = &h->histories[j];
        for (int k = h->count - 1; k > 0; k--) {
            t->value[k] = t->value[k - 1];
            t->offset[k] = t->offset[k - 1] - difference[j];
            t->tangent[k] = t->tangent[k - 1];
        }
        t->value[0] = w->point[j];
        t->offset[0] = 0;
        t->tangent[0] = w->tangent[j];
    }
}

void hermite_normalise(hermite_predictor *h, const host_system *system, int coordinate) {
    coordinate_history by = h->histories[coordinate];
    for (int j = 0; j < h->coordinates; j++) {
        coordinate_history *t = &h->histories[j];
        for (int k = 0; system->group[j] == system->group[coordinate] && k < h->count; k++) {
            double complex inverse = 1 / by.value[k];
            t->value[k] = j == coordinate ? 1 : t->value[k] * inverse;
            t->offset[k] = (t->offset[k] - t->value[0] * by.offset[k]) * inverse;
            t->tangent[k] = (t->tangent[k] - t->value[k] * by.tangent[k]) * inverse;
        }
    }
}

/* The weights of each point's value and tangent in Hermite's interpolating polynomial. */
typedef struct hermite_basis {
    double complex value[HERMITE_POINTS], tangent[HERMITE_POINTS];
} hermite_basis;

static hermite_basis basis_at(const hermite_predictor *h, double complex time) {
    hermite_basis s = {0};
    for (int k = 0; k < h->count; k++) {
        double complex lagrange = 1, slope = 0, ahead = time - h->time[k];
        for (int m = 0; m < h->count; m++)
            if (m != k) {
                double complex inverse = complex_reciprocal(h->time[k] - h->time[m]);
                lagrange *= (time - h->time[m]) * inverse;
                slope += inverse;
            }
        s.value[k] = (1 - 2 * slope * ahead) * lagrange * lagrange;
        s.tangent[k] = ahead * lagrange * lagrange;
    }
    return s;
}

/* A power of rho has a logarithm that is linear in tau, so the logarithm is extrapolated in its
 * place. Returns false unless its derivative has been steady. */
static bool predict_power(const hermite_predictor *h, const coordinate_history *t,
                          const hermite_basis *s, double complex *factor) {
    if (!(abs1(t->tangent[0]) > POWER_LAW_LEAST_RATE * abs1(t->value[0])))
        return false;
    double complex rates[HERMITE_POINTS], exponent = 0;
    for (int k = 0; k < h->count; k++) {
        rates[k] = t->tangent[k] * complex_reciprocal(t->value[k]);
        if (!(abs1(rates[k] - rates[0]) < POWER_LAW_DRIFT * fabs(creal(rates[0]))))
            return false;
        exponent += s->tangent[k] * rates[k];
    }
    for (int k = 1; k < h->count; k++) {
        double complex ratio = t->value[k] * complex_reciprocal(t->value[0]);
        double norm = creal(ratio) * creal(ratio) + cimag(ratio) * cimag(ratio);
        exponent += s->value[k] * CMPLX(log(norm) / 2, carg(ratio));
    }
    *factor = cexp(exponent);
    return true;
}

void hermite_predict(const hermite_predictor *h, double complex time, bool powers,
                     double complex *factors, double complex *shifts) {
    hermite_basis s = basis_at(h, time);
    for (int j = 0; j < h->coordinates; j++) {
        const coordinate_history *t = &h->histories[j];
        factors[j] = 1;
        shifts[j] = 0;
        if (powers && h->count > 1 && predict_power(h, t, &s, &factors[j]))
            continue;
        for (int k = 0; k < h->count; k++)
            shifts[j] += s.value[k] * t->offset[k] + s.tangent[k] * t->tangent[k];
    }
}
