/* Each plate, pin and block is a convex core with a radius. Two of them are clear over a step of
 * the motion if one direction separates them at both of its ends, by more than their corners can
 * stray from straight lines on the way. */
#include "runtime/export/collisions.h"

#include "runtime/kernels/linkage/tracer_constants.h"

/* The tracer accepts a step only if the cofactors, which give its tangent, change by less than this
 * share. So it bounds the radians by which a step bends. */
#define MOST_BEND (1.1 * CURVE_COFACTOR_CHANGE)

typedef struct moving_body {
    int link; /* that it moves with */
    int part; /* or -1 for a pin */
    obstacle_kind kind;
    int obstacle;
    link_set holders;
    contour core; /* at the first position */
    double radius;
    plane_point *places; /* [samples][core.count] */
} moving_body;

typedef struct swept_bodies {
    arena *arena;
    const part_set *set;
    const design_view *view;
    int last, count;
    moving_body *bodies;
    double *strays; /* [last]: how far a corner may be off its chord in each step */
} swept_bodies;

int layer_owner(const part_set *set, int link) {
    const int slider = set->parts[link].slider;
    return slider < 0 ? link : joint_link(set->view->linkage, slider, 0);
}

/* ---- Bodies ---- */

static link_set joint_holders(const part_set *set, int joint) {
    link_set holders = 0;
    for (int nth = 0, link; (link = joint_link(set->view->linkage, joint, nth)) >= 0; nth++)
        holders |= (link_set)1 << layer_owner(set, link);
    return holders;
}

static void add_body(swept_bodies *w, moving_body b) {
    b.places = NEW(w->arena, plane_point, (size_t)(w->last + 1) * b.core.count);
    for (int i = 0; i <= w->last; i++) {
        const link_pose pose = view_link_pose(w->view, b.link, i);
        for (int c = 0; c < b.core.count; c++)
            b.places[(size_t)i * b.core.count + c] = pose_carry(pose, b.core.points[c]);
    }
    *APPEND(w->arena, w->bodies, w->count) = b;
}

static void add_part(swept_bodies *w, int index) {
    const flat_part *p = &w->set->parts[index];
    const contour core = {p->core.count, NEW(w->arena, plane_point, p->core.count)};
    for (int c = 0; c < core.count; c++)
        core.points[c] = part_place(p, p->core.points[c]);
    const bool plate = p->slider < 0;
    add_body(w, (moving_body){.link = p->link,
                              .part = index,
                              .kind = plate ? OBSTACLE_LINK : OBSTACLE_BLOCK,
                              .obstacle = plate ? p->link : p->slider,
                              .holders =
                                  plate ? (link_set)1 << p->link : joint_holders(w->set, p->slider),
                              .core = core,
                              .radius = p->radius});
}

/* A driver's shaft goes to its motor, which is under the ground, or else over the top layer. */
static void add_pin(swept_bodies *w, int joint) {
    const plane_point place = view_place(w->view, 0, joint);
    const int link = joint_link(w->view->linkage, joint, 0);
    const bool drives = joint == w->view->driver;
    add_body(w, (moving_body){.link = link,
                              .part = -1,
                              .kind = drives ? OBSTACLE_SHAFT : OBSTACLE_PIN,
                              .obstacle = joint,
                              .holders = joint_holders(w->set, joint) |
                                         (drives && link > 0 ? ABOVE_ALL : 0),
                              .core = {1, COPY(w->arena, &place, 1)},
                              .radius = w->set->hole / 2});
}

/* ---- Between the samples ---- */

static double diameter(contour c) {
    double most = 0;
    for (int i = 0; i < c.count; i++)
        for (int j = 0; j < i; j++)
            most = fmax(most, cabs(c.points[i] - c.points[j]));
    return most;
}

/* A step's length as the tracer measures it, or more: in the links' radians, and in sizes of the
 * linkage for the sliders' travels. */
static double step_length(const design_view *v, int step, double size) {
    const linkage_view *s = v->linkage;
    double length = 0;
    for (int link = 1; link < s->link_count; link++)
        length = hypot(length, carg(view_link_pose(v, link, step + 1).turn *
                                    conj(view_link_pose(v, link, step).turn)));
    for (int j = 0; j < s->joint_count; j++)
        if (joint_is_slider(s, j))
            length = hypot(length, (view_slide(v, step + 1, j) - view_slide(v, step, j)) / size);
    return length;
}

