/* The scanner of PHCpack systems. It stops at the last polynomial that the first line counts. */
%option reentrant bison-bridge bison-locations prefix="phc_" extra-type="parsing *"
%option noyywrap nounput noinput noyyalloc noyyrealloc noyyfree nodefault never-interactive 8bit full ecs

%top{
#include "grammar/phc_parser.h"
#define YYSTYPE PHC_STYPE
#define YYLTYPE PHC_LTYPE
#define YY_DECL int phc_scan(YYSTYPE *yylval_param, YYLTYPE *yylloc_param, void *yyscanner)
}

%{
#include "grammar/scanning.h"
%}

/* INITIAL is the first line. `mode` is 1 once it has a count; `counter` polynomials are to come. */
%x BODY

number    ([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?
letter    [A-Za-z]|[\xce\xcf][\x80-\xbf]
name      {letter}({letter}|[0-9_.\[\]])*

%%

%{
    if (YY_START == BODY && yyextra->counter == 0)
        return 0;
%}

<*>[ \t\f\v]+

[0-9]{1,9}             { if (yyextra->mode++ == 0)
                             yyextra->counter = (int)strtol(yytext, NULL, 10);
                         LEAF(SYNTAX_NUMBER);
                         return PHC_COUNT; }
\n                     { if (yyextra->mode) {
                             BEGIN(BODY);
                             return PHC_LINE_END;
                         } }
[0-9]{10,}|.           { source_fail(yyextra->source, *yylloc,
                                     "a file that starts with a number is a PHCpack system, whose first "
                                     "line holds only the numbers of equations and unknowns"); }

<BODY>{
\n
{number}               { LEAF(SYNTAX_NUMBER); return PHC_NUMBER; }
[iI]                   { LEAF(SYNTAX_I); return PHC_CONSTANT; }
{name}                 { LEAF(SYNTAX_NAME); return PHC_NAME; }
"**"                   { return '^'; }
";"                    { yyextra->counter--; return ';'; }
[-+*/^()]              { return *yytext; }
.                      { syntax_bad_character(yyextra); }
}

<<EOF>>                { AT_END(); return 0; }

%%

SCANNER_SUPPORT(phc_parse)

void phc_read(parsing *p) {
    run_parser(p);
}
