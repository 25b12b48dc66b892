#include "runtime/synth/constraints.h"

#include "compiler/linkage/symmetry.h"
#include "runtime/kernels/linkage/tolerances.h"
#include "runtime/synth/boundary.h"
#include "runtime/synth/columns.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

enum { MOST_REGIONS = 256, MOST_NUMBERS = 2048 };

#define REFUSE(a, c, format, ...) \
    arena_fail(a, LOCKSTEP_BAD_INPUT, "%.500s: " format, (c)->label, __VA_ARGS__)

static const char *default_label(arena *a, const lockstep_constraint *c, int index) {
    switch (c->rule) {
    case LOCKSTEP_MIN_LINK: return arena_format(a, "links of at least %g", c->limit);
    case LOCKSTEP_MAX_LINK: return arena_format(a, "links of at most %g", c->limit);
    case LOCKSTEP_MAX_LINK_RATIO: return arena_format(a, "a link ratio of at most %g", c->limit);
    case LOCKSTEP_FULL_TURN: return "a driver that turns fully";
    case LOCKSTEP_MIN_TRANSMISSION:
        return arena_format(a, "a transmission angle of at least %g", c->limit);
    case LOCKSTEP_LINK_WIDTH: return arena_format(a, "links that are %g wide", c->limit);
    case LOCKSTEP_OUTLINE: return "the outline";
    case LOCKSTEP_DRIVER:
        return arena_format(a, "a driver at %s", c->joints ? c->joints : "no joint");
    default: return arena_format(a, "constraint %d", index + 1);
    }
}

/* That rule is the last of a job's, and takes up none of their room. */
static bool is_first_release(const lockstep_synthesis *request) {
    const int count = request->constraint_count;
    return count > 0 && count <= MOST_CONSTRAINTS + 1 && request->constraints &&
           (int)request->constraints[count - 1].rule == RULE_FIRST_RELEASE;
}

const lockstep_constraint *constraints_of(arena *a, const model *m,
                                          const lockstep_synthesis *request, int *count) {
    const int given = request->constraint_count - is_first_release(request);
    const int required = m->linkage.requirement_count;
    const bool shorthand = request->min_transmission != 0;
    if (given < 0 || given > MOST_CONSTRAINTS - shorthand - required ||
        (given > 0 && !request->constraints))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "a job has from 0 to %d constraints%s", MOST_CONSTRAINTS,
                   required ? ", and the linkage's requirements count among them" : "");
    *count = given + shorthand + required;
    lockstep_constraint *all = NEW(a, lockstep_constraint, *count);
    for (int i = 0; i < given + shorthand; i++) {
        all[i] = i < given ? request->constraints[i]
                           : (lockstep_constraint){.rule = LOCKSTEP_MIN_TRANSMISSION,
                                                   .limit = request->min_transmission};
        all[i].label = all[i].label ? all[i].label : default_label(a, &all[i], i);
        if ((unsigned)all[i].rule > LOCKSTEP_DRIVER)
            REFUSE(a, &all[i], "there is no rule %d", (int)all[i].rule);
    }
    for (int i = 0; i < required; i++)
        all[given + shorthand + i] = (lockstep_constraint){
            .rule = (lockstep_rule)RULE_REQUIREMENT, .label = m->linkage.requirements[i].name};
    return all;
}

static void check_limit(arena *a, const lockstep_constraint *c) {
    if (c->rule == LOCKSTEP_LINK_WIDTH && !(c->limit >= 0 && c->limit < REGION_LARGEST))
        REFUSE(a, c, "%s", "a link's width is a number from 0 to 1e100");
    if (c->rule == LOCKSTEP_MIN_TRANSMISSION && !(c->limit >= 0 && c->limit <= 90))
        REFUSE(a, c, "%s", "a transmission angle lies between 0 and 90 degrees");
    if (c->rule == LOCKSTEP_MAX_LINK_RATIO && !(c->limit >= 1 && isfinite(c->limit)))
        REFUSE(a, c, "%s", "the ratio of the longest link to the shortest is at least 1");
    if ((c->rule == LOCKSTEP_MIN_LINK || c->rule == LOCKSTEP_MAX_LINK) &&
        !(c->limit > 0 && isfinite(c->limit)))
        REFUSE(a, c, "%s", "a link's length is a number above 0");
}

/* ---- Regions ---- */

