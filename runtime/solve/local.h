/* Work on roots that are already found: their derivatives, and following them. */
#ifndef RUNTIME_SOLVE_LOCAL_H
#define RUNTIME_SOLVE_LOCAL_H

#include "runtime/job/solver.h"

/* One kernel, on each device that it has been needed on. */
typedef struct local_kernel {
    const kernel_spec *spec;
    kernel *on[DEVICE_GPU + 1];
    double work; /* on the CPU, in all its calls */
} local_kernel;

/* What these calls keep from one to the next. */
typedef struct local_work {
    solver_core *solver;
    local_kernel differentiating, following, sifting;
    stream *streams[DEVICE_GPU + 1];
} local_work;

/* Whether a family is small enough for the kernels, which keep whole matrices on the stack. */
bool local_fits(const family *f, bool on_gpu);

kernel_spec differentiate_spec(arena *a, const family *f);
kernel_spec follow_spec(arena *a, const family *f);
kernel_spec sift_spec(void);

/* A stream with nothing allocated, and the kernel for it. */
stream *local_stream(local_work *w, device *d);
kernel *local_kernel_on(local_work *w, local_kernel *k, device *d);
/* The GPU on which a caller's arrays lie. */
device *local_gpu(solver_core *solver);

void local_differentiate(local_work *w, const lockstep_arrays *arrays, size_t slots,
                         lockstep_complex *jacobians);
/* `landings` is as in follow_arguments. It and `summary` may be NULL. */
void local_follow(local_work *w, const lockstep_following *following, double *landings,
                  lockstep_summary *summary);

#endif
