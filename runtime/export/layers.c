/* The stack is built from the ground up. Whether some links may form its next layer depends only on
 * the set of links below, and not on their order. So a breadth-first search over those sets finds
 * the fewest layers, or shows that there is no order. */
#include "runtime/export/layers.h"

#include "support/notes.h"
#include "support/text.h"

/* Where a collision that is not certain decides the answer, the motion is sampled again so many
 * times as finely, so many times over. What is then open is reported as such. */
enum { FINER = 8, REFINEMENTS = 2 };

/* ---- The search ---- */

/* A pin or a link is in a layer if one of its holders is there or below, and not all are below. */
static bool is_clear(collision_list list, link_set below, link_set layer) {
    for (const collision *c = list.items; c < list.items + list.count; c++)
        if (layer >> c->link & 1 && c->holders & (below | layer) && c->holders & ~below)
            return false;
    return true;
}

/* Returns the fewest layers, or 0 if there is no order. With `layers` NULL it asks only whether
 * there is one, which is quicker: splitting a layer never spoils an order, so links go singly. */
static int stack_links(arena *a, const part_set *set, collision_list list, int *layers) {
    const int links = set->view->linkage->link_count;
    link_set all = 0;
    for (int link = 0; link < links; link++)
        all |= (link_set)1 << layer_owner(set, link);
    arena *scratch = arena_child(a);
    link_set *queue = NEW(scratch, link_set, all + 1), *before = NEW(scratch, link_set, all + 1);
    int *height = NEW(scratch, int, all + 1), queued = 0;
    if (is_clear(list, 0, 1))
        height[queue[queued++] = 1] = 1;
    for (int next = 0; next < queued && !height[all]; next++) {
        const link_set below = queue[next];
        link_set free = 0;
        for (link_set one = 2; one <= all; one *= 2)
            free |= one & all & ~below && is_clear(list, below, one) ? one : 0;
        /* Every subset of those, in ascending order. */
        for (link_set layer = -free & free; layer; layer = (layer - free) & free) {
            const bool wanted = !height[below | layer] && (layers || !(layer & (layer - 1)));
            if (wanted && is_clear(list, below, layer)) {
                height[below | layer] = height[below] + 1;
                before[queue[queued++] = below | layer] = below;
            }
        }
    }
    const int count = height[all];
    for (link_set placed = all; layers && count && placed; placed = before[placed])
        for (int link = 0; link < links; link++)
            if (placed >> layer_owner(set, link) & 1)
                layers[link] = height[placed] - 1;
    arena_free(scratch);
    return count;
}

static bool is_certain(const collision *c) {
    return c->certain;
}

static bool is_between_links(const collision *c) {
    return c->kind == OBSTACLE_LINK;
}

static collision_list only(arena *a, collision_list list, bool (*keeps)(const collision *)) {
    collision_list kept = {0, NEW(a, collision, list.count)};
    for (int i = 0; i < list.count; i++)
        if (keeps(&list.items[i]))
            kept.items[kept.count++] = list.items[i];
    return kept;
}

/* Drops each collision without which there is still no order. */
static collision_list essential(arena *a, const part_set *set, collision_list list) {
    for (int i = list.count - 1; i >= 0; i--) {
        const collision tried = list.items[i];
        list.items[i] = list.items[--list.count];
        if (stack_links(a, set, list, NULL)) {
            list.items[list.count++] = list.items[i];
            list.items[i] = tried;
        }
    }
    return list;
}

/* ---- The verdict ---- */

/* Whether the tracer, which stops at a change point, followed the sweep to its end. */
static bool sweep_is_whole(const design_view *v) {
    bool whole = v->stroke_end < v->motion->samples - 1;
    for (int p = 0; p < v->linkage->positions; p++)
        whole = whole && view_reaches(v, p);
    return whole || v->motion->closed;
}

/* An order must avoid every collision that is not ruled out, and only certain ones show that there
 * is none, or none with fewer layers. Returns whether finer samples would change nothing. */
static bool judge(layered_design *d, const design_view *v) {
    arena *a = d->set->view->arena;
    const collision_list all =
        collisions_find(a, d->set, v, d->whole_turn ? v->motion->samples - 1 : v->stroke_end);
    const collision_list certain = only(a, all, is_certain);
    const int least = stack_links(a, d->set, certain, d->layers);
    d->count = stack_links(a, d->set, all, d->layers);
    d->causes = (collision_list){0};
    d->found = !least                          ? LOCKSTEP_ANSWER_NO
               : d->count && sweep_is_whole(v) ? LOCKSTEP_ANSWER_YES
                                               : LOCKSTEP_ANSWER_UNDECIDED;
    d->fewest = d->found == LOCKSTEP_ANSWER_YES && d->count == least;
    const bool settled = d->count == least;
    if (!d->count) {
        d->count = stack_links(a, d->set, only(a, all, is_between_links), d->layers);
        d->causes = essential(a, d->set, least ? all : certain);
    }
    return settled;
}

const layered_design *layered_design_of(const design_view *v) {
    if (*v->layered)
        return *v->layered;
    const design_view *made = view_to_scale(v);
    layered_design *d = NEW(v->arena, layered_design, 1);
    d->set = parts_create(made);
    d->whole_turn =
        settings_rule(v->linkage->settings, LOCKSTEP_FULL_TURN) && view_turns_fully(made);
    arena *scratch = arena_child(v->arena);
    const design_view *sampled = made;
    for (int round = 0; !judge(d, sampled) && round < REFINEMENTS; round++)
        sampled = view_resample(scratch, sampled, FINER);
    arena_free(scratch);
    return *v->layered = *made->layered = d;
}

/* ---- Words ---- */

const char *obstacle_kind_name(obstacle_kind kind) {
    return (const char *[]){"link", "pin", "shaft", "block"}[kind];
}

const char *obstacle_name(const part_set *set, const collision *c) {
    return c->kind == OBSTACLE_LINK ? set->parts[c->obstacle].name
                                    : joint_name(set->view->linkage, c->obstacle);
}

const char *collision_text(arena *a, const part_set *set, const collision *c) {
    return arena_format(a, "%s %s the %s %s", set->parts[c->part].name,
                        c->certain ? "hits" : "may hit", obstacle_kind_name(c->kind),
                        obstacle_name(set, c));
}

void layers_check(const layered_design *d, const lockstep_listener *listener) {
    if (d->found == LOCKSTEP_ANSWER_YES)
        return;
    arena *a = d->set->view->arena;
    text causes = {.arena = a};
    for (int i = 0; i < d->causes.count; i++)
        text_print(&causes, "%s%s at input %.4g", i ? "; " : "",
                   collision_text(a, d->set, &d->causes.items[i]), d->causes.items[i].input + 0.0);
    listener_tell(listener, true, "%s clear over the %s, with links %g wide and pins of %g: %s",
                  d->found == LOCKSTEP_ANSWER_NO
                      ? "no order of layers keeps the parts"
                      : "it is undecided whether an order of layers keeps the parts",
                  d->whole_turn ? "whole turn" : "stroke", d->set->width, d->set->hole,
                  d->causes.count ? causes.data : "the motion could not be followed to its end");
}
