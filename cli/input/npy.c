/* The .npy format, versions 1 to 3: a Python dictionary that describes the array, then its bytes.
 */
#include "cli/input/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_HEADER = 1 << 20, MOST_ROW_BYTES = 16 << 20, BLOCK_BYTES = 1 << 20 };

bool npy_recognise(const source *s) {
    return source_starts_with(s, "\x93NUMPY", 6);
}

static _Noreturn void malformed(const npy_file *f) {
    refuse("%s: the .npy header is damaged, or describes nested records, which are not read",
           f->source->name);
}

static bool take(char **at, const char *word) {
    *at += strspn(*at, " \t\n");
    if (strncmp(*at, word, strlen(word)) != 0)
        return false;
    *at += strlen(word);
    return true;
}

static void expect(const npy_file *f, char **at, const char *word) {
    if (!take(at, word))
        malformed(f);
}

/* Unquotes in place. */
static char *read_string(const npy_file *f, char **at) {
    if (!take(at, "'") && !take(at, "\""))
        malformed(f);
    char quote = (*at)[-1], *text = *at, *to = text;
    for (; **at != quote; (*at)++) {
        *at += **at == '\\';
        if (!**at)
            malformed(f);
        *to++ = **at;
    }
    (*at)++;
    *to = '\0';
    return text;
}

static void add_field(npy_file *f, buffer *fields, const char *name, const char *type) {
    if (strlen(type) < 2 || !strchr("<>|=", type[0]))
        malformed(f);
    npy_field field = {.kind = type[1], .offset = f->item_size, .swapped = type[0] == '>'};
    field.size = strtoul(type + 2, NULL, 10);
    if (field.kind == 'O')
        refuse("%s holds Python objects. Save it as float64 or complex128", f->source->name);
    if (field.size > MOST_ROW_BYTES)
        malformed(f);
    field.size *= field.kind == 'U' ? 4 : 1;
    field.name = name ? format_text("%s", name) : NULL;
    f->item_size += field.size;
    buffer_append(fields, &field, sizeof field);
}

static void read_description(npy_file *f, char **at) {
    buffer fields = {0};
    if (f->fields)
        malformed(f);
    if (!take(at, "[")) {
        add_field(f, &fields, NULL, read_string(f, at));
    } else {
        while (!take(at, "]")) {
            expect(f, at, "(");
            const char *name = read_string(f, at);
            expect(f, at, ",");
            add_field(f, &fields, name, read_string(f, at));
            expect(f, at, ")");
            take(at, ",");
        }
    }
    f->fields = (npy_field *)fields.data;
    f->field_count = fields.length / sizeof *f->fields;
}

static void read_shape(npy_file *f, char **at) {
    f->rows = f->columns = 1;
    expect(f, at, "(");
    for (f->dimensions = 0; !take(at, ")"); f->dimensions++) {
        if (!isdigit((unsigned char)**at))
            malformed(f);
        if (f->dimensions == 2)
            refuse("%s has more than two dimensions. It needs a row for each instance and a column "
                   "for each parameter",
                   f->source->name);
        *(f->dimensions ? &f->columns : &f->rows) = strtoull(*at, at, 10);
        take(at, "L");
        take(at, ",");
    }
}

static void read_dictionary(npy_file *f, char *at) {
    expect(f, &at, "{");
    f->dimensions = -1;
    while (!take(&at, "}")) {
        const char *key = read_string(f, &at);
        expect(f, &at, ":");
        if (strcmp(key, "descr") == 0)
            read_description(f, &at);
        else if (strcmp(key, "shape") == 0)
            read_shape(f, &at);
        else if (strcmp(key, "fortran_order") != 0)
            malformed(f);
        else if (!(f->by_column = take(&at, "True")))
            expect(f, &at, "False");
        take(&at, ",");
    }
    if (!f->item_size || f->dimensions < 0)
        malformed(f);
}

static void read_exactly(npy_file *f, void *bytes, size_t length) {
    if (source_bytes(f->source, bytes, length) != length)
        refuse("%s is cut short: it ends before the array that its header describes",
               f->source->name);
}

