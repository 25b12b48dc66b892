/* The loop equations are written as a .poly family whose parameter is the input, and solved as any
 * other. A rotation T comes with its conjugate T', and so the equations are linear in all of them.
 */
#include "runtime/analyze/assemblies.h"

#include "runtime/analyze/constants.h"
#include "runtime/analyze/kinetics.h"
#include "runtime/analyze/real_roots.h"
#include "runtime/kernels/track/verdict_constants.h"
#include "runtime/solve/solve.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The driver's input Q settles one coordinate: a travel, or one rotation from another. */
typedef struct driven_coordinate {
    int index;
    int base; /* the rotation that it adds to, or -1 */
    int sign;
} driven_coordinate;

static driven_coordinate find_driven(const mechanism *k) {
    const int j = driver_joint(k);
    if (driver_slides(k))
        return (driven_coordinate){k->turn_count + k->slider_of[j], -1, 1};
    const int first = k->turn_of[k->ends[j][0]], second = k->turn_of[k->ends[j][1]];
    return second > first ? (driven_coordinate){second, first, 1}
                          : (driven_coordinate){first, second, -1};
}

/* ---- The equations ---- */

static const char *turn_text(arena *a, const mechanism *k, int link) {
    return k->turn_of[link] < 0 ? "1" : arena_format(a, "q%d", k->turn_of[link]);
}

static const char *number_text(arena *a, double complex z) {
    return arena_format(a, "(%.17g + %.17g*I)", creal(z), cimag(z));
}

/* A joint's point in a link's frame, turned with the link. */
static const char *arm_text(arena *a, const link_chain *c, int link, int joint) {
    return arena_format(a, "%s*%s", turn_text(a, c->mechanism, link),
                        number_text(a, (c->shapes[link][joint] - c->centre) / c->size));
}

static void write_step(text *to, const link_chain *c, const chain_step *step) {
    arena *a = to->arena;
    const mechanism *k = c->mechanism;
    const int j = step->joint;
    text_print(to, "%s shift%d = shift%d + %s - %s", step->closes ? "planar equation" : "let",
               step->link, step->from, arm_text(a, c, step->from, j),
               arm_text(a, c, step->link, j));
    if (k->slider_of[j] >= 0)
        text_print(to, " %c q%d*%s*%s", step->from == k->ends[j][0] ? '+' : '-',
                   k->turn_count + k->slider_of[j], turn_text(a, k, step->from),
                   number_text(a, c->directions[j]));
    text_print(to, ";\n");
}

static const model *loop_equations(arena *a, const link_chain *c, driven_coordinate driven) {
    const mechanism *k = c->mechanism;
    text source = {.arena = a};
    text_print(&source, "%s parameters Q;\n", driver_slides(k) ? "real" : "rotation");
    for (int i = 0; i < k->coordinate_count; i++)
        if (i != driven.index)
            text_print(&source, "%s variables q%d;\n", i < k->turn_count ? "rotation" : "real", i);
    text_print(&source, "let q%d = %s%s;\nlet shift0 = 0;\n", driven.index,
               driven.sign > 0 ? "Q" : "Q'",
               driven.base < 0 ? "" : arena_format(a, "*q%d", driven.base));
    for (int i = 0; i < c->step_count; i++)
        write_step(&source, c, &c->steps[i]);
    return model_parse(a, source.data, source.length, "the loop equations", false);
}

/* ---- The roots ---- */

/* In radians or in sizes. A slider goes no farther than all the links laid end to end. */
static double probed_input(const link_chain *c, int index) {
    const model_linkage *block = &c->mechanism->model->linkage;
    const double share = index ? remainder((index - PROBE_OFFSET) / PROBED_INPUTS, 1) : 0;
    if (!driver_slides(c->mechanism))
        return 2 * M_PI * share;
    double reach = 0;
    for (int l = 0; l < block->link_count; l++) {
        const model_link *body = &block->links[l];
        double longest = 0;
        for (int i = 1; i < body->joint_count; i++)
            for (int k = 0; k < i; k++)
                longest = fmax(longest,
                               cabs(c->shapes[l][body->joints[i]] - c->shapes[l][body->joints[k]]));
        reach += longest;
    }
    return 2 * share * reach / c->size;
}

/* From a real point, whose unknowns are in the order declared. */
static linkage_state state_of(const link_chain *c, driven_coordinate driven, double input,
                              const double complex *point) {
    const mechanism *k = c->mechanism;
    double coordinates[LINKAGE_MAX_COORDINATES] = {0};
    for (int i = 0; i < k->coordinate_count; i++) {
        if (i == driven.index)
            continue;
        const bool turns = i < k->turn_count;
        coordinates[i] = turns ? carg(point[0]) : creal(point[0]) * c->size;
        point += 1 + turns;
    }
    coordinates[driven.index] =
        driver_slides(k) ? input * c->size
                         : driven.sign * input + (driven.base < 0 ? 0 : coordinates[driven.base]);
    return chain_state(c, coordinates);
}

