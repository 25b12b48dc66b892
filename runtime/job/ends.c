#include "runtime/job/ends.h"

#include "runtime/job/constants.h"
#include "runtime/numeric/root_set.h"

#include <string.h>

static end_arrays arrays_of(const tracker_workspace *w) {
    return (end_arrays){w->ends, w->keys, w->errors, w->statuses};
}

static part_ends ends_create(arena *a, const tracker_workspace *w, size_t instances) {
    const size_t paths = instances * w->paths;
    return (part_ends){NEW(a, double complex, paths *(size_t)w->tracker->unknowns),
                       NEW(a, double complex, paths), NEW(a, float, paths), NEW(a, uint8_t, paths)};
}

static part_ends ends_at(const tracker_workspace *w, part_ends e, size_t instance) {
    const size_t first = instance * w->paths;
    return (part_ends){e.ends + first * (size_t)w->tracker->unknowns, e.keys + first,
                       e.errors + first, e.statuses + first};
}

typedef void copy_function(stream *s, void *to, const void *from, size_t bytes);

static void copy_on_host(stream *s, void *to, const void *from, size_t bytes) {
    (void)s;
    memcpy(to, from, bytes);
}

static void ends_copy(const tracker_workspace *w, copy_function *copy, part_ends to, part_ends from,
                      size_t instances) {
    const size_t paths = instances * w->paths;
    copy(w->stream, to.ends, from.ends, paths * (size_t)w->tracker->unknowns * sizeof *to.ends);
    copy(w->stream, to.keys, from.keys, paths * sizeof *to.keys);
    copy(w->stream, to.errors, from.errors, paths * sizeof *to.errors);
    copy(w->stream, to.statuses, from.statuses, paths);
}

/* Its pointers are only for copies. */
static part_ends on_device(const tracker_workspace *w, end_arrays e, size_t instance) {
    return ends_at(
        w, (part_ends){(double complex *)e.ends, (double complex *)e.keys, e.errors, e.statuses},
        instance);
}

static void fetch_range(arena *a, const tracker_workspace *w, part_ends *list, part_ends from,
                        uint32_t count) {
    const part_ends all = ends_create(a, w, count);
    ends_copy(w, stream_download, all, from, count);
    for (uint32_t k = 0; k < count; k++)
        list[k] = ends_at(w, all, k);
}

part_ends ends_fetch(arena *a, const tracker_workspace *w, size_t index) {
    part_ends e;
    fetch_range(a, w, &e, on_device(w, arrays_of(w), index), 1);
    return e;
}

part_ends *ends_fetch_first(arena *a, const tracker_workspace *w, uint32_t count) {
    part_ends *list = NEW(a, part_ends, count);
    fetch_range(a, w, list, on_device(w, arrays_of(w), 0), count);
    return list;
}

/* Returns how many of the instances the packer takes next. */
static uint32_t packer_load(const tracker_workspace *w, ends_packer *p, const uint32_t *instances,
                            uint32_t count) {
    stream *s = w->stream;
    if (!p->capacity) {
        const uint32_t most = PACKED_PATHS / w->paths + 1;
        const uint32_t capacity = most < w->capacity ? most : w->capacity;
        const size_t paths = (size_t)capacity * w->paths;
        *p =
            (ends_packer){capacity,
                          DEVICE_NEW(s, uint32_t, capacity),
                          {DEVICE_NEW(s, complex_double, paths * (size_t)w->tracker->unknowns),
                           DEVICE_NEW(s, complex_double, paths), DEVICE_NEW(s, float, paths),
                           DEVICE_NEW(s, uint8_t, paths)},
                          DEVICE_NEW(s, complex_double, capacity * (size_t)w->tracker->parameters)};
    }
    count = count < p->capacity ? count : p->capacity;
    stream_upload(s, p->instances, instances, count * sizeof *instances);
    return count;
}

/* Without `parameters`, it puts the ends back. */
static void packer_launch(const tracker_workspace *w, const ends_packer *p, uint32_t count,
                          const complex_double *parameters) {
    const gather_arguments a = {p->instances,
                                w->paths,
                                (uint32_t)w->tracker->parameters,
                                w->tracker->unknowns,
                                !parameters,
                                arrays_of(w),
                                p->packed,
                                parameters,
                                p->parameters};
    stream_launch(w->stream, w->tracker->kernels[STAGE_GATHER], &a, (uint64_t)count * w->paths);
}

part_ends *ends_gather(arena *a, const tracker_workspace *w, ends_packer *packer,
                       const uint32_t *instances, uint32_t count, const complex_double *parameters,
                       double complex *rows) {
    const size_t row = (size_t)w->tracker->parameters;
    part_ends *list = NEW(a, part_ends, count);
    for (uint32_t done = 0, some = 1; done < count; done += some) {
        const bool packed = count >= LEAST_PACKED;
        if (packed) {
            some = packer_load(w, packer, instances + done, count - done);
            packer_launch(w, packer, some, parameters);
        }
        fetch_range(a, w, list + done,
                    packed ? on_device(w, packer->packed, 0)
                           : on_device(w, arrays_of(w), instances[done]),
                    some);
        stream_download(w->stream, rows + done * row,
                        packed ? packer->parameters : parameters + instances[done] * row,
                        some * row * sizeof *rows);
    }
    return list;
}

void ends_put_back(arena *a, const tracker_workspace *w, ends_packer *packer,
                   const uint32_t *instances, uint32_t count, const part_ends *ends) {
    for (uint32_t k = 0; k < count && count < LEAST_PACKED; k++)
        ends_copy(w, stream_upload, on_device(w, arrays_of(w), instances[k]), ends[k], 1);
    for (uint32_t done = 0, some; done < count && count >= LEAST_PACKED; done += some) {
        some = packer_load(w, packer, instances + done, count - done);
        const part_ends all = ends_create(a, w, some);
        for (uint32_t k = 0; k < some; k++)
            ends_copy(w, copy_on_host, ends_at(w, all, k), ends[done + k], 1);
        ends_copy(w, stream_upload, on_device(w, packer->packed, 0), all, some);
        packer_launch(w, packer, some, NULL);
    }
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
