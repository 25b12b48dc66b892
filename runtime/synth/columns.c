#include "runtime/synth/columns.h"

#include "compiler/linkage/linkage.h"
#include "runtime/kernels/linkage/synthesis.h"

#include <string.h>

static const char *const measure_names[MEASURE_COUNT] = {
    [MEASURE_TRANSMISSION] = "transmission", [MEASURE_STROKE] = "stroke",
    [MEASURE_DEAD_POINTS] = "dead_points",   [MEASURE_ERROR] = "error",
    [MEASURE_FOOTPRINT] = "footprint",       [MEASURE_LINK_RATIO] = "link_ratio",
    [MEASURE_SENSITIVITY] = "sensitivity",   [MEASURE_CLEARANCE] = "clearance",
};

int design_first_measure(const model *m) {
    int count = 0;
    for (int j = 0; j < m->linkage.joint_count; j++)
        count += 2 + joint_slides(&m->linkage, j);
    return count;
}

int design_column_count(const model *m) {
    const model_linkage *k = &m->linkage;
    return design_first_measure(m) + (k->place ? MEASURE_COUNT + k->measure_count : 0);
}

static bool is_among(const char *name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

const char *const *design_column_names(arena *a, const model *m) {
    const model_linkage *k = &m->linkage;
    const char **names = NEW(a, const char *, design_column_count(m)), **next = names;
    for (int i = 0; i < 2 * k->joint_count; i++)
        *next++ = arena_format(a, "%s_%c", k->joints[i / 2].name, "xy"[i % 2]);
    for (int j = 0; j < k->joint_count; j++)
        if (joint_slides(k, j))
            *next++ = arena_format(a, "%s_direction", k->joints[j].name);
    for (int i = 0; k->place && i < MEASURE_COUNT; i++)
        *next++ = measure_names[i];
    static const char *const labels[] = {"task", "driver", "defect", "certified"};
    for (const model_measure *own = k->measures; next < names + design_column_count(m); own++) {
        if (is_among(own->name, names, (size_t)(next - names)) ||
            is_among(own->name, labels, LENGTH(labels)))
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "%s: error: the designs have a column '%s' already; choose another name",
                       own->place, own->name);
        *next++ = own->name;
    }
    return names;
}

const char *defect_name(lockstep_defect defect) {
    static const char *const names[DEFECT_COUNT] = {[DEFECT_NONE] = "none",
                                                    [DEFECT_ORDER] = "order",
                                                    [DEFECT_BRANCH] = "branch",
                                                    [DEFECT_CIRCUIT] = "circuit",
                                                    [DEFECT_MARGINAL] = "marginal"};
    return (unsigned)defect < DEFECT_COUNT ? names[defect] : NULL;
}
