/* A label alone does not make a total, since a case may well be called "mean" or "total". The row's
 * numbers must also be the sums of their columns. */
#include "support/table/totals.h"

#include "support/notes.h"
#include "support/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A sheet adds up its full numbers, and saves them as they are shown, often with three digits. */
static const double SHOWN_ROUNDING = 0.005;

static bool is_label(const char *cell, const char *const *labels) {
    const size_t length = strcspn(cell, ":");
    for (; isalpha((unsigned char)*cell) && *labels; labels++)
        if (strlen(*labels) == length && strncasecmp(cell, *labels, length) == 0)
            return true;
    return false;
}

/* The first cell of the row that is one of the labels, or NULL. */
static const char *label_of(const input_table *t, const char *const *labels) {
    for (size_t i = 0; i < t->row.count; i++)
        if (is_label(cells_at(&t->row, i), labels))
            return cells_at(&t->row, i);
    return NULL;
}

/* Cells without a number do not count, and nor do columns that are not read as numbers. */
static bool adds_up(input_table *t, bool since_subtotal) {
    for (const table_column *c = t->columns; c < t->columns + t->column_count; c++) {
        const column_sums *s = &t->sums[c - t->columns];
        if (!s->is_numeric || !looks_numeric(table_text(t, c)))
            continue;
        const double sum = since_subtotal ? s->recent : s->all;
        if (!(fabs(table_peek(t, c).re - sum) <= SHOWN_ROUNDING * s->sizes))
            return false;
    }
    return true;
}

bool totals_pass_over(input_table *t) {
    static const char *const totals[] = {"total", "totals",    "subtotal",    "sum",
                                         "sums",  "sub-total", "grand total", NULL};
    static const char *const means[] = {"average", "mean", "avg", NULL};
    const char *total = label_of(t, totals), *label = total ? total : label_of(t, means);
    if (!label || !t->rows)
        return false;
    if (total && (adds_up(t, false) || adds_up(t, true))) {
        for (size_t i = 0; i < t->column_count; i++)
            t->sums[i].recent = 0;
        listener_tell(&t->listener, true,
                      "%s:%" PRIu64 ": the row '%.40s' adds up those above, and is passed over",
                      t->name, t->row.line, label);
        return true;
    }
    if (!t->doubted_label)
        listener_tell(&t->listener, true,
                      "%s:%" PRIu64 ": the row '%.40s' is read as data. Remove it if it only sums "
                      "up the others",
                      t->name, t->row.line, label);
    t->doubted_label = true;
    return false;
}
