#include "runtime/job/ends.h"

#include "runtime/numeric/root_set.h"

#include <string.h>

part_ends ends_fetch(arena *a, const tracker_workspace *w, size_t index) {
    size_t first = index * w->paths, n = (size_t)w->tracker->unknowns;
    part_ends e = {NEW(a, double complex, w->paths *n), NEW(a, double complex, w->paths),
                   NEW(a, float, w->paths), NEW(a, uint8_t, w->paths)};
    stream_download(w->stream, e.ends, w->ends + first * n, w->paths * n * sizeof(complex_double));
    stream_download(w->stream, e.keys, w->keys + first, w->paths * sizeof(complex_double));
    stream_download(w->stream, e.errors, w->errors + first, w->paths * sizeof(float));
    stream_download(w->stream, e.statuses, w->statuses + first, w->paths);
    return e;
}

void ends_put_back(const tracker_workspace *w, size_t index, const part_ends *e) {
    size_t first = index * w->paths, n = (size_t)w->tracker->unknowns;
    stream_upload(w->stream, w->ends + first * n, e->ends, w->paths * n * sizeof(complex_double));
    stream_upload(w->stream, w->keys + first, e->keys, w->paths * sizeof(complex_double));
    stream_upload(w->stream, w->errors + first, e->errors, w->paths * sizeof(float));
    stream_upload(w->stream, w->statuses + first, e->statuses, w->paths);
}

/* An end is known by its key, which is the same all over its orbit, to within the gap that the
 * device allows. */
static root_error key_error(arena *a, const part_ends *e, uint32_t k) {
    const double radius = KEY_GAP / 2 + KEY_ERRORS * (double)e->errors[k];
    return (root_error){COPY(a, &radius, 1), NULL};
}

part_ends ends_merge(arena *a, const part_ends *e, const part_ends *other,
                     const tracker_workspace *w, uint32_t diverging) {
    const size_t n = (size_t)w->tracker->unknowns;
    const part_ends merged = {COPY(a, e->ends, w->paths * n), COPY(a, e->keys, w->paths),
                              COPY(a, e->errors, w->paths), COPY(a, e->statuses, w->paths)};
    arena *scratch = arena_child(a);
    root_set *known = root_set_create(scratch, 1, &(double){1});
    for (uint32_t k = 0; k < w->paths; k++)
        if (PATH_HAS_ROOT(e->statuses[k])) {
            const root_error error = key_error(scratch, e, k);
            root_set_add(known, &e->keys[k], &error);
        }
    for (uint32_t k = 0; k < w->paths; k++) {
        const root_error error = key_error(scratch, other, k);
        if (other->statuses[k] != PATH_REGULAR ||
            root_set_find(known, &other->keys[k], &error) >= 0)
            continue;
        uint8_t *status = memchr(merged.statuses, PATH_FAILED, w->paths);
        status = status ? status : memchr(merged.statuses, PATH_GROWING, w->paths);
        if (!status)
            break;
        const size_t place = (size_t)(status - merged.statuses);
        memcpy(merged.ends + place * n, other->ends + k * n, n * sizeof *merged.ends);
        merged.keys[place] = other->keys[k];
        merged.errors[place] = other->errors[k];
        *status = PATH_REGULAR;
        root_set_add(known, &other->keys[k], &error);
    }
    const bool attained =
        known->count + diverging == w->paths && memchr(other->statuses, PATH_DIVERGED, w->paths);
    for (uint32_t k = 0; attained && k < w->paths; k++)
        merged.statuses[k] = PATH_HAS_ROOT(merged.statuses[k]) ? merged.statuses[k] : PATH_DIVERGED;
    arena_free(scratch);
    return merged;
}
