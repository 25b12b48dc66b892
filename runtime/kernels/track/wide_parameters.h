/* An instance's parameters in double-double arithmetic. */
#pragma once

#include "runtime/kernels/lane/decimal.h"
#include "runtime/kernels/track/arguments.h"

#ifdef DOUBLE_DOUBLE

#ifdef SCOPED
#define widen_parameter SCOPED(widen_parameter)
#endif

/* Parameter k, from its double. Sets `*rounded` in the lanes where it is not known exactly. */
DEVICE wide_lane widen_parameter(const parameter_source *source, int k, complex_lane value,
                                 mask *rounded) {
    if (source->low_words)
        return wide_of(pair_of(value.re, broadcast(source->low_words[k].re)),
                       pair_of(value.im, broadcast(source->low_words[k].im)));
    const lane_pair re = decimal_of(value.re, rounded);
    return wide_of(re, decimal_of(value.im, rounded));
}

#endif
