#include "runtime/start/recapture.h"

#include <math.h>

/* A normal variable is within so many deviations of its mean 95 times in 100. */
static const double DEVIATIONS = 1.96;

/* A sample with less chance than this is taken to refute an estimate. */
static const double UNLIKELY = 0.005;

/* The interval is Wilson's, for the share of the population that is marked. */
unseen_count recapture_by_sample(double marked, double recaptured, double fresh) {
    const double sample = recaptured + fresh, seen = marked + fresh;
    const double total = (marked + 1) * (sample + 1) / (recaptured + 1) - 1;
    const double square = DEVIATIONS * DEVIATIONS;
    const double reach = DEVIATIONS * sqrt(recaptured * fresh / fmax(1, sample) + square / 4);
    const double centre = recaptured + square / 2, scaled = marked * (sample + square);
    return (unseen_count){total - seen, fmax(0, fmin(total, scaled / (centre + reach)) - seen),
                          recaptured ? scaled / (centre - reach) - seen : INFINITY};
}

/* The form is the one corrected for bias, and the interval takes the estimate to be log-normal. */
unseen_count recapture_by_frequencies(double once, double twice) {
    const double ratio = once / (twice + 1), likely = ratio * (once - 1) / 2;
    if (!(likely > 0))
        return (unseen_count){0, 0, once};
    const double variance = likely + ratio * pow(2 * once - 1, 2) / (4 * (twice + 1)) +
                            twice * pow(likely / (twice + 1), 2);
    const double factor = exp(DEVIATIONS * sqrt(log1p(variance / (likely * likely))));
    return (unseen_count){likely, likely / factor, likely * factor};
}

/* It sums the tail of the binomial distribution. */
bool recapture_too_few(int recaptured, int sample, double share) {
    double chance = 0, ways = 1;
    for (int k = 0; k <= recaptured; k++) {
        chance += ways * pow(share, k) * pow(1 - share, sample - k);
        ways *= (double)(sample - k) / (k + 1);
    }
    return chance < UNLIKELY;
}
