/* A large search keeps its roots at one base point only, and sends them all round one fresh loop
 * after another. Each loop is also a sample: the share of its ends that were known already says how
 * many roots there are.
 *
 * Once loops bring few new roots, each of those is a straggler, and is sent round further loops by
 * itself. If one takes it to the bulk of the roots, it is a hard root of the same component, and
 * there may be more. If none does, it is a stray: a path has jumped to another component. Paths go
 * on jumping for ever, so strays are kept but do not prolong the search. */
#include "runtime/start/large_search.h"

#include "runtime/start/constants.h"
#include "runtime/start/loops.h"
#include "runtime/start/recapture.h"

typedef struct past_loop {
    int first;     /* the first orbit that it may have brought */
    double missed; /* the share of the known orbits that it did not lead to from another */
} past_loop;

typedef struct large_search {
    start_search *search;
    orbit_set *set;
    loop_tracker loops;
    bool scattered, forecast_told;
    bool unmixed;   /* samples that should have agreed did not */
    int step, idle; /* the place in LOOP_RADII, and the loops for which it is still kept */
    int past_count;
    past_loop *past;
    double moved;        /* the share of the orbits that a loop takes to others, on average */
    int late_loops;      /* in a row, that brought no more than stragglers */
    unseen_count unseen; /* in orbits */
    uint64_t sent, lost;
} large_search;

static int root_count_of(const large_search *l) {
    return l->set->fibre->roots->count;
}

static bool has_expected(const large_search *l) {
    return (uint64_t)root_count_of(l) == l->search->expected;
}

static int count_joined(const orbit_set *set, int first) {
    int count = 0;
    for (int k = first; k < set->count; k++)
        count += set->orbits[k].joined;
    return count;
}

/* The corners have about the modulus `radii[k % cycle]`. */
static loop_tally send_round(large_search *l, int corners, const double *radii, int cycle,
                             int first, bool unjoined) {
    start_search *s = l->search;
    const int m = s->programs->family->parameters;
    arena *scratch = arena_child(s->arena);
    double complex *points = NEW(scratch, double complex, (size_t)corners *m);
    for (int k = 0; k < corners; k++)
        search_draw_parameters(s, points + (size_t)k * m, radii[k % cycle]);
    const loop_tally tally = loops_send(&l->loops, &(loop_route){corners, points}, first, unjoined);
    arena_free(scratch);
    return tally;
}

/* ---- Stragglers ---- */

/* The loops that a root must go round, so that it is all but sure to be moved by one. */
static int loops_to_be_sure(double missed) {
    const double loops = log(ACCEPTED_MISS_CHANCE) / log(fmax(missed, LEAST_MISSED_SHARE));
    return loops > 0 && loops < LOOP_RADIUS_COUNT ? (int)ceil(loops) : LOOP_RADIUS_COUNT;
}

/* Decides on the orbits from `first` on. Returns false if they are too many to be stragglers, or
 * lead to too many. They then count as part of the bulk. */
static bool try_stragglers(large_search *l, int first, double radius, double missed) {
    orbit_set *set = l->set;
    const int most = (int)(STRAGGLER_SHARE * first),
              trials = loops_to_be_sure(missed) + MOST_CAPTURES - 1;
    for (int idle = 0; idle < trials && set->count - first <= most &&
                       count_joined(set, first) < set->count - first;) {
        const int before = set->count;
        send_round(l, LOOP_CORNERS, &radius, 1, first, true);
        idle = set->count > before ? 0 : idle + 1;
    }
    const bool few = set->count - first <= most;
    for (int k = first; k < set->count; k++) {
        set->orbits[k].straggler = few;
        set->orbits[k].joined |= !few;
    }
    return few;
}

/* ---- The estimate ---- */

static unseen_count unseen_by_frequencies(const orbit_set *set) {
    int caught[MOST_CAPTURES + 1] = {0};
    for (int k = 0; k < set->count; k++)
        caught[set->orbits[k].captures] += set->orbits[k].joined;
    return recapture_by_frequencies(caught[0] + caught[1], caught[2]);
}

