#include "cli/report/rows.h"

void rows_add(kept_rows *kept, const lockstep_designs *designs, size_t row) {
    if (kept->count == kept->limit)
        return;
    kept->count++;
    buffer_append(&kept->task, designs->task + row, sizeof *designs->task);
    buffer_append(&kept->driver, designs->driver + row, 1);
    buffer_append(&kept->defect, designs->defect + row, 1);
    buffer_append(&kept->values, designs->values + row * kept->columns,
                  kept->columns * sizeof *designs->values);
}

void rows_add_all(kept_rows *kept, const lockstep_designs *designs) {
    for (size_t row = 0; row < designs->rows && kept->count < kept->limit; row++)
        rows_add(kept, designs, row);
}

lockstep_designs rows_view(const kept_rows *kept) {
    return (lockstep_designs){.rows = kept->count,
                              .task = (const uint64_t *)kept->task.data,
                              .driver = (const uint8_t *)kept->driver.data,
                              .defect = (const uint8_t *)kept->defect.data,
                              .values = (const double *)kept->values.data};
}

void rows_clear(kept_rows *kept) {
    release(kept->task.data);
    release(kept->driver.data);
    release(kept->defect.data);
    release(kept->values.data);
    *kept = (kept_rows){.columns = kept->columns, .limit = kept->limit};
}

typedef struct survey {
    kept_rows *kept;
    uint64_t next, end;
    bool sound;
    const lockstep_synthesis *job; /* the run's own, whose `read` needs its own context */
} survey;

static bool claim(void *context, uint64_t *first, uint64_t *count) {
    survey *s = context;
    if (s->next == s->end || s->kept->count == s->kept->limit)
        return false;
    *first = s->next;
    *count = *count < s->end - s->next ? *count : s->end - s->next;
    s->next += *count;
    return true;
}

static bool read_tasks(void *context, uint64_t first, uint64_t count, double *values) {
    const lockstep_synthesis *job = ((const survey *)context)->job;
    return job->read(job->context, first, count, values);
}

static bool deliver(void *context, const lockstep_designs *designs) {
    const survey *s = context;
    for (size_t row = 0; row < designs->rows; row++)
        if (!s->sound || designs->defect[row] == LOCKSTEP_DEFECT_NONE)
            rows_add(s->kept, designs, row);
    return !interrupted();
}

void rows_survey(kept_rows *kept, const session *s, lockstep_synthesis job, uint64_t tasks,
                 bool sound) {
    if (!tasks || kept->count == kept->limit)
        return;
    const lockstep_synthesis own = job;
    survey state = {.kept = kept, .end = tasks, .sound = sound, .job = &own};
    job.share = (lockstep_share){&state, claim};
    job.context = &state;
    job.read = job.read ? read_tasks : NULL;
    job.deliver = deliver;
    job.candidates = job.refine = false;
    lockstep_summary unused;
    lockstep_error error;
    session_mute(true);
    require(lockstep_synth(s->solver, &job, &unused, &error), &error);
    session_mute(false);
}
