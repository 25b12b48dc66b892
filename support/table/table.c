/* Finding the header among titles and notes, and reading the rows below it. */
#include "support/table/table.h"

#include "support/notes.h"
#include "support/number.h"
#include "support/table/totals.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

enum { MOST_TITLE_LINES = 1000, MOST_HEADER_LINES = 8, MOST_ROW_LINES = 1000, MOST_CELLS = 100000 };
enum { MOST_TITLE_BYTES = 1 << 20 };
enum { QUOTED_BYTES = 400, MOST_NAMES_LISTED = 40 };

typedef struct header_candidate {
    line_place at;
    char delimiter;
    size_t found, cells;
    int first_cell; /* of a column that was found */
    bool too_wide;
} header_candidate;

static size_t match_header(input_table *t, size_t cells) {
    arena *scratch = arena_child(t->arena);
    const char **headings = NEW(scratch, const char *, cells);
    for (size_t i = 0; i < cells; i++)
        headings[i] = cells_at(&t->header, i);
    const size_t found =
        header_match(scratch, t->columns, t->column_count, headings, cells, t->lenient);
    arena_free(scratch);
    return found;
}

/* Leaves the reader after the line, and the columns matched to it. */
static void try_header(input_table *t, header_candidate *c) {
    t->lines->at = c->at;
    t->header.delimiter = c->delimiter;
    row_status status = cells_read(&t->header, t->lines, MOST_HEADER_LINES);
    table_row *header = &t->header;
    /* numpy.savetxt writes its header as a comment. */
    const size_t sign = strspn(cells_at(header, 0), "#% ");
    if (sign)
        header->starts[0] += sign;
    if (sign && !*cells_at(header, 0) && c->delimiter == ' ') {
        header->count--;
        memmove(header->starts, header->starts + 1, --header->width * sizeof *header->starts);
    }
    c->too_wide = status == ROW_READ && header->count > MOST_CELLS;
    c->cells = status == ROW_READ && !c->too_wide ? header->count : 0;
    c->found = match_header(t, c->cells);
    for (size_t i = t->column_count; i-- > 0;)
        if (t->columns[i].cell != NO_CELL)
            c->first_cell = t->columns[i].cell;
}

static bool is_data(input_table *t, line_place at, const header_candidate *header) {
    t->lines->at = at;
    t->row.delimiter = header->delimiter;
    return cells_read(&t->row, t->lines, MOST_HEADER_LINES) == ROW_READ &&
           looks_numeric(cells_at(&t->row, header->first_cell));
}

/* The header is the last line before the numbers that names enough columns: a title may name some
 * too. Failing that, it is the line that names most, for the sake of the message. */
static header_candidate find_header(input_table *t, size_t needed) {
    header_candidate best = {.at = t->lines->at, .delimiter = ','};
    line_place at = best.at;
    uint64_t wide_line = 0;
    bool ended = false;
    while (!ended && at.line <= MOST_TITLE_LINES && at.offset <= MOST_TITLE_BYTES) {
        if (best.found >= needed && is_data(t, at, &best))
            break;
        header_candidate line = {.at = at};
        const bool comment =
            t->lenient && best.found >= needed && t->lines->text.data[at.offset] == '#';
        for (const char *delimiter = ",;\t| "; *delimiter && !comment; delimiter++) {
            header_candidate c = {.at = at, .delimiter = *delimiter};
            try_header(t, &c);
            wide_line = c.too_wide && !wide_line ? at.line + 1 : wide_line;
            /* Blanks are the last resort, since they also part the words of any sentence. */
            if (*delimiter == ' ' && line.found >= needed)
                break;
            if (c.found > line.found || (c.found && c.found == line.found && c.cells > line.cells))
                line = c;
        }
        if (line.found >= needed || line.found > best.found)
            best = line;
        t->lines->at = at;
        ended = !lines_next(t->lines, &(size_t){0});
        at = t->lines->at;
    }
    if (best.found < needed && wide_line)
        arena_fail(t->arena, LOCKSTEP_BAD_INPUT,
                   "%s:%" PRIu64 ": the line has more than the limit of %d columns", t->name,
                   wide_line, MOST_CELLS);
    t->search_cut_short = best.found < needed && !ended;
    return best;
}

