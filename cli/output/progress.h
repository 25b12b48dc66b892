/* The progress bar, which is drawn only on a terminal. */
#ifndef CLI_OUTPUT_PROGRESS_H
#define CLI_OUTPUT_PROGRESS_H

#include <lockstep.h>

/* `total` is 0 where it is unknown. */
void progress_show(const char *stage, uint64_t done, uint64_t total);

/* The same for a large search, with the interval for its total. */
void progress_show_search(const char *stage, uint64_t found, const lockstep_estimate *e);

typedef struct grouped {
    char text[32];
} grouped;

/* A count for people: 1,234,567. */
grouped group_digits(uint64_t count);

/* A rough time for people: 40 s, 3 min or 5 hours. */
grouped duration_of(double seconds);

#endif
