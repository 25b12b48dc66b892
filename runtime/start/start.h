/* A family's roots at generic parameters: from its file, from the cache, or found now. */
#ifndef RUNTIME_START_START_H
#define RUNTIME_START_START_H

#include "compiler/homotopy/family.h"
#include "runtime/start/ab_initio.h"
#include "runtime/start/report.h"

typedef struct generic_roots {
    /* Regular, distinct, refined to full accuracy, and closed under the declared symmetries. Roots
     * that are excluded are left out unless exclusions are switched off. There may be none. */
    start_set set;
    /* The set does not lead to every root of an instance, so each is solved ab initio. */
    bool degenerate;
    lockstep_method method; /* AUTO for a start block */
    lockstep_basis basis;
    int missing; /* roots that it is known or feared to lack, so that no instance is complete */
    const char *origin; /* for people: how many there are, and where they came from */
    int excluded;       /* those of them that are excluded, if they were found and not given */
    int delicate;       /* likewise those that are as delicate.h says */
    const start_report *report; /* of the search that found them, or NULL */
    lockstep_estimate estimate; /* all zero where `missing` says all that is known */
} generic_roots;

/* `f` is the family of `m`, and has parameters. Says which method ran and what it cannot promise.
 */
generic_roots start_roots(arena *a, engine *e, const model *m, const family *f,
                          ab_initio_solver *solve);

/* The same, taking no notice of start roots that the model has. */
generic_roots start_roots_anew(arena *a, engine *e, const model *m, const family *f,
                               ab_initio_solver *solve);

/* How many start roots there are, without finding them all unless they are few. */
lockstep_estimate start_estimate(arena *a, engine *e, const model *m, const family *f,
                                 ab_initio_solver *solve);

/* How many there are, by what is known of those that were found. */
lockstep_estimate start_estimate_of(const generic_roots *roots);

void start_write_block(arena *a, engine *e, const model *m, const generic_roots *found,
                       const lockstep_start_output *sink);
void start_write_binary(arena *a, engine *e, const model *m, const family *f,
                        const generic_roots *found, const lockstep_start_output *sink);

#endif
