/* What a search for start roots depends on, as a key for the cache. */
#ifndef RUNTIME_START_KEY_H
#define RUNTIME_START_KEY_H

#include "compiler/homotopy/family.h"
#include "runtime/device/cache.h"

/* `device` is -1 for a solve ab initio, and otherwise the device_kind of monodromy. */
bytes start_key(arena *a, const engine *e, const model *m, const family *f, int device);

#endif
