/* Tracks the cells' paths on the device, and pools their regular ends until there are as many as
 * the mixed volume.
 *
 * A path that fails, or shares its end with another, is tracked again with shorter steps. If roots
 * are still missing, another lifting leads to the same system by other paths. */
#include "runtime/polyhedral/random_system.h"

#include "runtime/numeric/root_set.h"
#include "runtime/polyhedral/cell_paths.h"
#include "runtime/polyhedral/constants.h"
#include "runtime/track/paths.h"
#include "runtime/track/policy.h"

#include <string.h>

typedef struct root_pool {
    engine *engine;
    const sparse_system *system;
    const family *family;
    paths *device;
    root_set *roots;
    int volume;
} root_pool;

/* The paths of one lifting. */
typedef struct lifted_paths {
    const double *lifting;
    cell_path *paths; /* [volume] */
    int *ends;        /* [volume]: among the roots, or -1 */
} lifted_paths;

/* Leaves out the points that are in no cell. The cells stay as they are, so the mixed volume does
 * too. `place` gets the new number of each point that is kept. */
static supports points_in_cells(arena *a, const supports *s, const mixed_cells *cells, int *place) {
    const int n = s->unknowns;
    bool *used = NEW(a, bool, supports_size(s));
    for (size_t c = 0; c < cells->count; c++)
        for (int k = 0; k < 2 * n; k++)
            used[cells->cells[c].pairs[k]] = true;
    supports kept = {n, NEW(a, int, n + 1), NEW(a, uint16_t, (size_t)supports_size(s) * n)};
    for (int i = 0, count = 0; i < n; kept.first[++i] = count)
        for (int p = s->first[i]; p < s->first[i + 1]; p++) {
            place[p] = used[p] ? count++ : -1;
            if (used[p])
                memcpy(kept.exponents + (size_t)place[p] * n, supports_point(s, p),
                       (size_t)n * sizeof *s->exponents);
        }
    return kept;
}

static mixed_cells renumbered(arena *a, const supports *s, const mixed_cells *cells,
                              const int *place) {
    mixed_cells copy = *cells;
    copy.lifting = NEW(a, double, supports_size(s));
    for (int p = 0; p < supports_size(s); p++)
        if (place[p] >= 0)
            copy.lifting[place[p]] = cells->lifting[p];
    copy.cells = COPY(a, cells->cells, cells->count);
    for (mixed_cell *c = copy.cells; c < copy.cells + copy.count; c++) {
        c->pairs = COPY(a, c->pairs, 2 * s->unknowns);
        for (int k = 0; k < 2 * s->unknowns; k++)
            c->pairs[k] = place[c->pairs[k]];
    }
    return copy;
}

typedef struct path_group {
    const root_pool *search;
    const lifted_paths *all;
    const int *chosen;
    int count;
    double complex *parameters; /* [count][the family's] */
} path_group;

static void write_parameters(arena *a, void *context, size_t task) {
    const path_group *g = context;
    const size_t row = (size_t)g->search->family->parameters;
    for (size_t k = task * CELL_PATHS_A_TASK;
         k < (size_t)g->count && k < (task + 1) * CELL_PATHS_A_TASK; k++)
        cell_path_parameters(a, g->parameters + k * row, g->search->system, g->all->lifting,
                             g->all->paths[g->chosen[k]]);
}

static void track_group(arena *a, root_pool *s, lifted_paths *all, const int *chosen, int count) {
    const size_t n = (size_t)s->family->unknowns, row = (size_t)s->family->parameters;
    path_group g = {s, all, chosen, count, NEW(a, double complex, count *row)};
    parallel_for(a, engine_options(s->engine)->threads,
                 (size_t)(count + CELL_PATHS_A_TASK - 1) / CELL_PATHS_A_TASK, write_parameters, &g);
    const start_set start = {1, NEW(a, double complex, row), NEW(a, double complex, n)};
    start.parameters[POLYHEDRAL_Q] = 1;
    for (size_t v = 0; v < n; v++)
        start.roots[v] = 1;
    double complex *ends = NEW(a, double complex, count *n);
    uint8_t *statuses = NEW(a, uint8_t, count);
    paths_track(s->device, ends, statuses, &start, g.parameters, count);
    for (size_t k = 0; k < (size_t)count; k++) {
        for (size_t v = 0; v < n; v++)
            ends[k * n + v] *= g.parameters[k * row + POLYHEDRAL_START_ROOT + v];
        all->ends[chosen[k]] =
            statuses[k] == PATH_REGULAR ? root_set_insert(s->roots, ends + k * n) : -1;
    }
}

