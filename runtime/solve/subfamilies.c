/* The sample is split into groups of rows that share a value, and those into smaller ones. Each
 * group spans a subspace, which is tried as a restriction of the smallest family around it that was
 * taken: an arm within all arms, and then its tool-down poses within that arm's. */
#include "runtime/solve/subfamilies.h"

#include "compiler/homotopy/subspace.h"
#include "runtime/job/constants.h"
#include "runtime/job/host.h"
#include "runtime/job/restricted.h"
#include "runtime/start/search.h"
#include "support/text.h"

#include <string.h>

/* A subspace that has been tried. A solver keeps these for its later calls. */
typedef struct known_subfamily {
    arena *arena; /* holds it and nothing else */
    struct known_subfamily *next;
    subspace space;
    uint64_t number, within; /* its own, and that of the family that it was tried in, or 0 */
    const struct known_subfamily *wider; /* that family, in a call that has chosen this one */
    bool always;
    solver_core solver;
    root_finder finder;
    stratum_list strata; /* none, unless it was taken */
} known_subfamily;

typedef struct subfamily_search {
    arena *arena;
    root_finder *finder;
    int parameters, trials;
    double weight; /* the instances that a row of the sample stands for */
    bool staged;
    subfamily_list chosen;
} subfamily_search;

/* ---- Trying one ---- */

/* For an overdetermined family with no start roots, whose special members may gain roots. The
 * search makes sure that those of the smaller family do not. */
static bool search_anew(solver_core *solver, solver_core *whole) {
    const double began = engine_clock();
    engine *quiet =
        engine_quiet(solver->call, solver->engine, engine_options(solver->engine)->threads);
    const generic_roots roots =
        start_roots(solver->arena, quiet, solver->model, solver->family, host_solve_ab_initio);
    solver->start_seconds = engine_clock() - began;
    solver->start = COPY(solver->arena, &roots, 1);
    return !roots.degenerate && !roots.missing && roots.set.count &&
           roots.set.count <= solver_start_plan(whole)->paths &&
           roots.basis != LOCKSTEP_BASIS_MONODROMY;
}

/* Constants are folded into kernels only if each step gains enough by it. */
static bool is_cheaper(solver_core *solver, solver_core *whole) {
    return job_work(solver_programs(solver), 1) <
           FOLDED_SHARE * job_work(solver_programs(whole), 1);
}

static stratum_list find_strata(known_subfamily *k, solver_core *whole, uint64_t instances) {
    solver_core *solver = &k->solver;
    const stratum_list none = {0}, regular = strata_of_regular(k->arena, &k->finder);
    const bool squared = solver_family(whole)->squared;
    /* What rounded numbers allow an overdetermined system depends on how they come into it. */
    if (squared && solver->model->rounded)
        return none;
    solver_family(solver);
    if (squared && !whole->layout)
        return k->space.relation_count && search_anew(solver, whole) && solver_layout(solver)
                   ? regular
                   : none;
    irregular_roots irregular;
    const restriction found = restricted_start(solver, whole, instances, k->always, &irregular);
    if (found == RESTRICTION_IRREGULAR)
        return squared ? none : strata_of_irregular(&k->finder, &irregular);
    return solver->start && solver_layout(solver) &&
                   (found == RESTRICTION_SPECIAL || is_cheaper(solver, whole))
               ? regular
               : none;
}

static void try_subspace(known_subfamily *k, solver_core *whole, uint64_t instances) {
    model *m = subspace_model(k->arena, whole->model, &k->space);
    k->solver = (solver_core){k->arena, arena_child(k->arena), m, .engine = whole->engine};
    k->finder.solver = &k->solver;
    k->strata = find_strata(k, whole, instances);
    m->whole = NULL; /* which may not be kept as long */
    arena_free(k->solver.call);
    k->solver.call = NULL;
}

/* Values that leave no family, as by making an equation vanish, are no fault of the batch. */
static void try_guarded(known_subfamily *k, solver_core *whole, uint64_t instances) {
    arena_guard guard;
    lockstep_error error;
    if (!ARENA_TRY(k->arena, &guard, &error)) {
        try_subspace(k, whole, instances);
        arena_done(k->arena);
    } else if (error.status == LOCKSTEP_CANCELLED || error.status == LOCKSTEP_NO_MEMORY) {
        arena_fail(whole->call, error.status, "%s", error.message);
    }
}

