/* A point of a homotopy at one precision, and Newton's method on it.
 *
 * Only the point and the linear algebra are held at that precision. Corrections and tangents come
 * out as doubles, which is all that steering needs, so one stepper serves every precision. */
#ifndef RUNTIME_ADAPTIVE_NEWTON_H
#define RUNTIME_ADAPTIVE_NEWTON_H

#include "runtime/adaptive/homotopy.h"
#include "runtime/adaptive/member.h"

#include <float.h>
#include <math.h>

/* What the probe solves for. Each row's entry has a fixed random phase, and this modulus: */
typedef enum probe_kind {
    PROBE_WEIGHTED, /* the size of the row's terms, were each coordinate as large as its weight */
    PROBE_TERMS,    /* the size of the row's terms */
    PROBE_SAME      /* as last time, so that a change in the probe is a change in the Jacobian */
} probe_kind;

typedef struct newton newton;

typedef struct arithmetic {
    void (*set)(newton *w, const double complex *point);
    void (*set_precise)(newton *w, mpc_srcptr point);
    void (*get_precise)(const newton *w, mpc_ptr point);
    void (*set_parameter)(newton *w, int index, mpc_srcptr value);
    void (*set_rho)(newton *w, double complex rho);
    /* Remembers the point, and gives its difference from the one remembered before. */
    void (*keep)(newton *w, double complex *difference);
    /* Goes to kept * factors + shifts. Either may be NULL. */
    void (*move)(newton *w, const double complex *factors, const double complex *shifts);
    /* Divides a coordinate's group by it. */
    void (*normalise)(newton *w, int coordinate);
    /* One iteration, with coordinate chart[k] of group k held. False if the matrix is singular. */
    bool (*iterate)(newton *w, const int *chart, const double *weights, probe_kind kind);
    /* log |det| of the last iteration's Jacobian. */
    double (*log_determinant)(const newton *w);
    /* Runs the program alone, and gives its first `count` outputs. */
    void (*evaluate)(newton *w, long double complex *outputs, int count);
} arithmetic;

struct newton {
    const arithmetic *does;
    const homotopy *system;
    int bits;
    double roundoff; /* 0 where it is too small for a double */
    /* All [coordinates]. Rounding moves the solution by about roundoff times the probe. */
    double complex *point, *correction, *tangent, *probe;
};

newton *newton_double(arena *a, const homotopy *h, const member *m, const double complex *extras);
newton *newton_twofold(arena *a, const homotopy *h, const member *m, const double complex *extras);
newton *newton_precise(arena *a, const homotopy *h, const member *m, const double complex *extras,
                       int bits);

void newton_copy_point(arena *a, newton *to, const newton *from);

/* Rising precisions, each made on first need. Paths climb no higher than RUNG_TOP. */
enum { RUNG_DOUBLE, RUNG_TWOFOLD, RUNG_MPC, RUNG_TOP = 8, LADDER_RUNGS = 16 };
enum { TWOFOLD_BITS = 102 };

typedef struct ladder {
    arena *arena;
    const homotopy *system;
    const member *target;
    const double complex *extras;
    newton *rungs[LADDER_RUNGS];
} ladder;

int ladder_bits(int rung);
int ladder_rung_for(double bits); /* the lowest with so many, or else the highest */
newton *ladder_rung(ladder *l, int rung);
/* Copies the point of one rung to another. */
newton *ladder_carry(ladder *l, int from, int to);

static inline double modulus(double complex z) {
    return fabs(creal(z)) + fabs(cimag(z));
}

/* The sizes of terms are products of these, so |re| + |im| would put a term of degree d too high by
 * up to 2^(d/2), and call for that much more precision. */
static inline double term_size(double complex z) {
    double square = creal(z) * creal(z) + cimag(z) * cimag(z);
    return square > 1e-300 && square < 1e300 ? sqrt(square) : cabs(z);
}

/* The largest of modulus(vector[j]) / weights[j]; infinite if one is no number. */
double weighted_norm(const double complex *vector, const double *weights, int count);
double weighted_distance(const double complex *x, const double complex *y, const double *weights,
                         int count);

#endif
