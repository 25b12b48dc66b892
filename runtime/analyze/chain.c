#include "runtime/analyze/chain.h"

#include <math.h>
#include <string.h>

static bool attach_link(arena *a, link_chain *c, link_set placed, int link) {
    const model_link *body = &c->mechanism->model->linkage.links[link];
    bool attached = false;
    for (int i = 0; i < body->joint_count; i++) {
        const link_set holders = c->mechanism->holders[body->joints[i]] & placed;
        if (holders)
            *APPEND(a, c->steps, c->step_count) =
                (chain_step){link, __builtin_ctz(holders), body->joints[i], attached};
        attached |= holders != 0;
    }
    return attached;
}

link_chain chain_create(arena *a, const mechanism *k, const joint_places *at) {
    const model_linkage *block = &k->model->linkage;
    link_chain c = {.mechanism = k, .centre = at->places[0]};
    for (link_set placed = 1; placed != (1U << block->link_count) - 1;)
        for (int l = 1; l < block->link_count; l++)
            if (!(placed >> l & 1) && attach_link(a, &c, placed, l))
                placed |= 1U << l;
    for (int l = 0; l < block->link_count; l++)
        memcpy(c.shapes[l], at->places, sizeof at->places);
    memcpy(c.directions, at->directions, sizeof at->directions);
    for (int j = 0; j < block->joint_count; j++)
        c.size = fmax(c.size, cabs(at->places[j] - c.centre));
    c.size = c.size > 0 ? c.size : 1;
    return c;
}

linkage_state chain_state(const link_chain *c, const double *coordinates) {
    const mechanism *k = c->mechanism;
    linkage_state s = {0};
    memcpy(s.coordinates, coordinates, k->coordinate_count * sizeof *coordinates);
    for (int l = 0; l < k->model->linkage.link_count; l++)
        s.turn[l] = k->turn_of[l] < 0 ? 1 : cexp(I * coordinates[k->turn_of[l]]);
    for (const chain_step *step = c->steps; step < c->steps + c->step_count; step++) {
        const int j = step->joint, from = step->from, link = step->link;
        if (step->closes)
            continue;
        double complex point = c->shapes[from][j];
        if (k->slider_of[j] >= 0)
            point += (from == k->ends[j][0] ? 1 : -1) *
                     coordinates[k->turn_count + k->slider_of[j]] * c->directions[j];
        s.shift[link] = s.shift[from] + (s.turn[from] * point - s.turn[link] * c->shapes[link][j]);
    }
    for (int j = 0; j < k->model->linkage.joint_count; j++) {
        const int link = point_holder(k, j);
        s.at.places[j] = s.shift[link] + s.turn[link] * c->shapes[link][j];
        s.at.directions[j] = s.turn[link] * c->directions[j];
    }
    return s;
}

double link_degrees(const mechanism *k, const double *coordinates, int link) {
    return k->turn_of[link] < 0 ? 0 : coordinates[k->turn_of[link]] * 180 / M_PI;
}

double driver_input(const mechanism *k, const double *coordinates) {
    const int j = driver_joint(k);
    if (driver_slides(k))
        return coordinates[k->turn_count + k->slider_of[j]];
    return link_degrees(k, coordinates, k->ends[j][1]) -
           link_degrees(k, coordinates, k->ends[j][0]);
}

int places_row(const mechanism *k, const joint_places *at, double *row) {
    const int joints = k->model->linkage.joint_count;
    for (int j = 0; j < joints; j++) {
        row[2 * j] = creal(at->places[j]);
        row[2 * j + 1] = cimag(at->places[j]);
        if (k->slider_of[j] >= 0)
            row[2 * joints + k->slider_of[j]] = carg(at->directions[j]) * 180 / M_PI;
    }
    return 2 * joints + k->slider_count;
}

double places_distance(const mechanism *k, const joint_places *one, const joint_places *other) {
    double sum = 0;
    for (int j = 0; j < k->model->linkage.joint_count; j++)
        sum += pow(cabs(one->places[j] - other->places[j]), 2);
    return sqrt(sum);
}