/* The loops at the end that brought no joined orbit. `*chance` is that of their all missing a root
 * that is as easy to reach as most. */
static int quiet_loops(const large_search *l, double *chance) {
    int last = l->set->count - 1, count = 0;
    while (last >= 0 && !l->set->orbits[last].joined)
        last--;
    *chance = 1;
    for (int k = l->past_count - 1; k >= 0 && l->past[k].first > last; k--, count++)
        *chance *= fmax(l->past[k].missed, LEAST_MISSED_SHARE);
    return count;
}

/* A forecast, in which each loop takes the same share of the roots to random others. */
static double seconds_left(const large_search *l) {
    const double total = l->set->count + l->unseen.likely;
    double chance, sent = 0;
    const double moved = fmin(fmax(l->moved, LEAST_MISSED_SHARE), 1 - LEAST_MISSED_SHARE);
    double known = l->set->count;
    while (total - known > 1) {
        sent += known;
        known += moved * known * (1 - known / total);
    }
    const int closing = (l->scattered ? LOOP_RADIUS_COUNT : loops_to_be_sure(1 - moved)) +
                        (l->unseen.likely > 1 ? FORECAST_LATE_LOOPS : 0);
    if (!l->search->expected)
        sent += total * fmax(1, closing - quiet_loops(l, &chance));
    return (LOOP_CORNERS + 1) * sent * l->loops.path_seconds +
           l->unseen.likely * l->loops.orbit_seconds;
}

static void fill_report(const large_search *l) {
    const orbit_set *set = l->set;
    start_report *r = &l->search->report;
    r->roots = root_count_of(l);
    r->orbits = set->count;
    r->broken = set->broken->count;
    r->hard = r->strays = 0;
    for (int k = 0; k < set->count; k++) {
        const orbit *o = &set->orbits[k];
        const int size = (k + 1 < set->count ? o[1].first : r->roots) - o->first;
        *(o->joined ? &r->hard : &r->strays) += o->straggler ? size : 0;
    }
    const double seen = r->roots + r->broken;
    r->estimate = seen + set->order * round(l->unseen.likely);
    r->least = seen + set->order * floor(l->unseen.least);
    r->most = seen + set->order * ceil(l->unseen.most);
}

/* The first loops are too small to fill a GPU, and so say little of its speed. */
static void publish(large_search *l, const loop_tally *tally) {
    start_search *s = l->search;
    fill_report(l);
    lockstep_estimate e = report_estimate(&s->report, 0);
    e.paths += l->loops.paths;
    e.seconds = seconds_left(l);
    /* Loops that do not mix the roots sample only a part of them. */
    if (l->scattered || l->unmixed || l->moved < LEAST_MIXING)
        e.most = INFINITY;
    engine_set_estimate(s->engine, &e);
    l->loops.shown_total = (uint64_t)e.roots;
    if (l->forecast_told || s->sizing || !l->loops.path_seconds ||
        tally->recaptured < FORECAST_RECAPTURES ||
        (s->on_gpu && tally->sent < l->loops.edges->slice && 2 * tally->recaptured < tally->sent))
        return;
    l->forecast_told = true;
    engine_note(s->engine, false, "%s", notes_forecast(s->arena, &e, s->on_gpu));
}

/* ---- Loops ---- */

/* A size that has brought more than stragglers is kept for some loops. */
static void next_radius(large_search *l, bool brought) {
    l->idle = brought && l->scattered ? LOOP_TRIES_AT_RADIUS : l->idle - 1;
    if (l->idle <= 0 || LOOP_RADII[l->step] == 1) {
        l->step = (l->step + 1) % (l->scattered ? LOOP_RADIUS_COUNT : LOOP_NEAR_RADII);
        l->idle = 0;
    }
}

