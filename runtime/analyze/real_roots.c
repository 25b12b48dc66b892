/* The questions are those that the kernels ask of any root: see verdict_constants.h. The solver's
 * own `real` cannot serve. A real assembly has complex rotations, and the solver takes the rounded
 * dimensions as exact, though rounding splits a dead point's double root. */
#include "runtime/analyze/real_roots.h"

#include "compiler/codegen/evaluate.h"
#include "compiler/homotopy/homotopy.h"
#include "runtime/kernels/track/verdict_constants.h"
#include "runtime/numeric/root_set.h"
#include "support/lu.h"

#include <string.h>

realness_test realness_test_create(arena *a, const family *f, int rotations, double rounding) {
    const unsigned plain = LOCKSTEP_NO_FACTORING | LOCKSTEP_NO_SCHEDULING;
    const realness_test t = {homotopy_create(a, f, NULL, plain, NULL)->polish.rows, f->unknowns,
                             rotations, rounding, NEW(a, double, f->unknowns)};
    for (int i = 2 * rotations; i < f->unknowns; i++)
        t.scales[i] = 1;
    return t;
}

/* [unknowns][unknowns + 2]. A rotation's reciprocal is no parameter of its own. */
static double complex *rows_at(arena *a, const realness_test *t, double complex input,
                               const double complex *x) {
    double complex *rows = NEW(a, double complex, t->rows->output_count);
    evaluate_double(t->rows, rows, x, &input, t->scales,
                    NEW(a, double complex, t->rows->slot_count + 1));
    return rows;
}

/* Rounding moves a root of multiplicity m by about its m-th root. */
static double singular_radius(const realness_test *t, int multiplicity) {
    return RADIUS_ERRORS * pow(t->rounding, 1.0 / multiplicity);
}

static double radius_of(arena *a, const realness_test *t, double complex input,
                        const lockstep_root *label, const double complex *x) {
    if (label->kind != LOCKSTEP_REGULAR)
        return label->kind == LOCKSTEP_SINGULAR ? singular_radius(t, label->multiplicity)
                                                : INFINITY;
    const int n = t->unknowns;
    double complex *rows = rows_at(a, t, input, x), *moves = NEW(a, double complex, n);
    for (int i = 0; i < n; i++) {
        memmove(rows + i * (n + 1), rows + i * (n + 2), (size_t)n * sizeof *rows);
        rows[i * (n + 1) + n] = rows[i * (n + 2) + n + 1];
    }
    lu_solve(a, moves, rows, n);
    double most = 1;
    for (int i = 0; i < n; i++) {
        const double move = cabs(moves[i]) / (cabs(x[i]) + t->scales[i]);
        most = isnan(move) ? INFINITY : fmax(most, move);
    }
    return RADIUS_ERRORS * t->rounding * most;
}

/* Writes the nearest real point, and returns its distance. */
static double project(const realness_test *t, double complex *point, const double complex *x) {
    double gap = 0;
    for (int i = 0; i < t->unknowns; i++) {
        const bool turns = i < 2 * t->rotations;
        point[i] = turns ? x[i] / cabs(x[i]) : creal(x[i]);
        gap = fmax(gap, turns ? fabs(log(cabs(x[i]))) : fabs(cimag(x[i])) / (cabs(x[i]) + 1));
    }
    return gap;
}

/* Between two roots that are one radius apart, the equations are up to the square of that share of
 * their rounding. */
static bool closes_loops(arena *a, const realness_test *t, double complex input,
                         const double complex *point) {
    const int n = t->unknowns;
    const double complex *sides = rows_at(a, t, input, point) + n;
    bool closes = true;
    for (int i = 0; i < n; i++, sides += n + 2)
        closes &= cabs(sides[0]) <= RADIUS_ERRORS * RADIUS_ERRORS * t->rounding * cabs(sides[1]);
    return closes;
}

judged_root *real_roots_judge(arena *a, const realness_test *t, double complex input,
                              const lockstep_root *labels, const double complex *roots, int count) {
    const size_t n = (size_t)t->unknowns;
    judged_root *all = NEW(a, judged_root, count);
    for (int k = 0; k < count; k++) {
        arena *scratch = arena_child(a);
        const double complex *x = roots + k * n;
        judged_root *r = &all[k];
        *r = (judged_root){ROOT_COMPLEX, radius_of(scratch, t, input, &labels[k], x),
                           NEW(a, double complex, n)};
        if (!(project(t, r->point, x) > r->radius)) {
            bool alone = labels[k].kind == LOCKSTEP_REGULAR && CONJUGATE_RADII * r->radius < 1;
            bool repeated = false;
            for (int other = 0; other < count; other++) {
                const double apart =
                    relative_distance(x, roots + other * n, t->scales, (int)n) / CONJUGATE_RADII;
                alone &= other == k || apart > r->radius;
                repeated |= all[other].realness == ROOT_NEARLY_SINGULAR &&
                            apart <= fmin(r->radius, all[other].radius);
            }
            r->realness = alone                                        ? ROOT_REAL
                          : !closes_loops(scratch, t, input, r->point) ? ROOT_UNDECIDED
                          : repeated                                   ? ROOT_REPEATED
                                                                       : ROOT_NEARLY_SINGULAR;
        }
        arena_free(scratch);
    }
    /* A point that closes the loops is on the motion of a linkage within rounding of this one. */
    for (int k = 0; k < count; k++)
        if (all[k].realness == ROOT_NEARLY_SINGULAR && labels[k].kind != LOCKSTEP_SINGULAR)
            all[k].radius = fmin(all[k].radius, singular_radius(t, 2));
    return all;
}
