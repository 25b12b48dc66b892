/* Builds syntax trees, and words the syntax errors of all three grammars. */
#include "grammar/syntax.h"

#include "support/text.h"

#include <ctype.h>
#include <string.h>

/* ---- Building ---- */

/* Nodes and names are many and small, so they are packed closer than the arena would. */
static void *take(parsing *p, syntax_pool *pool, size_t bytes) {
    enum { POOL_BYTES = 1 << 15 };
    if (bytes > pool->left) {
        pool->left = bytes + POOL_BYTES;
        pool->next = NEW(p->arena, char, pool->left);
    }
    pool->left -= bytes;
    pool->next += bytes;
    return pool->next - bytes;
}

syntax *syntax_append(parsing *p, syntax *parent, syntax *child) {
    if (!child)
        return parent;
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->count++;
    if (child->depth >= parent->depth)
        parent->depth = child->depth + 1;
    if (parent->depth > SYNTAX_MAX_DEPTH)
        syntax_too_deep(p);
    return parent;
}

syntax *syntax_make(parsing *p, syntax_kind kind, int offset, syntax *first, syntax *second) {
    if (++p->node_count > SYNTAX_MAX_NODES)
        source_fail(p->source, p->token,
                    "the file has more than the limit of %d names, numbers and operations",
                    SYNTAX_MAX_NODES);
    syntax *s = syntax_as(take(p, &p->nodes, sizeof *s), kind, offset);
    return syntax_append(p, syntax_append(p, s, first), second);
}

syntax *syntax_as(syntax *s, syntax_kind kind, int offset) {
    s->kind = kind;
    s->offset = offset;
    return s;
}

syntax *syntax_leaf(parsing *p, syntax_kind kind, const char *bytes, int length) {
    if (kind == SYNTAX_NAME && length > SYNTAX_MAX_NAME)
        source_fail(p->source, p->token, "this name is longer than the limit of %d bytes",
                    SYNTAX_MAX_NAME);
    syntax *s = syntax_make(p, kind, p->token, NULL, NULL);
    s->text = memcpy(take(p, &p->names, (size_t)length + 1), bytes, (size_t)length);
    return s;
}

syntax *syntax_chain(parsing *p, syntax_kind kind, syntax *left, syntax *right, bool inverted) {
    right->inverted = inverted;
    return left->kind == kind ? syntax_append(p, left, right)
                              : syntax_make(p, kind, left->offset, left, right);
}

/* ---- Syntax errors ---- */

void syntax_too_deep(parsing *p) {
    source_fail(p->source, p->token,
                "this is nested more deeply than the limit of %d levels; name the inner parts",
                SYNTAX_MAX_DEPTH);
}

void syntax_bad_character(parsing *p) {
    const char *at = p->source->text + p->token;
    unsigned char byte = (unsigned char)*at;
    if (byte < ' ' || byte == 0x7f || strncmp(at, "\ufffd", 3) == 0)
        source_fail(p->source, p->token, "these bytes are not text; save the file as plain UTF-8");
    int length = 1;
    while ((at[length] & 0xc0) == 0x80)
        length++;
    bool raised = strncmp(at, "²", 2) == 0 || strncmp(at, "³", 2) == 0;
    source_fail(p->source, p->token, "unexpected character '%.*s'%s", length, at,
                raised ? "; write a power as x^2" : "");
}

static bool among(const char *name, const char *const *names, int count) {
    for (int i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* Lists the tokens that were expected, except the operators that may follow any expression. */
static const char *wanted(parsing *p, const char *const *expected, int count) {
    static const char *const going_on[] = {"'+'", "'-'", "'*'",   "'/'",  "'^'",
                                           "'('", "'['", "prime", "'for'"};
    if (among("'equation'", expected, count))
        return among("'}'", expected, count) ? "a statement or '}'" : "a statement";
    if (among("number", expected, count) && among("name", expected, count))
        return "an expression";
    bool after_operand = among("'*'", expected, count) || among("prime", expected, count);
    text list = {.arena = p->arena};
    for (int i = 0; i < count; i++)
        if (!after_operand || !among(expected[i], going_on, sizeof going_on / sizeof *going_on))
            text_print(&list, "%s%s%s", list.length ? " or " : "",
                       islower((unsigned char)expected[i][0]) ? "a " : "", expected[i]);
    return list.length ? list.data : "an operator";
}

void syntax_unexpected(parsing *p, const char *const *expected, int count) {
    source *s = p->source;
    const char *at = s->text + p->token;
    bool ended = p->token >= s->length;
    bool word = isalnum((unsigned char)*at) || (unsigned char)*at >= 0x80 || *at == '(';
    bool new_line = memchr(s->text + p->previous_end, '\n', (size_t)(p->token - p->previous_end));
    bool between = among("'equation'", expected, count) || among("declaration", expected, count);
    bool may_end = !between && among("';'", expected, count);
    if (may_end && *at == '{')
        source_fail(s, p->token,
                    "unexpected '{'; if this is a loop, the statement before it lacks its ';'");
    if (may_end && (ended || *at == '}' || (word && new_line)))
        source_fail(s, p->previous_end, "missing ';' at the end of this statement");
    if (ended)
        source_fail(s, p->previous_end, "expected %s, but the text ends here",
                    wanted(p, expected, count));
    int length = p->scanned - p->token;
    if (may_end && length == (int)strlen("carries") && strncmp(at, "carries", (size_t)length) == 0)
        source_fail(s, p->token,
                    "only a moving link carries a column, and only one, as in 'link B, S carries "
                    "travel;'");
    if (length > SYNTAX_MAX_NAME)
        length = 1;
    source_fail(s, p->token, "expected %s before '%.*s'%s", wanted(p, expected, count),
                *at == '\n' ? 0 : length, at,
                word && among("'*'", expected, count) ? "; a product needs '*'" : "");
}