/* A triangle leaves a few roots beside their neighbours, which tend to be known too. That would
 * bias an estimate that rests on a small share of the roots, so loops are long while it does. */
static void take_loop(large_search *l) {
    orbit_set *set = l->set;
    const double radius = LOOP_RADII[l->step];
    const int first = set->count;
    const bool early = !l->search->sizing && l->unseen.likely > EARLY_UNSEEN * first;
    const int corners = early ? SIZING_CORNERS : LOOP_CORNERS;
    const loop_tally tally = send_round(l, corners, &radius, 1, 0, false);
    const double missed = 1 - (double)(tally.recaptured + tally.fresh) / fmax(1, tally.sent);
    l->moved += (1 - missed - l->moved) / (l->past_count + 1);
    *APPEND(l->search->arena, l->past, l->past_count) = (past_loop){first, missed};
    l->sent += radius == 1 ? (uint64_t)tally.sent * (corners + 1) : 0;
    l->lost += radius == 1 ? (uint64_t)tally.lost : 0;
    const bool late = try_stragglers(l, first, radius, missed);
    /* Far more roots than the estimate allowed show that the loops so far did not mix them. */
    l->scattered |= l->late_loops && count_joined(set, first) > SURPRISE * (l->unseen.most + 1);
    l->late_loops = late ? l->late_loops + 1 : 0;
    l->unseen = late ? unseen_by_frequencies(set)
                     : recapture_by_sample(tally.sent, tally.recaptured, tally.fresh);
    publish(l, &tally);
    next_radius(l, !late);
}

/* Returns the loops since the last joined orbit came, or 0 if the search did not stop for that. */
static int loop_until_quiet(large_search *l) {
    while (!has_expected(l)) {
        double chance;
        const int quiet = quiet_loops(l, &chance);
        const int factor =
            (uint64_t)root_count_of(l) < l->search->expected ? STAGNATION_SHORT_FACTOR : 1;
        const int least = factor * (l->scattered ? LOOP_RADIUS_COUNT : LOOP_NEAR_RADII);
        const bool sure = chance <= pow(ACCEPTED_MISS_CHANCE, factor) && l->unseen.most < 1;
        if (quiet >= least && (sure || quiet >= factor * LOOP_RADIUS_COUNT))
            return quiet;
        if (l->late_loops >= MOST_LATE_LOOPS + least)
            return 0;
        take_loop(l);
    }
    return 0;
}

/* Loops never leave a component, so first roots from a second draw are tried as stragglers. Returns
 * whether any is new. */
static bool second_draw_adds_roots(large_search *l) {
    start_search *s = l->search;
    const start_set drawn =
        first_roots_find(s->arena, s->engine, s->programs, l->set->fibre->parameters, 1);
    const int first = l->set->count;
    orbit_set_add(l->set, NEW(s->arena, int, drawn.count), drawn.roots, drawn.count);
    if (!try_stragglers(l, first, 1, 1 - l->moved)) {
        s->report.several_components = true;
        l->late_loops = 0;
    }
    return l->set->count > first;
}

static void find_all(large_search *l) {
    start_report *r = &l->search->report;
    r->stagnant_loops = loop_until_quiet(l);
    if ((uint64_t)root_count_of(l) > l->search->expected && second_draw_adds_roots(l))
        r->stagnant_loops = loop_until_quiet(l);
    if (has_expected(l))
        l->unseen = (unseen_count){0};
    r->unfinished = !r->stagnant_loops && !has_expected(l);
}

/* Whether a sample of all the known orbits should bring enough recaptures, and fill a GPU. */
static bool has_enough_marked(const large_search *l) {
    const double known = l->set->count;
    return l->late_loops || (known * known >= SIZING_RECAPTURES * (known + l->unseen.likely) &&
                             (!l->search->on_gpu || known >= l->loops.edges->slice));
}

/* Sends the latest orbits round one loop through the first `cycle` of LOOP_RADII, and returns the
 * estimate from that. l->unseen is only lessened by the orbits that it brings. */
