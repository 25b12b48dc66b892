/* Roots to any number of digits. */
#ifndef RUNTIME_ADAPTIVE_SHARPEN_H
#define RUNTIME_ADAPTIVE_SHARPEN_H

#include "compiler/homotopy/host_programs.h"

/* Writes re and im of each unknown, to `digits` significant digits, as 2 * unknowns strings of `a`.
 * Returns false, with the strings at the accuracy reached, if the root would not sharpen so far. */
bool sharpen_root(arena *a, const host_programs *c, const char **parts, const instance *target,
                  const double complex *value, const lockstep_root *root, int digits);
/* The same, but each angle takes the place of its cosine and sine. */
bool sharpen_answers(arena *a, const host_programs *c, const char **parts, const instance *target,
                     const double complex *value, const lockstep_root *root, int digits);

#endif
