/* Counts freedoms by the rank of the task's conditions, at a random linkage in random poses.
 *
 * Counting unknowns and equations is not enough. Five poses fix each dyad of a four-bar apart, so
 * a pivot that is given cannot be traded for a freedom of the other dyad. And no position says
 * anything about the size of a function generator.
 *
 * Link l moves the point z to T z + t, and its conjugate to z' / T + t'. All are complex and
 * independent, which keeps the poses far apart, and so the ranks clear. */
#include "compiler/topology/topology.h"

#include "compiler/algebra/derive.h"
#include "compiler/codegen/evaluate.h"
#include "support/lu.h"
#include "support/random.h"
#include "support/span.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

enum { POSE_TURN, POSE_SHIFT, POSE_MIRRORED_SHIFT, POSE_PARTS };
enum { MOST_CONDITIONS = 3 + LINKAGE_MAX_COORDINATES, NEWTON_STEPS = 60 };
enum { NEWTON_STARTS = 2000, NEWTON_ROUNDS = 3 };

/* A pose is taken once Newton's step is below the first, if no turn is further from modulus 1 than
 * the second, as a factor, and no shift is above its square. All the numbers are then about 1. What
 * is left of a dependent row is near 1e-13, and of an independent one seldom below 1e-3. */
static const double SETTLED_STEP = 1e-13, MODERATE_POSE = 3, INDEPENDENT_ROW = 1e-8;

typedef struct rank_test {
    arena *arena;
    const topology *topology;
    int poses, dimensions; /* the program's inputs */
    int conditions;        /* its outputs: poses - 1 closures, these, and the Jacobian of both */
    int angle_condition;   /* or -1 */
    const program *program;
    double complex *point, *outputs, *work;
    random_state random;
    int relaxed; /* how often the bound on a pose has been doubled */
    int rank;
    double complex *basis; /* [rank][dimensions], orthonormal */
} rank_test;

/* ---- The linkage and its task as functions ---- */

static node pose_of(graph *g, int link, int part) {
    if (link == 0)
        return part == POSE_TURN ? NODE_ONE : NODE_ZERO;
    return graph_input(g, BANK_UNKNOWN, POSE_PARTS * (link - 1) + part);
}

/* `side` is 1 for a vector, and -1 for its conjugate. */
static node turned(graph *g, int link, node z, int side) {
    return graph_mul(g, graph_power(g, pose_of(g, link, POSE_TURN), side), z);
}

static node shift_of(graph *g, int link, int side) {
    return pose_of(g, link, side > 0 ? POSE_SHIFT : POSE_MIRRORED_SHIFT);
}

static node pin_at(const rank_test *r, graph *g, int link, int joint, int side) {
    const int first = r->poses + AXES * joint;
    const node y =
        graph_mul(g, graph_double(g, side * I), graph_input(g, BANK_UNKNOWN, first + AXIS_Y));
    const node z = graph_add(g, graph_input(g, BANK_UNKNOWN, first + AXIS_X), y);
    return graph_add(g, turned(g, link, z, side), shift_of(g, link, side));
}

/* The block's shift from its guide, over the guide's direction. */
static node travel_of(const rank_test *r, graph *g, int joint, int side) {
    const int *ends = r->topology->links->ends[joint];
    const node direction = graph_input(g, BANK_UNKNOWN, r->poses + AXES * joint + AXIS_DIRECTION);
    return graph_div(g, graph_sub(g, shift_of(g, ends[1], side), shift_of(g, ends[0], side)),
                     turned(g, ends[0], graph_power(g, direction, side), side));
}

static node *append_closures(const rank_test *r, graph *g, node *next) {
    const mechanism *k = r->topology->links;
    for (int j = 0; j < k->model->linkage.joint_count; j++) {
        const int first = k->ends[j][0];
        if (k->slider_of[j] >= 0) {
            *next++ =
                graph_sub(g, pose_of(g, first, POSE_TURN), pose_of(g, k->ends[j][1], POSE_TURN));
            *next++ = graph_sub(g, travel_of(r, g, j, 1), travel_of(r, g, j, -1));
        }
        for (int l = first + 1; k->slider_of[j] < 0 && l < LINKAGE_MAX_LINKS; l++)
            for (int side = -1; k->holders[j] >> l & 1 && side <= 1; side += 2)
                *next++ = graph_sub(g, pin_at(r, g, l, j, side), pin_at(r, g, first, j, side));
    }
    return next;
}

