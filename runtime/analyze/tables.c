#include "runtime/analyze/tables.h"

#include "runtime/analyze/constants.h"

#include <math.h>
#include <string.h>

/* ---- Building and reading ---- */

/* One row. The names are those of its cells, and are made only if there is an arena for them. */
typedef struct row_builder {
    arena *naming, *arena;
    int count;
    const char **names;
    double *cells;
} row_builder;

/* The column is called `owner`_`name`, or by whichever of them is not NULL. */
static void put(row_builder *r, const char *owner, const char *name, double value) {
    if (r->naming) {
        r->names = arena_grow(r->naming, r->names, r->count, sizeof *r->names);
        r->names[r->count] = arena_format(r->naming, "%s%s%s", owner ? owner : "",
                                          owner && name ? "_" : "", name ? name : "");
    }
    *APPEND(r->arena, r->cells, r->count) = value + 0.0;
}

static void put_pair(row_builder *r, const char *owner, const char *x, const char *y,
                     double complex z) {
    put(r, owner, x, creal(z));
    put(r, owner, y, cimag(z));
}

static void put_place(row_builder *r, const mechanism *k, const joint_places *at, int joint) {
    const char *name = k->model->linkage.joints[joint].name;
    put_pair(r, name, "x", "y", at->places[joint]);
    if (k->slider_of[joint] >= 0)
        put(r, name, "direction", carg(at->directions[joint]) * 180 / M_PI);
}

static void put_places(row_builder *r, const mechanism *k, const joint_places *at) {
    for (int j = 0; j < k->model->linkage.joint_count; j++)
        put_place(r, k, at, j);
}

typedef void row_writer(row_builder *r, const linkage_analysis *s, int row);

static lockstep_table tabulate(arena *a, const linkage_analysis *s, int rows, row_writer *write) {
    lockstep_table t = {.rows = (size_t)rows};
    double *values = NULL;
    for (int i = 0; i < rows; i++) {
        row_builder r = {.naming = i ? NULL : a, .arena = arena_child(a)};
        write(&r, s, i);
        if (i == 0) {
            t.columns = r.count;
            t.names = r.names;
            t.values = values = NEW(a, double, t.rows *r.count);
        }
        memcpy(values + (size_t)i * t.columns, r.cells, t.columns * sizeof *values);
        arena_free(r.arena);
    }
    return t;
}

double table_cell(const lockstep_table *t, size_t row, const char *name) {
    for (int c = 0; c < t->columns; c++)
        if (strcmp(t->names[c], name) == 0)
            return t->values[row * t->columns + c];
    return NAN;
}

column_statistics table_statistics(const lockstep_table *t, const char *name) {
    column_statistics found = {NAN, 0, NAN, 0};
    double count = 0;
    for (size_t row = 0; row < t->rows; row++) {
        const double value = table_cell(t, row, name);
        if (isnan(value))
            continue;
        if (!(fabs(value) <= fabs(found.largest)))
            found.largest = value, found.row = row;
        found.least = fmin(found.least, fabs(value));
        found.rms += value * value;
        count++;
    }
    found.rms = count > 0 ? sqrt(found.rms / count) : NAN;
    return found;
}

/* ---- The motion ---- */

/* The cells that vary smoothly through a change point. */
static void put_kinematics(row_builder *r, const linkage_analysis *s, const linkage_state *state,
                           const linkage_rates *rates) {
    const mechanism *k = s->mechanism;
    const model_linkage *block = &k->model->linkage;
    for (int j = 0; j < block->joint_count; j++) {
        const char *name = block->joints[j].name;
        put_pair(r, name, "x", "y", state->at.places[j]);
        put_pair(r, name, "vx", "vy", rates->velocities[j]);
        put_pair(r, name, "ax", "ay", rates->accelerations[j]);
        if (k->slider_of[j] < 0)
            continue;
        put(r, name, "direction",
            carg(s->first.at.directions[j]) * 180 / M_PI +
                link_degrees(k, state->coordinates, k->ends[j][0]));
        put(r, name, "travel", state->coordinates[k->turn_count + k->slider_of[j]]);
    }
    for (int l = 1; l < block->link_count; l++) {
        const char *name = r->naming ? sketch_link_name(r->arena, &s->sketch, l) : NULL;
        put(r, name, "turn", link_degrees(k, state->coordinates, l));
        put(r, name, "omega", rates->spins[l]);
        put(r, name, "alpha", rates->spin_rates[l]);
    }
}

/* The first load over the effort that holds it alone, by virtual work. */
static double advantage(const linkage_analysis *s, const linkage_rates *rates) {
    const applied_load *load = s->loads;
    const double power = load->joint < 0
                             ? load->torque * rates->spins[load->link]
                             : creal(conj(load->force) * rates->velocities[load->joint]);
    return fabs((cabs(load->force) + fabs(load->torque)) * s->speed / power);
}

static void put_reactions(row_builder *r, const linkage_analysis *s, const linkage_forces *forces) {
    const mechanism *k = s->mechanism;
    for (int j = 0; j < k->model->linkage.joint_count; j++) {
        const char *name = k->model->linkage.joints[j].name;
        double complex on_first = 0;
        double most = 0;
        for (int l = k->ends[j][0] + 1, nth = 2; l < k->model->linkage.link_count; l++) {
            if (!(k->holders[j] >> l & 1))
                continue;
            const char *suffix = nth > 2 ? arena_format(r->arena, "%d", nth) : "";
            put_pair(r, name, arena_format(r->arena, "fx%s", suffix),
                     arena_format(r->arena, "fy%s", suffix), forces->reactions[j][l]);
            on_first -= forces->reactions[j][l];
            most = fmax(most, cabs(forces->reactions[j][l]));
            nth++;
        }
        if (k->ends[j][1] >= 0)
            put(r, name, "force", fmax(most, cabs(on_first)));
        if (k->slider_of[j] >= 0)
            put(r, name, "moment", forces->moments[j]);
    }
}

