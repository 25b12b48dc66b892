/* Parameter files, CSV or .npy. A file is checked whole before any solving, and its values are kept
 * in a store, from which any range can be read. */
#include "cli/input/parameters.h"

#include "cli/input/npy.h"

#include <inttypes.h>

/* Each parameter has three columns: k, k_re and k_im. */
enum { WHOLE, REAL, IMAGINARY, FORMS };

static column *make_columns(const sweep *s) {
    column *columns = allocate(s->parameter_count, FORMS * sizeof *columns);
    for (int i = 0; i < s->parameter_count; i++) {
        columns[FORMS * i + WHOLE] = column_make(s->names[i], NULL, NULL);
        columns[FORMS * i + REAL] = column_make(s->names[i], "re", NULL);
        columns[FORMS * i + IMAGINARY] = column_make(s->names[i], "im", NULL);
    }
    return columns;
}

static bool is_on_command_line(const sweep *s, int parameter) {
    for (int i = 0; i < s->axis_count; i++)
        if (s->axes[i].parameter == parameter)
            return true;
    return false;
}

/* Lists the parameters to be read, which may leave out the conjugates of planar ones. */
static void list_parameters(sweep *s, bool with_conjugates) {
    s->read_count = 0;
    for (int i = 0; i < s->parameter_count; i++)
        if (!is_on_command_line(s, i) && (with_conjugates || s->conjugate_of[i] < 0))
            s->read[s->read_count++] = i;
}

/* Lists those that have columns. Returns the name of a column that is needed and missing, or NULL.
 */
static const char *check_columns(sweep *s, const column *columns, const char *file) {
    s->read_count = 0;
    for (int i = 0; i < s->parameter_count; i++) {
        const column *c = &columns[FORMS * i];
        bool whole = c[WHOLE].cell != NO_CELL, real = c[REAL].cell != NO_CELL,
             imaginary = c[IMAGINARY].cell != NO_CELL;
        if (is_on_command_line(s, i) && (whole || real || imaginary))
            refuse("%s is given both in %s and on the command line", s->names[i], file);
        if (whole && (real || imaginary))
            refuse("%s has columns for both %s and %s. Keep one form", file, c[WHOLE].name,
                   c[real ? REAL : IMAGINARY].name);
        if (real != imaginary)
            return c[real ? IMAGINARY : REAL].name;
        if (whole || real)
            s->read[s->read_count++] = i;
        else if (s->conjugate_of[i] < 0 && !is_on_command_line(s, i))
            return s->names[i];
    }
    return NULL;
}

/* This and read_array return the number of rows. */
static uint64_t read_text(sweep *s, source *file, column *columns, decimal_mark mark) {
    table t;
    table_open(&t, file, columns, FORMS * s->parameter_count, s->read_count, mark);
    const char *missing = check_columns(s, columns, file->name);
    if (missing)
        table_lacks(&t, missing,
                    "The header must name each parameter k, or the pair k_re and k_im");
    table_note_unused(&t);
    while (table_next(&t)) {
        for (int i = 0; i < s->read_count; i++) {
            const column *c = &columns[FORMS * s->read[i]];
            lockstep_complex value;
            if (c->cell != NO_CELL) {
                value = table_complex(&t, c);
            } else {
                value.re = table_real(&t, c + REAL);
                value.im = table_real(&t, c + IMAGINARY);
            }
            store_append(&s->rows, &value, sizeof value);
        }
    }
    table_close(&t);
    return t.rows;
}

static void match_fields(sweep *s, const npy_file *f, column *columns) {
    char **names = allocate(f->field_count, sizeof *names);
    for (size_t i = 0; i < f->field_count; i++)
        names[i] = f->fields[i].name;
    header_match(columns, FORMS * s->parameter_count, names, f->field_count);
    release(names);
    for (int i = 0; i < FORMS * s->parameter_count; i++)
        if (columns[i].rival != NO_CELL)
            refuse("%s: it is unclear which field is %s. Spell it exactly", f->source->name,
                   columns[i].name);
    const char *missing = check_columns(s, columns, f->source->name);
    if (missing)
        refuse("%s has no field %s", f->source->name, missing);
}

/* A plain array's columns are the parameters in their declared order. */
static void match_shape(sweep *s, npy_file *f, column *columns) {
    if (f->columns != (uint64_t)s->read_count)
        list_parameters(s, true);
    if (f->dimensions == 1 && f->rows == (uint64_t)s->read_count) { /* a single instance */
        f->columns = f->rows;
        f->rows = 1;
    }
    const char **names = allocate(s->read_count, sizeof *names);
    for (int i = 0; i < s->read_count; i++) {
        columns[FORMS * s->read[i]].cell = i;
        names[i] = s->names[s->read[i]];
    }
    if (f->columns != (uint64_t)s->read_count)
        refuse("%s has the shape (%" PRIu64 ", %" PRIu64
               "), but needs (instances, %d), with the columns %s",
               f->source->name, f->rows, f->columns, s->read_count,
               join_names(names, s->read_count));
    release(names);
}

static double real_field(const npy_file *f, const column *c) {
    lockstep_complex value = npy_value(f, c->cell);
    if (value.im != 0)
        refuse("%s: row %" PRIu64 ": %s is not a real number", f->source->name, f->next_row,
               c->name);
    return value.re;
}

static uint64_t read_array(sweep *s, source *file, column *columns) {
    npy_file f;
    npy_open(&f, file);
    if (f.fields[0].name)
        match_fields(s, &f, columns);
    else
        match_shape(s, &f, columns);
    lockstep_complex *row = allocate(s->read_count, sizeof *row);
    while (npy_next(&f)) {
        for (int i = 0; i < s->read_count; i++) {
            const column *c = &columns[FORMS * s->read[i]];
            row[i] = c->cell != NO_CELL ? npy_value(&f, c->cell)
                                        : (lockstep_complex){real_field(&f, c + REAL),
                                                             real_field(&f, c + IMAGINARY)};
        }
        store_append(&s->rows, row, s->read_count * sizeof *row);
    }
    release(row);
    npy_close(&f);
    return f.rows;
}

void sweep_add_file(sweep *s, source *file, decimal_mark mark) {
    list_parameters(s, false);
    if (!s->read_count)
        refuse("there is nothing to read from %s: %s", file->name,
               s->parameter_count ? "every parameter is given on the command line"
                                  : "the system has no parameters");
    column *columns = make_columns(s);
    uint64_t rows =
        npy_recognise(file) ? read_array(s, file, columns) : read_text(s, file, columns, mark);
    columns_release(columns, FORMS * s->parameter_count);
    if (__builtin_mul_overflow(rows, s->grid_points, &s->count))
        s->count = UINT64_MAX;
}
