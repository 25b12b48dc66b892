/* Numbers as a checkpoint stores them, whatever the compiler and machine: whole numbers in `width`
 * bytes with the least first, and reals as the eight bytes of their IEEE 754 doubles in that order.
 * Each call moves its cursor past what it wrote or read. */
#ifndef CLI_RUN_PACKING_H
#define CLI_RUN_PACKING_H

#include <stdint.h>
#include <string.h>

enum { WORD = 8 }; /* the width of a real, and of most whole numbers */

static inline void pack_bytes(char **at, const void *bytes, size_t length) {
    memcpy(*at, bytes, length);
    *at += length;
}

static inline void pack_whole(char **at, uint64_t value, int width) {
    for (int i = 0; i < width; i++)
        *(*at)++ = (char)(value >> 8 * i);
}

static inline void pack_reals(char **at, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        pack_whole(at, bits, WORD);
    }
}

static inline uint64_t unpack_whole(const char **at, int width) {
    uint64_t value = 0;
    for (int i = 0; i < width; i++)
        value |= (uint64_t)(unsigned char)*(*at)++ << 8 * i;
    return value;
}

static inline void unpack_reals(const char **at, double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = unpack_whole(at, WORD);
        memcpy(&values[i], &bits, sizeof bits);
    }
}

#endif
