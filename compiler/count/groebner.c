/* The loop of F4. Each turn takes the critical pairs of least degree, reduces their S-polynomials
 * in one matrix, and adds what is left to the basis. */
#include "compiler/count/groebner.h"

#include <limits.h>
#include <stdlib.h>

/* Two members of the basis, and the least common multiple of their leading monomials. */
typedef struct critical_pair {
    monomial_id lcm;
    int degree;
    int first, second;
} critical_pair;

typedef struct groebner_run {
    modular_ring *ring;
    int member_count;
    modular_polynomial *members; /* all that were ever in the basis */
    divisor_set basis;
    int pair_count, pair_room, candidate_room, divisor_room;
    critical_pair *pairs, *candidates;
} groebner_run;

static monomial_id lead_of(const groebner_run *g, int member) {
    return g->members[member].monomials[0];
}

/* ---- Gebauer and Moeller's criteria ---- */

/* The pair (f, g) follows from (f, h) and (g, h) if both have an lcm that properly divides its. */
static void drop_chained_pairs(groebner_run *g, monomial_id lead) {
    modular_ring *r = g->ring;
    int kept = 0, tested = 0;
    for (int i = 0; i < g->pair_count; i++) {
        critical_pair p = g->pairs[i];
        bool divides = monomial_divides(r, lead, p.lcm);
        tested += divides;
        if (!divides || monomial_lcm(r, lead, lead_of(g, p.first)) == p.lcm ||
            monomial_lcm(r, lead, lead_of(g, p.second)) == p.lcm)
            g->pairs[kept++] = p;
    }
    meter_charge(r->meter, 2 * (WORK_SCAN * g->pair_count + r->lookup_work * tested));
    g->pair_count = kept;
}

static void keep_pair(groebner_run *g, critical_pair p) {
    meter_require(g->ring->meter, g->pair_count < MOST_CRITICAL_PAIRS);
    if (g->pair_count == g->pair_room)
        APPEND(g->ring->meter->arena, g->pairs, g->pair_room);
    g->pairs[g->pair_count++] = p;
}

/* A new member's pairs, but for those with coprime leading monomials, whose S-polynomials reduce to
 * zero. In a minimal basis the lcm of such a pair divides no other, so nothing else needs them. */
static int list_candidates(groebner_run *g, int member) {
    modular_ring *r = g->ring;
    monomial_id lead = lead_of(g, member);
    int count = 0;
    while (g->candidate_room < g->basis.count)
        APPEND(r->meter->arena, g->candidates, g->candidate_room);
    for (int i = 0; i < g->basis.count; i++) {
        const struct divisor_entry *d = &g->basis.entries[i];
        if (!(d->mask & r->records[lead].mask))
            continue;
        monomial_id lcm = monomial_lcm(r, d->lead, lead);
        int degree = monomial_degree(r, lcm);
        if (degree < monomial_degree(r, d->lead) + monomial_degree(r, lead))
            g->candidates[count++] = (critical_pair){lcm, degree, d->number, member};
    }
    meter_charge(r->meter, 3 * WORK_SCAN * g->basis.count + 2 * r->lookup_work * count);
    return count;
}

/* Only the candidates with a minimal lcm are needed, and one for each such lcm. Each round takes
 * one of least degree, and strikes out its multiples. */
static void add_pairs(groebner_run *g, int member) {
    int count = list_candidates(g, member);
    critical_pair *candidates = g->candidates;
    while (count) {
        critical_pair least = candidates[0];
        meter_charge(g->ring->meter, 3 * WORK_SCAN * count);
        for (int i = 1; i < count; i++)
            least = candidates[i].degree < least.degree ? candidates[i] : least;
        int left = 0;
        for (int i = 0; i < count; i++)
            if (!monomial_divides(g->ring, least.lcm, candidates[i].lcm))
                candidates[left++] = candidates[i];
        count = left;
        keep_pair(g, least);
    }
}

/* No leading monomial of the basis may divide that of f. */
static void add_member(groebner_run *g, modular_polynomial f) {
    modular_ring *r = g->ring;
    int member = g->member_count, kept = 0;
    monomial_id lead = f.monomials[0];
    *APPEND(r->meter->arena, g->members, g->member_count) = f;
    drop_chained_pairs(g, lead);
    add_pairs(g, member);
    for (int i = 0; i < g->basis.count; i++)
        if (!monomial_divides(r, lead, g->basis.entries[i].lead))
            g->basis.entries[kept++] = g->basis.entries[i];
    if (kept == g->divisor_room)
        APPEND(r->meter->arena, g->basis.entries, g->divisor_room);
    g->basis.entries[kept] = (struct divisor_entry){r->records[lead].mask, lead, member, f};
    g->basis.count = kept + 1;
}