void npy_open(npy_file *f, source *s) {
    *f = (npy_file){.source = s};
    unsigned char start[8];
    read_exactly(f, start, sizeof start);
    if (start[6] < 1 || start[6] > 3)
        refuse("%s is .npy version %d, and only 1 to 3 are read", s->name, start[6]);
    uint32_t length = 0;
    read_exactly(f, &length, start[6] == 1 ? 2 : 4);
    if (length > MOST_HEADER)
        malformed(f);
    char *header = allocate(length + 1, 1);
    read_exactly(f, header, length);
    read_dictionary(f, header);
    release(header);

    if (!f->rows || !f->columns)
        refuse("%s is an empty array", s->name);
    if (f->fields[0].name && f->columns != 1)
        refuse("%s: an array of records must have one dimension", s->name);
    if (f->columns > MOST_ROW_BYTES / f->item_size ||
        f->rows > INT64_MAX / (f->columns * f->item_size))
        refuse("%s: the shape (%" PRIu64 ", %" PRIu64 ") is too large", s->name, f->rows,
               f->columns);
    f->by_column &= f->columns > 1;
}

/* An array in Fortran order goes through a scratch file, from which its rows can be gathered. */
static void gather_rows(npy_file *f, char *block) {
    for (uint64_t left = f->next_row ? 0 : f->rows * f->columns * f->item_size; left;) {
        size_t length = left < BLOCK_BYTES ? left : BLOCK_BYTES;
        read_exactly(f, block, length);
        store_append(&f->transposing, block, length);
        left -= length;
    }
    size_t bytes = f->block_rows * f->item_size;
    for (uint64_t column = 0; column < f->columns; column++)
        store_read(&f->transposing, (column * f->rows + f->next_row) * f->item_size,
                   block + column * bytes, bytes);
}

bool npy_next(npy_file *f) {
    if (f->next_row == f->rows)
        return false;
    if (f->next_row == f->block_first + f->block_rows) {
        size_t row_bytes = f->columns * f->item_size, most = BLOCK_BYTES / row_bytes + 1;
        f->block_first = f->next_row;
        f->block_rows = f->rows - f->next_row < most ? f->rows - f->next_row : most;
        char *block = buffer_reserve(&f->block, most * row_bytes);
        if (f->by_column)
            gather_rows(f, block);
        else
            read_exactly(f, block, f->block_rows * row_bytes);
    }
    f->next_row++;
    return true;
}

static double read_scalar(const npy_field *field, const char *bytes, size_t size) {
    uint64_t word = 0;
    if (size == sizeof word)
        memcpy(&word, bytes, sizeof word);
    else
        memcpy(&word, bytes, size);
    unsigned spare = 64 - 8 * (unsigned)size;
    if (field->swapped)
        word = __builtin_bswap64(word) >> spare;
    if (field->kind == 'i')
        return (double)((int64_t)(word << spare) >> spare);
    if (field->kind == 'u' || field->kind == 'b')
        return (double)word;
    float single;
    double value;
    memcpy(&single, &word, sizeof single);
    memcpy(&value, &word, sizeof value);
    return size == sizeof single ? single : value;
}

lockstep_complex npy_value(const npy_file *f, size_t index) {
    bool plain = !f->fields[0].name;
    const npy_field *field = &f->fields[plain ? 0 : index];
    size_t row = f->next_row - 1 - f->block_first, column = plain ? index : 0;
    size_t item = f->by_column ? column * f->block_rows + row : row * f->columns + column;
    const char *bytes = f->block.data + item * f->item_size + field->offset;

    bool is_complex = field->kind == 'c', is_float = is_complex || field->kind == 'f';
    size_t size = field->size / (1 + is_complex);
    if (is_float ? size != 4 && size != 8 : !strchr("iub", field->kind) || !size || size > 8)
        refuse("%s: the type %c%zu is not read. Save it as float64 or complex128", f->source->name,
               field->kind, field->size);
    lockstep_complex value = {read_scalar(field, bytes, size),
                              is_complex ? read_scalar(field, bytes + size, size) : 0};
    if (!isfinite(value.re) || !isfinite(value.im))
        refuse("%s: row %" PRIu64 ", column %zu (counting from 1) is NaN or infinite",
               f->source->name, f->next_row, index + 1);
    return value;
}

void npy_close(npy_file *f) {
    for (size_t i = 0; i < f->field_count; i++)
        release(f->fields[i].name);
    release(f->fields);
    release(f->block.data);
    store_close(&f->transposing);
}
