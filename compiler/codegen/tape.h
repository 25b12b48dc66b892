/* A program rewritten for one point at a time, where an interpreter's branches would cost more than
 * the arithmetic. Nearly every entry is the same operation, c + sign a b, and nothing is loaded. */
#ifndef COMPILER_CODEGEN_TAPE_H
#define COMPILER_CODEGEN_TAPE_H

#include "compiler/codegen/program.h"

typedef struct tape_entry {
    int a, b, c; /* cells */
    int8_t sign; /* or 0 where the result is `op` of a and b */
    uint8_t op;
} tape_entry;

/* The cells hold 0, 1, the unknowns, the parameters, the program's constants, and then the result
 * of each entry. Entries that no unknown reaches come first, then those of the rows' values. Those
 * that only the optional outputs need come last. */
typedef struct tape {
    int first_unknown, first_parameter, first_constant, first_result;
    int count, fixed_count, value_count, required_count;
    tape_entry *entries;
    int *outputs; /* cells */
} tape;

/* The optional outputs, which are the sizes of terms, are those from `rows` up to twice that. */
tape *tape_create(arena *a, const program *p, int unknowns, int parameters, int rows);

#endif
