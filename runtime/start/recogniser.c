#include "runtime/start/recogniser.h"

#include "compiler/homotopy/root_programs.h"
#include "runtime/kernels/track/names.h"
#include "runtime/start/constants.h"

struct recogniser {
    arena *arena, *table_arena;
    paths *tracker;
    const fibre *known;
    kernel *kernel;
    stream *stream; /* that holds the table */
    recognise_arguments table;
};

kernel_function recognise_entry;

recogniser *recogniser_open(arena *a, paths *tracker, const fibre *known) {
    const family *f = known->programs->family;
    kernel_spec spec = SCALAR_KERNEL(track, recognise);
    SET_SHAPE(&spec, UNKNOWNS, f->unknowns);
    SET_SHAPE(&spec, EXCLUSIONS, f->exclusion_count + f->pole_count);
    SET_PROGRAM(&spec, key, root_key_program(a, f->unknowns, NULL));
    SET_PROGRAM(&spec, exclusions, exclusions_program(a, f));
    const recogniser r = {a, .tracker = tracker, .known = known,
                          .kernel = kernel_create(a, paths_device(tracker), &spec)};
    return COPY(a, &r, 1);
}

static bool has_own_memory(const recogniser *r) {
    return device_kind_of(paths_device(r->tracker)) == DEVICE_GPU;
}

/* With as much room as the host's set has. A CPU reads the roots of that set where they lie. */
static void renew_table(recogniser *r) {
    const root_set *roots = r->known->roots;
    const family *f = r->known->programs->family;
    arena_free(r->table_arena);
    r->table_arena = arena_child(r->arena);
    stream *s = r->stream =
        stream_open(r->table_arena, paths_device(r->tracker), 0, r->known->threads);
    /* Only the host tests the further equations of an overdetermined system. */
    r->table = (recognise_arguments){
        .parameters = DEVICE_COPY(s, r->known->parameters, f->parameters),
        .scales = DEVICE_COPY(s, roots->scales, roots->width),
        .tolerance = ROOT_SET_TOLERANCE,
        .own_error = f->squared ? -1 : ORBIT_OWN_ERROR,
        .roots = has_own_memory(r)
                     ? DEVICE_NEW(s, complex_double, (size_t)roots->capacity * roots->width)
                     : (const complex_double *)roots->points,
        .capacity = (uint32_t)roots->capacity,
        .heads = DEVICE_NEW(s, uint32_t, roots->capacity),
        .links = DEVICE_NEW(s, uint32_t, roots->capacity)};
    stream_zero(s, r->table.heads, r->table.capacity * sizeof *r->table.heads);
}

static void update_table(recogniser *r) {
    const root_set *roots = r->known->roots;
    if (r->table.capacity != (uint32_t)roots->capacity)
        renew_table(r);
    const size_t fresh = (size_t)roots->count - r->table.first, n = (size_t)roots->width;
    if (!fresh)
        return;
    if (has_own_memory(r))
        stream_upload(r->stream, (complex_double *)r->table.roots + r->table.first * n,
                      roots->points + r->table.first * n, fresh * n * sizeof *roots->points);
    stream_launch(r->stream, r->kernel, &r->table, fresh);
    stream_wait(r->stream);
    r->table.first += (uint32_t)fresh;
}

static recognised_points recognise(arena *a, recogniser *r, const tracker_workspace *w) {
    const size_t count = w->paths, values = count * (size_t)w->tracker->unknowns;
    update_table(r);
    recognise_arguments job = r->table;
    job.points = w->ends;
    job.states = w->states;
    job.errors = w->errors;
    job.answers = DEVICE_NEW(w->stream, int32_t, count);
    stream_launch(w->stream, r->kernel, &job, count);
    const recognised_points found = {NEW(a, double complex, values), NEW(a, uint8_t, count),
                                     NEW(a, float, count), NEW(a, int32_t, count)};
    stream_download(w->stream, found.points, w->ends, values * sizeof *found.points);
    stream_download(w->stream, found.statuses, w->states, count);
    stream_download(w->stream, found.errors, w->errors, count * sizeof *found.errors);
    stream_download(w->stream, found.answers, job.answers, count * sizeof *found.answers);
    return found;
}

recognised_points recognise_ends(arena *a, recogniser *r, const start_set *from) {
    return from->count ? recognise(a, r, paths_track_there(r->tracker, from, r->known->parameters))
                       : (recognised_points){0};
}

recognised_points recognise_points(arena *a, recogniser *r, double complex *points, int count) {
    const int parameters = r->known->programs->family->parameters;
    const start_set set = {count, COPY(a, r->known->parameters, parameters), points};
    return count ? recognise(a, r, paths_polish_there(r->tracker, &set)) : (recognised_points){0};
}
