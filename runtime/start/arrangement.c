#include "runtime/start/arrangement.h"

#include "compiler/codegen/evaluate.h"
#include "runtime/device/engine.h"
#include "runtime/numeric/root_set.h"
#include "runtime/start/constants.h"
#include "runtime/start/orbits.h"

#include <stdatomic.h>
#include <string.h>

/* Finds the group on a few roots that include the whole orbit of the first. `members` gets each
 * element's image of that one. Elements come in the order of their words, which is the same for any
 * whole orbit. */
static arrangement arrangement_on(arena *a, const model *m, const start_set *few, int **members) {
    const symmetry_action moves = orbits_action(a, m, few);
    arrangement r = {orbits_group(a, &moves), NEW(a, int, few->count), 0};
    *members = NEW(a, int, few->count);
    if (r.group.order < 2 || r.group.order > LAYOUT_MOST_IMAGE_VALUES / m->unknown_count ||
        !orbits_members(*members, &moves, &r.group, 0))
        return (arrangement){0};
    const int *linkages = orbits_classes(a, &moves, false);
    bool *seen = NEW(a, bool, few->count), *leads = NEW(a, bool, r.group.order);
    for (int k = 0; k < r.group.order; k++) {
        leads[k] = !seen[linkages[(*members)[k]]];
        seen[linkages[(*members)[k]]] = true;
        if (leads[k])
            r.elements[r.linkages++] = k;
    }
    for (int k = 0, run = r.linkages; k < r.group.order; k++)
        if (!leads[k])
            r.elements[run++] = k;
    return r;
}

arrangement arrangement_of(arena *a, const model *m, const start_set *set, int orbits) {
    if (orbits <= 0 || set->count % orbits)
        return (arrangement){0};
    const size_t n = (size_t)m->unknown_count;
    const int order = set->count / orbits;
    const start_set first = {order, set->parameters, NEW(a, double complex, order *n)};
    for (size_t run = 0; run < (size_t)order; run++)
        memcpy(first.roots + run * n, set->roots + run * orbits * n, n * sizeof *set->roots);
    int *members;
    const arrangement r = arrangement_on(a, m, &first, &members);
    bool holds = r.group.order == order;
    for (int run = 0; holds && run < order; run++)
        holds = members[r.elements[run]] == run;
    return holds ? r : (arrangement){0};
}

/* ---- Arranging ---- */

typedef struct placing {
    const start_set *set;
    arrangement runs;
    int unknowns, orbits;
    const double *scales;
    const program *images;
    int *sources; /* [roots]: the root that goes to each place */
    atomic_bool failed;
} placing;

/* Paths start from the member that is smallest, relative to the unknowns' usual sizes. */
static const double complex *smallest_member(const placing *p, const double complex *members) {
    const double complex *smallest = members;
    double least = INFINITY;
    for (int k = 0; k < p->runs.group.order; k++, members += p->unknowns) {
        double size = 0;
        for (int i = 0; i < p->unknowns; i++)
            size += abs1(members[i]) / p->scales[i];
        smallest = size < least ? members : smallest;
        least = fmin(least, size);
    }
    return smallest;
}

/* The members were refined after they were worked out as images, so each is matched to the nearest
 * image, and the matches must be one to one. */
static bool place_orbit(const placing *p, int orbit, const double complex *images, bool *taken) {
    const int order = p->runs.group.order, n = p->unknowns;
    const double complex *members = p->set->roots + (size_t)orbit * order * n;
    memset(taken, 0, (size_t)order);
    for (int run = 0; run < order; run++) {
        const double complex *image = images + p->runs.elements[run] * n;
        int nearest = -1;
        double least = HARD_ROOT_MOST_MOVED;
        for (int k = 0; k < order; k++) {
            const double distance = relative_distance(members + k * n, image, p->scales, n);
            nearest = distance < least ? k : nearest;
            least = fmin(least, distance);
        }
        if (nearest < 0 || taken[nearest])
            return false;
        taken[nearest] = true;
        p->sources[run * p->orbits + orbit] = orbit * order + nearest;
    }
    return true;
}

static void place_orbits(arena *a, void *context, size_t task) {
    placing *p = context;
    const size_t room = (size_t)p->runs.group.order * p->unknowns;
    double complex *images = NEW(a, double complex, room);
    double complex *work = NEW(a, double complex, p->images->slot_count + 1);
    bool *taken = NEW(a, bool, p->runs.group.order);
    const int first = (int)task * LOOP_ENDS_PER_TASK;
    for (int k = first; k < p->orbits && k < first + LOOP_ENDS_PER_TASK; k++) {
        evaluate_double(p->images, images, smallest_member(p, p->set->roots + k * room),
                        p->set->parameters, NULL, work);
        if (!place_orbit(p, k, images, taken))
            p->failed = true;
    }
}

/* Cycle by cycle, which needs room for only one more root. */
static void permute(arena *a, start_set *set, size_t n, int *sources) {
    double complex *held = NEW(a, double complex, n);
    for (int first = 0; first < set->count; first++) {
        if (sources[first] == first)
            continue;
        memcpy(held, set->roots + first * n, n * sizeof *held);
        for (int place = first, from = -1; from != first; place = from) {
            from = sources[place];
            sources[place] = place;
            memcpy(set->roots + place * n, from == first ? held : set->roots + from * n,
                   n * sizeof *held);
        }
    }
}

bool arrange_orbits(arena *a, const model *m, start_set *set, int threads) {
    arena *scratch = arena_child(a);
    const int n = m->unknown_count;
    const start_set few = {(int)fmin(set->count, LAYOUT_MOST_IMAGE_VALUES / (double)n),
                           set->parameters, set->roots};
    int *members;
    placing p = {set, arrangement_on(scratch, m, &few, &members), .unknowns = n};
    const int order = p.runs.group.order;
    const bool whole = order && set->count % order == 0;
    if (whole) {
        const group_images images = group_images_compose(scratch, m, &p.runs.group);
        p.orbits = set->count / order;
        p.scales = usual_sizes(scratch, set->roots, set->count, n);
        p.images = group_images_program(scratch, &images, n);
        p.sources = NEW(scratch, int, set->count);
        parallel_for(scratch, threads,
                     (size_t)(p.orbits + LOOP_ENDS_PER_TASK - 1) / LOOP_ENDS_PER_TASK, place_orbits,
                     &p);
    }
    const bool placed = whole && !p.failed;
    if (placed)
        permute(scratch, set, (size_t)n, p.sources);
    arena_free(scratch);
    return placed;
}
