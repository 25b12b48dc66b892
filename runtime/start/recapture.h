/* Estimates how many members a population has, from how often its known members turn up again. */
#ifndef RUNTIME_START_RECAPTURE_H
#define RUNTIME_START_RECAPTURE_H

#include <stdbool.h>

/* The members that have not been seen, with a 95% interval. `most` may be infinite. */
typedef struct unseen_count {
    double likely, least, most;
} unseen_count;

/* Chapman's estimate. Of a random sample, `recaptured` were among the `marked`, and `fresh` were
 * not. Those count as seen. It takes every member to be equally easy to catch. */
unseen_count recapture_by_sample(double marked, double recaptured, double fresh);

/* Chao's estimate, from the members that were caught just once and just twice in many samples. It
 * allows for members that are hard to catch, since those are mostly the ones that it counts. */
unseen_count recapture_by_frequencies(double once, double twice);

/* Whether so few of a small sample would hardly be marked, if that share of the population is. */
bool recapture_too_few(int recaptured, int sample, double share);

#endif
