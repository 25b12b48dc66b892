/* The one rule for how many threads a launch gets. Generated solvers have a copy of this file, so
 * it is both C and C++ and needs nothing else of Lockstep's. */
#ifndef RUNTIME_DEVICE_LAUNCH_H
#define RUNTIME_DEVICE_LAUNCH_H

#include <stdint.h>

/* How the items of a launch reach the lanes. */
typedef enum launch_form {
    LAUNCH_SCALAR, /* each item has its own call, which uses no vectors on a CPU */
    LAUNCH_LANES,  /* each item has its own lanes */
    LAUNCH_QUEUE   /* as many lanes as keep the device busy draw the items from a counter */
} launch_form;

typedef struct launch_geometry {
    launch_form form;
    int members; /* the lanes that share an item: see runtime/kernels/lane/team.h */
    /* For more than one member: the slots of a team's board, the bytes of a block's, and how many
     * blocks the compiler is to leave registers for on a multiprocessor. */
    int board_slots, board_bytes, resident_teams;
} launch_geometry;

/* Threads. A block is as large as KERNEL in lane_cuda.h promises the compiler. */
enum { GPU_WARP = 32, GPU_BLOCK = 128 };

/* A kernel that spills registers is fastest with only as many warps as keep their spills in the L2
 * cache. One launch may fill this many fifths of it, since two streams usually run at once and the
 * paths' own data need room too. */
enum { SPILL_CACHE_FIFTHS = 2 };

/* What the rule needs to know of a GPU, and of a kernel on it. */
typedef struct launch_limits {
    int multiprocessors;
    int cache_bytes;     /* of L2 */
    int resident_blocks; /* of the kernel, on one multiprocessor */
    int local_bytes;     /* of one thread: its stack and its spills */
} launch_limits;

typedef struct launch_grid {
    unsigned blocks, threads;
    uint64_t active; /* threads that call the kernel; any others in the last block return at once */
} launch_grid;

static inline uint64_t launch_groups(uint64_t count, uint64_t group) {
    return (count + group - 1) / group;
}

/* However much a kernel spills, every multiprocessor gets a warp: idle ones would cost more than
 * the cache saves. */
static inline uint64_t launch_cached_warps(launch_limits gpu) {
    const int fit = gpu.cache_bytes / 5 * SPILL_CACHE_FIFTHS / GPU_WARP / (gpu.local_bytes + 1);
    return (uint64_t)(fit > gpu.multiprocessors ? fit : gpu.multiprocessors);
}

static inline int launch_block(launch_geometry geometry) {
    return geometry.members > 1 ? GPU_WARP * geometry.members : GPU_BLOCK;
}

/* `gpu` matters only to a queue. */
static inline launch_grid launch_on_gpu(launch_geometry geometry, uint64_t items,
                                        launch_limits gpu) {
    const uint64_t resident =
        (uint64_t)(gpu.resident_blocks ? gpu.resident_blocks : 1) * (uint64_t)gpu.multiprocessors;
    uint64_t active = items * (uint64_t)geometry.members,
             threads = (uint64_t)launch_block(geometry);
    uint64_t blocks = launch_groups(active, threads);
    if (geometry.members > 1) {
        blocks = geometry.form == LAUNCH_QUEUE && blocks > resident ? resident : blocks;
        active = blocks * threads;
    } else if (geometry.form == LAUNCH_QUEUE) {
        /* A few items are spread over the multiprocessors, one warp to a block. */
        if (blocks < (uint64_t)gpu.multiprocessors)
            threads = GPU_WARP, blocks = launch_groups(active, GPU_WARP);
        else if (blocks > resident)
            blocks = resident;
        if (blocks * threads > GPU_WARP * launch_cached_warps(gpu))
            threads = GPU_WARP, blocks = launch_cached_warps(gpu);
        active = blocks * threads;
    }
    const launch_grid grid = {(unsigned)blocks, (unsigned)threads, active};
    return grid;
}

/* The calls that a launch makes on a CPU, of a kernel with so many lanes. */
static inline uint64_t launch_on_cpu(launch_geometry geometry, uint64_t items, int lanes,
                                     int threads) {
    const uint64_t calls = launch_groups(items, (uint64_t)lanes);
    return geometry.form == LAUNCH_QUEUE && calls > (uint64_t)threads ? (uint64_t)threads : calls;
}

#endif
