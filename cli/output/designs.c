/* Rows of designs: task, driver and defect, then the joints and the measures. */
#include "cli/output/designs.h"

#include "cli/output/decimal.h"
#include "cli/output/proofs.h"

#include <stdio.h>

enum { DEFECT_BYTES = 8 };

typedef struct designs_delivery {
    const designs_style *style;
    const lockstep_designs *designs;
    const lockstep_certificate *certificates;
    size_t columns, stride, driver_bytes;
} designs_delivery;

/* In .npy, room for the longest name, in whole words so that the numbers stay aligned. */
static size_t driver_bytes(const lockstep_system *system) {
    size_t longest = 1;
    for (int i = 0; i < lockstep_system_count(system, LOCKSTEP_DRIVERS); i++) {
        size_t length = strlen(lockstep_system_name(system, LOCKSTEP_DRIVERS, i));
        longest = length > longest ? length : longest;
    }
    return (longest + 7) / 8 * 8;
}

int designs_earlier_columns(const lockstep_system *system) {
    int count = 0;
    while (count < lockstep_design_columns(system) &&
           strcmp(lockstep_design_column(system, count), "clearance") != 0)
        count++;
    return count;
}

heading designs_heading(const designs_style *style) {
    heading h = {.format = style->format};
    char driver_type[32];
    snprintf(driver_type, sizeof driver_type, "|S%zu", driver_bytes(style->system));
    heading_add(&h, "task", "<i8");
    heading_add(&h, "driver", driver_type);
    heading_add(&h, "defect", "|S8");
    for (int i = 0; i < style->columns; i++)
        heading_add(&h, lockstep_design_column(style->system, i), "<f8");
    if (style->certified)
        heading_add_flag(&h, "certified");
    return h;
}

static void append_padded(buffer *to, const char *text, size_t bytes) {
    memcpy(memset(buffer_reserve(to, bytes), 0, bytes), text, strnlen(text, bytes));
    to->length += bytes;
}

static void append_design(const designs_delivery *d, buffer *to, size_t row) {
    const lockstep_designs *designs = d->designs;
    uint64_t task = tasks_number(d->style->tasks, designs->task[row]);
    const char *driver =
        lockstep_system_name(d->style->system, LOCKSTEP_DRIVERS, designs->driver[row]);
    const char *defect = lockstep_defect_name(designs->defect[row]);
    const double *values = designs->values + row * d->stride;
    const bool certified = d->style->certified && is_certified(d->certificates[row]);
    if (d->style->format == FORMAT_NPY) {
        buffer_append(to, &task, sizeof task);
        append_padded(to, driver, d->driver_bytes);
        append_padded(to, defect, DEFECT_BYTES);
        buffer_append(to, values, d->columns * sizeof *values);
        if (d->style->certified)
            buffer_append(to, (char[FLAG_BYTES]){certified}, FLAG_BYTES);
        return;
    }
    char *end = put_count(buffer_reserve(to, LOCKSTEP_NUMBER_BYTES), task);
    *end++ = ',';
    to->length = end - to->data;
    append_cell(to, driver);
    end = buffer_reserve(to, strlen(defect) + (d->columns + 1) * LOCKSTEP_NUMBER_BYTES);
    *end++ = ',';
    end = stpcpy(end, defect);
    for (size_t i = 0; i < d->columns; i++) {
        *end++ = ',';
        end = put_number(end, values[i]);
    }
    if (d->style->certified)
        end = stpcpy(end, certified ? ",1" : ",0");
    *end++ = '\n';
    to->length = end - to->data;
}

static uint64_t format_designs(const void *context, buffer *to, size_t first, size_t end) {
    for (size_t row = first; row < end; row++)
        append_design(context, to, row);
    return end - first;
}

uint64_t designs_write(const designs_style *style, const lockstep_designs *designs,
                       const lockstep_certificate *certificates,
                       void (*write)(const void *bytes, size_t length)) {
    designs_delivery d = {style,
                          designs,
                          certificates,
                          style->columns,
                          lockstep_design_columns(style->system),
                          driver_bytes(style->system)};
    return blocks_write(&(block_job){.items = designs->rows,
                                     .item_bytes = 20 * (d.columns + 1),
                                     .threads = style->threads,
                                     .context = &d,
                                     .format = format_designs,
                                     .write = write});
}
