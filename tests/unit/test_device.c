/* The launch rule, against grids worked out by hand, and what a stream's buffers hold at first. */
#include "runtime/device/device.h"
#include "runtime/device/watchdog.h"
#include "tests/support/harness.h"

#include <math.h>
#include <string.h>

static const launch_geometry LANES = {LAUNCH_LANES, .members = 1},
                             QUEUE = {LAUNCH_QUEUE, .members = 1};

/* A made-up GPU, of whose cache the spills of one launch may fill 4,096,000 bytes. */
static launch_limits gpu_with_spills(int local_bytes) {
    return (launch_limits){.multiprocessors = 100,
                           .cache_bytes = 10240000,
                           .resident_blocks = 3,
                           .local_bytes = local_bytes};
}

static void assert_grid(launch_grid grid, unsigned blocks, unsigned threads, uint64_t active) {
    assert_int_equal(grid.blocks, blocks);
    assert_int_equal(grid.threads, threads);
    assert_int_equal(grid.active, active);
}

static void every_item_gets_its_lanes(void **state) {
    (void)state;
    assert_grid(launch_on_gpu(LANES, 1000000, gpu_with_spills(4000)), 7813, 128, 1000000);
    assert_grid(
        launch_on_gpu((launch_geometry){LAUNCH_LANES, .members = 5}, 33, gpu_with_spills(0)), 2,
        160, 320);
    assert_int_equal(launch_on_cpu(LANES, 17, 8, 2), 3);
}

static void a_queue_gets_as_many_lanes_as_run_well(void **state) {
    (void)state;
    assert_grid(launch_on_gpu(QUEUE, 70, gpu_with_spills(0)), 3, 32, 96);
    assert_grid(launch_on_gpu(QUEUE, 1000000, gpu_with_spills(0)), 300, 128, 38400);
    assert_grid(launch_on_gpu(QUEUE, 1000000, gpu_with_spills(999)), 128, 32, 4096);
    assert_grid(launch_on_gpu(QUEUE, 1000000, gpu_with_spills(100000)), 100, 32, 3200);
    assert_int_equal(launch_on_cpu(QUEUE, 1000, 8, 6), 6);
    assert_int_equal(launch_on_cpu(QUEUE, 9, 8, 6), 2);
}

/* A made-up GPU takes the slowest item's time, and then so much for each item. */
static void slices_stay_short_and_grow_where_they_can(void **state) {
    (void)state;
    const uint64_t least = slice_least(QUEUE, 82, 64);
    assert_int_equal(least, 82 * 32);
    assert_int_equal(slice_least(QUEUE, 82, 1), 4 * least);
    for (int digits = 4; digits <= 9; digits++) {
        double seconds = 0;
        uint64_t items = least;
        for (int k = 0; k < 20; k++) {
            seconds = 0.02 + pow(10, -digits) * (double)items;
            assert_true(seconds < 1.1 * SLICE_SECONDS);
            items = slice_next(items, seconds, least);
            assert_int_equal(items % least, 0);
        }
        assert_true(seconds > 0.5 * SLICE_SECONDS);
    }
    assert_int_equal(slice_next(100 * least, 10 * SLICE_SECONDS + 0.1, least), 9 * least);
    assert_int_equal(slice_next(least, 10, least), least);
}

enum { VALUES = 100 };

static void assert_all_nan(stream *s, const void *buffer, bool on_host) {
    union {
        double doubles[VALUES];
        float floats[2 * VALUES];
    } seen;
    if (on_host)
        memcpy(&seen, buffer, sizeof seen);
    else
        stream_download(s, &seen, buffer, sizeof seen);
    for (int i = 0; i < 2 * VALUES; i++)
        assert_true(isnan(seen.doubles[i / 2]) && isnan(seen.floats[i]));
}

static void check_poison(arena *a, lockstep_device kind) {
    engine *e = engine_create(a, &(lockstep_options){.device = kind});
    stream *s = stream_open(a, device_choose(a, e, 0, 0), 0, 1);
    const int mark = stream_mark(s);
    double *fresh = DEVICE_NEW(s, double, VALUES);
    double *host = stream_alloc_host(s, VALUES, sizeof *host);
    assert_all_nan(s, fresh, false);
    assert_all_nan(s, host, true);
    stream_zero(s, fresh, VALUES * sizeof *fresh);
    stream_download(s, host, fresh, VALUES * sizeof *fresh);
    assert_true(host[VALUES - 1] == 0);

    stream_rewind(s, mark);
    assert_ptr_equal(DEVICE_NEW(s, double, VALUES), fresh);
    assert_ptr_equal(stream_alloc_host(s, VALUES, sizeof *host), host);
    assert_all_nan(s, fresh, false);
    assert_all_nan(s, host, true);
}

static void check_poison_on_cpu(arena *a) {
    check_poison(a, LOCKSTEP_DEVICE_CPU);
}

static void check_poison_on_gpu(arena *a) {
    check_poison(a, LOCKSTEP_DEVICE_GPU);
}

static void fresh_and_recycled_buffers_hold_nan_on_the_cpu(void **state) {
    (void)state;
    if (!LOCKSTEP_POISON)
        skip();
    harness_with_arena(check_poison_on_cpu);
}

static void fresh_and_recycled_buffers_hold_nan_on_a_gpu(void **state) {
    (void)state;
    if (!LOCKSTEP_POISON || !lockstep_gpu_count())
        skip();
    harness_with_arena(check_poison_on_gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_item_gets_its_lanes),
        cmocka_unit_test(a_queue_gets_as_many_lanes_as_run_well),
        cmocka_unit_test(slices_stay_short_and_grow_where_they_can),
        cmocka_unit_test(fresh_and_recycled_buffers_hold_nan_on_the_cpu),
        cmocka_unit_test(fresh_and_recycled_buffers_hold_nan_on_a_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
