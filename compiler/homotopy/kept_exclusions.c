/* Logarithms make a product of powers linear. So the test is whether log |image's expression|, at
 * random points, lies in the span of 1 and the logarithms of the root's expressions. */
#include "compiler/homotopy/kept_exclusions.h"

#include "compiler/codegen/evaluate.h"
#include "support/random.h"

#include <math.h>

/* The test takes cubic time, so with more expressions than this none is taken to be kept. The spare
 * points are those beyond what any combination could fit. */
enum { MOST_EXPRESSIONS = 200, SPARE_POINTS = 8 };

/* What is left of a vector in the span is rounding. Of any other it is of order 1. */
static const double SPAN_TOLERANCE = 1e-9;

typedef struct vector_span {
    int length, count;
    double **vectors; /* orthonormal */
} vector_span;

/* Subtracts the vector's projection on the span, and returns the norm of the rest. */
static double project_out(const vector_span *s, double *v) {
    for (int k = 0; k < s->count; k++) {
        double product = 0;
        for (int i = 0; i < s->length; i++)
            product += s->vectors[k][i] * v[i];
        for (int i = 0; i < s->length; i++)
            v[i] -= product * s->vectors[k][i];
    }
    double norm = 0;
    for (int i = 0; i < s->length; i++)
        norm = hypot(norm, v[i]);
    return norm;
}

static void span_add(arena *a, vector_span *s, double *v) {
    const double norm = project_out(s, v);
    if (!(norm > SPAN_TOLERANCE))
        return;
    for (int i = 0; i < s->length; i++)
        v[i] /= norm;
    *APPEND(a, s->vectors, s->count) = v;
}

/* [images][expressions][points], where the first image is the root itself. */
static double *sample_logarithms(arena *a, const family *f, const group_images *group,
                                 const node *expressions, int count, int points) {
    const int n = f->unknowns, all = group->order * count;
    graph *g = graph_create(a);
    node *images = NEW(a, node, group->order * n), *values = NEW(a, node, all);
    graph_import(g, images, group->graph, group->nodes, group->order * n, NULL);
    for (int k = 0; k < group->order; k++)
        graph_import(g, values + k * count, f->graph, expressions, count,
                     (const node *const[BANK_COUNT]){images + k * n});
    const program *p = program_build(a, g, values, all);
    double complex *inputs = NEW(a, double complex, n + f->parameters);
    double complex *outputs = NEW(a, double complex, all);
    double complex *work = NEW(a, double complex, p->slot_count + 1);
    double *logarithms = NEW(a, double, all *points);
    random_state r = random_stream(0, "kept exclusions");
    for (int j = 0; j < points; j++) {
        for (int i = 0; i < n + f->parameters; i++)
            inputs[i] = random_complex(&r);
        evaluate_double(p, outputs, inputs, inputs + n, NULL, work);
        for (int k = 0; k < all; k++)
            logarithms[k * points + j] = log(cabs(outputs[k]));
    }
    return logarithms;
}

static bool *find_kept(arena *a, const family *f, const group_images *group,
                       const node *expressions, int count) {
    bool *kept = NEW(a, bool, count);
    if (count > MOST_EXPRESSIONS)
        return kept;
    const int points = count + 1 + SPARE_POINTS;
    double *logarithms = sample_logarithms(a, f, group, expressions, count, points);
    double *ones = NEW(a, double, points);
    for (int j = 0; j < points; j++)
        ones[j] = 1;
    vector_span span = {points, 0, NULL};
    span_add(a, &span, ones);
    for (int k = 0; k < count; k++)
        span_add(a, &span, logarithms + k * points);
    for (int k = 0; k < count; k++) {
        kept[k] = true;
        for (int image = 1; image < group->order; image++)
            kept[k] &=
                project_out(&span, logarithms + (image * count + k) * points) < SPAN_TOLERANCE;
    }
    return kept;
}

family *family_without_kept_exclusions(arena *a, const family *f, const group_images *group) {
    family *rest = COPY(a, f, 1);
    rest->exclusion_count = rest->pole_count = 0;
    rest->exclusions = NULL;
    rest->poles = NULL;
    if (group->order <= 1)
        return rest;
    arena *scratch = arena_child(a);
    node *expressions = NEW(scratch, node, f->pole_count + f->exclusion_count);
    int count = 0;
    for (int k = 0; k < f->pole_count; k++)
        expressions[count++] = f->poles[k];
    for (int k = 0; k < f->exclusion_count; k++)
        if (f->exclusions[k].count == 1)
            expressions[count++] = f->exclusions[k].terms[0];
    const bool *kept = find_kept(scratch, f, group, expressions, count);
    for (int k = 0; k < f->pole_count; k++)
        if (!*kept++)
            *APPEND(a, rest->poles, rest->pole_count) = f->poles[k];
    for (int k = 0; k < f->exclusion_count; k++)
        if (f->exclusions[k].count != 1 || !*kept++)
            *APPEND(a, rest->exclusions, rest->exclusion_count) = f->exclusions[k];
    arena_free(scratch);
    return rest;
}
