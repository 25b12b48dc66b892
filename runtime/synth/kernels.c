/* The kernels of synthesis, built into the library. */
#include "runtime/kernels/lane/interpret.h"
#include "runtime/synth/problem.h"

#include "runtime/kernels/linkage/defect_analysis.h"
#include "runtime/kernels/linkage/draw.h"
#include "runtime/kernels/linkage/filter.h"
#include "runtime/kernels/linkage/scoring.h"

_Static_assert(MOST_DIMENSIONS >= 2 * LINKAGE_MAX_JOINTS &&
                   (int)MOST_COORDINATES >= LINKAGE_MAX_COORDINATES &&
                   (int)MOST_POSITIONS >= LINKAGE_MAX_POSITIONS,
               "a design has room for any linkage");
_Static_assert((int)DEFECT_ORDER == LOCKSTEP_DEFECT_ORDER &&
                   (int)DEFECT_BRANCH == LOCKSTEP_DEFECT_BRANCH &&
                   (int)DEFECT_CIRCUIT == LOCKSTEP_DEFECT_CIRCUIT &&
                   (int)DEFECT_MARGINAL == LOCKSTEP_DEFECT_MARGINAL,
               "kernels number the defects as the public header does");
_Static_assert((int)COUNTER_COUNT <= COUNTER_STRIDE, "a stripe has room for every counter");
_Static_assert((int)MOST_CONSTRAINTS == LOCKSTEP_MOST_CONSTRAINTS &&
                   (int)MOST_JOINTS == LINKAGE_MAX_JOINTS &&
                   3 * LINKAGE_MAX_JOINTS + MEASURE_COUNT <= LOCKSTEP_MOST_COLUMNS,
               "a miss has room for any row");
_Static_assert((int)RULE_MIN_TRANSMISSION == LOCKSTEP_MIN_TRANSMISSION &&
                   (int)RULE_FULL_TURN == LOCKSTEP_FULL_TURN &&
                   (int)RULE_MIN_LINK == LOCKSTEP_MIN_LINK &&
                   (int)REGION_POLYGON == LOCKSTEP_POLYGON,
               "kernels number rules and regions as the public header does");
