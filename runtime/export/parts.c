#include "runtime/export/parts.h"

#include "support/notes.h"

/* A slider's block is as wide as a link, and this many times as long. */
#define BLOCK_LENGTH 2.0

/* The link widths that a slot keeps from the centre of a hole. It is more than a half, so that the
 * block also misses the end of another link that turns on that pin. */
#define SLOT_DISTANCE 0.6
/* Round sizes can make a hole just touch another, or the outline, and a solid that is pinched to a
 * line there is not closed. So holes are cut this much wider than they are drawn. */
#define HOLE_OVERCUT (1 + 1e-6)

/* ---- Holes and sizes ---- */

static void add_hole(arena *a, flat_part *p, int joint, plane_point place) {
    *APPEND(a, p->holes, p->hole_count) = (part_hole){joint, part_own(p, place)};
}

/* A task's point that is at a pin shares the pin's hole. */
static void add_holes(const design_view *v, flat_part *p) {
    const model_link *l = &v->linkage->links[p->link];
    bool traces = view_holds_tracer(v, p->link);
    for (int i = 0; i < l->joint_count; i++) {
        if (!joint_is_pin(v->linkage, l->joints[i]))
            continue;
        const plane_point place = view_place(v, 0, l->joints[i]);
        add_hole(v->arena, p, l->joints[i], place);
        traces = traces && !view_coincide(v, place, view_tracer(v, 0));
    }
    if (traces)
        add_hole(v->arena, p, TASK_HOLE, view_tracer(v, 0));
}

/* The least distance between two holes of one part. */
static double closest_holes(const part_set *set) {
    double closest = INFINITY;
    for (const flat_part *p = set->parts; p < set->parts + set->count; p++)
        for (int i = 0; i < p->hole_count; i++)
            for (int before = 0; before < i; before++)
                if (!view_coincide(set->view, p->holes[i].centre, p->holes[before].centre))
                    closest = fmin(closest, cabs(p->holes[i].centre - p->holes[before].centre));
    return closest;
}

/* The largest of 1, 2 and 5 times a power of ten that is at most `size`. */
static double round_size(double size) {
    const double decade = pow(10, floor(log10(size)));
    return decade * (size >= 5 * decade ? 5 : size >= 2 * decade ? 2 : 1);
}

static void choose_sizes(part_set *set) {
    const design_view *v = set->view;
    const export_settings *s = v->linkage->settings;
    const lockstep_constraint *asked = settings_rule(s, LOCKSTEP_LINK_WIDTH);
    const double width = s->width > 0 ? s->width : asked ? asked->limit * v->scale : 0;
    const double roomy = width > 0 ? width / 2 : box_size(v->near) / 40;
    set->hole = s->hole > 0 ? s->hole : round_size(fmin(closest_holes(set) / 4, roomy));
    set->width = width > 0 ? width : 3 * set->hole;
    set->thickness = s->thickness > 0 ? s->thickness : round_size(set->width / 3);
}

/* ---- Sliders ---- */

static bool is_guide(const design_view *v, int link, int joint) {
    return joint_link(v->linkage, joint, 0) == link;
}

/* A slider fixes only a direction, so its block may be anywhere along it. This is the least shift
 * that keeps the slot at its distance from each of the guide's holes. */
static double clear_shift(const part_set *set, int joint) {
    const design_view *v = set->view;
    const flat_part *guide = &set->parts[joint_link(v->linkage, joint, 0)];
    const plane_point along = view_direction(v, 0, joint);
    plane_point ends[2];
    view_travel(v, joint, ends);
    /* Each hole on the slot's line rules out an interval. Those that chain to 0 are gathered. */
    const double reach = (BLOCK_LENGTH / 2 + SLOT_DISTANCE) * set->width;
    const double aside = (0.5 + SLOT_DISTANCE) * set->width;
    double back = 0, forth = 0;
    for (int pass = 0; pass < guide->hole_count; pass++)
        for (int i = 0; i < guide->hole_count; i++) {
            const plane_point centre = part_place(guide, guide->holes[i].centre);
            const plane_point from_start = (centre - ends[0]) * conj(along);
            const double low = creal((centre - ends[1]) * conj(along)) - reach;
            const double high = creal(from_start) + reach;
            if (fabs(cimag(from_start)) < aside && low < forth && high > back) {
                back = fmin(back, low);
                forth = fmax(forth, high);
            }
        }
    return forth <= -back ? forth : back;
}

