/* Newton's method refines a copy of the point until Krawczyk's test passes. The ball that then
 * holds the root answers the other questions, or leaves them open for a smaller ball. */
#include "runtime/certify/krawczyk.h"

#include "runtime/certify/constants.h"
#include "runtime/certify/prover.h"

/* What is made on first need for each precision. */
typedef struct proof_precision {
    int bits;
    ball_evaluator *of[PROOF_PROGRAMS];
    acb_ptr parameters;
    bool has_instance, real_parameters;
} proof_precision;

struct prover {
    arena *arena, *instance_arena;
    const arb_library *arb;
    const proof_programs *programs;
    bool printed;
    krawczyk_test *test;
    const exact_parameters *exact;
    proof_precision precisions[PROOF_PRECISIONS];

    /* Of the point in hand. */
    const double complex *point;
    double largest; /* of its coordinates; 1 if all are zero */
    disc *offsets, *places;
    lockstep_certificate certificate;
    bool has_root; /* the test has passed */
};

prover *prover_create(arena *a, const arb_library *arb, const proof_programs *programs,
                      bool printed) {
    arb_use_on_thread(a, arb);
    prover *p = NEW(a, prover, 1);
    *p = (prover){a, NULL, arb, programs, printed, .test = krawczyk_create(a, arb, programs)};
    return p;
}

void prover_set_instance(prover *p, const instance *target, int count) {
    arena_free(p->instance_arena);
    p->instance_arena = arena_child(p->arena);
    p->exact = exact_parameters_of(p->instance_arena, target, count);
    for (int level = 0; level < PROOF_PRECISIONS; level++)
        p->precisions[level].has_instance = false;
}

static const proof_precision *precision_at(prover *p, int level) {
    proof_precision *own = &p->precisions[level];
    if (!own->bits) {
        own->bits = PROOF_FIRST_BITS << level;
        own->parameters = arb_vector(p->arena, p->arb, p->exact->count);
        for (int k = 0; k < PROOF_PROGRAMS; k++)
            own->of[k] = balls_create(p->arena, p->arb, p->programs->of[k], own->bits);
    }
    if (own->has_instance)
        return own;
    arena *scratch = arena_child(p->arena);
    ball_evaluator *exact = balls_create(scratch, p->arb, p->exact->exact, own->bits);
    balls_fix(exact, NULL);
    own->has_instance = own->real_parameters = true;
    for (int k = 0; k < p->exact->count; k++) {
        p->arb->acb_set(own->parameters + k, exact->outputs[k]);
        own->real_parameters &= p->arb->arb_is_zero(acb_imagref(own->parameters + k)) != 0;
    }
    arena_free(scratch);
    for (int k = 0; k < PROOF_PROGRAMS; k++)
        balls_fix(own->of[k], own->parameters);
    return own;
}

void prover_fixed_values(prover *p, stored_ball *values, proof_program which,
                         const int *instructions, int count) {
    const proof_precision *own = p->exact->finite ? precision_at(p, PROOF_LANE_PRECISION) : NULL;
    for (int k = 0; k < count; k++)
        values[k] = own ? stored_of_ball(p->arb, own->of[which]->places[instructions[k]],
                                         p->test->spare, own->bits)
                        : (stored_ball){.radius = INFINITY};
}

bool prover_has_mirror(prover *p) {
    const proof_precision *own = p->exact->finite ? precision_at(p, PROOF_LANE_PRECISION) : NULL;
    return own && p->programs->mirror_decides && own->real_parameters &&
           !own->of[PROOF_VALUES]->fixed_on_cut && !own->of[PROOF_CONDITIONS]->fixed_on_cut;
}

/* ---- Questions about the ball that holds the root ---- */

/* No more than the modulus. */
static double size_of(double complex z) {
    return fmax(fabs(creal(z)), fabs(cimag(z)));
}

static disc offset_of(const prover *p, int i, int bits) {
    const krawczyk_test *k = p->test;
    p->arb->acb_set_d_d(k->spare, creal(p->point[i]), cimag(p->point[i]));
    p->arb->acb_sub(k->spare, k->root + i, k->spare, bits);
    return disc_of_ball(p->arb, k->spare);
}

static lockstep_answer is_accurate(const prover *p, int bits) {
    lockstep_answer answer = LOCKSTEP_ANSWER_YES;
    for (int i = 0; i < p->programs->family->unknowns; i++) {
        const disc offset = p->offsets[i] = offset_of(p, i, bits);
        double allowed = PROOF_ACCURACY * size_of(p->point[i]);
        if (!p->printed || disc_reach(offset) <= allowed)
            continue;
        acb_srcptr z = p->test->root + i;
        if (p->arb->acb_contains_zero(z)) {
            allowed = PROOF_ACCURACY * p->largest;
            if (disc_reach(disc_of_ball(p->arb, z)) <= PROOF_ZERO * p->largest &&
                disc_reach(offset) <= allowed)
                continue;
        }
        if (abs1(offset.centre) - offset.radius > allowed)
            return LOCKSTEP_ANSWER_NO;
        answer = LOCKSTEP_ANSWER_UNDECIDED;
    }
    return answer;
}

