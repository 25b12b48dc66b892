/* The grammar of .poly files. The scanner decides which words are keywords where. */
%define api.pure full
%define api.prefix {poly_}
%define api.token.prefix {POLY_}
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
int poly_scan(POLY_STYPE *yylval_param, POLY_LTYPE *yylloc_param, void *yyscanner);
}

%code {
#include "grammar/parsing.h"
PARSER_SUPPORT(poly_scan)

static syntax *qualified(syntax *statement, qualifier kind, int offset) {
    statement->qualifier = kind;
    statement->offset = offset;
    return statement;
}

static syntax *repeated(parsing *p, syntax *body, syntax *clause) {
    return body->kind == SYNTAX_EACH ? ADD(body, clause) : MAKE(EACH, body->offset, body, clause);
}

static syntax *start_statement(parsing *p, syntax *content, int begin, int last) {
    p->start_begin = begin;
    p->start_end = last + 1;
    return MAKE(START, begin, content, NULL);
}
}

%token VALUES "list of values" ENTRY "value"
%token NAME "name" NUMBER "number" CONSTANT "constant" STRING "quoted file name"
%token PRIME "prime" DOTS "'..'" ARROW "'->'" SWAP "'<->'"
%token VARIABLES "'variables'" PARAMETERS "'parameters'" EQUATION "'equation'" LET "'let'"
%token PLANAR "'planar'" ROTATION "'rotation'" REAL "'real'" FOR "'for'" IN "'in'"
%token TASK "'task'" POSITIONS "'positions'" GIVEN "'given'" PHYSICAL "'physical'"
%token EXCLUDE "'exclude'" AND "'and'" OR "'or'" SYMMETRY "'symmetry'" COGNATE "'cognate'"
%token GROUP "'group'" EXPECT "'expect'" ROOTS "'roots'" START "'start'" FROM "'from'" ROOT "'root'"
%token LINKAGE "'linkage'" FRAME "'frame'" JOINTS "'joints'" SLIDER "'slider'" ALONG "'along'"
%token GROUND "'ground'" LINK "'link'" CARRIES "'carries'" MOVE "'move'" AT "'at'" TO "'to'"
%token DRIVERS "'drivers'" SPARE "'spare'" LENGTH "'length'" MEASURE "'measure'" REQUIRE "'require'"
%token FIX "'fix'" ANGLE "'angle'" IMPLIED "'implied'"
%token AT_LEAST "'>='" AT_MOST "'<='"

%%

input
    : statements                          { p->result = $1; }
    | VALUES bindings                     { p->result = $2; }
    | VALUES                              { p->result = MAKE(LIST, 0, NULL, NULL); }
    ;

statements
    : %empty                              { $$ = MAKE(BLOCK, p->token, NULL, NULL); }
    | statements ';'                      { $$ = $1; }
    | statements simple ';'               { $$ = ADD($1, $2); }
    | statements compound                 { $$ = ADD($1, $2); }
    ;

block: '{' statements '}'                 { $$ = $2; @$ = @3; };

compound
    : clause block                        { $$ = MAKE(EACH, @1, $2, $1); }
    | LINKAGE block                       { $$ = MAKE(LINKAGE, @1, $2, NULL); }
    | START block                         { $$ = start_statement(p, $2, @1, @2); }
    | START FROM STRING ';'               { $$ = start_statement(p, $3, @1, @4); }
    ;

