/* The state of turning a syntax tree into a model, and the passes that share it. */
#ifndef COMPILER_FRONT_LOWERING_H
#define COMPILER_FRONT_LOWERING_H

#include "compiler/codegen/constant_table.h"
#include "compiler/front/model.h"
#include "grammar/syntax.h"

enum {
    LOWER_MAX_DIGITS = 10000,  /* of a number's numerator or denominator */
    LOWER_MAX_STEPS = 2000000, /* of expanding loops, functions and vectors */
    LOWER_MAX_INDEX = 1000000,
    LOWER_MAX_POSITIONS = 1000
};

/* A number, or a vector of them. */
typedef struct quantity {
    node scalar;
    int length;
    node *items; /* NULL for a number */
} quantity;

typedef struct symbol {
    const char *name;
    const syntax *declared; /* NULL if it comes from elsewhere */
    quantity value;
    const syntax *definition; /* of a function: SYNTAX_EQUALS */
    bool running;             /* a function, while its body is lowered */
    int index_count;          /* if not 0, this is the stem of indexed names, and has no value */
    long least, greatest;     /* of a stem's first index */
    struct symbol *outer;     /* the local name before it; for a function, its scope */
} symbol;

/* What is known of one node of the graph. */
typedef struct node_info {
    double complex value; /* roughly, if it has no inputs */
    int degree;           /* in the unknowns, as written */
    bool has_poles;       /* it divides by something that holds an unknown */
    node forbidden;       /* a node in it that no equation may hold, or NODE_NONE */
    node conjugate;       /* NODE_NONE until it is known */
    node angle; /* an unknown angle in it that is outside sin, cos and exp, or NODE_NONE */
    const syntax *origin;
} node_info;

typedef struct cosine_sine {
    node cosine, sine;
} cosine_sine;

typedef struct unknown_angle {
    node value; /* what its name stands for */
    cosine_sine turned;
    node circle;             /* the equation that ties those two */
    const syntax *first_use; /* that implied its unit, or NULL */
} unknown_angle;

/* The numbers that have been made parameters, where a system is read as a family. */
typedef struct freed_numbers {
    int count;
    node *values;
    struct text *assignments;
} freed_numbers;

typedef struct lowering {
    arena *arena; /* scratch; what the model keeps goes in its graph's arena */
    source *source;
    model *model;
    graph *graph;
    rational *work;
    constant_table *constants; /* of the nodes that have no inputs */
    long steps_left;
    int depth;

    node_info *node_info;
    int node_info_count;

    symbol **table; /* open addressing */
    size_t table_size, symbol_count;
    symbol *locals;
    int loops; /* that are open */

    unknown_angle *angles;         /* [model->angle_count] */
    const model_unknown *surveyed; /* from the lowering that found the angles' units, or NULL */

    const syntax *start, **fixes;
    int fix_count;
    struct linkage_draft *linkage; /* inside the linkage block */
    syntax *plain_lets;            /* those outside loops that hold no unknown or parameter */
    int plain_let_count;
    bool has_equations; /* or unknowns, anywhere in the file */
    bool imported;      /* from another solver's file */
    bool in_start;      /* inside a start block, whose values hold no unknowns */

    bool *rounded;          /* set on reading a rounded number; NULL where that does not matter */
    const char **swallowed; /* the names that a number's suffix was found to spell */
    int swallowed_count;
    freed_numbers *freed; /* NULL unless numbers become parameters */
} lowering;

/* A name with its indices worked out. */
typedef struct indexed_name {
    const char *name, *stem; /* "T[2]" and "T" */
    int index_count;
    long first_index;
} indexed_name;

typedef void lower_visit(lowering *l, const syntax *s, void *context);

static inline quantity quantity_of(node n) {
    return (quantity){.scalar = n, .length = 1};
}

/* Component i. A number serves as every component of a vector. */
static inline node quantity_at(quantity q, int i) {
    return q.items ? q.items[i] : q.scalar;
}

