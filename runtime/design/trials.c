/* Drawing trials, and taking them through the kernels. */
#include "runtime/kernels/design/trials.h"
#include "runtime/design/constants.h"
#include "runtime/design/search.h"
#include "runtime/kernels/design/names.h"

#include <string.h>

/* These are built into the library in the folder `interpreted`. */
DECLARE_VECTOR_KERNEL(screen);
DECLARE_VECTOR_KERNEL(fit);

static kernel_spec spec_of(kernel_spec spec, const contender *c, const fit_programs *p) {
    const mechanism *k = c->mechanism;
    int sliders = 0;
    for (int j = 0; j < c->dimensions; j++)
        sliders |= (k->slider_of[j] >= 0) << j;
    SET_SHAPE(&spec, TURNS, k->turn_count);
    SET_SHAPE(&spec, COORDINATES, k->coordinate_count);
    SET_SHAPE(&spec, DIMENSIONS, c->dimensions);
    SET_SHAPE(&spec, GROUPS, p->groups);
    SET_SHAPE(&spec, SLIDERS, sliders);
    SET_SHAPE(&spec, POINT, c->point);
    SET_SHAPE(&spec, ANGLED, c->angled);
    SET_PROGRAM(&spec, newton, p->newton);
    SET_PROGRAM(&spec, gauges, p->gauges);
    SET_PROGRAM(&spec, shape, p->shape);
    return spec;
}

contender contender_create(arena *a, const atlas_entry *entry, lockstep_task_kind kind) {
    contender c = {.described = {atlas_name(a, entry), atlas_family(entry), entry->links,
                                 atlas_sliders(entry)}};
    const char *source = atlas_problem(a, entry, kind, 2);
    const model *m = model_parse(a, source, strlen(source), c.described.name, false);
    const linkage_sketch sketch = {.block = m->linkage, .name = c.described.name};
    c.mechanism = linkage_compile(a, sketch_model(a, &sketch));
    c.dimensions = m->linkage.joint_count;
    c.output = entry->output;
    c.angled = kind == LOCKSTEP_TASK_POSES || kind == LOCKSTEP_TASK_FUNCTION;
    c.point = c.pivot = -1;
    for (int j = 0; j < c.dimensions; j++) {
        c.point = c.mechanism->holders[j] == 1U << c.output ? j : c.point;
        c.pivot = c.mechanism->holders[j] == (1U << c.output | 1) ? j : c.pivot;
    }
    const fit_programs p = fit_programs_build(a, c.mechanism, c.output, c.point);
    c.specs[0] = spec_of(VECTOR_KERNEL(design, screen, LAUNCH_LANES), &c, &p);
    c.specs[1] = spec_of(VECTOR_KERNEL(design, fit, LAUNCH_LANES), &c, &p);
    SET_PROGRAM(&c.specs[1], point, p.point);
    SET_PROGRAM(&c.specs[1], turn, p.turn);
    SET_PROGRAM(&c.specs[1], slopes, p.slopes);
    return c;
}

void contender_load(arena *a, engine *e, contender *c, double evaluations) {
    const program *const *programs = c->specs[1].model.programs;
    int size = 0, operations = 0;
    for (int i = 0; i <= PROGRAM_shape; i++) {
        size += programs[i]->count;
        operations += programs[i]->operations;
    }
    device *d = device_choose_cpu(e, evaluations * LIMIT_SAMPLES * operations, size);
    c->screen = kernel_create(a, d, &c->specs[0]);
    c->fit = kernel_create(a, d, &c->specs[1]);
    c->device = d;
}

int trial_rows(const design_request *r, const contender *c) {
    return TRIAL_SHARES(c->dimensions) + r->target.positions;
}

static double random_between(random_state *random, double least, double most) {
    return least + (most - least) * random_uniform(random);
}

/* Returns the stroke. Untimed points start somewhere between even steps and a steady speed. */
static double draw_timing(const design_request *r, double *shares, random_state *random) {
    const design_target *t = &r->target;
    const int n = t->positions, steps = n - !r->closed;
    if (t->inputs) {
        const double stroke = r->closed ? copysign(2 * M_PI, t->inputs[1]) : t->inputs[n - 1];
        for (int j = 0; j < n; j++)
            shares[j] = t->inputs[j] / stroke;
        return stroke;
    }
    double length = 0;
    for (int j = 0; j < n; j++) {
        shares[j] = length;
        const double complex chord = target_at(t, (j + 1) % n) - target_at(t, j);
        length += j < steps ? sqrt(creal(chord * conj(chord))) : 0;
    }
    const double even = random_uniform(random);
    for (int j = 0; j < n; j++)
        shares[j] = j == steps ? 1 : even * j / steps + (1 - even) * shares[j] / length;
    const double stroke = r->closed ? 2 * M_PI : random_between(random, SHORTEST_STROKE, 2 * M_PI);
    return random_bits(random) & 1 ? stroke : -stroke;
}

