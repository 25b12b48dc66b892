/* Chooses how deep and how accurately the endgames follow the paths of one instance.
 *
 * Data that are tuned to b bits can give roots as large as a few powers of 2^b, or as close
 * together as a few powers of 2^-b. So depths and accuracies grow with the data's height, and with
 * the spread of their sizes. Numbers that were rounded are long without being finely tuned. */
#include "runtime/adaptive/constants.h"
#include "runtime/adaptive/endgame.h"

endgame_options endgame_options_for(const host_programs *c, const exact_parameters *m,
                                    double spread, uint64_t count, bool thorough) {
    double exact_bits = fmax(spread, fmax(m->exact_height, c->rounded ? 0 : c->height));
    double all_bits = fmax(exact_bits, fmax(c->height, m->height));
    double excess = fmin(MOST_EXCESS_BITS, fmax(0, exact_bits - ORDINARY_DATA_BITS));
    double height = fmin(MOST_HEIGHT, fmax(exact_bits + HEIGHT_PER_EXCESS * excess, all_bits));
    double depth = count <= FEW_PATHS ? fmax(exact_bits, thorough ? c->height : 0) : spread;
    depth = fmin(fmax(LEAST_DEPTH, depth + DEPTH_MARGIN), MOST_DEPTH);
    double full_depth = depth + EXTRA_DEPTH + EXTRA_DEPTH_PER_EXCESS * excess;
    double work =
        thorough ? EXTRA_WORK_SHARED / (double)(count + EXTRA_WORK_SPARE_PATHS) : EXTRA_WORK_EACH;
    bool expects_large_roots = excess > 0 && count <= VERY_FEW_PATHS;
    double regular_height = c->family->squared ? height + excess : fmin(height, all_bits);
    return (endgame_options){
        .least_time = depth * M_LN2,
        .full_time = fmin(full_depth, MOST_FULL_DEPTH) * M_LN2,
        .extra_work = work * (1 + excess / EXTRA_WORK_EXCESS_BITS),
        .expected_size = expects_large_roots ? exp2(excess + EXPECTED_ROOT_BITS) : 0,
        .cauchy_bits = CAUCHY_BITS + (int)height,
        .regular_bits = REGULAR_BITS + (int)regular_height,
        .max_winding_number = count < MOST_WINDING_NUMBER ? (int)count : MOST_WINDING_NUMBER};
}
