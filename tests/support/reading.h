/* Reading a system from a string, and looking at what it means. */
#ifndef TESTS_SUPPORT_READING_H
#define TESTS_SUPPORT_READING_H

#include "compiler/front/model.h"

/* The text counts as a file named "f". */
model *read_model(arena *a, const char *content);

/* The message with which the text is refused. Fails the test if it is not bad input. */
const char *read_refusal(arena *a, const char *content);

double complex read_value(arena *a, const model *m, node n, const double complex *unknowns,
                          const double complex *parameters, const double *task);

/* Fails the test unless both have the same equations, as rational functions. */
void assert_same_equations(const model *first, const model *second);

void assert_contains(const char *whole, const char *part);

#endif
