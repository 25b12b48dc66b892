/* Tests one analysed row against the constraints, measures it, and writes it if it may be among the
 * best or the nearest misses. Cheap tests come first, and a measure is taken only while the row may
 * still be wanted. The cutoffs change neither the counts nor any number of a row. */
#ifndef KERNELS_SCORING_H
#define KERNELS_SCORING_H

#include "runtime/kernels/linkage/load.h"
#include "runtime/kernels/linkage/measure.h"

/* The linkage block's measures, and then the margins of its requirements. */
#define OWN_VALUES (SHAPE(OWN_MEASURES) + SHAPE(REQUIREMENTS))

typedef struct scored_row {
    const analysed_row *analysed;
    const double *task;
    double places[2 * MOST(DIMENSIONS)];
    double measures[MEASURE_COUNT];
    const complex_lane *own;  /* [OWN_VALUES], under the labelling in hand */
    double shortest, longest; /* of its links */
    bool swept;               /* the whole motion has been swept, so the sweep's box is final */
    bool ranged;              /* the sweep has its travels */
    motion_sweep sweep;
} scored_row;

/* One of the row's columns before the measures, with its joints so named. */
DEVICE double labelled_place(const kernel_model *m, const scored_row *p,
                             const joint_labelling *labelling, int column) {
    return p->places[column < 2 * SHAPE(JOINTS) ? 2 * labelling->joints[column / 2] + column % 2
                                                : column];
}

OUT_OF_LINE void take_own_values(const kernel_model *m, complex_lane *own, const scored_row *p,
                                 const joint_labelling *labelling) {
    complex_lane places[DESIGN_PLACES];
    EACH (i, DESIGN_PLACES)
        places[i] = complex_of(labelled_place(m, p, labelling, i), 0);
    RUN(own_measures, own, places, 0, p->task);
}

DEVICE bool turns_fully(const kernel_model *m, const analysed_row *row) {
    return row->dead_points == 0 && row->defect != DEFECT_MARGINAL &&
           !((uint32_t)SHAPE(SLIDING_DRIVERS) >> row->driver & 1);
}

/* ---- Constraints ---- */

/* By how much the row breaks a constraint, as far as that can be told without the sweep. */
DEVICE double shortfall_at_rest(const kernel_model *m, const scored_row *p,
                                const joint_labelling *labelling, int index) {
    const packed_constraint *r = &p->sweep.table->constraints[index];
    const uint64_t points = labelling->points[index];
    double worst = 0;
    switch (r->kind) {
    case RULE_MIN_LINK: return r->limit - p->shortest;
    case RULE_MAX_LINK: return p->longest - r->limit;
    case RULE_MAX_LINK_RATIO: return p->measures[MEASURE_LINK_RATIO] - r->limit;
    case RULE_MIN_TRANSMISSION: return r->limit - p->measures[MEASURE_TRANSMISSION];
    case RULE_FULL_TURN: return !turns_fully(m, p->analysed);
    case RULE_DRIVER: return labelling->drivers[p->analysed->driver] != r->which;
    case RULE_REQUIREMENT: /* a margin that is no number breaks it */
        return smaller(-p->own[SHAPE(OWN_MEASURES) + r->which].re, VERY_LARGE);
    default:
        LOOP (j, POINTS) {
            if (!(points >> j & 1))
                continue;
            const complex_lane z = j < SHAPE(JOINTS)
                                       ? complex_of(p->places[2 * j], p->places[2 * j + 1])
                                       : task_point_at(m, p->task, 0);
            worst = larger(-constraint_clearance(p->sweep.table, r, z), worst);
        }
        return worst;
    }
}

DEVICE void test_constraints(const kernel_model *m, const scoring_arguments *a, scored_row *p,
                             const joint_labelling *labelling) {
    motion_sweep *s = &p->sweep;
    violation_set *f = &s->violations;
    f->broken = 0;
    s->exhaustive = a->cutoffs.nearest[SEVERAL_BROKEN] >= 0;
    LOOP (i, a->table.count)
        if (s->exhaustive || !f->broken)
            violations_add(f, i, shortfall_at_rest(m, p, labelling, i));
    if (a->table.first_swept < 0 || (f->broken && !may_be_nearest(s->table, s->nearest, f, false)))
        return;
    if (SHAPE(BODIES) && SLIDERS > 0 && a->table.has_slots && !p->ranged)
        sweep_find_travels(m, s, p->analysed);
    p->ranged = true;
    s->points = labelling->points;
    sweep_positions(m, s);
    if (!sweep_goes_on(s))
        return;
    if (!sweep_between(m, s, p->analysed))
        violations_add(f, a->table.first_swept,
                       1 / a->table.constraints[a->table.first_swept].weight);
    p->swept = true;
}

/* Whether a row that test_constraints has failed may be among the nearest misses. How deep its
 * bodies go into a region takes long to find, so that is left until nothing else rules it out. */
