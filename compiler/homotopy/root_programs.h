/* The programs with which kernels compare the ends of paths and check them as roots. Each reads the
 * unknowns, the parameters, and the scales of the unknowns as its reals. */
#ifndef COMPILER_HOMOTOPY_ROOT_PROGRAMS_H
#define COMPILER_HOMOTOPY_ROOT_PROGRAMS_H

#include "compiler/codegen/program.h"
#include "compiler/homotopy/family.h"
#include "compiler/homotopy/group_images.h"

/* One number for a root of `n` unknowns, which is the same for all its images. `group` may
 * be NULL. */
const program *root_key_program(arena *a, int n, const group_images *group);

/* For each exclusion and pole: how far it is from holding, and its sensitivity to errors. Its terms
 * may be in different units, so each is measured against its own size. */
const program *exclusions_program(arena *a, const family *f);

/* For each equation as written: its value, and the size of its terms. */
const program *residuals_program(arena *a, const family *f);

#endif
