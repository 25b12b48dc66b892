/* libcsv is fed a line at a time, so that each row knows its line. */
#include "cli/input/cells.h"

#include "cli/input/number.h"

static void end_cell(void *bytes, size_t length, void *context) {
    cells *c = context;
    if (!length && c->delimiter == ' ')
        return;
    size_t start = c->text.length;
    buffer_append(&c->starts, &start, sizeof start);
    buffer_append(&c->text, bytes, length);
    c->text.length++;
    text_tidy(c->text.data + start);
    if (c->text.data[start])
        c->count = c->starts.length / sizeof start;
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((cells *)context)->complete = true;
}

void cells_open(cells *c) {
    *c = (cells){.delimiter = ','};
    csv_init(&c->parser, CSV_REPALL_NL);
    csv_set_realloc_func(&c->parser, reallocate);
    csv_set_free_func(&c->parser, release);
    csv_set_blk_size(&c->parser, 1 << 16);
}

void cells_close(cells *c) {
    csv_free(&c->parser);
    release(c->text.data);
    release(c->starts.data);
}

row_status cells_read(cells *c, source *s, int most_lines) {
    c->text.length = c->starts.length = c->count = 0;
    c->complete = false;
    c->line = s->at.line + 1;
    csv_set_delim(&c->parser, c->delimiter);
    size_t length, total = 0;
    for (int lines = 0; lines < most_lines && total < MOST_LINE_BYTES;
         lines++, total += length + 1) {
        const char *line = source_line(s, &length);
        if (!line && !lines)
            return ROW_NONE;
        if (!line)
            break;
        csv_parse(&c->parser, line, length, end_cell, end_row, c);
        csv_parse(&c->parser, "\n", 1, end_cell, end_row, c);
        if (c->complete)
            return ROW_READ;
    }
    csv_fini(&c->parser, NULL, NULL, NULL);
    return ROW_UNCLOSED;
}

char *cells_at(const cells *c, size_t index) {
    static char empty[1];
    return index < c->count ? c->text.data + ((const size_t *)c->starts.data)[index] : empty;
}
