/* Writes a topology's problem as a .poly file, and reads that. */
#include "compiler/topology/writer.h"

#include <math.h>
#include <string.h>

/* ---- Names ---- */

static bool holds_word(const char *text, const char *word) {
    const size_t length = strlen(word);
    for (const char *at = text; (at = strstr(at, word)); at++)
        if (strchr(" (,=+-*/^[<>\n", at[-1]) && strchr(" ),=+-*/^[]<>;'", at[length]))
            return true;
    return false;
}

static const char *fresh_name(problem_writer *w, const char *stem, const char *suffix) {
    const char *name = arena_format(w->arena, "%s%s", stem, suffix);
    while (holds_word(w->taken.data, name))
        name = arena_format(w->arena, "%s_", name);
    text_print(&w->taken, " %s", name);
    return name;
}

/* A turn is called after the joints of its first link, and a travel after its slider. */
static const char *coordinate_name(problem_writer *w, int coordinate) {
    const mechanism *k = w->links;
    text name = {.arena = w->arena};
    const int link = coordinate < k->turn_count ? link_of_turn(k, coordinate) : 0;
    for (int j = 0; j < w->block->joint_count; j++)
        if (link ? k->holders[j] >> link & 1 : k->slider_of[j] == coordinate - k->turn_count)
            text_print(&name, "%s", w->block->joints[j].name);
    return fresh_name(w, name.data, link ? "_turn" : "_travel");
}

static void choose_names(problem_writer *w) {
    const model_task *task = &w->topology->model->task;
    topology_names *n = &w->names;
    text_print(&w->taken, " norm sqrt abs sum exp radians");
    for (int i = 0; i < task->column_count + task->given_count; i++)
        text_print(&w->taken, " %s",
                   i < task->column_count ? task->columns[i]
                                          : task->givens[i - task->column_count]);
    for (int j = 0; j < w->block->joint_count; j++)
        n->first[j] = fresh_name(w, w->block->joints[j].name,
                                 w->links->slider_of[j] < 0         ? ""
                                 : slider_is_signed(w->topology, j) ? "_along"
                                                                    : "_square");
    text_print(&w->taken, " %s", w->block->measure_source ? w->block->measure_source : "");
    for (int j = 0; j < w->block->joint_count; j++) {
        n->moved[j] =
            fresh_name(w, w->block->joints[j].name, w->links->slider_of[j] < 0 ? "_at" : "_shift");
        n->shape[j] = fresh_name(w, w->block->joints[j].name, "_shape");
    }
    for (int c = 0; c < w->links->coordinate_count; c++)
        n->coordinate[c] = coordinate_name(w, c);
    n->index = fresh_name(w, "j", "");
    n->origin = fresh_name(w, "origin", "");
    n->unit = fresh_name(w, "unit", "");
    n->point = fresh_name(w, "point", "");
}

/* ---- The task and the frame ---- */

static void put_given(problem_writer *w, const char *name, bool spare, double fallback) {
    PUT(w, "%s %s", spare ? "spare" : "given", name);
    if (!spare && !isnan(fallback))
        PUT(w, " = %s", topology_number(w->arena, fallback));
    PUT(w, ";\n");
}

/* A given that is no joint's is kept if a place or a measure may need it. */
static bool is_needed(const problem_writer *w, const char *given) {
    text users = {.arena = w->arena};
    text_print(&users, " %s", w->block->measure_source ? w->block->measure_source : "");
    for (int i = 0; i < AXES * w->block->joint_count; i++)
        if (w->topology->dimensions[i / AXES][i % AXES].source == SOURCE_FIXED)
            text_print(&users, " %s", w->topology->dimensions[i / AXES][i % AXES].value);
    return holds_word(users.data, given);
}

/* The file's own givens keep their order, and come first. */
static void put_task(problem_writer *w) {
    topology *t = COPY(w->arena, w->topology, 1);
    const model_task *task = &t->model->task;
    PUT(w, "task %d positions (", t->positions);
    for (int c = 0; c < task->column_count; c++)
        PUT(w, "%s%s", task->columns[c], c + 1 < task->column_count ? ", " : ");\n");
    int count;
    const char *const *names = topology_givable(w->arena, t->model, &count);
    for (int i = 0; i < count; i++) {
        const joint_dimension *d = topology_find(t, names[i]);
        if (d && (d->source == SOURCE_GIVEN || d->source == SOURCE_SPARE))
            put_given(w, d->name, d->source == SOURCE_SPARE, d->fallback);
        else if (!d && i < task->given_count && is_needed(w, names[i]))
            put_given(w, names[i], task->spare[i], task->defaults[i]);
    }
}

