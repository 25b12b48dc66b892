/* Finds paths that ended at one root, settles each path's status, and lists those in doubt. */
#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/track/arguments.h"
#include "runtime/kernels/track/key_chains.h"

#ifdef SCOPED
#define error_radius SCOPED(error_radius)
#define ends_differ SCOPED(ends_differ)
#define same_root SCOPED(same_root)
#define first_other SCOPED(first_other)
#define first_sharer SCOPED(first_sharer)
#define has_every_root SCOPED(has_every_root)
#endif

DEVICE double error_radius(const compare_arguments *a, uint32_t path, int i) {
    const double size = abs1(a->ends[(uint64_t)path * a->unknowns + i]);
    const double rounding = a->roundings ? a->roundings[path / a->paths] : 1;
    const double radius = rounding * a->errors[path] * (size + a->scales[i]);
    const double share = a->errors[path] == ROUNDING_ONLY ? ROUNDING_ONLY : REGULAR_ERROR;
    return a->own_digits && size > 0 ? smaller(radius, share * size) : radius;
}

/* Keys cannot tell apart roots that are very close, very small or very large. */
DEVICE bool ends_differ(const compare_arguments *a, uint32_t path, uint32_t other) {
    const int n = a->unknowns;
    LOOP (i, n)
        if (abs1(minus(a->ends[(uint64_t)path * n + i], a->ends[(uint64_t)other * n + i])) >
            END_ERRORS * (error_radius(a, path, i) + error_radius(a, other, i)))
            return true;
    return false;
}

DEVICE bool same_root(const compare_arguments *a, uint32_t path, uint32_t other, bool closely) {
    const double gap = abs1(minus(a->keys[path], a->keys[other]));
    return gap < KEY_REACH && other != path && a->states[other] == PATH_REGULAR &&
           gap < KEY_GAP + KEY_ERRORS * ((double)a->errors[path] + a->errors[other]) &&
           !(closely && ends_differ(a, path, other));
}

/* The least other path at this one's root, or none. Unless `closely`, keys alone decide. */
DEVICE uint32_t first_other(const compare_arguments *a, uint32_t path, bool closely) {
    uint32_t least = ~0U;
    const uint32_t first = path - path % a->paths;
    for (uint32_t other = first; !a->heads && other < first + a->paths; other++)
        if (same_root(a, path, other, closely) && other < least)
            least = other;
    if (!a->heads)
        return least;
    const key_cell low = key_cell_at(a->keys[path], -KEY_REACH);
    const key_cell high = key_cell_at(a->keys[path], KEY_REACH);
    EACH_KEY_CELL (cell, low, high)
        for (uint32_t link = a->heads[key_chain(a->paths, path, cell)]; link;
             link = a->links[link - 1])
            if (same_root(a, path, link - 1, closely) && link - 1 < least)
                least = link - 1;
    return least;
}

/* The least other path that is not shown to be at another root, or none. */
DEVICE uint32_t first_sharer(const compare_arguments *a, uint32_t path) {
    const uint32_t other = first_other(a, path, false);
    return other != ~0U && a->ends ? first_other(a, path, true) : other;
}

/* Whether this path's instance has all the roots that a generic one has. */
DEVICE bool has_every_root(const compare_arguments *a, uint32_t path) {
    const uint32_t first = path - path % a->paths;
    uint32_t growing = 0;
    for (uint32_t k = first; k < first + a->paths; k++) {
        growing += a->states[k] == PATH_GROWING;
        if (a->states[k] != PATH_GROWING &&
            (a->states[k] != PATH_REGULAR || first_sharer(a, k) != ~0U))
            return false;
    }
    return growing == a->diverging;
}

DEVICE void compare(const kernel_model *m, const compare_arguments *a, uint64_t item) {
    (void)m;
    const uint32_t path = (uint32_t)item;
    uint8_t status = a->states[path];
    if (a->filing) {
        if (PATH_HAS_ROOT(status))
            a->links[path] = atomic_swap(
                a->heads + key_chain(a->paths, path, key_cell_at(a->keys[path], 0)), path + 1);
        return;
    }
    if (status == PATH_REGULAR) {
        const uint32_t other = first_sharer(a, path);
        status = other == ~0U ? PATH_REGULAR : other > path ? PATH_SHARED : PATH_FAILED;
    }
    if (status == PATH_GROWING && a->diverging && has_every_root(a, path)) {
        a->statuses[path] = PATH_DIVERGED;
        return;
    }
    if (status != PATH_REGULAR &&
        (a->lists_hard ? a->errors[path] != MIDWAY_ERROR : a->states[path] == PATH_REGULAR))
        a->collided[atomic_increment(&a->counters->collided)] = path;
    a->statuses[path] = status;
    if (status == PATH_GROWING)
        atomic_increment(&a->counters->diverged);
    if (status != PATH_REGULAR && !(status == PATH_GROWING && a->divergence_is_final))
        a->doubtful[atomic_increment(&a->counters->listed)] = path;
}

KERNEL(compare)
