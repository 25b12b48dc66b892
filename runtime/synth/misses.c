#include "runtime/synth/misses.h"

#include "runtime/kernels/lane/interpret.h"
#include "runtime/kernels/linkage/names.h"

#include "runtime/kernels/linkage/clearance.h"

miss_list *misses_create(arena *a, const constraint_table *table) {
    miss_list *list = NEW(a, miss_list, 1);
    list->table = table;
    for (int kind = 0; kind < MISS_KINDS; kind++)
        list->totals[kind] = INFINITY;
    return list;
}

static bool comes_before(const lockstep_miss *a, const lockstep_miss *b) {
    if (a->task != b->task)
        return a->task < b->task;
    for (int i = 0; i < LOCKSTEP_MOST_COLUMNS; i++)
        if (a->values[i] != b->values[i])
            return a->values[i] < b->values[i];
    return a->driver < b->driver;
}

void misses_offer(miss_list *list, const lockstep_miss *miss) {
    uint32_t broken = 0;
    for (int i = 0; i < list->table->count; i++)
        broken |= (uint32_t)(miss->shortfalls[i] > 0) << i;
    const int kind = __builtin_popcount(broken) == 1 ? __builtin_ctz(broken) : SEVERAL_BROKEN;
    const double total = total_shortfall(list->table, broken, miss->shortfalls),
                 known = list->totals[kind];
    if (!(total < known || (total == known && comes_before(miss, &list->misses[kind]))))
        return;
    list->totals[kind] = total;
    list->misses[kind] = *miss;
    list->changed |= 1ULL << kind;
}

void misses_export(arena *a, lockstep_designs *designs, const miss_list *list, uint64_t kinds) {
    int order[MISS_KINDS], count = 0;
    for (int kind = 0; kind < MISS_KINDS; kind++) {
        if (!(kinds >> kind & 1) || isinf(list->totals[kind]))
            continue;
        int at = count++;
        for (; at > 0 && list->totals[order[at - 1]] > list->totals[kind]; at--)
            order[at] = order[at - 1];
        order[at] = kind;
    }
    lockstep_miss *misses = NEW(a, lockstep_miss, count);
    for (int i = 0; i < count; i++)
        misses[i] = list->misses[order[i]];
    designs->misses = misses;
    designs->miss_count = (size_t)count;
}