static void check_region(arena *a, const lockstep_constraint *c, const lockstep_region *r) {
    if (r->shape == LOCKSTEP_BOX && r->count != 4)
        REFUSE(a, c, "a box takes 4 numbers, the x and y of two opposite corners, and not %d",
               r->count);
    if (r->shape == LOCKSTEP_CIRCLE && r->count != 3)
        REFUSE(a, c, "a circle takes 3 numbers, its x, y and radius, and not %d", r->count);
    if (r->shape == LOCKSTEP_POLYGON && (r->count < 6 || r->count % 2 || r->count > MOST_NUMBERS))
        REFUSE(a, c, "a polygon takes the x and y of 3 to %d corners, and not %d numbers",
               MOST_NUMBERS / 2, r->count);
    if ((unsigned)r->shape > LOCKSTEP_POLYGON || !r->numbers)
        REFUSE(a, c, "%s", "a region is a box, a circle or a polygon, with its numbers");
    for (int i = 0; i < r->count; i++)
        if (!(fabs(r->numbers[i]) < REGION_LARGEST))
            REFUSE(a, c, "%s", "a region's numbers must be finite, and below 1e100");
}

/* Returns the longer side of its bounding box. */
static double add_region(arena *a, constraint_table *to, const lockstep_constraint *c,
                         const lockstep_region *r) {
    check_region(a, c, r);
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int i = 0; i < r->count; i++) {
        low[i % 2] = fmin(low[i % 2], r->numbers[i]);
        high[i % 2] = fmax(high[i % 2], r->numbers[i]);
    }
    const bool round = r->shape == LOCKSTEP_CIRCLE;
    if (round ? r->numbers[2] <= 0 : low[0] == high[0] || low[1] == high[1])
        REFUSE(a, c, "the region has no area%s",
               r->shape == LOCKSTEP_BOX ? "; a box is X0,Y0,X1,Y1" : "");
    const double box[4] = {low[0], low[1], high[0], high[1]};
    *APPEND(a, to->regions, to->region_count) =
        (packed_region){r->shape, to->number_count, r->count};
    for (int i = 0; i < r->count; i++)
        *APPEND(a, to->numbers, to->number_count) =
            r->shape == LOCKSTEP_BOX ? box[i] : r->numbers[i];
    return round ? 2 * r->numbers[2] : fmax(high[0] - low[0], high[1] - low[1]);
}

static packed_constraint pack_constraint(arena *a, constraint_table *to,
                                         const lockstep_constraint *c) {
    check_limit(a, c);
    packed_constraint r = {.kind = c->rule, .limit = c->limit, .weight = 1};
    if (c->rule != LOCKSTEP_INSIDE && c->rule != LOCKSTEP_OUTSIDE && c->rule != LOCKSTEP_OUTLINE) {
        const bool has_limit =
            c->rule != LOCKSTEP_FULL_TURN && c->rule <= LOCKSTEP_MIN_TRANSMISSION;
        r.weight = has_limit ? 1 / fmax(c->limit, CONSTRAINT_LEAST_SCALE) : 1;
        return r;
    }
    if (c->region_count < 1 || c->region_count > MOST_REGIONS || !c->regions)
        REFUSE(a, c, "it takes from 1 to %d regions", MOST_REGIONS);
    r.swept = c->swept && c->rule != LOCKSTEP_OUTLINE;
    r.whole = r.swept && !c->joints && !to->first_release;
    r.first = to->region_count;
    r.count = c->region_count;
    double size = CONSTRAINT_LEAST_SCALE;
    for (int i = 0; i < c->region_count; i++)
        size = fmax(size, add_region(a, to, c, &c->regions[i]));
    r.weight = 1 / size;
    if (r.whole)
        boundary_add(a, to, &r);
    return r;
}

/* ---- Bodies ---- */

/* A slider's point rides on its block, which is the later of its two links. */
static packed_body link_body(const mechanism *k, int link, double radius) {
    const model_linkage *block = &k->model->linkage;
    packed_body b = {.turn = k->turn_of[link], .radius = radius};
    for (int j = 0; j < block->joint_count; j++) {
        const bool guides = k->slider_of[j] >= 0 && k->ends[j][0] == link;
        *(guides ? &b.slots : &b.points) |= (uint64_t)(k->holders[j] >> link & 1) << j;
    }
    b.anchor = __builtin_ctzll(b.points ? b.points : b.slots);
    b.anchor_slider = b.points ? -1 : k->slider_of[b.anchor];
    b.points |= (uint64_t)(link == k->task_link) << block->joint_count;
    return b;
}

