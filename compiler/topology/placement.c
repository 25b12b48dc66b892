/* The ground and the task's link have known places. A link that has one placed pin, and whose turn
 * is known, places its other pins. A link with two placed pins needs no turn: it only asks that
 * they keep their distance. A joint that is reached twice closes a loop.
 *
 * Where that comes to a halt, a turn or a slider's shift must be an unknown. Every choice of those
 * is tried, from the fewest up. */
#include "compiler/topology/placement.h"

#include <string.h>

typedef struct placer {
    arena *arena;
    const topology *topology;
    const mechanism *links;
    const topology_names *names;
    placement result;
    const char *places[LINKAGE_MAX_JOINTS];
    link_set met[LINKAGE_MAX_JOINTS]; /* the links that have had their say about each joint */
    int quotients; /* links whose turn is a quotient that others use, which raises the degree */
} placer;

/* ---- Expressions ---- */

static const char *at_position(const placer *p, const char *name) {
    return arena_format(p->arena, "%s[%s]", name, p->names->index);
}

const char *placement_move(arena *a, const topology *t, const placement *p, int link,
                           const char *z) {
    const placed_link *l = &p->links[link];
    const int turn = t->links->turn_of[link];
    if (link == 0)
        return z;
    if (strcmp(z, l->base ? l->base : "0") == 0)
        return l->anchor;
    const char *arm = l->base ? arena_format(a, "(%s - %s)", z, l->base) : z;
    return turn < 0 ? arena_format(a, "%s + %s", l->anchor, arm)
                    : arena_format(a, "%s + %s*%s", l->anchor, p->turns[turn], arm);
}

static const char *move(const placer *p, int link, const char *z) {
    return placement_move(p->arena, p->topology, &p->result, link, z);
}

static bool is_turned(const placer *p, int link) {
    return p->links->turn_of[link] < 0 || p->result.turns[p->links->turn_of[link]];
}

/* Places a pin, or closes a loop at it. */
static void reach_pin(placer *p, int link, int pin, const char *place) {
    p->met[pin] |= 1U << link;
    if (p->places[pin]) {
        text_print(&p->result.body, "  planar equation %s = %s;\n", p->places[pin], place);
    } else if (link == 0) {
        p->places[pin] = place;
    } else {
        p->places[pin] = at_position(p, p->names->moved[pin]);
        text_print(&p->result.body, "  let %s = %s;\n", p->places[pin], place);
    }
}

/* The first pin of a link that it has not met, and that is placed or not; or -1. */
static int next_pin(const placer *p, int link, bool placed) {
    const model_link *body = &p->topology->model->linkage.links[link];
    for (int i = 0; i < body->joint_count; i++) {
        const int j = body->joints[i];
        if (joint_is_pin(p->topology, j) && !(p->met[j] >> link & 1) && !p->places[j] == !placed)
            return j;
    }
    return -1;
}

/* ---- Steps, each of which returns whether it was taken ---- */

static bool follow_turn(placer *p, int link) {
    placed_link *l = &p->result.links[link];
    const int held = next_pin(p, link, true);
    if (!is_turned(p, link) || (!l->anchor && held < 0))
        return false;
    const int pin = held >= 0 ? held : next_pin(p, link, false);
    if (!l->anchor) {
        *l = (placed_link){p->places[pin], p->names->first[pin]};
        p->met[pin] |= 1U << link;
    } else if (pin >= 0) {
        reach_pin(p, link, pin, move(p, link, p->names->first[pin]));
    }
    return pin >= 0;
}

static bool follow_slider(placer *p, int joint) {
    const mechanism *k = p->links;
    const int guide = k->ends[joint][0], block = k->ends[joint][1], turn = k->turn_of[guide];
    const int travel = k->turn_count + k->slider_of[joint];
    const bool carried = p->topology->column_of[travel] >= 0,
               free = p->result.variables >> travel & 1;
    placed_link *links = p->result.links;
    const bool closes = links[guide].anchor && links[block].anchor;
    if (p->met[joint] || !is_turned(p, guide) || (!links[guide].anchor && !links[block].anchor) ||
        (!closes && !carried && !free) || (closes && free))
        return false;
    p->met[joint] = k->holders[joint];
    const int from = links[block].anchor ? block : guide;
    const char *direction = p->names->first[joint], *shift = at_position(p, p->names->moved[joint]);
    const char *z = links[from].base ? links[from].base : "0";
    text *body = &p->result.body;
    if (carried)
        text_print(body, "  let %s = %s*%s;\n", shift, at_position(p, p->names->coordinate[travel]),
                   direction);
    const char *turned =
        turn < 0 ? shift : arena_format(p->arena, "%s*%s", p->result.turns[turn], shift);
    if (!closes)
        links[from == block ? guide : block] = (placed_link){
            arena_format(p->arena, "%s %c %s", move(p, from, z), from == block ? '-' : '+', turned),
            links[from].base};
    else if (carried)
        text_print(body, "  planar equation %s = %s + %s;\n", move(p, block, z), move(p, guide, z),
                   turned);
    else
        text_print(body, "  let %s = (%s - (%s))%s;\n", shift, move(p, block, z), move(p, guide, z),
                   turn < 0 ? "" : arena_format(p->arena, " * %s'", p->result.turns[turn]));
    if (!carried)
        text_print(body, "  equation %s = %s%s * %s';\n", shift, direction,
                   slider_is_signed(p->topology, joint) ? "^2" : "", shift);
    return true;
}

