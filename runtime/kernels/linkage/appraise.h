/* Holds one judged row against the rules, measures it, and writes it if the host has a use for it.
 * Cheap tests come first, and a measure is taken only while the row may still be wanted. What is
 * counted, and every number of a row, is the same whatever the row has to beat. */
#ifndef KERNELS_APPRAISE_H
#define KERNELS_APPRAISE_H

#include "runtime/kernels/linkage/load.h"
#include "runtime/kernels/linkage/measure.h"

typedef struct appraisal {
    const judged_row *judged;
    const double *task;
    double places[2 * MOST(DIMENSIONS)];
    double measures[MEASURE_COUNT];
    double shortest, longest; /* link */
    bool swept;               /* so that the sweep's extent is whole */
    sweep sweep;
} appraisal;

/* ---- Rules ---- */

DEVICE double shortfall_at_rest(const machine *m, const appraisal *p, const rule *r,
                                uint64_t points) {
    const judged_row *row = p->judged;
    double worst = 0;
    switch (r->kind) {
    case RULE_MIN_LINK: return r->limit - p->shortest;
    case RULE_MAX_LINK: return p->longest - r->limit;
    case RULE_MAX_LINK_RATIO: return p->measures[MEASURE_LINK_RATIO] - r->limit;
    case RULE_MIN_TRANSMISSION: return r->limit - p->measures[MEASURE_TRANSMISSION];
    case RULE_FULL_TURN:
        return row->dead_points > 0 || row->defect == DEFECT_MARGINAL ||
               (uint32_t)SHAPE(SLIDING_DRIVERS) >> row->driver & 1;
    default:
        LOOP (j, POINTS) {
            if (!(points >> j & 1))
                continue;
            const number z = j < SHAPE(JOINTS) ? complex_of(p->places[2 * j], p->places[2 * j + 1])
                                               : task_point_at(m, p->task, 0);
            worst = larger(-rule_clearance(p->sweep.book, r, z), worst);
        }
        return worst;
    }
}

/* Whether a row may be among the nearest misses. Unless the finding is `whole`, it may grow. */
ROUTINE bool may_be_nearest(const appraise_arguments *a, const finding *f, bool whole) {
    const double *nearest = a->contest.nearest;
    if (nearest[SEVERAL_RULES] < 0)
        return false;
    const double total = total_shortfall(&a->book, f->broken, f->shortfalls);
    const bool alone = f->broken == 1U << f->first;
    return (alone && total <= nearest[f->first]) ||
           ((!alone || !whole) && total <= nearest[SEVERAL_RULES]);
}

DEVICE void test_rules(const machine *m, const appraise_arguments *a, appraisal *p,
                       const naming *names) {
    sweep *s = &p->sweep;
    finding *f = &s->found;
    f->broken = 0;
    s->thorough = a->contest.nearest[SEVERAL_RULES] >= 0;
    LOOP (i, a->book.count)
        if (s->thorough || !f->broken)
            finding_add(f, i, shortfall_at_rest(m, p, &a->book.rules[i], names->points[i]));
    if (a->book.swept < 0 || (f->broken && !may_be_nearest(a, f, false)))
        return;
    s->points = names->points;
    sweep_positions(m, s);
    if (f->broken && !may_be_nearest(a, f, false))
        return;
    if (!sweep_between(m, s, p->judged))
        finding_add(f, a->book.swept, 1 / a->book.rules[a->book.swept].weight);
    p->swept = true;
}

/* ---- Measures ---- */

/* Or any value over `enough`. */
ROUTINE double appraise_footprint(const machine *m, appraisal *p, double enough) {
    sweep *s = &p->sweep;
    if (!p->swept) {
        s->points = 0;
        s->thorough = true;
        sweep_positions(m, s);
        if (extent_area(&s->extent) <= enough)
            sweep_between(m, s, p->judged);
    }
    return extent_area(&s->extent);
}

/* One of the measures that cost too much to take of every row. */
ROUTINE double costly_measure(const machine *m, const appraise_arguments *a, appraisal *p,
                              int measure, double enough) {
    if (measure == MEASURE_FOOTPRINT)
        return appraise_footprint(m, p, enough);
    if (measure == MEASURE_SENSITIVITY)
        return measure_sensitivity(m, &p->sweep, p->judged->driver, a->machining_tolerance, enough);
    return measure_error(m, p->task, a->nominal, a->tolerances);
}

DEVICE bool is_costly(int measure) {
    return measure == MEASURE_ERROR || measure == MEASURE_FOOTPRINT ||
           measure == MEASURE_SENSITIVITY;
}

