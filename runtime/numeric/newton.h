/* A point at one precision, and the host's one Newton method on it.
 *
 * Only the point and the linear algebra are held at that precision. Corrections and tangents come
 * out as doubles, which is all that steering needs, so one tracker serves every precision. */
#ifndef RUNTIME_NUMERIC_NEWTON_H
#define RUNTIME_NUMERIC_NEWTON_H

#include "compiler/homotopy/host_system.h"
#include "compiler/homotopy/instance.h"
#include "support/complex.h"

#include <float.h>
#include <math.h>

/* Each iteration also solves J z = b for a b of fixed random phases. This z is called the probe. It
 * estimates how far errors of the size of b move the root, and so the condition number, at the cost
 * of one more right-hand side. The modulus of each entry of b is: */
typedef enum probe_kind {
    PROBE_WEIGHTED, /* the size of the row's terms, were each coordinate as large as its weight */
    PROBE_TERMS,    /* the size of the row's terms */
    PROBE_SAME      /* as last time, so that a change in the probe is a change in the Jacobian */
} probe_kind;

typedef struct newton newton;

typedef struct newton_ops {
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
    /* Replaces `vector` by J^-1 vector, with the last iteration's Jacobian. The result has no
     * entries for the coordinates that were held. With `relative`, each entry is first multiplied
     * by that of the probe's b. */
    void (*solve_again)(newton *w, double complex *vector, bool relative);
    /* log |det| of the last iteration's Jacobian. */
    double (*log_determinant)(const newton *w);
    /* Runs the program alone, and gives its first `count` outputs. */
    void (*evaluate)(newton *w, long double complex *outputs, int count);
} newton_ops;

struct newton {
    const newton_ops *ops;
    const host_system *system;
    int bits;
    double roundoff; /* 0 where it is too small for a double */
    /* All [coordinates]. Rounding moves the solution by about roundoff times the probe. */
    double complex *point, *correction, *tangent, *probe;
};

newton *newton_double(arena *a, const host_system *h, const double complex *parameters,
                      const double complex *extras);
newton *newton_double_double(arena *a, const host_system *h, const exact_parameters *m,
                             const double complex *extras);
newton *newton_multiprecision(arena *a, const host_system *h, const exact_parameters *m,
                              const double complex *extras, int bits);

/* Block floating point, which is several times quicker than MPC at these lengths. An operation errs
 * by less than 2^-BLOCK_FLOAT_BITS of the moduli of its terms. The system's only functions may be
 * reciprocals and sizes. */
enum { LIMB_BITS = 61 };
#define BLOCK_FLOAT_BITS(limbs) ((limbs)*LIMB_BITS - 6)
typedef newton *block_newton(arena *a, const host_system *h, const exact_parameters *m,
                             const double complex *extras);
block_newton newton_three_limbs, newton_four_limbs, newton_six_limbs;

void newton_copy_point(arena *a, newton *to, const newton *from);

/* ---- Precision levels ---- */

/* From LEVEL_MPC on, numbers have MPC's range, and the first few levels are in block floating point
 * where the system allows. Paths are tracked at no more than LEVEL_MOST_TRACKED. The levels above
 * it refine their ends. */
enum { LEVEL_DOUBLE, LEVEL_DOUBLE_DOUBLE, LEVEL_MPC, LEVEL_MOST_TRACKED = 8, LEVEL_COUNT = 16 };
enum { DOUBLE_DOUBLE_BITS = 102 };

/* One system at every level, each made on first need. */
typedef struct precision_levels {
    arena *arena;
    const host_system *system;
    const exact_parameters *target;
    const double complex *extras;
    newton *newtons[LEVEL_COUNT];
} precision_levels;

int level_bits(int level);
int level_for_bits(double bits); /* the lowest with so many, or else the highest */
newton *newton_at_level(precision_levels *l, int level);
/* Copies the point of one level to another. */
newton *newton_change_level(precision_levels *l, int from, int to);

/* The sizes of terms are products of these, so abs1 would put a term of degree d too high by
 * up to 2^(d/2), and call for that much more precision. */
static inline double term_size(double complex z) {
    double square = creal(z) * creal(z) + cimag(z) * cimag(z);
    return isnormal(square) ? sqrt(square) : cabs(z);
}

/* The largest of abs1(vector[j]) / weights[j]; infinite if one is no number. */
double weighted_norm(const double complex *vector, const double *weights, int count);
double weighted_distance(const double complex *x, const double complex *y, const double *weights,
                         int count);
/* log2 of about the same distance, at any precision. `spare` takes each difference. */
double log2_weighted_distance(mpc_srcptr x, mpc_srcptr y, const double *weights, int count,
                              mpc_ptr spare);

#endif
