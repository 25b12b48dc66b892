/* The sizes that a family's own constants suggest for its parameters, as E / 200e9 does for E. */
#ifndef COMPILER_HOMOTOPY_PARAMETER_UNITS_H
#define COMPILER_HOMOTOPY_PARAMETER_UNITS_H

#include "compiler/homotopy/family.h"

/* A power of two for each parameter, which is 1 unless the equations clearly call for another. At
 * parameters of these sizes, no term drowns the others for want of the right unit. */
double *parameter_units(arena *a, const family *f);

#endif
