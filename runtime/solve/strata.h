/* The roots of a family whose generic member has singular or nonisolated ones, in sets that lanes
 * can track: the regular roots, each sort of singular root in its deflated family, and one point of
 * a curve or surface.
 *
 * No member has more isolated roots, counted with multiplicity, than a generic one. So an instance
 * is complete if each path of each stratum ends at a regular root of its own, which solves all of
 * that stratum's equations, and its singular roots are still isolated. Any other instance is solved
 * as one of the whole family. */
#ifndef RUNTIME_SOLVE_STRATA_H
#define RUNTIME_SOLVE_STRATA_H

#include "runtime/job/restricted.h"
#include "runtime/solve/solve.h"

typedef struct stratum {
    root_finder *finder;
    lockstep_kind kind;
    int multiplicity;
} stratum;

/* A family whose roots are all regular has one stratum, which is its own finder. */
typedef struct stratum_list {
    int count;
    stratum *items;
    bool irregular;
    /* The family's, if each instance needs an exact count to show that its roots are isolated. */
    const host_programs *counted;
    int64_t distinct, with_multiplicity; /* isolated roots, if it is irregular */
} stratum_list;

stratum_list strata_of_regular(arena *a, root_finder *finder);

/* The finder's solver has the regular roots of the same member as its start. The list is empty if
 * some root cannot be deflated. */
stratum_list strata_of_irregular(root_finder *finder, const irregular_roots *roots);

/* Whether `count` roots of a deflated family's square system, whose unknowns have these usual
 * sizes, solve all its equations. Beside a cluster the square system has further roots, which miss
 * the other equations by less than double precision can show. */
bool stratum_has_roots(arena *a, const host_programs *deflated, const double *scales,
                       const double complex *parameters, const double complex *roots, size_t count);

/* For a list that is `counted`, and an instance whose paths all ended well. */
bool strata_are_isolated(arena *a, const stratum_list *list, const double complex *parameters);

#endif
