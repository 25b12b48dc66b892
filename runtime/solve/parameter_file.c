/* Finding each parameter's columns or fields, and reading their rows. */
#include "runtime/solve/parameter_file.h"

#include "runtime/solve/npy.h"
#include "support/table/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Each parameter has three columns: k, k_re and k_im. */
enum { WHOLE, REAL, IMAGINARY, FORMS };

typedef struct parameter_reader {
    arena *arena; /* scratch */
    parameter_file *file;
    line_reader *lines;
    const bool *omitted;
    bool gaps;
    table_column *columns; /* [parameters][FORMS] */
} parameter_reader;

int parameter_conjugate_of(const model *m, int parameter) {
    const char *name = m->parameters[parameter].name;
    const size_t stem = strlen(name) - 1;
    for (int k = 0; name[stem] == '\'' && k < m->parameter_count; k++)
        if (strncmp(m->parameters[k].name, name, stem) == 0 && !m->parameters[k].name[stem])
            return k;
    return -1;
}

/* Lists the parameters to be read, which may leave out the conjugates of planar ones. */
static void list_parameters(const parameter_reader *r, bool with_conjugates) {
    parameter_file *s = r->file;
    s->read_count = 0;
    for (int i = 0; i < s->parameter_count; i++)
        if (!r->omitted[i] && (with_conjugates || s->conjugate_of[i] < 0))
            s->read[s->read_count++] = i;
}

/* Lists those that have columns. Returns the name of a column that is needed and missing, or NULL.
 */
static const char *check_columns(const parameter_reader *r) {
    parameter_file *s = r->file;
    const char *file = r->lines->name;
    s->read_count = 0;
    for (int i = 0; i < s->parameter_count; i++) {
        const table_column *c = &r->columns[FORMS * i];
        bool whole = c[WHOLE].cell != NO_CELL, real = c[REAL].cell != NO_CELL,
             imaginary = c[IMAGINARY].cell != NO_CELL;
        if (r->omitted[i] && (whole || real || imaginary))
            arena_fail(r->arena, LOCKSTEP_BAD_INPUT,
                       "%s is given both in %s and on the command line", c[WHOLE].name, file);
        if (whole && (real || imaginary))
            arena_fail(r->arena, LOCKSTEP_BAD_INPUT,
                       "%s has columns for both %s and %s. Keep one form", file, c[WHOLE].name,
                       c[real ? REAL : IMAGINARY].name);
        if (real != imaginary)
            return c[real ? IMAGINARY : REAL].name;
        if (whole || real)
            s->read[s->read_count++] = i;
        else if (s->conjugate_of[i] < 0 && !r->omitted[i])
            return c[WHOLE].name;
    }
    return NULL;
}

/* Whether a cell is what R, pandas, a database or a spreadsheet writes for no number. */
static bool is_gap(const input_table *t, const table_column *c) {
    static const char *const words[] = {"",        "nan",   "inf",    "infinity", "na",
                                        "n/a",     "<na>",  "null",   "none",     "#n/a",
                                        "#div/0!", "#num!", "#value!"};
    const char *cell = table_text(t, c);
    cell += (*cell == '-' || *cell == '+');
    for (size_t k = 0; k < LENGTH(words); k++)
        if (strcasecmp(cell, words[k]) == 0)
            return true;
    return false;
}

/* This and read_array return the number of rows. */
static uint64_t read_text(const parameter_reader *r) {
    parameter_file *s = r->file;
    input_table *t = table_of_lines(r->lines);
    table_find_columns(t, r->columns, FORMS * s->parameter_count, s->read_count);
    const char *missing = check_columns(r);
    if (missing)
        table_lacks(t, missing, "The header must name each parameter k, or the pair k_re and k_im");
    table_note_unused(t, false);
    uint64_t empty_rows = 0;
    while (table_next(t)) {
        /* pandas writes such a row for one that is all NaN. Those at the end are a spreadsheet's.
         */
        empty_rows += r->gaps ? t->empty_rows : 0;
        for (uint64_t k = 0; r->gaps && k < t->empty_rows * s->read_count; k++)
            spool_append(s->rows, &(lockstep_complex){NAN, 0}, sizeof(lockstep_complex));
        for (int i = 0; i < s->read_count; i++) {
            const table_column *c = &r->columns[FORMS * s->read[i]];
            lockstep_complex value;
            if (r->gaps && (c->cell != NO_CELL ? is_gap(t, c)
                                               : is_gap(t, c + REAL) || is_gap(t, c + IMAGINARY))) {
                value = (lockstep_complex){NAN, 0};
            } else if (c->cell != NO_CELL) {
                value = table_complex(t, c);
            } else {
                value.re = table_real(t, c + REAL);
                value.im = table_real(t, c + IMAGINARY);
            }
            spool_append(s->rows, &value, sizeof value);
        }
    }
    table_finish(t);
    return t->rows + empty_rows;
}

static void match_fields(const parameter_reader *r, const npy_file *f) {
    parameter_file *s = r->file;
    const char **names = NEW(r->arena, const char *, f->field_count);
    for (size_t i = 0; i < f->field_count; i++)
        names[i] = f->fields[i].name;
    header_match(r->arena, r->columns, FORMS * s->parameter_count, names, f->field_count, false);
    for (int i = 0; i < FORMS * s->parameter_count; i++)
        if (r->columns[i].rival != NO_CELL)
            arena_fail(r->arena, LOCKSTEP_BAD_INPUT,
                       "%s: it is unclear which field is %s. Spell it exactly", f->lines->name,
                       r->columns[i].name);
    const char *missing = check_columns(r);
    if (missing)
        arena_fail(r->arena, LOCKSTEP_BAD_INPUT, "%s has no field %s", f->lines->name, missing);
}

