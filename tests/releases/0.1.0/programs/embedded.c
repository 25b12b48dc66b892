/* A program written against the solver that 0.1.0 generates for circle.poly. */
#include <circle.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    const circle_complex parameters[CIRCLE_PARAMETERS] = {{5, 0}, {12, 0}};
    circle_outcome outcome;
    circle_root roots[CIRCLE_SLOTS];
    circle_complex values[CIRCLE_SLOTS][CIRCLE_UNKNOWNS];
    uint8_t statuses[CIRCLE_PATHS];
    const circle_batch batch = {1, false, parameters, &outcome, roots, *values, statuses};
    circle_solver *solver;
    const char *failure = circle_create(&solver, &(circle_options){.workers = 1, .chunk = 8});
    if (failure || (failure = circle_solve(solver, &batch))) {
        puts(failure);
        return 1;
    }
    circle_free(solver);

    bool right = outcome.roots == 4 && outcome.real_roots == 4 && !outcome.failed &&
                 strcmp(circle_unknown_names[1], "y") == 0 &&
                 strcmp(circle_parameter_names[0], "r") == 0;
    for (int i = 0; i < CIRCLE_PATHS; i++)
        right &= statuses[i] == CIRCLE_PATH_REGULAR;
    static const double exact[4][2] = {{3, 4}, {4, 3}, {-3, -4}, {-4, -3}};
    for (int k = 0; k < 4; k++) {
        int matches = 0;
        for (int i = 0; i < CIRCLE_SLOTS; i++)
            matches += roots[i].found && roots[i].real && roots[i].multiplicity == 1 &&
                       hypot(values[i][0].re - exact[k][0], values[i][1].re - exact[k][1]) < 1e-9;
        right &= matches == 1;
    }
    puts(right ? "all is well" : "the roots are wrong");
    return !right;
}
