/* A GPU that drives a display ends any kernel that runs for long: after 2 s under Windows, and a
 * few more under X. There, a launch is cut into slices, each sized by the time that the one before
 * took. No item's result depends on its neighbours, so this is a use of the clock that changes no
 * output. */
#ifndef RUNTIME_DEVICE_WATCHDOG_H
#define RUNTIME_DEVICE_WATCHDOG_H

#include "runtime/device/launch.h"

/* A slice waits for its slowest item, so shorter ones would leave the GPU mostly idle. */
static const double SLICE_SECONDS = 0.3;
enum { SLICE_GROWTH = 8 };

/* The warps that one multiprocessor runs in the time of one. It has four schedulers, but where
 * double precision is over SLOW_DOUBLES times slower than single, they share one unit for that. */
enum { FREE_WARPS = 4, SLOW_DOUBLES = 4 };

/* The items of a launch's first slice, which takes about as long as its slowest one would alone.
 * `slowness` is that of the kernel's arithmetic, against single precision. */
static inline uint64_t slice_least(launch_geometry geometry, int multiprocessors, int slowness) {
    const int warps = slowness > SLOW_DOUBLES || geometry.members > 1 ? 1 : FREE_WARPS;
    return (uint64_t)multiprocessors * (uint64_t)warps * GPU_WARP;
}

/* The slice after one of `items` that took `seconds`. It is a multiple of `least`. */
static inline uint64_t slice_next(uint64_t items, double seconds, uint64_t least) {
    const double growth =
        seconds * SLICE_GROWTH < SLICE_SECONDS ? SLICE_GROWTH : SLICE_SECONDS / seconds;
    const uint64_t multiple = (uint64_t)((double)items * growth) / least;
    return (multiple ? multiple : 1) * least;
}

#endif
