/* What each flex scanner includes: token offsets, and memory and failure by way of the arena. */
#ifndef GRAMMAR_SCANNING_H
#define GRAMMAR_SCANNING_H

#include "grammar/syntax.h"

#include <string.h>

/* The code that flex writes has a variable called `source`. */
#pragma GCC diagnostic ignored "-Wshadow"

#define YY_USER_ACTION                           \
    *yylloc = yyextra->token = yyextra->scanned; \
    yyextra->scanned += yyleng;

#define YY_FATAL_ERROR(message) \
    ((void)yy_fatal_error,      \
     arena_fail(yyget_extra(yyscanner)->arena, LOCKSTEP_FAILED, "scanner: %s", message))

/* Keeps the first `count` bytes of the token, and leaves the rest to be scanned again. */
#define KEEP(count)                                 \
    do {                                            \
        yyless(count);                              \
        yyextra->scanned = yyextra->token + yyleng; \
    } while (0)

#define AT_END() (*yylloc = yyextra->token = yyextra->scanned = yyextra->source->length)
#define LEAF(kind) (*yylval = syntax_leaf(yyextra, kind, yytext, yyleng))

/* Defines flex's allocator, and run_parser. Only flex's stack of buffers is ever reallocated, and
 * with one buffer that never happens. */
#define SCANNER_SUPPORT(parse)                                        \
    void *yyalloc(yy_size_t size, yyscan_t scanner) {                 \
        return arena_alloc(yyget_extra(scanner)->arena, 1, size);     \
    }                                                                 \
    void *yyrealloc(void *memory, yy_size_t size, yyscan_t scanner) { \
        (void)memory, (void)size, (void)scanner;                      \
        return NULL;                                                  \
    }                                                                 \
    void yyfree(void *memory, yyscan_t scanner) {                     \
        (void)memory, (void)scanner;                                  \
    }                                                                 \
    static void run_parser(parsing *p) {                              \
        yyscan_t scanner;                                             \
        yylex_init_extra(p, &scanner);                                \
        yy_scan_bytes(p->source->text, p->source->length, scanner);   \
        parse(scanner, p);                                            \
    }

#endif