static bool is_wholly_unknown(const placer *p, int pin) {
    const joint_dimension *d = p->topology->dimensions[pin];
    return !dimension_known(&d[AXIS_X]) && !dimension_known(&d[AXIS_Y]);
}

/* A further pin keeps its place relative to the two. If it is unknown, that shape is the unknown.
 */
static void carry_pin(placer *p, int link, shaped_pin s) {
    arena *a = p->arena;
    const char *const *first = p->names->first, *const *now = p->places;
    const char *arm = arena_format(a, "(%s - %s)", first[s.pin], first[s.from]);
    const char *span = arena_format(a, "(%s - %s)", first[s.to], first[s.from]);
    const char *moved_span = arena_format(a, "(%s - %s)", now[s.to], now[s.from]);
    if (now[s.pin]) {
        p->met[s.pin] |= 1U << link;
        text_print(&p->result.body, "  planar equation (%s - %s)*%s = %s*%s;\n", now[s.pin],
                   now[s.from], span, arm, moved_span);
        return;
    }
    const bool shaped = is_wholly_unknown(p, s.pin);
    if (shaped)
        p->result.shaped[p->result.shaped_count++] = s;
    p->quotients += shaped ? 1 : 2;
    const char *shape = shaped ? p->names->shape[s.pin] : arena_format(a, "%s/%s", arm, span);
    reach_pin(p, link, s.pin, arena_format(a, "%s + %s*%s", now[s.from], shape, moved_span));
}

/* With `leaf`, only for a link that has no pin left to place. */
static bool span_pins(placer *p, int link, bool leaf) {
    const int from = next_pin(p, link, true), turn = p->links->turn_of[link];
    if (is_turned(p, link) || from < 0 || (leaf && next_pin(p, link, false) >= 0))
        return false;
    p->met[from] ^= 1U << link;
    const int to = next_pin(p, link, true);
    p->met[to < 0 ? from : to] ^= 1U << link;
    if (to < 0)
        return false;
    const char *const *first = p->names->first, *const *now = p->places;
    text_print(&p->result.body, "  equation norm(%s - %s) = norm(%s - %s);\n", now[to], now[from],
               first[to], first[from]);
    p->result.links[link] = (placed_link){now[from], first[from]};
    p->result.turns[turn] =
        arena_format(p->arena, "((%s - %s)/(%s - %s))", now[to], now[from], first[to], first[from]);
    for (int l = 0; l < p->topology->model->linkage.link_count; l++)
        p->quotients += l != link && p->links->turn_of[l] == turn ? 2 : 0;
    for (int placed = 0; placed <= 1; placed++)
        for (int pin; (pin = next_pin(p, link, placed)) >= 0;)
            carry_pin(p, link, (shaped_pin){pin, from, to});
    return true;
}

static bool take_step(placer *p) {
    const model_linkage *block = &p->topology->model->linkage;
    for (int l = 0; l < block->link_count; l++)
        if (p->result.links[l].anchor && follow_turn(p, l))
            return true;
    for (int l = 0; l < block->link_count; l++)
        if (follow_turn(p, l))
            return true;
    for (int j = 0; j < block->joint_count; j++)
        if (p->links->slider_of[j] >= 0 && follow_slider(p, j))
            return true;
    for (int i = 0; i < 2 * block->link_count; i++)
        if (span_pins(p, i % block->link_count, i < block->link_count))
            return true;
    return false;
}

/* ---- The search ---- */

static uint32_t carried_coordinates(const topology *t) {
    const mechanism *k = t->links;
    uint32_t set = 0;
    for (int c = 0; c < k->coordinate_count; c++)
        set |= (uint32_t)(t->column_of[c] >= 0 || (t->has_point && c == k->turn_of[k->task_link]))
               << c;
    return set;
}

/* Returns whether these unknowns are enough. */
static bool place_all(placer *p, uint32_t variables) {
    const topology *t = p->topology;
    const mechanism *k = p->links;
    p->result = (placement){variables, .body.arena = p->arena, .links[0].anchor = "0"};
    for (int c = 0; c < k->turn_count; c++)
        if ((variables | carried_coordinates(t)) >> c & 1)
            p->result.turns[c] = at_position(p, p->names->coordinate[c]);
    if (t->has_point)
        p->result.links[k->task_link].anchor = at_position(p, p->names->point);
    while (take_step(p))
        continue;
    for (int j = 0; j < t->model->linkage.joint_count; j++)
        if (k->ends[j][1] >= 0 && p->met[j] != k->holders[j])
            return false;
    return true;
}

placement placement_best(arena *a, const topology *t, const topology_names *names) {
    const uint32_t open = ((1U << t->links->coordinate_count) - 1) & ~carried_coordinates(t);
    const placer blank = {.arena = a, .topology = t, .links = t->links, .names = names};
    placer best = {0};
    for (int count = 0; !best.arena; count++)
        for (uint32_t set = 0; set <= open; set++) {
            placer trial = blank;
            if (!(set & ~open) && __builtin_popcount(set) == count && place_all(&trial, set) &&
                (!best.arena || trial.quotients < best.quotients))
                best = trial;
        }
    return best.result;
}
