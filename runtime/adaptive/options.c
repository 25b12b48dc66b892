/* How far the endgames follow the paths of one instance. */
#include "runtime/adaptive/endgame.h"

enum { TALLEST = 600, FEW_PATHS = 400 };

/* Data that is finely tuned, to `fineness` bits, can hide features as fine as a few of its powers.
 */
endgame_options endgame_options_for(const host_programs *c, const exact_parameters *m,
                                    double spread, uint64_t count, bool thorough) {
    double fineness = fmax(spread, fmax(m->exact_height, c->rounded ? 0 : c->height));
    double excess = fmin(100, fmax(0, fineness - 10));
    double digits = fmax(fineness, fmax(c->height, m->height));
    double height = fmin(TALLEST, fmax(fineness + 2 * excess, digits));
    double depth = spread;
    if (count <= FEW_PATHS)
        depth = fmax(fineness, thorough ? c->height : 0);
    depth = fmin(fmax(26, depth + 14), 900);
    double allowance = thorough ? 3e7 / (double)(count + 8) : 2e4;
    return (endgame_options){
        .least_time = depth * M_LN2,
        .full_time = fmin(depth + 200 + 4 * excess, 950) * M_LN2,
        .allowance = allowance * (1 + excess / 4),
        .likely_size = excess > 0 && count <= FEW_PATHS / 4 ? exp2(excess + 22) : 0,
        .accuracy = 90 + (int)height,
        .polish = 72 + (int)(c->family->squared ? height + excess : fmin(height, digits)),
        .most_turns = count < 1000 ? (int)count : 1000};
}
