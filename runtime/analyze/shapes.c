/* A link's shape from its lengths, by ruler and compass. One joint stays where it was placed, and a
 * second keeps its direction from there. Each further joint is found from two before it, on the
 * side where it was placed. A distance that no length gives is taken from the places. */
#include "runtime/analyze/chain.h"
#include "runtime/analyze/constants.h"

#include <math.h>

typedef struct shape_builder {
    arena *arena;
    const link_chain *chain;
    const linkage_sketch *sketch;
    int link;
    double step;
    double complex *shape;
    int count, done; /* joints, and those of them that are in place */
    int joints[LINKAGE_MAX_JOINTS];
} shape_builder;

static const char *name_of(const shape_builder *b, int joint) {
    return b->sketch->block.joints[joint].name;
}

static double complex placed(const shape_builder *b, int joint) {
    return b->sketch->at.places[joint];
}

static const model_length *given_length(const shape_builder *b, int first, int second) {
    const model_linkage *block = &b->sketch->block;
    for (const model_length *l = block->lengths; l < block->lengths + block->length_count; l++)
        if ((l->from == first && l->to == second) || (l->from == second && l->to == first))
            return l;
    return NULL;
}

static double rounded(double value, double step) {
    return step > 0 ? round(value / step) * step : value;
}

static double distance(const shape_builder *b, int first, int second) {
    const model_length *given = given_length(b, first, second);
    const double exact = given ? given->value : cabs(placed(b, first) - placed(b, second));
    const double length = rounded(exact, b->step);
    if (length == 0 && exact > 0)
        arena_fail(b->arena, LOCKSTEP_BAD_INPUT,
                   "rounding to %g leaves nothing of the %g between '%s' and '%s'", b->step, exact,
                   name_of(b, first), name_of(b, second));
    return length;
}

static bool coincide(const shape_builder *b, int first, int second) {
    return !given_length(b, first, second) &&
           cabs(placed(b, first) - placed(b, second)) <= SAME_LENGTH * b->chain->size;
}

static int given_count(const shape_builder *b, int joint) {
    int count = 0;
    for (int i = 0; i < b->done; i++)
        count += given_length(b, b->joints[i], joint) != NULL;
    return count;
}

/* At its distance from `from`, in the direction in which it was placed. */
static double complex along_ray(const shape_builder *b, int from, int joint) {
    const double complex ray = placed(b, joint) - (b->link > 0 ? placed(b, from) : b->shape[from]);
    if (ray == 0)
        arena_fail(b->arena, LOCKSTEP_BAD_INPUT,
                   "%s: error: '%s' and '%s' have one place, so nothing says in which direction "
                   "this length lies",
                   given_length(b, from, joint)->place, name_of(b, from), name_of(b, joint));
    return b->shape[from] + ray / cabs(ray) * distance(b, from, joint);
}

/* How far a place is from having the lengths that are given to the joints before it. */
static double mismatch(const shape_builder *b, int joint, double complex place) {
    double most = 0;
    for (int i = 0; i < b->done; i++) {
        const model_length *given = given_length(b, b->joints[i], joint);
        most = given ? fmax(most, fabs(cabs(place - b->shape[b->joints[i]]) - given->value)) : most;
    }
    return most;
}

static _Noreturn void refuse_triangle(const shape_builder *b, int first, int second, int joint) {
    const int pairs[3][2] = {{first, second}, {first, joint}, {second, joint}};
    const char *place = b->sketch->block.place;
    text sides = {.arena = b->arena};
    for (int i = 0; i < 3; i++) {
        const model_length *given = given_length(b, pairs[i][0], pairs[i][1]);
        place = given ? given->place : place;
        text_print(&sides, "%s%s-%s is %.10g%s", i ? ", " : "", name_of(b, pairs[i][0]),
                   name_of(b, pairs[i][1]),
                   i ? distance(b, pairs[i][0], joint) : cabs(b->shape[first] - b->shape[second]),
                   given ? "" : " (from the places)");
    }
    arena_fail(b->arena, LOCKSTEP_BAD_INPUT,
               "%s: error: the link %s cannot have these lengths, since no triangle does%s: %s",
               place, sketch_link_name(b->arena, b->sketch, b->link),
               b->step > 0 ? " once they are rounded" : "", sides.data);
}

static double complex from_two(const shape_builder *b, int first, int second, int joint) {
    const double complex base = b->shape[second] - b->shape[first];
    const double r = distance(b, first, joint) / cabs(base),
                 s = distance(b, second, joint) / cabs(base);
    const double along = (1 + r * r - s * s) / 2, square = (r - along) * (r + along);
    const double slack =
        FLAT_TRIANGLE * (1 + r * r + s * s) * (1 + cabs(b->shape[first]) / cabs(base));
    if (!(square >= -slack))
        refuse_triangle(b, first, second, joint);
    const double complex arm = placed(b, joint) - placed(b, first);
    const double side = cimag(arm * conj(placed(b, second) - placed(b, first))) < 0 ? -1 : 1;
    const double across = square > slack ? side * sqrt(square) : 0;
    const double complex near = b->shape[first] + base * CMPLX(along, across);
    const double complex far = b->shape[first] + base * CMPLX(along, -across);
    return mismatch(b, joint, far) + SAME_LENGTH * b->chain->size < mismatch(b, joint, near) ? far
                                                                                             : near;
}

