/* Verifies a candidate start root on the host. It is refined by Newton's method, and then tested
 * for regularity, against the exclusions and against the poles. */
#ifndef RUNTIME_START_VERIFY_H
#define RUNTIME_START_VERIFY_H

#include "compiler/homotopy/start_programs.h"
#include "runtime/numeric/newton.h"

/* One thread's work arrays, for roots at one point of parameter space. */
typedef struct root_verifier {
    const verify_programs *programs;
    const double complex *parameters;
    const double *scales; /* of the unknowns; all 0 while they are being found */
    newton *newton;
    double complex *noise;  /* how far rounding may have moved each unknown in the last iteration */
    double complex *phases; /* random, of modulus 1 */
    double *floors, *weights;
    double complex *work, *tests, *point, *spare;
} root_verifier;

root_verifier *verifier_create(arena *a, const verify_programs *programs,
                               const double complex *parameters, const double *scales);

typedef enum point_kind {
    POINT_REGULAR,
    POINT_EXCLUDED, /* a regular root that an exclusion leaves out */
    POINT_UNWANTED, /* a pole, or an excluded point that is no regular root */
    POINT_SINGULAR, /* or too ill-conditioned for double precision */
    POINT_NO_ROOT
} point_kind;

/* Refines x in place if it is near a regular root, and gives its relative error. A point that is
 * already as accurate as it can be keeps every bit. */
point_kind verify_root(root_verifier *p, double complex *x, double *error);

void verifier_image(root_verifier *p, double complex *image, int symmetry, const double complex *x);

/* How far the image moves, relative to its size, when x moves by its relative `error`. */
double verifier_image_error(root_verifier *p, int symmetry, const double complex *x, double error);

/* The usual size of each unknown, from rough roots. Rounding noise does not count as a size. */
double *verify_scales(arena *a, const verify_programs *programs, const start_set *rough);

#endif
