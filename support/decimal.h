/* Numbers as text, quickly. Each function needs room for LOCKSTEP_NUMBER_BYTES, which is more than
 * it keeps. It writes no terminator, and returns the end. */
#ifndef SUPPORT_DECIMAL_H
#define SUPPORT_DECIMAL_H

#include <lockstep.h>

/* The shortest decimal that reads back as the same double, and the nearest of those. */
char *decimal_double(char *to, double value);
char *decimal_whole(char *to, uint64_t value);

/* The same decimal's size, as a whole number times 10 to the `exponent`. It has no final zero. */
uint64_t decimal_digits(double value, int *exponent);

#endif
