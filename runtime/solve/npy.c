/* The .npy format, versions 1 to 3: a Python dictionary that describes the array, then its bytes.
 */
#include "runtime/solve/npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_HEADER = 1 << 20, MOST_ROW_BYTES = 16 << 20, BLOCK_BYTES = 1 << 20 };

bool npy_recognise(const line_reader *s) {
    return lines_start_with(s, "\x93NUMPY", 6);
}

static _Noreturn void malformed(const npy_file *f) {
    arena_fail(f->arena, LOCKSTEP_BAD_INPUT,
               "%s: the .npy header is damaged, or describes nested records, which are not read",
               f->lines->name);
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

static void add_field(npy_file *f, const char *name, const char *type) {
    if (strlen(type) < 2 || !strchr("<>|=", type[0]))
        malformed(f);
    npy_field field = {.kind = type[1], .offset = f->item_size, .swapped = type[0] == '>'};
    field.size = strtoul(type + 2, NULL, 10);
    if (field.kind == 'O')
        arena_fail(f->arena, LOCKSTEP_BAD_INPUT,
                   "%s holds Python objects. Save it as float64 or complex128", f->lines->name);
    if (field.size > MOST_ROW_BYTES)
        malformed(f);
    field.size *= field.kind == 'U' ? 4 : 1;
    field.name = name;
    f->item_size += field.size;
    *APPEND(f->arena, f->fields, f->field_count) = field;
}

static void read_description(npy_file *f, char **at) {
    if (f->fields)
        malformed(f);
    if (!take(at, "[")) {
        add_field(f, NULL, read_string(f, at));
    } else {
        while (!take(at, "]")) {
            expect(f, at, "(");
            const char *name = read_string(f, at);
            expect(f, at, ",");
            add_field(f, name, read_string(f, at));
            expect(f, at, ")");
            take(at, ",");
        }
    }
}

static void read_shape(npy_file *f, char **at) {
    f->rows = f->columns = 1;
    expect(f, at, "(");
    for (f->dimensions = 0; !take(at, ")"); f->dimensions++) {
        if (!isdigit((unsigned char)**at))
            malformed(f);
        if (f->dimensions == 2)
            arena_fail(
                f->arena, LOCKSTEP_BAD_INPUT,
                "%s has more than two dimensions. It needs a row for each instance and a column "
                "for each parameter",
                f->lines->name);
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
    if (lines_bytes(f->lines, bytes, length) != length)
        arena_fail(f->arena, LOCKSTEP_BAD_INPUT,
                   "%s is cut short: it ends before the array that its header describes",
                   f->lines->name);
}

void npy_open(npy_file *f, line_reader *s) {
    *f = (npy_file){.arena = s->arena, .lines = s};
    unsigned char start[8];
    read_exactly(f, start, sizeof start);
    if (start[6] < 1 || start[6] > 3)
        arena_fail(f->arena, LOCKSTEP_BAD_INPUT, "%s is .npy version %d, and only 1 to 3 are read",
                   s->name, start[6]);
    uint32_t length = 0;
    read_exactly(f, &length, start[6] == 1 ? 2 : 4);
    if (length > MOST_HEADER)
        malformed(f);
    char *header = NEW(f->arena, char, length + 1);
    read_exactly(f, header, length);
    read_dictionary(f, header);

    if (!f->rows || !f->columns)
        arena_fail(f->arena, LOCKSTEP_BAD_INPUT, "%s is an empty array", s->name);
    if (f->fields[0].name && f->columns != 1)
        arena_fail(f->arena, LOCKSTEP_BAD_INPUT, "%s: an array of records must have one dimension",
                   s->name);
    if (f->columns > MOST_ROW_BYTES / f->item_size ||
        f->rows > INT64_MAX / (f->columns * f->item_size))
        arena_fail(f->arena, LOCKSTEP_BAD_INPUT,
                   "%s: the shape (%" PRIu64 ", %" PRIu64 ") is too large", s->name, f->rows,
                   f->columns);
    f->by_column &= f->columns > 1;
}

/* An array in Fortran order goes through a spool, from which its rows can be gathered. */
static void spool_array(npy_file *f) {
    f->transposing = spool_create(f->arena, false);
    for (uint64_t left = f->rows * f->columns * f->item_size; left;) {
        size_t length = left < BLOCK_BYTES ? left : BLOCK_BYTES;
        read_exactly(f, f->block, length);
        spool_append(f->transposing, f->block, length);
        left -= length;
    }
    spool_finish(f->transposing);
}

static void gather_rows(npy_file *f) {
    if (!f->transposing)
        spool_array(f);
    const size_t bytes = f->block_rows * f->item_size;
    lockstep_error error;
    for (uint64_t column = 0; column < f->columns; column++)
        if (!spool_read(f->transposing, (column * f->rows + f->next_row) * f->item_size,
                        f->block + column * bytes, bytes, &error))
            arena_fail(f->arena, error.status, "%s", error.message);
}

bool npy_next(npy_file *f) {
    if (f->next_row == f->rows)
        return false;
    if (f->next_row == f->block_first + f->block_rows) {
        size_t row_bytes = f->columns * f->item_size, most = BLOCK_BYTES / row_bytes + 1;
        f->block_first = f->next_row;
        f->block_rows = f->rows - f->next_row < most ? f->rows - f->next_row : most;
        if (!f->block)
            f->block = arena_alloc(f->arena, most, row_bytes);
        if (f->by_column)
            gather_rows(f);
        else
            read_exactly(f, f->block, f->block_rows * row_bytes);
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
    const char *bytes = f->block + item * f->item_size + field->offset;

    bool is_complex = field->kind == 'c', is_float = is_complex || field->kind == 'f';
    size_t size = field->size / (1 + is_complex);
    if (is_float ? size != 4 && size != 8 : !strchr("iub", field->kind) || !size || size > 8)
        arena_fail(f->arena, LOCKSTEP_BAD_INPUT,
                   "%s: the type %c%zu is not read. Save it as float64 or complex128",
                   f->lines->name, field->kind, field->size);
    lockstep_complex value = {read_scalar(field, bytes, size),
                              is_complex ? read_scalar(field, bytes + size, size) : 0};
    if (!f->gaps && !(isfinite(value.re) && isfinite(value.im)))
        arena_fail(f->arena, LOCKSTEP_BAD_INPUT,
                   "%s: row %" PRIu64 ", column %zu (counting from 1) is NaN or infinite",
                   f->lines->name, f->next_row, index + 1);
    return value;
}
