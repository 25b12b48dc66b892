/* Proves roots in lanes, with the kernels' ball arithmetic. That settles nearly all of them, many
 * times faster than Arb. */
#ifndef RUNTIME_CERTIFY_LANES_H
#define RUNTIME_CERTIFY_LANES_H

#include "runtime/certify/batch.h"
#include "runtime/device/engine.h"

typedef struct lane_prover lane_prover;

/* For about so many points, which picks the device. NULL if the system is too large for a lane.
 * `inputs` is as for batch_set_instance. Threads may share the result. */
const lane_prover *lane_prover_create(arena *a, engine *e, const struct arb_library *arb,
                                      const proof_programs *p, int inputs, size_t points);

/* Fills in the certificate, the reach (see distinct.h) and the places of each point that it
 * settles. The other certificates are left as they are. */
void lane_prover_run(arena *a, const lane_prover *l, const point_batch *batch,
                     lockstep_certificate *certificates, float *reaches, int threads);

#endif
