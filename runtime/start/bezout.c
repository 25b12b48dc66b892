/* Counts by recursion over the equations, remembering each state's count in a hash table. A state
 * is the number of equations that each group still lacks, packed into one number in a mixed radix.
 */
#include "runtime/start/bezout.h"

#include "runtime/start/constants.h"
#include "support/random.h"

enum { FIRST_TABLE_SIZE = 64 }; /* any power of two */

typedef struct bezout_memo {
    uint64_t state; /* 0 for an empty slot */
    double ways;
} bezout_memo;

struct bezout {
    arena *arena;
    int unknowns, groups;
    const int *degrees;
    int *vacancies; /* [groups]: the equations that each has yet to be given */
    int *involving; /* [unknowns + 1][groups]: the equations from here on that involve the group */
    uint64_t *radix, full;
    bezout_memo *table;
    size_t size, used;
    double budget;
};

static bezout_memo *find(const bezout *b, uint64_t state) {
    size_t slot = random_mix(state) & (b->size - 1);
    while (b->table[slot].state && b->table[slot].state != state)
        slot = (slot + 1) & (b->size - 1);
    return &b->table[slot];
}

static void remember(bezout *b, uint64_t state, double ways) {
    if (2 * ++b->used > b->size) {
        const bezout_memo *old = b->table, *end = old + b->size;
        b->size *= 4;
        b->table = NEW(b->arena, bezout_memo, b->size);
        for (; old < end; old++)
            if (old->state)
                *find(b, old->state) = *old;
    }
    *find(b, state) = (bezout_memo){state, ways};
}

static double count_ways(bezout *b, int equation, uint64_t state) {
    if (!state)
        return 1;
    const bezout_memo *known = find(b, state);
    if (known->state || b->budget < 0)
        return known->ways;
    b->budget -= BEZOUT_STEPS_PER_GROUP * b->groups;
    for (int k = 0; k < b->groups; k++)
        if (b->vacancies[k] > b->involving[equation * b->groups + k])
            return 0;
    double ways = 0;
    for (int k = 0; k < b->groups; k++) {
        int degree = b->degrees[equation * b->groups + k];
        if (!degree || !b->vacancies[k])
            continue;
        b->vacancies[k]--;
        ways += degree * count_ways(b, equation + 1, state - b->radix[k]);
        b->vacancies[k]++;
    }
    remember(b, state, ways);
    return ways;
}

bezout *bezout_create(arena *a, int unknowns, int group_count, const int *groups,
                      const int *degrees, double *budget) {
    bezout *b = NEW(a, bezout, 1);
    *b = (bezout){.arena = a,
                  .unknowns = unknowns,
                  .groups = group_count,
                  .degrees = degrees,
                  .vacancies = NEW(a, int, group_count),
                  .involving = NEW(a, int, (unknowns + 1) * group_count),
                  .radix = NEW(a, uint64_t, group_count + 1),
                  .table = NEW(a, bezout_memo, FIRST_TABLE_SIZE),
                  .size = FIRST_TABLE_SIZE,
                  .budget = *budget};
    for (int v = 0; v < unknowns; v++)
        b->vacancies[groups[v]]++;
    for (int k = unknowns * group_count - 1; k >= 0; k--)
        b->involving[k] = b->involving[k + group_count] + (degrees[k] > 0);
    b->radix[0] = 1;
    for (int k = 0; k < group_count; k++)
        if (__builtin_mul_overflow(b->radix[k], b->vacancies[k] + 1U, &b->radix[k + 1]))
            return NULL;
    b->full = b->radix[group_count] - 1;
    count_ways(b, 0, b->full);
    *budget = b->budget;
    return b->budget < 0 ? NULL : b;
}

double bezout_number(const bezout *b) {
    return find(b, b->full)->ways;
}

void bezout_choice(const bezout *b, uint64_t index, int *group, int *root) {
    uint64_t state = b->full;
    for (int i = 0; i < b->unknowns; i++)
        for (int k = 0; k < b->groups; k++) {
            uint64_t degree = (uint64_t)b->degrees[i * b->groups + k];
            if (!degree || state % b->radix[k + 1] < b->radix[k])
                continue;
            uint64_t next = state - b->radix[k];
            uint64_t ways = degree * (next ? (uint64_t)find(b, next)->ways : 1);
            if (index < ways) {
                group[i] = k;
                root[i] = (int)(index % degree);
                index /= degree;
                state = next;
                break;
            }
            index -= ways;
        }
}
