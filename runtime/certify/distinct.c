/* Each root's ball casts a shadow on a line of random direction. Sorting the shadows leaves only
 * those that overlap to be compared, so the work grows as n log n. */
#include "runtime/certify/distinct.h"

#include "runtime/certify/constants.h"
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

static disc offset_at(const root_enclosures *roots, size_t k, int i) {
    if (roots->offsets[k])
        return roots->offsets[k][i];
    return (disc){0, roots->reaches[k] * abs1(roots->points[k * roots->width + i]) * ROUND_UP};
}

/* Each coordinate is weighed by its median size, lest one in large units hide the others. */
static const double complex *choose_line(arena *a, const double complex *points,
                                         const root_shadow *shadows, size_t count, int width) {
    random_state random = random_stream(0, "distinct roots");
    double complex *line = NEW(a, double complex, width);
    const size_t stride = count / PROOF_LINE_SAMPLE + 1;
    double *sizes = NEW(a, double, count / stride + 1);
    for (int i = 0; i < width; i++) {
        int found = 0;
        for (size_t k = 0; k < count; k += stride) {
            sizes[found] = abs1(points[shadows[k].index * width + i]);
            found += sizes[found] > 0;
        }
        line[i] = random_phase(&random) / (found ? median_of(sizes, found) : 1);
    }
    return line;
}

static void cast_shadow(root_shadow *s, const double complex *line, const root_enclosures *roots) {
    const int width = roots->width;
    const double complex *point = roots->points + s->index * width;
    const double rounding = (2 * width + 4) * DBL_EPSILON;
    double middle = 0, half = UNDERFLOW_LOSS;
    for (int i = 0; i < width; i++) {
        middle += creal(line[i]) * creal(point[i]) + cimag(line[i]) * cimag(point[i]);
        half +=
            abs1(line[i]) * (disc_reach(offset_at(roots, s->index, i)) + rounding * abs1(point[i]));
    }
    const bool finite = isfinite(middle) && isfinite(half);
    s->low = finite ? middle - half * ROUND_UP : -INFINITY;
    s->high = finite ? middle + half * ROUND_UP : INFINITY;
}

/* Points and offsets are subtracted apart, so that roots within a rounding of each other can be
 * told apart. */
static bool differ(const root_enclosures *roots, size_t j, size_t k) {
    const double complex *x = roots->points + j * roots->width,
                         *y = roots->points + k * roots->width;
    for (int i = 0; i < roots->width; i++) {
        const disc dx = offset_at(roots, j, i), dy = offset_at(roots, k, i);
        const double complex coarse = x[i] - y[i], fine = dx.centre - dy.centre;
        const double rounding = 4 * DBL_EPSILON * (abs1(coarse) + abs1(fine)) + UNDERFLOW_LOSS;
        if (abs1(coarse + fine) > (dx.radius + dy.radius + rounding) * ROUND_UP)
            return true;
    }
    return false;
}

void refuse_repeats(arena *a, lockstep_certificate *certificates, const root_enclosures *roots,
                    size_t count) {
    arena *scratch = arena_child(a);
    root_shadow *shadows = NEW(scratch, root_shadow, count), *end = shadows;
    for (size_t k = 0; k < count; k++)
        if (certificates[k].proof == LOCKSTEP_PROOF_CERTIFIED)
            end++->index = k;
    const double complex *line =
        choose_line(scratch, roots->points, shadows, end - shadows, roots->width);
    for (root_shadow *s = shadows; s < end; s++)
        cast_shadow(s, line, roots);
    qsort(shadows, end - shadows, sizeof *shadows, by_low_end);
    for (const root_shadow *s = shadows; s < end; s++)
        for (const root_shadow *t = s + 1; t < end && t->low <= s->high; t++) {
            const size_t j = s->index, k = t->index;
            if (certificates[j].proof != LOCKSTEP_PROOF_CERTIFIED)
                break;
            if (certificates[k].proof == LOCKSTEP_PROOF_CERTIFIED && !differ(roots, j, k))
                certificates[j > k ? j : k] =
                    (lockstep_certificate){.proof = LOCKSTEP_PROOF_REPEATED};
        }
    arena_free(scratch);
}