static const char *known_place(const problem_writer *w, int pin) {
    const joint_dimension *d = w->topology->dimensions[pin];
    return arena_format(w->arena, "%s + I*%s", d[AXIS_X].value, d[AXIS_Y].value);
}

static const char *change_of(const problem_writer *w, int column, const char *position) {
    const char *name = w->topology->model->task.columns[column];
    return arena_format(w->arena, "(%s[%s] - %s[1])", name, position, name);
}

/* The root mean square of the task's moves, or NULL if it has no lengths. */
static const char *size_of_task(const problem_writer *w) {
    const topology *t = w->topology;
    const char *j = w->names.index, *square = NULL;
    for (int c = w->links->turn_count; c < w->links->coordinate_count; c++)
        if (t->column_of[c] >= 0)
            square = arena_format(w->arena, "%s^2", change_of(w, t->column_of[c], j));
    if (t->has_point)
        square = arena_format(w->arena, "norm(x[%s] + I*y[%s] - %s)", j, j, w->names.origin);
    return square ? arena_format(w->arena, "sqrt(sum(%s %s) / %d)", square, positions_clause(w),
                                 t->positions - 1)
                  : NULL;
}

/* A task without points has its frame at the first known pins. The frame is turned to put the
 * second at 1, unless some pin is known along one of the task's axes only. */
static void put_frame(problem_writer *w) {
    bool upright = false;
    int first = -1, second = -1;
    for (int i = 0; !w->topology->has_point && i < 2 * w->block->joint_count; i++) {
        const int j = i % w->block->joint_count;
        const bool drawn = w->topology->dimensions[j][AXIS_X].source == SOURCE_SPARE;
        upright |= known_axes(w, j) == 1;
        if (known_axes(w, j) == 2 && drawn == (i != j) && second < 0)
            *(first < 0 ? &first : &second) = j;
    }
    const char *size = size_of_task(w), *span = "1";
    if (second >= 0)
        span = arena_format(w->arena, upright ? "abs(%s - %s)" : "%s - %s", known_place(w, second),
                            w->names.origin);
    w->origin_pin = first;
    w->unit_pin = size || upright ? -1 : second;
    PUT(w, "\nlet %s = %s;\n", w->names.origin,
        w->topology->has_point ? "x[1] + I*y[1]"
        : first >= 0           ? known_place(w, first)
                               : "0");
    PUT(w, "let %s = %s;\n", w->names.unit, size ? size : span);
}

/* ---- Dimensions ---- */

static void put_half_known_pin(problem_writer *w, int pin) {
    const joint_dimension *d = w->topology->dimensions[pin];
    const bool x_known = dimension_known(&d[AXIS_X]);
    const char *name = w->names.first[pin];
    const char *re = fresh_name(w, name, "_re"), *im = fresh_name(w, name, "_im");
    PUT(w, "real parameter %s = (%s - %s(%s)) / %s;\n", x_known ? re : im,
        d[x_known ? AXIS_X : AXIS_Y].value, x_known ? "re" : "im", w->names.origin, w->names.unit);
    PUT(w, "real variable %s;\nlet %s = %s + I*%s;\n", x_known ? im : re, name, re, im);
}

static void put_slider(problem_writer *w, int joint) {
    const joint_dimension *d = &w->topology->dimensions[joint][AXIS_DIRECTION];
    const char *name = w->names.first[joint], *unit = w->names.unit;
    if (d->source == SOURCE_FIXED && !isnan(d->fallback) && w->unit_pin < 0)
        PUT(w, "let %s = exp(I * radians(%s));\n", name, d->value);
    else if (dimension_known(d))
        PUT(w, "rotation parameter %s = exp(I * radians(%s))%s;\n", name, d->value,
            w->unit_pin < 0 ? "" : arena_format(w->arena, " * abs(%s) / %s", unit, unit));
    else if (slider_is_signed(w->topology, joint))
        PUT(w, "rotation variable %s;\n", name);
    else
        PUT(w, "variable %s;\nphysical abs(%s) = 1;\nexclude %s = 0;\n", name, name, name);
}

