/* The syntax tree that all three grammars build, and the state that their parsers share. */
#ifndef GRAMMAR_SYNTAX_H
#define GRAMMAR_SYNTAX_H

#include "grammar/source.h"

enum { SYNTAX_MAX_NODES = 2000000, SYNTAX_MAX_DEPTH = 1000, SYNTAX_MAX_NAME = 200 };

/* A comment lists a kind's children, where it has any. */
typedef enum syntax_kind {
    SYNTAX_NUMBER,
    SYNTAX_I,
    SYNTAX_PI,
    SYNTAX_NAME,
    SYNTAX_STRING,
    SYNTAX_SUM,     /* terms, of which the `inverted` are subtracted */
    SYNTAX_PRODUCT, /* factors, of which the `inverted` divide */
    SYNTAX_NEGATE,  /* operand */
    SYNTAX_POWER,   /* base, exponent */
    SYNTAX_PRIME,   /* operand */
    SYNTAX_INDEX,   /* what is indexed, indices or ranges */
    SYNTAX_RANGE,   /* first, last */
    SYNTAX_CALL,    /* name, arguments */
    SYNTAX_LIST,    /* items */
    SYNTAX_EACH,    /* body, clauses */
    SYNTAX_CLAUSE,  /* name, range */
    SYNTAX_EQUALS,  /* left, and right if it is written */
    SYNTAX_ENTRY,   /* a whole `name = a + b*I` of a start root, left as text for speed */
    SYNTAX_MAP,     /* from, to */
    SYNTAX_SWAP,    /* one side, the other */

    /* Statements. The first four may have a `qualifier`. */
    SYNTAX_VARIABLES,  /* names */
    SYNTAX_PARAMETERS, /* SYNTAX_EQUALS each, as for the next five */
    SYNTAX_EQUATIONS,
    SYNTAX_LET,
    SYNTAX_GIVEN,
    SYNTAX_SPARE,
    SYNTAX_PHYSICAL,
    SYNTAX_BLOCK,    /* statements */
    SYNTAX_TASK,     /* positions, list of columns */
    SYNTAX_EXCLUDE,  /* alternatives, each a list of SYNTAX_EQUALS */
    SYNTAX_SYMMETRY, /* maps and swaps */
    SYNTAX_COGNATE,
    SYNTAX_GROUP,   /* unknowns */
    SYNTAX_IMPLIED, /* angles */
    SYNTAX_EXPECT,  /* count */
    SYNTAX_FIX,     /* SYNTAX_EQUALS each */
    SYNTAX_START,   /* block or string */
    SYNTAX_ROOT,    /* SYNTAX_EQUALS or SYNTAX_ENTRY each */
    SYNTAX_LINKAGE, /* block */

    /* Statements of a linkage. */
    SYNTAX_FRAME,   /* origin, and unit if it is written */
    SYNTAX_JOINTS,  /* SYNTAX_EQUALS each */
    SYNTAX_SLIDER,  /* SYNTAX_EQUALS, and the direction if it is written */
    SYNTAX_GROUND,  /* list of joints */
    SYNTAX_LINK,    /* list of joints, and the name of what it carries if that is written */
    SYNTAX_MOVE,    /* joint, position, place */
    SYNTAX_DRIVERS, /* joints */
    SYNTAX_LENGTH,  /* joint, joint, distance */
    SYNTAX_MEASURE, /* SYNTAX_EQUALS each */
    SYNTAX_REQUIRE, /* the greater side, the lesser */

    /* Statements of a Bertini file, beside SYNTAX_EQUALS. Their `text` is the key or keyword. */
    SYNTAX_SETTING,    /* string */
    SYNTAX_DECLARATION /* names */
} syntax_kind;

typedef enum qualifier {
    QUALIFIER_PLAIN,
    QUALIFIER_PLANAR,
    QUALIFIER_ROTATION,
    QUALIFIER_REAL,
    QUALIFIER_ANGLE
} qualifier;

typedef struct syntax {
    uint8_t kind;      /* a syntax_kind */
    uint8_t qualifier; /* of a statement */
    bool inverted;
    uint16_t depth;
    int offset; /* where messages point */
    int count;  /* of the children */
    const char *text;
    struct syntax *first, *last, *next;
} syntax;

#define SYNTAX_CHILDREN(child, parent) \
    for (const syntax *child = (parent)->first; child; child = child->next)

typedef struct syntax_pool {
    char *next;
    size_t left;
} syntax_pool;

typedef struct parsing {
    source *source;
    arena *arena;
    syntax *result;
    syntax_pool nodes, names;
    int node_count;
    int token, scanned;         /* where the latest token begins and ends */
    int previous_end;           /* of the token before it */
    int mode, counter;          /* the scanner's own */
    int start_begin, start_end; /* the text of a `start` statement */
} parsing;

/* Each parses all of `p->source` into `p->result`, or fails. */
void poly_read(parsing *p);        /* a block */
void poly_read_values(parsing *p); /* "a=1, b=2", as a list of SYNTAX_EQUALS */
void bertini_read(parsing *p);     /* a block */
void phc_read(parsing *p);         /* a list of the two counts, then a list of polynomials */

/* ---- For the grammars ---- */

/* A node with up to two children; NULL stands for none. */
syntax *syntax_make(parsing *p, syntax_kind kind, int offset, syntax *first, syntax *second);
syntax *syntax_append(parsing *p, syntax *parent, syntax *child);
syntax *syntax_as(syntax *s, syntax_kind kind, int offset);
/* A leaf at the latest token. */
syntax *syntax_leaf(parsing *p, syntax_kind kind, const char *text, int length);
/* Lengthens a sum or product. Keeping these flat lets passes recurse on any input. */
syntax *syntax_chain(parsing *p, syntax_kind kind, syntax *left, syntax *right, bool inverted);

_Noreturn void syntax_too_deep(parsing *p);
_Noreturn void syntax_bad_character(parsing *p);
/* Reports the latest token, given the grammar's names for those that could have come. */
_Noreturn void syntax_unexpected(parsing *p, const char *const *expected, int count);

#endif