/* From the two joints that it has lengths to, or else that are farthest apart. */
static double complex find_place(const shape_builder *b, int joint) {
    int best[2] = {-1, -1}, most = -1, single = b->joints[0];
    double widest = 0;
    for (int i = 0; i < b->done; i++) {
        const int first = b->joints[i];
        if (coincide(b, first, joint) && !given_count(b, joint))
            return b->shape[first];
        single = given_length(b, first, joint) ? first : single;
        for (int k = 0; k < i; k++) {
            const int second = b->joints[k];
            const int given = !!given_length(b, first, joint) + !!given_length(b, second, joint);
            const double width = cabs(b->shape[first] - b->shape[second]);
            if (width > SAME_LENGTH * b->chain->size &&
                (given > most || (given == most && width > widest))) {
                best[0] = second, best[1] = first;
                most = given, widest = width;
            }
        }
    }
    if (b->link == 0 && !given_count(b, joint))
        return b->shape[joint];
    if (best[0] < 0 || (b->link == 0 && most < 2))
        return along_ray(b, single, joint);
    return from_two(b, best[0], best[1], joint);
}

/* The joint that stays: the driver, or else a block's point, a ground pivot or the first. */
static int anchor_rank(const mechanism *k, int joint) {
    return joint == driver_joint(k) ? 3 : k->slider_of[joint] >= 0 ? 2 : k->ends[joint][0] == 0;
}

/* Brings forward the joint to place next. On a moving link, that has the most lengths so far. */
static void choose_next(shape_builder *b) {
    const mechanism *k = b->chain->mechanism;
    int best = b->done;
    for (int i = b->done + 1; i < b->count; i++)
        if (b->done == 0
                ? anchor_rank(k, b->joints[i]) > anchor_rank(k, b->joints[best])
                : b->link > 0 && given_count(b, b->joints[i]) > given_count(b, b->joints[best]))
            best = i;
    const int joint = b->joints[best];
    for (; best > b->done; best--)
        b->joints[best] = b->joints[best - 1];
    b->joints[best] = joint;
}

/* A link may have been given more lengths than its shape needs. */
static void check_lengths(const shape_builder *b) {
    const model_linkage *block = &b->sketch->block;
    const mechanism *k = b->chain->mechanism;
    for (const model_length *l = block->lengths; l < block->lengths + block->length_count; l++) {
        const double actual = cabs(b->shape[l->from] - b->shape[l->to]);
        if (holds_point(k, b->link, l->from) && holds_point(k, b->link, l->to) &&
            !(fabs(actual - l->value) <= SAME_LENGTH * b->chain->size))
            arena_fail(b->arena, LOCKSTEP_BAD_INPUT,
                       "%s: error: this contradicts the other lengths, by which %s-%s is %.10g and "
                       "not %.10g",
                       l->place, name_of(b, l->from), name_of(b, l->to), actual, l->value);
    }
}

static void build_shape(shape_builder *b) {
    const mechanism *k = b->chain->mechanism;
    const model_link *body = &b->sketch->block.links[b->link];
    for (int i = 0; i < body->joint_count; i++)
        if (holds_point(k, b->link, body->joints[i]))
            b->joints[b->count++] = body->joints[i];
    for (b->done = 0; b->done < b->count; b->done++) {
        choose_next(b);
        const int joint = b->joints[b->done];
        if (b->done > 0)
            b->shape[joint] = find_place(b, joint);
    }
    if (b->step == 0)
        check_lengths(b);
}

void chain_reshape(arena *a, link_chain *c, const linkage_sketch *s, double step) {
    const model_linkage *block = &s->block;
    for (const model_length *l = block->lengths; l < block->lengths + block->length_count; l++) {
        bool shared = false;
        for (int link = 0; link < block->link_count; link++)
            shared |=
                holds_point(c->mechanism, link, l->from) && holds_point(c->mechanism, link, l->to);
        if (!shared)
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "%s: error: '%s' and '%s' are not fixed in one link, so they have no length "
                       "between them",
                       l->place, block->joints[l->from].name, block->joints[l->to].name);
    }
    for (int link = 0; link < block->link_count; link++) {
        shape_builder b = {a, c, s, link, .shape = c->shapes[link]};
        build_shape(&b);
        if (step > 0 && link > 0)
            build_shape(&(shape_builder){a, c, s, link, step, .shape = c->shapes[link]});
        for (int i = 0; link == 0 && i < b.count; i++) {
            double complex *pivot = &c->shapes[0][b.joints[i]];
            *pivot = CMPLX(rounded(creal(*pivot), step), rounded(cimag(*pivot), step));
        }
    }
}
