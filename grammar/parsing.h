/* What each bison parser includes: a location is an offset, and any error ends the parse. */
#ifndef GRAMMAR_PARSING_H
#define GRAMMAR_PARSING_H

#include "grammar/syntax.h"

#define YYLLOC_DEFAULT(place, parts, count) ((place) = YYRHSLOC(parts, (count) ? 1 : 0))
#define YYMAXDEPTH (8 * SYNTAX_MAX_DEPTH)
#define YYINITDEPTH YYMAXDEPTH /* so the stacks are never allocated */

#define MAKE(kind, offset, first, second) syntax_make(p, SYNTAX_##kind, offset, first, second)
#define LIST(first) syntax_make(p, SYNTAX_LIST, (first)->offset, first, NULL)
#define ADD(parent, child) syntax_append(p, parent, child)
#define AS(kind, offset, s) syntax_as(s, SYNTAX_##kind, offset)
#define CHAIN(kind, left, right, inverted) syntax_chain(p, SYNTAX_##kind, left, right, inverted)

/* Defines the functions that bison calls. With custom reports, yyerror means a full stack. */
#define PARSER_SUPPORT(scan)                                                                   \
    static int yylex(YYSTYPE *value, YYLTYPE *place, void *scanner, parsing *p) {              \
        p->previous_end = p->scanned;                                                          \
        return scan(value, place, scanner);                                                    \
    }                                                                                          \
    static void yyerror(const YYLTYPE *place, void *scanner, parsing *p, const char *reason) { \
        (void)place, (void)scanner, (void)reason;                                              \
        syntax_too_deep(p);                                                                    \
    }

#define PARSER_REPORT()                                                                        \
    static int yyreport_syntax_error(const yypcontext_t *context, void *scanner, parsing *p) { \
        (void)scanner;                                                                         \
        yysymbol_kind_t tokens[YYNTOKENS];                                                     \
        const char *names[YYNTOKENS];                                                          \
        int count = yypcontext_expected_tokens(context, tokens, YYNTOKENS);                    \
        for (int i = 0; i < count; i++)                                                        \
            names[i] = yysymbol_name(tokens[i]);                                               \
        syntax_unexpected(p, names, count);                                                    \
    }

#endif
