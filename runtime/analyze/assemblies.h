/* Every way to put a chain together at a given input: the real roots of its loop equations. */
#ifndef RUNTIME_ANALYZE_ASSEMBLIES_H
#define RUNTIME_ANALYZE_ASSEMBLIES_H

#include "runtime/analyze/chain.h"

typedef struct linkage_assembly {
    linkage_state state;
    double radius; /* the true one is this near in each coordinate, in radians or sizes */
    bool singular; /* at a dead point or a change point */
    bool loose;    /* it has a spare freedom to first order, and may be one of a continuum */
    int circuit;   /* from 1, or 0 if that could not be traced */
} linkage_assembly;

typedef struct assembly_set {
    int count, roots; /* real, and complex */
    int undecided;    /* of the roots: rounding the dimensions leaves open whether they are real */
    linkage_assembly *items;
    bool complete;
} assembly_set;

/* [PROBED_INPUTS] sets, spread over the driver's range. The first is at the input 0. */
assembly_set *assemblies_solve(arena *a, const link_chain *c, const lockstep_options *options);

/* Numbers each assembly's circuit, in the order met, and returns how many there are. It is in
 * circuits.c. */
int assemblies_trace(arena *a, const mechanism *k, assembly_set *sets);

#endif
