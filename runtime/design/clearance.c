/* How a simulated linkage stands to the regions of a constraint, by the tests that `synth` makes.
 */
#include "runtime/design/simulate.h"
#include "runtime/kernels/lane/interpret.h"

#include "runtime/kernels/linkage/names.h"

#include "runtime/kernels/linkage/bodies.h"

typedef struct clearance_query {
    const design_request *request;
    const contender *contender;
    int constraint;
    int slider; /* whose travel is measured, times `sense` */
    double sense;
    rigid_body links[FIT_MOST_LINKS]; /* at the first position */
} clearance_query;

static complex_lane lane_of(double complex z) {
    return complex_of(creal(z), cimag(z));
}

static double travel_of(const void *context, const linkage_state *state) {
    const clearance_query *q = context;
    return q->sense * state->coordinates[q->contender->mechanism->turn_count + q->slider];
}

/* Where a slider's point is at its least or greatest travel, as its guide lies at first. */
static complex_lane guide_end_of(clearance_query *q, const driven_branch *b, int joint,
                                 int greatest, double from, double to) {
    const joint_places first = branch_state(b, b->start).at;
    q->slider = q->contender->mechanism->slider_of[joint];
    q->sense = greatest ? -1 : 1;
    const double travel =
        q->sense * branch_least(b, (branch_measure){travel_of, q}, from, to).value;
    return lane_of(first.places[joint] + travel * first.directions[joint]);
}

/* A guide reaches to both ends of its slider's travel. */
static void wrap_links(clearance_query *q, const driven_branch *b, double from, double to) {
    const mechanism *k = q->contender->mechanism;
    const joint_places first = branch_state(b, b->start).at;
    for (int l = 1; l < q->contender->described.links; l++) {
        complex_lane points[FIT_MOST_PLACES + FIT_MOST_SLIDERS];
        int count = 0;
        for (int j = 0; j < q->contender->dimensions; j++) {
            if (holds_point(k, l, j))
                points[count++] = lane_of(first.places[j]);
            for (int end = 0; end < 2 && k->slider_of[j] >= 0 && k->ends[j][0] == l; end++)
                points[count++] = guide_end_of(q, b, j, end, from, to);
        }
        body_wrap(&q->links[l], points, count);
        q->links[l].radius = q->request->regions.link_radius;
    }
}

static double clearance_of_body(const clearance_query *q, const rigid_body *body,
                                const linkage_state *state, int link) {
    const constraint_table *table = &q->request->regions;
    const packed_constraint *r = &table->constraints[q->constraint];
    const body_pose pose = {lane_of(0), lane_of(state->shift[link]), lane_of(state->turn[link])};
    const double clearance = body_clearance(table, r, body, &pose);
    return clearance < 0 ? body_penetration(table, r, body, &pose, clearance) : clearance;
}

static double clearance_at(const void *context, const linkage_state *state) {
    const clearance_query *q = context;
    const contender *c = q->contender;
    const constraint_table *table = &q->request->regions;
    const packed_constraint *r = &table->constraints[q->constraint];
    double least = INFINITY;
    for (int j = 0; !r->whole && j < c->dimensions; j++)
        if (c->layout.tested[q->constraint] >> j & 1)
            least = fmin(least, constraint_clearance(table, r, lane_of(state->at.places[j])));
    for (int l = 1; r->whole && l < FIT_MOST_LINKS && q->links[l].corners; l++)
        least = fmin(least, clearance_of_body(q, &q->links[l], state, l));
    for (int i = 0; r->whole && i < table->body_count; i++) {
        const packed_body *part = &table->bodies[i];
        const rigid_body body = {table->numbers + part->first, part->count / 2,
                                 .radius = part->radius};
        least = fmin(least, clearance_of_body(q, &body, state, c->output));
    }
    return least;
}

double design_clearance(const design_request *r, const contender *c, const driven_branch *b,
                        int constraint, double from, double to) {
    clearance_query q = {r, c, .constraint = constraint};
    if (!r->regions.constraints[constraint].swept) {
        const linkage_state first = branch_state(b, b->start);
        double least = clearance_at(&q, &first);
        for (int end = 0; end < 2 * c->structure.sliders; end++)
            if (c->layout.rails[constraint] >> end / 2 & 1)
                least = fmin(least, constraint_clearance(
                                        &r->regions, &r->regions.constraints[constraint],
                                        guide_end_of(&q, b, c->layout.slider_dimensions[end / 2],
                                                     end % 2, from, to)));
        return least;
    }
    wrap_links(&q, b, from, to);
    return branch_least(b, (branch_measure){clearance_at, &q}, from, to).value;
}
