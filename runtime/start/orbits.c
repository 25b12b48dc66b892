#include "runtime/start/orbits.h"

#include "compiler/codegen/evaluate.h"
#include "runtime/numeric/root_set.h"
#include "support/partition.h"

symmetry_action orbits_action(arena *a, const model *m, const start_set *roots) {
    int n = m->unknown_count, count = roots->count;
    symmetry_action result = {m, count, NEW(a, int, (size_t)m->symmetry_count *count)};
    if (!m->symmetry_count)
        return result;
    arena *scratch = arena_child(a);
    root_set *t = root_set_create(scratch, n, usual_sizes(scratch, roots->roots, count, n));
    root_set_reserve(t, count);
    for (int k = 0; k < count; k++)
        root_set_add(t, roots->roots + (size_t)k * n, NULL);
    double complex *image = NEW(scratch, double complex, n);
    const program **programs = symmetry_programs(scratch, m);
    for (int s = 0; s < m->symmetry_count; s++) {
        const program *p = programs[s];
        double complex *work = NEW(scratch, double complex, p->slot_count + 1);
        for (int k = 0; k < count; k++) {
            evaluate_double(p, image, roots->roots + (size_t)k * n, roots->parameters, NULL, work);
            result.moves[(size_t)s * count + k] = root_set_find(t, image, NULL);
        }
    }
    arena_free(scratch);
    return result;
}

static int moved(const symmetry_action *moves, int symmetry, int root) {
    return moves->moves[(size_t)symmetry * moves->count + root];
}

int *orbits_classes(arena *a, const symmetry_action *moves, bool cognates) {
    int *classes = partition_create(a, moves->count);
    for (int s = 0; s < moves->model->symmetry_count; s++)
        for (int k = 0; k < moves->count && (cognates || !moves->model->symmetries[s].cognate); k++)
            if (moved(moves, s, k) >= 0)
                partition_join(classes, k, moved(moves, s, k));
    for (int k = 0; k < moves->count; k++)
        classes[k] = partition_least(classes, k);
    return classes;
}

group_words orbits_group(arena *a, const symmetry_action *moves) {
    group_words g = {1, NEW(a, int, moves->count), NEW(a, int, moves->count)};
    int *members = NEW(a, int, moves->count);
    bool *seen = NEW(a, bool, moves->count);
    seen[0] = true;
    for (int k = 0; k < g.order; k++)
        for (int s = 0; s < moves->model->symmetry_count; s++) {
            int image = moved(moves, s, members[k]);
            if (image < 0)
                return (group_words){0};
            if (seen[image])
                continue;
            seen[image] = true;
            g.parents[g.order] = k;
            g.generators[g.order] = s;
            members[g.order++] = image;
        }
    return g;
}

bool orbits_members(int *members, const symmetry_action *moves, const group_words *g, int root) {
    members[0] = root;
    for (int k = 1; k < g->order; k++) {
        members[k] = moved(moves, g->generators[k], members[g->parents[k]]);
        if (members[k] < 0)
            return false;
    }
    return true;
}
