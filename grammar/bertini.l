/* The scanner of Bertini 1 input files. Bertini deletes all white space and comments before it reads
 * anything, so a long number or name may be broken across lines. */
%option reentrant bison-bridge bison-locations prefix="bertini_" extra-type="parsing *"
%option noyywrap nounput noinput noyyalloc noyyrealloc noyyfree nodefault never-interactive 8bit full ecs

%top{
#include "grammar/bertini_parser.h"
#define YYSTYPE BERTINI_STYPE
#define YYLTYPE BERTINI_LTYPE
#define YY_DECL int bertini_scan(YYSTYPE *yylval_param, YYLTYPE *yylloc_param, void *yyscanner)
}

%{
#include "grammar/scanning.h"

#include <ctype.h>

static syntax *joined(parsing *p, syntax_kind kind, const char *text, int length);
static int before_next_statement(const parsing *p, const char *text, int length);
%}

/* INITIAL is the start of a statement. `counter` is 1 once there has been one, and `mode` is where
 * the latest assignment began. */
%x SETTINGS SETTING BODY

gap       [ \t\n\f\v]|%[^\n]*\n
digits    [0-9]({gap}*[0-9])*
mantissa  {digits}({gap}*\.({gap}*{digits})?)?|\.{gap}*{digits}
number    {mantissa}({gap}*[eE]{gap}*([-+]{gap}*)?{digits})?
inner     [A-Za-z0-9_\[\]]
name      [A-Za-z]({gap}*{inner})*
kind      (hom_)?variable_group|(path)?variable|parameter|constant|function|random(_real)?|definedSubfunction

%%

<*>[ \t\n\f\v]+|%.*

<SETTINGS>{
END|INPUT              { BEGIN(INITIAL); }
";"
[A-Za-z][A-Za-z0-9_]*  { LEAF(SYNTAX_SETTING); BEGIN(SETTING); return BERTINI_KEY; }
}

<SETTING>{
":"                    { return ':'; }
[-+.0-9A-Za-z_/]+      { LEAF(SYNTAX_STRING); BEGIN(SETTINGS); return BERTINI_VALUE; }
}

CONFIG                 { BEGIN(SETTINGS); }
INPUT
END                    { if (yyextra->counter) return 0; }
{kind}                 { LEAF(SYNTAX_DECLARATION); BEGIN(BODY); yyextra->counter = 1; return BERTINI_KIND; }
[A-Za-z]{inner}*       { KEEP(0); BEGIN(BODY); yyextra->counter = 1; yyextra->mode = yyextra->token; }

<INITIAL,BODY>";"      { BEGIN(INITIAL); return ';'; }

<BODY>{
{number}               { *yylval = joined(yyextra, SYNTAX_NUMBER, yytext, yyleng); return BERTINI_NUMBER; }
I                      { LEAF(SYNTAX_I); return BERTINI_CONSTANT; }
Pi                     { LEAF(SYNTAX_PI); return BERTINI_CONSTANT; }
pow/[ \t]*"("          { return BERTINI_POW; }
{name}                 { int length = before_next_statement(yyextra, yytext, yyleng);
                         KEEP(length);
                         *yylval = joined(yyextra, SYNTAX_NAME, yytext, yyleng);
                         return BERTINI_NAME; }
"**"                   { source_fail(yyextra->source, *yylloc, "Bertini writes a power with '^'"); }
[-+*/^=(),]            { return *yytext; }
}

<*>.                   { syntax_bad_character(yyextra); }
<<EOF>>                { AT_END(); return 0; }

%%

static int gap_length(const char *text) {
    const char *at = text;
    while (isspace((unsigned char)*at) || *at == '%')
        at += *at == '%' ? strcspn(at, "\n") : 1;
    return (int)(at - text);
}

static syntax *joined(parsing *p, syntax_kind kind, const char *text, int length) {
    char *whole = NEW(p->arena, char, length + 1);
    int count = 0;
    for (int i = 0; i < length; i += 1 + gap_length(text + i + 1))
        whole[count++] = text[i];
    return syntax_leaf(p, kind, whole, count);
}

/* Where a ';' was forgotten, the name stops short of the next statement, so the error says so. */
static int before_next_statement(const parsing *p, const char *text, int length) {
    static const char *const openers[] = {"END", "variable_group", "function", "constant", "parameter"};
    int piece = (int)strcspn(text, " \t\n\f\v%");
    if (piece == length)
        return length;
    const char *next = text + piece + gap_length(text + piece), *after = p->source->text + p->scanned;
    size_t next_length = strcspn(next, " \t\n\f\v%");
    for (size_t i = 0; i < sizeof openers / sizeof *openers; i++)
        if (strlen(openers[i]) == next_length && strncmp(next, openers[i], next_length) == 0)
            return piece;
    return p->token != p->mode && after[gap_length(after)] == '=' ? piece : length;
}

SCANNER_SUPPORT(bertini_parse)

void bertini_read(parsing *p) {
    run_parser(p);
}
