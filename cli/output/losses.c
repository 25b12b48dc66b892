#include "cli/output/losses.h"

#include <math.h>
#include <string.h>

void losses_keep(loss_account *account, const lockstep_designs *designs,
                 const lockstep_tasks *tasks) {
    for (size_t i = 0; i < designs->miss_count; i++) {
        lockstep_miss miss = designs->misses[i];
        miss.task = tasks_number(tasks, miss.task) - 1;
        buffer_append(&account->misses, &miss, sizeof miss);
    }
}

static size_t miss_count(const loss_account *account) {
    return account->misses.length / sizeof(lockstep_miss);
}

void losses_describe(buffer *to, const loss_account *account, const lockstep_counts *counts) {
    char *text;
    lockstep_error error;
    require(lockstep_synth_explain(account->system, account->job, counts,
                                   (const lockstep_miss *)account->misses.data, miss_count(account),
                                   &text, &error),
            &error);
    buffer_print(to, "\n%s", text);
    lockstep_free(text);
}

static json_t *whole(uint64_t count) {
    return json_integer((json_int_t)count);
}

/* The labels of the job's constraints and then of the linkage's requirements, with null for those
 * that lose no rows. A label is as the user typed it, which JSON takes only if it is UTF-8. */
static json_t *constraint_labels(const loss_account *account) {
    json_t *labels = json_array();
    for (int i = 0; i < account->job->constraint_count; i++) {
        const lockstep_constraint *c = &account->job->constraints[i];
        const bool describes = c->rule == LOCKSTEP_LINK_WIDTH || c->rule == LOCKSTEP_OUTLINE;
        json_t *label = describes ? json_null() : json_string(c->label);
        json_array_append_new(labels, label ? label : json_sprintf("constraint %d", i + 1));
    }
    for (int i = 0; i < lockstep_system_count(account->system, LOCKSTEP_REQUIREMENTS); i++)
        json_array_append_new(
            labels, json_string(lockstep_system_name(account->system, LOCKSTEP_REQUIREMENTS, i)));
    return labels;
}

static json_t *constraint_entry(json_t *labels, size_t index, const char *key, json_t *value) {
    return json_pack("{sOso}", "constraint", json_array_get(labels, index), key, value);
}

static json_t *miss_entry(const lockstep_system *system, json_t *labels,
                          const lockstep_miss *miss) {
    json_t *row = json_object(), *broken = json_array();
    for (int i = 0; i < lockstep_design_columns(system); i++)
        json_object_set_new(row, lockstep_design_column(system, i),
                            isfinite(miss->values[i]) ? json_real(miss->values[i]) : json_null());
    for (size_t i = 0; i < json_array_size(labels); i++)
        if (miss->shortfalls[i] > 0)
            json_array_append_new(
                broken, constraint_entry(labels, i, "shortfall", json_real(miss->shortfalls[i])));
    return json_pack("{sosssssoso}", "task", whole(miss->task + 1), "driver",
                     lockstep_system_name(system, LOCKSTEP_DRIVERS, miss->driver), "defect",
                     lockstep_defect_name(miss->defect), "breaks", broken, "design", row);
}

void losses_add(json_t *summary, const loss_account *account, const lockstep_counts *counts) {
    const lockstep_losses *lost = &counts->losses;
    json_t *defects = json_object(), *constraints = json_array(), *misses = json_array();
    for (size_t i = 0; i < LENGTH(lost->defects); i++)
        json_object_set_new(defects, lockstep_defect_name((lockstep_defect)i),
                            whole(lost->defects[i]));
    json_t *labels = constraint_labels(account);
    for (size_t i = 0; i < json_array_size(labels); i++)
        if (!json_is_null(json_array_get(labels, i)))
            json_array_append_new(constraints,
                                  constraint_entry(labels, i, "rows", whole(lost->constraints[i])));
    for (size_t i = 0; i < miss_count(account); i++)
        json_array_append_new(misses, miss_entry(account->system, labels,
                                                 (const lockstep_miss *)account->misses.data + i));
    json_decref(labels);
    json_object_set_new(summary, "losses",
                        json_pack("{sososososososo}", "degenerate_tasks",
                                  whole(lost->degenerate_tasks), "failed_paths",
                                  whole(counts->failed), "not_physical", whole(lost->not_physical),
                                  "collapsed", whole(lost->collapsed), "defects", defects,
                                  "constraints", constraints, "kept", whole(lost->kept)));
    json_object_set_new(summary, "nearest_misses", misses);
}
