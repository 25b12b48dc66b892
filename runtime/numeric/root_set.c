/* A point is squeezed into a bounded region and projected on a line, which is cut into cells wider
 * than the tolerance. Its match then lies in its own cell or the nearer neighbour. */
#include "runtime/numeric/root_set.h"

#include "support/random.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16, MOST_SIZE_SAMPLES = 512 };

root_set *root_set_create(arena *a, int width, const double *scales) {
    root_set *t = NEW(a, root_set, 1);
    *t = (root_set){.arena = a,
                    .width = width,
                    .scales = COPY(a, scales, width),
                    .weights = NEW(a, double complex, width)};
    random_state r = random_stream(0, "table");
    for (int i = 0; i < width; i++)
        t->weights[i] = random_complex(&r) / (8 * ROOT_SET_TOLERANCE * width);
    return t;
}

/* Points that count as one are less than 1/2 apart on this line. */
static double place_of(const root_set *t, const double complex *point) {
    double place = 0;
    for (int i = 0; i < t->width; i++)
        place += (creal(t->weights[i]) * creal(point[i]) + cimag(t->weights[i]) * cimag(point[i])) /
                 (abs1(point[i]) + t->scales[i]);
    return place;
}

static int *chain_of(const root_set *t, double place) {
    return &t->heads[random_mix((uint64_t)(int64_t)floor(place)) & (2 * (size_t)t->capacity - 1)];
}

double relative_distance(const double complex *x, const double complex *y, const double *scales,
                         int width) {
    double most = 0;
    for (int i = 0; i < width; i++) {
        double gap = abs1(x[i] - y[i]) / (abs1(x[i]) + scales[i]);
        if (!(gap <= most))
            most = isnan(gap) ? INFINITY : gap;
    }
    return most;
}

int root_set_find(const root_set *t, const double complex *point) {
    double place = place_of(t, point);
    if (!t->count || !isfinite(place))
        return -1;
    for (int side = -1; side <= 1; side += 2)
        for (int k = *chain_of(t, place + 0.5 * side); k; k = t->next[k - 1])
            if (relative_distance(point, t->points + (size_t)(k - 1) * t->width, t->scales,
                                  t->width) <= ROOT_SET_TOLERANCE)
                return k - 1;
    return -1;
}

static void chain_point(root_set *t, int index) {
    int *chain = chain_of(t, place_of(t, t->points + (size_t)index * t->width));
    t->next[index] = *chain;
    *chain = index + 1;
}

static void grow(root_set *t) {
    if ((double)t->count * t->width > MOST_START_VALUES)
        arena_fail(t->arena, LOCKSTEP_BAD_INPUT,
                   "there are more than %d start roots, which is too many to hold", t->count);
    t->capacity = t->capacity ? 2 * t->capacity : FIRST_CAPACITY;
    arena *storage = arena_child(t->arena);
    double complex *points = NEW(storage, double complex, (size_t)t->capacity * t->width);
    if (t->count)
        memcpy(points, t->points, (size_t)t->count * t->width * sizeof *points);
    arena_free(t->storage);
    t->storage = storage;
    t->points = points;
    t->heads = NEW(storage, int, 2 * t->capacity);
    t->next = NEW(storage, int, t->capacity);
    for (int k = 0; k < t->count; k++)
        chain_point(t, k);
}

int root_set_insert(root_set *t, const double complex *point) {
    int index = root_set_find(t, point);
    if (index >= 0)
        return index;
    if (t->count == t->capacity)
        grow(t);
    memcpy(t->points + (size_t)t->count * t->width, point, (size_t)t->width * sizeof *point);
    chain_point(t, t->count);
    return t->count++;
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double *usual_sizes(arena *a, const double complex *points, int count, int width) {
    double *scales = NEW(a, double, width), sizes[MOST_SIZE_SAMPLES];
    int stride = count / MOST_SIZE_SAMPLES + 1;
    for (int i = 0; i < width; i++) {
        size_t used = 0;
        for (int k = 0; k < count; k += stride) {
            sizes[used] = abs1(points[(size_t)k * width + i]);
            used += isnormal(sizes[used]) != 0;
        }
        qsort(sizes, used, sizeof *sizes, ascending);
        scales[i] = used ? sizes[used / 2] : 1;
    }
    return scales;
}