/* A zip archive starts with a header of 30 bytes, and then the name of its first member. */
static bool is_npz(const line_reader *s) {
    enum { NAME_LENGTH_AT = 26, NAME_AT = 30 };
    if (!lines_start_with(s, "PK\3\4", 4) || s->text.length < NAME_AT)
        return false;
    const unsigned char *bytes = (const unsigned char *)s->text.data;
    const size_t end = NAME_AT + bytes[NAME_LENGTH_AT] + 256U * bytes[NAME_LENGTH_AT + 1];
    return end <= s->text.length && memcmp(bytes + end - 4, ".npy", 4) == 0;
}

static void refuse_other_formats(const line_reader *s) {
    if (is_npz(s))
        arena_fail(s->arena, LOCKSTEP_BAD_INPUT,
                   "%s is a NumPy .npz archive of arrays. For parameters, write one .npy file with "
                   "numpy.save: an array with a row for each instance, or records with a field for "
                   "each parameter. For a task, use numpy.savetxt with a header",
                   s->name);
    if (lines_start_with(s, "PK\3\4", 4) || lines_start_with(s, "\xd0\xcf\x11\xe0", 4))
        arena_fail(s->arena, LOCKSTEP_BAD_INPUT,
                   "%s is a spreadsheet or an archive. Save the table as CSV", s->name);
    if (s->ended && !s->text.data[s->at.offset + strspn(s->text.data + s->at.offset, " \t\r\n")] &&
        strlen(s->text.data) == s->text.length)
        arena_fail(s->arena, LOCKSTEP_BAD_INPUT, "%s is empty", s->name);
}

/* A row of units may stand under the header, if it agrees with any units there. */
static void take_units(input_table *t) {
    static const char *const units[] = {"deg",    "degree",  "degrees", "°",  "rad",
                                        "radian", "radians", "mm",      "cm", "m",
                                        "in",     "inch",    "ft",      "-"};
    line_place at = t->lines->at;
    size_t known = 0;
    bool all = cells_read(&t->row, t->lines, 1) == ROW_READ;
    for (table_column *c = t->columns; c < t->columns + t->column_count && all; c++) {
        const char *cell = cells_at(&t->row, c->cell);
        size_t open = strspn(cell, "(["), length = strcspn(cell + open, ")]"), i = 0;
        while (i < LENGTH(units) &&
               (strlen(units[i]) != length || strncasecmp(units[i], cell + open, length) != 0))
            i++;
        const bool agrees =
            !c->unit[0] || cell[open] == '-' ||
            (strlen(c->unit) == length && strncasecmp(c->unit, cell + open, length) == 0);
        all = !*cell || (i < LENGTH(units) && agrees);
        known += i < LENGTH(units);
    }
    if (!all || !known) {
        t->lines->at = at;
        return;
    }
    for (table_column *c = t->columns; c < t->columns + t->column_count; c++) {
        const char *cell = cells_at(&t->row, c->cell);
        cell += strspn(cell, "([-");
        if (*cell && !c->unit[0])
            snprintf(c->unit, sizeof c->unit, "%.*s", (int)strcspn(cell, ")]"), cell);
    }
}

input_table *table_of_lines(line_reader *lines) {
    arena *a = lines->arena;
    if ((unsigned)lines->input.decimal > LOCKSTEP_DECIMAL_COMMA)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no decimal mark %d", lines->input.decimal);
    refuse_other_formats(lines);
    input_table *t = NEW(a, input_table, 1);
    *t = (input_table){.arena = a,
                       .name = lines->name,
                       .listener = lines->input.listener,
                       .mark = lines->input.decimal,
                       .lines = lines,
                       .scratch.arena = a};
    cells_open(&t->header, a);
    cells_open(&t->row, a);
    return t;
}

