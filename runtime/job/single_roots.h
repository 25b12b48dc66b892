/* Has the host refine single roots of large tasks, and leaves their other roots on the device. */
#ifndef RUNTIME_JOB_SINGLE_ROOTS_H
#define RUNTIME_JOB_SINGLE_ROOTS_H

#include "runtime/job/plan.h"

/* Those of the roots that are shown to be regular and wanted become the chunk's single roots, in
 * place of any that it had. Returns the others. */
doubtful_roots single_roots_refine(arena *a, job_worker *w, doubtful_roots roots);

/* Refines orbits of one instance of the chunk, in place. Each has the images of its first root, in
 * the group's order. Returns whether all are shown to be regular and wanted. */
bool single_roots_refine_orbits(arena *a, job_worker *w, uint32_t index,
                                const double complex *parameters, double complex *orbits,
                                size_t count);

#endif
