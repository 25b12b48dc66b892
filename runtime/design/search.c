/* Takes the tiers in turn, and makes one list of their designs. */
#include "runtime/design/search.h"

#include "runtime/design/constants.h"

#include <math.h>
#include <stdlib.h>

static int by_score(const void *first, const void *second) {
    const found_design *a = first, *b = second;
    const lockstep_topology *one = &a->contender->described, *other = &b->contender->described;
    if (a->score != b->score)
        return a->score < b->score ? -1 : 1;
    if (one->links != other->links)
        return one->links - other->links;
    if (one->sliders != other->sliders)
        return one->sliders - other->sliders;
    if (a->transmission != b->transmission)
        return a->transmission > b->transmission ? -1 : 1;
    return a->number - b->number;
}

/* Whether no design before it has as few links and nearly as good a transmission angle. */
static bool is_trade(const found_design *designs, int index, double degrees) {
    const found_design *own = &designs[index];
    for (const found_design *d = designs; d < own; d++)
        if (d->contender->described.links <= own->contender->described.links &&
            d->transmission > own->transmission - degrees)
            return false;
    return true;
}

/* Some of the rows go to designs that are worse than the rest, but simpler or sturdier. The best of
 * each smaller number of links comes first among those. */
static void choose_rows(arena *a, search_outcome *outcome, int top) {
    if (outcome->count)
        qsort(outcome->designs, (size_t)outcome->count, sizeof *outcome->designs, by_score);
    bool *listed = NEW(a, bool, outcome->count);
    int trades = 0, count = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 1; i < outcome->count && trades < top / ROWS_FOR_EACH_TRADE; i++)
            if (!listed[i] && is_trade(outcome->designs, i, pass ? TRADE_DEGREES / 2 : 90)) {
                listed[i] = true;
                trades++;
            }
    for (int i = 0, others = top - trades; i < outcome->count; i++)
        if (listed[i] || others-- > 0)
            outcome->designs[count++] = outcome->designs[i];
    outcome->count = count;
}

static search_tier tier_create(const search_tier *common, const contender *first, int left) {
    static const char *const numbers[] = {"four", "six", "eight", "ten", "twelve"};
    const int loops = first->mechanism->loop_count;
    search_tier t = *common;
    t.contenders = first;
    while (t.contender_count < left && first[t.contender_count].mechanism->loop_count == loops)
        t.contender_count++;
    t.name = arena_format(t.arena, "fitting %s-bars", numbers[loops - 1]);
    t.target = design_target_thin(t.arena, &t.request->target, THINNED_POSITIONS(loops));
    return t;
}

search_outcome design_search(arena *a, engine *e, const design_request *r, root_seeder *roots) {
    int count;
    const contender *contenders = contenders_list(a, r, &count);
    if (r->doubt)
        engine_note(e, true, "%s", r->doubt);
    for (const contender *c = contenders; c < contenders + count; c++)
        if (c->freed_count)
            engine_note(e, true,
                        "%s places %s, which the search is free to move. It holds only pins "
                        "between links that are placed at numbers, and the directions of sliders. "
                        "To confine another joint, use joint-in",
                        c->described.name, list_of_names(a, c->freed, c->freed_count));
    const search_tier common = {a, e, r, .fitter = fitter_create(a, e, r, contenders, count)};
    search_outcome outcome = {.device = fitter_device(common.fitter)};
    search_tier smaller = {0};
    for (int done = 0; done < count; done += smaller.contender_count) {
        search_tier t = tier_create(&common, contenders + done, count - done);
        tier_explore(&t, done ? &smaller : NULL, roots);
        tier_counts own = {t.contenders->described.links, t.contender_count, .seeds = t.seeds};
        tier_finish(&t, &outcome, &own);
        *APPEND(a, outcome.tiers, outcome.tier_count) = own;
        smaller = t;
    }
    choose_rows(a, &outcome, r->top);
    outcome.nearest = outcome.count ? NULL : outcome.nearest;
    return outcome;
}
