/* What the fuzz targets of the library's readers of tables and constraints share. */
#ifndef TESTS_FUZZ_INPUTS_H
#define TESTS_FUZZ_INPUTS_H

#include <lockstep.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* A refusal is a fair outcome. Any other failure aborts. */
static inline bool accepted(lockstep_status status) {
    REQUIRE(status == LOCKSTEP_OK || status == LOCKSTEP_BAD_INPUT);
    return status == LOCKSTEP_OK;
}

static inline lockstep_system *fuzzed_system(const char *text) {
    lockstep_system *system;
    REQUIRE(lockstep_system_parse(&system, text, strlen(text), "fuzzed", NULL) == LOCKSTEP_OK);
    return system;
}

#endif
