/* libcsv is fed a line at a time, so that each row knows its line. */
#include "support/table/cells.h"

#include "support/number.h"

#include <csv.h>
#include <string.h>

enum { PARSER_BLOCK = 1 << 16 };

void cells_add(table_row *c, const char *bytes, size_t length) {
    if (c->width == c->capacity) {
        size_t *starts = NEW(c->text.arena, size_t, c->capacity = 2 * c->width + 16);
        c->starts = c->width ? memcpy(starts, c->starts, c->width * sizeof *starts) : starts;
    }
    const size_t start = c->starts[c->width++] = c->text.length;
    text_append(&c->text, length ? bytes : "", length);
    c->text.length++;
    tidy_text(c->text.data + start);
    if (c->text.data[start])
        c->count = c->width;
}

static void end_cell(void *bytes, size_t length, void *context) {
    table_row *c = context;
    if (length || c->delimiter != ' ')
        cells_add(c, bytes, length);
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((table_row *)context)->complete = true;
}

static void free_parser(void *parser) {
    csv_free(parser);
}

void cells_open(table_row *c, arena *a) {
    *c = (table_row){.parser = NEW(a, struct csv_parser, 1), .delimiter = ',', .text.arena = a};
    csv_init(c->parser, CSV_REPALL_NL);
    csv_set_blk_size(c->parser, PARSER_BLOCK);
    arena_defer(a, free_parser, c->parser);
}

/* Since it is not strict, libcsv stops early only for want of memory. */
static void parse(table_row *c, const char *bytes, size_t length) {
    if (csv_parse(c->parser, bytes, length, end_cell, end_row, c) != length)
        arena_fail(c->text.arena, LOCKSTEP_NO_MEMORY, "out of memory");
}

row_status cells_read(table_row *c, line_reader *s, int most_lines) {
    c->text.length = c->width = c->count = 0;
    c->complete = false;
    c->line = s->at.line + 1;
    csv_set_delim(c->parser, c->delimiter);
    size_t length, total = 0;
    for (int lines = 0; lines < most_lines && total < MOST_LINE_BYTES;
         lines++, total += length + 1) {
        const char *line = lines_next(s, &length);
        if (!line && !lines)
            return ROW_NONE;
        if (!line)
            break;
        parse(c, line, length);
        parse(c, "\n", 1);
        if (c->complete)
            return ROW_READ;
    }
    csv_fini(c->parser, NULL, NULL, NULL);
    return ROW_UNCLOSED;
}
