/* The work that a count has done, and the way out when it cannot finish. */
#ifndef COMPILER_COUNT_METER_H
#define COMPILER_COUNT_METER_H

#include "compiler/count/constants.h"
#include "support/arena.h"

#include <math.h>

typedef struct work_meter {
    arena *arena; /* holds everything, and its guard turns any failure into an unknown count */
    double spent, budget;
} work_meter;

static inline void meter_require(const work_meter *w, bool condition) {
    if (!condition)
        arena_fail(w->arena, LOCKSTEP_BAD_INPUT, "the roots cannot be counted");
}

static inline void meter_charge(work_meter *w, double work) {
    w->spent += work;
    meter_require(w, w->spent <= w->budget);
}

static inline void meter_charge_sort(work_meter *w, int count) {
    meter_charge(w, WORK_COMPARISON * count * ilogb(count + 1.0));
}

#endif
