#include "compiler/linkage/symmetry.h"

#include "support/random.h"

#include <string.h>

/* A key's weights are small integers, which are exact on every machine. */
enum { MAX_LABELLINGS = 64, LARGEST_WEIGHT = 4093 };

/* The images under a symmetry of expressions of `g`. */
static void apply(graph *g, node *results, const model *m, const model_symmetry *s,
                  const node *nodes, int count) {
    node *images = NEW(g->arena, node, m->unknown_count);
    graph_import(g, images, m->graph, s->images, m->unknown_count, NULL);
    graph_import(g, results, g, nodes, count, (const node *const[BANK_COUNT]){images});
}

/* The joints at the first position, and their images. */
static void apply_to_joints(graph *g, node *places, node *moved, const model *m,
                            const model_symmetry *s) {
    for (int j = 0; j < m->linkage.joint_count; j++)
        graph_import(g, &places[j], m->graph, m->linkage.joints[j].places, 1, NULL);
    apply(g, moved, m, s, places, m->linkage.joint_count);
}

static bool keeps_drivers(graph *g, const model *m, const model_symmetry *s) {
    const model_linkage *k = &m->linkage;
    node places[LINKAGE_MAX_JOINTS], moved[LINKAGE_MAX_JOINTS];
    apply_to_joints(g, places, moved, m, s);
    for (int d = 0; d < k->driver_count; d++) {
        bool kept = false;
        for (int other = 0; other < k->driver_count && !kept; other++)
            kept = graph_equal(g, moved[k->drivers[d]], places[k->drivers[other]]);
        if (!kept)
            return false;
    }
    return true;
}

labelling_keys linkage_labelling_keys(arena *a, const model *m, bool all) {
    graph *g = graph_create(a);
    labelling_keys result = {.keep_drivers = true, .order = 1};
    node keys[MAX_LABELLINGS] = {NODE_ZERO};
    random_state random = random_stream(0, "labellings");
    for (int i = 0; i < m->unknown_count; i++) {
        const node weight =
            graph_double(g, CMPLX((double)(random_bits(&random) % LARGEST_WEIGHT + 1),
                                  (double)(random_bits(&random) % LARGEST_WEIGHT + 1)));
        keys[0] = graph_add(g, keys[0], graph_mul(g, weight, graph_input(g, BANK_UNKNOWN, i)));
    }
    for (int s = 0; s < m->symmetry_count; s++)
        result.keep_drivers &= m->symmetries[s].cognate || keeps_drivers(g, m, &m->symmetries[s]);
    for (int k = 0; result.keep_drivers && k < result.order; k++)
        for (int s = 0; s < m->symmetry_count && result.order < MAX_LABELLINGS; s++) {
            if (m->symmetries[s].cognate)
                continue;
            apply(g, &keys[result.order], m, &m->symmetries[s], &keys[k], 1);
            int same = 0;
            while (!graph_equal(g, keys[same], keys[result.order]))
                same++;
            result.order += same == result.order;
        }
    result.keys = program_build(a, g, keys, all ? result.order : 1);
    return result;
}

/* The joint that each becomes under a symmetry. False if that does more than permute the pins. */
static bool permutation_of(graph *g, uint8_t *joints, const mechanism *k, const model_symmetry *s) {
    const int count = k->model->linkage.joint_count;
    node places[LINKAGE_MAX_JOINTS], moved[LINKAGE_MAX_JOINTS];
    apply_to_joints(g, places, moved, k->model, s);
    for (int j = 0; j < count; j++) {
        int same = graph_equal(g, moved[j], places[j]) ? j : 0;
        while (same < count && !graph_equal(g, moved[j], places[same]))
            same++;
        if (same == count || (same != j && (k->slider_of[j] >= 0 || k->slider_of[same] >= 0)))
            return false;
        joints[j] = (uint8_t)same;
    }
    return !s->cognate;
}

int linkage_permutations(arena *a, joint_permutation *group, const mechanism *k) {
    const int joints = k->model->linkage.joint_count;
    graph *g = graph_create(a);
    int count = 1;
    for (int j = 0; j < joints; j++)
        group[0][j] = (uint8_t)j;
    for (int n = 0; n < count; n++)
        for (int s = 0; s < k->model->symmetry_count && count < LINKAGE_MAX_PERMUTATIONS; s++) {
            joint_permutation generator;
            if (!permutation_of(g, generator, k, &k->model->symmetries[s]))
                continue;
            for (int j = 0; j < joints; j++)
                group[count][j] = group[n][generator[j]];
            int same = 0;
            while (memcmp(group[same], group[count], sizeof *group) != 0)
                same++;
            count += same == count;
        }
    return count;
}
