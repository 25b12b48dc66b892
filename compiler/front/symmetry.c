/* The statements about the unknowns as a whole: symmetry, cognate and group. */
#include "compiler/front/lowering.h"

enum { MAX_SYMMETRIES = 1000 };

static int unknown_index(lowering *l, const syntax *at, node n) {
    const vertex *v = &l->graph->nodes[n];
    if (v->op != OP_INPUT || v->bank != BANK_UNKNOWN)
        lower_fail(l, at, "expected unknowns here, as in (a, b)");
    return v->index;
}

static void set_image(lowering *l, const syntax *at, node *images, node from, node to) {
    int index = unknown_index(l, at, from);
    if (images[index] != NODE_NONE)
        lower_fail(l, at, "'%s' is mapped twice", l->model->unknowns[index].name);
    images[index] = to;
    lower_require_rational(l, at, to, "a symmetry");
}

static void set_images(lowering *l, const syntax *at, node *images, quantity from, quantity to) {
    for (int i = 0; i < from.length; i++) {
        const unknown_angle *angle = lower_angle(l, quantity_at(from, i));
        if (!angle) {
            set_image(l, at, images, quantity_at(from, i), quantity_at(to, i));
            continue;
        }
        const cosine_sine image = lower_as_angle(l, at, quantity_at(to, i), angle);
        set_image(l, at, images, angle->turned.cosine, image.cosine);
        set_image(l, at, images, angle->turned.sine, image.sine);
    }
}

static void add_map(lowering *l, const syntax *s, void *images) {
    quantity from = lower_expression(l, s->first), to = lower_expression(l, s->last);
    if (from.length != to.length)
        lower_fail(l, s, "the two sides have %d and %d entries", from.length, to.length);
    set_images(l, s->first, images, from, to);
    if (s->kind == SYNTAX_SWAP)
        set_images(l, s->last, images, to, from);
}

/* An unknown whose image is NODE_NONE maps to itself. There is room for unknowns that are declared
 * later. */
void lower_symmetry(lowering *l, const syntax *s) {
    model *m = l->model;
    if (m->symmetry_count == MAX_SYMMETRIES)
        lower_fail(l, s, "there are more than the limit of %d symmetries", MAX_SYMMETRIES);
    node *images = NEW(lower_kept(l), node, MODEL_MAX_UNKNOWNS);
    for (int i = 0; i < MODEL_MAX_UNKNOWNS; i++)
        images[i] = NODE_NONE;
    SYNTAX_CHILDREN (map, s)
        lower_each(l, map, add_map, images);
    for (int i = 0; i < m->unknown_count; i++) {
        int twin = m->unknowns[i].conjugate;
        if (twin >= 0 && images[i] != NODE_NONE && images[twin] == NODE_NONE)
            images[twin] = lower_conjugate(l, s, images[i]);
    }
    *APPEND(lower_kept(l), m->symmetries, m->symmetry_count) = (model_symmetry){
        .images = images, .cognate = s->kind == SYNTAX_COGNATE, .place = lower_place(l, s)};
}

void lower_group(lowering *l, const syntax *s) {
    model *m = l->model;
    int group = 0;
    for (int i = 0; i < m->unknown_count; i++)
        if (m->unknowns[i].group >= group)
            group = m->unknowns[i].group + 1;
    quantity members = lower_items(l, s->first);
    for (int i = 0; i < members.length; i++) {
        const unknown_angle *angle = lower_angle(l, members.items[i]);
        model_unknown *u =
            &m->unknowns[unknown_index(l, s, angle ? angle->turned.cosine : members.items[i])];
        if (u->group >= 0)
            lower_fail(l, s, "'%s' is in a group already", u->name);
        u->group = group;
        if (angle)
            u[1].group = group;
    }
}