OUT_OF_LINE bool is_near_miss(const kernel_model *m, scored_row *p) {
    motion_sweep *s = &p->sweep;
    bool edges = false;
    LOOP (i, SHAPE(BODIES) ? s->table->count : 0)
        edges |= s->table->constraints[i].piece_count > 0 && s->violations.broken >> i & 1;
    if (edges && may_be_nearest(s->table, s->nearest, &s->violations, true)) {
        s->sounding = true;
        sweep_positions(m, s);
        sweep_between(m, s, p->analysed);
        s->sounding = false;
    }
    return may_be_nearest(s->table, s->nearest, &s->violations, true);
}

/* ---- Measures ---- */

#define NO_CUTOFF 1e308

/* The area of the swept box. It stops early once that exceeds `cutoff`. */
OUT_OF_LINE double measure_footprint(const kernel_model *m, scored_row *p, double cutoff) {
    motion_sweep *s = &p->sweep;
    if (!p->swept) {
        s->points = 0;
        sweep_positions(m, s);
        if (box_area(&s->extent) <= cutoff)
            sweep_between(m, s, p->analysed);
    }
    return box_area(&s->extent);
}

/* Of a row that test_constraints has swept: the least distance from a region that it must keep to,
 * or minus its greatest shortfall. It stops early once that is below `cutoff`. */
OUT_OF_LINE double measure_clearance(const kernel_model *m, scored_row *p,
                                     const joint_labelling *labelling, double cutoff) {
    motion_sweep *s = &p->sweep;
    s->clearance = VERY_LARGE;
    if (!s->table->has_swept)
        return s->clearance;
    LOOP (i, s->table->count)
        if (s->table->constraints[i].swept && s->violations.broken >> i & 1)
            s->clearance = smaller(-s->violations.shortfalls[i], s->clearance);
    if (s->clearance < 0)
        return s->clearance;
    s->points = labelling->points;
    s->cutoff = cutoff;
    s->measuring = true;
    sweep_positions(m, s);
    sweep_between(m, s, p->analysed);
    s->measuring = false;
    return s->clearance;
}

/* One of the measures that cost too much to take of every row. It may stop early once the row
 * is sure to score less than `least_score`. */
OUT_OF_LINE double costly_measure(const kernel_model *m, const scoring_arguments *a, scored_row *p,
                                  const joint_labelling *labelling, int measure,
                                  double least_score) {
    const double cutoff = -least_score;
    if (measure == MEASURE_CLEARANCE)
        return measure_clearance(m, p, labelling, least_score);
    if (measure == MEASURE_FOOTPRINT)
        return measure_footprint(m, p, cutoff);
    if (measure == MEASURE_SENSITIVITY)
        return measure_sensitivity(m, &p->sweep, p->analysed->driver, a->machining_tolerance,
                                   cutoff);
    return measure_error(m, p->task, a->nominal, a->tolerances);
}

DEVICE bool is_costly(int measure) {
    return measure == MEASURE_ERROR || measure == MEASURE_FOOTPRINT ||
           measure == MEASURE_SENSITIVITY || measure == MEASURE_CLEARANCE;
}

/* The higher of the list's threshold and the best score known in the row's cell. */
DEVICE double score_to_beat(const kernel_model *m, const scoring_cutoffs *c, const scored_row *p) {
    if (c->distinct == 0)
        return c->threshold;
    complex_lane features[ROOM(DIMENSIONS)];
    signature_of(m, features, p->places, p->task);
    const uint64_t cell = signature_cell(m, features, c->distinct);
    LOOP (probe, CELL_PROBES) {
        const cell_best record = c->records[(cell + (uint64_t)probe) & c->record_mask];
        if (record.cell == cell)
            return larger(record.score, c->threshold);
    }
    return c->threshold;
}

DEVICE bool may_be_best(const kernel_model *m, const scoring_arguments *a, scored_row *p,
                        const joint_labelling *labelling) {
    const int measure = a->cutoffs.measure;
    if (!is_costly(measure)) {
        const double score =
            a->cutoffs.sense *
            (measure < MEASURE_COUNT ? p->measures[measure] : p->own[measure - MEASURE_COUNT].re);
        return score >= a->cutoffs.threshold && score >= score_to_beat(m, &a->cutoffs, p);
    }
    const double least = score_to_beat(m, &a->cutoffs, p);
    p->measures[measure] = costly_measure(m, a, p, labelling, measure, least);
    return a->cutoffs.sense * p->measures[measure] >= least;
}