static inline arena *lower_kept(const lowering *l) {
    return l->graph->arena;
}

static inline bool lower_uses(const lowering *l, node n, bank from) {
    return l->graph->nodes[n].uses & USES(from);
}

/* ---- lowering.c ---- */

/* `m` is NULL where only constants are to be lowered. */
lowering *lower_create(const parsing *p, model *m, graph *g);
_Noreturn void lower_fail(const lowering *l, const syntax *at, const char *format, ...)
    PRINTF_LIKE(3, 4);
const char *lower_place(const lowering *l, const syntax *at);
void lower_warn(lowering *l, const syntax *at, const char *format, ...) PRINTF_LIKE(3, 4);
/* Counts work against the limit that keeps any file quick to accept or refuse. */
void lower_spend(lowering *l, const syntax *at, long steps);

/* ---- arithmetic.c: the graph's constructors, with the limits checked ---- */

/* Checks the limits on the nodes made since the last call, records what is known of them, and
 * returns `n`. */
node lower_checked(lowering *l, const syntax *at, node n);
node lower_number(lowering *l, const syntax *at, const char *digits);
node lower_apply(lowering *l, const syntax *at, operation op, node a, node b);
node lower_power(lowering *l, const syntax *at, node base, node exponent);
/* The value of an expression that must have no inputs. */
double complex lower_constant(lowering *l, const syntax *s);
/* A decimal in any locale, rounded to nearest. */
double lower_read_double(const char *text, const char **end);

/* ---- literal.c ---- */

/* The value of a SYNTAX_NUMBER. Notes whether it was rounded, and warns if its suffix is a name. */
node lower_literal(lowering *l, const syntax *s);
bool literal_is_rounded(const char *literal);

/* The parameter that stands for a literal of this value, unless it is whole. coefficients.c */
node lower_freed(lowering *l, const syntax *s, node value);

/* Puts those literals back, for a place where no parameter may stand. coefficients.c */
node lower_unfreed(lowering *l, const syntax *at, node n);

/* As model_parse, for the text of a .poly file without parameters. parse.c */
model *model_parse_freeing(arena *a, const char *text, size_t length, const char *path,
                           freed_numbers *freed);

/* ---- conjugate.c ---- */

/* NODE_NONE if `n` holds a name without a conjugate, which is then left in `*lacking`. */
node lower_try_conjugate(lowering *l, const syntax *at, node n, node *lacking);
node lower_conjugate(lowering *l, const syntax *at, node n);

/* ---- angles.c ---- */

node lower_degree(lowering *l, const syntax *at); /* pi / 180 */
/* Adds the two unknowns of an angle and their equation, and returns the angle's value. */
node lower_add_angle(lowering *l, const syntax *at, const char *name);
unknown_angle *lower_angle(const lowering *l, node n); /* NULL unless `n` is an angle's value */
void lower_implied(lowering *l, const syntax *s);
const char *lower_angle_name(const lowering *l, node n);
/* As lower_apply, but the sin, cos or exp of a sum of angles is expanded. */
node lower_function(lowering *l, const syntax *at, operation op, node argument);
/* The cosine and sine of a sum of angles that is in the unit of `like`. */
cosine_sine lower_as_angle(lowering *l, const syntax *at, node value, const unknown_angle *like);

/* ---- pasted.c ---- */

/* The built-in function that another program calls by this name, or the name itself. */
const char *pasted_function(const char *name);
/* Whether `name[...]` is a call, as in Mathematica. */
bool pasted_is_call(lowering *l, const syntax *indexed);
/* Whether it is Eq(left, right), as in SymPy. */
bool pasted_is_equation(lowering *l, const syntax *s);
/* The value of Pi, Degree or a power of E, or NODE_NONE if `s` is none of those. */
node pasted_constant(lowering *l, const syntax *s);

