/* The limits of a count, and the model of its work. None of them can change a count's value. */
#ifndef COMPILER_COUNT_CONSTANTS_H
#define COMPILER_COUNT_CONSTANTS_H

#include <stdint.h>

/* A prime that is 1 modulo 4, under 2^62, and far from any number that a person would write. */
static const uint64_t COUNT_PRIME = 0x3b7e151628aed2c9U;

enum {
    /* Together these keep a count within about 600 MB, however large its budget. */
    MOST_MONOMIAL_BYTES = 1 << 26,
    MOST_MATRIX_ENTRIES = 1 << 26,
    MOST_STORED_TERMS = 1 << 23,
    MOST_CRITICAL_PAIRS = 1 << 21,
    /* Primes that are 1 modulo the order of a root of unity stay plentiful up to here. */
    MOST_UNITY_ORDER = 1 << 30,
    /* Each independent square root halves the share of primes that will do. */
    MOST_RADICALS = 16,
    /* Products of terms in the arguments of exp, sin and cos, which are mostly linear. */
    ARGUMENT_EXPANSION_BUDGET = 100000
};

/* Nanoseconds for each step, as measured on one x86-64 core. */
static const double WORK_START = 2000;      /* the field and the empty tables */
static const double WORK_MATRIX = 1500;     /* an empty matrix */
static const double WORK_SCATTER = 2.2;     /* a product added into a row */
static const double WORK_DOT = 0.9;         /* a product added into a sum */
static const double WORK_SCAN = 1.0;        /* a column, divisor or pair passed over */
static const double WORK_PRODUCT = 4;       /* a product, reduced */
static const double WORK_PAIR = 2.0;        /* a sum of two products, reduced */
static const double WORK_POWER = 350;       /* an inverse or a power */
static const double WORK_LOOKUP = 12;       /* finding a monomial, */
static const double WORK_WORD = 1.5;        /* and for each word of its exponents */
static const double WORK_EXPONENT = 3;      /* for each variable of a new monomial */
static const double WORK_COMPARISON = 12;   /* in sorting */
static const double WORK_NODE = 20;         /* a node of a graph, read */
static const double WORK_EXACT_NODE = 1500; /* a node, rebuilt in rational arithmetic */
static const double WORK_PRIME_TEST = 3000; /* a candidate for the prime */

#endif