/* Lists the paths that have no root to themselves, and returns how many they are. */
static int list_suspects(arena *a, const root_pool *s, const lifted_paths *all, int *chosen) {
    int count = 0, *arrivals = NEW(a, int, s->roots->count + 1) + 1;
    for (int k = 0; k < s->volume; k++)
        arrivals[all->ends[k]]++;
    for (int k = 0; k < s->volume; k++)
        if (all->ends[k] < 0 || arrivals[all->ends[k]] > 1)
            chosen[count++] = k;
    return count;
}

static void track_lifting(arena *a, root_pool *s, const mixed_cells *cells) {
    lifted_paths all = {cells->lifting, NEW(a, cell_path, s->volume), NEW(a, int, s->volume)};
    for (size_t c = 0, k = 0; c < cells->count; c++)
        for (int64_t root = 0; root < cells->cells[c].volume; root++, k++) {
            all.paths[k] = (cell_path){&cells->cells[c], root};
            all.ends[k] = -1;
        }
    const int most = POLYHEDRAL_BATCH_VALUES / s->family->parameters + 1;
    int *chosen = NEW(a, int, s->volume);
    for (int pass = 0; pass < POLYHEDRAL_PASSES && s->roots->count < s->volume; pass++) {
        paths_begin_at(s->device, pass < ATTEMPT_PIVOTING ? (path_attempt)pass : ATTEMPT_PIVOTING);
        const int count = list_suspects(a, s, &all, chosen);
        for (int done = 0; done < count; done += most) {
            engine_progress(a, s->engine, "start system", (uint64_t)s->roots->count,
                            (uint64_t)s->volume);
            arena *scratch = arena_child(a);
            track_group(scratch, s, &all, chosen + done, count - done < most ? count - done : most);
            arena_free(scratch);
        }
    }
}

random_system random_system_solve(arena *a, engine *e, const supports *s, const mixed_cells *cells,
                                  random_state *r) {
    arena *scratch = arena_child(a);
    const int n = s->unknowns;
    int *place = NEW(scratch, int, supports_size(s));
    sparse_system system = {points_in_cells(a, s, cells, place), NULL};
    system.coefficients = NEW(a, double complex, supports_size(&system.supports));
    for (int p = 0; p < supports_size(&system.supports); p++)
        system.coefficients[p] = random_phase(r);
    double *scales = NEW(scratch, double, n);
    for (int v = 0; v < n; v++)
        scales[v] = POLYHEDRAL_SCALE;
    const paths_plan plan = {.family = polyhedral_family(scratch, &system),
                             .scales = scales,
                             .paths = cells->volume,
                             .disabled = LOCKSTEP_NO_FACTORING | LOCKSTEP_NO_SINGLE,
                             .one_off = true};
    root_pool search = {e,
                        &system,
                        plan.family,
                        paths_open(scratch, e, &plan),
                        root_set_create(scratch, n, scales),
                        (int)cells->volume};
    const cells_request again = {INFINITY, INFINITY, .engine = e};
    for (int k = 0; k < POLYHEDRAL_LIFTINGS && search.roots->count < search.volume; k++) {
        arena *own = arena_child(scratch);
        const mixed_cells lifted = k ? mixed_cells_find(own, &system.supports, &again, r)
                                     : renumbered(own, s, cells, place);
        if (lifted.outcome == CELLS_FOUND)
            track_lifting(own, &search, &lifted);
        arena_free(own);
    }
    /* More roots than the volume would mean that copies of one were not recognised. */
    const int count = search.roots->count <= search.volume ? search.roots->count : 0;
    const random_system result = {system, count,
                                  count ? COPY(a, search.roots->points, (size_t)count * n) : NULL};
    arena_free(scratch);
    return result;
}
