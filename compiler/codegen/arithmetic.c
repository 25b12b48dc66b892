/* The arithmetics that kernels can be compiled for. */
#include "compiler/codegen/arithmetic.h"

/* C's operators serve both precisions, on scalars and on vectors. */
#define HARDWARE_NOTATION                                                             \
    .add = {"", " + ", ""}, .subtract = {"", " - ", ""}, .multiply = {"", " * ", ""}, \
    .negate = {"-", "", ""}, .constant_words = 1, .constant = {"broadcast(", "", ")"}

const arithmetic *arithmetic_of(arithmetic_kind kind) {
    static const arithmetic known[] = {
        [ARITHMETIC_DOUBLE] = {.name = "double", .bytes = sizeof(double), HARDWARE_NOTATION},
        [ARITHMETIC_SINGLE] = {.name = "single",
                               .macro = "SINGLE",
                               .bytes = sizeof(float),
                               HARDWARE_NOTATION},
        [ARITHMETIC_DOUBLE_DOUBLE] = {
            .name = "precise", .macro = "DOUBLE_DOUBLE", .bytes = sizeof(double), .listed = true}};
    return &known[kind];
}
