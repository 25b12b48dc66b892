/* What `lockstep check` says about a linkage. */
#include "runtime/synth/problem.h"

#include "compiler/topology/topology.h"

static void print_topology(text *out, const mechanism *k) {
    const model_linkage *block = &k->model->linkage;
    int pins = 0;
    for (int j = 0; j < block->joint_count; j++)
        pins += k->slider_of[j] < 0 ? __builtin_popcount(k->holders[j]) - 1 : 0;
    text_print(out,
               "linkage: %d links, %d revolute and %d prismatic joints, %d loop%s, mobility %d\n",
               block->link_count, pins, k->slider_count, k->loop_count,
               k->loop_count == 1 ? "" : "s", k->mobility);
}

static int most_positions(arena *a, const topology *t, bool with_givens) {
    topology *changed = COPY(a, t, 1);
    for (int d = 0; d < AXES * t->model->linkage.joint_count; d++) {
        joint_dimension *own = &changed->dimensions[d / AXES][d % AXES];
        if (own->source == SOURCE_SPARE || (dimension_known(own) && !with_givens))
            own->source = SOURCE_UNKNOWN;
    }
    return topology_count(a, changed).most_positions;
}

/* Further positions are taken to be of the kind of the first. */
static void print_freedoms(arena *a, text *out, const model *m) {
    if (!topology_is_plain(a, m))
        return;
    const topology *t = topology_of(a, m);
    const int most = most_positions(a, t, false), given = most_positions(a, t, true);
    text_print(out, "  positions: %d, and the topology can meet at most %d", m->task.positions,
               most);
    if (given < most)
        text_print(out, ", or %d with these joints given", given);
    text spares = {.arena = a};
    int count = 0;
    for (int i = 0; i < m->task.given_count; i++)
        if (m->task.spare[i])
            text_print(&spares, "%s%s", count++ ? ", " : " (", m->task.givens[i]);
    const freedom_count left = topology_count(a, t);
    text_print(out, "\n  freedoms: %d spare%s%s, %d missing", count, count ? spares.data : "",
               count ? ")" : "", left.missing);
    if (left.spare)
        text_print(out, "; the equations fix %d that the joints leave", left.spare);
    text_print(out, "\n");
}

/* Returns whether it can be synthesised. */
static bool print_linkage(arena *a, text *out, const model *m) {
    print_topology(out, linkage_topology(a, m));
    const mechanism *k = linkage_compile(a, m);
    print_freedoms(a, out, m);
    text_print(out, "  verdicts: %s\n",
               k->fourbar ? "a four-bar's, in closed form" : "by tracing its circuit");
    const consistency result = linkage_consistency(a, k);
    if (result.fault)
        text_print(out, "  it does not match the equations: %s\n", result.fault);
    else if (result.decided)
        text_print(out, "  it matches the equations\n");
    else
        text_print(out, "  no physical root was found to hold it against the equations\n");
    return !result.fault;
}

/* A block that is refused is reported in the text, and does not fail the call. */
static bool print_guarded(arena *a, text *out, const model *m, lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(a, &guard, error))
        return false;
    const bool sound = print_linkage(a, out, m);
    return arena_done(a) && sound;
}

bool synth_check(solver_core *solver, text *out) {
    lockstep_error error = {0};
    if (!solver->model->linkage.place || print_guarded(solver->call, out, solver->model, &error))
        return true;
    if (error.status == LOCKSTEP_BAD_INPUT)
        text_print(out, "%s\n", error.message);
    else if (error.status != LOCKSTEP_OK)
        arena_fail(solver->call, error.status, "%s", error.message);
    return false;
}

int synth_kernel_specs(solver_core *solver, kernel_spec specs[JOB_MAX_KERNELS]) {
    text unwanted = {.arena = solver->call};
    if (!solver->model->linkage.place || !synth_check(solver, &unwanted) || !solver_layout(solver))
        return 0;
    synthesis_specs(solver->call, specs, synthesis_problem_of(&(synthesiser){.solver = solver}),
                    solver->model->task.positions);
    return SYNTHESIS_KERNELS;
}
