#include "runtime/synth/constraints.h"

#include "compiler/linkage/symmetry.h"
#include "runtime/kernels/linkage/tolerances.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

enum { MOST_REGIONS = 256, MOST_NUMBERS = 2048 };

static const char *default_label(arena *a, const lockstep_constraint *c, int index) {
    switch (c->rule) {
    case LOCKSTEP_MIN_LINK: return arena_format(a, "links of at least %g", c->limit);
    case LOCKSTEP_MAX_LINK: return arena_format(a, "links of at most %g", c->limit);
    case LOCKSTEP_MAX_LINK_RATIO: return arena_format(a, "a link ratio of at most %g", c->limit);
    case LOCKSTEP_FULL_TURN: return "a driver that turns fully";
    case LOCKSTEP_MIN_TRANSMISSION:
        return arena_format(a, "a transmission angle of at least %g", c->limit);
    default: return arena_format(a, "constraint %d", index + 1);
    }
}

const lockstep_constraint *constraints_of(arena *a, const lockstep_synthesis *request, int *count) {
    const int given = request->constraint_count;
    const bool shorthand = request->min_transmission != 0;
    if (given < 0 || given > MOST_CONSTRAINTS - shorthand || (given > 0 && !request->constraints))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "a job has from 0 to %d constraints", MOST_CONSTRAINTS);
    *count = given + shorthand;
    lockstep_constraint *all = NEW(a, lockstep_constraint, *count);
    for (int i = 0; i < *count; i++) {
        all[i] = i < given ? request->constraints[i]
                           : (lockstep_constraint){.rule = LOCKSTEP_MIN_TRANSMISSION,
                                                   .limit = request->min_transmission};
        all[i].label = all[i].label ? all[i].label : default_label(a, &all[i], i);
    }
    return all;
}

#define REFUSE(a, c, format, ...) \
    arena_fail(a, LOCKSTEP_BAD_INPUT, "%.500s: " format, (c)->label, __VA_ARGS__)

static void check_limit(arena *a, const lockstep_constraint *c) {
    if ((unsigned)c->rule > LOCKSTEP_MIN_TRANSMISSION)
        REFUSE(a, c, "there is no rule %d", (int)c->rule);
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
    if (c->rule != LOCKSTEP_INSIDE && c->rule != LOCKSTEP_OUTSIDE) {
        r.weight = c->rule == LOCKSTEP_FULL_TURN ? 1 : 1 / fmax(c->limit, CONSTRAINT_LEAST_SCALE);
        return r;
    }
    if (c->region_count < 1 || c->region_count > MOST_REGIONS || !c->regions)
        REFUSE(a, c, "it takes from 1 to %d regions", MOST_REGIONS);
    r.swept = c->swept;
    r.first = to->region_count;
    r.count = c->region_count;
    double size = CONSTRAINT_LEAST_SCALE;
    for (int i = 0; i < c->region_count; i++)
        size = fmax(size, add_region(a, to, c, &c->regions[i]));
    r.weight = 1 / size;
    return r;
}

/* ---- Joints and their names ---- */

/* The set of joints that a constraint applies to, with the task's point after the last. */
static uint64_t points_of(arena *a, const mechanism *k, const lockstep_constraint *c) {
    const model_linkage *block = &k->model->linkage;
    const uint64_t all = (1ULL << block->joint_count) - 1, ground = linkage_ground_joints(k);
    if (c->rule != LOCKSTEP_INSIDE && c->rule != LOCKSTEP_OUTSIDE)
        return 0;
    if (!c->joints)
        return 2 * all + 1;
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
 * left out. */
static void label_joints(arena *a, constraint_table *table, const mechanism *k,
                         const uint64_t *points) {
    joint_permutation *group = NEW(a, joint_permutation, LINKAGE_MAX_PERMUTATIONS);
    const int count = linkage_permutations(a, group, k);
    joint_labelling *labellings = NEW(a, joint_labelling, count);
    for (int n = 0; n < count; n++) {
        joint_labelling *next = &labellings[table->labelling_count];
        memcpy(next->joints, group[n], sizeof next->joints);
        apply_labelling(next, &k->model->linkage, points, table->count);
        table->labelling_count +=
            n == 0 || memcmp(next->points, labellings[0].points, sizeof next->points) != 0;
    }
    table->labellings = labellings;
}

constraint_table constraint_table_create(arena *a, const mechanism *k,
                                         const lockstep_synthesis *request) {
    constraint_table table = {.first_swept = -1};
    const lockstep_constraint *constraints = constraints_of(a, request, &table.count);
    packed_constraint *packed = NEW(a, packed_constraint, table.count);
    uint64_t points[MOST_CONSTRAINTS] = {0};
    for (int i = 0; i < table.count; i++) {
        packed[i] = pack_constraint(a, &table, &constraints[i]);
        points[i] = points_of(a, k, &constraints[i]);
        const bool turns = packed[i].kind == RULE_FULL_TURN;
        table.whole_turn |= turns;
        /* Between two sliders, a crank without dead points may still run a link off to infinity. */
        if (table.first_swept < 0 && (packed[i].swept || (turns && k->slider_count > 1)))
            table.first_swept = i;
    }
    table.constraints = packed;
    label_joints(a, &table, k, points);
    return table;
}

constraint_table constraint_table_upload(stream *s, constraint_table table) {
    table.labellings = DEVICE_COPY(s, table.labellings, table.labelling_count);
    table.constraints = table.count ? DEVICE_COPY(s, table.constraints, table.count) : NULL;
    if (table.region_count) {
        table.regions = DEVICE_COPY(s, table.regions, table.region_count);
        table.numbers = DEVICE_COPY(s, table.numbers, table.number_count);
    }
    return table;
}
