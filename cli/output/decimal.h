/* Numbers as text, quickly. Each function writes no terminator, and returns the end. */
#ifndef CLI_OUTPUT_DECIMAL_H
#define CLI_OUTPUT_DECIMAL_H

#include <stdint.h>

/* The room that either function needs, which is more than it keeps. */
enum { DECIMAL_BYTES = 48 };

/* The shortest decimal that reads back as the same double, and the nearest of those. */
char *decimal_double(char *to, double value);
char *decimal_whole(char *to, uint64_t value);

#endif
