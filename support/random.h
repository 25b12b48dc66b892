/* Seeded random numbers for the host (SplitMix64), the same on every machine. */
#ifndef SUPPORT_RANDOM_H
#define SUPPORT_RANDOM_H

#include <complex.h>
#include <math.h>
#include <stdint.h>

typedef struct random_state {
    uint64_t counter;
} random_state;

static inline uint64_t random_mix(uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* Streams with different purposes are independent under one seed. */
static inline random_state random_stream(uint64_t seed, const char *purpose) {
    for (; *purpose; purpose++)
        seed = random_mix(seed + 0x9e3779b97f4a7c15U) ^ (unsigned char)*purpose;
    return (random_state){seed};
}

static inline uint64_t random_bits(random_state *r) {
    return random_mix(r->counter += 0x9e3779b97f4a7c15U);
}

/* In [0, 1). */
static inline double random_uniform(random_state *r) {
    return (double)(random_bits(r) >> 11) * 0x1p-53;
}

/* On the unit circle. */
static inline double complex random_phase(random_state *r) {
    double angle = 2 * M_PI * random_uniform(r);
    return cos(angle) + I * sin(angle);
}

/* Of any phase, with a modulus between 1/2 and 3/2. */
static inline double complex random_complex(random_state *r) {
    double modulus = 0.5 + random_uniform(r);
    return modulus * random_phase(r);
}

#endif
