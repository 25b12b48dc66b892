/* The table of monomials, and their arithmetic on packed exponents. */
#include "compiler/count/ring.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_MONOMIALS = 128, EXPONENT_BITS = 16, MOST_EXPONENT = 0x7fff, PER_WORD = 4 };

static int word_of(const modular_ring *r, int variable) {
    return (r->variables - 1 - variable) / PER_WORD;
}

static int shift_of(const modular_ring *r, int variable) {
    return EXPONENT_BITS * (PER_WORD - 1 - (r->variables - 1 - variable) % PER_WORD);
}

int monomial_exponent(const modular_ring *r, monomial_id x, int variable) {
    return (int)(monomial_words(r, x)[word_of(r, variable)] >> shift_of(r, variable)) &
           MOST_EXPONENT;
}

static size_t first_slot(const modular_ring *r, uint64_t hash) {
    return (hash >> 32) & (2 * (size_t)r->capacity - 1);
}

static size_t next_slot(const modular_ring *r, size_t slot) {
    return (slot + 1) & (2 * (size_t)r->capacity - 1);
}

static void grow_tables(modular_ring *r) {
    size_t row = (size_t)r->words * sizeof(uint64_t), count = (size_t)r->count;
    r->capacity = count ? 2 * r->capacity : FIRST_MONOMIALS;
    meter_require(r->meter,
                  (size_t)r->capacity * (row + sizeof(monomial_record)) <= MOST_MONOMIAL_BYTES);
    meter_charge(r->meter, r->lookup_work * r->count);
    arena *tables = arena_child(r->meter->arena);
    monomial_record *records = NEW(tables, monomial_record, r->capacity);
    uint64_t *exponents = arena_alloc(tables, (size_t)r->capacity, row);
    if (count) {
        memcpy(records, r->records, count * sizeof *records);
        memcpy(exponents, r->exponents, count * row);
    }
    arena_free(r->tables);
    r->tables = tables;
    r->records = records;
    r->exponents = exponents;
    r->slots = NEW(tables, monomial_id, 2 * r->capacity);
    for (monomial_id x = 0; x < r->count; x++) {
        size_t slot = first_slot(r, records[x].hash);
        while (r->slots[slot])
            slot = next_slot(r, slot);
        r->slots[slot] = x + 1;
    }
}

/* A monomial is put together in the first free row of the table, and stays there if it is new. */
static uint64_t *draft(modular_ring *r) {
    return r->exponents + (size_t)r->count * (size_t)r->words;
}

/* Each variable has an equal share of the mask, and sets as many bits as its exponent. */
static monomial_id keep_draft(modular_ring *r, size_t slot, uint64_t hash) {
    monomial_id x = r->count++;
    monomial_record record = {.hash = hash};
    int share = r->variables > 32 ? 1 : r->variables > 1 ? 64 / r->variables : 32;
    for (int v = 0; v < r->variables; v++) {
        int exponent = monomial_exponent(r, x, v), bits = exponent < share ? exponent : share;
        record.degree += exponent;
        record.mask |= ((UINT64_C(1) << bits) - 1) << (v * share % 64);
    }
    r->records[x] = record;
    r->slots[slot] = x + 1;
    meter_charge(r->meter, WORK_EXPONENT * r->variables);
    if (r->count == r->capacity)
        grow_tables(r);
    return x;
}

static inline monomial_id find_draft(modular_ring *r, uint64_t hash) {
    const uint64_t *sought = draft(r);
    size_t slot = first_slot(r, hash);
    for (; r->slots[slot]; slot = next_slot(r, slot)) {
        monomial_id x = r->slots[slot] - 1;
        const uint64_t *words = monomial_words(r, x);
        uint64_t difference = 0;
        for (int i = 0; i < r->words; i++)
            difference |= words[i] ^ sought[i];
        if (!difference)
            return x;
    }
    return keep_draft(r, slot, hash);
}

modular_ring *ring_create(work_meter *w, prime_field k, int variables) {
    modular_ring *r = NEW(w->arena, modular_ring, 1);
    *r = (modular_ring){.meter = w,
                        .field = k,
                        .random = random_stream(0, "count"),
                        .variables = variables,
                        .words = (variables + PER_WORD - 1) / PER_WORD,
                        .weights = NEW(w->arena, uint64_t, variables)};
    r->lookup_work = WORK_LOOKUP + WORK_WORD * r->words;
    grow_tables(r);
    find_draft(r, 0);
    for (int v = 0; v < variables; v++) {
        r->weights[v] = random_bits(&r->random);
        draft(r)[word_of(r, v)] = UINT64_C(1) << shift_of(r, v);
        find_draft(r, r->weights[v]);
    }
    return r;
}

modular_polynomial ring_polynomial(modular_ring *r, int count) {
    r->stored_terms += count + 1;
    meter_require(r->meter, r->stored_terms <= MOST_STORED_TERMS);
    arena *a = r->meter->arena;
    return (modular_polynomial){count, NEW(a, monomial_id, count), NEW(a, residue, count)};
}

monomial_id monomial_product(modular_ring *r, monomial_id x, monomial_id y) {
    const uint64_t *left = monomial_words(r, x), *right = monomial_words(r, y);
    uint64_t *words = draft(r), all = 0;
    for (int i = 0; i < r->words; i++)
        all |= words[i] = left[i] + right[i];
    meter_require(r->meter, !(all & EXPONENT_GUARDS));
    return find_draft(r, r->records[x].hash + r->records[y].hash);
}

monomial_id monomial_quotient(modular_ring *r, monomial_id x, monomial_id divisor) {
    const uint64_t *left = monomial_words(r, x), *right = monomial_words(r, divisor);
    uint64_t *words = draft(r);
    for (int i = 0; i < r->words; i++)
        words[i] = left[i] - right[i];
    return find_draft(r, r->records[x].hash - r->records[divisor].hash);
}

/* It is x times the excess of y over x, in the exponents where the subtraction does not borrow. */
monomial_id monomial_lcm(modular_ring *r, monomial_id x, monomial_id y) {
    const uint64_t *left = monomial_words(r, x), *right = monomial_words(r, y);
    uint64_t *words = draft(r), hash = r->records[x].hash;
    for (int i = 0; i < r->words; i++) {
        uint64_t difference = (right[i] | EXPONENT_GUARDS) - left[i];
        uint64_t guards = difference & EXPONENT_GUARDS;
        uint64_t excess = difference & (guards - (guards >> (EXPONENT_BITS - 1)));
        words[i] = left[i] + excess;
        for (int v = r->variables - PER_WORD * (i + 1); excess; v++, excess >>= EXPONENT_BITS)
            if (excess & MOST_EXPONENT)
                hash += (excess & MOST_EXPONENT) * r->weights[v];
    }
    return find_draft(r, hash);
}

static int compare_descending(const void *left, const void *right, void *context) {
    const modular_ring *r = context;
    monomial_id x = *(const monomial_id *)left, y = *(const monomial_id *)right;
    if (monomial_degree(r, x) != monomial_degree(r, y))
        return monomial_degree(r, y) - monomial_degree(r, x);
    const uint64_t *u = monomial_words(r, x), *v = monomial_words(r, y);
    for (int i = 0; i < r->words; i++)
        if (u[i] != v[i])
            return u[i] < v[i] ? -1 : 1;
    return 0;
}

void monomials_sort(modular_ring *r, monomial_id *list, int count) {
    meter_charge_sort(r->meter, count);
    if (count > 1)
        qsort_r(list, (size_t)count, sizeof *list, compare_descending, r);
}