static unseen_count take_sample(large_search *l, int corners, int cycle, double orbits) {
    const int marked = l->set->count, first = (int)fmax(0, marked - orbits);
    const loop_tally tally = send_round(l, corners, LOOP_RADII, cycle, first, false);
    for (int k = marked; k < l->set->count; k++)
        l->set->orbits[k].joined = true;
    const int brought = l->set->count - marked;
    l->unseen =
        (unseen_count){fmax(0, l->unseen.likely - brought), fmax(0, l->unseen.least - brought),
                       fmax(0, l->unseen.most - brought)};
    return recapture_by_sample(tally.sent + first, tally.recaptured, tally.fresh);
}

/* A loop that is too short to forget where each root began gives too low an estimate, and so does
 * one that passes by distant branch points. So ever longer loops through all sizes check it, and
 * replace it while they give more. Returns whether one agreed. */
static bool longer_loops_agree(large_search *l) {
    for (int corners = LOOP_RADIUS_COUNT; corners <= SIZING_MOST_CORNERS;
         corners *= SIZING_GROWTH) {
        const double orbits_a_recapture = 1 + l->unseen.likely / l->set->count;
        const unseen_count other =
            take_sample(l, corners, LOOP_RADIUS_COUNT, CHECKING_RECAPTURES * orbits_a_recapture);
        if (other.least <= l->unseen.likely)
            return true;
        l->unseen =
            take_sample(l, corners, LOOP_RADIUS_COUNT, SIZING_RECAPTURES * orbits_a_recapture);
    }
    return false;
}

/* First roots owe nothing to loops. Returns whether more of them are new than the estimate allows.
 */
static bool draw_belies_estimate(large_search *l) {
    start_search *s = l->search;
    const int known = l->set->count;
    const double share = known / (known + l->unseen.most);
    if (!recapture_too_few(0, FIRST_ROOTS_WANTED, share))
        return false;
    const start_set drawn =
        first_roots_find(s->arena, s->engine, s->programs, l->set->fibre->parameters, 1);
    int *numbers = NEW(s->arena, int, drawn.count), recaptured = 0;
    orbit_set_add(l->set, numbers, drawn.roots, drawn.count);
    for (int k = 0; k < drawn.count; k++)
        recaptured += numbers[k] >= 0 && numbers[k] < known;
    return recapture_too_few(recaptured, recaptured + l->set->count - known, share);
}

/* Triangles mark the roots, and one long loop takes the sample. */
static void find_size(large_search *l) {
    do
        take_loop(l);
    while (!has_enough_marked(l));
    const int corners = l->moved < GOOD_MIXING ? SLOW_MIXING_CORNERS : SIZING_CORNERS;
    l->unseen = take_sample(l, corners, LOOP_NEAR_RADII, l->set->count);
    const loop_tracker usual = l->loops;
    l->unmixed = !longer_loops_agree(l) || draw_belies_estimate(l);
    /* Paths at unusual sizes are slower than a search's. */
    l->loops.path_seconds = usual.path_seconds;
    l->loops.orbit_seconds = usual.orbit_seconds;
    publish(l, &(loop_tally){0});
}

fibre *large_search_run(start_search *s, const edge_tracker *edges, fibre *known, bool scattered) {
    large_search l = {s, orbit_set_create(s->arena, known), .scattered = scattered,
                      .unseen = {INFINITY, 0, INFINITY}};
    l.loops = loops_open(s->arena, edges, l.set);
    l.set->recogniser = recogniser_open(edges->arena, edges->tracker, l.set->fibre);
    (s->sizing ? find_size : find_all)(&l);
    fill_report(&l);
    start_report *r = &s->report;
    r->several_components |= r->strays > 0;
    r->monodromy_paths += l.loops.paths;
    r->loops += l.past_count;
    r->lost_percent = l.sent ? (int32_t)(100 * l.lost / l.sent) : 0;
    return l.set->fibre;
}
