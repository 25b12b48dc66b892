/* --save-params and --save-tasks. */
#include "cli/output/inputs.h"

#include "cli/output/columns.h"
#include "cli/output/decimal.h"
#include "cli/output/file.h"
#include "cli/output/progress.h"

#include <math.h>

enum { BLOCK_VALUES = 1 << 16 };

static void append_numbers(buffer *to, const double *values, size_t count) {
    char *end = buffer_reserve(to, count * (LOCKSTEP_NUMBER_BYTES + 1));
    for (size_t i = 0; i < count; i++) {
        *end++ = ',';
        if (!isnan(values[i])) /* a cell that the problem does not read */
            end = put_number(end, values[i]);
    }
    to->length = end - to->data;
}

static void append_whole(buffer *to, uint64_t number) {
    char *end = put_count(buffer_reserve(to, LOCKSTEP_NUMBER_BYTES), number);
    to->length = end - to->data;
}

static void open_table(output *out, const char *path, heading *h, uint64_t rows) {
    output_open(out, path);
    heading_print(h, &out->bytes.pending, rows);
    release(h->columns.data);
}

void parameters_save(const instance_sweep *s, const char *path) {
    heading h = {.format = format_for(-1, path)};
    bool numbered = true; /* unless a parameter has taken the name */
    for (int i = 0; i < s->parameter_count; i++)
        numbered &=
            h.format == FORMAT_CSV ||
            strcmp(lockstep_system_name(s->system, LOCKSTEP_PARAMETERS, i), "instance") != 0;
    if (numbered)
        heading_add(&h, "instance", "<i8");
    for (int i = 0; i < s->parameter_count; i++)
        heading_add(&h, lockstep_system_name(s->system, LOCKSTEP_PARAMETERS, i), "<c16");
    output out;
    open_table(&out, path, &h, s->count);
    size_t width = s->parameter_count, most = BLOCK_VALUES / (width + 1) + 1;
    lockstep_complex *values = allocate(most, width * sizeof *values);
    buffer *text = &out.bytes.pending;
    for (uint64_t first = 0; first < s->count; first += most) {
        uint64_t count = s->count - first < most ? s->count - first : most;
        sweep_values(s, first, count, values);
        for (uint64_t i = 0, number = first + 1; i < count; i++, number++) {
            if (h.format == FORMAT_NPY) {
                buffer_append(text, &number, numbered ? sizeof number : 0);
                buffer_append(text, values + i * width, width * sizeof *values);
            } else {
                append_whole(text, number);
                append_numbers(text, (const double *)(values + i * width), 2 * width);
                buffer_append(text, "\n", 1);
            }
        }
        store_flush(&out.bytes);
        progress_show("saving parameters", first + count, s->count);
    }
    release(values);
    output_close(&out);
}

static void append_task(buffer *to, uint64_t number, const double *values, int positions,
                        size_t columns, size_t givens) {
    for (int position = 0; position < positions; position++) {
        append_whole(to, number);
        append_numbers(to, values + position * columns, columns);
        append_numbers(to, values + positions * columns, givens);
        buffer_append(to, "\n", 1);
    }
}

static size_t add_columns(heading *h, const lockstep_system *system, lockstep_names list) {
    for (int i = 0; i < lockstep_system_count(system, list); i++)
        heading_add(h, lockstep_system_name(system, list, i), "<f8");
    return lockstep_system_count(system, list);
}

void tasks_save(const session *s, const lockstep_tasks *tasks, const lockstep_synthesis *job,
                uint64_t count, const char *path) {
    heading h = {.format = FORMAT_CSV};
    heading_add(&h, "task", "<i8");
    const size_t columns = add_columns(&h, s->system, LOCKSTEP_TASK_COLUMNS);
    const size_t givens = add_columns(&h, s->system, LOCKSTEP_GIVENS);
    output out;
    open_table(&out, path, &h, 0);
    const size_t width = job->positions * columns + givens, most = BLOCK_VALUES / width + 1;
    double *values = allocate(most, width * sizeof *values);
    for (uint64_t first = 0; first < count; first += most) {
        uint64_t block = count - first < most ? count - first : most;
        lockstep_error error;
        require(job->nominal ? lockstep_draw_tasks(s->solver, job, first, block, values, &error)
                             : lockstep_tasks_values(tasks, first, block, values, &error),
                &error);
        for (uint64_t i = 0; i < block; i++)
            append_task(&out.bytes.pending, tasks_number(tasks, first + i), values + i * width,
                        job->positions, columns, givens);
        store_flush(&out.bytes);
        progress_show("saving tasks", first + block, count);
    }
    release(values);
    output_close(&out);
}