input_table *table_of_arrays(arena *a, const lockstep_column *arrays, int count,
                             const lockstep_listener *listener) {
    input_table *t = NEW(a, input_table, 1);
    *t = (input_table){.arena = a, .name = "<columns>", .arrays = arrays, .header.text.arena = a};
    if (listener)
        t->listener = *listener;
    for (int i = 0; i < count; i++) {
        const char *heading = arrays[i].heading ? arrays[i].heading : "";
        cells_add(&t->header, heading, strlen(heading));
    }
    return t;
}

static void read_header(input_table *t, size_t needed) {
    t->lines->holding = true;
    header_candidate header = find_header(t, needed ? needed : 1);
    try_header(t, &header);
    /* One column has no delimiter, so its commas may be decimal commas. */
    const bool alone = t->header.width == 1 && t->mark == LOCKSTEP_DECIMAL_COMMA;
    t->row.delimiter = alone ? ';' : header.delimiter;
    take_units(t);
    t->lines->holding = false;
}

/* Of several columns with the very same heading, a lenient table takes the last. */
static void take_last_repeat(const input_table *t, table_column *c) {
    const char *heading = cells_at(&t->header, c->cell);
    if (c->rival == c->cell || strcmp(heading, cells_at(&t->header, c->rival)) != 0)
        return;
    for (size_t i = c->rival; i < t->header.count; i++)
        if (strcmp(heading, cells_at(&t->header, i)) == 0)
            c->cell = (int)i;
    c->rival = NO_CELL;
}

void table_find_columns(input_table *t, table_column *columns, size_t count, size_t needed) {
    t->columns = columns;
    t->column_count = count;
    t->sums = NEW(t->arena, column_sums, count);
    if (t->lines)
        read_header(t, needed);
    else
        match_header(t, t->header.count);
    for (table_column *c = columns; c < columns + count; c++) {
        if (t->lenient)
            take_last_repeat(t, c);
        if (c->rival == c->cell && c->rival != NO_CELL)
            table_refuse(t, c, "this could be %s or another column. Spell it exactly", c->name);
        if (c->rival != NO_CELL)
            table_refuse(t, c, "both this and column %d (%.40s) could be %s. Rename or remove one",
                         c->rival + 1, cells_at(&t->header, c->rival), c->name);
    }
}

/* ---- Messages ---- */

/* The headings of arrays are on no line. */
static const char *place(const input_table *t, uint64_t line) {
    return line ? arena_format(t->arena, "%s:%" PRIu64, t->name, line) : t->name;
}

const char *list_of_names(arena *a, const char *const *names, int count) {
    text list = {.arena = a};
    for (int i = 0; i < count && i < MOST_NAMES_LISTED; i++)
        text_print(&list, "%s%s", i ? ", " : "", names[i]);
    text_print(&list, "%s", count > MOST_NAMES_LISTED ? ", ..." : count ? "" : "none");
    return list.data;
}

static bool is_used(const input_table *t, size_t cell) {
    for (size_t i = 0; i < t->column_count; i++)
        if (t->columns[i].cell == (int)cell)
            return true;
    return false;
}

static const char *list_headings(const input_table *t, bool unused_only) {
    text list = {.arena = t->arena};
    for (size_t i = 0; i < t->header.count && list.length < QUOTED_BYTES; i++)
        if (*cells_at(&t->header, i) && !(unused_only && is_used(t, i)))
            text_print(&list, "%s%.40s", list.length ? ", " : "", cells_at(&t->header, i));
    text_print(&list, "%s", list.length < QUOTED_BYTES ? "" : ", ...");
    return list.data;
}

void table_lacks(const input_table *t, const char *name, const char *advice) {
    if (t->search_cut_short)
        advice = arena_format(t->arena,
                              "%s. The text above the header has a limit of %d lines, or %d MiB, "
                              "and the file was not searched further",
                              advice, MOST_TITLE_LINES, MOST_TITLE_BYTES >> 20);
    if (looks_numeric(cells_at(&t->header, 0)))
        arena_fail(t->arena, LOCKSTEP_BAD_INPUT,
                   "%s: there is no header to say which column is %s. %s", place(t, t->header.line),
                   name, advice);
    arena_fail(t->arena, LOCKSTEP_BAD_INPUT, "%s: there is no column %s among: %s. %s",
               place(t, t->header.line), name, list_headings(t, false), advice);
}

