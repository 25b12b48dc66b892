/* The task generator. Task k depends on the seed and k alone, and is the same to the bit on every
 * device: a product is only ever added by fma, so no compiler has anything to contract. */
#ifndef KERNELS_TASKS_H
#define KERNELS_TASKS_H

#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/linkage/search_constants.h"
#include "runtime/kernels/linkage/synthesis.h"

#define USER_VALUES (SHAPE(TASK_VALUES) - SHAPE(SPARES) * SHAPE(TASK_COLUMNS))

/* Where value i of a user's task lies in a full task. */
DEVICE int task_full_index(const kernel_model *m, int i) {
    return i < SHAPE(POSITIONS) * SHAPE(TASK_COLUMNS) ? i : i + SHAPE(SPARES) * SHAPE(TASK_COLUMNS);
}

/* SplitMix64's output at any place of its sequence. */
DEVICE uint64_t random_at(uint64_t key, uint64_t index) {
    uint64_t z = key + (index + 1) * 0x9e3779b97f4a7c15ULL;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31);
}

/* Uniform in [-1, 1). */
DEVICE double random_offset(uint64_t key, int index) {
    return MATH(fma)((double)(int64_t)(random_at(key, (uint64_t)index) >> 11), 0x1p-52, -1.0);
}

/* A difference of angles is reduced to within half a turn. */
DEVICE double task_difference(double to, double from, uint8_t traits) {
    const double plain = to - from;
    const double turns = traits & VALUE_ANGULAR ? MATH(rint)(plain * (1.0 / 360)) : 0;
    return MATH(fma)(turns, -360.0, plain);
}

/* How a column changes from a given position to the next; 0 where either is not read. */
DEVICE double task_rise(const kernel_model *m, const double *task, const uint8_t *traits,
                        int position, int column) {
    const int from = position * SHAPE(TASK_COLUMNS) + column, to = from + SHAPE(TASK_COLUMNS);
    if (!(traits[from] & traits[to] & VALUE_READ))
        return 0;
    return task_difference(task[to], task[from], traits[to]);
}

/* A spare position lies in the interval between two given ones, near the parabola through them and
 * their neighbours, at a distance whose scale is itself random. A linkage that meets the given
 * positions in order passes near there, so these tasks lead to usable designs far more often than
 * arbitrary ones do. */
DEVICE void task_draw_spare(const kernel_model *m, double *task, const uint8_t *traits,
                            uint64_t key, int spare) {
    const int columns = SHAPE(TASK_COLUMNS), intervals = SHAPE(POSITIONS) - 1;
    const uint64_t own = random_at(key, (uint64_t)(SHAPE(TASK_VALUES) + 1 + spare));
    const uint64_t shared = random_at(key, (uint64_t)SHAPE(TASK_VALUES));
    const int interval = (int)(((uint32_t)shared / 2 + (uint32_t)spare) % (uint32_t)intervals);
    const int parts = (SHAPE(SPARES) + intervals - 1) / intervals, part = spare / intervals;
    const double t = MATH(fma)(random_offset(own, columns), SPARE_JITTER, part + 0.5) / parts;
    const double width = SPARE_WIDEST_OFFSET / (double)(1U << (shared >> 32) % SPARE_SCALES);
    double length = 0;
    for (int c = 0; c < columns; c++)
        if (!(traits[c] & VALUE_ANGULAR))
            length = larger(absolute(task_rise(m, task, traits, interval, c)), length);
    for (int c = 0; c < columns; c++) {
        const double rise = task_rise(m, task, traits, interval, c);
        const double before = interval > 0 ? rise - task_rise(m, task, traits, interval - 1, c) : 0;
        const double after =
            interval + 1 < intervals ? task_rise(m, task, traits, interval + 1, c) - rise : 0;
        const double bend = (before + after) / (interval > 0 && interval + 1 < intervals ? 4 : 2);
        const double size =
            traits[c] & VALUE_ANGULAR ? larger(absolute(rise), SPARE_LEAST_ANGLE) : length;
        const double smooth =
            MATH(fma)(t, MATH(fma)(t - 1, bend, rise), task[interval * columns + c]);
        task[(SHAPE(POSITIONS) + spare) * columns + c] =
            MATH(fma)(random_offset(own, c), MATH(fma)(width, size, 0.0), smooth);
    }
}

/* The task that a refined one is drawn around, and at what scale; NULL for any other task. */
DEVICE const double *task_centre(const kernel_model *m, double *scale, const refinement_rounds *r,
                                 uint64_t key, uint64_t index) {
    if (!r->centred || index < r->first)
        return 0;
    const uint32_t round = (uint32_t)(index - r->first) / (uint32_t)r->round_size;
    const uint64_t choice = random_at(key, (uint64_t)SHAPE(TASK_VALUES));
    const uint32_t centre = round * REFINEMENT_CENTRES + (uint32_t)choice % REFINEMENT_CENTRES;
    const uint32_t halvings =
        (uint32_t)(choice >> 32) % REFINEMENT_SCALES + round / REFINEMENT_ROUNDS_PER_HALVING;
    *scale = (double)(0x40000000U >> halvings) * 0x1p-30; /* 2^-halvings, without a division */
    return r->centred >> round & 1 ? r->centres + (uint64_t)centre * SHAPE(TASK_VALUES) : 0;
}

/* A value `offset` half-widths from the centre's. One that falls outside its zone is put on the
 * edge, where the best designs tend to lie. */
DEVICE double task_near(const kernel_model *m, const refinement_rounds *r, const double *centre,
                        int place, double offset) {
    const double *bounds = r->bounds + place;
    const double value = MATH(fma)(bounds[2 * SHAPE(TASK_VALUES)], offset, centre[place]);
    return smaller(larger(value, bounds[0]), bounds[SHAPE(TASK_VALUES)]);
}

/* The full task `index`. If the source has a list, the task is its entry `listed`. */
DEVICE void task_draw(const kernel_model *m, double *task, const task_source *s, uint64_t index,
                      uint64_t listed) {
    const uint64_t key = random_at(s->key, index);
    const int given = SHAPE(POSITIONS) * SHAPE(TASK_COLUMNS);
    double scale = 0;
    const double *centre = task_centre(m, &scale, &s->refinement, key, index);
    EACH (i, USER_VALUES) {
        const int place = task_full_index(m, i);
        const double offset = random_offset(key, i);
        if (centre)
            task[place] = task_near(m, &s->refinement, centre, place, scale * offset);
        else if (s->list)
            task[place] = s->traits[place] & VALUE_READ ? s->list[listed * USER_VALUES + i] : 0;
        else if (index == 0)
            task[place] = s->nominal[i];
        else
            task[place] = MATH(fma)(s->tolerances[i], offset, s->nominal[i]);
    }
    for (int i = 0; centre && i < SHAPE(SPARES) * SHAPE(TASK_COLUMNS); i++)
        task[given + i] = task_near(m, &s->refinement, centre, given + i,
                                    scale * random_offset(key, USER_VALUES + i));
    for (int spare = 0; !centre && spare < SHAPE(SPARES); spare++)
        task_draw_spare(m, task, s->traits, key, spare);
}

#endif
