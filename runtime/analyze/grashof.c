#include "runtime/analyze/grashof.h"

#include "runtime/synth/circuit.h"

#include <math.h>

/* The lengths round the loop, from the ground by way of the driver if that is one of its pins.
 * Returns false unless there are four links with two pins each. */
static bool find_sides(const mechanism *k, const joint_places *at, double sides[4]) {
    const model_linkage *block = &k->model->linkage;
    if (block->link_count != 4 || k->slider_count || k->loop_count != 1)
        return false;
    int pins[4][2] = {0}, counts[4] = {0};
    for (int j = 0; j < block->joint_count; j++)
        for (int end = 0; end < 2 && k->ends[j][1] >= 0; end++) {
            const int link = k->ends[j][end];
            if (counts[link] == 2 || __builtin_popcount(k->holders[j]) > 2)
                return false;
            pins[link][counts[link]++] = j;
        }
    if (counts[0] + counts[1] + counts[2] + counts[3] != 8)
        return false;
    for (int i = 0, link = 0, pin = pins[0][pins[0][1] == driver_joint(k)]; i < 4; i++) {
        sides[i] = cabs(at->places[pins[link][0]] - at->places[pins[link][1]]);
        link = k->ends[pin][k->ends[pin][0] == link];
        pin = pins[link][pins[link][0] == pin];
    }
    return true;
}

grashof_class grashof_classify(const mechanism *k, const joint_places *at) {
    static const char *const by_shortest[] = {"double-crank", "crank-rocker", "double-rocker",
                                              "rocker-crank"};
    double s[4];
    if (!find_sides(k, at, s))
        return (grashof_class){0};
    int shortest = 0, longest = 0;
    for (int i = 1; i < 4; i++) {
        shortest = s[i] < s[shortest] ? i : shortest;
        longest = s[i] > s[longest] ? i : longest;
    }
    grashof_class g = {.extremes = s[shortest] + s[longest]};
    g.middles = s[0] + s[1] + s[2] + s[3] - g.extremes;
    const double slack = places_slack(cabs(at->places[0]), s[longest]) * s[longest];
    g.changes = fabs(g.extremes - g.middles) <= slack;
    if (!g.changes)
        g.name = g.extremes < g.middles ? by_shortest[shortest] : "triple-rocker";
    else if (fabs(s[0] - s[2]) <= slack && fabs(s[1] - s[3]) <= slack)
        g.name = "parallelogram";
    else if (fabs(s[0] - s[1]) + fabs(s[2] - s[3]) <= slack ||
             fabs(s[1] - s[2]) + fabs(s[3] - s[0]) <= slack)
        g.name = "kite";
    else
        g.name = "change-point";
    return g;
}
