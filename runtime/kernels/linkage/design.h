/* A physical root as a linkage, and the verdict on it. compiler/linkage/linkage.h defines its
 * dimensions and coordinates, and the programs that these kernels run. */
#ifndef KERNELS_DESIGN_H
#define KERNELS_DESIGN_H

#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/linkage/synthesis.h"
#include "runtime/kernels/linkage/tolerances.h"
#include "runtime/kernels/track/verdict_constants.h"

/* The length of an array in a structure, which has to be a constant even when interpreted. */
#ifdef INTERPRETED
enum { MOST_DIMENSIONS = 64, MOST_COORDINATES = 13, MOST_POSITIONS = 32 };
#define MOST(name) MOST_##name
#else
#define MOST(name) name
#endif

/* A function too long to copy into each of its callers. */
#ifdef __CUDACC__
#define OUT_OF_LINE static __device__ __noinline__
#else
#define OUT_OF_LINE static __attribute__((noinline, unused))
#endif

typedef struct design {
    /* In the problem's frame. The sliders' directions have the length `size`. */
    complex_lane dimensions[MOST(DIMENSIONS)];
    /* The coordinates at each position, with travels in multiples of `size`. */
    complex_lane poses[MOST(POSITIONS)][MOST(COORDINATES)];
    complex_lane origin, unit; /* z in the problem's frame is origin + unit z in the task's */
    double size;
    double uncertainty; /* a bound on the relative error of all these */
} design;

/* Of a design with one driver. Only a row with no defect or an order defect has a stroke. */
typedef struct verdict {
    int defect;
    int dead_points; /* on the circuit of the first position */
    double sine;     /* of the worst transmission angle over the stroke */
    double stroke;   /* in degrees counter-clockwise, or in the task's lengths */
} verdict;

DEVICE double modulus(complex_lane z) {
    return square_root(abs2(z));
}

DEVICE double angle_of(complex_lane z) {
    return MATH(atan2)(z.im, z.re);
}

DEVICE double design_uncertainty(double error) {
    return LEAST_UNCERTAINTY + RADIUS_ERRORS * error;
}

/* The farthest that a joint is from the first, to within a factor of sqrt 2. */
DEVICE double design_size(const kernel_model *m, const complex_lane *joints) {
    double size = 0;
    EACH (j, SHAPE(JOINTS))
        size = larger(abs1(minus(joints[j], joints[0])), size);
    return size == 0 ? 1 : size;
}

/* Sets the size and the dimensions. The directions given may have any length. */
DEVICE void design_set_dimensions(const kernel_model *m, design *d,
                                  const complex_lane *dimensions) {
    d->size = design_size(m, dimensions);
    EACH (j, SHAPE(DIMENSIONS))
        d->dimensions[j] = j < SHAPE(JOINTS)
                               ? dimensions[j]
                               : scaled(dimensions[j], d->size / modulus(dimensions[j]));
}

/* Takes a point from the problem's frame to the task's. */
DEVICE complex_lane design_place(const design *d, complex_lane z) {
    return plus(d->origin, times(d->unit, z));
}

DEVICE void count_event(counter_table *t, uint64_t item, int kind) {
    atomic_increment(&t->counts[item / COUNTER_RUN % COUNTER_STRIPES][kind]);
}

#endif
