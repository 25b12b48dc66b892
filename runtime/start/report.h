/* What a search for start roots did and found. */
#ifndef RUNTIME_START_REPORT_H
#define RUNTIME_START_REPORT_H

#include "support/arena.h"

/* Why the regular generic roots may not lead to every root of an instance. */
typedef enum generic_degeneracy {
    GENERIC_REGULAR,
    GENERIC_SINGULAR,      /* some generic roots are singular, nonisolated or too ill-conditioned */
    GENERIC_OVERDETERMINED /* over-determined, and special members may have more roots than generic
                              ones */
} generic_degeneracy;

/* All that the notes are made from. start_file.c stores each field with the roots. */
typedef struct start_report {
    uint64_t paths, failed; /* of the total-degree or multihomogeneous homotopy */
    uint64_t monodromy_paths;
    int32_t basis;                 /* a lockstep_basis */
    int32_t missing;               /* roots; at least 1 if the basis is none */
    int32_t method;                /* a lockstep_method; AUTO if none has run */
    int32_t blocks;                /* that were solved apart */
    int32_t degeneracy;            /* a generic_degeneracy */
    int32_t loops, stagnant_loops; /* of monodromy: all, and those since the last new root */
    int32_t roots, excluded;       /* `roots` counts the excluded that were kept */
    int32_t orbits, delicate;
    int32_t lost_percent;       /* of monodromy's paths between permanent nodes */
    int32_t several_components; /* a second draw of first roots brought new ones, or paths did */

    /* Of a large search, and otherwise 0. These are as in lockstep_estimate. */
    int32_t hard, strays, broken;
    int32_t unfinished; /* it gave up while loops still brought hard roots */
    int32_t arranged;   /* the roots are in the order of arrangement.h */
    double estimate, least, most;
} start_report;

#endif
