/* Finds a smaller topology within one that has two links more. Either the new links carry the
 * output, and one of them hangs on the old output, or they drive the old driver. */
#include "runtime/analyze/chain.h"
#include "runtime/design/seeds.h"

typedef struct link_matching {
    const contender *child, *parent;
    bool same_driver;
    int images[FIT_MOST_LINKS]; /* the child's link for each of the parent's */
    link_set used;
    dyad_growth *growth;
} link_matching;

static int joint_between(const contender *c, int first, int second) {
    for (int j = 0; j < c->dimensions; j++)
        if (c->mechanism->holders[j] >> first & c->mechanism->holders[j] >> second & 1)
            return j;
    return -1;
}

static int driven_link(const contender *c) {
    return c->mechanism->ends[driver_joint(c->mechanism)][1];
}

/* Whether the newest link has the joints to the earlier ones that its image has. */
static bool agrees(const link_matching *m, int link) {
    const int image = m->images[link];
    if ((link == 0) != (image == 0) ||
        (image == driven_link(m->child)) != (m->same_driver && link == driven_link(m->parent)) ||
        (image == m->child->output) != (!m->same_driver && link == m->parent->output))
        return false;
    for (int l = 0; l < link; l++) {
        const int own = joint_between(m->parent, l, link),
                  other = joint_between(m->child, m->images[l], image);
        if ((own < 0) != (other < 0) ||
            (own >= 0 && contender_slides(m->parent, own) != contender_slides(m->child, other)))
            return false;
    }
    return true;
}

static bool finish(const link_matching *m) {
    const contender *child = m->child, *parent = m->parent;
    const int output = m->images[parent->output], driven = m->images[driven_link(parent)];
    dyad_growth *g = m->growth;
    g->carrier = m->same_driver ? joint_between(child, output, child->output) : -1;
    /* A function's output is on the ground, so the dyad's other link is between the two. */
    for (int l = 1; m->same_driver && child->point < 0 && l < child->described.links; l++)
        g->carrier =
            m->used >> l & 1 || l == child->output ? g->carrier : joint_between(child, output, l);
    if (m->same_driver ? g->carrier < 0 || driven != driven_link(child) : output != child->output)
        return false;
    for (int j = 0; j < child->dimensions; j++)
        g->joints[j] = j == child->point ? parent->point : -1;
    for (int j = 0; j < parent->dimensions; j++) {
        const int *ends = parent->mechanism->ends[j];
        if (j != parent->point)
            g->joints[joint_between(child, m->images[ends[0]], m->images[ends[1]])] = j;
    }
    return true;
}

static bool extend(link_matching *m, int link) {
    if (link == m->parent->described.links)
        return finish(m);
    for (int image = 0; image < m->child->described.links; image++) {
        m->images[link] = image;
        if (m->used >> image & 1 || !agrees(m, link))
            continue;
        m->used ^= 1U << image;
        const bool found = extend(m, link + 1);
        m->used ^= 1U << image;
        if (found)
            return true;
    }
    return false;
}

bool growth_find(dyad_growth *g, const contender *child, const contender *parent) {
    if (child->described.links != parent->described.links + 2 ||
        child->described.sliders < parent->described.sliders)
        return false;
    link_matching m = {child, parent, .same_driver = true, .growth = g};
    if (extend(&m, 0))
        return true;
    m.same_driver = false;
    return child->driver_slides == parent->driver_slides && extend(&m, 0);
}
