/* Packs the ends of some instances side by side, so that one copy takes them all to the host, or
 * puts them back. */
#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/track/arguments.h"

DEVICE void gather(const kernel_model *m, const gather_arguments *a, uint64_t item) {
    (void)m;
    const uint64_t place = item / a->paths, root = item % a->paths, instance = a->instances[place];
    const uint64_t path = instance * a->paths + root;
    const uint64_t source = a->back ? item : path, target = a->back ? path : item;
    const end_arrays from = a->back ? a->packed : a->spread, to = a->back ? a->spread : a->packed;
    LOOP (i, a->unknowns)
        to.ends[target * a->unknowns + i] = from.ends[source * a->unknowns + i];
    to.keys[target] = from.keys[source];
    to.errors[target] = from.errors[source];
    to.statuses[target] = from.statuses[source];
    for (uint64_t k = root; !a->back && k < a->parameter_count; k += a->paths)
        a->packed_parameters[place * a->parameter_count + k] =
            a->parameters[instance * a->parameter_count + k];
}

KERNEL(gather)
