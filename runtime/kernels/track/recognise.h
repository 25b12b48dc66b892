/* For a search for start roots: finds which known root each polished point is. If it is none, the
 * kernel says whether it may be taken as a new one without the host's checks. */
#include "runtime/kernels/track/key_chains.h"
#include "runtime/kernels/track/recognise_arguments.h"
#include "runtime/kernels/track/status.h"
#include "runtime/kernels/track/verdict_constants.h"

/* These points have far smaller errors than the cells allow for, so their keys are spread out. A
 * root that is missed for that reason goes to the host, which knows it. */
#define KEY_SPREAD 256

/* The nearest root within the tolerance, and of equally near ones the first. */
DEVICE int32_t known_root(const kernel_model *m, const recognise_arguments *a,
                          const complex_lane *x, complex_double key) {
    (void)m;
    const key_cell low = key_cell_at(key, -KEY_REACH), high = key_cell_at(key, KEY_REACH);
    int32_t nearest = RECOGNISED_DOUBTFUL;
    double least = a->tolerance;
    EACH_KEY_CELL (cell, low, high)
        for (uint32_t link = a->heads[key_chain(a->capacity, 0, cell)]; link;
             link = a->links[link - 1]) {
            const complex_double *root = a->roots + (uint64_t)(link - 1) * SHAPE(UNKNOWNS);
            double distance = 0;
            EACH (i, SHAPE(UNKNOWNS))
                if (distance <= least)
                    distance =
                        larger(distance, abs1(minus(x[i], root[i])) / (abs1(x[i]) + a->scales[i]));
            if (distance < least || (distance == least && (int32_t)link <= nearest)) {
                nearest = (int32_t)link - 1;
                least = distance;
            }
        }
    return nearest;
}

DEVICE bool is_sound(const kernel_model *m, const recognise_arguments *a, const complex_lane *x,
                     double error) {
    (void)m;
    complex_lane gaps[2 * ROOM(EXCLUSIONS)];
    RUN(exclusions, gaps, x, a->parameters, a->scales);
    bool sound = true;
    EACH (k, SHAPE(EXCLUSIONS))
        sound &= gaps[2 * k].re > RADIUS_ERRORS * error * gaps[2 * k + 1].re;
    EACH (i, SHAPE(UNKNOWNS))
        sound &= error * (abs1(x[i]) + a->scales[i]) <= a->own_error * abs1(x[i]);
    return sound;
}

DEVICE void recognise(const kernel_model *m, const recognise_arguments *a, uint64_t item) {
    const complex_double *point = a->points ? a->points + item * SHAPE(UNKNOWNS)
                                            : a->roots + (a->first + item) * SHAPE(UNKNOWNS);
    if (a->points && a->states[item] != PATH_REGULAR) {
        a->answers[item] = RECOGNISED_DOUBTFUL;
        return;
    }
    complex_lane x[ROOM(UNKNOWNS)], key;
    EACH (i, SHAPE(UNKNOWNS))
        x[i] = point[i];
    RUN(key, &key, x, a->parameters, a->scales);
    key = scaled(key, KEY_SPREAD);
    if (!a->points) {
        const uint32_t root = a->first + (uint32_t)item;
        a->links[root] =
            atomic_swap(a->heads + key_chain(a->capacity, 0, key_cell_at(key, 0)), root + 1);
        return;
    }
    const int32_t root = known_root(m, a, x, key);
    a->answers[item] = root < 0 && is_sound(m, a, x, a->errors[item]) ? RECOGNISED_SOUND : root;
}

KERNEL(recognise)
