/* Headings of CSV and .npy tables. */
#include "cli/output/columns.h"

#include "cli/output/file.h"

#include <inttypes.h>

table_format format_for(int chosen, const char *path) {
    if (chosen >= 0)
        return (table_format)chosen;
    return has_suffix(path, ".npy") ? FORMAT_NPY : FORMAT_CSV;
}

void append_cell(buffer *to, const char *text) {
    bool quoted = strpbrk(text, ",\"\r\n") != NULL;
    buffer_append(to, "\"", quoted);
    for (const char *c = text; *c; c++) {
        buffer_append(to, "\"", *c == '"');
        buffer_append(to, c, 1);
    }
    buffer_append(to, "\"", quoted);
}

static void add_csv_column(heading *h, const char *name, const char *suffix) {
    char *whole = format_text("%s%s", name, suffix);
    buffer_append(&h->columns, ",", h->columns.length > 0);
    append_cell(&h->columns, whole);
    release(whole);
}

/* NumPy refuses two fields of one name, so an unknown called `kind` becomes `kind_`. */
static void add_field(heading *h, const char *name, const char *type) {
    buffer field = {0};
    buffer_print(&field, "('");
    for (const char *c = name; *c; c++)
        buffer_print(&field, "%s%c", *c == '\'' || *c == '\\' ? "\\" : "", *c);
    buffer_print(&field, "', ");
    while (h->columns.data && strstr(h->columns.data, field.data)) {
        field.length -= strlen("', ");
        buffer_print(&field, "_', ");
    }
    buffer_print(&h->columns, "%s'%s'), ", field.data, type);
    release(field.data);
}

void heading_add(heading *h, const char *name, const char *type) {
    if (h->format == FORMAT_NPY) {
        add_field(h, name, type);
    } else if (strcmp(type, "<c16") == 0) {
        add_csv_column(h, name, "_re");
        add_csv_column(h, name, "_im");
    } else {
        add_csv_column(h, name, "");
    }
}

void heading_add_flag(heading *h, const char *name) {
    heading_add(h, name, "|b1");
    if (h->format == FORMAT_NPY)
        buffer_print(&h->columns, "('', '|V%d'), ", FLAG_BYTES - 1);
}

static void print_npy_heading(const heading *h, buffer *to, uint64_t rows) {
    char *text = format_text("{'descr': [%s], 'fortran_order': False, 'shape': (%20" PRIu64 ",), }",
                             h->columns.data ? h->columns.data : "", rows);
    /* Version 1 is the most widely read. Version 3 allows UTF-8 and a longer heading. */
    bool plain = strlen(text) < 60000;
    for (const char *c = text; *c; c++)
        plain &= (unsigned char)*c < 128;
    size_t prefix = plain ? 10 : 12;
    uint32_t length = (uint32_t)((prefix + strlen(text) + 64) / 64 * 64 - prefix);
    buffer_append(to, plain ? "\x93NUMPY\1\0" : "\x93NUMPY\3\0", 8);
    buffer_append(to, &length, prefix - 8);
    buffer_print(to, "%-*s\n", (int)length - 1, text);
    release(text);
}

void heading_print(const heading *h, buffer *to, uint64_t rows) {
    if (h->format == FORMAT_NPY)
        print_npy_heading(h, to, rows);
    else if (h->format == FORMAT_CSV)
        buffer_print(to, "%s\n", h->columns.data ? h->columns.data : "");
}