static void put_dimensions(problem_writer *w) {
    const topology_names *n = &w->names;
    PUT(w, "\n# The joints at the first position.\n");
    for (int j = 0; j < w->block->joint_count; j++) {
        if (w->links->slider_of[j] >= 0)
            put_slider(w, j);
        else if (j == w->origin_pin || j == w->unit_pin || j == w->topology->tracer)
            PUT(w, "let %s = %d;\n", n->first[j], j == w->unit_pin);
        else if (known_axes(w, j) == 2)
            PUT(w, "planar parameter %s = (%s - %s) / %s;\n", n->first[j], known_place(w, j),
                n->origin, n->unit);
        else if (known_axes(w, j) == 1)
            put_half_known_pin(w, j);
        else
            PUT(w, "planar variable %s;\n", shape_of(w, j) ? n->shape[j] : n->first[j]);
    }
    for (int i = 0; i < w->placement.shaped_count; i++) {
        const shaped_pin s = w->placement.shaped[i];
        PUT(w, "let %s = %s + %s*(%s - %s);\n", n->first[s.pin], n->first[s.from], n->shape[s.pin],
            n->first[s.to], n->first[s.from]);
    }
}

/* ---- Positions ---- */

static void put_turn(problem_writer *w, const char *name, int column, const char *position) {
    if (column >= 0)
        PUT(w, "rotation parameter %s[%s] = exp(I * radians%s);\n", name, position,
            change_of(w, column, position));
    else
        PUT(w, "rotation variable %s[%s];\n", name, position);
}

static void put_coordinate(problem_writer *w, int c) {
    const topology *t = w->topology;
    const mechanism *k = w->links;
    const char *name = w->names.coordinate[c], *j = w->names.index;
    const bool of_task = t->has_point && c == k->turn_of[k->task_link];
    if (t->column_of[c] < 0 && !of_task && !(w->placement.variables >> c & 1))
        return;
    if (c >= k->turn_count) {
        int slider = 0;
        while (k->slider_of[slider] != c - k->turn_count)
            slider++;
        if (t->column_of[c] >= 0)
            PUT(w, "  real parameter %s[%s] = %s / %s;\n", name, j,
                change_of(w, t->column_of[c], j), w->names.unit);
        else
            PUT(w, "  planar variable %s[%s];\n", w->names.moved[slider], j);
        return;
    }
    PUT(w, "  ");
    put_turn(w, name, of_task && t->posed[0] ? k->task->angle : t->column_of[c], j);
}

static void put_positions(problem_writer *w) {
    const topology *t = w->topology;
    const mechanism *k = w->links;
    const topology_names *n = &w->names;
    const int mixed = mixes_poses(t) ? k->turn_of[k->task_link] : -1;
    PUT(w, "\n# Each later position closes the loops.\n");
    for (int j = 1; mixed >= 0 && j < t->positions; j++)
        put_turn(w, n->coordinate[mixed], t->posed[j] ? k->task->angle : -1,
                 arena_format(w->arena, "%d", j + 1));
    PUT(w, "%s {\n", positions_clause(w));
    for (int c = 0; c < k->coordinate_count; c++)
        if (c != mixed)
            put_coordinate(w, c);
    if (t->has_point)
        PUT(w, "  planar parameter %s[%s] = (x[%s] + I*y[%s] - %s) / %s;\n", n->point, n->index,
            n->index, n->index, n->origin, n->unit);
    PUT(w, "%s}\n", w->placement.body.data);
}

model *topology_model(arena *a, const topology *t) {
    arena *scratch = arena_child(a);
    problem_writer w = {
        scratch, t, t->links, &t->model->linkage, .taken.arena = scratch, .out.arena = scratch};
    choose_names(&w);
    w.placement = placement_best(scratch, t, &w.names);
    PUT(&w, "# These equations were derived from the links and joints of the linkage block.\n\n");
    put_task(&w);
    put_frame(&w);
    put_dimensions(&w);
    put_positions(&w);
    put_root_statements(&w);
    const char *path =
        arena_format(a, "%s, as derived for %d positions", t->model->name, t->positions);
    model *m = model_parse(a, w.out.data, w.out.length, path, false);
    m->name = arena_format(a, "%s", t->model->name);
    m->linkage.place = arena_format(a, "%s", t->model->linkage.place);
    arena_free(scratch);
    return m;
}
