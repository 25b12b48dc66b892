#include "runtime/track/tracker.h"

#include "compiler/algebra/polynomial.h"
#include "compiler/codegen/schedule.h"
#include "runtime/kernels/track/names.h"
#include "support/median.h"
#include "support/random.h"

/* A random mixture of the terms x / (|x| + scale). Each is bounded, so a large unknown cannot drown
 * the others, and an error relative to |x| + scale changes it by about as much. */
static node mixture(graph *g, const node *x, int n, random_state r) {
    node sum = NODE_ZERO;
    for (int i = 0; i < n; i++) {
        node size =
            graph_add(g, graph_apply(g, OP_SIZE, x[i], NODE_NONE), graph_input(g, BANK_REAL, i));
        sum = graph_add(
            g, sum, graph_mul(g, graph_double(g, random_complex(&r)), graph_div(g, x[i], size)));
    }
    return sum;
}

/* Images may add up to the same for every root, as x and -x do, so each is bent first. */
static const program *key_of(arena *a, int n, const graph *from, const node *images, int count) {
    graph *g = graph_create(a);
    random_state r = random_stream(0, "key");
    node *values = images ? NEW(a, node, count * n) : polynomial_variables(a, g, BANK_UNKNOWN, n);
    node key = images ? NODE_ZERO : mixture(g, values, n, r);
    if (images)
        graph_import(g, values, from, images, count * n, NULL);
    for (int k = 0; images && k < count; k++) {
        node z = graph_add(g, mixture(g, values + k * n, n, r), graph_double(g, 0.37 + 0.59 * I));
        node size = graph_add(g, graph_apply(g, OP_SIZE, z, NODE_NONE), NODE_ONE);
        key = graph_add(g, key, graph_div(g, graph_mul(g, z, z), size));
    }
    return schedule(a, g, &key, 1, NULL, 0);
}

tracker_programs tracker_compile(arena *a, const family *f, const start_set *samples,
                                 unsigned disabled, const graph *g, const node *images,
                                 int image_count) {
    return (tracker_programs){homotopy_create(a, f, samples, disabled),
                              key_of(a, f->unknowns, g, images, image_count)};
}

/* These are built into the library in the folder `interpreted`. */
kernel_function prepare_entry, compare_entry;
DECLARE_VECTOR_KERNEL(march);
DECLARE_VECTOR_KERNEL(track);
DECLARE_VECTOR_KERNEL(polish);

static kernel_spec linear_spec(kernel_spec spec, const homotopy *h, const linear_programs *programs,
                               bool pivoting) {
    spec.seldom_used = pivoting && programs->solved;
    spec.variant = spec.seldom_used ? "pivoting" : NULL;
    pivoting |= !programs->solved;
    SET_SHAPE(&spec, UNKNOWNS, h->unknowns);
    SET_SHAPE(&spec, PARAMETERS, h->parameters);
    SET_SHAPE(&spec, COEFFICIENTS, h->coefficient_count);
    SET_SHAPE(&spec, PIVOTING, pivoting);
    SET_PROGRAM(&spec, linear, pivoting ? programs->rows : programs->solved);
    return spec;
}

