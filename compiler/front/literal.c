/* What the spelling of a number says beyond its value: whether it was rounded, and whether its
 * suffix could have been meant as a name. */
#include "compiler/front/lowering.h"

#include <ctype.h>
#include <string.h>

enum { MOST_SWALLOWED = 100 }; /* names that are warned of */

static size_t mantissa_length(const char *literal) {
    return strspn(literal, "0123456789.");
}

static int word_length(const char *text) {
    int length = 0;
    while (isalnum((unsigned char)text[length]))
        length++;
    return length;
}

/* Zeros at either end are not counted, since a double does not remember them. */
bool literal_is_rounded(const char *literal) {
    int digits = 0, significant = 0;
    const char *end = literal + mantissa_length(literal);
    for (const char *at = literal + strspn(literal, "0."); at < end; at++) {
        digits += *at != '.';
        significant = *at == '0' || *at == '.' ? significant : digits;
    }
    return significant >= ROUNDED_LEAST_DIGITS && significant <= ROUNDED_MOST_DIGITS;
}

/* The word at `text` if it names a value, and has not been warned of yet; otherwise NULL. */
static const char *swallowed_name(lowering *l, const syntax *at, const char *text) {
    int length = word_length(text);
    if (length == 0 || length > SYNTAX_MAX_NAME || l->swallowed_count == MOST_SWALLOWED)
        return NULL;
    char word[SYNTAX_MAX_NAME + 1] = {0};
    const symbol *s = lower_find(l, at, memcpy(word, text, (size_t)length));
    if (!s || s->definition || s->index_count)
        return NULL;
    for (int k = 0; k < l->swallowed_count; k++)
        if (strcmp(l->swallowed[k], word) == 0)
            return NULL;
    return *APPEND(l->arena, l->swallowed, l->swallowed_count) = s->name;
}

/* 2e1 beside the name e1, or 2e-1 beside e. Only programs write an exponent such as e-05. */
static void check_exponent(lowering *l, const syntax *s) {
    int size = (int)mantissa_length(s->text);
    const char *suffix = s->text + size;
    if (tolower((unsigned char)*suffix) != 'e' ||
        (!isdigit((unsigned char)suffix[1]) && suffix[2] == '0'))
        return;
    const char *name = swallowed_name(l, s, suffix);
    if (name)
        lower_warn(l, s,
                   "%.60s is read as one number, which does not involve '%s'; write %.*s*%.60s for "
                   "the product, or %.*s*10^(%.60s) for the number",
                   s->text, name, size, s->text, suffix, size, s->text,
                   suffix + 1 + (suffix[1] == '+'));
}

/* 3i, 3j or 3im beside that name. Only .poly has these suffixes, which follow the leaf's text. */
static void check_imaginary(lowering *l, const syntax *s) {
    if (l->imported)
        return;
    const char *name = swallowed_name(l, s, l->source->text + s->offset + strlen(s->text));
    if (name)
        lower_warn(l, s,
                   "%.60s%s is read as an imaginary number, which does not involve '%s'; write "
                   "%.60s*%s for the product, or %.60s*I for the number",
                   s->text, name, name, s->text, name, s->text);
}

node lower_literal(lowering *l, const syntax *s) {
    node value = lower_number(l, s, s->text);
    if (l->rounded && literal_is_rounded(s->text))
        *l->rounded = true;
    if (l->model && !l->in_start) {
        check_exponent(l, s);
        check_imaginary(l, s);
    }
    return l->freed ? lower_freed(l, s, value) : value;
}