/* The score below which a row with these places is beaten. */
DEVICE double score_to_beat(const machine *m, const contest *c, const appraisal *p) {
    if (c->distinct == 0)
        return c->threshold;
    number marks[ROOM(DIMENSIONS)];
    outline_of(m, marks, p->places, p->task);
    const uint64_t cell = outline_cell(m, marks, c->distinct);
    LOOP (probe, CELL_PROBES) {
        const cell_record record = c->records[(cell + (uint64_t)probe) & c->record_mask];
        if (record.cell == cell)
            return larger(record.score, c->threshold);
    }
    return c->threshold;
}

DEVICE bool may_be_best(const machine *m, const appraise_arguments *a, appraisal *p) {
    const int measure = a->contest.measure;
    if (!is_costly(measure)) {
        const double score = measure == MEASURE_TRANSMISSION ? p->measures[measure]
                                                             : -p->measures[MEASURE_LINK_RATIO];
        return score >= a->contest.threshold && score >= score_to_beat(m, &a->contest, p);
    }
    const double enough = -score_to_beat(m, &a->contest, p);
    p->measures[measure] = costly_measure(m, a, p, measure, enough);
    return p->measures[measure] <= enough;
}

/* `taken` is a measure that is known already, or -1. */
ROUTINE void appraise_write(const machine *m, const appraise_arguments *a, appraisal *p,
                            const naming *names, int taken) {
    const uint32_t index = take_ticket(&a->tally->kept);
    if (index >= a->room)
        return;
    const finding *f = &p->sweep.found;
    const row_label label = {p->judged->linkage, names->drivers[p->judged->driver],
                             p->judged->defect, f->broken != 0, 0};
    a->labels[index] = label;
    double *row = a->rows + (uint64_t)index * (uint64_t)(DESIGN_COLUMNS + a->book.count);
    LOOP (i, DESIGN_PLACES)
        row[i] = p->places[i < 2 * SHAPE(JOINTS) ? 2 * names->joints[i / 2] + i % 2 : i];
    LOOP (i, a->book.count)
        row[DESIGN_COLUMNS + i] = f->broken >> i & 1 ? f->shortfalls[i] : 0;
    LOOP (k, MEASURE_COUNT)
        row[DESIGN_PLACES + k] =
            is_costly(k) && k != taken ? costly_measure(m, a, p, k, 1e308) : p->measures[k];
}

DEVICE void appraisal_begin(const machine *m, appraisal *p, const appraise_arguments *a,
                            const design *d) {
    const judged_row *row = p->judged;
    p->task = a->tasks + (uint64_t)(row->linkage / a->candidates) * SHAPE(TASK_VALUES);
    design_write(m, p->places, d);
    number spans[2];
    RUN(spans, spans, 0, d->dimensions, 0);
    p->shortest = square_root(spans[0].re * norm(d->unit));
    p->longest = square_root(spans[1].re * norm(d->unit));
    p->measures[MEASURE_TRANSMISSION] = measure_transmission(row->sine);
    p->measures[MEASURE_STROKE] = row->stroke;
    p->measures[MEASURE_DEAD_POINTS] = row->dead_points;
    p->measures[MEASURE_LINK_RATIO] = p->longest > 0 ? smaller(p->longest / p->shortest, 1e300) : 1;
    p->swept = false;
    p->sweep.design = d;
    p->sweep.book = &a->book;
    p->sweep.point = HAS_POINT
                         ? times(minus(task_point_at(m, p->task, 0), d->origin), inverse(d->unit))
                         : complex_of(0, 0);
}

/* A row is kept under the first naming that meets the rules. */
DEVICE void appraise(const machine *m, const appraise_arguments *a, uint64_t item) {
    design d;
    appraisal p;
    p.judged = &a->judged[item];
    design_load(m, &d, &a->ends, a->tasks, a->candidates, p.judged->linkage);
    appraisal_begin(m, &p, a, &d);
    int lost_to = 0;
    LOOP (n, a->book.naming_count) {
        const naming *names = &a->book.namings[n];
        const finding *f = &p.sweep.found;
        if (names->drivers[p.judged->driver] == NO_DRIVER)
            continue;
        test_rules(m, a, &p, names);
        if (!f->broken) {
            tally(a->tally, item, TALLY_KEPT);
            if (a->contest.measure < 0 || may_be_best(m, a, &p))
                appraise_write(m, a, &p, names, a->contest.measure);
            return;
        }
        lost_to = f->first > lost_to ? f->first : lost_to;
        if (may_be_nearest(a, f, true))
            appraise_write(m, a, &p, names, -1);
    }
    tally(a->tally, item, TALLY_RULES + lost_to);
}

KERNEL(appraise)

#endif
