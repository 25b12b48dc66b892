/* Where circles meet hyperbolas: one solver, and a batch of three instances. */
#include <lockstep.h>
#include <stdio.h>
#include <string.h>

static const char source[] = "variables x, y; parameters r, k; equation x^2 + y^2 = r^2, x*y = k;";

static bool print_real_roots(void *context, const lockstep_roots *found) {
    (void)context;
    for (size_t slot = 0; slot < found->count * found->slots; slot++)
        if (found->roots[slot].real)
            printf("instance %d: x = %g, y = %g\n", (int)(found->first + slot / found->slots),
                   found->values[2 * slot].re, found->values[2 * slot + 1].re);
    return true;
}

int main(void) {
    const lockstep_complex parameters[] = {{5, 0}, {12, 0}, {13, 0}, {60, 0}, {1, 0}, {2, 0}};
    const lockstep_batch batch = {
        .count = 3, .parameters = parameters, .deliver = print_real_roots};
    lockstep_system *system = NULL;
    lockstep_solver *solver = NULL;
    lockstep_summary summary;
    lockstep_error error;
    bool failed = lockstep_system_parse(&system, source, strlen(source), "circles", &error) ||
                  lockstep_solver_create(&solver, system, NULL, &error) ||
                  lockstep_solve(solver, &batch, &summary, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("%d roots in all\n", (int)summary.counts.roots);
    lockstep_solver_free(solver);
    lockstep_system_free(system);
    return failed;
}
