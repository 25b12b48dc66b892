/* Cognates of linkages with pins alone, of any topology.
 *
 * A cognate's links turn as the linkage's own do, in another order. The loops and the traced point
 * are linear in those rotations. So once the order is chosen, each of the cognate's loops must be a
 * combination of the linkage's loops, and so must the difference of the two points. That is a
 * linear problem in the cognate's joints, which has a solution for only a few orders. For a
 * four-bar it gives that one of Roberts' cognates whose crank keeps the timing. */
#include "runtime/design/constants.h"
#include "runtime/design/seeds.h"
#include "runtime/numeric/least_squares.h"

enum { MOST_TERMS = 2 * FIT_MOST_LOOPS + 2 };

/* The coefficient of a term in a loop, or after those in the point, by one dimension. */
static int coefficient(const contender *c, int row, int term, int dimension) {
    const fit_layout *layout = &c->layout;
    const int loops = c->mechanism->loop_count;
    if (row == loops && c->point < 0)
        return 0;
    const signed char *signs =
        row < loops ? layout->loop_signs[row] : layout->link_signs[layout->output_link];
    int sum =
        row == loops && dimension == c->point && term == layout->turn_terms[layout->output_link];
    for (int i = 0; i < 3 * loops + 1; i++)
        if (layout->pairs[i].dimension == dimension)
            sum += signs[i] *
                   ((layout->pairs[i].first_term == term) - (layout->pairs[i].second_term == term));
    return sum;
}

/* The driver keeps its rotation, and so does an output whose angle is asked. */
static bool draw_order(seed_source *s, const contender *c, int *order) {
    const int coordinates = 2 * c->mechanism->loop_count + 1;
    const bool angled = target_column(s->target, ERROR_OUTPUT) >= 0;
    for (int i = 0; i <= coordinates; i++)
        order[i] = i;
    for (int swaps = 1 + random_below(&s->random, 2); swaps > 0; swaps--) {
        const int i = 1 + random_below(&s->random, coordinates - 1),
                  j = 1 + random_below(&s->random, coordinates - 1), kept = order[i];
        order[i] = order[j];
        order[j] = kept;
    }
    bool changed = false;
    for (int i = 0; i < coordinates; i++)
        changed |= order[i] != i;
    return changed &&
           (!angled || order[c->layout.output_coordinate] == c->layout.output_coordinate);
}

/* The unknowns are the changes of the joints, and then the factors of the combinations. The joints
 * start at random, so that a family of cognates gives a new member each time. */
static bool solve_for_order(arena *a, seed_source *s, const fit_trial *t, const int *order) {
    const contender *c = t->contender;
    const int loops = c->mechanism->loop_count, terms = 2 * loops + 2;
    const int rows = (loops + 1) * terms, columns = c->dimensions + (loops + 1) * loops;
    double complex known[FIT_MOST_LOOPS + 1][MOST_TERMS] = {0}, start[FIT_MOST_PLACES];
    double complex *matrix = NEW(a, double complex, rows *(columns + 1)),
                   *step = NEW(a, double complex, columns);
    for (int d = 0; d < c->dimensions; d++) {
        start[d] =
            trial_dimension(t, d) + (c->layout.held >> d & 1 ? 0 : random_complex(&s->random));
        for (int i = 0; i < rows; i++) {
            const int own = coefficient(c, i / terms, i % terms, d);
            double complex *row = matrix + (size_t)i * (columns + 1);
            known[i / terms][i % terms] += own * trial_dimension(t, d);
            row[d] = c->layout.held >> d & 1 ? 0 : own;
            row[columns] += own * start[d];
        }
    }
    for (int i = 0; i < rows; i++) {
        double complex *row = matrix + (size_t)i * (columns + 1);
        for (int l = 0; l < loops; l++)
            row[c->dimensions + i / terms * loops + l] = known[l][order[i % terms]];
        row[columns] -= i / terms == loops ? known[loops][order[i % terms]] : 0;
    }
    bool solved = least_squares_step(a, step, matrix, rows, columns, COGNATE_DAMPING);
    for (int i = 0; solved && i < rows; i++) {
        double complex left = matrix[i * (columns + 1) + columns];
        for (int k = 0; k < columns; k++)
            left += matrix[i * (columns + 1) + k] * step[k];
        solved = fabs(creal(left)) + fabs(cimag(left)) < COGNATE_TOLERANCE;
    }
    for (int i = 0; solved && i < c->layout.bar_count; i++) {
        const uint8_t *ends = c->layout.bars[i];
        solved = cabs(start[ends[0]] + step[ends[0]] - start[ends[1]] - step[ends[1]]) >
                 100 * COGNATE_TOLERANCE;
    }
    for (int d = 0; solved && d < c->dimensions; d++)
        trial_set_dimension(t, d, c->layout.held >> d & 1 ? start[d] : start[d] + step[d]);
    return solved;
}

bool seed_cognate(arena *a, seed_source *s, const fit_trial *t, const fit_trial *parent) {
    seed_as(s, t, parent);
    int order[MOST_TERMS];
    for (int i = 0; i < COGNATE_ORDERS && !t->contender->described.sliders; i++)
        if (draw_order(s, t->contender, order) && solve_for_order(a, s, t, order))
            return true;
    return false;
}