const char *table_unused(const input_table *t) {
    return list_headings(t, true);
}

void table_note_unused(const input_table *t, bool warning) {
    const char *unused = table_unused(t);
    if (*unused)
        listener_tell(&t->listener, warning, "Columns of %s that are not used: %s", t->name,
                      unused);
}

void table_refuse(const input_table *t, const table_column *c, const char *format, ...) {
    char cause[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    arena_fail(t->arena, LOCKSTEP_BAD_INPUT, "%s: column %d (%.60s): %s",
               place(t, t->rows ? t->row.line : t->header.line), c->cell + 1,
               cells_at(&t->header, c->cell), cause);
}

/* ---- Rows ---- */

/* Files that were joined end to end repeat their header. */
static bool repeats_header(const input_table *t) {
    for (size_t i = 0; i < t->header.count; i++)
        if (strcmp(cells_at(&t->row, i), cells_at(&t->header, i)) != 0)
            return false;
    return true;
}

static bool is_comment(const input_table *t) {
    const char *first = cells_at(&t->row, 0);
    /* A spreadsheet's #N/A or #DIV/0! is a cell that went wrong. Three backticks close a
     * table pasted from Markdown. */
    const bool marked = ((*first == '#' || *first == '%') && !isalnum((unsigned char)first[1])) ||
                        strcmp(first, "```") == 0;
    if (!t->lenient)
        return marked;
    const bool full = t->row.width == t->header.width;
    const bool has_data = full || (t->row.count > 1 && looks_numeric(cells_at(&t->row, 1)));
    if (*first == '#' && has_data && !marked)
        listener_tell(&t->listener, true,
                      "%s:%" PRIu64
                      ": the row starts with '%.40s', and is passed over as a comment",
                      t->name, t->row.line, first);
    return *first == '#' || (marked && !full);
}

static bool next_line(input_table *t) {
    row_status status;
    t->empty_rows = 0;
    do {
        status = cells_read(&t->row, t->lines, MOST_ROW_LINES);
        t->empty_rows += status == ROW_READ && !t->row.count && t->row.width;
    } while (status == ROW_READ &&
             (!t->row.count || is_comment(t) || repeats_header(t) || totals_pass_over(t)));
    if (status == ROW_UNCLOSED)
        arena_fail(t->arena, LOCKSTEP_BAD_INPUT,
                   "%s: a quotation mark is opened here and not closed", place(t, t->row.line));
    /* A header may end with cells that have no name, but the rows must not outrun it. */
    const size_t named = t->header.delimiter == ' ' ? t->header.count : t->header.width;
    if (t->row.count > named)
        arena_fail(t->arena, LOCKSTEP_BAD_INPUT,
                   "%s: the row has %zu cells, and the header on line %" PRIu64 " has %zu.%s",
                   place(t, t->row.line), t->row.count, t->header.line, named,
                   t->row.delimiter == ','
                       ? (named == 1 ? " For decimal commas, give --decimal comma"
                                     : " With decimal commas, part the cells with semicolons")
                       : "");
    return status == ROW_READ;
}

/* The length of the arrays that are read. One of a single value stands for any length. */
static size_t array_rows(const input_table *t) {
    size_t rows = 1;
    for (const table_column *c = t->columns; c < t->columns + t->column_count; c++) {
        const lockstep_column *array = c->cell == NO_CELL ? NULL : &t->arrays[c->cell];
        if (array && !array->values)
            table_refuse(t, c, "it must hold real numbers, one for each position");
        if (array && array->count != 1 && rows != 1 && array->count != rows)
            table_refuse(t, c, "the columns differ in length: this has %zu values, and another %zu",
                         array->count, rows);
        rows = array && array->count != 1 ? array->count : rows;
    }
    return rows;
}

bool table_next(input_table *t) {
    const bool more = t->lines ? next_line(t) : t->row.line++ < array_rows(t);
    if (!more && !t->rows)
        arena_fail(t->arena, LOCKSTEP_BAD_INPUT, "%s: there are no rows below the header",
                   place(t, t->header.line));
    t->rows += more;
    return more;
}