static void print_relations(text *t, const subspace *space, const model *m) {
    text_print(t, " with %d of the %d parameters %s (", space->relation_count, space->parameters,
               space->constant_count == space->relation_count ? "constant"
                                                              : "constant or dependent");
    for (int i = 0; i < space->relation_count && i <= NAMED_PARAMETERS; i++)
        text_print(t, "%s%s", i ? ", " : "",
                   i < NAMED_PARAMETERS ? m->parameters[space->relations[i].parameter].name
                                        : "...");
    text_print(t, ")");
}

static void tell(const subfamily_search *s, const known_subfamily *k) {
    text t = {.arena = s->arena};
    text_print(&t, "specialised to %sinstances", k->space.relation_count ? "" : "generic ");
    if (k->space.relation_count)
        print_relations(&t, &k->space, k->solver.model);
    text_print(&t, ": %s", k->solver.start->origin);
    const long singular = (long)k->strata.distinct - k->solver.start->set.count;
    if (singular > 0)
        text_print(&t, ", and %ld singular one%s by deflation", singular, singular == 1 ? "" : "s");
    if (k->strata.items[k->strata.count - 1].kind == LOCKSTEP_NONISOLATED)
        text_print(&t, ", and one sample of the nonisolated solutions");
    engine_note(k->solver.engine, false, "%s", t.data);
}

/* The list is kept with the latest first. */
static known_subfamily *examine(subfamily_search *s, known_subfamily *within, const subspace *space,
                                uint64_t instances, bool always) {
    solver_core *top = s->finder->solver, *whole = within ? &within->solver : top;
    const uint64_t number = within ? within->number : 0;
    known_subfamily **place = &s->finder->subfamilies, *k;
    while ((k = *place) &&
           !(k->within == number && k->always == always && subspace_equal(&k->space, space)))
        place = &k->next;
    if (k) {
        *place = k->next;
    } else {
        arena *own = arena_child(top->arena);
        k = NEW(own, known_subfamily, 1);
        *k = (known_subfamily){
            own,    NULL, subspace_copy(own, space), ++s->finder->subfamilies_tried,
            number, NULL, .always = always};
        whole->call = top->call;
        try_guarded(k, whole, instances);
        top->start_seconds += k->solver.start_seconds;
        if (k->strata.count)
            tell(s, k);
    }
    k->wider = within;
    k->next = s->finder->subfamilies;
    return s->finder->subfamilies = k;
}

static void forget_old(root_finder *finder) {
    known_subfamily **place = &finder->subfamilies;
    for (int kept = 0; *place && kept < KEPT_SUBFAMILIES; kept++)
        place = &(*place)->next;
    while (*place) {
        known_subfamily *old = *place;
        *place = old->next;
        arena_free(old->arena);
    }
}

/* ---- Groups of rows ---- */

/* Adding zero drops the sign of a zero, so that equal values have one hash. */
static uint64_t hash_of(double complex value) {
    const double parts[2] = {creal(value) + 0, cimag(value) + 0};
    uint64_t bits[2];
    memcpy(bits, parts, sizeof bits);
    return random_mix(bits[0] + random_mix(bits[1]));
}

/* The most rows that share a value of the parameter. Every call of a solver pays for this, and
 * sorting would take several times as long as hashing. */
static int commonest_value(const batch_sample *sample, int parameter, double complex *value) {
    enum { CELLS = 4 * SAMPLE_RUNS * SAMPLE_RUN_LENGTH };
    uint16_t counts[CELLS] = {0}, firsts[CELLS] = {0};
    int most = 0;
    for (int k = 0; k < sample->count; k++) {
        const double complex own = sample->rows[k][parameter];
        uint64_t cell = hash_of(own) % CELLS;
        while (counts[cell] && sample->rows[firsts[cell]][parameter] != own)
            cell = (cell + 1) % CELLS;
        firsts[cell] = counts[cell] ? firsts[cell] : (uint16_t)k;
        if (++counts[cell] > most)
            most = counts[cell], *value = own;
    }
    return most;
}

/* Takes out of `rest` the most rows that share a value, in a parameter that is not `constant`. */
static batch_sample take_group(const subfamily_search *s, batch_sample *rest,
                               const bool *constant) {
    double complex value = 0, own = 0;
    int most = 0, parameter = 0;
    for (int p = 0; p < s->parameters; p++) {
        const int count = constant[p] ? 0 : commonest_value(rest, p, &own);
        if (count > most)
            most = count, parameter = p, value = own;
    }
    if (most < LEAST_GROUP_ROWS || most * s->weight < SUBFAMILY_INSTANCES)
        return (batch_sample){0};
    batch_sample group = {0, NEW(s->arena, const double complex *, most)};
    int left = 0;
    for (int k = 0; k < rest->count; k++)
        if (rest->rows[k][parameter] == value)
            group.rows[group.count++] = rest->rows[k];
        else
            rest->rows[left++] = rest->rows[k];
    rest->count = left;
    return group;
}

