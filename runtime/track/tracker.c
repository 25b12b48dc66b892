#include "runtime/track/tracker.h"

#include "compiler/homotopy/root_programs.h"
#include "runtime/kernels/track/names.h"
#include "runtime/track/stragglers.h"
#include "support/median.h"

#include <math.h>

static void tell_progress(arena *a, void *context, int done, int total) {
    engine_progress(a, context, "optimising", (uint64_t)done, (uint64_t)total);
}

tracker_programs tracker_compile(arena *a, engine *e, const family *f, const start_set *samples,
                                 unsigned disabled, const group_images *images) {
    return (tracker_programs){
        homotopy_create(a, f, samples, disabled, &(pass_progress){tell_progress, e}),
        root_key_program(a, f->unknowns, images), sensitive_key_program(a, f, images),
        images && images->order > 1, false};
}

/* These are built into the library in the folder `interpreted`. */
kernel_function prepare_entry, compare_entry, gather_entry;
DECLARE_VECTOR_KERNEL(fixed_step);
DECLARE_VECTOR_KERNEL(track);
DECLARE_VECTOR_KERNEL(polish);
DECLARE_VECTOR_KERNEL(precise_track);
DECLARE_VECTOR_KERNEL(precise_refine);

static kernel_spec linear_spec(kernel_spec spec, const homotopy *h, const linear_programs *programs,
                               bool pivoting) {
    spec.variant = pivoting && programs->solved ? "pivoting" : NULL;
    spec.seldom_used |= spec.variant != NULL;
    pivoting |= !programs->solved;
    SET_SHAPE(&spec, UNKNOWNS, h->unknowns);
    SET_SHAPE(&spec, PARAMETERS, h->parameters);
    SET_SHAPE(&spec, COEFFICIENTS, h->coefficient_count);
    SET_SHAPE(&spec, PIVOTING, pivoting);
    SET_PROGRAM(&spec, linear, pivoting ? programs->rows : programs->solved);
    return spec;
}

static bool is_precise_stage(tracker_stage stage) {
    return stage == STAGE_TRACK_PRECISE || stage == STAGE_TRACK_PRECISE_PIVOTING ||
           stage == STAGE_REFINE || stage == STAGE_REFINE_PIVOTING;
}

bool tracker_has_stage(const tracker_programs *p, tracker_stage stage) {
    const homotopy *h = p->homotopy;
    if (stage == STAGE_TRACK_PRECISE && !h->direct_step.solved)
        return false;
    return !is_precise_stage(stage) ||
           (h->direct_step.rows && h->unknowns <= PRECISE_MOST_UNKNOWNS);
}

static void one_lane_specs(kernel_spec specs[STAGE_COUNT], const tracker_programs *p) {
    const homotopy *h = p->homotopy;
    specs[STAGE_PREPARE] = SCALAR_KERNEL(track, prepare);
    SET_SHAPE(&specs[STAGE_PREPARE], PARAMETERS, h->parameters);
    SET_SHAPE(&specs[STAGE_PREPARE], COEFFICIENTS, h->coefficient_count);
    SET_PROGRAM(&specs[STAGE_PREPARE], coefficients, h->coefficients);
    specs[STAGE_FIXED_STEP] =
        linear_spec(VECTOR_KERNEL(track, fixed_step, LAUNCH_LANES), h, &h->step, false);
    specs[STAGE_TRACK] = linear_spec(VECTOR_KERNEL(track, track, LAUNCH_QUEUE), h, &h->step, false);
    specs[STAGE_TRACK_SINGLE] = specs[STAGE_TRACK];
    specs[STAGE_TRACK_SINGLE].arithmetic = ARITHMETIC_SINGLE;
    specs[STAGE_TRACK_PIVOTING] =
        linear_spec(VECTOR_KERNEL(track, track, LAUNCH_QUEUE), h, &h->step, true);
    specs[STAGE_POLISH] =
        linear_spec(VECTOR_KERNEL(track, polish, LAUNCH_LANES), h, &h->polish, false);
    specs[STAGE_POLISH].seldom_used = p->seldom_polished;
    specs[STAGE_POLISH_PIVOTING] =
        linear_spec(VECTOR_KERNEL(track, polish, LAUNCH_LANES), h, &h->polish, true);
    SET_PROGRAM(&specs[STAGE_POLISH], key, p->sensitive_key);
    SET_PROGRAM(&specs[STAGE_POLISH_PIVOTING], key, p->sensitive_key);
    for (int pivoting = 0; pivoting < 2; pivoting++) {
        kernel_spec *track = &specs[pivoting ? STAGE_TRACK_PRECISE_PIVOTING : STAGE_TRACK_PRECISE];
        kernel_spec *refine = &specs[pivoting ? STAGE_REFINE_PIVOTING : STAGE_REFINE];
        *track =
            linear_spec(PRECISE_KERNEL(track, track, LAUNCH_QUEUE), h, &h->direct_step, pivoting);
        SET_SHAPE(track, UNKNOWNS, h->unknowns + 1);
        *refine = linear_spec(PRECISE_KERNEL(track, refine, LAUNCH_LANES), h, &h->polish, pivoting);
        SET_PROGRAM(refine, key, p->key);
    }
    specs[STAGE_COMPARE] = SCALAR_KERNEL(track, compare);
    specs[STAGE_GATHER] = SCALAR_KERNEL(track, gather);
    for (tracker_stage stage = 0; stage < STAGE_COUNT; stage++)
        if (!tracker_has_stage(p, stage))
            specs[stage] = specs[STAGE_COMPARE];
}

