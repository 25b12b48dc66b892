/* What a caller asks of a solve: where its parameters come from, and what becomes of its roots. */
#ifndef RUNTIME_SOLVE_REQUEST_H
#define RUNTIME_SOLVE_REQUEST_H

#include "runtime/certify/certify.h"
#include "runtime/solve/solve.h"

typedef struct solve_request {
    solver_core *solver;
    lockstep_batch batch;
    const lockstep_arrays *arrays;
    const instance *exact;      /* of the batch's assignments, or NULL */
    bool reports_angles;        /* its deliveries have them in place of cosines and sines */
    _Atomic bool warned;        /* that a root would not sharpen */
    lockstep_proofs *proofs;    /* the caller's, or NULL */
    const certifier *certifier; /* if there are those */
} solve_request;

typedef struct root_arrays {
    lockstep_outcome *outcomes;
    lockstep_root *roots;
    lockstep_complex *values;
} root_arrays;

typedef struct root_delivery {
    lockstep_roots roots;
    lockstep_proofs proofs;
} root_delivery;

/* Fails if the request makes no sense, and fills in the rest of it. */
void request_check(solve_request *r);

/* Reads a range of instances into `room`, for a batch that has them in no array. */
const lockstep_complex *request_read(arena *a, const solve_request *r, lockstep_complex *room,
                                     uint64_t first, uint64_t count);
void request_require_finite(arena *a, const solve_request *r, const lockstep_complex *values,
                            uint64_t first, uint64_t count);

/* The memory of one instance's roots, and the same with their digits and proofs. */
size_t request_root_bytes(const solve_request *r, size_t slots);
size_t request_instance_bytes(const solve_request *r, size_t slots);

/* The caller's arrays, from an instance onwards. */
root_arrays request_arrays(const solve_request *r, uint64_t first, size_t slots);

typedef void stream_copy(stream *s, void *to, const void *from, size_t bytes);
void roots_copy(stream *s, stream_copy *copy, const root_arrays *to, const root_arrays *from,
                size_t count, size_t slots, size_t unknowns);

/* Completes a delivery that has its range and counts, with any proofs and digits in `a`. */
void request_finish(arena *a, solve_request *r, root_delivery *out, const root_arrays *results,
                    const lockstep_complex *parameters, int threads);

/* Call it inside engine_lock. Returns false if the caller wants to stop. */
bool request_deliver(const solve_request *r, const root_delivery *out);

#endif
