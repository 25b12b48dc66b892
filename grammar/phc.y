/* The grammar of PHCpack systems. It takes more than phc does, always in the ordinary meaning. */
%define api.pure full
%define api.prefix {phc_}
%define api.token.prefix {PHC_}
%define api.value.type {syntax *}
%define api.location.type {int}
%define parse.error custom
%define parse.lac full
%locations
%param {void *scanner} {parsing *p}

%code requires {
#include "grammar/syntax.h"
}

%code provides {
int phc_scan(PHC_STYPE *yylval_param, PHC_LTYPE *yylloc_param, void *yyscanner);
}

%code {
#include "grammar/parsing.h"
PARSER_SUPPORT(phc_scan)
}

%token NAME "name" NUMBER "number" CONSTANT "constant" COUNT "count" LINE_END "line break"

%%

input: counts LINE_END polynomials        { p->result = MAKE(LIST, @1, $1, $3); };

counts
    : COUNT                               { $$ = LIST($1); }
    | COUNT COUNT                         { $$ = ADD(LIST($1), $2); }
    ;

polynomials
    : %empty                              { $$ = MAKE(LIST, p->token, NULL, NULL); }
    | polynomials sum ';'                 { $$ = ADD($1, $2); }
    ;

sum
    : product
    | sum '+' product                     { $$ = CHAIN(SUM, $1, $3, false); }
    | sum '-' product                     { $$ = CHAIN(SUM, $1, $3, true); }
    ;

product
    : signed
    | product '*' signed                  { $$ = CHAIN(PRODUCT, $1, $3, false); }
    | product '/' signed                  { $$ = CHAIN(PRODUCT, $1, $3, true); }
    ;

signed
    : atom
    | atom '^' signed                     { $$ = MAKE(POWER, @2, $1, $3); }
    | '-' signed                          { $$ = MAKE(NEGATE, @1, $2, NULL); }
    | '+' signed                          { $$ = $2; }
    ;

atom
    : NAME
    | NUMBER
    | CONSTANT
    | '(' sum ')'                         { $$ = $2; }
    ;

%%

PARSER_REPORT()