void tracker_specs(kernel_spec specs[STAGE_COUNT], const tracker_programs *p) {
    const homotopy *h = p->homotopy;
    specs[STAGE_PREPARE] = SCALAR_KERNEL(track, prepare);
    SET_SHAPE(&specs[STAGE_PREPARE], PARAMETERS, h->parameters);
    SET_SHAPE(&specs[STAGE_PREPARE], COEFFICIENTS, h->coefficient_count);
    SET_PROGRAM(&specs[STAGE_PREPARE], coefficients, h->coefficients);
    specs[STAGE_MARCH] = linear_spec(VECTOR_KERNEL(track, march, LAUNCH_LANES), h, &h->step, false);
    specs[STAGE_TRACK] = linear_spec(VECTOR_KERNEL(track, track, LAUNCH_QUEUE), h, &h->step, false);
    specs[STAGE_TRACK_SINGLE] = specs[STAGE_TRACK];
    specs[STAGE_TRACK_SINGLE].arithmetic = ARITHMETIC_SINGLE;
    specs[STAGE_TRACK_PIVOTING] =
        linear_spec(VECTOR_KERNEL(track, track, LAUNCH_QUEUE), h, &h->step, true);
    specs[STAGE_POLISH] =
        linear_spec(VECTOR_KERNEL(track, polish, LAUNCH_LANES), h, &h->polish, false);
    specs[STAGE_POLISH_PIVOTING] =
        linear_spec(VECTOR_KERNEL(track, polish, LAUNCH_LANES), h, &h->polish, true);
    SET_PROGRAM(&specs[STAGE_POLISH], key, p->key);
    SET_PROGRAM(&specs[STAGE_POLISH_PIVOTING], key, p->key);
    specs[STAGE_COMPARE] = SCALAR_KERNEL(track, compare);
}

tracker *tracker_open(arena *a, device *d, const tracker_programs *p) {
    const homotopy *h = p->homotopy;
    tracker *t = NEW(a, tracker, 1);
    *t = (tracker){h->unknowns, h->parameters, h->coefficient_count, {0}};
    kernel_spec specs[STAGE_COUNT];
    tracker_specs(specs, p);
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        t->kernels[stage] = kernel_create(a, d, &specs[stage]);
    if (!h->step.solved) {
        t->kernels[STAGE_TRACK_PIVOTING] = t->kernels[STAGE_TRACK];
        t->kernels[STAGE_POLISH_PIVOTING] = t->kernels[STAGE_POLISH];
    }
    return t;
}

double tracker_work(const tracker_programs *p, double paths, int steps) {
    const homotopy *h = p->homotopy;
    return paths * (steps ? 6.0 * steps : 30 + 4 * h->unknowns) *
           (homotopy_step_operations(h) + 60 * h->unknowns);
}

double *tracker_scales(arena *a, const start_set *set, int unknowns) {
    double *scales = NEW(a, double, unknowns), *sizes = NEW(a, double, set->count), largest = 0;
    for (int i = 0; i < unknowns; i++) {
        for (int k = 0; k < set->count; k++)
            sizes[k] = cabs(set->roots[(size_t)k * (size_t)unknowns + (size_t)i]);
        scales[i] = median_of(sizes, set->count);
        largest = fmax(largest, scales[i]);
    }
    /* An unknown that is zero at most roots has only rounding errors to show for its size. */
    for (int i = 0; i < unknowns; i++)
        scales[i] = scales[i] > 1e-12 * largest ? scales[i] : largest > 0 ? largest : 1;
    return scales;
}

strategy tracker_strategy(const lockstep_options *o, const device *d, bool single) {
    strategy s = {.rounds = o->rounds ? o->rounds : INT32_MAX};
    if (o->steps || o->corrections) {
        s.steps = o->steps ? o->steps : 100;
        s.corrections = o->corrections < 0 ? 0 : o->corrections ? o->corrections : 2;
    }
    s.single = single && !s.steps && device_kind_of(d) != DEVICE_INTERPRETER &&
               !(o->disabled & LOCKSTEP_NO_SINGLE);
    return s;
}

int tracker_first_needed(kernel **list, const tracker *t, const strategy *s) {
    int count = 0;
    if (s->steps || s->single)
        list[count++] = t->kernels[s->steps ? STAGE_MARCH : STAGE_TRACK_SINGLE];
    if (!s->steps || s->rounds > 1)
        list[count++] = t->kernels[STAGE_TRACK];
    list[count++] = t->kernels[STAGE_POLISH];
    list[count++] = t->kernels[STAGE_PREPARE];
    list[count++] = t->kernels[STAGE_COMPARE];
    return count;
}
