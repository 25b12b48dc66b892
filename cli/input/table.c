/* Finding the header among titles and notes, and reading the rows below it. */
#include "cli/input/table.h"

#include "cli/input/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <strings.h>

enum { MOST_TITLE_LINES = 1000, MOST_HEADER_LINES = 8, MOST_ROW_LINES = 1000, MOST_CELLS = 100000 };
enum { QUOTED_BYTES = 400 };

typedef struct candidate {
    source_place at;
    char delimiter;
    size_t found, cells;
    int first_cell; /* of a column that was found */
} candidate;

/* Leaves the source after the line, and the columns matched to it. */
static bool try_header(table *t, candidate *c) {
    t->source->at = c->at;
    t->header.delimiter = c->delimiter;
    row_status status = cells_read(&t->header, t->source, MOST_HEADER_LINES);
    /* numpy.savetxt writes its header as a comment. */
    char *first = cells_at(&t->header, 0);
    size_t sign = strspn(first, "#% ");
    memmove(first, first + sign, strlen(first + sign) + 1);
    bool skip = sign && !*first && c->delimiter == ' ';
    c->cells = status == ROW_READ && t->header.count <= MOST_CELLS ? t->header.count - skip : 0;
    if (skip) {
        memmove(t->header.starts.data, t->header.starts.data + sizeof(size_t),
                (t->header.count -= 1) * sizeof(size_t));
    }
    char **headings = allocate(c->cells, sizeof *headings);
    for (size_t i = 0; i < c->cells; i++)
        headings[i] = cells_at(&t->header, i);
    c->found = header_match(t->columns, t->column_count, headings, c->cells);
    release(headings);
    for (size_t i = t->column_count; i-- > 0;)
        if (t->columns[i].cell != NO_CELL)
            c->first_cell = t->columns[i].cell;
    return status != ROW_NONE;
}

static bool is_data(table *t, source_place at, const candidate *header) {
    t->source->at = at;
    t->row.delimiter = header->delimiter;
    return cells_read(&t->row, t->source, MOST_HEADER_LINES) == ROW_READ &&
           looks_numeric(cells_at(&t->row, header->first_cell));
}

/* The header is the last line before the numbers that names enough columns: a title may name some
 * too. Failing that, it is the line that names most, for the sake of the message. */
static candidate find_header(table *t, size_t needed) {
    candidate best = {.at = t->source->at, .delimiter = ','};
    source_place at = best.at;
    size_t length;
    for (int i = 0; i < MOST_TITLE_LINES && at.offset < MOST_LINE_BYTES / 16; i++) {
        if (best.found >= needed && is_data(t, at, &best))
            break;
        candidate line = {.at = at};
        for (const char *delimiter = ",;\t| "; *delimiter; delimiter++) {
            candidate c = {.at = at, .delimiter = *delimiter};
            try_header(t, &c);
            /* Blanks are the last resort, since they also part the words of any sentence. */
            if (*delimiter == ' ' && line.found >= needed)
                break;
            if (c.found > line.found || (c.found && c.found == line.found && c.cells > line.cells))
                line = c;
        }
        if (line.found >= needed || line.found > best.found)
            best = line;
        t->source->at = at;
        if (!source_line(t->source, &length))
            break;
        at = t->source->at;
    }
    return best;
}

static void refuse_other_formats(const source *s) {
    if (source_starts_with(s, "PK\3\4", 4) || source_starts_with(s, "\xd0\xcf\x11\xe0", 4))
        refuse("%s is a spreadsheet or an archive. Save the table as CSV", s->name);
    if (s->ended && !s->text.data[s->at.offset + strspn(s->text.data + s->at.offset, " \t\r\n")] &&
        strlen(s->text.data) == s->text.length)
        refuse("%s is empty", s->name);
}

/* A row of units may stand under the header. */
static void take_units(table *t) {
    static const char *const units[] = {"deg",    "degree",  "degrees", "°",  "rad",
                                        "radian", "radians", "mm",      "cm", "m",
                                        "in",     "inch",    "ft",      "-"};
    source_place at = t->source->at;
    size_t known = 0;
    bool all = cells_read(&t->row, t->source, 1) == ROW_READ;
    for (column *c = t->columns; c < t->columns + t->column_count && all; c++) {
        char *cell = cells_at(&t->row, c->cell);
        size_t open = strspn(cell, "(["), length = strcspn(cell + open, ")]"), i = 0;
        while (i < LENGTH(units) &&
               (strlen(units[i]) != length || strncasecmp(units[i], cell + open, length) != 0))
            i++;
        all = !*cell || (i < LENGTH(units) && !c->unit[0]);
        known += i < LENGTH(units);
    }
    if (!all || !known) {
        t->source->at = at;
        return;
    }
    for (column *c = t->columns; c < t->columns + t->column_count; c++) {
        const char *cell = cells_at(&t->row, c->cell);
        cell += strspn(cell, "([-");
        if (*cell)
            snprintf(c->unit, sizeof c->unit, "%.*s", (int)strcspn(cell, ")]"), cell);
    }
}