/* A plain array's columns are the parameters in their declared order. */
static void match_shape(const parameter_reader *r, npy_file *f) {
    parameter_file *s = r->file;
    if (f->columns != (uint64_t)s->read_count)
        list_parameters(r, true);
    if (f->dimensions == 1 && f->rows == (uint64_t)s->read_count) { /* a single instance */
        f->columns = f->rows;
        f->rows = 1;
    }
    const char **names = NEW(r->arena, const char *, s->read_count);
    for (int i = 0; i < s->read_count; i++) {
        r->columns[FORMS * s->read[i]].cell = i;
        names[i] = r->columns[FORMS * s->read[i]].name;
    }
    if (f->columns != (uint64_t)s->read_count)
        arena_fail(r->arena, LOCKSTEP_BAD_INPUT,
                   "%s has the shape (%" PRIu64 ", %" PRIu64
                   "), but needs (instances, %d), with the columns %s",
                   f->lines->name, f->rows, f->columns, s->read_count,
                   list_of_names(r->arena, names, s->read_count));
}

static double real_field(const npy_file *f, const table_column *c) {
    lockstep_complex value = npy_value(f, c->cell);
    if (value.im != 0)
        arena_fail(f->arena, LOCKSTEP_BAD_INPUT, "%s: row %" PRIu64 ": %s is not a real number",
                   f->lines->name, f->next_row, c->name);
    return value.re;
}

static uint64_t read_array(const parameter_reader *r) {
    parameter_file *s = r->file;
    npy_file f;
    npy_open(&f, r->lines);
    f.gaps = r->gaps;
    if (f.fields[0].name)
        match_fields(r, &f);
    else
        match_shape(r, &f);
    lockstep_complex *row = NEW(r->arena, lockstep_complex, s->read_count);
    while (npy_next(&f)) {
        for (int i = 0; i < s->read_count; i++) {
            const table_column *c = &r->columns[FORMS * s->read[i]];
            row[i] = c->cell != NO_CELL ? npy_value(&f, c->cell)
                                        : (lockstep_complex){real_field(&f, c + REAL),
                                                             real_field(&f, c + IMAGINARY)};
        }
        spool_append(s->rows, row, s->read_count * sizeof *row);
    }
    return f.rows;
}

static void find_conjugates(parameter_file *s) {
    for (int i = 0; i < s->read_count; i++)
        s->has[s->read[i]] = true;
    for (int i = 0; i < s->parameter_count; i++)
        if (s->has[i] || (s->conjugate_of[i] >= 0 && !s->has[s->conjugate_of[i]]))
            s->conjugate_of[i] = -1;
}

parameter_file *parameter_file_read(arena *a, const model *m, line_reader *lines,
                                    const bool *omitted, bool gaps) {
    const int count = m->parameter_count;
    parameter_file *s = NEW(a, parameter_file, 1);
    *s = (parameter_file){.parameter_count = count,
                          .has = NEW(a, bool, count),
                          .conjugate_of = NEW(a, int, count),
                          .read = NEW(a, int, count),
                          .rows = spool_create(a, false)};
    arena *scratch = lines->arena;
    const parameter_reader r = {.arena = scratch,
                                .file = s,
                                .lines = lines,
                                .gaps = gaps,
                                .omitted = omitted ? omitted : NEW(scratch, bool, count),
                                .columns = NEW(scratch, table_column, FORMS * count)};
    for (int i = 0; i < count; i++) {
        const char *name = m->parameters[i].name;
        s->conjugate_of[i] = r.omitted[i] ? -1 : parameter_conjugate_of(m, i);
        r.columns[FORMS * i + WHOLE] = column_make(scratch, name, NULL, NULL);
        r.columns[FORMS * i + REAL] = column_make(scratch, name, "re", NULL);
        r.columns[FORMS * i + IMAGINARY] = column_make(scratch, name, "im", NULL);
    }
    list_parameters(&r, false);
    if (!s->read_count)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is nothing to read from %s: %s", r.lines->name,
                   count ? "every parameter is given on the command line"
                         : "the system has no parameters");
    s->count = npy_recognise(r.lines) ? read_array(&r) : read_text(&r);
    spool_finish(s->rows);
    find_conjugates(s);
    return s;
}

/* Moves a row's values to their parameters' places. No value moves towards the front, so rows can
 * be spread in place, last first. */
static void spread_row(const parameter_file *s, const lockstep_complex *packed,
                       lockstep_complex *row) {
    for (int i = s->parameter_count, next = s->read_count; i-- > 0;)
        row[i] = s->has[i] ? packed[--next] : (lockstep_complex){0};
    for (int i = 0; i < s->parameter_count; i++)
        if (s->conjugate_of[i] >= 0)
            row[i] = (lockstep_complex){row[s->conjugate_of[i]].re, -row[s->conjugate_of[i]].im};
}

bool parameter_file_values(const parameter_file *s, uint64_t first, uint64_t count,
                           lockstep_complex *values, lockstep_error *error) {
    if (first > s->count || count > s->count - first)
        return error_set(error, LOCKSTEP_BAD_INPUT, "the file has only %" PRIu64 " instances",
                         s->count);
    const size_t row_bytes = s->read_count * sizeof *values;
    if (!spool_read(s->rows, first * row_bytes, values, count * row_bytes, error))
        return false;
    for (uint64_t row = count; s->read_count < s->parameter_count && row-- > 0;)
        spread_row(s, values + row * s->read_count, values + row * s->parameter_count);
    return true;
}
