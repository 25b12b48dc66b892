/* A topology as the tables that the kernel reads. Links are placed group by group, as a spanning
 * tree, and each takes the next coordinate that it needs. */
#include "runtime/analyze/chain.h"
#include "runtime/design/contender.h"

#include <string.h>

typedef struct layout_draft {
    contender *contender;
    const mechanism *mechanism;
    link_set placed;
    int links, loops, coordinates;
    int numbers[LINKAGE_MAX_LINKS];     /* of the mechanism's links, in the layout */
    int terms[LINKAGE_MAX_COORDINATES]; /* of its turns, plus 1; 0 until it is placed */
} layout_draft;

static int term_of(layout_draft *d, int link) {
    const int turn = d->mechanism->turn_of[link];
    if (turn < 0)
        return 2 * d->mechanism->loop_count + 1;
    if (!d->terms[turn])
        d->terms[turn] = ++d->coordinates;
    return d->terms[turn] - 1;
}

/* Fills in the pair between a link that is in place and the newest. Gives the signs with which the
 * newest link's shift follows by way of it. */
static void add_pair(layout_draft *d, int index, int joint, int from, int link,
                     signed char *signs) {
    const mechanism *k = d->mechanism;
    fit_layout *layout = &d->contender->layout;
    const int slider = k->slider_of[joint];
    const bool backwards = slider >= 0 && k->ends[joint][0] == link;
    const int first = term_of(d, backwards ? link : from),
              second = term_of(d, backwards ? from : link);
    layout->pairs[index] = (fit_pair){joint, first, second, slider + 1};
    memcpy(signs, layout->link_signs[d->numbers[from]], FIT_MOST_PAIRS);
    signs[index] = backwards ? -1 : 1;
    if (slider < 0)
        return;
    layout->travel_coordinates[slider] = d->coordinates++;
    layout->slider_dimensions[slider] = joint;
    layout->guide_links[slider] = d->numbers[k->ends[joint][0]];
}

static void place_link(layout_draft *d, int link) {
    const mechanism *k = d->mechanism;
    const model_link *body = &k->model->linkage.links[link];
    fit_layout *layout = &d->contender->layout;
    const int own = d->numbers[link] = d->links;
    for (int i = 0; i < body->joint_count; i++) {
        const int joint = body->joints[i];
        if (!(k->holders[joint] & d->placed))
            continue;
        const int from = __builtin_ctz(k->holders[joint] & d->placed);
        if (d->links == own) {
            d->contender->links[d->links++] = link;
            layout->parents[own] = d->numbers[from];
            add_pair(d, own - 1, joint, from, link, layout->link_signs[own]);
            layout->turn_terms[own] = term_of(d, link);
            continue;
        }
        signed char *signs = layout->loop_signs[d->loops];
        add_pair(d, 2 * k->loop_count + 1 + d->loops++, joint, from, link, signs);
        for (int p = 0; p < FIT_MOST_PAIRS; p++)
            signs[p] = (signed char)(signs[p] - layout->link_signs[own][p]);
    }
    d->placed |= (link_set)(d->links > own) << link;
}

/* A slider's point is put at a pin of its block, or failing that at the traced point or any pin. */
static int place_of(const contender *c, int joint) {
    const mechanism *k = c->mechanism;
    int place = contender_slides(c, joint) ? -1 : joint;
    for (int j = 0; j < c->dimensions && place < 0; j++)
        place = !contender_slides(c, j) && k->holders[j] >> k->ends[joint][1] & 1 ? j : -1;
    for (int j = c->dimensions - 1; j >= 0 && place < 0; j--)
        place = contender_slides(c, j) ? -1 : c->point >= 0 ? c->point : j;
    return place;
}

static bool describe_joints(const layout_draft *d) {
    contender *c = d->contender;
    const mechanism *k = c->mechanism;
    fit_layout *layout = &c->layout;
    for (int j = 0; j < c->dimensions; j++) {
        if (place_of(c, j) < 0)
            return false;
        layout->carriers[j] = d->numbers[point_holder(k, j)];
        layout->places[j] = place_of(c, j);
        for (int l = 0; l < d->links; l++)
            layout->points_of[l] |= (uint32_t)holds_point(k, c->links[l], j) << j;
        for (int i = 0; i < j; i++) {
            if (!linkage_adjacent_pins(k, i, j))
                continue;
            if (layout->bar_count == FIT_MOST_BARS)
                return false;
            layout->bars[layout->bar_count][0] = i;
            layout->bars[layout->bar_count++][1] = j;
        }
    }
    return true;
}

bool contender_lay_out(arena *a, contender *c, bool output_slides) {
    const mechanism *k = c->mechanism;
    fit_layout *layout = &c->layout;
    link_set groups[LINKAGE_MAX_LINKS];
    int locked[LINKAGE_MAX_COORDINATES];
    const int count = linkage_groups(a, k, 0, groups, locked);
    layout_draft d = {c, k, .placed = 1, .links = 1};
    layout->turn_terms[0] = term_of(&d, 0);
    place_link(&d, k->ends[driver_joint(k)][1]);
    c->structure.sliders = k->slider_count;
    for (int i = 0; i < count; i++) {
        const int before = d.loops;
        while (groups[i] & ~d.placed)
            for (int l = 1; l < LINKAGE_MAX_LINKS; l++)
                if ((groups[i] & ~d.placed) >> l & 1)
                    place_link(&d, l);
        if (d.coordinates != 2 * d.loops + 1)
            return false;
        if (d.loops > before)
            c->structure.loops[c->structure.groups++] = d.loops - before;
    }
    layout->point = c->point;
    layout->output_link = d.numbers[c->output];
    layout->output_coordinate = k->turn_of[c->output] < 0 ? -1 : term_of(&d, c->output);
    layout->output_slider = -1;
    for (int j = 0; output_slides && j < c->dimensions; j++)
        if (contender_slides(c, j) && k->holders[j] == (1U << c->output | 1)) {
            layout->output_slider = k->slider_of[j];
            layout->output_coordinate = layout->travel_coordinates[k->slider_of[j]];
        }
    return describe_joints(&d);
}
