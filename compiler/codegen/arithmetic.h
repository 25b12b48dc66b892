/* How generated code writes real arithmetic. The emitter reduces every complex operation to real
 * ones and prints those as described here, so another arithmetic needs no other emitter. */
#ifndef COMPILER_CODEGEN_ARITHMETIC_H
#define COMPILER_CODEGEN_ARITHMETIC_H

#include <stdbool.h>

/* The text that goes before, between and after some operands: {"", " + ", ""} for an operator, or
 * {"add(", ", ", ")"} for a function. */
typedef struct notation {
    const char *before, *between, *after;
} notation;

enum { MOST_CONSTANT_WORDS = 4 };

typedef struct arithmetic {
    const char *name;
    const char *macro; /* that a kernel's source defines to get this arithmetic's lanes, or NULL */
    int bytes;         /* that a lane takes in a vector register */
    /* The emitter writes only sums of products, from the left, so operators need no brackets. */
    notation add, subtract, multiply, negate;
    /* A constant is written as so many doubles, each the nearest to what those before it leave of
     * the exact value. They are the operands of `constant`, which makes a lane of them. */
    int constant_words;
    notation constant;
    bool listed; /* programs are printed as listings instead, and need none of that */
} arithmetic;

typedef enum arithmetic_kind {
    ARITHMETIC_DOUBLE,
    ARITHMETIC_SINGLE,
    ARITHMETIC_DOUBLE_DOUBLE
} arithmetic_kind;

const arithmetic *arithmetic_of(arithmetic_kind kind);

#endif
