/* What the fuzz targets share. A broken promise aborts, which libFuzzer reports. */
#ifndef TESTS_FUZZ_CHECKS_H
#define TESTS_FUZZ_CHECKS_H

#include "compiler/front/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Runs `body` on a fresh arena. It may fail only as bad input, with a place and a caret. */
void fuzz_guarded(void (*body)(arena *a, const char *bytes, size_t size), const uint8_t *data,
                  size_t size);

/* Reads a system after `prefix`. If it is accepted, it must survive being written as .poly. It
 * counts as shipped, so that no input can make it open a file. */
void fuzz_system(arena *a, const char *prefix, const char *bytes, size_t size);

/* A small family, with indexed and conjugate names. */
model *fuzz_family(arena *a);

#endif
