#include "runtime/certify/designs.h"

#include "runtime/certify/constants.h"

/* A joint's coordinates depend on where the task has its origin, so they are measured against the
 * size of the linkage. Here rounding is far below the margin that PROOF_ACCURACY leaves. */
bool design_has_places(const double *row, const disc *places, int joints, int sliders) {
    double size = 0;
    for (int j = 0; j < 2 * joints; j++)
        size = fmax(size, fabs(row[j] - row[j % 2]));
    for (int j = 0; j < joints; j++) {
        const disc miss = {places[j].centre - CMPLX(row[2 * j], row[2 * j + 1]), places[j].radius};
        if (!(disc_reach(miss) <= PROOF_ACCURACY * size))
            return false;
    }
    for (int j = 0; j < sliders; j++) {
        const disc direction = places[joints + j];
        const double length = cabs(direction.centre), angle = row[2 * joints + j] * (M_PI / 180);
        const disc miss = {direction.centre - length * cexp(I * angle), direction.radius};
        if (!(disc_reach(miss) < PROOF_ACCURACY * length))
            return false;
    }
    return true;
}