void table_open(table *t, source *s, column *columns, size_t count, size_t needed,
                decimal_mark mark) {
    *t = (table){.source = s, .columns = columns, .column_count = count, .mark = mark};
    refuse_other_formats(s);
    cells_open(&t->header);
    cells_open(&t->row);
    s->holding = true;
    candidate header = find_header(t, needed ? needed : 1);
    try_header(t, &header);
    /* One column has no delimiter, so its commas may be decimal commas. */
    bool alone = t->header.starts.length == sizeof(size_t) && mark == MARK_COMMA;
    t->row.delimiter = alone ? ';' : header.delimiter;
    take_units(t);
    s->holding = false;
    for (const column *c = columns; c < columns + count; c++) {
        if (c->rival == c->cell && c->rival != NO_CELL)
            table_refuse(t, c, "this could be %s or another column. Spell it exactly", c->name);
        if (c->rival != NO_CELL)
            table_refuse(t, c, "both this and column %d (%.40s) could be %s. Rename or remove one",
                         c->rival + 1, cells_at(&t->header, c->rival), c->name);
    }
}

static bool is_used(const table *t, size_t cell) {
    for (size_t i = 0; i < t->column_count; i++)
        if (t->columns[i].cell == (int)cell)
            return true;
    return false;
}

static char *list_headings(const table *t, bool unused_only) {
    buffer list = {0};
    buffer_append(&list, "", 0);
    for (size_t i = 0; i < t->header.count && list.length < QUOTED_BYTES; i++)
        if (*cells_at(&t->header, i) && !(unused_only && is_used(t, i)))
            buffer_print(&list, "%s%.40s", list.length ? ", " : "", cells_at(&t->header, i));
    buffer_print(&list, "%s", list.length < QUOTED_BYTES ? "" : ", ...");
    return list.data;
}

void table_lacks(const table *t, const char *name, const char *advice) {
    if (looks_numeric(cells_at(&t->header, 0)))
        refuse("%s:%" PRIu64 ": there is no header to say which column is %s. %s", t->source->name,
               t->header.line, name, advice);
    refuse("%s:%" PRIu64 ": there is no column %s among: %s. %s", t->source->name, t->header.line,
           name, list_headings(t, false), advice);
}

void table_note_unused(const table *t) {
    char *unused = list_headings(t, true);
    if (*unused)
        note("Columns of %s that are not used: %s", t->source->name, unused);
    release(unused);
}

/* Files that were joined end to end repeat their header. */
static bool repeats_header(const table *t) {
    for (size_t i = 0; i < t->header.count; i++)
        if (strcmp(cells_at(&t->row, i), cells_at(&t->header, i)) != 0)
            return false;
    return true;
}

static bool is_comment(const table *t) {
    const char *first = cells_at(&t->row, 0);
    /* A spreadsheet's #N/A or #DIV/0! is a cell that went wrong. Three backticks close a
     * table pasted from Markdown. */
    return ((*first == '#' || *first == '%') && !isalnum((unsigned char)first[1])) ||
           strcmp(first, "```") == 0;
}

bool table_next(table *t) {
    row_status status;
    do
        status = cells_read(&t->row, t->source, MOST_ROW_LINES);
    while (status == ROW_READ && (!t->row.count || is_comment(t) || repeats_header(t)));
    const char *name = t->source->name;
    if (status == ROW_UNCLOSED)
        refuse("%s:%" PRIu64 ": a quotation mark is opened here and not closed", name, t->row.line);
    if (status == ROW_NONE && !t->rows)
        refuse("%s:%" PRIu64 ": there are no rows below the header", name, t->header.line);
    /* A header may end with cells that have no name, but the rows must not outrun it. */
    size_t named =
        t->header.delimiter == ' ' ? t->header.count : t->header.starts.length / sizeof(size_t);
    if (t->row.count > named)
        refuse("%s:%" PRIu64 ": the row has %zu cells, and the header on line %" PRIu64
               " has %zu.%s",
               name, t->row.line, t->row.count, t->header.line, named,
               t->row.delimiter == ','
                   ? (named == 1 ? " For decimal commas, give --decimal comma"
                                 : " With decimal commas, part the cells with semicolons")
                   : "");
    t->rows += status == ROW_READ;
    return status == ROW_READ;
}

const char *table_text(const table *t, const column *c) {
    return cells_at(&t->row, c->cell);
}

void table_refuse(const table *t, const column *c, const char *format, ...) {
    char cause[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    refuse("%s:%" PRIu64 ": column %d (%.60s): %s", t->source->name,
           t->rows ? t->row.line : t->header.line, c->cell + 1, cells_at(&t->header, c->cell),
           cause);
}
