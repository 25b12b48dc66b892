/* How far a camera is from three points, by a solver that is compiled as part of the build. */
#include "p3p.h"

#include <stdio.h>

int main(void) {
    /* The sides, then the cosines, for points at the distances 3, 4 and 5. */
    const p3p_complex parameters[P3P_PARAMETERS] = {{4, 0},     {4, 0},   {2, 0},
                                                    {0.625, 0}, {0.6, 0}, {0.875, 0}};
    p3p_outcome outcome;
    p3p_root roots[P3P_SLOTS];
    p3p_complex d[P3P_SLOTS][P3P_UNKNOWNS];
    const p3p_batch batch = {
        .count = 1, .parameters = parameters, .outcomes = &outcome, .roots = roots, .values = *d};

    p3p_solver *solver;
    const char *failure = p3p_create(&solver, NULL);
    failure = failure ? failure : p3p_solve(solver, &batch);
    p3p_free(solver);
    if (failure || outcome.failed) {
        fprintf(stderr, "%s\n", failure ? failure : "a root may be missing");
        return 1;
    }
    for (int k = 0; k < P3P_SLOTS; k++)
        if (roots[k].real && d[k][0].re > 0 && d[k][1].re > 0 && d[k][2].re > 0)
            printf("%.6f %.6f %.6f\n", d[k][0].re, d[k][1].re, d[k][2].re);
    return 0;
}
