/* Each moving link has three unknowns: the velocity of its point at the chain's centre, and its
 * spin. Lengths are in sizes of the chain, so that all entries are of about one size. */
#include "runtime/analyze/kinetics.h"

#include "runtime/analyze/constants.h"
#include "support/lu.h"
#include "support/span.h"

#include <math.h>

/* The motion of `second` relative to `first` at a joint: along a direction, or if that is 0, its
 * spin. */
typedef struct joint_constraint {
    int joint, first, second;
    double complex direction;
} joint_constraint;

typedef struct constraint_matrix {
    int rows, columns;
    joint_constraint *constraints;
    double *entries;                           /* [rows][columns] */
    double complex points[LINKAGE_MAX_JOINTS]; /* from the centre */
} constraint_matrix;

/* Adds a force at a point, and a torque, to a link's three entries. */
static void add_wrench(double *row, int link, double complex point, double complex force,
                       double torque) {
    if (link == 0)
        return;
    row[3 * link - 3] += creal(force);
    row[3 * link - 2] += cimag(force);
    row[3 * link - 1] += cimag(conj(point) * force) + torque;
}

/* The driver's row is the last. */
static constraint_matrix constrain(arena *a, const link_chain *c, const joint_places *at) {
    const mechanism *k = c->mechanism;
    const model_linkage *block = &k->model->linkage;
    constraint_matrix m = {.columns = 3 * (block->link_count - 1)};
    for (int j = 0; j < block->joint_count; j++) {
        const bool slides = k->slider_of[j] >= 0;
        m.points[j] = (at->places[j] - c->centre) / c->size;
        for (int l = k->ends[j][0] + 1; l < block->link_count; l++) {
            if (!(k->holders[j] >> l & 1))
                continue;
            *APPEND(a, m.constraints, m.rows) =
                (joint_constraint){j, k->ends[j][0], l, slides ? I * at->directions[j] : I};
            *APPEND(a, m.constraints, m.rows) =
                (joint_constraint){j, k->ends[j][0], l, slides ? 0 : 1};
        }
    }
    const int j = driver_joint(k);
    *APPEND(a, m.constraints, m.rows) = (joint_constraint){
        j, k->ends[j][0], k->ends[j][1], driver_slides(k) ? at->directions[j] : 0};
    m.entries = NEW(a, double, m.rows *m.columns);
    for (int r = 0; r < m.rows; r++) {
        const joint_constraint *own = &m.constraints[r];
        const double torque = own->direction == 0;
        add_wrench(m.entries + r * m.columns, own->second, m.points[own->joint], own->direction,
                   torque);
        add_wrench(m.entries + r * m.columns, own->first, m.points[own->joint], -own->direction,
                   -torque);
    }
    return m;
}

/* By elimination with complete pivoting. */
int kinetics_freedom(arena *a, const link_chain *c, const joint_places *at) {
    const constraint_matrix m = constrain(a, c, at);
    const int n = m.columns;
    double complex *basis = NEW(a, double complex, (n + 1) * n);
    int rank = 0;
    for (int r = 0; r < m.rows - 1 && rank < n; r++) {
        for (int i = 0; i < n; i++)
            basis[rank * n + i] = m.entries[r * n + i];
        rank += span_extend(basis, rank, n, SAME_LENGTH);
    }
    return n - rank;
}

static const double complex *solve(arena *a, const constraint_matrix *m, const double *right,
                                   bool transposed) {
    const int n = m->columns;
    double complex *system = NEW(a, double complex, n *(n + 1)),
                   *solution = NEW(a, double complex, n);
    for (int r = 0; r < n; r++) {
        for (int i = 0; i < n; i++)
            system[r * (n + 1) + i] = m->entries[transposed ? i * n + r : r * n + i];
        system[r * (n + 1) + n] = right[r];
    }
    lu_solve(a, solution, system, n);
    return solution;
}

static double spin_of(const double complex *solution, int link) {
    return link ? creal(solution[3 * link - 1]) : 0;
}

static double complex field_at(const double complex *solution, int link, double complex point) {
    return link ? CMPLX(creal(solution[3 * link - 3]), creal(solution[3 * link - 2])) +
                      I * spin_of(solution, link) * point
                : 0;
}

linkage_rates kinetics_rates(arena *a, const link_chain *c, const joint_places *at, double speed) {
    const mechanism *k = c->mechanism;
    const constraint_matrix m = constrain(a, c, at);
    double *right = NEW(a, double, m.rows);
    right[m.rows - 1] = driver_slides(k) ? speed / c->size : speed;
    const double complex *v = solve(a, &m, right, false);
    for (int r = 0; r < m.rows; r++) {
        const joint_constraint *own = &m.constraints[r];
        const double complex p = m.points[own->joint];
        const double first = spin_of(v, own->first), second = spin_of(v, own->second);
        const double complex centripetal = (second * second - first * first) * p;
        const double complex coriolis =
            2 * I * first * (field_at(v, own->second, p) - field_at(v, own->first, p));
        right[r] = creal(conj(own->direction) * (centripetal + coriolis));
    }
    const double complex *dv = solve(a, &m, right, false);
    linkage_rates rates = {0};
    for (int l = 1; l < k->model->linkage.link_count; l++) {
        rates.spins[l] = spin_of(v, l);
        rates.spin_rates[l] = spin_of(dv, l);
    }
    for (int j = 0; j < k->model->linkage.joint_count; j++) {
        const int l = point_holder(k, j);
        rates.velocities[j] = c->size * field_at(v, l, m.points[j]);
        rates.accelerations[j] = c->size * (field_at(dv, l, m.points[j]) -
                                            rates.spins[l] * rates.spins[l] * m.points[j]);
    }
    return rates;
}

linkage_forces kinetics_forces(arena *a, const link_chain *c, const joint_places *at,
                               const applied_load *loads, int count) {
    const constraint_matrix m = constrain(a, c, at);
    double *right = NEW(a, double, m.columns);
    for (const applied_load *load = loads; load < loads + count; load++)
        add_wrench(right, load->link, load->joint < 0 ? 0 : m.points[load->joint], -load->force,
                   -load->torque / c->size);
    const double complex *multipliers = solve(a, &m, right, true);
    linkage_forces forces = {.effort = creal(multipliers[m.rows - 1]) *
                                       (driver_slides(c->mechanism) ? 1 : c->size)};
    for (int r = 0; r < m.rows - 1; r++) {
        const joint_constraint *own = &m.constraints[r];
        forces.reactions[own->joint][own->second] += creal(multipliers[r]) * own->direction;
        if (own->direction == 0)
            forces.moments[own->joint] = creal(multipliers[r]) * c->size;
    }
    return forces;
}