/* Whether the batch is so large that it repays kernels of its own, were it only for the constants.
 */
static bool repays_folding(const subfamily_search *s, double instances) {
    solver_core *solver = s->finder->solver;
    if (!solver->layout)
        return false;
    const double work = job_work(solver_programs(solver), instances);
    if (work < FOLDING_CPU_WORK)
        return false;
    const bool gpu = device_kind_of(device_choose(s->arena, solver->engine, work, 1)) == DEVICE_GPU;
    return !gpu || (!s->staged && work >= FOLDING_GPU_WORK);
}

/* Smaller families are listed before those that hold them. */
static void explore(subfamily_search *s, known_subfamily *within, const batch_sample *sample,
                    bool is_all) {
    const subspace space = subspace_of_rows(s->arena, sample->rows, sample->count, s->parameters);
    bool *constant = NEW(s->arena, bool, s->parameters);
    for (int k = 0; k < space.constant_count; k++)
        constant[space.relations[k].parameter] = true;
    batch_sample rest = {sample->count, COPY(s->arena, sample->rows, sample->count)};
    batch_sample group = take_group(s, &rest, constant);
    /* A few stray rows do not make a family with the rest, which the next round has alone. */
    const bool strays = group.count > rest.count && rest.count * s->weight < SUBFAMILY_INSTANCES;
    const bool smaller = within ? space.relation_count > within->space.relation_count
                                : space.relation_count || s->finder->solver->start->degenerate;
    known_subfamily *own = NULL;
    if (!strays && smaller && s->trials > 0) {
        const double instances = sample->count * s->weight;
        s->trials--;
        own =
            examine(s, within, &space, (uint64_t)instances, is_all && repays_folding(s, instances));
        own = own->strata.count ? own : NULL;
    }
    /* The start roots of an irregular family do not lead to all the roots of a smaller one. */
    const bool divisible = !own || !own->strata.irregular;
    for (; divisible && group.count && s->trials > 0; group = take_group(s, &rest, constant))
        explore(s, own ? own : within, &group, is_all && strays);
    if (own)
        *APPEND(s->arena, s->chosen.items, s->chosen.count) =
            (subfamily){own, &own->solver, .strata = own->strata};
}

/* ---- The choice ---- */

bool subfamilies_wanted(const root_finder *finder, uint64_t instances) {
    const solver_core *solver = finder->solver;
    const lockstep_options *o = engine_options(solver->engine);
    return instances >= SUBFAMILY_INSTANCES && solver->model->parameter_count &&
           !solver->has_cubins && !solver->budget && !(o->disabled & LOCKSTEP_NO_SPECIALISING) &&
           !(o->disabled & LOCKSTEP_NO_EXCLUSIONS) && !o->steps && !o->corrections &&
           instance_policy_for(o->rounds).host;
}

/* A subfamily's equations take the relations of those around it for granted. */
static bool holds(const known_subfamily *k, const double complex *row) {
    while (k && subspace_contains(&k->space, row))
        k = k->wider;
    return !k;
}

int subfamily_of(const subfamily_list *list, const double complex *row) {
    int k = 0;
    while (!holds(list->items[k].known, row))
        k++;
    return k;
}

subfamily_list subfamilies_choose(root_finder *finder, const batch_sample *sample,
                                  uint64_t instances, bool staged) {
    solver_core *solver = finder->solver;
    subfamily_search s = {solver->call,
                          finder,
                          solver->model->parameter_count,
                          (int)fmin(MOST_SUBFAMILY_TRIALS, (double)instances / SUBFAMILY_INSTANCES),
                          (double)instances / fmax(1, sample->count),
                          .staged = staged};
    forget_old(finder);
    const layout *l = solver_layout(solver);
    if (sample->count && !(l && l->missing))
        explore(&s, NULL, sample, true);
    *APPEND(s.arena, s.chosen.items, s.chosen.count) =
        (subfamily){.solver = solver, .strata = strata_of_regular(s.arena, finder)};
    for (int k = 0; s.chosen.count > 1 && k < sample->count; k++) {
        batch_sample *own = &s.chosen.items[subfamily_of(&s.chosen, sample->rows[k])].sample;
        *APPEND(s.arena, own->rows, own->count) = sample->rows[k];
    }
    return s.chosen;
}
