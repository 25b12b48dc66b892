/* A point is squeezed into a bounded region and projected on a plane, which is cut into square
 * cells wider than the tolerance. Its match then lies in one of the four cells round the nearest
 * corner. A line would not do, as it has room for fewer cells than a large set has points. */
#include "runtime/numeric/root_set.h"

#include "support/median.h"
#include "support/partition.h"
#include "support/random.h"

#include <string.h>

enum { FIRST_CAPACITY = 16 };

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

/* Points that count as one are less than 1/2 apart along each axis of this plane. */
static double complex place_of(const root_set *t, const double complex *point) {
    double x = 0, y = 0;
    for (int i = 0; i < t->width; i++) {
        const double size = abs1(point[i]) + t->scales[i];
        const double re = creal(point[i]) / size, im = cimag(point[i]) / size;
        x += creal(t->weights[i]) * re + cimag(t->weights[i]) * im;
        y += creal(t->weights[i]) * im - cimag(t->weights[i]) * re;
    }
    return CMPLX(x, y);
}

static int *chain_of(const root_set *t, double complex place) {
    const uint64_t column = (uint64_t)(int64_t)floor(creal(place));
    const uint64_t row = (uint64_t)(int64_t)floor(cimag(place));
    return &t->heads[(random_mix(column) + row) & (2 * (size_t)t->capacity - 1)];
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

static const double complex *point_at(const root_set *t, int index) {
    return t->points + (size_t)index * t->width;
}

static bool is_wide(const root_set *t, const double complex *point, const root_error *error) {
    for (int i = 0; error && error->radii && i < t->width; i++)
        if (!(2 * error->radii[i] <= ROOT_SET_TOLERANCE * (abs1(point[i]) + t->scales[i])))
            return true;
    return false;
}

static bool is_same(const root_set *t, const double complex *x, const root_error *error,
                    int index) {
    const double complex *y = point_at(t, index);
    const root_error *other = &t->errors[index];
    if (!error) /* most points differ in their first coordinate already */
        return relative_distance(x, y, t->scales, t->width > 0) <= ROOT_SET_TOLERANCE &&
               relative_distance(x, y, t->scales, t->width) <= ROOT_SET_TOLERANCE;
    for (int i = 0; i < t->width; i++) {
        const double complex rest =
            other->remainders ? error->remainders[i] - other->remainders[i] : 0;
        if (!(abs1(x[i] - y[i] + rest) <= error->radii[i] + other->radii[i]))
            return false;
    }
    return true;
}

/* A walk over the points that may be the same as one: along the chains of four cells and that of
 * the wide points, or through them all. */
enum { WALKED_CHAINS = 5 };
typedef struct neighbours {
    int links[WALKED_CHAINS], chain;
    bool all;
} neighbours;

static neighbours neighbours_of(const root_set *t, const double complex *point,
                                const root_error *error) {
    const double complex place = place_of(t, point);
    if (!t->count || !isfinite(abs1(place)))
        return (neighbours){.all = false};
    if (is_wide(t, point, error))
        return (neighbours){{t->count}, .all = true};
    return (neighbours){
        {*chain_of(t, place + CMPLX(-0.5, -0.5)), *chain_of(t, place + CMPLX(-0.5, 0.5)),
         *chain_of(t, place + CMPLX(0.5, -0.5)), *chain_of(t, place + CMPLX(0.5, 0.5)), t->wide},
        .all = false};
}

static int next_neighbour(const root_set *t, neighbours *walk) {
    while (walk->chain < WALKED_CHAINS - 1 && !walk->links[walk->chain])
        walk->chain++;
    const int index = walk->links[walk->chain] - 1;
    if (index >= 0)
        walk->links[walk->chain] = walk->all ? index : t->next[index];
    return index;
}

int root_set_find(const root_set *t, const double complex *point, const root_error *error) {
    int nearest = -1;
    double least = INFINITY;
    neighbours walk = neighbours_of(t, point, error);
    for (int k; (k = next_neighbour(t, &walk)) >= 0;) {
        if (!is_same(t, point, error, k))
            continue;
        const double distance = relative_distance(point, point_at(t, k), t->scales, t->width);
        nearest = distance < least ? k : nearest;
        least = fmin(least, distance);
    }
    return nearest;
}

int *root_set_clusters(arena *a, const root_set *t) {
    int *first = partition_create(a, t->count);
    for (int i = 0; i < t->count; i++) {
        neighbours walk = neighbours_of(t, point_at(t, i), &t->errors[i]);
        for (int k; (k = next_neighbour(t, &walk)) >= 0;)
            if (k < i && is_same(t, point_at(t, i), &t->errors[i], k))
                partition_join(first, i, k);
    }
    for (int i = 0; i < t->count; i++)
        first[i] = partition_least(first, i);
    return first;
}

static void chain_point(root_set *t, int index) {
    const double complex *point = point_at(t, index);
    int *chain = is_wide(t, point, &t->errors[index]) ? &t->wide : chain_of(t, place_of(t, point));
    t->next[index] = *chain;
    *chain = index + 1;
}

void root_set_reserve(root_set *t, int count) {
    if (count <= t->capacity)
        return;
    if ((double)(count - 1) * t->width > MOST_SET_VALUES)
        arena_fail(t->arena, LOCKSTEP_BAD_INPUT,
                   "there are more than %d roots, which is too many to hold", count - 1);
    while (t->capacity < count)
        t->capacity = t->capacity ? 2 * t->capacity : FIRST_CAPACITY;
    arena *storage = arena_child(t->arena);
    double complex *points = NEW(storage, double complex, (size_t)t->capacity * t->width);
    root_error *errors = NEW(storage, root_error, t->capacity);
    if (t->count) {
        memcpy(points, t->points, (size_t)t->count * t->width * sizeof *points);
        memcpy(errors, t->errors, (size_t)t->count * sizeof *errors);
    }
    arena_free(t->storage);
    t->storage = storage;
    t->points = points;
    t->errors = errors;
    t->heads = NEW(storage, int, 2 * t->capacity);
    t->next = NEW(storage, int, t->capacity);
    t->wide = 0;
    for (int k = 0; k < t->count; k++)
        chain_point(t, k);
}

void root_set_add(root_set *t, const double complex *point, const root_error *error) {
    root_set_reserve(t, t->count + 1);
    memcpy(t->points + (size_t)t->count * t->width, point, (size_t)t->width * sizeof *point);
    if (error)
        t->errors[t->count] = *error;
    chain_point(t, t->count++);
}

int root_set_insert(root_set *t, const double complex *point) {
    const int index = root_set_find(t, point, NULL);
    if (index >= 0)
        return index;
    root_set_add(t, point, NULL);
    return t->count - 1;
}

double *usual_sizes(arena *a, const double complex *points, int count, int width) {
    double *scales = NEW(a, double, width), sizes[MOST_SIZE_SAMPLES];
    int stride = count / MOST_SIZE_SAMPLES + 1;
    for (int i = 0; i < width; i++) {
        int used = 0;
        for (int k = 0; k < count; k += stride) {
            sizes[used] = abs1(points[(size_t)k * width + i]);
            used += isnormal(sizes[used]) != 0;
        }
        scales[i] = used ? median_of(sizes, used) : 1;
    }
    return scales;
}