/* The driver is at the origin, and the other joints are anywhere in a square about it. */
void trial_draw(const design_request *r, const fit_trial *t, random_state *random) {
    const mechanism *k = t->contender->mechanism;
    double *dimension = t->rows + TRIAL_VARIABLES + 1;
    const double crank = random_between(random, SHORTEST_CRANK, LONGEST_CRANK);
    for (int j = 0; j < t->contender->dimensions; j++, dimension += 2) {
        double complex z = CMPLX(random_between(random, -1, 1), random_between(random, -1, 1));
        if (k->slider_of[j] >= 0)
            z = random_phase(random);
        else if (k->holders[j] & 2)
            z *= k->holders[j] & 1 ? 0 : crank;
        dimension[0] = creal(z);
        dimension[1] = cimag(z);
    }
    t->rows[TRIAL_COST] = 0;
    t->rows[TRIAL_DAMPING] = FIRST_DAMPING;
    t->rows[TRIAL_VARIABLES] =
        draw_timing(r, t->rows + TRIAL_SHARES(t->contender->dimensions), random);
}

static fit_arguments arguments_of(const design_request *r) {
    const double degrees = fmin(r->transmission + TRANSMISSION_MARGIN, 90);
    const double reach = r->reach * (1 - LIMIT_MARGIN), ratio = r->link_ratio * (1 - LIMIT_MARGIN);
    return (fit_arguments){.bounds = {[BOUND_SINE] = sin(degrees * M_PI / 180),
                                      [BOUND_REACH] = r->target.kind == LOCKSTEP_TASK_FUNCTION
                                                          ? 0
                                                          : 1 / (reach * reach),
                                      [BOUND_RATIO] = fmin(ratio * ratio, NO_LINK_RATIO)},
                           .positions = r->target.positions,
                           .closed = r->closed,
                           .timed = r->target.inputs != NULL,
                           .samples = LIMIT_SAMPLES};
}

/* A function says nothing of a linkage's place or size. Its two pivots go to 0 and 1. */
static void choose_frame(const fit_trial *t) {
    const contender *c = t->contender;
    const double complex origin = trial_dimension(t, c->mechanism->model->linkage.drivers[0]),
                         unit = trial_dimension(t, c->pivot) - origin;
    for (int j = 0; j < c->dimensions; j++) {
        const double complex z = trial_dimension(t, j);
        const double complex moved = j == c->pivot                    ? 1
                                     : c->mechanism->slider_of[j] < 0 ? (z - origin) / unit
                                                                      : z / unit * cabs(unit);
        t->rows[TRIAL_VARIABLES + 1 + 2 * j] = creal(moved) + 0;
        t->rows[TRIAL_VARIABLES + 2 + 2 * j] = cimag(moved) + 0;
    }
}

void trials_run(arena *a, const design_request *r, const fit_trial *trials, int count,
                int evaluations, double penalty) {
    arena *scratch = arena_child(a);
    const contender *c = trials->contender;
    const int rows = trial_rows(r, c),
              padded = TRIAL_LANES * (int)launch_groups(count, TRIAL_LANES);
    double *table = NEW(scratch, double, rows *padded);
    for (int i = 0; i < padded; i++)
        for (int row = 0; row < rows; row++)
            table[row * padded + i] = trials[i < count ? i : count - 1].rows[row];
    stream *s = stream_open(scratch, c->device, 0, 1);
    fit_arguments arguments = arguments_of(r);
    arguments.trials = DEVICE_COPY(s, table, rows * padded);
    arguments.target = DEVICE_COPY(s, r->target.values, TARGET_VALUES * r->target.positions);
    if (evaluations)
        arguments.work =
            DEVICE_NEW(s, double, r->target.positions *WORK_ROWS(c->dimensions) * padded);
    arguments.penalty = penalty;
    arguments.count = padded;
    arguments.evaluations = evaluations;
    stream_launch(s, evaluations ? c->fit : c->screen, &arguments, (uint64_t)padded);
    stream_download(s, table, arguments.trials, (size_t)rows * padded * sizeof *table);
    for (int i = 0; i < count; i++)
        for (int row = 0; row < rows; row++)
            trials[i].rows[row] = table[row * padded + i];
    for (int i = 0; c->pivot >= 0 && i < count; i++)
        choose_frame(&trials[i]);
    arena_free(scratch);
}