/* Completes the row and writes it out. `taken` is a measure that is known already, or -1. */
OUT_OF_LINE void scored_row_write(const kernel_model *m, const scoring_arguments *a, scored_row *p,
                                  const joint_labelling *labelling, int taken) {
    const uint32_t index = atomic_increment(&a->counters->written);
    if (index >= a->room)
        return;
    const violation_set *f = &p->sweep.violations;
    const row_label label = {p->analysed->linkage, labelling->drivers[p->analysed->driver],
                             p->analysed->defect, f->broken != 0, 0};
    a->labels[index] = label;
    double *row = a->rows + (uint64_t)index * (uint64_t)(DESIGN_COLUMNS + a->table.count);
    LOOP (i, DESIGN_PLACES)
        row[i] = labelled_place(m, p, labelling, i);
    LOOP (i, a->table.count)
        row[DESIGN_COLUMNS + i] = f->broken >> i & 1 ? f->shortfalls[i] : 0;
    LOOP (k, MEASURE_COUNT)
        row[DESIGN_PLACES + k] = is_costly(k) && k != taken
                                     ? costly_measure(m, a, p, labelling, k, -NO_CUTOFF)
                                     : p->measures[k];
    LOOP (k, SHAPE(OWN_MEASURES))
        row[DESIGN_PLACES + MEASURE_COUNT + k] = p->own[k].re;
}

DEVICE void scored_row_begin(const kernel_model *m, scored_row *p, const scoring_arguments *a,
                             const design *d) {
    const analysed_row *row = p->analysed;
    p->task = a->tasks + (uint64_t)(row->linkage / a->candidates) * SHAPE(TASK_VALUES);
    design_write(m, p->places, d);
    complex_lane link_lengths[2];
    RUN(link_lengths, link_lengths, 0, d->dimensions, 0);
    p->shortest = square_root(link_lengths[0].re * abs2(d->unit));
    p->longest = square_root(link_lengths[1].re * abs2(d->unit));
    const bool all_round = a->table.whole_turn && !a->table.first_release &&
                           row->defect <= DEFECT_ORDER && turns_fully(m, row);
    p->measures[MEASURE_TRANSMISSION] = measure_transmission(
        all_round ? smaller(measure_turn_sine(m, d, row->driver), row->sine) : row->sine);
    p->measures[MEASURE_STROKE] = row->stroke;
    p->measures[MEASURE_DEAD_POINTS] = row->dead_points;
    p->measures[MEASURE_LINK_RATIO] =
        p->longest > 0 ? smaller(p->longest / p->shortest, VERY_LARGE) : 1;
    p->swept = p->ranged = p->sweep.measuring = p->sweep.sounding = p->sweep.ranging = false;
    p->sweep.design = d;
    p->sweep.table = &a->table;
    p->sweep.nearest = a->cutoffs.nearest;
    p->sweep.point = HAS_POINT
                         ? times(minus(task_point_at(m, p->task, 0), d->origin), inverse(d->unit))
                         : complex_of(0, 0);
}

/* The labelling to try next, outside the set `tried`: the one that scores best, where the ranking
 * is by a measure of the linkage block. `own` is room to work in. */
OUT_OF_LINE int best_labelling(const kernel_model *m, const scoring_arguments *a,
                               const scored_row *p, complex_lane *own, uint32_t tried) {
    int best = -1;
    double most = 0;
    LOOP (n, a->table.labelling_count) {
        if (tried >> n & 1)
            continue;
        take_own_values(m, own, p, &a->table.labellings[n]);
        const double score =
            larger(a->cutoffs.sense * own[a->cutoffs.measure - MEASURE_COUNT].re, -NO_CUTOFF);
        if (best < 0 || score > most) {
            best = n;
            most = score;
        }
    }
    return best;
}

/* A row is kept under the first labelling that meets the constraints. */
DEVICE void scoring(const kernel_model *m, const scoring_arguments *a, uint64_t item) {
    design d;
    scored_row p;
    p.analysed = &a->analysed[item];
    design_load(m, &d, &a->ends, a->tasks, a->candidates, p.analysed->linkage);
    scored_row_begin(m, &p, a, &d);
    complex_lane own[OWN_VALUES + 1];
    p.own = own;
    int lost_to = 0;
    uint32_t tried = 0;
    const bool ranks_own = SHAPE(OWN_MEASURES) > 0 && a->cutoffs.measure >= MEASURE_COUNT;
    LOOP (turn, a->table.labelling_count) {
        const int n = ranks_own ? best_labelling(m, a, &p, own, tried) : turn;
        tried |= 1U << n;
        const joint_labelling *labelling = &a->table.labellings[n];
        const violation_set *f = &p.sweep.violations;
        if (labelling->drivers[p.analysed->driver] == NO_DRIVER)
            continue;
        if (OWN_VALUES > 0)
            take_own_values(m, own, &p, labelling);
        test_constraints(m, a, &p, labelling);
        if (!f->broken) {
            count_event(a->counters, item, COUNTER_KEPT);
            if (a->cutoffs.measure < 0 || may_be_best(m, a, &p, labelling))
                scored_row_write(m, a, &p, labelling, a->cutoffs.measure);
            return;
        }
        lost_to = f->first > lost_to ? f->first : lost_to;
        if (is_near_miss(m, &p))
            scored_row_write(m, a, &p, labelling, -1);
    }
    count_event(a->counters, item, COUNTER_CONSTRAINTS + lost_to);
}

KERNEL(scoring)

#endif
