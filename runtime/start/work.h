/* Runs a batch of the search as a lockstep_work, which the caller of the library may share among
 * machines or recall from a checkpoint. */
#ifndef RUNTIME_START_WORK_H
#define RUNTIME_START_WORK_H

#include "runtime/device/engine.h"

typedef struct search_work {
    arena *arena; /* through which `fill` fails */
    engine *engine;
    uint64_t key; /* a hash of all that the results depend on */
    uint64_t count;
    size_t size;
    void *context;
    /* Writes the results of a range of items, which begin at `results` and are all zero. */
    void (*fill)(void *context, char *results, uint64_t first, uint64_t count);
} search_work;

/* Returns every item's result, in memory of `a`. */
char *work_run(arena *a, const search_work *work);

/* The key with these bytes hashed into it. */
uint64_t work_key_with(uint64_t key, const void *data, size_t length);

#endif