/* The task's point starts at the origin. */
static void append_conditions(rank_test *r, graph *g, node *to) {
    const topology *t = r->topology;
    const mechanism *k = t->links;
    for (int side = -1; t->has_point && side <= 1; side += 2)
        to[r->conditions++] = shift_of(g, k->task_link, side);
    for (int c = 0; c < k->turn_count; c++)
        if (t->column_of[c] >= 0)
            to[r->conditions++] = pose_of(g, link_of_turn(k, c), POSE_TURN);
    for (int j = 0; j < k->model->linkage.joint_count; j++)
        if (k->slider_of[j] >= 0 && t->column_of[k->turn_count + k->slider_of[j]] >= 0)
            to[r->conditions++] = travel_of(r, g, j, 1);
    r->angle_condition = t->posed[0] ? r->conditions : -1;
    if (t->posed[0])
        to[r->conditions++] = pose_of(g, k->task_link, POSE_TURN);
}

static rank_test rank_test_create(arena *a, const topology *t) {
    const model_linkage *block = &t->model->linkage;
    rank_test r = {a, t, POSE_PARTS * (block->link_count - 1), AXES * block->joint_count,
                   .random = random_stream(0, "freedoms")};
    const int inputs = r.poses + r.dimensions;
    graph *g = graph_create(a);
    node *outputs = NEW(a, node, (r.poses + MOST_CONDITIONS) * (1 + inputs));
    append_conditions(&r, g, append_closures(&r, g, outputs));
    if (r.conditions < 2)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s: error: any linkage meets a task of one column; a task has x and y, or an "
                   "input and an output",
                   block->place);
    const int rows = r.poses - 1 + r.conditions;
    derive_jacobian(g, outputs + rows, outputs, rows, BANK_UNKNOWN, inputs);
    r.program = program_build(a, g, outputs, rows * (1 + inputs));
    r.point = NEW(a, double complex, inputs);
    r.outputs = NEW(a, double complex, r.program->output_count);
    r.work = NEW(a, double complex, r.program->slot_count + 1);
    r.basis = NEW(a, double complex, (r.dimensions + 1) * r.dimensions);
    for (int i = r.poses; i < inputs; i++)
        r.point[i] = random_phase(&r.random) * (0.5 + random_uniform(&r.random));
    return r;
}

/* ---- One position ---- */

static const double complex *jacobian_row(const rank_test *r, int row) {
    return r->outputs + r->poses - 1 + r->conditions + row * (r->poses + r->dimensions);
}

/* The change of pose that makes up for a change of one dimension, or with -1 for the closures'
 * residuals, while the first condition stays as it is. */
static void make_up_for(const rank_test *r, double complex *change, int dimension) {
    const int n = r->poses;
    arena *a = arena_child(r->arena);
    double complex *matrix = NEW(a, double complex, n *(n + 1));
    for (int i = 0; i < n; i++) {
        memcpy(matrix + i * (n + 1), jacobian_row(r, i), (size_t)n * sizeof *matrix);
        matrix[i * (n + 1) + n] = dimension >= 0 ? -jacobian_row(r, i)[n + dimension]
                                  : i < n - 1    ? -r->outputs[i]
                                                 : 0;
    }
    lu_solve(a, change, matrix, n);
    arena_free(a);
}

/* Newton's method from a random start, with no step longer than 1. */
static bool try_pose(rank_test *r) {
    double complex change[POSE_PARTS * LINKAGE_MAX_LINKS];
    for (int i = 0; i < r->poses; i++)
        r->point[i] = random_phase(&r->random) * (0.5 + random_uniform(&r->random));
    for (int step = 0; step < NEWTON_STEPS; step++) {
        evaluate_double(r->program, r->outputs, r->point, NULL, NULL, r->work);
        make_up_for(r, change, -1);
        double length = 0, largest = 0;
        for (int i = 0; i < r->poses; i++) {
            const double size = cabs(r->point[i]);
            length += cabs(change[i]);
            largest =
                fmax(largest, i % POSE_PARTS == POSE_TURN ? fmax(size, 1 / size) : sqrt(size));
        }
        if (!(length > SETTLED_STEP))
            return length <= SETTLED_STEP && largest <= ldexp(MODERATE_POSE, r->relaxed);
        for (int i = 0; i < r->poses; i++)
            r->point[i] += change[i] / fmax(1, length / r->poses);
    }
    return false;
}

