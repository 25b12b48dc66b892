/* Unknown angles. Each is two unknowns, its cosine and its sine, and the functions of sums of
 * angles are expanded in those.
 *
 * An angle's unit is the one that its sines and cosines imply: degrees if they are taken of
 * radians(t). A file with angles is therefore lowered twice, first to find the units. */
#include "compiler/front/lowering.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MULTIPLE = 1000 };

/* A sum of multiples of the angles, and a part that holds none. */
typedef struct angle_sum {
    node *rates; /* [angles] */
    node rest;
} angle_sum;

node lower_degree(lowering *l, const syntax *at) {
    const node share = lower_checked(l, at, graph_fraction(l->graph, 1, 180));
    return lower_apply(l, at, OP_MUL, lower_apply(l, at, OP_PI, NODE_NONE, NODE_NONE), share);
}

static node imaginary_unit(lowering *l, const syntax *at) {
    return lower_checked(l, at, graph_double(l->graph, I));
}

static node times(lowering *l, const syntax *at, node a, node b) {
    return lower_apply(l, at, OP_MUL, a, b);
}

static node over(lowering *l, const syntax *at, node a, node b) {
    return times(l, at, a, lower_apply(l, at, OP_INV, b, NODE_NONE));
}

static model_unknown *cosine_of(const lowering *l, const unknown_angle *angle) {
    return &l->model->unknowns[l->graph->nodes[angle->turned.cosine].index];
}

static bool is_in_degrees(const lowering *l, const unknown_angle *angle) {
    return cosine_of(l, angle)->turn == TURN_DEGREES;
}

/* ---- Declaring ---- */

static node real_unknown(lowering *l, const syntax *at, const char *function, const char *name) {
    const node x = lower_add_unknown(l, at, arena_format(l->arena, "%s(%s)", function, name));
    return l->node_info[x].conjugate = x;
}

node lower_add_angle(lowering *l, const syntax *at, const char *name) {
    model *m = l->model;
    const int index = m->unknown_count;
    const node c = real_unknown(l, at, "cos", name), s = real_unknown(l, at, "sin", name);
    const node norm = lower_apply(l, at, OP_ADD, times(l, at, c, c), times(l, at, s, s));
    const node circle = lower_apply(l, at, OP_SUB, norm, NODE_ONE);
    lower_add_equation(l, at, circle);
    m->unknowns[index].angle = arena_format(lower_kept(l), "%s", name);
    m->unknowns[index].turn = l->surveyed ? l->surveyed[index].turn : TURN_RADIANS;

    /* Outside equations the angle itself may be used. In radians it is I log(c - I s). */
    const node i = imaginary_unit(l, at);
    const node turned_back = lower_apply(l, at, OP_SUB, c, times(l, at, i, s));
    const node factor =
        m->unknowns[index].turn == TURN_DEGREES ? over(l, at, i, lower_degree(l, at)) : i;
    const node value = times(l, at, factor, lower_apply(l, at, OP_LOG, turned_back, NODE_NONE));
    *APPEND(l->arena, l->angles, m->angle_count) = (unknown_angle){value, {c, s}, circle, NULL};
    node_info *info = &l->node_info[value];
    info->conjugate = info->forbidden = info->angle = value;
    return value;
}

unknown_angle *lower_angle(const lowering *l, node n) {
    for (int k = 0; l->model && k < l->model->angle_count; k++)
        if (l->angles[k].value == n)
            return &l->angles[k];
    return NULL;
}

const char *lower_angle_name(const lowering *l, node n) {
    return cosine_of(l, lower_angle(l, n))->angle;
}

void lower_implied(lowering *l, const syntax *s) {
    model *m = l->model;
    const quantity named = lower_items(l, s->first);
    for (int i = 0; i < named.length; i++) {
        const unknown_angle *angle = lower_angle(l, named.items[i]);
        if (!angle)
            lower_fail(l, s, "'implied' takes unknowns that are declared with 'angle variables'");
        if (cosine_of(l, angle)->implied)
            continue;
        cosine_of(l, angle)->implied = true;
        int k = 0;
        while (m->equations[k].value != angle->circle)
            k++;
        m->equation_count--;
        memmove(m->equations + k, m->equations + k + 1,
                (size_t)(m->equation_count - k) * sizeof *m->equations);
    }
}