/* A circle is its centre with a radius, and a box is given its four corners. */
static packed_body outline_shape(arena *a, constraint_table *table, packed_body b,
                                 packed_region region) {
    b.points = b.slots = 0;
    b.first = region.first;
    b.count = region.shape == REGION_CIRCLE ? 2 : region.count;
    b.radius = region.shape == REGION_CIRCLE ? table->numbers[region.first + 2] : 0;
    if (region.shape != REGION_BOX)
        return b;
    static const int order[] = {0, 1, 2, 1, 2, 3, 0, 3};
    b.first = table->number_count;
    b.count = LENGTH(order);
    for (size_t i = 0; i < LENGTH(order); i++) {
        const double number = table->numbers[region.first + order[i]];
        *APPEND(a, table->numbers, table->number_count) = number;
    }
    return b;
}

/* A link is left out if its points settle every constraint, as they do in a convex envelope. */
static void add_bodies(arena *a, constraint_table *table, const mechanism *k) {
    const model_linkage *block = &k->model->linkage;
    const packed_constraint *all = table->constraints;
    bool whole = false;
    for (int i = 0; i < table->count; i++)
        whole |= all[i].whole;
    for (int j = 0; j < block->joint_count; j++)
        table->sliders |= (uint64_t)joint_slides(block, j) << j;
    for (int link = 1; whole && link < block->link_count; link++) {
        const packed_body b = link_body(k, link, table->link_radius);
        table->has_slots |= b.slots != 0;
        if (b.slots || table->corner_count > 0)
            *APPEND(a, table->bodies, table->body_count) = b;
    }
    for (int i = 0; whole && i < table->count; i++)
        for (int n = 0; all[i].kind == RULE_OUTLINE && n < all[i].count; n++) {
            const packed_body b = outline_shape(a, table, link_body(k, k->task_link, 0),
                                                table->regions[all[i].first + n]);
            *APPEND(a, table->bodies, table->body_count) = b;
        }
}

/* ---- Joints and their names ---- */

static int driver_of(arena *a, const model_linkage *block, const lockstep_constraint *c) {
    text names = {.arena = a};
    for (int d = 0; d < block->driver_count; d++) {
        const char *name = block->joints[block->drivers[d]].name;
        if (c->joints && strcmp(c->joints, name) == 0)
            return d;
        text_print(&names, "%s%s", d ? ", " : "", name);
    }
    REFUSE(a, c, "there is no driver '%s'; the linkage's 'drivers' are %s",
           c->joints ? c->joints : "", names.data ? names.data : "none");
}

/* The joints that some moving link holds. */
static uint64_t linked_joints(const mechanism *k) {
    uint64_t joints = 0;
    for (int j = 0; j < k->model->linkage.joint_count; j++)
        joints |= (uint64_t)(k->holders[j] != 1) << j;
    return joints;
}

/* The set of joints that a constraint applies to, with the task's point after the last. */
static uint64_t points_of(arena *a, const mechanism *k, const lockstep_constraint *c,
                          const packed_constraint *r) {
    const model_linkage *block = &k->model->linkage;
    const uint64_t all = (1ULL << block->joint_count) - 1, ground = linkage_ground_joints(k);
    if (c->rule != LOCKSTEP_INSIDE && c->rule != LOCKSTEP_OUTSIDE)
        return c->rule == LOCKSTEP_DRIVER ? 1ULL << block->drivers[r->which] : 0;
    if (!c->joints)
        return (r->whole ? linked_joints(k) : all) | (all + 1);
    text names = {.arena = a};
    for (int j = 0; j < block->joint_count; j++) {
        if (strcmp(c->joints, block->joints[j].name) == 0)
            return 1ULL << j;
        text_print(&names, "%s%s", j ? ", " : "", block->joints[j].name);
    }
    if (strcmp(c->joints, "ground") != 0 && strcmp(c->joints, "moving") != 0)
        REFUSE(a, c, "there is no joint '%s'; the linkage has %s", c->joints, names.data);
    return c->joints[0] == 'g' ? ground : all & ~ground;
}

static void apply_labelling(joint_labelling *n, const model_linkage *block, const uint64_t *points,
                            int count) {
    memset(n->drivers, NO_DRIVER, sizeof n->drivers);
    for (int own = 0; own < block->driver_count; own++)
        for (int named = 0; named < block->driver_count; named++)
            if (n->joints[block->drivers[named]] == block->drivers[own])
                n->drivers[own] = (uint8_t)named;
    for (int i = 0; i < count; i++) {
        n->points[i] = points[i] & 1ULL << block->joint_count;
        for (int j = 0; j < block->joint_count; j++)
            n->points[i] |= (points[i] >> j & 1) << n->joints[j];
    }
}

/* It is chance which crank of a symmetric linkage a root calls by which name, so constraints on
 * named joints are tried under each labelling. Those that no constraint tells from the first are
 * left out, unless `all` are wanted. */
