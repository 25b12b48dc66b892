/* Each root's ball casts a shadow on a line of random direction. Sorting the shadows leaves only
 * those that overlap to be compared, so the work grows as n log n. */
#include "runtime/certify/distinct.h"

#include "support/median.h"
#include "support/random.h"

#include <float.h>
#include <stdlib.h>

typedef struct root_shadow {
    double low, high;
    size_t index;
} root_shadow;

static int by_low_end(const void *left, const void *right) {
    const root_shadow *a = left, *b = right;
    if (a->low != b->low)
        return a->low < b->low ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* Each coordinate is weighed by its median size, lest one in large units hide the others. */
static const double complex *choose_line(arena *a, const double complex *points,
                                         const root_shadow *shadows, size_t count, int width) {
    random_state random = random_stream(0, "distinct roots");
    double complex *line = NEW(a, double complex, width);
    double *sizes = NEW(a, double, count);
    for (int i = 0; i < width; i++) {
        int found = 0;
        for (size_t k = 0; k < count; k++) {
            sizes[found] = abs1(points[shadows[k].index * width + i]);
            found += sizes[found] > 0;
        }
        line[i] = random_phase(&random) / (found ? median_of(sizes, found) : 1);
    }
    return line;
}

static void cast_shadow(root_shadow *s, const double complex *line, const double complex *point,
                        const disc *offset, int width) {
    const double rounding = (2 * width + 4) * DBL_EPSILON;
    double middle = 0, half = UNDERFLOW_LOSS;
    for (int i = 0; i < width; i++) {
        middle += creal(line[i]) * creal(point[i]) + cimag(line[i]) * cimag(point[i]);
        half += abs1(line[i]) * (disc_reach(offset[i]) + rounding * abs1(point[i]));
    }
    const bool finite = isfinite(middle) && isfinite(half);
    s->low = finite ? middle - half * ROUND_UP : -INFINITY;
    s->high = finite ? middle + half * ROUND_UP : INFINITY;
}

/* Points and offsets are subtracted apart, so that roots within a rounding of each other can be
 * told apart. */
static bool differ(const double complex *x, const disc *dx, const double complex *y, const disc *dy,
                   int width) {
    for (int i = 0; i < width; i++) {
        const double complex coarse = x[i] - y[i], fine = dx[i].centre - dy[i].centre;
        const double rounding = 4 * DBL_EPSILON * (abs1(coarse) + abs1(fine)) + UNDERFLOW_LOSS;
        if (abs1(coarse + fine) > (dx[i].radius + dy[i].radius + rounding) * ROUND_UP)
            return true;
    }
    return false;
}

void refuse_repeats(arena *a, lockstep_certificate *certificates, const double complex *points,
                    const disc *offsets, size_t count, int width) {
    arena *scratch = arena_child(a);
    root_shadow *shadows = NEW(scratch, root_shadow, count), *end = shadows;
    for (size_t k = 0; k < count; k++)
        if (certificates[k].proof == LOCKSTEP_PROOF_CERTIFIED)
            end++->index = k;
    const double complex *line = choose_line(scratch, points, shadows, end - shadows, width);
    for (root_shadow *s = shadows; s < end; s++)
        cast_shadow(s, line, points + s->index * width, offsets + s->index * width, width);
    qsort(shadows, end - shadows, sizeof *shadows, by_low_end);
    for (const root_shadow *s = shadows; s < end; s++)
        for (const root_shadow *t = s + 1; t < end && t->low <= s->high; t++) {
            const size_t j = s->index, k = t->index;
            if (certificates[j].proof != LOCKSTEP_PROOF_CERTIFIED)
                break;
            if (certificates[k].proof == LOCKSTEP_PROOF_CERTIFIED &&
                !differ(points + j * width, offsets + j * width, points + k * width,
                        offsets + k * width, width))
                certificates[j > k ? j : k] =
                    (lockstep_certificate){.proof = LOCKSTEP_PROOF_REPEATED};
        }
    arena_free(scratch);
}
