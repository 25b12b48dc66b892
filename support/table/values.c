/* A table's cells as numbers. The file shows whether it has decimal points or commas; where it
 * leaves room for a thousands separator, as in 1,234, the user has to say. */
#include "support/number.h"
#include "support/table/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define SETTLE "Give --decimal point or --decimal comma; the other mark then groups thousands"

/* Whether the mark has one to three digits before it, not starting with 0, and three after. */
static bool could_group(const char *text, const char *mark) {
    const char *first = mark;
    while (first > text && isdigit((unsigned char)first[-1]))
        first--;
    bool continues = first > text && first[-1] == *mark;
    return first < mark && mark - first <= 3 && (*first != '0' || continues) &&
           strspn(mark + 1, DIGITS) == 3 && tolower((unsigned char)mark[4]) != 'e';
}

static void record_mark(input_table *t, const table_column *c, const char *text, const char *mark) {
    mark_sighting *own = *mark == ',' ? &t->commas : &t->points;
    const mark_sighting *other = *mark == ',' ? &t->points : &t->commas;
    if (other->line)
        table_refuse(t, c, "'%.40s' has a %s, but '%s' on line %" PRIu64 " has a %s. " SETTLE, text,
                     *mark == ',' ? "comma" : "point", other->cell, other->line,
                     *mark == ',' ? "point" : "comma");
    if (!own->line) {
        *own = (mark_sighting){.line = t->row.line, .column = c};
        snprintf(own->cell, sizeof own->cell, "%s", text);
    }
    own->certain = own->certain || !could_group(text, mark);
}

/* The cell with decimal points and no grouping. */
static char *with_points(input_table *t, const table_column *c, const char *text) {
    t->scratch.length = 0;
    char *plain = text_reserve(&t->scratch, strlen(text)), *to = plain;
    char decimal = t->mark == LOCKSTEP_DECIMAL_COMMA ? ',' : '.';
    bool fraction = false, bracketed = false;
    for (const char *at = text; *at; at++) {
        if (*at >= '0' && *at <= '9') {
            *to++ = *at;
            continue;
        }
        bracketed |= *at == '[';
        bool is_mark = (*at == '.' || (*at == ',' && !bracketed)) &&
                       !(at > text && isalpha((unsigned char)at[-1]));
        bool spaced = (*at == ' ' || *at == '\'') && !fraction && could_group(text, at);
        if (spaced) /* 1 511,5 and 1'511.5 can mean nothing else */
            continue;
        if (is_mark && t->mark == LOCKSTEP_DECIMAL_AUTO) {
            record_mark(t, c, text, at);
        } else if (is_mark && *at != decimal) {
            if (fraction || !could_group(text, at))
                table_refuse(t, c, "'%.40s' does not fit --decimal %s", text,
                             decimal == ',' ? "comma" : "point");
            continue;
        }
        fraction = is_mark;
        *to++ = is_mark ? '.' : *at;
    }
    *to = '\0';
    return plain;
}

static void drop_degree_sign(const input_table *t, const table_column *c, char *text) {
    static const char *const signs[] = {"°", "deg"};
    size_t length = strlen(text);
    for (size_t i = 0; i < LENGTH(signs) && !isdigit((unsigned char)text[length - 1]); i++) {
        size_t sign = strlen(signs[i]);
        if (length <= sign || strcmp(text + length - sign, signs[i]) != 0)
            continue;
        if (c->unit[0] && strncasecmp(c->unit, "deg", 3) != 0 && strcmp(c->unit, "°") != 0)
            table_refuse(t, c, "'%.40s' is in degrees, but the column is in %s", text, c->unit);
        text[length - sign] = '\0';
        tidy_text(text);
        return;
    }
}

/* What Python's float() reads and number_read does not: nan, inf and 1_000. */
static bool read_leniently(char *plain, lockstep_complex *value) {
    char *to = plain, *end;
    for (const char *from = plain; *from; from++)
        if (*from != '_')
            *to++ = *from;
    *to = '\0';
    *value = (lockstep_complex){strtod(plain, &end), 0};
    return end != plain && !*end && !strpbrk(plain, "xX(");
}

static double array_value(const input_table *t, const table_column *c) {
    const lockstep_column *array = &t->arrays[c->cell];
    return array->values[array->count == 1 ? 0 : t->rows - 1];
}

const char *table_text(const input_table *t, const table_column *c) {
    return cells_at(&t->row, c->cell);
}

bool table_is_empty(const input_table *t, const table_column *c) {
    return t->lines || c->cell == NO_CELL ? !*table_text(t, c) : isnan(array_value(t, c));
}

lockstep_complex table_peek(input_table *t, const table_column *c) {
    const char *text = table_text(t, c);
    lockstep_complex value;
    /* Once a file is known to have decimal points, most cells can be read as they stand. */
    if (t->points.certain && !strpbrk(text, ", '(") && !number_read(text, &value))
        return value;
    char *plain = with_points(t, c, text);
    drop_degree_sign(t, c, plain);
    if (*plain == '(' && strcmp(plain + 1 + strspn(plain + 1, DIGITS ". "), ")") == 0)
        table_refuse(t, c,
                     "'%.40s' may be a spreadsheet's way to show a negative number. Write it with "
                     "its sign and no brackets",
                     text);
    const char *fault = number_read(plain, &value);
    if (fault && t->lenient && read_leniently(plain, &value))
        return value;
    if (fault && strchr(text, '\xb0') && !strstr(text, "°"))
        table_refuse(t, c, "the cell is not UTF-8. Save the file as UTF-8");
    if (fault)
        table_refuse(t, c, "'%.40s' %s", text, fault);
    return value;
}

static lockstep_complex read_cell(input_table *t, const table_column *c) {
    const lockstep_complex value = table_peek(t, c);
    column_sums *s = &t->sums[c - t->columns];
    *s = (column_sums){true, s->all + value.re, s->recent + value.re, s->sizes + fabs(value.re)};
    return value;
}

lockstep_complex table_complex(input_table *t, const table_column *c) {
    if (!table_is_empty(t, c))
        return t->lines ? read_cell(t, c) : (lockstep_complex){array_value(t, c), 0};
    if (!t->lenient)
        table_refuse(t, c, "the cell is missing or empty");
    return (lockstep_complex){NAN, 0};
}

double table_real(input_table *t, const table_column *c) {
    lockstep_complex value = table_complex(t, c);
    if (value.im != 0)
        table_refuse(t, c, "'%.40s' is not a real number", table_text(t, c));
    return value.re;
}

void table_finish(input_table *t) {
    /* Semicolons go with decimal commas. Elsewhere it is the point that is taken on trust. */
    const mark_sighting *doubted = t->row.delimiter == ';' ? &t->points : &t->commas;
    if (doubted->line && !doubted->certain) {
        t->row.line = doubted->line;
        table_refuse(t, doubted->column, "'%s' could have three decimals, or be thousands. " SETTLE,
                     doubted->cell);
    }
}