static void label_joints(arena *a, constraint_table *table, const mechanism *k,
                         const uint64_t *points, bool all) {
    joint_permutation *group = NEW(a, joint_permutation, LINKAGE_MAX_PERMUTATIONS);
    const int count = linkage_permutations(a, group, k);
    joint_labelling *labellings = NEW(a, joint_labelling, count);
    for (int n = 0; n < count; n++) {
        joint_labelling *next = &labellings[table->labelling_count];
        memcpy(next->joints, group[n], sizeof next->joints);
        apply_labelling(next, &k->model->linkage, points, table->count);
        table->labelling_count +=
            n == 0 || all || memcmp(next->points, labellings[0].points, sizeof next->points) != 0;
    }
    table->labellings = labellings;
}

constraint_table constraint_table_create(arena *a, const mechanism *k,
                                         const lockstep_synthesis *request) {
    constraint_table table = {.first_swept = -1, .first_release = is_first_release(request)};
    const model_linkage *block = &k->model->linkage;
    const lockstep_constraint *constraints = constraints_of(a, k->model, request, &table.count);
    packed_constraint *packed = NEW(a, packed_constraint, table.count);
    uint64_t points[MOST_CONSTRAINTS] = {0};
    for (int i = 0; i < table.count; i++) {
        const lockstep_constraint *c = &constraints[i];
        packed[i] = pack_constraint(a, &table, c);
        packed[i].which = c->rule == LOCKSTEP_DRIVER ? driver_of(a, block, c)
                                                     : i - (table.count - block->requirement_count);
        points[i] = points_of(a, k, c, &packed[i]);
        if (c->rule == LOCKSTEP_OUTLINE && k->task_link < 0)
            REFUSE(a, c, "%s",
                   "an outline moves with the link that carries the task, and none does");
        table.link_radius = c->rule == LOCKSTEP_LINK_WIDTH ? c->limit / 2 : table.link_radius;
        table.has_swept |= packed[i].swept && !table.first_release;
        const bool turns = packed[i].kind == RULE_FULL_TURN;
        table.whole_turn |= turns;
        /* Between two sliders, a crank without dead points may still run a link off to infinity. */
        if (table.first_swept < 0 && (packed[i].swept || (turns && k->slider_count > 1)))
            table.first_swept = i;
        table.sweep_breaks |= (uint32_t)(packed[i].swept || table.first_swept == i) << i;
    }
    table.constraints = packed;
    add_bodies(a, &table, k);
    /* A requirement, or a measure that ranks, may tell any two labellings apart. */
    label_joints(a, &table, k, points,
                 block->requirement_count > 0 || (int)request->ranking >= LOCKSTEP_RANK_LEAST);
    return table;
}

constraint_table constraint_table_of_regions(arena *a, const lockstep_constraint *constraints,
                                             int count) {
    packed_constraint *packed = NEW(a, packed_constraint, count);
    constraint_table table = {.constraints = packed, .count = count, .first_swept = -1};
    for (int i = 0; i < count; i++) {
        const lockstep_constraint *c = &constraints[i];
        packed[i] = pack_constraint(a, &table, c);
        table.link_radius = c->rule == LOCKSTEP_LINK_WIDTH ? c->limit / 2 : table.link_radius;
        table.has_swept |= packed[i].swept;
        table.whole_turn |= c->rule == LOCKSTEP_FULL_TURN;
    }
    for (int i = 0; i < count; i++)
        for (int n = 0; packed[i].kind == RULE_OUTLINE && n < packed[i].count; n++) {
            const packed_body b =
                outline_shape(a, &table, (packed_body){0}, table.regions[packed[i].first + n]);
            *APPEND(a, table.bodies, table.body_count) = b;
        }
    return table;
}

constraint_table constraint_table_upload(stream *s, constraint_table table) {
    if (table.labellings)
        table.labellings = DEVICE_COPY(s, table.labellings, table.labelling_count);
    table.constraints = table.count ? DEVICE_COPY(s, table.constraints, table.count) : NULL;
    if (table.region_count) {
        table.regions = DEVICE_COPY(s, table.regions, table.region_count);
        table.numbers = DEVICE_COPY(s, table.numbers, table.number_count);
    }
    table.pieces = table.piece_count ? DEVICE_COPY(s, table.pieces, table.piece_count) : NULL;
    table.corners = table.corner_count ? DEVICE_COPY(s, table.corners, table.corner_count) : NULL;
    table.bodies = table.body_count ? DEVICE_COPY(s, table.bodies, table.body_count) : NULL;
    return table;
}
