#include "cli/output/losses.h"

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

/* A label is as the user typed it, which JSON takes only if it is UTF-8. */
static json_t *constraint_entry(const loss_account *account, int index, const char *key,
                                json_t *value) {
    json_t *label = json_string(account->job->constraints[index].label);
    return json_pack("{soso}", "constraint",
                     label ? label : json_sprintf("constraint %d", index + 1), key, value);
}

static json_t *miss_entry(const loss_account *account, const lockstep_miss *miss) {
    const lockstep_system *system = account->system;
    json_t *row = json_object(), *broken = json_array();
    for (int i = 0; i < lockstep_design_columns(system); i++)
        json_object_set_new(row, lockstep_design_column(system, i), json_real(miss->values[i]));
    for (int i = 0; i < account->job->constraint_count; i++)
        if (miss->shortfalls[i] > 0)
            json_array_append_new(
                broken, constraint_entry(account, i, "shortfall", json_real(miss->shortfalls[i])));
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
    for (int i = 0; i < account->job->constraint_count; i++)
        json_array_append_new(constraints,
                              constraint_entry(account, i, "rows", whole(lost->constraints[i])));
    for (size_t i = 0; i < miss_count(account); i++)
        json_array_append_new(misses,
                              miss_entry(account, (const lockstep_miss *)account->misses.data + i));
    json_object_set_new(summary, "losses",
                        json_pack("{sososososososo}", "degenerate_tasks",
                                  whole(lost->degenerate_tasks), "failed_paths",
                                  whole(counts->failed), "not_physical", whole(lost->not_physical),
                                  "collapsed", whole(lost->collapsed), "defects", defects,
                                  "constraints", constraints, "kept", whole(lost->kept)));
    json_object_set_new(summary, "nearest_misses", misses);
}
