/* The public calls for numbers and names as people type them, and for numbers in tables. */
#include "runtime/api/call.h"
#include "support/decimal.h"
#include "support/number.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 4096 };

lockstep_status lockstep_number_parse(const char *typed, lockstep_complex *value,
                                      lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_scratch(&call);
        char *tidy = arena_format(a, "%s", typed ? typed : "");
        tidy_text(tidy);
        const char *fault = number_read(tidy, value);
        if (fault)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "'%.40s' %s", tidy, fault);
    }
    return call_end(&call, error);
}

int lockstep_system_find(const lockstep_system *system, lockstep_names list, const char *name) {
    char tidy[LONGEST_NAME];
    if (!name || snprintf(tidy, sizeof tidy, "%s", name) >= LONGEST_NAME)
        return -1;
    tidy_text(tidy);
    for (int i = 0; i < lockstep_system_count(system, list); i++)
        if (strcmp(tidy, lockstep_system_name(system, list, i)) == 0)
            return i;
    return -1;
}

size_t lockstep_number_print(char *to, double value) {
    return (size_t)(decimal_double(to, value) - to);
}

size_t lockstep_count_print(char *to, uint64_t count) {
    return (size_t)(decimal_whole(to, count) - to);
}
