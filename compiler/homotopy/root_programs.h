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

/* The same key, and then about how far it moves for each unit of relative error in the root and the
 * parameters. That is given as 0 unless the symmetries can magnify an error. */
const program *sensitive_key_program(arena *a, const family *f, const group_images *group);

/* For each element of the group: the root's image, and then a bound on the factor by which the map
 * magnifies a relative error. The real inputs are the unknowns' scales, and then that error. */
const program *images_program(arena *a, int n, const group_images *group);

/* For each exclusion and pole: how far it is from holding, and its sensitivity to errors. These are
 * of the term that is furthest from zero for its sensitivity. */
const program *exclusions_program(arena *a, const family *f);

/* For each equation as written: its value, and the size of its terms. Then an output that is zero
 * only if the equations have real coefficients. Last, for an overdetermined family, the least
 * relative error of the point that could explain their values. The real inputs are the unknowns'
 * scales, and then the relative error that the point may have. */
const program *residuals_program(arena *a, const family *f);

/* The same as that last output, for the exclusions too. It reads only the parameters. */
const program *imaginary_coefficients_program(arena *a, const family *f);

#endif
