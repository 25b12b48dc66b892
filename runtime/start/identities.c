#include "runtime/start/identities.h"

#include "compiler/homotopy/root_programs.h"
#include "runtime/adaptive/sharpen.h"
#include "runtime/adaptive/target.h"
#include "runtime/start/constants.h"
#include "runtime/start/search.h"
#include "support/text.h"

#include <string.h>

typedef struct start_examiner {
    const host_programs *programs;
    const start_set *start;
    int unknowns, digits;
    uint8_t *zeros;                                /* [roots][unknowns] */
    const double complex *place, *conjugate_place; /* parameters next to the start's */
    _Atomic bool conjugate_roots;                  /* until a root shows otherwise */
} start_examiner;

/* The real and imaginary part of each unknown, or NULL if the point leads to no regular root. */
static const char **digits_of(arena *a, const start_examiner *s, const double complex *parameters,
                              const double complex *x) {
    const char **parts = NEW(a, const char *, 2 * s->unknowns);
    return sharpen_root(a, s->programs, parts, &(instance){.parameters = parameters}, x,
                        &(lockstep_root){.kind = LOCKSTEP_REGULAR}, s->digits)
               ? parts
               : NULL;
}

static bool is_zero(const char *part) {
    return strcmp(part, "0") == 0;
}

/* Each part has far more bits than its digits show, so equal numbers are spelt alike. */
static bool are_conjugates(const char *const *x, const char *const *y, int unknowns) {
    bool same = true;
    for (int k = 0; k < 2 * unknowns; k++) {
        const bool x_negative = *x[k] == '-', y_negative = *y[k] == '-';
        same &= strcmp(x[k] + x_negative, y[k] + y_negative) == 0 &&
                (is_zero(x[k]) || (x_negative != y_negative) == k % 2);
    }
    return same;
}

static bool has_zero(const double complex *x, size_t count) {
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found |= x[i] == 0;
    return found;
}

static void examine_root(arena *a, void *context, size_t k) {
    start_examiner *s = context;
    const size_t n = (size_t)s->unknowns;
    const double complex *x = s->start->roots + k * n;
    if (!s->conjugate_roots && !has_zero(x, n))
        return;
    const char **own = digits_of(a, s, s->place, x);
    for (size_t i = 0; own && i < n; i++)
        s->zeros[k * n + i] = x[i] == 0 && is_zero(own[2 * i]) && is_zero(own[2 * i + 1]);
    if (!s->conjugate_roots)
        return;
    double complex *mirrored = NEW(a, double complex, n);
    for (size_t i = 0; i < n; i++)
        mirrored[i] = conj(x[i]);
    const char **other = own ? digits_of(a, s, s->conjugate_place, mirrored) : NULL;
    if (!other || !are_conjugates(own, other, s->unknowns))
        s->conjugate_roots = false;
}

/* The answers as they are cached: the zeros, and then whether roots are conjugate. */
static bytes examine(arena *a, const engine *e, const layout *l, bool ask_conjugates) {
    const family *f = l->family;
    const size_t values = (size_t)l->start.count * (size_t)f->unknowns;
    double complex *place = COPY(a, l->start.parameters, f->parameters);
    double complex *mirrored = NEW(a, double complex, f->parameters);
    random_state r = random_stream(0, "identities");
    for (int k = 0; k < f->parameters; k++) {
        place[k] += IDENTITY_NUDGE * (place[k] == 0 ? 1 : abs1(place[k])) * random_complex(&r);
        mirrored[k] = conj(place[k]);
    }
    const host_programs *c = host_programs_create(a, f);
    const exact_parameters *m =
        exact_parameters_of(a, &(instance){.parameters = place}, f->parameters);
    const adaptive_target target = adaptive_target_of(a, c, m, NULL, 0, (uint64_t)l->start.count);
    start_examiner s = {c,
                        &l->start,
                        f->unknowns,
                        (int)ceil(target.options.zero_bits * log10(2)),
                        NEW(a, uint8_t, values + 1),
                        place,
                        mirrored,
                        ask_conjugates && !target.beyond_range};
    if (!target.beyond_range)
        parallel_for(a, engine_options(e)->threads, (size_t)l->start.count, examine_root, &s);
    s.zeros[values] = s.conjugate_roots;
    return (bytes){(const char *)s.zeros, values + 1};
}

static bool has_complex_constants(arena *a, const family *f) {
    const program *p = imaginary_coefficients_program(a, f);
    double complex sum, *ones = NEW(a, double complex, f->parameters);
    for (int k = 0; k < f->parameters; k++)
        ones[k] = 1;
    evaluate_double(p, &sum, NULL, ones, NULL, NEW(a, double complex, p->slot_count + 1));
    return sum != 0;
}

void identities_find(arena *a, engine *e, const model *m, layout *l) {
    arena *scratch = arena_child(a);
    const family *f = l->family;
    const size_t values = (size_t)l->start.count * (size_t)f->unknowns;
    /* A conjugate that solves the square system may still fail the further equations. */
    const bool ask_conjugates = !f->squared && has_complex_constants(scratch, f);
    if (ask_conjugates || has_zero(l->start.roots, values)) {
        const bytes key = start_key_with(scratch, e, m, f, &l->start, f);
        bytes found = cache_read(scratch, e, "identities", key);
        if (found.length != values + 1) {
            found = examine(scratch, e, l, ask_conjugates);
            cache_write(scratch, e, "identities", key, found);
        }
        l->zeros = memchr(found.data, 1, values) ? arena_copy(a, found.data, values, 1) : NULL;
        family *known = COPY(a, f, 1);
        known->conjugate_roots = found.data[values];
        l->family = known;
    }
    arena_free(scratch);
}
