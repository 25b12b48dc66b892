/* A program as a compact table, for kernels that interpret it in double-double arithmetic. One such
 * operation takes so long that decoding it costs next to nothing, and a table takes no time to
 * compile. Kernels and generated solvers contain this file, so it is also CUDA and needs no other.
 */
#ifndef COMPILER_CODEGEN_LISTING_H
#define COMPILER_CODEGEN_LISTING_H

/* In an entry, a, b and c are slots, but for the a of a load and the `result` of an output. */
typedef enum listed_operation {
    LISTED_PRODUCT,      /* c + sign a b */
    LISTED_REAL_PRODUCT, /* the same, where b is real */
    LISTED_SUM,          /* c + sign a */
    LISTED_CONSTANT,
    LISTED_UNKNOWN,
    LISTED_PARAMETER,
    LISTED_REAL_INPUT,
    LISTED_OUTPUT,
    LISTED_SIZE,
    LISTED_INV,
    LISTED_MAX,
    LISTED_EXP,
    LISTED_LOG,
    LISTED_SIN,
    LISTED_COS,
    LISTED_SQRT,
    LISTED_CONJ,
    LISTED_REAL,
    LISTED_IMAG,
    LISTED_ABS
} listed_operation;

typedef struct listing_entry {
    short operation, sign;
    int result, a, b, c;
} listing_entry;

typedef struct listing_constant {
    double re, re_low, im, im_low;
} listing_constant;

/* Slot 0 holds zero, and stands for an operand that is missing. */
typedef struct listing {
    int count, constant_count, slot_count;
    const listing_entry *entries;
    const listing_constant *constants;
} listing;

#endif
