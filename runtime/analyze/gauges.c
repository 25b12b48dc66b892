/* Attaching a task to a linkage. Angles and travels count from the linkage's first position, which
 * stands for the task's first, or for that of the task that an exported design came with. */
#include "runtime/analyze/fit.h"

#include <math.h>
#include <string.h>

static double first_value(const checked_task *task, const char *name) {
    const int column = task->positions ? checked_task_column(task, name) : -1;
    return column < 0 ? NAN : task->values[column];
}

/* The only moving link, apart from `except`, that is joined to the ground or else is not; or -1. */
static int only_link(const mechanism *k, bool grounded, int except) {
    link_set touching = 0;
    for (int j = 0; j < k->model->linkage.joint_count; j++)
        touching |= k->holders[j] & 1 ? k->holders[j] : 0;
    const link_set all = (1U << k->model->linkage.link_count) - 2;
    const link_set found = all & (grounded ? touching : ~touching) & ~(1U << except);
    return __builtin_popcount(found) == 1 ? __builtin_ctz(found) : -1;
}

/* A joint on one moving link alone, which is `link` unless that is -1: P, or else the only one. */
static int mere_point(const mechanism *k, int link, bool named) {
    int found = -1, count = 0;
    for (int j = 0; j < k->model->linkage.joint_count; j++) {
        if (k->ends[j][1] >= 0 || k->ends[j][0] == 0 || (link >= 0 && k->ends[j][0] != link))
            continue;
        if (strcmp(k->model->linkage.joints[j].name, "P") == 0)
            return j;
        found = j;
        count++;
    }
    return count == 1 && !named ? found : -1;
}

traced_point traced_point_choose(arena *a, const linkage_sketch *s, const mechanism *k,
                                 const linkage_state *moved, const char *chosen) {
    int link = -1;
    for (int l = 1; l < s->block.link_count; l++) {
        if (s->block.links[l].carries_task && link >= 0)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: error: only one link can carry the task",
                       s->block.place);
        link = s->block.links[l].carries_task ? l : link;
    }
    const double complex own = CMPLX(first_value(&s->own, "x"), first_value(&s->own, "y"));
    const bool has_own = link >= 0 && isfinite(cabs(own));
    const int joint =
        chosen ? sketch_joint(a, s, chosen, "the traced point") : mere_point(k, link, has_own);
    if (joint < 0)
        return (traced_point){link, -1,
                              has_own ? moved->shift[link] + moved->turn[link] * own : NAN};
    if (point_holder(k, joint) == 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "the traced point: '%s' is on the ground, and never moves",
                   s->block.joints[joint].name);
    return (traced_point){link >= 0 && holds_point(k, link, joint) ? link : point_holder(k, joint),
                          joint, moved->at.places[joint]};
}

static int carrier_of(const linkage_sketch *s, const char *column) {
    for (int l = 1; l < s->block.link_count; l++)
        if (s->block.links[l].carried && strcmp(s->block.links[l].carried, column) == 0)
            return l;
    return -1;
}

/* Unless the file says otherwise, the input is the driver's, and the output is the other link's on
 * the ground. */
static void assign_column(arena *a, task_gauges *g, model *m, const linkage_sketch *s,
                          const mechanism *k, int column) {
    const char *name = g->task->columns[column];
    const int *driven = k->ends[driver_joint(k)];
    int link = carrier_of(s, name);
    if (link < 0 && strcmp(name, "input") == 0) {
        g->timing = column;
        if (driven[0] != 0 || s->block.links[driven[1]].carried)
            return;
        link = driven[1];
    }
    if (link < 0 && strcmp(name, "output") == 0)
        link = only_link(k, true, driven[1]);
    if (link < 0 || m->linkage.links[link].column >= 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s: error: no link carries the column '%s' of %s; say which does, as in 'link "
                   "C, B carries %s;'",
                   s->block.place, name, g->task->name, name);
    m->linkage.links[link].column = column;
}

/* Whether a coordinate is the driver's input. */
static bool is_input(const mechanism *k, int coordinate) {
    const int j = driver_joint(k);
    if (driver_slides(k))
        return coordinate == k->turn_count + k->slider_of[j];
    return coordinate >= 0 && k->turn_of[k->ends[j][0]] < 0 &&
           coordinate == k->turn_of[k->ends[j][1]];
}

static void attach_point(arena *a, task_gauges *g, const linkage_sketch *s, const mechanism *k,
                         const linkage_state *moved) {
    traced_point *p = &g->point;
    p->link = p->link < 0 ? only_link(k, false, 0) : p->link;
    if (p->link < 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s: error: no link carries %s; say which does, as in 'link A, B carries "
                   "task;', or name the traced point",
                   s->block.place, g->task->name);
    const double complex first = CMPLX(first_value(g->task, "x"), first_value(g->task, "y"));
    if (isnan(creal(p->place)))
        p->place = s->rough ? first : moved->shift[p->link] + moved->turn[p->link] * first;
}

task_gauges gauges_create(arena *a, const linkage_sketch *s, const mechanism *k,
                          const linkage_state *moved, traced_point point,
                          const checked_task *task) {
    task_gauges g = {
        .task = task, .point = point, .homes = NEW(a, double, task->column_count), .timing = -1};
    model *m = sketch_model(a, s);
    m->task = (model_task){.positions = LINKAGE_MAX_POSITIONS,
                           .column_count = task->column_count,
                           .columns = task->columns};
    const int x = checked_task_column(task, "x"), y = checked_task_column(task, "y");
    const int angle = x < 0 ? -1 : checked_task_column(task, "angle");
    if (x >= 0) {
        attach_point(a, &g, s, k, moved);
        m->linkage.links[g.point.link].carries_task = true;
    }
    for (int c = 0; c < task->column_count; c++)
        if (c != x && c != y && c != angle)
            assign_column(a, &g, m, s, k, c);
    g.mechanism = linkage_topology(a, m);
    for (int c = 0; c < task->column_count; c++) {
        if (g.timing < 0 && is_input(k, g.mechanism->carried_by[c]))
            g.timing = c;
        /* Changed lengths move the linkage away from the first position, and that is an error. */
        const double drift = s->rough || c == x || c == y ? 0 : gauge_value(&g, moved, c);
        const double own = first_value(&s->own, task->columns[c]);
        g.homes[c] = drift + (isnan(own) ? task->values[c] : own);
        for (int p = 0; isnan(g.homes[c]) && p < task->positions; p++)
            if (!isnan(task->values[p * task->column_count + c]))
                arena_fail(a, LOCKSTEP_BAD_INPUT,
                           "%s: the first position needs its '%s', since later ones have it",
                           task->name, task->columns[c]);
    }
    return g;
}

double gauge_value(const task_gauges *g, const linkage_state *state, int column) {
    const mechanism *k = g->mechanism;
    const int carried = k->carried_by[column], link = g->point.link;
    if (column == g->timing)
        return g->homes[column] + driver_input(k, state->coordinates);
    if (carried >= 0)
        return g->homes[column] +
               state->coordinates[carried] * (carried < k->turn_count ? 180 / M_PI : 1);
    if (column == k->task->angle)
        return g->homes[column] + link_degrees(k, state->coordinates, link);
    const double complex place = state->shift[link] + state->turn[link] * g->point.place;
    return column == k->task->x ? creal(place) : cimag(place);
}

double gauge_error(const task_gauges *g, const linkage_state *state, int position, int column) {
    const double error =
        gauge_value(g, state, column) - g->task->values[position * g->task->column_count + column];
    return g->mechanism->task->angular[column] ? remainder(error, 360) : error;
}
