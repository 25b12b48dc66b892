#include "runtime/adaptive/path_end.h"

#include "runtime/adaptive/constants.h"
#include "runtime/numeric/root_set.h"

#include <string.h>

path_end path_end_create(arena *a, uint64_t path, int unknowns, int words) {
    return (path_end){.path = path,
                      .status = PATH_FAILED,
                      .words = words,
                      .value = NEW(a, double complex, words *unknowns),
                      .error = NEW(a, double, unknowns)};
}

path_end path_end_copy(arena *a, const path_end *end, int unknowns) {
    path_end copy = *end;
    copy.words = end->status == PATH_FAILED ? LEAST_END_WORDS : end->words;
    copy.value = COPY(a, end->value, copy.words * unknowns);
    copy.error = COPY(a, end->error, unknowns);
    return copy;
}

/* Splits one real or imaginary part into words, which are `stride` doubles apart. */
static void split_part(double *words, int count, int stride, mpfr_ptr part, double error) {
    if (!(fabs(mpfr_get_d(part, MPFR_RNDN)) > error))
        mpfr_set_zero(part, 1);
    for (int k = 0; k < count; k++) {
        words[k * stride] = mpfr_get_d(part, MPFR_RNDN);
        mpfr_sub_d(part, part, words[k * stride], MPFR_RNDN);
    }
}

static void set_from_doubles(path_end *end, const double complex *point, int n) {
    end->words = LEAST_END_WORDS;
    for (int j = 0; j < n; j++) {
        const double re = creal(point[j]), im = cimag(point[j]), error = end->error[j];
        end->value[j] = CMPLX(fabs(re) > error ? re : 0, fabs(im) > error ? im : 0);
        end->value[n + j] = 0;
    }
}

void path_end_set(arena *a, path_end *end, const newton *w) {
    const int n = w->system->unknowns;
    if (w->bits == DBL_MANT_DIG) {
        set_from_doubles(end, w->point, n);
        return;
    }
    arena *scratch = arena_child(a);
    mpc_ptr point = precise_vector(scratch, (size_t)n, w->bits + DBL_MANT_DIG);
    w->ops->get_precise(w, point);
    double bits = 0;
    for (int j = 0; j < n; j++)
        bits = fmax(bits, log2(abs1(w->point[j])) - log2(end->error[j]));
    end->words = (int)fmin(end->words, fmax(LEAST_END_WORDS, ceil(bits / DBL_MANT_DIG)));
    for (int j = 0; j < n; j++) {
        double *words = (double *)(end->value + j);
        split_part(words, end->words, 2 * n, mpc_realref(point + j), end->error[j]);
        split_part(words + 1, end->words, 2 * n, mpc_imagref(point + j), end->error[j]);
        end->error[j] += ldexp(abs1(end->value[j]), -DBL_MANT_DIG * end->words);
    }
    arena_free(scratch);
}

mpc_ptr path_end_precise(arena *a, const path_end *end, int unknowns, int bits) {
    mpc_ptr point = precise_vector(a, (size_t)unknowns, bits);
    for (int k = 0; k < end->words * unknowns; k++) {
        mpc_ptr z = point + k % unknowns;
        mpfr_add_d(mpc_realref(z), mpc_realref(z), creal(end->value[k]), MPFR_RNDN);
        mpfr_add_d(mpc_imagref(z), mpc_imagref(z), cimag(end->value[k]), MPFR_RNDN);
    }
    return point;
}

bool path_end_is_real(const path_end *end, int unknowns) {
    bool real = true;
    for (int j = 0; j < unknowns; j++)
        real &= cimag(end->value[j]) == 0;
    return real;
}

/* Whether two ends that agree in their first two words are told apart by the rest. */
static bool differ_further(arena *a, const path_end *x, const path_end *y, int n) {
    if (x->words == LEAST_END_WORDS || y->words == LEAST_END_WORDS)
        return false;
    arena *scratch = arena_child(a);
    const int bits = DBL_MANT_DIG * ((x->words > y->words ? x->words : y->words) + 1);
    mpc_ptr p = path_end_precise(scratch, x, n, bits), q = path_end_precise(scratch, y, n, bits);
    bool differ = false;
    for (int j = 0; j < n; j++) {
        mpc_sub(p + j, p + j, q + j, MPC_RNDNN);
        differ |= abs1(precise_round(p + j)) > SAME_END_ERRORS * (x->error[j] + y->error[j]);
    }
    arena_free(scratch);
    return differ;
}

int *path_ends_match(arena *a, const path_end *ends, int count, int unknowns) {
    const int n = unknowns;
    int *first = NEW(a, int, count);
    arena *scratch = arena_child(a);
    int finite_count = 0, *finite = NEW(scratch, int, count);
    for (int k = 0; k < count; k++) {
        first[k] = k;
        if (ends[k].status != PATH_FAILED)
            finite[finite_count++] = k;
    }
    const int stride = finite_count / MOST_SIZE_SAMPLES + 1;
    double complex *samples = NEW(scratch, double complex, (size_t)(finite_count / stride + 1) * n);
    int sampled = 0;
    for (int i = 0; i < finite_count; i += stride)
        memcpy(samples + (size_t)sampled++ * n, ends[finite[i]].value, n * sizeof *samples);
    root_set *set = root_set_create(scratch, n, usual_sizes(scratch, samples, sampled, n));
    root_set_reserve(set, finite_count);
    for (int i = 0; i < finite_count; i++) {
        const path_end *end = &ends[finite[i]];
        double *radii = NEW(scratch, double, n);
        for (int j = 0; j < n; j++)
            radii[j] = SAME_END_ERRORS * end->error[j] + SAME_END_ROUNDOFF * abs1(end->value[j]);
        root_set_add(set, end->value, &(root_error){radii, end->value + n});
    }
    /* Each cluster keeps a chain of its distinct points. */
    const int *clusters = root_set_clusters(scratch, set);
    int *next = NEW(scratch, int, finite_count);
    for (int i = 0; i < finite_count; i++) {
        int at = clusters[i];
        while (at != i && differ_further(scratch, &ends[finite[at]], &ends[finite[i]], n))
            at = next[at] ? next[at] : (next[at] = i);
        first[finite[i]] = finite[at];
    }
    arena_free(scratch);
    return first;
}
