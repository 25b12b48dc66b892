#include "tests/support/harness.h"

static bool guarded(arena *a, void (*body)(arena *), lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(a, &guard, error))
        return false;
    body(a);
    return arena_done(a);
}

void harness_with_arena(void (*body)(arena *)) {
    arena *a = arena_create();
    assert_non_null(a);
    lockstep_error error;
    bool ok = guarded(a, body, &error);
    arena_free(a);
    if (!ok)
        fail_msg("%s", error.message);
}

void harness_near(double complex actual, double complex expected, double tolerance,
                  const char *file, int line) {
    if (cabs(actual - expected) <= tolerance)
        return;
    print_error("%.17g%+.17gi is not within %g of %.17g%+.17gi\n", creal(actual), cimag(actual),
                tolerance, creal(expected), cimag(expected));
    _fail(file, line);
}
