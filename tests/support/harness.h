/* What every unit test needs: cmocka, and an arena that fails the test when its work fails. */
#ifndef TESTS_SUPPORT_HARNESS_H
#define TESTS_SUPPORT_HARNESS_H

#include "support/arena.h"

#include <cmocka.h>
#include <complex.h>

/* Defines a cmocka test whose body has a fresh arena, `a`. */
#define ARENA_TEST(name)                 \
    static void name##_body(arena *a);   \
    static void name(void **state) {     \
        (void)state;                     \
        harness_with_arena(name##_body); \
    }                                    \
    static void name##_body(arena *a)

void harness_with_arena(void (*body)(arena *));

#define assert_near(actual, expected, tolerance) \
    harness_near(actual, expected, tolerance, __FILE__, __LINE__)
void harness_near(double complex actual, double complex expected, double tolerance,
                  const char *file, int line);

#endif
