/* The automorphisms of a topology, found by trying each link as the image of each in turn. */
#include "compiler/topology/topology.h"

typedef struct relabelling_search {
    arena *arena;
    const topology *topology;
    relabelling trial, *found;
    int count;
} relabelling_search;

static bool is_marked_link(const model_linkage *block, int link) {
    return link == 0 || block->links[link].carries_task || block->links[link].column >= 0;
}

static bool is_marked_joint(const topology *t, int joint) {
    const mechanism *k = t->links;
    bool marked = k->ends[joint][1] < 0 || (k->slider_of[joint] >= 0 &&
                                            t->column_of[k->turn_count + k->slider_of[joint]] >= 0);
    for (int axis = 0; axis < AXES; axis++)
        marked |= dimension_known(&t->dimensions[joint][axis]);
    return marked;
}

/* The joint that the trial takes this one to, or -1. A slider's guide goes to a guide. */
static int image_of(const relabelling_search *s, int joint) {
    const mechanism *k = s->topology->links;
    const bool slides = k->slider_of[joint] >= 0;
    link_set holders = 0;
    for (int l = 0; l < k->model->linkage.link_count; l++)
        holders |= (k->holders[joint] >> l & 1) << s->trial.links[l];
    if (is_marked_joint(s->topology, joint))
        return holders == k->holders[joint] ? joint : -1;
    for (int j = 0; j < k->model->linkage.joint_count; j++)
        if (k->holders[j] == holders && (k->slider_of[j] >= 0) == slides &&
            !is_marked_joint(s->topology, j) &&
            (!slides || k->ends[j][0] == s->trial.links[k->ends[joint][0]]))
            return j;
    return -1;
}

/* Chooses the images of the links from this one on. */
static void extend(relabelling_search *s, int link, link_set used) {
    const model_linkage *block = &s->topology->model->linkage;
    const link_set chosen = (1U << link) - 1;
    bool moves = false;
    for (int j = 0; j < block->joint_count; j++) {
        if (s->topology->links->holders[j] & ~chosen)
            continue;
        s->trial.joints[j] = image_of(s, j);
        if (s->trial.joints[j] < 0)
            return;
        moves |= s->trial.joints[j] != j;
    }
    if (link == block->link_count && moves)
        *APPEND(s->arena, s->found, s->count) = s->trial;
    for (int image = 0; link < block->link_count && image < block->link_count; image++) {
        const bool marked = is_marked_link(block, link) || is_marked_link(block, image);
        if (used >> image & 1 || (marked && image != link) ||
            block->links[image].joint_count != block->links[link].joint_count)
            continue;
        s->trial.links[link] = image;
        extend(s, link + 1, used | 1U << image);
    }
}

const relabelling *topology_relabellings(arena *a, const topology *t, int *count) {
    relabelling_search s = {.arena = a, .topology = t};
    extend(&s, 0, 0);
    *count = s.count;
    return s.found;
}
