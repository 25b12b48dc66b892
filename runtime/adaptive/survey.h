/* All the paths of one homotopy, and the roots that they add up to. */
#ifndef RUNTIME_ADAPTIVE_SURVEY_H
#define RUNTIME_ADAPTIVE_SURVEY_H

#include "runtime/adaptive/inspect.h"

typedef struct survey {
    arena *arena;
    engine *engine;
    const subject *subject;
    const homotopy *system;
    const double complex *extras;
    double angle; /* of the ray on which rho comes in */
    uint64_t paths;
    /* Writes a path's start root. Any thread may call it. */
    void (*start)(arena *scratch, const void *source, uint64_t path, double complex *root);
    const void *source;
    bool exhaustive; /* no root of the start system is missing */

    int count;
    path_end *ends; /* of every path so far that has not diverged */
    uint64_t diverged;
} survey;

/* What a solve of so many paths can afford, for data whose sizes span `spread` bits. */
effort effort_for(const careful *c, const member *m, double spread, uint64_t count, bool thorough);

/* Adds paths `first` onwards. `known` and `fates` are NULL, or what the device rounds made of them:
 * only their failed paths are then tracked, and the diverged too if `thorough`. */
void survey_add(survey *s, uint64_t first, uint64_t count, const double complex *known,
                const uint8_t *fates, bool thorough);

/* Tracks again, with ever smaller steps, the paths that failed or share a regular root. Returns how
 * many are still unaccounted for. */
uint64_t survey_settle(survey *s);
uint64_t survey_lost(const survey *s);

/* Gives each finite end the index of the first end that is the same point within their errors. */
int *survey_match(arena *a, const survey *s);

/* Adds to `s` the regular roots that only `other` found, each in place of a failed path. */
void survey_merge(survey *s, const survey *other);

root_set survey_roots(arena *a, const survey *s);

/* Settles `other`, merges the one that lost more paths into the other, and returns that. `*lost`
 * goes from what `best` lost to what is still lost, or to 0 if the new route was no help. */
survey *survey_better(survey *best, survey *other, uint64_t *lost);

#endif
