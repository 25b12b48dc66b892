/* Ties the rows of designs to proved roots. */
#ifndef RUNTIME_CERTIFY_DESIGNS_H
#define RUNTIME_CERTIFY_DESIGNS_H

#include "runtime/certify/disc.h"
#include "support/arena.h"

/* Whether a row of designs is, to the accuracy that is certified, the linkage with these places:
 * its joints, and then its sliders' directions. */
bool design_has_places(const double *row, const disc *places, int joints, int sliders);

#endif
