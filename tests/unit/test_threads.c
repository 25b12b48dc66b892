/* Parallel loops do each item once, on no more threads than they are given. */
#include "support/threads.h"
#include "tests/support/harness.h"

#include <sched.h>
#include <stdatomic.h>

enum { MOST_ITEMS = 200, MOST_THREADS = 9 };

typedef struct tally {
    atomic_int done[MOST_ITEMS], busy, arrived;
    atomic_bool crowded;
    int threads;
} tally;

static void count_item(void *context, size_t i) {
    tally *t = context;
    if (++t->busy > t->threads)
        t->crowded = true;
    if (i % 16 == 0)
        sched_yield();
    t->done[i]++;
    t->busy--;
}

static void loops_of_every_size(void) {
    for (size_t k = 0; k < 1000; k++) {
        tally t = {.threads = 1 + (int)(k * 7 % MOST_THREADS)};
        const size_t count = k * 31 % MOST_ITEMS;
        threads_loop(t.threads, count, count_item, &t);
        assert_false(t.crowded);
        for (size_t i = 0; i < MOST_ITEMS; i++)
            assert_int_equal(t.done[i], i < count);
    }
}

static void each_item_is_done_once(void **state) {
    (void)state;
    loops_of_every_size();
    threads_keep();
    loops_of_every_size();
    threads_release();
}

static void meet_and_nest(void *context, size_t index) {
    tally *t = context;
    (void)index;
    for (t->arrived++; t->arrived < MOST_THREADS;)
        sched_yield();
    threads_loop(MOST_THREADS, MOST_ITEMS, count_item, t);
}

static void a_long_loop_gets_all_its_threads_and_an_inner_one_none(void **state) {
    (void)state;
    tally t = {.threads = MOST_THREADS};
    threads_loop(MOST_THREADS, MOST_THREADS, meet_and_nest, &t);
    assert_false(t.crowded);
    for (size_t i = 0; i < MOST_ITEMS; i++)
        assert_int_equal(t.done[i], MOST_THREADS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_item_is_done_once),
        cmocka_unit_test(a_long_loop_gets_all_its_threads_and_an_inner_one_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
