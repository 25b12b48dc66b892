/* Compares an instance's roots with their exact number, which algebra gives for small systems. */
#ifndef RUNTIME_ADAPTIVE_EXACT_COUNT_H
#define RUNTIME_ADAPTIVE_EXACT_COUNT_H

#include "compiler/count/count.h"
#include "runtime/adaptive/path_results.h"

typedef struct exact_count {
    bool asked;
    count_scope scope;
    root_count count;
} exact_count;

/* Whether the instance has a finite count. The first call works it out, for about as long as
 * Cauchy's integral would take on so many undecided paths. If there is none, `s` is set to take
 * that integral on the paths that grow from now on. */
bool exact_count_ask(path_results *s, double undecided);

/* Whether a quick count shows that no root is singular. One that comes to nothing is forgotten, so
 * that a later call may spend more. */
bool exact_count_all_simple(const path_results *s);

/* Whether a finite count is at hand. */
static inline bool exact_count_known(const path_results *s) {
    return s->target->exact_count->count.kind == COUNT_FINITE;
}

/* How many roots are missing, too many, or of the wrong kind or multiplicity, at the least. */
uint64_t exact_count_discrepancy(const path_results *s, const path_tally *t);

#endif