/* A corner is a sum of arms, one in each link from the ground to it, and of sliders' travels. With
 * `lever` the norm of all those, its second derivative along a step of length h is at most
 * lever (bend / h + 1), or + 3 where a guide turns as its block slides. It strays by h^2 / 8 times
 * that. */
static void bound_strays(swept_bodies *w) {
    const design_view *v = w->view;
    const linkage_view *s = v->linkage;
    double size = 0; /* the tracer's unit of travel: see design_size */
    for (int j = 1; j < s->joint_count; j++) {
        const plane_point span = view_place(v, 0, j) - view_place(v, 0, 0);
        size = fmax(size, fabs(creal(span)) + fabs(cimag(span)));
    }
    size = size > 0 ? size : 1;
    double lever = 0;
    for (int i = 1; i < w->set->count; i++) {
        const flat_part *p = &w->set->parts[i];
        const double slide = p->slider < 0 ? 0 : size + fabs(w->set->shifts[p->slider]);
        lever = hypot(lever, diameter(p->core) + slide);
    }
    w->strays = NEW(w->arena, double, w->last);
    for (int i = 0; i < w->last; i++) {
        const double h = step_length(v, i, size);
        w->strays[i] = lever * h * (MOST_BEND + 3 * h) / 8;
    }
}

/* ---- Pairs ---- */

static contour body_at(const moving_body *b, int sample) {
    return (contour){b->core.count, b->places + (size_t)sample * b->core.count};
}

/* The least separation along a direction at the two ends of a step. */
static double step_separation(const moving_body *a, const moving_body *b, int step,
                              plane_point along) {
    return fmin(shape_separation(body_at(a, step), body_at(b, step), along),
                shape_separation(body_at(a, step + 1), body_at(b, step + 1), along));
}

/* Whether the two may meet. If so, it fills in where, and whether that is certain. */
static bool may_meet(const swept_bodies *w, const moving_body *a, const moving_body *b,
                     collision *c) {
    const double needed = a->radius + b->radius;
    bool suspected = false;
    plane_point along = 1;
    for (int i = 0; i <= w->last; i++) {
        const double margin = i < w->last ? 2 * w->strays[i] : 0;
        /* The last direction usually serves again, and costs far less than a new one. */
        if (i < w->last && step_separation(a, b, i, along) > needed + margin)
            continue;
        along = shape_direction_between(body_at(a, i), body_at(b, i));
        c->certain = shape_separation(body_at(a, i), body_at(b, i), along) <= needed;
        const bool open = i < w->last && !(step_separation(a, b, i, along) > needed + margin);
        if (c->certain || (open && !suspected))
            c->input = w->view->motion->input[i];
        if (c->certain)
            return true;
        suspected |= open;
    }
    return suspected;
}

/* The link that must keep out of the way of `b` if `a` meets it, or -1 if the pair needs no test.
 * Pins and blocks lie within the outlines of their links, so their meetings follow from those of
 * the plates, unless two blocks have one guide. The ground has its layer to itself. */
static int link_at_risk(const swept_bodies *w, const moving_body *a, const moving_body *b) {
    if (a->kind == OBSTACLE_BLOCK && b->kind == OBSTACLE_BLOCK && a < b) {
        const int guide = joint_link(w->view->linkage, a->obstacle, 0);
        return guide == joint_link(w->view->linkage, b->obstacle, 0) ? guide : -1;
    }
    if (a->kind != OBSTACLE_LINK || a->link == 0 || a->holders & b->holders || b->holders == 1)
        return -1;
    return b->kind != OBSTACLE_LINK || a < b ? a->link : -1;
}

collision_list collisions_find(arena *a, const part_set *set, const design_view *v, int last) {
    swept_bodies w = {.arena = arena_child(a), .set = set, .view = v, .last = last};
    for (int i = 0; i < set->count; i++)
        add_part(&w, i);
    for (int j = 0; j < v->linkage->joint_count; j++)
        if (joint_is_pin(v->linkage, j))
            add_pin(&w, j);
    bound_strays(&w);
    collision_list found = {0};
    for (const moving_body *one = w.bodies; one < w.bodies + w.count; one++)
        for (const moving_body *other = w.bodies; other < w.bodies + w.count; other++) {
            collision c = {.link = link_at_risk(&w, one, other),
                           .holders = other->holders,
                           .part = one->part,
                           .kind = other->kind,
                           .obstacle = other->obstacle};
            if (c.link >= 0 && may_meet(&w, one, other, &c))
                *APPEND(a, found.items, found.count) = c;
        }
    arena_free(w.arena);
    return found;
}