static bool some_is_not_zero(const arb_library *arb, const acb_srcptr *values, int count) {
    for (int i = 0; i < count; i++)
        if (arb->acb_is_finite(values[i]) && !arb->acb_contains_zero(values[i]))
            return true;
    return false;
}

/* Whether the root is shown to be no pole, and not excluded. */
static bool is_admitted(const prover *p, ball_evaluator *guards) {
    const family *f = p->programs->family;
    balls_run(guards, p->test->root);
    const acb_srcptr *next = guards->outputs;
    for (int k = 0; k < f->pole_count + f->exclusion_count; k++) {
        const int terms = k < f->pole_count ? 1 : f->exclusions[k - f->pole_count].count;
        if (!some_is_not_zero(p->arb, next, terms))
            return false;
        next += terms;
    }
    return true;
}

/* Or physical. The root's mirror image is a root too, so if that lies in the discs, which hold only
 * one, the two are the same. */
static lockstep_answer is_real(const prover *p, const proof_precision *own) {
    ball_evaluator *conditions = own->of[PROOF_CONDITIONS];
    const int count = conditions->program->output_count;
    balls_run(conditions, p->test->root);
    if (some_is_not_zero(p->arb, conditions->outputs, count))
        return LOCKSTEP_ANSWER_NO;
    bool exactly = true;
    for (int i = 0; i < count; i++)
        exactly = exactly && p->arb->acb_is_zero(conditions->outputs[i]);
    const bool symmetric = p->programs->mirror_decides && own->real_parameters &&
                           !own->of[PROOF_VALUES]->on_cut && !conditions->on_cut;
    return exactly || (symmetric && krawczyk_holds_image(p->test, own->bits))
               ? LOCKSTEP_ANSWER_YES
               : LOCKSTEP_ANSWER_UNDECIDED;
}

/* Asks all of them anew, so that the answers speak of one root. Returns whether none is open. */
static bool ask_questions(prover *p, const proof_precision *own) {
    lockstep_certificate *c = &p->certificate;
    const lockstep_answer accurate = is_accurate(p, own->bits);
    c->real = LOCKSTEP_ANSWER_UNDECIDED;
    c->proof = accurate != LOCKSTEP_ANSWER_YES         ? LOCKSTEP_PROOF_INACCURATE
               : is_admitted(p, own->of[PROOF_GUARDS]) ? LOCKSTEP_PROOF_CERTIFIED
                                                       : LOCKSTEP_PROOF_EXCLUDED;
    if (c->proof != LOCKSTEP_PROOF_CERTIFIED)
        return accurate == LOCKSTEP_ANSWER_NO;
    ball_evaluator *places = own->of[PROOF_PLACES];
    balls_run(places, p->test->root);
    for (int j = 0; j < places->program->output_count; j++)
        p->places[j] = disc_of_ball(p->arb, places->outputs[j]);
    c->real = is_real(p, own);
    return c->real != LOCKSTEP_ANSWER_UNDECIDED;
}

/* ---- Refining ---- */

/* Returns whether nothing is left open. Until there is a root, each precision begins from the point
 * itself, since too few bits may have led the one before astray. */
static bool try_precision(prover *p, const proof_precision *own) {
    krawczyk_test *k = p->test;
    const int n = p->programs->family->unknowns;
    for (int i = 0; i < n; i++) {
        const double size = size_of(p->point[i]);
        k->radii[i] = ilogb(size > 0 ? size : p->largest) - own->bits / 2;
        if (!p->has_root)
            p->arb->acb_set_d_d(k->centre + i, creal(p->point[i]), cimag(p->point[i]));
    }
    double before = INFINITY;
    for (int step = 0; step < PROOF_NEWTON_STEPS; step++) {
        const bool passes = krawczyk_passes(k, own->of[PROOF_VALUES], own->of[PROOF_JACOBIAN]);
        p->has_root |= passes;
        if (passes && ask_questions(p, own))
            return true;
        if (!(k->bounds->step < PROOF_PROGRESS * before))
            break;
        before = k->bounds->step;
        for (int i = 0; i < n; i++)
            p->arb->acb_get_mid(k->centre + i, k->root + i);
    }
    return false;
}

lockstep_certificate prover_run(prover *p, const double complex *point, disc *offsets,
                                disc *places) {
    p->point = point;
    p->offsets = offsets;
    p->places = places;
    p->certificate = (lockstep_certificate){.proof = LOCKSTEP_PROOF_FAILED};
    p->has_root = false;
    p->largest = 0;
    bool finite = p->exact->finite;
    for (int i = 0; i < p->programs->family->unknowns; i++) {
        finite = finite && isfinite(creal(point[i])) && isfinite(cimag(point[i]));
        p->largest = fmax(p->largest, size_of(point[i]));
    }
    p->largest = p->largest > 0 ? p->largest : 1;
    for (int level = 0; finite && level < PROOF_PRECISIONS; level++)
        if (try_precision(p, precision_at(p, level)))
            break;
    return p->certificate;
}