/* Rounding leaves a few isolated roots in place of a continuum, so an assembly with a spare freedom
 * is singular, whatever its root is. */
static void add_root(arena *a, assembly_set *set, const link_chain *c, const linkage_state *state,
                     const judged_root *root, lockstep_kind kind) {
    const bool doubtful = root->realness > ROOT_REAL;
    set->undecided += root->realness == ROOT_UNDECIDED || (doubtful && kind == LOCKSTEP_REGULAR);
    set->complete &= kind != LOCKSTEP_NONISOLATED && root->realness != ROOT_UNDECIDED;
    if (root->realness != ROOT_REAL && root->realness != ROOT_NEARLY_SINGULAR)
        return;
    arena *scratch = arena_child(a);
    const bool loose = kinetics_freedom(scratch, c, &state->at) > 1;
    arena_free(scratch);
    *APPEND(a, set->items, set->count) =
        (linkage_assembly){*state, CONJUGATE_RADII * root->radius, doubtful || loose, loose, 0};
}

/* The places were rounded where they lie, which may be many sizes from their origin. */
static realness_test test_for(arena *a, const link_chain *c, const family *f) {
    const mechanism *k = c->mechanism;
    return realness_test_create(a, f, k->turn_count - !driver_slides(k),
                                DBL_EPSILON * (1 + cabs(c->centre) / c->size));
}

/* The job is far too small for a GPU, and its notes would be about equations that the user never
 * saw. */
static lockstep_options quiet_options(const lockstep_options *given) {
    const lockstep_options all = given ? *given : (lockstep_options){0};
    return (lockstep_options){.device = LOCKSTEP_DEVICE_CPU,
                              .threads = all.threads,
                              .seed = all.seed,
                              .rounds = all.rounds,
                              .cache = all.cache,
                              .context = all.context,
                              .progress = all.progress,
                              .method = LOCKSTEP_METHOD_MULTIHOMOGENEOUS,
                              .disabled = LOCKSTEP_NO_COMPILER};
}

assembly_set *assemblies_solve(arena *a, const link_chain *c, const lockstep_options *options) {
    arena *scratch = arena_child(a);
    const driven_coordinate driven = find_driven(c->mechanism);
    const lockstep_options quiet = quiet_options(options);
    solver_core *solver = NEW(scratch, solver_core, 1);
    *solver = (solver_core){scratch, .model = loop_equations(scratch, c, driven),
                            .engine = engine_create(scratch, &quiet)};
    solver->call = arena_child(scratch);
    const size_t slots = solve_slots(solver), n = solver->model->unknown_count;
    double complex *inputs = NEW(scratch, double complex, PROBED_INPUTS);
    for (int i = 0; i < PROBED_INPUTS; i++)
        inputs[i] = driver_slides(c->mechanism) ? probed_input(c, i) : cexp(I * probed_input(c, i));
    const lockstep_arrays arrays = {.count = PROBED_INPUTS,
                                    .parameters = (const lockstep_complex *)inputs,
                                    .outcomes = NEW(scratch, lockstep_outcome, PROBED_INPUTS),
                                    .roots = NEW(scratch, lockstep_root, PROBED_INPUTS * slots),
                                    .values =
                                        NEW(scratch, lockstep_complex, PROBED_INPUTS * slots * n)};
    solve_run(&(root_finder){.solver = solver},
              &(lockstep_batch){.count = arrays.count, .parameters = arrays.parameters}, &arrays,
              NULL, &(lockstep_summary){0});

    assembly_set *sets = NEW(a, assembly_set, PROBED_INPUTS);
    const realness_test test = test_for(scratch, c, solver_family(solver));
    for (int i = 0; i < PROBED_INPUTS; i++) {
        const lockstep_root *labels = arrays.roots + i * slots;
        double complex *values = (double complex *)arrays.values + i * slots * n;
        lockstep_root *kept = NEW(scratch, lockstep_root, slots);
        int count = 0;
        for (size_t slot = 0; slot < slots; slot++)
            if (labels[slot].kind != LOCKSTEP_NO_ROOT) {
                memmove(values + count * n, values + slot * n, n * sizeof *values);
                kept[count++] = labels[slot];
            }
        sets[i] = (assembly_set){.roots = (int)arrays.outcomes[i].roots,
                                 .complete = !arrays.outcomes[i].failed};
        const judged_root *roots = real_roots_judge(scratch, &test, inputs[i], kept, values, count);
        for (int k = 0; k < count; k++) {
            const linkage_state state = state_of(c, driven, probed_input(c, i), roots[k].point);
            add_root(a, &sets[i], c, &state, &roots[k], kept[k].kind);
        }
    }
    arena_free(scratch);
    return sets;
}