/* Takes the row that follows the basis into it, if it is independent. */
static bool add_row(rank_test *r) {
    const bool independent = span_extend(r->basis, r->rank, r->dimensions, INDEPENDENT_ROW);
    r->rank += independent;
    return independent;
}

/* Returns how many of the position's conditions follow from what came before. */
static int add_position(rank_test *r, int position) {
    /* Some eight-bars have no moderate pose for these dimensions, and then a larger one must do. */
    for (int starts = 0; !try_pose(r); starts++)
        if (starts && starts % NEWTON_STARTS == 0 && ++r->relaxed == NEWTON_ROUNDS)
            arena_fail(
                r->arena, LOCKSTEP_BAD_INPUT,
                "%s: error: the task's links do not move, whatever their dimensions; look at "
                "which joints each link lists",
                r->topology->model->linkage.place);
    double complex *changes = NEW(r->arena, double complex, r->dimensions * r->poses);
    for (int d = 0; d < r->dimensions; d++)
        make_up_for(r, changes + d * r->poses, d);
    int dependent = 0;
    for (int c = 1; c < r->conditions; c++) {
        if (c == r->angle_condition && !r->topology->posed[position])
            continue;
        const double complex *slopes = jacobian_row(r, r->poses - 1 + c);
        double complex *row = r->basis + r->rank * r->dimensions;
        for (int d = 0; d < r->dimensions; d++) {
            row[d] = slopes[r->poses + d];
            for (int i = 0; i < r->poses; i++)
                row[d] += slopes[i] * changes[d * r->poses + i];
        }
        dependent += !add_row(r);
    }
    return dependent;
}

static bool add_dimension(rank_test *r, int joint, int axis) {
    double complex *row = r->basis + r->rank * r->dimensions;
    for (int d = 0; d < r->dimensions; d++)
        row[d] = d == AXES * joint + axis;
    return add_row(r);
}

/* ---- The whole task ---- */

/* Leaves `r` with the known dimensions and the task's positions. */
static freedom_count count_with(rank_test *r) {
    const topology *t = r->topology;
    for (int d = 0; d < r->dimensions; d++)
        if (t->dimensions[d / AXES][d % AXES].source != SOURCE_UNKNOWN)
            add_dimension(r, d / AXES, d % AXES);
    freedom_count count = {.most_positions = 1};
    int rank = r->rank;
    for (int j = 1, dependent = 0; j < LINKAGE_MAX_POSITIONS && (j < t->positions || !dependent);
         j++) {
        dependent += add_position(r, j);
        count.most_positions += !dependent;
        count.missing = j < t->positions ? dependent : count.missing;
        rank = j < t->positions ? r->rank : rank;
    }
    r->rank = rank;
    count.spare = r->dimensions - rank;
    return count;
}

freedom_count topology_count(arena *a, const topology *t) {
    arena *scratch = arena_child(a);
    rank_test r = rank_test_create(scratch, t);
    const freedom_count count = count_with(&r);
    arena_free(scratch);
    return count;
}

/* Lower comes first. The pivots of a function generator's input and output lead the ground's. */
static int priority_of(const topology *t, int joint) {
    const mechanism *k = t->links;
    const int other = k->ends[joint][1] < 0 ? -1 : k->turn_of[k->ends[joint][1]];
    return k->ends[joint][0] != 0 ? 2 : other >= 0 && t->column_of[other] >= 0 ? 0 : 1;
}

static int *joints_by_priority(arena *a, const topology *t) {
    const int count = t->model->linkage.joint_count;
    int *order = NEW(a, int, count), *next = order;
    for (int priority = 0; next < order + count; priority++)
        for (int j = 0; j < count; j++)
            if (priority_of(t, j) == priority)
                *next++ = j;
    return order;
}

static void give_default(joint_dimension *d, double value) {
    d->source = SOURCE_GIVEN;
    d->fallback = value;
}

