/* Taking trials through the kernel, on any device. */
#ifndef RUNTIME_DESIGN_FITTER_H
#define RUNTIME_DESIGN_FITTER_H

#include "runtime/design/contender.h"
#include "runtime/device/device.h"

/* runtime/kernels/design/trials.h lays out the rows and the draws. */
typedef struct fit_trial {
    const contender *contender;
    double *rows;
    double *draws; /* only of one that is to be screened */
    int number;    /* which settles ties */
} fit_trial;

/* One launch's worth of fitting. */
typedef struct fit_stage {
    const design_target *target; /* which may be thinned */
    double transmission;         /* degrees */
    int draws, evaluations, samples;
    double stride, tolerance;
    double zone_favour; /* a zone counts one plus this times as much as a limit */
    /* What progress is reported as. This stage takes it from `done` to `done + share`, of 1. */
    const char *name;
    double done, share;
} fit_stage;

typedef struct fitter fitter;

/* Chooses the device, and compiles a kernel for each structure among the contenders. */
fitter *fitter_create(arena *a, engine *e, const design_request *r, const contender *contenders,
                      int count);
const char *fitter_device(const fitter *f);

/* Trials of one contender share vectors if they are next to each other. Returns how many
 * evaluations they were allowed. */
uint64_t fitter_run(arena *a, fitter *f, const fit_stage *stage, const fit_trial *trials,
                    int count);

kernel_spec fit_spec(arena *a, const contender *c, bool has_regions);

static inline int trial_rows(const contender *c, const design_target *t) {
    return TRIAL_SHARES(c->dimensions) + t->positions;
}

static inline double *trial_shares(const fit_trial *t) {
    return t->rows + TRIAL_SHARES(t->contender->dimensions);
}

static inline double complex trial_dimension(const fit_trial *t, int joint) {
    const double *parts = t->rows + TRIAL_VARIABLES + 1 + 2 * joint;
    return CMPLX(parts[0], parts[1]);
}

static inline void trial_set_dimension(const fit_trial *t, int joint, double complex z) {
    t->rows[TRIAL_VARIABLES + 1 + 2 * joint] = creal(z);
    t->rows[TRIAL_VARIABLES + 2 + 2 * joint] = cimag(z);
}

#endif
