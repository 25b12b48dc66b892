/* The scanner of .poly files. A word is a keyword only at the start of a statement or straight
 * after an operand. No name can stand in either place, so no word needs to be reserved. */
%option reentrant bison-bridge bison-locations prefix="poly_" extra-type="parsing *"
%option noyywrap nounput noinput noyyalloc noyyrealloc noyyfree nodefault never-interactive 8bit full ecs

%top{
#include "grammar/poly_parser.h"
#define YYSTYPE POLY_STYPE
#define YYLTYPE POLY_LTYPE
#define YY_DECL int poly_scan(YYSTYPE *yylval_param, YYLTYPE *yylloc_param, void *yyscanner)
}

%{
#include "grammar/scanning.h"

/* AT_EQUATIONS is as AT_OPERAND, but a brace there opens a list of equations, and no block. */
enum { AT_STATEMENT, AT_OPERAND, AT_OPERATOR, AT_VALUES, AT_EQUATIONS };
static int word(parsing *p, syntax **value, const char *text, int length);
static syntax *imaginary(parsing *p, const char *text, int length);

/* Returns a token, noting what comes after it. */
#define TOKEN(token, next)    \
    do {                      \
        BEGIN(INITIAL);       \
        yyextra->mode = next; \
        return token;         \
    } while (0)
%}

/* Before each value of a start root. `counter` is 1 throughout such a statement. */
%s ROOT

tail      [\x80-\xbf]
latin     \xc2\xb5|\xc3[\x80-\x96\x98-\xb6\xb8-\xbf]|[\xc4-\xc9]{tail}
greek     [\xcc-\xdf]{tail}|\xe1[\xb4-\xbf]{tail}|\xf0\x9d[\x90-\x9f]{tail}
symbol    \xe2[\x82\x84]{tail}|[\xe3-\xed]{tail}{tail}
letter    [A-Za-z_]|{latin}|{greek}|{symbol}
name      {letter}({letter}|[0-9])*
mantissa  [0-9]+\.?[0-9]*|\.[0-9]+
decimal   {mantissa}([eE][-+]?[0-9]+)?
number    {decimal}|{mantissa}"*^"[-+]?[0-9]+
module    np|numpy|sp|sym|sympy|math|cmath
index     0|[1-9][0-9]*
unknown   {name}("["{index}(,{index})*"]")?"'"?
complex   -?{decimal}("*I"|" "?[-+]" "?{decimal}"*I")?

%%

%{
    if (yyextra->mode == AT_VALUES)
        TOKEN(POLY_VALUES, AT_OPERAND);
%}

[ \t\n\f\v]+|#.*

<ROOT>{unknown}" "?=" "?{complex}[,;] {
    KEEP(yyleng - 1);
    *yylval = syntax_make(yyextra, SYNTAX_ENTRY, *yylloc, NULL, NULL);
    TOKEN(POLY_ENTRY, AT_OPERATOR);
}

[0-9]+/".."            { LEAF(SYNTAX_NUMBER); TOKEN(POLY_NUMBER, AT_OPERATOR); }
{number}               { LEAF(SYNTAX_NUMBER); TOKEN(POLY_NUMBER, AT_OPERATOR); }
{number}"°"            { *yylval = syntax_leaf(yyextra, SYNTAX_NUMBER, yytext, yyleng - 2);
                         TOKEN(POLY_NUMBER, AT_OPERATOR); }
{number}([ijI]|im|" I") { *yylval = imaginary(yyextra, yytext, yyleng);
                         TOKEN(POLY_NUMBER, AT_OPERATOR); }
{number}{name}         { source_fail(yyextra->source, *yylloc,
                                     "a number runs into a name; a product needs '*', as in 2*x"); }
I                      { LEAF(SYNTAX_I); TOKEN(POLY_CONSTANT, AT_OPERATOR); }
pi|"π"                 { LEAF(SYNTAX_PI); TOKEN(POLY_CONSTANT, AT_OPERATOR); }

{name} {
    int token = word(yyextra, yylval, yytext, yyleng);
    yyextra->counter |= token == POLY_ROOT;
    BEGIN(token == POLY_ROOT ? ROOT : INITIAL);
    return token;
}

\"[^"\n\0]*\"          { *yylval = syntax_leaf(yyextra, SYNTAX_STRING, yytext + 1, yyleng - 2);
                         TOKEN(POLY_STRING, AT_OPERATOR); }
\"                     { source_fail(yyextra->source, *yylloc, "this quote is never closed"); }
"//"|"/*"|"%"          { source_fail(yyextra->source, *yylloc,
                                     "unexpected '%s'; a comment starts with '#'", yytext); }

 /* As MATLAB, Mathematica and Python write them: see also compiler/front/pasted.c. */
"=="                   { TOKEN('=', AT_OPERAND); }
"."[*/^]               { TOKEN(yytext[1], AT_OPERAND); }
"..."[ \t]*\n
{module}"."/[A-Za-z]

".."                   { TOKEN(POLY_DOTS, AT_OPERAND); }
"->"|"→"               { TOKEN(POLY_ARROW, AT_OPERAND); }
"<->"|"↔"              { TOKEN(POLY_SWAP, AT_OPERAND); }
">"=?|"≥"              { TOKEN(POLY_AT_LEAST, AT_OPERAND); }
"<"=?|"≤"              { TOKEN(POLY_AT_MOST, AT_OPERAND); }
"**"                   { TOKEN('^', AT_OPERAND); }
"'"                    { TOKEN(POLY_PRIME, AT_OPERATOR); }
[-+*/^=(\[]            { TOKEN(*yytext, AT_OPERAND); }
[)\]]                  { TOKEN(*yytext, AT_OPERATOR); }
[;{}]                  { bool list = *yytext == '{' && yyextra->mode == AT_EQUATIONS;
                         yyextra->counter = 0;
                         TOKEN(*yytext, list ? AT_OPERAND : AT_STATEMENT); }
