/* Draws the parameters of generic members.
 *
 * A member whose terms are out of balance has roots too large for monodromy to reach, or even for
 * doubles. So each parameter is drawn in the unit that the equations suggest. That is a compromise,
 * which exp(-9600/T) does not forgive. So a parameter inside exp, sin or cos is then scaled by a
 * power of two, as far as that brings those functions' arguments down. */
#include "runtime/start/search.h"

#include "compiler/codegen/evaluate.h"
#include "runtime/start/constants.h"

typedef struct function_arguments {
    int count;
    const program *program;
    double complex *values, *work;
} function_arguments;

/* The sum of the logarithms by which the arguments exceed a moderate size. */
static double excess_of(const function_arguments *f, const double complex *parameters) {
    evaluate_double(f->program, f->values, NULL, parameters, NULL, f->work);
    double excess = 0;
    for (int k = 0; k < f->count; k++) {
        const double size = cabs(f->values[k]);
        excess += log(isfinite(size) ? fmax(1, size / MODERATE_ARGUMENT) : DBL_MAX);
    }
    return excess;
}

/* Tries the powers of two from the nearest outwards, and keeps each that makes a clear gain. */
static void moderate(const function_arguments *f, double complex *parameters, int j) {
    const double complex drawn = parameters[j];
    double complex best = drawn;
    double least = excess_of(f, parameters);
    for (int k = 2; least > MODERATING_GAIN && k / 2 <= MOST_MODERATING_BITS; k++) {
        parameters[j] = drawn * ldexp(1, k % 2 ? -k / 2 : k / 2);
        const double excess = excess_of(f, parameters);
        if (excess < least - MODERATING_GAIN) {
            least = excess;
            best = parameters[j];
        }
    }
    parameters[j] = best;
}

void search_draw_parameters(start_search *s, double complex *parameters, double radius) {
    const int count = s->programs->family->parameters;
    for (int j = 0; j < count; j++)
        parameters[j] = radius * s->units[j] * random_complex(&s->random);
    arena *scratch = arena_child(s->arena);
    const verify_programs *v = s->programs;
    const function_arguments f = {v->argument_count, v->arguments,
                                  NEW(scratch, double complex, v->argument_count),
                                  NEW(scratch, double complex, v->slots)};
    for (int j = 0; j < count; j++)
        if (v->in_argument[j])
            moderate(&f, parameters, j);
    arena_free(scratch);
}

double complex *search_parameters(start_search *s, double radius) {
    double complex *parameters = NEW(s->arena, double complex, s->programs->family->parameters);
    search_draw_parameters(s, parameters, radius);
    return parameters;
}
