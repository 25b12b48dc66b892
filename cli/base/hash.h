/* A quick hash that tells jobs apart and finds damage. It is no defence against forgery. */
#ifndef CLI_BASE_HASH_H
#define CLI_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t length);

/* The job's fingerprint covers all that the output depends on: options, system and input files. A
 * checkpoint, or another rank, must have the same. */
void fingerprint_add(const void *bytes, size_t length);
uint64_t fingerprint(void);

#endif
