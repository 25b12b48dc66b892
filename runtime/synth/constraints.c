#include "runtime/synth/constraints.h"

#include "support/text.h"

#include <math.h>
#include <string.h>

enum { MOST_NAMINGS = 16, MOST_REGIONS = 256, MOST_NUMBERS = 2048 };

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
    arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: " format, (c)->label, __VA_ARGS__)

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

typedef struct region_pool {
    int region_count, number_count;
    packed_region *regions;
    double *numbers;
} region_pool;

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
        if (!(fabs(r->numbers[i]) < 1e100))
            REFUSE(a, c, "%s", "a region's numbers must be finite, and below 1e100");
}

/* Returns the longer side of its box. */
static double add_region(arena *a, region_pool *to, const lockstep_constraint *c,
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

static packed_constraint pack_constraint(arena *a, region_pool *to, const lockstep_constraint *c) {
    check_limit(a, c);
    packed_constraint r = {.kind = c->rule, .limit = c->limit, .weight = 1};
    if (c->rule != LOCKSTEP_INSIDE && c->rule != LOCKSTEP_OUTSIDE) {
        r.weight = c->rule == LOCKSTEP_FULL_TURN ? 1 : 1 / fmax(c->limit, 1e-100);
        return r;
    }
    if (c->region_count < 1 || c->region_count > MOST_REGIONS || !c->regions)
        REFUSE(a, c, "it takes from 1 to %d regions", MOST_REGIONS);
    r.swept = c->swept;
    r.first = to->region_count;
    r.count = c->region_count;
    double size = 1e-100;
    for (int i = 0; i < c->region_count; i++)
        size = fmax(size, add_region(a, to, c, &c->regions[i]));
    r.weight = 1 / size;
    return r;
}

/* ---- Joints and their names ---- */

static uint64_t points_of(arena *a, const mechanism *k, const lockstep_constraint *c) {
    const model_linkage *block = &k->model->linkage;
    const uint64_t all = (1ULL << block->joint_count) - 1, ground = ground_joints(k);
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

/* The joint that each becomes under a symmetry. False if it does more than exchange their names. */
static bool exchange_of(arena *a, uint8_t *joints, const mechanism *k, const model_symmetry *s) {
    const model *m = k->model;
    const int count = m->linkage.joint_count;
    graph *g = graph_create(a);
    node *images = NEW(a, node, m->unknown_count), places[LINKAGE_MAX_JOINTS],
         moved[LINKAGE_MAX_JOINTS];
    graph_import(g, images, m->graph, s->images, m->unknown_count, NULL);
    for (int j = 0; j < count; j++)
        graph_import(g, &places[j], m->graph, m->linkage.joints[j].places, 1, NULL);
    graph_import(g, moved, g, places, count, (const node *const[BANK_COUNT]){images});
    for (int j = 0; j < count; j++) {
        int same = graph_equal(g, moved[j], places[j]) ? j : 0;
        while (same < count && !graph_equal(g, moved[j], places[same]))
            same++;
        if (same == count || (same != j && (k->slider_of[j] >= 0 || k->slider_of[same] >= 0)))
            return false;
        joints[j] = (uint8_t)same;
    }
    return !s->cognate;
}

/* The group that the exchanges generate, with the root's own naming first. */
static int find_namings(arena *a, joint_labelling labellings[MOST_NAMINGS], const mechanism *k) {
    const int joints = k->model->linkage.joint_count;
    int count = 1;
    for (int j = 0; j < joints; j++)
        labellings[0].joints[j] = (uint8_t)j;
    for (int n = 0; n < count; n++)
        for (int s = 0; s < k->model->symmetry_count && count < MOST_NAMINGS; s++) {
            uint8_t exchange[MOST_JOINTS];
            if (!exchange_of(a, exchange, k, &k->model->symmetries[s]))
                continue;
            for (int j = 0; j < joints; j++)
                labellings[count].joints[j] = labellings[n].joints[exchange[j]];
            int same = 0;
            while (memcmp(labellings[same].joints, labellings[count].joints, MOST_JOINTS) != 0)
                same++;
            count += same == count;
        }
    return count;
}

static void apply_labelling(joint_labelling *n, const model_linkage *block, const uint64_t *points,
                            int rules) {
    memset(n->drivers, NO_DRIVER, sizeof n->drivers);
    for (int own = 0; own < block->driver_count; own++)
        for (int named = 0; named < block->driver_count; named++)
            if (n->joints[block->drivers[named]] == block->drivers[own])
                n->drivers[own] = (uint8_t)named;
    for (int i = 0; i < rules; i++) {
        n->points[i] = points[i] & 1ULL << block->joint_count;
        for (int j = 0; j < block->joint_count; j++)
            n->points[i] |= (points[i] >> j & 1) << n->joints[j];
    }
}

/* Which crank of a symmetric linkage a root calls by which name is chance, so a rule about a named
 * joint is tried under each naming. Those that no rule tells apart are left out. */
static void label_joints(arena *a, constraint_table *table, const mechanism *k,
                         const uint64_t *points) {
    joint_labelling *labellings = NEW(a, joint_labelling, MOST_NAMINGS);
    const int count = find_namings(a, labellings, k);
    for (int n = 0; n < count; n++) {
        apply_labelling(&labellings[n], &k->model->linkage, points, table->count);
        if (n == 0 ||
            memcmp(labellings[n].points, labellings[0].points, sizeof labellings->points) != 0)
            labellings[table->labelling_count++] = labellings[n];
    }
    table->labellings = labellings;
}

rule_set constraint_table_create(arena *a, const mechanism *k, const lockstep_synthesis *request) {
    constraint_table table = {.swept = -1};
    const lockstep_constraint *constraints = constraints_of(a, request, &table.count);
    packed_constraint *rules = NEW(a, packed_constraint, table.count);
    uint64_t points[MOST_CONSTRAINTS] = {0};
    region_pool all = {0};
    for (int i = 0; i < table.count; i++) {
        rules[i] = pack_constraint(a, &all, &constraints[i]);
        points[i] = points_of(a, k, &constraints[i]);
        const bool turns = rules[i].kind == RULE_FULL_TURN;
        table.whole_turn |= turns;
        /* Between two sliders, a crank without dead points may still run a link off to infinity. */
        if (table.swept < 0 && (rules[i].swept || (turns && k->slider_count > 1)))
            table.swept = i;
    }
    table.rules = rules;
    table.regions = all.regions;
    table.numbers = all.numbers;
    label_joints(a, &table, k, points);
    return (rule_set){table, all.region_count, all.number_count};
}

constraint_table constraint_table_upload(stream *s, const rule_set *rules) {
    constraint_table table = rules->table;
    table.labellings = DEVICE_COPY(s, table.labellings, table.labelling_count);
    table.rules = table.count ? DEVICE_COPY(s, table.rules, table.count) : NULL;
    if (rules->region_count) {
        table.regions = DEVICE_COPY(s, table.regions, rules->region_count);
        table.numbers = DEVICE_COPY(s, table.numbers, rules->number_count);
    }
    return table;
}
