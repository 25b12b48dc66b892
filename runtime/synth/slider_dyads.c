/* A crank from the pivot O to the body's point A keeps its length at the pose (P, T) if
 *
 *     h |P|^2 / 2 + Re(P' T A) - Re(P' O) - Re((T - 1) w) = 0,   where h w = A O' and h = 1.
 *
 * That is linear in (h, A, O, w). With h = A = 0, the pivot is at infinity in the direction O, and
 * the point w / O' moves along a line. With h = O = 0, a line of the body slides through a fixed
 * point. Each is a solution only if a determinant vanishes. The other dyads then follow from a
 * cubic. */
#include "runtime/synth/slider_dyads.h"

#include "support/lu.h"
#include "support/random.h"
#include "support/text.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { POSES = 5, ROWS = POSES - 1 };
enum { AT_H, AT_A, AT_O = AT_A + 2, AT_W = AT_O + 2, MONOMIALS = AT_W + 2 };

/* A slider is reported if it misses by less than this share of the task's size, which is about what
 * five or six digits leave. The message gives the miss, unless so many roundings account for it. */
static const double REPORTED_MISS = 1e-5, EXACT_ROUNDINGS = 1024;

/* Places are printed to this share of the task's size. A root of the cubic is real to the same. */
static const double PRINTED_SHARE = 1e-7;

typedef struct dyad_equations {
    double complex origin;
    double size, rows[ROWS][MONOMIALS];
} dyad_equations;

const mechanism *slider_dyads_linkage(arena *a, const model *m, int positions) {
    if (positions != POSES || m->task.positions != POSES || m->task.column_count != 3 ||
        m->linkage.link_count != 4)
        return NULL;
    const mechanism *k = linkage_topology(a, m);
    bool posed = k->fourbar && k->task_link >= 0 && k->task->angle >= 0;
    for (int j = 0; posed && j < POSES; j++)
        posed = task_reads(m, k->task, j, k->task->angle);
    return posed ? k : NULL;
}

static dyad_equations equations_of(const task_traits *t, const double task[POSES][3]) {
    dyad_equations e = {.origin = CMPLX(task[0][t->x], task[0][t->y])};
    for (int j = 1; j < POSES; j++)
        e.size = fmax(e.size, cabs(CMPLX(task[j][t->x], task[j][t->y]) - e.origin));
    for (int j = 1; j < POSES; j++) {
        const double complex p = (CMPLX(task[j][t->x], task[j][t->y]) - e.origin) / e.size;
        const double complex turn = cexp(I * (task[j][t->angle] - task[0][t->angle]) * M_PI / 180);
        const double complex factors[] = {conj(p) * turn, -conj(p), 1 - turn};
        e.rows[j - 1][AT_H] = creal(p * conj(p)) / 2;
        for (int i = 0; i < 3; i++) {
            e.rows[j - 1][AT_A + 2 * i] = creal(factors[i]);
            e.rows[j - 1][AT_A + 2 * i + 1] = -cimag(factors[i]);
        }
    }
    return e;
}

static double complex pair_at(const double *m, int at) {
    return CMPLX(m[at], m[at + 1]);
}

/* The vector with only the pair `at` and w that comes nearest to a solution, with that pair of
 * length 1. The equations are bordered, to be regular. Returns the largest residual, a length. */
static double find_slider(arena *a, const dyad_equations *e, double *slider, int at) {
    const int columns[ROWS] = {at, at + 1, AT_W, AT_W + 1};
    double complex matrix[ROWS + 1][ROWS + 2] = {0}, solution[ROWS + 1];
    random_state r = random_stream(0, "slider");
    for (int i = 0; i < ROWS; i++) {
        for (int k = 0; k < ROWS; k++)
            matrix[i][k] = e->rows[i][columns[k]];
        matrix[i][ROWS] = creal(random_complex(&r));
        matrix[ROWS][i] = creal(random_complex(&r));
    }
    matrix[ROWS][ROWS + 1] = 1;
    lu_solve(a, solution, &matrix[0][0], ROWS + 1);
    const double length = hypot(creal(solution[0]), creal(solution[1]));
    double miss = 0;
    memset(slider, 0, MONOMIALS * sizeof *slider);
    for (int i = 0; i < ROWS; i++) {
        slider[columns[i]] = creal(solution[i]) / length;
        miss = fmax(miss, cabs(matrix[i][ROWS] * solution[ROWS]) / length);
    }
    return length > 0 ? miss : INFINITY;
}

/* Two further solutions of the linear equations. */
static void find_others(arena *a, const dyad_equations *e, const double *slider,
                        double others[2][MONOMIALS]) {
    double complex matrix[MONOMIALS][MONOMIALS + 1] = {0}, solution[MONOMIALS];
    random_state r = random_stream(0, "cranks");
    for (int i = 0; i < MONOMIALS; i++)
        for (int k = 0; k < MONOMIALS; k++)
            matrix[i][k] = i < ROWS    ? e->rows[i][k]
                           : i == ROWS ? slider[k]
                                       : creal(random_complex(&r));
    for (int which = 0; which < 2; which++) {
        matrix[ROWS + 1][MONOMIALS] = !which;
        matrix[ROWS + 2][MONOMIALS] = which;
        lu_solve(a, solution, &matrix[0][0], MONOMIALS);
        for (int k = 0; k < MONOMIALS; k++)
            others[which][k] = creal(solution[k]);
    }
}