/* A slider's slot, or its block, in the frame of a part. */
static part_rectangle slider_rectangle(const part_set *set, const flat_part *p, int joint,
                                       bool slot) {
    const design_view *v = set->view;
    plane_point ends[2] = {view_place(v, 0, joint), view_place(v, 0, joint)};
    if (slot)
        view_travel(v, joint, ends);
    const plane_point along = view_direction(v, 0, joint) * conj(p->along);
    const plane_point half = along * set->width / 2;
    for (int end = 0; end < 2; end++)
        ends[end] = part_own(p, ends[end]) + set->shifts[joint] * along;
    return (part_rectangle){
        joint,
        {ends[0] - (BLOCK_LENGTH + I) * half, ends[1] + (BLOCK_LENGTH - I) * half,
         ends[1] + (BLOCK_LENGTH + I) * half, ends[0] - (BLOCK_LENGTH - I) * half}};
}

/* The slider of a link that is nothing but a block with a pin through it; or -1. */
static int bare_block(const part_set *set, int link) {
    const design_view *v = set->view;
    const model_link *l = &v->linkage->links[link];
    int slider = -1;
    for (int i = 0; i < l->joint_count; i++) {
        if (!joint_is_slider(v->linkage, l->joints[i]))
            continue;
        if (slider >= 0 || is_guide(v, link, l->joints[i]))
            return -1;
        slider = l->joints[i];
    }
    const bool bare =
        slider >= 0 && set->shifts[slider] == 0 && view_neighbour(v, link, slider) < 0;
    return bare && !view_holds_tracer(v, link) ? slider : -1;
}

static void shape_block(const part_set *set, flat_part *p, int slider) {
    const part_rectangle block = slider_rectangle(set, p, slider, false);
    p->slider = slider;
    p->outline = p->core = (contour){4, COPY(set->view->arena, block.corners, 4)};
}

/* ---- Parts ---- */

/* Its x axis is along the link's slider, or else its longest span between joints. */
static flat_part frame_part(const design_view *v, int link) {
    const model_link *l = &v->linkage->links[link];
    plane_point along = 0;
    for (int i = 0; i < l->joint_count; i++) {
        if (joint_is_slider(v->linkage, l->joints[i])) {
            along = view_direction(v, 0, l->joints[i]);
            break;
        }
        for (int before = 0; before < i; before++) {
            const plane_point span =
                view_place(v, 0, l->joints[i]) - view_place(v, 0, l->joints[before]);
            along = cabs(span) > cabs(along) ? span : along;
        }
    }
    return (flat_part){.name = v->linkage->link_names[link],
                       .link = link,
                       .slider = -1,
                       .origin = view_place(v, 0, l->joints[0]),
                       .along = along == 0 ? 1 : along / cabs(along)};
}

static void shape_plate(const part_set *set, flat_part *p) {
    const design_view *v = set->view;
    const model_link *l = &v->linkage->links[p->link];
    arena *a = v->arena;
    contour held = {0, NEW(a, plane_point, 4 * l->joint_count + 1)};
    for (int i = 0; i < l->joint_count; i++) {
        const int joint = l->joints[i];
        if (!joint_is_slider(v->linkage, joint)) {
            held.points[held.count++] = part_own(p, view_place(v, 0, joint));
            continue;
        }
        const bool guides = is_guide(v, p->link, joint);
        const part_rectangle r = slider_rectangle(set, p, joint, guides);
        *(guides ? APPEND(a, p->slots, p->slot_count) : APPEND(a, p->seats, p->seat_count)) = r;
        for (int corner = 0; corner < 4; corner++)
            held.points[held.count++] = r.corners[corner];
    }
    if (view_holds_tracer(v, p->link))
        held.points[held.count++] = part_own(p, view_tracer(v, 0));
    p->radius = set->width / 2;
    p->core = shape_hull(a, v->linkage->settings->geos, held, 0);
    p->outline = shape_hull(a, v->linkage->settings->geos, held, p->radius);
}

static void add_fixed_block(part_set *set, int link, int slider) {
    const design_view *v = set->view;
    flat_part *p = &set->parts[set->count++];
    *p = (flat_part){.name = arena_format(v->arena, "block %s", joint_name(v->linkage, slider)),
                     .link = link,
                     .origin = view_place(v, 0, slider),
                     .along = view_direction(v, 0, slider)};
    shape_block(set, p, slider);
}

