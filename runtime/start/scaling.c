#include "runtime/start/scaling.h"

#include "compiler/homotopy/units.h"
#include "runtime/numeric/newton.h"
#include "runtime/start/constants.h"
#include "support/random.h"

/* On the unit torus, the mean square of a polynomial is the sum of the squares of its coefficients.
 * So its values at random points there give their size without multiplying it out. */
static void scale_equations(arena *a, instance_scaling *s, const host_programs *c,
                            mpc_srcptr parameters) {
    const program *p = c->square->program;
    int n = c->family->unknowns;
    precise_evaluator *evaluator = precise_create(a, p, UNITS_BITS);
    mpc_ptr point = precise_vector(a, (size_t)n, UNITS_BITS);
    mpc_ptr outputs = precise_vector(a, (size_t)p->output_count, DBL_MANT_DIG);

    double *largest = NEW(a, double, n);
    random_state r = random_stream(0, "equation scales");
    for (int k = 0; k < SCALING_SAMPLES; k++) {
        for (int j = 0; j < n; j++)
            mpc_set_dc(point + j, s->unknowns[j] * random_phase(&r), MPC_RNDNN);
        evaluate_precise(evaluator, outputs, point, parameters, NULL);
        for (int i = 0; i < n; i++) {
            double value = precise_log2(outputs + i), size = precise_log2(outputs + n + i);
            value = value < size - UNITS_BITS + SCALING_GUARD_BITS ? size : value;
            largest[i] = k ? fmax(largest[i], value) : value;
            s->finite &= value < SCALING_MOST_EXPONENT;
        }
    }
    for (int i = 0; i < n; i++)
        s->equations[i] = fabs(largest[i]) < SCALING_MOST_EXPONENT ? 1 - (long)largest[i] : 0;
}

instance_scaling scaling_find(arena *a, const host_programs *c, const exact_parameters *m) {
    int n = c->family->unknowns;
    instance_scaling s = {NEW(a, double, n), NEW(a, long, n), .finite = true};
    for (int j = 0; j < n; j++)
        s.unknowns[j] = 1;
    arena *scratch = arena_child(a);
    mpc_ptr parameters = precise_vector(scratch, (size_t)m->count, UNITS_BITS);
    exact_parameters_evaluate(scratch, m, parameters, UNITS_BITS);
    if (c->expanded)
        s.spread = units_fit(scratch, s.unknowns, n, c->graph, c->expanded, n, parameters);
    scale_equations(scratch, &s, c, parameters);
    arena_free(scratch);
    return s;
}