/* A task without points leaves the whole linkage free to be moved and turned, and to be scaled
 * unless it has a travel. If no dimension is known, the first pivot goes to 0, and then the slider
 * that travels lies along x, or the next pivot goes to 1. */
static void choose_frame(arena *a, topology *t) {
    const mechanism *k = t->links;
    const int count = t->model->linkage.joint_count, *order = joints_by_priority(a, t);
    int pins = 0, traveller = -1;
    for (int j = count - 1; j >= 0; j--) {
        for (int axis = 0; axis < AXES; axis++)
            if (t->has_point || dimension_known(&t->dimensions[j][axis]))
                return;
        if (k->slider_of[j] >= 0 && t->column_of[k->turn_count + k->slider_of[j]] >= 0)
            traveller = j;
    }
    /* A direction of 0 is special beside a pin that is known along one axis. As a constant, it is
     * that of the start roots too. */
    if (traveller >= 0) {
        joint_dimension *d = &t->dimensions[traveller][AXIS_DIRECTION];
        *d = (joint_dimension){SOURCE_FIXED, d->name, "0", 0};
    }
    for (int i = 0; i < count && pins < (traveller >= 0 ? 1 : 2); i++)
        if (k->slider_of[order[i]] < 0 && k->ends[order[i]][1] >= 0) {
            give_default(&t->dimensions[order[i]][AXIS_X], pins++);
            give_default(&t->dimensions[order[i]][AXIS_Y], 0);
        }
}

/* Marks `count` dimensions of a joint from `axis` on, if the task leaves them all free. Whole pins
 * are tried first, since one that is known leaves equations of lower degree. */
static void try_spare(rank_test *r, topology *t, int joint, int axis, int count) {
    const int before = r->rank;
    for (int i = 0; i < count; i++)
        add_dimension(r, joint, axis + i);
    if (r->rank < before + count)
        r->rank = before;
    for (int i = 0; r->rank > before && i < count; i++)
        t->dimensions[joint][axis + i].source = SOURCE_SPARE;
}

/* What is solved for is likelier to land in a large region, and along its longer side. */
static void spare_confined(rank_test *r, topology *t, const int *order, double *room) {
    for (;;) {
        int joint = -1;
        double least = INFINITY;
        for (int i = 0; i < t->model->linkage.joint_count; i++) {
            const double area = room[AXES * order[i] + AXIS_X] * room[AXES * order[i] + AXIS_Y];
            joint = area < least ? order[i] : joint;
            least = fmin(least, area);
        }
        if (joint < 0)
            return;
        const int narrow =
            room[AXES * joint + AXIS_Y] < room[AXES * joint + AXIS_X] ? AXIS_Y : AXIS_X;
        try_spare(r, t, joint, narrow, 1);
        try_spare(r, t, joint, AXIS_X + AXIS_Y - narrow, 1);
        room[AXES * joint + AXIS_X] = INFINITY;
    }
}

void topology_settle(arena *a, topology *t, const double *room) {
    arena *scratch = arena_child(a);
    bool confined = false;
    for (int d = 0; room && d < AXES * t->model->linkage.joint_count; d++)
        confined |= isfinite(room[d]);
    if (!confined)
        choose_frame(scratch, t);
    rank_test r = rank_test_create(scratch, t);
    const freedom_count count = count_with(&r);
    if (count.missing)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s: error: with the joints that are given, this linkage can meet at most %d "
                   "position%s exactly; for %d, %d freedom%s missing. Ask for fewer positions, or "
                   "give fewer joints",
                   t->model->linkage.place, count.most_positions,
                   count.most_positions == 1 ? "" : "s", t->positions, count.missing,
                   count.missing == 1 ? " is" : "s are");
    const int joints = t->model->linkage.joint_count, *order = joints_by_priority(scratch, t);
    if (room)
        spare_confined(&r, t, order, COPY(scratch, room, AXES * joints));
    for (int i = 0; i < joints; i++)
        try_spare(&r, t, order[i], AXIS_X, 2);
    for (int i = 0; i < AXES * joints; i++)
        try_spare(&r, t, order[i / AXES], i % AXES, 1);
    arena_free(scratch);
}
