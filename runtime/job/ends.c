#include "runtime/job/ends.h"

#include <math.h>
#include <string.h>

static part_ends new_ends(arena *a, const workspace *w) {
    return (part_ends){NEW(a, double complex, w->paths *(size_t)w->tracker->unknowns),
                       NEW(a, double complex, w->paths), NEW(a, float, w->paths),
                       NEW(a, uint8_t, w->paths)};
}

part_ends ends_fetch(arena *a, const workspace *w, size_t index) {
    size_t first = index * w->paths, n = (size_t)w->tracker->unknowns;
    part_ends e = new_ends(a, w);
    stream_download(w->stream, e.ends, w->ends + first * n, w->paths * n * sizeof(complex_double));
    stream_download(w->stream, e.keys, w->keys + first, w->paths * sizeof(complex_double));
    stream_download(w->stream, e.errors, w->errors + first, w->paths * sizeof(float));
    stream_download(w->stream, e.fates, w->fates + first, w->paths);
    return e;
}

void ends_put_back(const workspace *w, size_t index, const part_ends *e) {
    size_t first = index * w->paths, n = (size_t)w->tracker->unknowns;
    stream_upload(w->stream, w->ends + first * n, e->ends, w->paths * n * sizeof(complex_double));
    stream_upload(w->stream, w->errors + first, e->errors, w->paths * sizeof(float));
    stream_upload(w->stream, w->fates + first, e->fates, w->paths);
}

uint32_t ends_tally(const part_ends *e, uint32_t paths, uint8_t fate) {
    uint32_t count = 0;
    for (uint32_t k = 0; k < paths; k++)
        count += e->fates[k] == fate;
    return count;
}

static bool known(const part_ends *e, uint32_t paths, double complex key, double error) {
    for (uint32_t k = 0; k < paths; k++) {
        double complex gap = e->keys[k] - key;
        if (fabs(creal(gap)) + fabs(cimag(gap)) < KEY_GAP + KEY_ERRORS * (error + e->errors[k]) &&
            e->fates[k] % 2)
            return true;
    }
    return false;
}

void ends_add_root(part_ends *e, const workspace *w, const double complex *x, double complex key,
                   float error) {
    if (known(e, w->paths, key, error))
        return;
    uint8_t *fate = memchr(e->fates, PATH_FAILED, w->paths);
    fate = fate ? fate : memchr(e->fates, PATH_DIVERGED, w->paths);
    if (!fate)
        return;
    size_t k = (size_t)(fate - e->fates), n = (size_t)w->tracker->unknowns;
    memcpy(e->ends + k * n, x, n * sizeof *x);
    e->keys[k] = key;
    e->errors[k] = error;
    *fate = PATH_REGULAR;
}

void ends_merge(part_ends *e, const part_ends *other, const workspace *w) {
    size_t n = (size_t)w->tracker->unknowns;
    for (uint32_t k = 0; k < w->paths; k++)
        if (other->fates[k] == PATH_REGULAR)
            ends_add_root(e, w, other->ends + k * n, other->keys[k], other->errors[k]);
    /* If the other route accounts for all its paths and lacks no root, the rest here diverge too.
     */
    uint32_t roots = ends_tally(e, w->paths, PATH_REGULAR) + ends_tally(e, w->paths, PATH_SHARED);
    if (roots == ends_tally(other, w->paths, PATH_REGULAR) &&
        roots + ends_tally(other, w->paths, PATH_DIVERGED) == w->paths)
        for (uint32_t k = 0; k < w->paths; k++)
            e->fates[k] = e->fates[k] % 2 ? PATH_REGULAR : PATH_DIVERGED;
}
