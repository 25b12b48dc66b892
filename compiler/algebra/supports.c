/* Reads supports off expanded polynomials, and decides which of them need the origin.
 *
 * Set z of the n unknowns to zero, and let k equations then vanish identically. The rest are a
 * generic system in the other n - z unknowns. If k < z, or one of them is a single term, it has no
 * root without further zeros. If k > z, there are fewer equations than unknowns, so no root with
 * these zeros is isolated, whatever other zeros it has. A constant term keeps an equation from
 * vanishing, so one is added wherever neither argument rules out a set of zeros. */
#include "compiler/algebra/supports.h"

#include <string.h>

supports supports_of(arena *a, const polynomial *equations, int unknowns) {
    supports s = {unknowns, NEW(a, int, unknowns + 1), NULL};
    const size_t n = (size_t)unknowns;
    for (int i = 0; i < unknowns; i++)
        s.first[i + 1] = s.first[i] + equations[i].count;
    s.exponents = NEW(a, uint16_t, supports_size(&s) * n);
    for (int i = 0; i < unknowns; i++)
        for (int k = 0; k < equations[i].count; k++)
            memcpy(s.exponents + (s.first[i] + k) * n, equations[i].terms[k].exponents,
                   n * sizeof *s.exponents);
    return s;
}

/* A search that decides, for one unknown after another, whether it is zero. */
typedef struct zero_search {
    const supports *supports;
    int *last;     /* [points]: the last unknown in the term, or -1 in a constant */
    int *zeros;    /* [points]: how many of the term's unknowns have been set to zero */
    bool *is_zero; /* [unknowns] */
    bool *added;   /* [unknowns]: the equation gets the origin */
    double budget;
} zero_search;

/* The equations that may vanish identically, given the unknowns before `next`. None are counted if
 * an equation is down to one term that cannot be zero. `*shortest` has the fewest terms of them. */
static int count_vanishing(zero_search *z, int next, int *shortest) {
    const supports *s = z->supports;
    int vanishing = 0, fewest = supports_size(s) + 1;
    z->budget -= supports_size(s);
    for (int i = 0; i < s->unknowns; i++) {
        int left = z->added[i], nonzero = z->added[i];
        for (int p = s->first[i]; p < s->first[i + 1]; p++) {
            left += !z->zeros[p];
            nonzero += !z->zeros[p] && z->last[p] < next;
        }
        if (left == 1 && nonzero == 1)
            return 0;
        vanishing += !nonzero;
        if (!nonzero && s->first[i + 1] - s->first[i] < fewest)
            fewest = s->first[i + 1] - s->first[i], *shortest = i;
    }
    return vanishing;
}

static void set_zero(zero_search *z, int unknown, bool zero) {
    z->is_zero[unknown] = zero;
    for (int p = 0; p < supports_size(z->supports); p++)
        if (supports_point(z->supports, p)[unknown])
            z->zeros[p] += zero ? 1 : -1;
}

/* Whether more equations vanish than there are zeros, perhaps once some of the zeros from `next` on
 * are left out. */
static bool leaves_too_few(zero_search *z, int next, int zeros) {
    const supports *s = z->supports;
    int vanishing = 0;
    z->budget -= supports_size(s);
    for (int i = 0; i < s->unknowns; i++) {
        bool vanishes = !z->added[i];
        for (int p = s->first[i]; p < s->first[i + 1]; p++)
            vanishes &= z->zeros[p] > 0;
        vanishing += vanishes;
    }
    bool found = vanishing > zeros;
    for (int v = next; v < s->unknowns && !found && vanishing > 1 && z->budget >= 0; v++)
        if (z->is_zero[v]) {
            set_zero(z, v, false);
            found = leaves_too_few(z, v + 1, zeros - 1);
            set_zero(z, v, true);
        }
    return found;
}

static void search_zeros(zero_search *z, int next, int zeros) {
    int shortest = 0;
    if (z->budget < 0 || count_vanishing(z, next, &shortest) < (zeros ? zeros : 1))
        return;
    if (next == z->supports->unknowns) {
        z->added[shortest] |= !leaves_too_few(z, 0, zeros);
        return;
    }
    search_zeros(z, next + 1, zeros);
    set_zero(z, next, true);
    search_zeros(z, next + 1, zeros + 1);
    set_zero(z, next, false);
}

supports supports_with_origins(arena *a, const supports *s, double budget) {
    arena *scratch = arena_child(a);
    const int n = s->unknowns, size = supports_size(s);
    zero_search z = {s,
                     NEW(scratch, int, size),
                     NEW(scratch, int, size),
                     NEW(scratch, bool, n),
                     NEW(scratch, bool, n),
                     budget};
    for (int p = 0; p < size; p++)
        for (z.last[p] = n - 1; z.last[p] >= 0 && !supports_point(s, p)[z.last[p]];)
            z.last[p]--;
    /* An origin that is added can spoil the argument for another set, so the search is repeated
     * until it adds none. */
    for (bool changed = true; changed && z.budget >= 0;) {
        const bool *before = COPY(scratch, z.added, n);
        search_zeros(&z, 0, 0);
        changed = memcmp(before, z.added, (size_t)n * sizeof *before) != 0;
    }
    supports wider = {n, NEW(a, int, n + 1), NEW(a, uint16_t, (size_t)(size + n) * n)};
    for (int i = 0; i < n; i++) {
        const int count = s->first[i + 1] - s->first[i];
        bool lacks = z.added[i] || z.budget < 0;
        for (int p = s->first[i]; p < s->first[i + 1]; p++)
            lacks &= z.last[p] >= 0;
        memcpy(wider.exponents + (size_t)wider.first[i] * n, supports_point(s, s->first[i]),
               (size_t)count * n * sizeof *s->exponents);
        wider.first[i + 1] = wider.first[i] + count + lacks;
    }
    arena_free(scratch);
    return wider;
}
