/* The progress bar, which is drawn only on a terminal. */
#ifndef CLI_OUTPUT_PROGRESS_H
#define CLI_OUTPUT_PROGRESS_H

#include <stdint.h>

/* `total` is 0 where it is unknown. */
void progress_show(const char *stage, uint64_t done, uint64_t total);

typedef struct grouped {
    char text[32];
} grouped;

/* A count for people: 1,234,567. */
grouped group_digits(uint64_t count);

#endif