/* ---- names.c ---- */

symbol *lower_find(lowering *l, const syntax *at, const char *name); /* or NULL */
symbol *lower_define(lowering *l, const syntax *at, indexed_name name, quantity value);
symbol *lower_define_local(lowering *l, const syntax *name, quantity value);
/* The names that `x`, `T[j]` or `a[1..2, 1..3]` stands for. */
indexed_name *lower_spell(lowering *l, const syntax *s, int *count);
/* The one name that `x`, `T[j]`, `T[j]'` or `cos(t[j])` stands for. */
const char *lower_spell_one(lowering *l, const syntax *s);
quantity lower_lookup(lowering *l, const syntax *at, indexed_name name);
const char *lower_input_name(const lowering *l, node input);

/* ---- expression.c and functions.c ---- */

quantity lower_expression(lowering *l, const syntax *s);
node lower_scalar(lowering *l, const syntax *s);
long lower_integer(lowering *l, const syntax *s, const char *what, long least, long greatest);
quantity lower_vector(lowering *l, const syntax *at, int length);
/* The components of `first` and of every item after it, end to end. */
quantity lower_items(lowering *l, const syntax *first);
/* Left minus right of a SYNTAX_EQUALS. */
quantity lower_difference(lowering *l, const syntax *s);
/* Visits the body of a SYNTAX_EACH in each iteration of its loops, and any other node once. */
void lower_each(lowering *l, const syntax *s, lower_visit *visit, void *context);
quantity lower_call(lowering *l, const syntax *s);

/* ---- Statements ---- */

void lower_statement(lowering *l, const syntax *s, void *unused); /* statement.c */
bool lower_finds_equations(const syntax *s);
/* A simple statement as written, on one line and without its semicolon. The model may keep it. */
const char *lower_statement_text(lowering *l, const syntax *s);

node lower_add_unknown(lowering *l, const syntax *at, const char *name); /* declare.c */
node lower_add_parameter(lowering *l, const syntax *at, const char *name);
void lower_variables(lowering *l, const syntax *s);
void lower_parameters(lowering *l, const syntax *s);
void lower_let(lowering *l, const syntax *s);
void lower_task(lowering *l, const syntax *s);
void lower_given(lowering *l, const syntax *s);

/* Fails unless `n` is rational in the unknowns and analytic in the parameters. equation.c */
void lower_require_rational(lowering *l, const syntax *at, node n, const char *what);
void lower_add_equation(lowering *l, const syntax *at, node value);
void lower_equations(lowering *l, const syntax *s);
void lower_exclude(lowering *l, const syntax *s);
void lower_physical(lowering *l, const syntax *s);

void lower_symmetry(lowering *l, const syntax *s); /* symmetry.c */
void lower_group(lowering *l, const syntax *s);

void lower_measure(lowering *l, const syntax *s); /* measure.c */
void lower_requirement(lowering *l, const syntax *s);

void lower_linkage(lowering *l, const syntax *s); /* linkage.c */
void lower_linkage_statement(lowering *l, const syntax *s);

/* Whole files of other solvers. bertini.c and phc.c */
void lower_bertini(lowering *l, const syntax *file);
void lower_phc(lowering *l, const syntax *file);

/* Checks the model as a whole and fills in its defaults. finish.c */
void lower_finish(lowering *l, const syntax *file);

/* The roots of a SYNTAX_START, or of the first one in a file, checked. They become those of `m`, or
 * of the whole family if they give values to parameters that `m` has fixed. start.c */
void lower_start(lowering *l, model *m, const syntax *s);
void start_read(arena *kept, model *m, source *file);

/* The model that the file's `fix` statements leave of the one that has been read. start.c */
model *lower_fixes(lowering *l);

/* Fails at offsets[i] of `s` if root i is no root. start_check.c */
void start_check(source *s, const model *m, const start_set *start, const int *offsets,
                 const char *cure);

#endif
