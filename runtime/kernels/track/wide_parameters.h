/* An instance's parameters in double-double arithmetic. */
#pragma once

#include "runtime/kernels/lane/decimal.h"
#include "runtime/kernels/track/lane_paths.h"

#ifdef DOUBLE_DOUBLE

#ifdef SCOPED
#define load_parameters SCOPED(load_parameters)
#define widen_parameter SCOPED(widen_parameter)
#endif

/* `words` has room for twice `count`: the doubles, and then the low words if those are given. */
DEVICE void load_parameters(complex_lane *words, int l, const parameter_source *source,
                            uint64_t instance, int count) {
    if (source->wide) {
        load_lane(words, l, source->wide + instance * 2 * count, 2 * count);
        return;
    }
    load_lane(words, l, source->values + instance * count, count);
    if (source->low_words)
        load_lane(words + count, l, source->low_words, count);
}

/* Parameter k of those. Sets `*rounded` in the lanes where it is not known exactly. */
DEVICE wide_lane widen_parameter(const parameter_source *source, const complex_lane *words, int k,
                                 int count, mask *rounded) {
    if (source->wide || source->low_words)
        return wide_of(pair_of(words[k].re, words[count + k].re),
                       pair_of(words[k].im, words[count + k].im));
    *rounded |= broadcast(source->derived) > 0;
    const lane_pair re = decimal_of(words[k].re, rounded);
    return wide_of(re, decimal_of(words[k].im, rounded));
}

#endif