/* ---- One turn ---- */

/* The multiple of a member that leads with `lcm`. */
typedef struct pair_half {
    monomial_id lcm;
    int length, member;
} pair_half;

static int compare_halves(const void *left, const void *right) {
    const pair_half *x = left, *y = right;
    if (x->lcm != y->lcm)
        return x->lcm - y->lcm;
    return x->length != y->length ? x->length - y->length : x->member - y->member;
}

/* The shortest half with each lcm is the pivot, so reducing the others forms the S-polynomials. */
static void take_pairs(groebner_run *g, macaulay_matrix *m, int degree) {
    pair_half *halves = NULL;
    int count = 0, kept = 0;
    for (int i = 0; i < g->pair_count; i++) {
        critical_pair p = g->pairs[i];
        if (p.degree != degree) {
            g->pairs[kept++] = p;
            continue;
        }
        *APPEND(m->arena, halves, count) = (pair_half){p.lcm, g->members[p.first].count, p.first};
        *APPEND(m->arena, halves, count) = (pair_half){p.lcm, g->members[p.second].count, p.second};
    }
    g->pair_count = kept;
    if (!count)
        return;
    meter_charge_sort(g->ring->meter, count);
    qsort(halves, (size_t)count, sizeof *halves, compare_halves);
    for (int i = 0; i < count; i++) {
        pair_half h = halves[i];
        const modular_polynomial *f = &g->members[h.member];
        if (i == 0 || h.lcm != halves[i - 1].lcm)
            macaulay_add_pivot(m, h.lcm, f);
        else if (h.member != halves[i - 1].member)
            macaulay_add_row(m, monomial_quotient(g->ring, h.lcm, f->monomials[0]), f);
    }
}

static int degree_of(const modular_ring *r, const modular_polynomial *f) {
    int degree = 0;
    for (int i = 0; i < f->count; i++)
        if (monomial_degree(r, f->monomials[i]) > degree)
            degree = monomial_degree(r, f->monomials[i]);
    return degree;
}

divisor_set groebner_basis(modular_ring *r, const modular_polynomial *generators, int count) {
    groebner_run g = {.ring = r};
    int *waiting = NEW(r->meter->arena, int, count); /* each one's degree, until it is taken in */
    for (int i = 0; i < count; i++)
        waiting[i] = degree_of(r, &generators[i]);
    while (g.basis.count != 1 || g.basis.entries[0].lead != MONOMIAL_ONE) {
        int degree = INT_MAX, found;
        meter_charge(r->meter, 2 * WORK_SCAN * (count + g.pair_count));
        for (int i = 0; i < count; i++)
            degree = waiting[i] < degree ? waiting[i] : degree;
        for (int i = 0; i < g.pair_count; i++)
            degree = g.pairs[i].degree < degree ? g.pairs[i].degree : degree;
        if (degree == INT_MAX)
            break;
        macaulay_matrix *m = macaulay_create(r);
        for (int i = 0; i < count; i++)
            if (waiting[i] == degree) {
                macaulay_add_row(m, MONOMIAL_ONE, &generators[i]);
                waiting[i] = INT_MAX;
            }
        take_pairs(&g, m, degree);
        macaulay_close(m, &g.basis);
        const modular_polynomial *fresh = macaulay_eliminate(m, &found);
        for (int i = 0; i < found; i++)
            add_member(&g, fresh[i]);
        arena_free(m->arena);
    }
    return g.basis;
}

void groebner_reduce(modular_ring *r, divisor_set *basis) {
    macaulay_matrix *m = macaulay_create(r);
    for (int i = 0; i < basis->count; i++)
        macaulay_add_pivot(m, basis->entries[i].lead, &basis->entries[i].polynomial);
    macaulay_close(m, basis);
    for (int i = basis->count - 1; i >= 0; i--)
        basis->entries[i].polynomial = macaulay_reduced_pivot(m, i);
    arena_free(m->arena);
}
