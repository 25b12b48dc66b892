/* The grammar of Bertini 1 input files. */
%define api.pure full
%define api.prefix {bertini_}
%define api.token.prefix {BERTINI_}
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
int bertini_scan(BERTINI_STYPE *yylval_param, BERTINI_LTYPE *yylloc_param, void *yyscanner);
}

%code {
#include "grammar/parsing.h"
PARSER_SUPPORT(bertini_scan)
}

%token NAME "name" NUMBER "number" CONSTANT "constant" POW "'pow'"
%token KIND "declaration" KEY "setting" VALUE "value"

%%

input: statements                         { p->result = $1; };

statements
    : %empty                              { $$ = MAKE(BLOCK, p->token, NULL, NULL); }
    | statements ';'                      { $$ = $1; }
    | statements KEY ':' VALUE            { $$ = ADD($1, ADD($2, $4)); }
    | statements declaration ';'          { $$ = ADD($1, $2); }
    | statements NAME '=' sum ';'         { $$ = ADD($1, MAKE(EQUALS, @2, $2, $4)); }
    ;

declaration
    : KIND NAME                           { $$ = ADD($1, $2); }
    | declaration ',' NAME                { $$ = ADD($1, $3); }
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
    : power
    | '-' signed                          { $$ = MAKE(NEGATE, @1, $2, NULL); }
    | '+' signed                          { $$ = $2; }
    ;

/* Bertini works 2^3^2 out as 64. */
power
    : atom
    | power '^' exponent                  { $$ = MAKE(POWER, @2, $1, $3); }
    ;

exponent
    : atom
    | '-' exponent                        { $$ = MAKE(NEGATE, @1, $2, NULL); }
    | '+' exponent                        { $$ = $2; }
    ;

atom
    : NAME
    | NUMBER
    | CONSTANT
    | '(' sum ')'                         { $$ = $2; }
    | POW '(' sum ',' sum ')'             { $$ = MAKE(POWER, @1, $3, $5); }
    | arguments ')'
    ;

arguments
    : NAME '(' sum                        { $$ = MAKE(CALL, @1, $1, $3); }
    | arguments ',' sum                   { $$ = ADD($1, $3); }
    ;

%%

PARSER_REPORT()