/* ---- Sums of angles ---- */

/* The value of `n` where the angle `chosen` is 1 and the others are 0. Its terms without an angle
 * count only if `chosen` is NODE_NONE. `list` holds the nodes that it depends on. */
static node part_of(lowering *l, const syntax *at, node *parts, const node *list, int count,
                    node chosen) {
    lower_spend(l, at, count);
    for (const node *n = list; n < list + count; n++) {
        const vertex v = l->graph->nodes[*n];
        const node angle = l->node_info[*n].angle;
        if (angle == NODE_NONE)
            parts[*n] = chosen == NODE_NONE ? *n : NODE_ZERO;
        else if (angle == *n)
            parts[*n] = chosen == *n ? NODE_ONE : NODE_ZERO;
        else if (v.op == OP_ADD || v.op == OP_SUB || v.op == OP_NEG)
            parts[*n] = lower_apply(l, at, v.op, parts[v.a], parts[v.b]);
        else if (v.op == OP_MUL && l->node_info[v.a].angle == NODE_NONE)
            parts[*n] = times(l, at, v.a, parts[v.b]);
        else if (v.op == OP_MUL && l->node_info[v.b].angle == NODE_NONE)
            parts[*n] = times(l, at, parts[v.a], v.b);
        else
            lower_fail(l, at,
                       "this is not linear in the angle '%s'; write a sum of whole multiples of "
                       "angles, such as 2*a - b + 1",
                       lower_angle_name(l, angle));
    }
    return parts[list[count - 1]];
}

static angle_sum sum_of(lowering *l, const syntax *at, node n) {
    lower_spend(l, at, n / 64);
    arena *scratch = arena_child(l->arena);
    int count;
    const node *list = graph_reach(scratch, l->graph, &n, 1, &count);
    node *parts = NEW(scratch, node, n + 2) + 1;
    parts[NODE_NONE] = NODE_NONE;
    const angle_sum sum = {NEW(l->arena, node, l->model->angle_count),
                           part_of(l, at, parts, list, count, NODE_NONE)};
    for (int k = 0; k < count; k++)
        if (l->node_info[list[k]].angle == list[k])
            sum.rates[lower_angle(l, list[k]) - l->angles] =
                part_of(l, at, parts, list, count, list[k]);
    arena_free(scratch);
    return sum;
}

/* The whole number that `n` is, or 0 if it is none within the limit. */
static long whole_value(const lowering *l, node n) {
    const rational *x = graph_rational(l->graph, n);
    const bool whole = x && !mpq_sgn(x->im) && mpz_cmp_ui(mpq_denref(x->re), 1) == 0 &&
                       mpz_cmpabs_ui(mpq_numref(x->re), MOST_MULTIPLE) <= 0;
    return whole ? mpz_get_si(mpq_numref(x->re)) : 0;
}

/* How many times an argument turns when the angle turns once. This settles the angle's unit. */
static long multiple_of(lowering *l, const syntax *at, unknown_angle *angle, node rate) {
    model_unknown *u = cosine_of(l, angle);
    const long of_radians = whole_value(l, rate);
    const long of_degrees = of_radians ? 0 : whole_value(l, over(l, at, rate, lower_degree(l, at)));
    if (!of_radians && !of_degrees)
        lower_fail(l, at,
                   "the angle '%s' needs a whole factor of at most %d here, as in cos(2*%s) or "
                   "cos(radians(2*%s)); for a part of an angle, make that part the unknown",
                   u->angle, MOST_MULTIPLE, u->angle, u->angle);
    const double turn = of_degrees ? TURN_DEGREES : TURN_RADIANS;
    if (turn != u->turn && (angle->first_use || l->surveyed))
        lower_fail(l, at,
                   "the angle '%s' is in %s here, but in %s %s%s; use radians() in both or neither",
                   u->angle, of_degrees ? "degrees" : "radians", of_degrees ? "radians" : "degrees",
                   angle->first_use ? "at " : "in its sines and cosines",
                   angle->first_use ? lower_place(l, angle->first_use) : "");
    u->turn = turn;
    angle->first_use = angle->first_use ? angle->first_use : at;
    return of_radians + of_degrees;
}

