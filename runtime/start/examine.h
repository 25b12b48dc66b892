/* Judges candidate start roots on the host: Newton's method, regularity, exclusions, images. */
#ifndef RUNTIME_START_EXAMINE_H
#define RUNTIME_START_EXAMINE_H

#include "compiler/codegen/program.h"
#include "compiler/homotopy/family.h"

/* A family's programs. Threads may share it. */
typedef struct examiner {
    const model *model;
    const family *family;
    const program *values, *newton; /* the equations; the same, then their Jacobian */
    const program *rounding;        /* bounds on the equations' rounding errors */
    /* The terms of the exclusions, the poles, and the checks of a squared family; then bounds. */
    const program *tests;
    int test_count;
    const program **symmetries; /* [the model's] */
    int slots;
} examiner;

examiner *examiner_create(arena *a, const model *m, const family *f);

/* One thread's room for work at one member of the family. */
typedef struct probe {
    const examiner *examiner;
    const double complex *parameters;
    const double *scales; /* of the unknowns; all 0 while they are being found */
    /* After probe_step: the correction, and how far rounding may have moved each unknown. */
    double complex *step, *noise;

    double complex *work, *outputs, *bounds, *point, *spare, *phases;
    double *floors, *weights;
    int *swaps;
} probe;

probe *probe_create(arena *a, const examiner *in, const double complex *parameters,
                    const double *scales);

/* Works out Newton's correction at x, to be subtracted. False if the Jacobian is singular. */
bool probe_step(probe *p, const double complex *x);

typedef enum standing {
    STANDING_GOOD,
    STANDING_EXCLUDED, /* a regular root that an exclusion leaves out */
    STANDING_UNWANTED, /* a pole, or an excluded point that is no regular root */
    STANDING_SINGULAR, /* or too ill-conditioned for double precision */
    STANDING_NO_ROOT
} standing;

/* Refines x in place if it is near a regular root, and gives its relative error. A point that is
 * already as accurate as it can be keeps every bit. */
standing probe_judge(probe *p, double complex *x, double *error);

void probe_image(probe *p, double complex *image, int symmetry, const double complex *x);

/* How far the image moves, relative to its size, when x moves by its relative `error`. */
double probe_image_error(probe *p, int symmetry, const double complex *x, double error);

/* The usual size of each unknown, from rough roots. Rounding noise does not count as a size. */
double *examiner_scales(arena *a, const examiner *in, const start_set *rough);

#endif
