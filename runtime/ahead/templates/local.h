/* The calls on roots that are already found. Each works on the calling thread. */

#if HAS_LOCAL_KERNELS

/* The caller's array if the kernels can reach it, and otherwise room on the GPU. */
static void *reachable(stream *s, bool staged, const void *array, size_t bytes, bool is_input) {
    if (!staged || !array)
        return (void *)array;
    return is_input ? copy_to_device(s, array, bytes) : stream_alloc(s, bytes, 1);
}

static void copy_back(stream *s, void *array, const void *reached, size_t bytes) {
    if (array != reached)
        stream_move(s, array, reached, bytes);
}

static const char *close_local(stream *s, int device_before) {
    stream_wait(s);
    const char *failure = s->failure;
    stream_close(s);
    device_enter(device_before);
    return failure;
}

const char *problem_differentiate(problem_solver *solver, const problem_batch *batch,
                                  problem_complex *jacobians) {
    if (!batch->count)
        return NULL;
    if (!batch->roots || !jacobians)
        return "differentiating needs arrays of roots, values and jacobians";
    if (check_batch(batch))
        return check_batch(batch);
    if (batch->on_gpu && (uintptr_t)jacobians % 16)
        return "complex arrays on a GPU must be aligned to 16 bytes";
    const bool staged = ON_GPU && !batch->on_gpu;
    const size_t slots = batch->count * PROBLEM_SLOTS, row = sizeof *jacobians * PROBLEM_PARAMETERS;
    const int before = device_enter(solver->device);
    stream s;
    stream_open(&s);
    const differentiate_arguments a = {
        PROBLEM_SLOTS,
        (complex_double *)reachable(&s, staged, batch->parameters, batch->count * row, true),
        (root_record *)reachable(&s, staged, batch->roots, slots * sizeof(root_record), true),
        (complex_double *)reachable(&s, staged, batch->values,
                                    slots * PROBLEM_UNKNOWNS * sizeof *jacobians, true),
        (complex_double *)reachable(&s, staged, jacobians, slots * PROBLEM_UNKNOWNS * row, false)};
    stream_launch(&s, &differentiate_kernel, &a, slots);
    copy_back(&s, jacobians, a.jacobians, slots * PROBLEM_UNKNOWNS * row);
    return close_local(&s, before);
}

const char *problem_follow(problem_solver *solver, const problem_following *f) {
    if (!f->count)
        return NULL;
    if (!f->rows || !f->paths || !f->starts || !f->roots || !f->values || !f->stops)
        return "following needs a path, a start, and arrays for the roots, values and stops";
    const size_t all = f->count * f->rows, root = sizeof *f->values * PROBLEM_UNKNOWNS;
    const int before = device_enter(solver->device);
    stream s;
    stream_open(&s);
    follow_arguments a = {
        f->rows,
        0,
        0,
        (complex_double *)reachable(&s, ON_GPU, f->paths,
                                    all * sizeof *f->paths * PROBLEM_PARAMETERS, true),
        (complex_double *)reachable(&s, ON_GPU, f->starts, f->count * root, true),
        (root_record *)reachable(&s, ON_GPU, f->roots, all * sizeof *f->roots, false),
        (complex_double *)reachable(&s, ON_GPU, f->values, all * root, false),
        (stop_record *)reachable(&s, ON_GPU, f->stops, f->count * sizeof *f->stops, false),
        (complex_double *)reachable(&s, ON_GPU, f->stop_values, f->count * root, false),
        NULL};
    for (; a.first < a.rows; a.first = a.end) {
        a.end = a.first + FOLLOW_LAUNCH_ROWS < a.rows ? a.first + FOLLOW_LAUNCH_ROWS : a.rows;
        stream_launch(&s, &follow_kernel, &a, f->count);
    }
    copy_back(&s, f->roots, a.roots, all * sizeof *f->roots);
    copy_back(&s, f->values, a.values, all * root);
    copy_back(&s, f->stops, a.stops, f->count * sizeof *f->stops);
    copy_back(&s, f->stop_values, a.stop_values, f->count * root);
    return close_local(&s, before);
}

#else

static const char TOO_LARGE[] = "the system is too large to differentiate or follow a root here";

const char *problem_differentiate(problem_solver *solver, const problem_batch *batch,
                                  problem_complex *jacobians) {
    (void)solver, (void)batch, (void)jacobians;
    return TOO_LARGE;
}

const char *problem_follow(problem_solver *solver, const problem_following *f) {
    (void)solver, (void)f;
    return TOO_LARGE;
}

#endif