/* The symmetric form whose value at (m, m) is twice h w - A O'. */
static double complex form(const double *m, const double *n) {
    return m[AT_H] * pair_at(n, AT_W) + n[AT_H] * pair_at(m, AT_W) -
           pair_at(m, AT_A) * conj(pair_at(n, AT_O)) - pair_at(n, AT_A) * conj(pair_at(m, AT_O));
}

/* Of c[3] s^3 + ... + c[0], by Cardano's formula. */
static void cubic_roots(double complex roots[3], const double c[4]) {
    const double first = c[2] * c[2] - 3 * c[3] * c[1];
    const double second = 2 * pow(c[2], 3) - 9 * c[3] * c[2] * c[1] + 27 * c[3] * c[3] * c[0];
    const double complex root = csqrt(second * second - 4 * pow(first, 3));
    const double complex cube = cpow((second + (second < 0 ? -root : root)) / 2, 1.0 / 3);
    for (int k = 0; k < 3; k++) {
        const double complex turned = cube * cexp(2 * M_PI * I * k / 3);
        roots[k] = -(c[2] + turned + first / turned) / (3 * c[3]);
    }
}

static double printed(const dyad_equations *e, double length) {
    const double step = pow(10, ceil(log10(PRINTED_SHARE * e->size)));
    return rint(length / step) * step + 0;
}

static lockstep_complex in_task(const dyad_equations *e, double complex z) {
    z = e->origin + e->size * z;
    return (lockstep_complex){creal(z), cimag(z)};
}

static void print_point(text *out, const dyad_equations *e, const char *before,
                        lockstep_complex z) {
    text_print(out, "%s (%.12g, %.12g)", before, printed(e, z.re), printed(e, z.im));
}

static void print_length(text *out, const dyad_equations *e, const char *before,
                         lockstep_complex from, lockstep_complex to) {
    text_print(out, "%s %.12g", before, printed(e, hypot(to.re - from.re, to.im - from.im)));
}

/* A dyad is m = others[0] + s others[1] + t slider. The slider's own form is zero, so t is a
 * quotient of two forms, and s must make that real. */
static void find_cranks(arena *a, lockstep_slider_dyad *dyad, const dyad_equations *e,
                        const double *slider) {
    double others[2][MONOMIALS], cubic[4] = {0};
    find_others(a, e, slider, others);
    for (int i = 0; i < 8; i++)
        cubic[__builtin_popcount(i)] +=
            cimag(form(others[i & 1], others[i >> 1 & 1]) * conj(form(others[i >> 2], slider)));
    double complex roots[3];
    cubic_roots(roots, cubic);
    for (int k = 0; k < 3; k++) {
        double m[MONOMIALS];
        for (int i = 0; i < MONOMIALS; i++)
            m[i] = others[0][i] + creal(roots[k]) * others[1][i];
        const double t = -creal(form(m, m) / form(m, slider)) / 2;
        const double complex tip = (pair_at(m, AT_A) + t * pair_at(slider, AT_A)) / m[AT_H];
        const double complex pivot = (pair_at(m, AT_O) + t * pair_at(slider, AT_O)) / m[AT_H];
        if (!(fabs(cimag(roots[k])) <= PRINTED_SHARE * (1 + cabs(roots[k]))) ||
            !(REPORTED_MISS * cabs(tip - pivot) < 1))
            continue;
        dyad->pivots[dyad->crank_count] = in_task(e, pivot);
        dyad->pins[dyad->crank_count++] = in_task(e, tip);
    }
}

static const char *describe(arena *a, const dyad_equations *e, const lockstep_slider_dyad *d) {
    text out = {.arena = a};
    text_print(&out, "a dyad %s infinity, which is a slider: ", d->miss > 0 ? "nearly at" : "at");
    print_point(&out, e,
                d->inverted ? "a line of the body slides through the fixed point"
                            : "the body's point",
                d->point);
    text_print(&out,
               d->inverted ? ", at first at %.12g degrees" : " moves along a line at %.12g degrees",
               rint(d->direction / REPORTED_MISS) * REPORTED_MISS + 0);
    if (d->miss > 0)
        text_print(&out, ", to within %.2g", d->miss);
    text_print(&out, ". It makes %s slider-crank", d->inverted ? "an inverted" : "a");
    for (int k = 0; k < d->crank_count; k++) {
        print_point(&out, e, "\n  with a crank from the pivot", d->pivots[k]);
        print_point(&out, e, " to", d->pins[k]);
        print_length(&out, e, ": crank", d->pivots[k], d->pins[k]);
        if (!d->inverted)
            print_length(&out, e, ", rod", d->pins[k], d->point);
    }
    return out.data;
}

const char *slider_dyad_find(arena *a, lockstep_slider_dyad *dyad, const mechanism *k,
                             const double *task) {
    const dyad_equations e = equations_of(k->task, (const double(*)[3])task);
    const bool inverted = dyad->inverted;
    double slider[MONOMIALS];
    const double miss = find_slider(a, &e, slider, inverted ? AT_A : AT_O);
    const double complex normal = pair_at(slider, inverted ? AT_A : AT_O),
                         w = pair_at(slider, AT_W);
    const double complex point = inverted ? conj(w / normal) : w / conj(normal);
    if (!(miss < REPORTED_MISS && REPORTED_MISS * cabs(point) < 1))
        return NULL;
    const bool exact =
        miss <= EXACT_ROUNDINGS * DBL_EPSILON * (1 + cabs(point) + cabs(e.origin) / e.size);
    dyad->point = in_task(&e, point);
    dyad->direction = remainder(carg(I * normal), M_PI) * 180 / M_PI;
    dyad->miss = exact ? 0 : miss * e.size;
    find_cranks(a, dyad, &e, slider);
    return describe(a, &e, dyad);
}