simple
    : declaration
    | PLANAR declaration                  { $$ = qualified($2, QUALIFIER_PLANAR, @1); }
    | ROTATION declaration                { $$ = qualified($2, QUALIFIER_ROTATION, @1); }
    | REAL declaration                    { $$ = qualified($2, QUALIFIER_REAL, @1); }
    | ANGLE VARIABLES names               { $$ = qualified(AS(VARIABLES, @1, $3), QUALIFIER_ANGLE, @1); }
    | EQUATION relations                  { $$ = AS(EQUATIONS, @1, $2); }
    | EQUATION '[' relations ']'          { $$ = AS(EQUATIONS, @1, $3); }
    | EQUATION '{' relations '}'          { $$ = AS(EQUATIONS, @1, $3); }
    | PLANAR EQUATION relations           { $$ = qualified(AS(EQUATIONS, @1, $3), QUALIFIER_PLANAR, @1); }
    | LET bindings                        { $$ = AS(LET, @1, $2); }
    | TASK sum POSITIONS '(' names ')'    { $$ = MAKE(TASK, @1, $2, $5); }
    | GIVEN bindings                      { $$ = AS(GIVEN, @1, $2); }
    | SPARE bindings                      { $$ = AS(SPARE, @1, $2); }
    | PHYSICAL relations                  { $$ = AS(PHYSICAL, @1, $2); }
    | EXCLUDE alternatives                { $$ = AS(EXCLUDE, @1, $2); }
    | SYMMETRY maps                       { $$ = AS(SYMMETRY, @1, $2); }
    | COGNATE maps                        { $$ = AS(COGNATE, @1, $2); }
    | GROUP items                         { $$ = AS(GROUP, @1, $2); }
    | IMPLIED items                       { $$ = AS(IMPLIED, @1, $2); }
    | EXPECT sum ROOTS                    { $$ = MAKE(EXPECT, @1, $2, NULL); }
    | FIX bindings                        { $$ = AS(FIX, @1, $2); }
    | ROOT bindings                       { $$ = AS(ROOT, @1, $2); }
    | FRAME sum                           { $$ = MAKE(FRAME, @1, $2, NULL); }
    | FRAME sum ',' sum                   { $$ = MAKE(FRAME, @1, $2, $4); }
    | JOINTS bindings                     { $$ = AS(JOINTS, @1, $2); }
    | SLIDER binding ALONG sum            { $$ = MAKE(SLIDER, @1, $2, $4); }
    | SLIDER binding                      { $$ = MAKE(SLIDER, @1, $2, NULL); }
    | GROUND names                        { $$ = MAKE(GROUND, @1, $2, NULL); }
    | LINK names                          { $$ = MAKE(LINK, @1, $2, NULL); }
    | LINK names CARRIES NAME             { $$ = MAKE(LINK, @1, $2, $4); }
    | MOVE postfix AT sum TO sum          { $$ = ADD(MAKE(MOVE, @1, $2, $4), $6); }
    | DRIVERS names                       { $$ = AS(DRIVERS, @1, $2); }
    | LENGTH postfix ',' postfix '=' sum  { $$ = ADD(MAKE(LENGTH, @1, $2, $4), $6); }
    | MEASURE bindings                    { $$ = AS(MEASURE, @1, $2); }
    | REQUIRE sum AT_LEAST sum            { $$ = MAKE(REQUIRE, @1, $2, $4); }
    | REQUIRE sum AT_MOST sum             { $$ = MAKE(REQUIRE, @1, $4, $2); }
    ;

declaration
    : VARIABLES names                     { $$ = AS(VARIABLES, @1, $2); }
    | PARAMETERS bindings                 { $$ = AS(PARAMETERS, @1, $2); }
    ;

names
    : postfix                             { $$ = LIST($1); }
    | names ',' postfix                   { $$ = ADD($1, $3); }
    ;

bindings
    : binding                             { $$ = LIST($1); }
    | bindings ',' binding                { $$ = ADD($1, $3); }
    ;

binding
    : postfix                             { $$ = MAKE(EQUALS, @1, $1, NULL); }
    | postfix '=' sum                     { $$ = MAKE(EQUALS, @1, $1, $3); }
    | ENTRY
    ;

clause: FOR NAME IN range                 { $$ = MAKE(CLAUSE, @1, $2, $4); };
range: sum DOTS sum                       { $$ = MAKE(RANGE, @1, $1, $3); };

relations
    : relation                            { $$ = LIST($1); }
    | relations ',' relation              { $$ = ADD($1, $3); }
    ;

relation
    : sum                                 { $$ = MAKE(EQUALS, @1, $1, NULL); }
    | sum '=' sum                         { $$ = MAKE(EQUALS, @1, $1, $3); }
    | relation clause                     { $$ = repeated(p, $1, $2); }
    ;

alternatives
    : conjunction                         { $$ = LIST($1); }
    | alternatives OR conjunction         { $$ = ADD($1, $3); }
    ;

conjunction
    : relation                            { $$ = LIST($1); }
    | conjunction AND relation            { $$ = ADD($1, $3); }
    ;

maps
    : map                                 { $$ = LIST($1); }
    | maps ',' map                        { $$ = ADD($1, $3); }
    ;

map
    : sum ARROW sum                       { $$ = MAKE(MAP, @1, $1, $3); }
    | sum SWAP sum                        { $$ = MAKE(SWAP, @1, $1, $3); }
    | map clause                          { $$ = repeated(p, $1, $2); }
    ;

items
    : item                                { $$ = LIST($1); }
    | items ',' item                      { $$ = ADD($1, $3); }
    ;

item
    : sum
    | item clause                         { $$ = repeated(p, $1, $2); }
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
    : postfix
    | postfix '^' signed                  { $$ = MAKE(POWER, @2, $1, $3); }
    | '-' signed                          { $$ = MAKE(NEGATE, @1, $2, NULL); }
    | '+' signed                          { $$ = $2; }
    ;

postfix
    : NAME
    | NUMBER
    | CONSTANT
    | '(' items ')'                       { bool brackets = $2->count == 1 && $2->first->kind != SYNTAX_EACH;
                                            $$ = brackets ? $2->first : AS(LIST, @1, $2); }
    | arguments ')'
    | indices ']'
    | postfix PRIME                       { $$ = MAKE(PRIME, @1, $1, NULL); }
    ;

arguments
    : NAME '(' item                       { $$ = MAKE(CALL, @1, $1, $3); }
    | arguments ',' item                  { $$ = ADD($1, $3); }
    ;

indices
    : postfix '[' index                   { $$ = MAKE(INDEX, @1, $1, $3); }
    | indices ',' index                   { $$ = ADD($1, $3); }
    ;

index: sum | range;

%%

PARSER_REPORT()