/* Returns how many of the cells are smooth through a change point. */
static int put_sample(row_builder *r, const linkage_analysis *s, double input) {
    const driven_branch *b = s->branch;
    const linkage_state state = branch_state(b, branch_seek(b, input));
    const linkage_rates rates = kinetics_rates(r->arena, &b->chain, &state.at, s->speed);
    const linkage_forces forces =
        s->load_count ? kinetics_forces(r->arena, &b->chain, &state.at, s->loads, s->load_count)
                      : (linkage_forces){0};
    put(r, NULL, "input", input);
    put_kinematics(r, s, &state, &rates);
    put(r, NULL, "torque", forces.effort);
    const int smooth = r->count;
    put(r, NULL, "transmission", branch_transmission(b, &state));
    if (s->load_count) {
        put(r, NULL, "advantage", advantage(s, &rates));
        put_reactions(r, s, &forces);
    }
    return smooth;
}

static double from_change_point(const driven_branch *b, double input) {
    double least = INFINITY;
    for (const branch_node *node = b->nodes; node < b->nodes + b->count; node++)
        if (node->changes)
            least = fmin(least, fabs(b->turns_fully ? remainder(input - node->input,
                                                                b->nodes[b->count - 1].input)
                                                    : input - node->input));
    return least;
}

/* At a change point the constraints do not fix the velocities, so the cubic through four samples
 * on either side gives them. The pins' forces have no bound there. */
static void write_motion(row_builder *r, const linkage_analysis *s, int row) {
    const driven_branch *b = s->branch;
    const double input = s->inputs[row],
                 stencil = CHANGE_POINT_STENCIL *
                           (driver_slides(s->mechanism) ? b->chain.size : 180 / M_PI);
    const int smooth = put_sample(r, s, input);
    const double distance = from_change_point(b, input) / stencil;
    if (distance > 0.25 ||
        isnan(branch_seek(b, input - 2 * stencil) + branch_seek(b, input + 2 * stencil)))
        return;
    static const double offsets[] = {-2, -1, 1, 2}, weights[] = {-1. / 6, 2. / 3, 2. / 3, -1. / 6};
    row_builder sides[LENGTH(offsets)];
    for (size_t i = 0; i < LENGTH(offsets); i++) {
        sides[i] = (row_builder){.arena = r->arena};
        put_sample(&sides[i], s, input + offsets[i] * stencil);
    }
    for (int c = 1; c < smooth; c++) {
        r->cells[c] = sides[0].cells[c];
        for (size_t i = 1; i < LENGTH(offsets); i++)
            r->cells[c] += weights[i] * (sides[i].cells[c] - sides[0].cells[c]);
    }
    for (int c = smooth; c < r->count && distance < CHANGE_POINT_CORE; c++)
        r->cells[c] = c == smooth ? 0 : NAN;
}

lockstep_table tabulate_motion(arena *a, const linkage_analysis *s) {
    return tabulate(a, s, s->samples, write_motion);
}

/* ---- The others ---- */

static void write_assembly(row_builder *r, const linkage_analysis *s, int row) {
    const linkage_assembly *one = &s->assemblies.items[row];
    put(r, NULL, "assembly", row + 1);
    put(r, NULL, "circuit", one->circuit ? one->circuit : NAN);
    put(r, NULL, "singular", one->singular);
    put_places(r, s->mechanism, &one->state.at);
}

lockstep_table tabulate_assemblies(arena *a, const linkage_analysis *s) {
    return tabulate(a, s, s->assemblies.count, write_assembly);
}

static void write_dead_point(row_builder *r, const linkage_analysis *s, int row) {
    const linkage_state state = chain_state(&s->branch->chain, s->branch->dead[row].coordinates);
    put(r, NULL, "input", s->branch->dead[row].input);
    put_places(r, s->mechanism, &state.at);
}

lockstep_table tabulate_dead_points(arena *a, const linkage_analysis *s) {
    return tabulate(a, s, s->branch->dead_count, write_dead_point);
}

static void write_errors(row_builder *r, const linkage_analysis *s, int position) {
    const task_gauges *g = &s->fit.gauges;
    const task_traits *traits = g->mechanism->task;
    const double station = s->fit.stations[position];
    const linkage_state state = branch_state(s->branch, isnan(station) ? 0 : station);
    put(r, NULL, "position", position + 1);
    put(r, NULL, "input", driver_input(s->mechanism, state.coordinates));
    put(r, NULL, "transmission", branch_transmission(s->branch, &state));
    double square = 0;
    for (int c = 0; c < g->task->column_count; c++) {
        const double error = gauge_error(g, &state, position, c);
        if (c == g->timing)
            continue;
        put(r, g->task->columns[c], "error", error);
        square += traits->x < 0 || c == traits->x || c == traits->y ? error * error : 0;
    }
    put(r, NULL, "error", sqrt(square));
    put_places(r, s->mechanism, &state.at);
    for (int c = 1; isnan(station) && c < r->count; c++)
        r->cells[c] = NAN;
}

lockstep_table tabulate_errors(arena *a, const linkage_analysis *s) {
    return tabulate(a, s, s->fit.gauges.task->positions, write_errors);
}