const part_set *parts_create(const design_view *v) {
    const linkage_view *s = v->linkage;
    part_set *set = NEW(v->arena, part_set, 1);
    *set = (part_set){.view = v,
                      .count = s->link_count,
                      .parts = NEW(v->arena, flat_part, s->link_count + s->joint_count),
                      .shifts = NEW(v->arena, double, s->joint_count)};
    for (int link = 0; link < s->link_count; link++) {
        set->parts[link] = frame_part(v, link);
        add_holes(v, &set->parts[link]);
    }
    choose_sizes(set);
    for (int j = 0; j < s->joint_count; j++)
        if (joint_is_slider(s, j))
            set->shifts[j] = clear_shift(set, j);
    for (int link = 0; link < s->link_count; link++) {
        flat_part *p = &set->parts[link];
        const int slider = bare_block(set, link);
        if (slider >= 0)
            shape_block(set, p, slider);
        else
            shape_plate(set, p);
        for (int i = 0; i < p->seat_count; i++)
            add_fixed_block(set, link, p->seats[i].joint);
    }
    return set;
}

/* ---- Cutting ---- */

cut_shape part_cut(arena *a, const part_set *set, const flat_part *p, bool triangulate) {
    const geos_library *geos = set->view->linkage->settings->geos;
    contour *openings = NEW(a, contour, p->hole_count + p->slot_count);
    for (int i = 0; i < p->hole_count; i++)
        openings[i] =
            shape_hull(a, geos, (contour){1, &p->holes[i].centre}, HOLE_OVERCUT * set->hole / 2);
    for (int i = 0; i < p->slot_count; i++)
        openings[p->hole_count + i] = (contour){4, p->slots[i].corners};
    return shape_cut(a, geos, p->outline, openings, p->hole_count + p->slot_count, triangulate);
}

static const char *hole_name(const part_set *set, const part_hole *h) {
    return h->joint == TASK_HOLE ? "the task's point" : joint_name(set->view->linkage, h->joint);
}

/* The distance from a point in a part to its outline. */
static double depth_in(const flat_part *p, plane_point inside) {
    double depth = INFINITY;
    for (int i = 0; i < p->core.count; i++) {
        plane_point edge[2] = {p->core.points[i], p->core.points[(i + 1) % p->core.count]};
        depth = fmin(depth, shape_gap((contour){2, edge}, (contour){1, &inside}));
    }
    return p->radius + fmax(depth, 0);
}

static void check_hole(const part_set *set, const flat_part *p, part_hole *h,
                       const lockstep_listener *listener) {
    for (const part_hole *other = p->holes; other < h; other++)
        if (cabs(h->centre - other->centre) <= set->hole)
            listener_tell(listener, true,
                          "part %s cannot be cut: its holes at %s and %s run into each other, "
                          "being %.4g apart and of diameter %g",
                          p->name, hole_name(set, other), hole_name(set, h),
                          cabs(h->centre - other->centre), set->hole);
    for (int i = 0; i < p->slot_count; i++)
        if (shape_gap((contour){4, p->slots[i].corners}, (contour){1, &h->centre}) <= set->hole / 2)
            listener_tell(listener, true,
                          "part %s cannot be cut: its hole at %s runs into the slot of %s", p->name,
                          hole_name(set, h), joint_name(set->view->linkage, p->slots[i].joint));
    if (depth_in(p, h->centre) <= set->hole / 2)
        listener_tell(listener, true,
                      "part %s cannot be cut: its hole at %s runs into its outline, being of "
                      "diameter %g in a link %g wide",
                      p->name, hole_name(set, h), set->hole, set->width);
}

static void check_part(arena *a, const part_set *set, const flat_part *p,
                       const lockstep_listener *listener) {
    const linkage_view *s = set->view->linkage;
    for (int i = 0; i < p->hole_count; i++)
        check_hole(set, p, &p->holes[i], listener);
    for (int i = 0; i < p->slot_count; i++)
        for (int j = 0; j < i; j++)
            if (shape_gap((contour){4, p->slots[i].corners}, (contour){4, p->slots[j].corners}) <=
                0)
                listener_tell(listener, true,
                              "the slots of %s and %s run into each other in part %s, and do not "
                              "guide their blocks there",
                              joint_name(s, p->slots[j].joint), joint_name(s, p->slots[i].joint),
                              p->name);
    const int pieces = part_cut(a, set, p, false).piece_count;
    if (pieces == 0)
        listener_tell(listener, true, "part %s cannot be cut: its holes leave nothing of it",
                      p->name);
    if (pieces > 1)
        listener_tell(listener, true, "part %s cannot be cut: it falls into %d pieces", p->name,
                      pieces);
}

void parts_check(const part_set *set, const lockstep_listener *listener) {
    arena *scratch = arena_child(set->view->arena);
    for (int i = 0; i < set->count; i++)
        check_part(scratch, set, &set->parts[i], listener);
    arena_free(scratch);
}
