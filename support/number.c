/* A number is at most one real and one imaginary term, each perhaps a fraction. That covers NumPy's
 * (1+2j), MATLAB's 1 + 2i, Julia's 1 + 2im and Mathematica's 1.5*^-3 + (2*I)/3, and keeps a date or
 * a range such as 1-2 from being read as a sum. */
#include "support/number.h"

#include "support/arena.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEPTH = 4, MOST_CHARACTERS = 4000 };

static const struct {
    const char *from, *to; /* never longer */
} typography[] = {
    {"\u2212", "-"}, {"\u2010", "-"},      {"\u2011", "-"}, {"\u2012", "-"}, {"\u2013", "-"},
    {"\u2014", "-"}, {"\u00a0", " "},      {"\u2009", " "}, {"\u202f", " "}, {"\u3000", " "},
    {"\ufeff", ""},  {"\u200b", ""},       {"\u200e", ""},  {"\u00d7", "*"}, {"\u00b7", "*"},
    {"\u2032", "'"}, {"\u2019", "'"},      {"\u2148", "I"}, {"\u00ba", "°"}, {"\u02da", "°"},
    {"\u25e6", "°"}, {"\u00b5", "\u03bc"},
};

/* The ASCII twin of a full-width digit, bracket or sign of arithmetic, or 0. These forms lie in
 * ASCII's order from U+FF01, whose last byte in UTF-8 is 0x81. */
static char narrow_form(const char *at) {
    if (strncmp(at, "\xef\xbc", 2) != 0)
        return 0;
    const int code = (unsigned char)at[2] - 0x81 + '!';
    return (code >= '(' && code <= '9') || code == '[' || code == ']' ? (char)code : 0;
}

void tidy_text(char *text) {
    char *to = text;
    while ((unsigned char)*to > ' ' && (unsigned char)*to < 0x80) /* nearly every cell, whole */
        to++;
    if (!*to)
        return;
    for (const char *from = to; *from;) {
        size_t i = (unsigned char)*from < 0x80 ? LENGTH(typography) : 0;
        while (i < LENGTH(typography) &&
               strncmp(from, typography[i].from, strlen(typography[i].from)) != 0)
            i++;
        if (i < LENGTH(typography)) {
            from += strlen(typography[i].from);
            to = mempcpy(to, typography[i].to, strlen(typography[i].to));
        } else if (narrow_form(from)) {
            *to++ = narrow_form(from);
            from += strlen("\uff01");
        } else {
            *to++ = *from++;
        }
        if (to == text + 1 && isspace((unsigned char)*text))
            to = text;
    }
    while (to > text && isspace((unsigned char)to[-1]))
        to--;
    *to = '\0';
}

static bool take(const char **at, const char *word) {
    const char *next = *at + strspn(*at, " ");
    if (strncmp(next, word, strlen(word)) != 0)
        return false;
    *at = next + strlen(word);
    return true;
}

static size_t digits_at(const char *at) {
    return strspn(at, "0123456789");
}

/* Rewrites the literal as strtod knows it, so that it is rounded just once. */
static bool read_literal(const char **at, double *value) {
    const char *start = *at + strspn(*at, " "), *end = start + digits_at(start);
    bool point = *end == '.';
    if (point)
        end += 1 + digits_at(end + 1);
    if (end == start + point)
        return false;
    char plain[MOST_CHARACTERS + 2], *to = mempcpy(plain, start, end - start);
    if (*end == '`') /* Mathematica's precision mark */
        end += strspn(end, "`0123456789.");
    const char *power = end;
    if (*power && strchr("eEdD", *power))
        power++;
    else if (!take(&power, "*^") && !(take(&power, "*") && take(&power, "10^")))
        power = NULL;
    size_t sign = power && (*power == '-' || *power == '+');
    if (power && digits_at(power + sign)) {
        end = power + sign + digits_at(power + sign);
        *to++ = 'e';
        to = mempcpy(to, power, end - power);
    }
    *to = '\0';
    *value = strtod(plain, NULL);
    *at = end;
    return true;
}

