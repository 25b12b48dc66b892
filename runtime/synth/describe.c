/* What callers can ask about a problem's task, its linkage and its designs. */
#include "compiler/linkage/task.h"
#include "runtime/api/system.h"
#include "runtime/kernels/linkage/synthesis.h"

static const char *const measure_names[MEASURE_COUNT] = {
    [MEASURE_TRANSMISSION] = "transmission", [MEASURE_STROKE] = "stroke",
    [MEASURE_DEAD_POINTS] = "dead_points",   [MEASURE_ERROR] = "error",
    [MEASURE_FOOTPRINT] = "footprint",       [MEASURE_LINK_RATIO] = "link_ratio",
    [MEASURE_SENSITIVITY] = "sensitivity",
};

static void add_column(lockstep_system *system, const char *stem, const char *suffix) {
    *APPEND(system->arena, system->design_columns, system->design_column_count) =
        arena_format(system->arena, "%s%s", stem, suffix);
}

void synth_describe_system(lockstep_system *system) {
    const model_linkage *k = &system->model->linkage;
    if (system->model->task.positions > 0)
        system->task = task_traits_of(system->arena, system->model);
    for (int j = 0; j < k->joint_count; j++) {
        add_column(system, k->joints[j].name, "_x");
        add_column(system, k->joints[j].name, "_y");
    }
    for (int j = 0; j < k->joint_count; j++)
        if (lockstep_system_slides(system, j))
            add_column(system, k->joints[j].name, "_direction");
    for (int i = 0; k->place && i < MEASURE_COUNT; i++)
        add_column(system, measure_names[i], "");
}

bool lockstep_system_reads(const lockstep_system *system, int position, int column) {
    const model *m = system->model;
    return position >= 0 && position < m->task.positions && column < m->task.column_count &&
           task_reads(m, system->task, position, column);
}

bool lockstep_system_angular(const lockstep_system *system, int column) {
    return column >= 0 && column < system->model->task.column_count &&
           system->task->angular[column];
}

bool lockstep_system_link(const lockstep_system *system, int index, lockstep_link *link) {
    const model_linkage *k = &system->model->linkage;
    if (index < 0 || index >= k->link_count)
        return false;
    const model_link *own = &k->links[index];
    *link = (lockstep_link){own->joint_count, own->joints, own->carries_task, own->column};
    return true;
}

bool lockstep_system_slides(const lockstep_system *system, int joint) {
    const model_linkage *k = &system->model->linkage;
    return joint >= 0 && joint < k->joint_count && k->joints[joint].direction != NODE_NONE;
}

int lockstep_design_columns(const lockstep_system *system) {
    return system->design_column_count;
}

const char *lockstep_design_column(const lockstep_system *system, int column) {
    const bool exists = column >= 0 && column < system->design_column_count;
    return exists ? system->design_columns[column] : NULL;
}

const char *lockstep_defect_name(lockstep_defect defect) {
    static const char *const names[DEFECT_COUNT] = {"none", "order", "branch", "circuit",
                                                    "marginal"};
    return (unsigned)defect < DEFECT_COUNT ? names[defect] : NULL;
}