/* ---- Their cosines and sines ---- */

static cosine_sine added(lowering *l, const syntax *at, cosine_sine a, cosine_sine b) {
    const node cc = times(l, at, a.cosine, b.cosine), ss = times(l, at, a.sine, b.sine);
    const node sc = times(l, at, a.sine, b.cosine), cs = times(l, at, a.cosine, b.sine);
    return (cosine_sine){lower_apply(l, at, OP_SUB, cc, ss), lower_apply(l, at, OP_ADD, sc, cs)};
}

static cosine_sine multiplied(lowering *l, const syntax *at, cosine_sine a, long multiple) {
    if (multiple == 0)
        return (cosine_sine){NODE_ONE, NODE_ZERO};
    if (multiple < 0)
        a.sine = lower_apply(l, at, OP_NEG, a.sine, NODE_NONE);
    const cosine_sine half = multiplied(l, at, a, labs(multiple) / 2);
    const cosine_sine even = added(l, at, half, half);
    return multiple % 2 ? added(l, at, even, a) : even;
}

static cosine_sine of_angles(lowering *l, const syntax *at, const angle_sum *sum) {
    cosine_sine all = {NODE_ONE, NODE_ZERO};
    for (int k = 0; k < l->model->angle_count; k++) {
        unknown_angle *angle = &l->angles[k];
        if (graph_is_zero(l->graph, sum->rates[k]))
            continue;
        const long multiple = multiple_of(l, at, angle, sum->rates[k]);
        all = added(l, at, all, multiplied(l, at, angle->turned, multiple));
    }
    return all;
}

static cosine_sine of_radians(lowering *l, const syntax *at, node argument) {
    const angle_sum sum = sum_of(l, at, argument);
    const cosine_sine rest = {lower_apply(l, at, OP_COS, sum.rest, NODE_NONE),
                              lower_apply(l, at, OP_SIN, sum.rest, NODE_NONE)};
    return added(l, at, of_angles(l, at, &sum), rest);
}

static node exponential(lowering *l, const syntax *at, node argument) {
    const node i = imaginary_unit(l, at);
    const angle_sum sum = sum_of(l, at, argument);
    for (int k = 0; k < l->model->angle_count; k++) {
        if (sum.rates[k] != NODE_ZERO && l->graph->nodes[sum.rates[k]].real)
            lower_fail(l, at, "inside exp, the angle '%s' needs the factor I",
                       lower_angle_name(l, l->angles[k].value));
        sum.rates[k] = over(l, at, sum.rates[k], i);
    }
    const cosine_sine z = of_angles(l, at, &sum);
    return times(l, at, lower_apply(l, at, OP_ADD, z.cosine, times(l, at, i, z.sine)),
                 lower_apply(l, at, OP_EXP, sum.rest, NODE_NONE));
}

node lower_function(lowering *l, const syntax *at, operation op, node argument) {
    if (l->node_info[argument].angle == NODE_NONE || (op != OP_COS && op != OP_SIN && op != OP_EXP))
        return lower_apply(l, at, op, argument, NODE_NONE);
    if (op == OP_EXP)
        return exponential(l, at, argument);
    const cosine_sine both = of_radians(l, at, argument);
    return op == OP_COS ? both.cosine : both.sine;
}

cosine_sine lower_as_angle(lowering *l, const syntax *at, node value, const unknown_angle *like) {
    return of_radians(l, at,
                      is_in_degrees(l, like) ? times(l, at, value, lower_degree(l, at)) : value);
}