typedef struct complex_terms {
    double value[2]; /* real, imaginary */
    bool has[2];
} complex_terms;

static bool take_unit(const char **at) {
    return take(at, "im") || take(at, "i") || take(at, "j") || take(at, "I") || take(at, "J");
}

static void negate(complex_terms *p) {
    for (int i = 0; i < 2; i++)
        p->value[i] = p->has[i] ? -p->value[i] : 0;
}

static bool read_sum(const char **at, complex_terms *sum, int depth);

static bool read_factor(const char **at, complex_terms *p, int depth) {
    static const char *const openings[] = {"(", "np.complex128(", "np.float64(", "np.int64("};
    for (size_t i = 0; i < LENGTH(openings); i++)
        if (take(at, openings[i]))
            return read_sum(at, p, depth + 1) && take(at, ")");
    if (take(at, "Complex[")) {
        complex_terms im;
        if (!read_sum(at, p, depth + 1) || !take(at, ",") || !read_sum(at, &im, depth + 1) ||
            p->has[1] || im.has[1])
            return false;
        *p = (complex_terms){{p->value[0], im.value[0]}, {true, true}};
        return take(at, "]");
    }
    *p = (complex_terms){.has[0] = true};
    return read_literal(at, &p->value[0]);
}

static bool read_term(const char **at, complex_terms *p, int depth) {
    bool imaginary = take_unit(at);
    *p = (complex_terms){{1, 0}, {true, false}};
    if ((!imaginary || take(at, "*")) && !read_factor(at, p, depth))
        return false;
    for (bool divided = false;;) {
        double divisor;
        if (!divided && (take(at, "//") || take(at, "/"))) {
            if (!read_literal(at, &divisor))
                return false;
            *p = (complex_terms){{p->value[0] / divisor, p->value[1] / divisor},
                                 {p->has[0], p->has[1]}};
            divided = true;
            continue;
        }
        const char *next = *at;
        take(&next, "*");
        if (imaginary || !take_unit(&next))
            break;
        *at = next;
        imaginary = true;
    }
    if (imaginary && p->has[1])
        return false;
    if (imaginary)
        *p = (complex_terms){{0, p->value[0]}, {false, true}};
    return true;
}

static bool read_sum(const char **at, complex_terms *sum, int depth) {
    *sum = (complex_terms){0};
    for (bool first = true; depth <= MOST_DEPTH; first = false) {
        bool plus = take(at, "+"), minus = take(at, "-"); /* numpy.savetxt writes 1+-2j */
        if (!first && !plus && !minus)
            return true;
        complex_terms term;
        if (!read_term(at, &term, depth))
            return false;
        if (minus)
            negate(&term);
        for (int i = 0; i < 2; i++) {
            if (term.has[i] && sum->has[i])
                return false;
            sum->value[i] = term.has[i] ? term.value[i] : sum->value[i];
            sum->has[i] |= term.has[i];
        }
    }
    return false;
}

static bool names_non_finite(const char *text) {
    static const char *const words[] = {"nan", "inf", "indeterminate"};
    for (size_t i = 0; i < LENGTH(words); i++)
        if (strcasestr(text, words[i]))
            return true;
    return strstr(text, "∞") != NULL;
}

const char *number_read(const char *text, lockstep_complex *value) {
    size_t length = strlen(text);
    if (length > MOST_CHARACTERS)
        return "is longer than the limit of 4000 characters";
    char *end = NULL;
    *value = (lockstep_complex){0};
    if (length && strspn(text, "0123456789.eE+-") == length) /* nearly every cell */
        value->re = strtod(text, &end);
    if (!end || *end) {
        complex_terms sum;
        const char *at = text;
        if (!read_sum(&at, &sum, 0) || *at)
            return names_non_finite(text) ? "is not a finite number" : "is not a number";
        *value = (lockstep_complex){sum.value[0], sum.value[1]};
    }
    return isfinite(value->re) && isfinite(value->im) ? NULL : "is not a finite number";
}

bool looks_numeric(const char *text) {
    text += strspn(text, "(+- .,");
    return isdigit((unsigned char)*text);
}
