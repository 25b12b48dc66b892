/* Tells the caller how start roots were found, and what that cannot promise. */
#ifndef RUNTIME_START_NOTES_H
#define RUNTIME_START_NOTES_H

#include "runtime/start/search.h"

/* Such as "8652 start roots in 1442 orbits, by monodromy (...)". */
const char *notes_summary(arena *a, const start_report *r);

void notes_tell(arena *a, engine *e, const model *m, const family *f, const start_report *r,
                bool cached);

#endif