","                    { BEGIN(yyextra->counter ? ROOT : INITIAL);
                         yyextra->mode = AT_OPERAND;
                         return ','; }
.                      { syntax_bad_character(yyextra); }
<<EOF>>                { AT_END(); return 0; }

%%

typedef struct keyword {
    const char *text;
    int token, next;
} keyword;

static const keyword openers[] = {
    {"root", POLY_ROOT, AT_OPERAND},
    {"variables", POLY_VARIABLES, AT_OPERAND},   {"variable", POLY_VARIABLES, AT_OPERAND},
    {"parameters", POLY_PARAMETERS, AT_OPERAND}, {"parameter", POLY_PARAMETERS, AT_OPERAND},
    {"equation", POLY_EQUATION, AT_EQUATIONS},   {"equations", POLY_EQUATION, AT_EQUATIONS},
    {"planar", POLY_PLANAR, AT_STATEMENT},       {"rotation", POLY_ROTATION, AT_STATEMENT},
    {"real", POLY_REAL, AT_STATEMENT},           {"let", POLY_LET, AT_OPERAND},
    {"for", POLY_FOR, AT_OPERAND},               {"task", POLY_TASK, AT_OPERAND},
    {"given", POLY_GIVEN, AT_OPERAND},           {"physical", POLY_PHYSICAL, AT_OPERAND},
    {"exclude", POLY_EXCLUDE, AT_OPERAND},       {"symmetry", POLY_SYMMETRY, AT_OPERAND},
    {"cognate", POLY_COGNATE, AT_OPERAND},       {"group", POLY_GROUP, AT_OPERAND},
    {"expect", POLY_EXPECT, AT_OPERAND},         {"start", POLY_START, AT_OPERATOR},
    {"linkage", POLY_LINKAGE, AT_OPERAND},       {"frame", POLY_FRAME, AT_OPERAND},
    {"joints", POLY_JOINTS, AT_OPERAND},         {"joint", POLY_JOINTS, AT_OPERAND},
    {"slider", POLY_SLIDER, AT_OPERAND},         {"ground", POLY_GROUND, AT_OPERAND},
    {"link", POLY_LINK, AT_OPERAND},             {"move", POLY_MOVE, AT_OPERAND},
    {"drivers", POLY_DRIVERS, AT_OPERAND},       {"driver", POLY_DRIVERS, AT_OPERAND},
    {"spare", POLY_SPARE, AT_OPERAND},           {"length", POLY_LENGTH, AT_OPERAND},
    {"measure", POLY_MEASURE, AT_OPERAND},       {"require", POLY_REQUIRE, AT_OPERAND},
    {"fix", POLY_FIX, AT_OPERAND},               {"angle", POLY_ANGLE, AT_STATEMENT},
    {"implied", POLY_IMPLIED, AT_OPERAND},       {0}};

static const keyword joiners[] = {
    {"for", POLY_FOR, AT_OPERAND},             {"in", POLY_IN, AT_OPERAND},
    {"and", POLY_AND, AT_OPERAND},             {"or", POLY_OR, AT_OPERAND},
    {"positions", POLY_POSITIONS, AT_OPERAND}, {"position", POLY_POSITIONS, AT_OPERAND},
    {"roots", POLY_ROOTS, AT_OPERAND},         {"root", POLY_ROOTS, AT_OPERAND},
    {"from", POLY_FROM, AT_OPERAND},           {"along", POLY_ALONG, AT_OPERAND},
    {"carries", POLY_CARRIES, AT_OPERAND},     {"at", POLY_AT, AT_OPERAND},
    {"to", POLY_TO, AT_OPERAND},               {0}};

static _Noreturn void no_such_statement(parsing *p, const char *text) {
    suggestion near = {.written = text};
    for (const keyword *k = openers; k->text; k++)
        suggestion_offer(&near, k->text);
    if (near.best)
        source_fail(p->source, p->token, "'%s' is no statement; did you mean '%s'?", text, near.best);
    source_fail(p->source, p->token,
                "'%.200s' is no statement; start with a keyword such as 'variables', 'parameters', "
                "'let' or 'equation'", text);
}

static int word(parsing *p, syntax **value, const char *text, int length) {
    if (p->mode == AT_STATEMENT || p->mode == AT_OPERATOR)
        for (const keyword *k = p->mode == AT_STATEMENT ? openers : joiners; k->text; k++)
            if (strcmp(k->text, text) == 0) {
                p->mode = k->next;
                return k->token;
            }
    if (p->mode == AT_STATEMENT)
        no_such_statement(p, text);
    *value = syntax_leaf(p, SYNTAX_NAME, text, length);
    p->mode = AT_OPERATOR;
    return POLY_NAME;
}

static syntax *imaginary(parsing *p, const char *text, int length) {
    while (strchr("ijmI ", text[length - 1]))
        length--;
    syntax *size = syntax_leaf(p, SYNTAX_NUMBER, text, length);
    return syntax_make(p, SYNTAX_PRODUCT, p->token, size, syntax_leaf(p, SYNTAX_I, "I", 1));
}

SCANNER_SUPPORT(poly_parse)

void poly_read(parsing *p) {
    p->mode = AT_STATEMENT;
    run_parser(p);
}

void poly_read_values(parsing *p) {
    p->mode = AT_VALUES;
    run_parser(p);
}