team_choice tracker_team(arena *a, const tracker_programs *p, tracker_stage stage, team_room room) {
    const homotopy *h = p->homotopy;
    kernel_spec specs[STAGE_COUNT];
    one_lane_specs(specs, p);
    const bool polishing = stage == STAGE_POLISH;
    room = specs[stage].seldom_used ? (team_room){0} : room;
    return team_choose(a, &specs[stage], polishing ? &h->polish : &h->step, h->unknowns,
                       polishing ? 0 : PREDICTOR_VECTORS, room);
}

void tracker_specs(arena *a, kernel_spec specs[STAGE_COUNT], const tracker_programs *p,
                   team_room room) {
    static const tracker_stage shared[] = {STAGE_TRACK_SINGLE, STAGE_TRACK, STAGE_POLISH};
    one_lane_specs(specs, p);
    for (size_t k = 0; k < LENGTH(shared); k++) {
        const team_choice team = tracker_team(a, p, shared[k], room);
        kernel_spec *spec = &specs[shared[k]];
        if (team.geometry.members == 1)
            continue;
        spec->geometry = team.geometry;
        SET_PROGRAM(spec, linear, team.solve.program);
    }
}

tracker *tracker_open(arena *a, device *d, const tracker_programs *p) {
    const homotopy *h = p->homotopy;
    tracker *t = NEW(a, tracker, 1);
    *t = (tracker){h->unknowns, h->parameters, h->coefficient_count, p->symmetric, {0}, NULL};
    kernel_spec specs[STAGE_COUNT];
    tracker_specs(a, specs, p, team_room_on(d));
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        if (tracker_has_stage(p, stage))
            t->kernels[stage] = kernel_create(a, d, &specs[stage]);
    if (device_kind_of(d) == DEVICE_GPU && t->kernels[STAGE_REFINE])
        t->stragglers = stragglers_open(a, d, t, specs);
    if (!h->step.solved) {
        t->kernels[STAGE_TRACK_PIVOTING] = t->kernels[STAGE_TRACK];
        t->kernels[STAGE_POLISH_PIVOTING] = t->kernels[STAGE_POLISH];
        t->kernels[STAGE_REFINE_PIVOTING] = t->kernels[STAGE_REFINE];
    }
    return t;
}

double tracker_solve_work(const tracker_programs *p) {
    return homotopy_step_operations(p->homotopy) + OPERATIONS_AN_UNKNOWN * p->homotopy->unknowns;
}

double tracker_work(const tracker_programs *p, double paths, int steps) {
    const homotopy *h = p->homotopy;
    return paths *
           (steps ? SOLVES_A_FIXED_STEP * steps : SOLVES_A_PATH + SOLVES_AN_UNKNOWN * h->unknowns) *
           tracker_solve_work(p);
}

double *tracker_scales(arena *a, const start_set *set, int unknowns) {
    enum { MOST_SAMPLES = 10000 };
    const int stride = set->count / MOST_SAMPLES + 1, count = (set->count + stride - 1) / stride;
    double *scales = NEW(a, double, unknowns), *sizes = NEW(a, double, count), largest = 0;
    for (int i = 0; i < unknowns; i++) {
        for (int k = 0; k < count; k++)
            sizes[k] = cabs(set->roots[(size_t)k * stride * (size_t)unknowns + (size_t)i]);
        scales[i] = median_of(sizes, count);
        largest = fmax(largest, scales[i]);
    }
    for (int i = 0; i < unknowns; i++)
        scales[i] = scales[i] > LEAST_SCALE_SHARE * largest ? scales[i] : largest > 0 ? largest : 1;
    return scales;
}

path_policy tracker_policy(const lockstep_options *o, bool single) {
    path_policy s = {.rounds = o->rounds ? o->rounds : INT32_MAX, .precise = true};
    if (o->steps || o->corrections) {
        s.steps = o->steps ? o->steps : DEFAULT_STEPS;
        s.corrections = o->corrections < 0 ? 0
                        : o->corrections   ? o->corrections
                                           : DEFAULT_CORRECTIONS;
    }
    s.single = single && !s.steps && !(o->disabled & LOCKSTEP_NO_SINGLE);
    return s;
}

int tracker_first_needed(kernel **list, const tracker *t, const path_policy *s) {
    int count = 0;
    if (s->steps || s->single)
        list[count++] = t->kernels[s->steps ? STAGE_FIXED_STEP : STAGE_TRACK_SINGLE];
    if (!s->steps || s->rounds > 1)
        list[count++] = t->kernels[STAGE_TRACK];
    list[count++] = t->kernels[STAGE_POLISH];
    list[count++] = t->kernels[STAGE_PREPARE];
    list[count++] = t->kernels[STAGE_COMPARE];
    return count;
}
