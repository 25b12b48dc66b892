/* A system that is block triangular, as stages that are solved in turn. The roots of the stages so
 * far are further parameters of the next, which has an instance for each of them. */
#ifndef RUNTIME_JOB_STAGES_H
#define RUNTIME_JOB_STAGES_H

#include "runtime/job/constants.h"
#include "runtime/job/solver.h"

typedef struct family_stage {
    const family *family;
    int earlier_roots; /* of the stages before it; 1 for the first */
    int kept;          /* the roots that each of those is part of, once this stage is solved */
    /* At generic parameters, which no roots of the earlier stages are. So there may be more than
     * `kept`, and the paths from the rest then diverge or end at excluded roots. */
    start_set start;
    tracker_programs programs;
} family_stage;

typedef struct stage_chain {
    int count; /* 0 if the system has no stages */
    family_stage stages[MOST_STAGES];
    const int *order; /* [unknowns]: those of each stage in turn */
    int paths;        /* for one instance */
    bool promising;   /* the stages look cheaper than the whole, and are worth a pilot's trial */
} stage_chain;

/* [parts], for a solver with a layout. */
const stage_chain *solver_stages(solver_core *solver);

#endif
