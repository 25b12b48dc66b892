/* The tuned constants of the device's tracker. The host's tracker has its own, in
 * runtime/adaptive/constants.h.
 *
 * Sizes and errors are relative to |x| + scale, in the unknown where they are worst. Most values
 * were found by benchmark, and the comments say what each trades. Those marked "verdict" decide
 * what a path or a root is reported as, and not only how long it takes. */
#ifndef KERNELS_TRACK_CONSTANTS_H
#define KERNELS_TRACK_CONSTANTS_H

/* ---- Step control in each round; track_settings explains the fields ---- */

/* Single precision has about seven digits, so it gives up early and hands the path on. */
#define SINGLE_SETTINGS                                                               \
    {                                                                                 \
        .aim = 2e-2F, .accept = 8e-3F, .basin_share = 0.05F, .least_factor = 0.05F,   \
        .first_step = 0.15F, .least_step = 2e-5F, .least_s = 1e-5, .most_solves = 400 \
    }
/* The first round takes long steps, since the few paths that jump are caught and tracked again. */
#define FIRST_SETTINGS                                                                    \
    {                                                                                     \
        .aim = 2e-2F, .accept = 4e-3F, .basin_share = 0.03F, .least_factor = 1e-3F,       \
        .first_step = 0.15F, .least_step = 1e-11F, .least_s = 1e-30, .most_solves = 1500, \
        .most_idle = 300                                                                  \
    }
/* What single precision hands on is hard, so it gets the patient corrector. */
#define RESUMING_SETTINGS                                                                 \
    {                                                                                     \
        .aim = 1e-2F, .accept = 4e-3F, .basin_share = 0.002F, .least_factor = 1e-2F,      \
        .first_step = 0.15F, .least_step = 1e-11F, .least_s = 1e-30, .most_solves = 1500, \
        .most_idle = 300, .settled = 3e-2F, .noise = 1e-5F                                \
    }
/* Each later round aims at an error five to twenty times smaller. The last is not patient, so that
 * it fails on other paths than these do. */
#define SHORT_STEP_SETTINGS                                                               \
    {                                                                                     \
        .aim = 2e-3F, .accept = 1e-3F, .basin_share = 0.002F, .least_factor = 2e-2F,      \
        .first_step = 0.02F, .least_step = 1e-13F, .least_s = 1e-30, .most_solves = 2500, \
        .most_idle = 300, .settled = 3e-2F, .noise = 1e-5F                                \
    }
#define PIVOTING_SETTINGS                                                                  \
    {                                                                                      \
        .aim = 1e-4F, .accept = 2e-5F, .basin_share = 0.001F, .least_factor = 1,           \
        .first_step = 0.005F, .least_step = 1e-14F, .least_s = 1e-30, .most_solves = 4000, \
        .most_idle = 300                                                                   \
    }
/* In double-double arithmetic, rounding errors do not pass for a small basin, so the tolerance may
 * follow the basin far down. The predictor's fifth power of 1/s must stay within a double. */
#define PRECISE_SETTINGS                                                                  \
    {                                                                                     \
        .aim = 2e-3F, .accept = 1e-4F, .basin_share = 0.005F, .least_factor = 1e-8F,      \
        .first_step = 0.02F, .least_step = 1e-13F, .least_s = 1e-50, .most_solves = 3000, \
        .settled = 1e-3F, .noise = 1e-12F                                                 \
    }

/* A path that now reaches its root may find another there, which jumped in an earlier round. Both
 * are then tracked again, in up to so many passes in all, each with tolerances so much tighter. */
#define PRECISE_PASSES 3
#define PRECISE_TIGHTENING 10

/* A lane changes to the chart of a coordinate that is so many times the one it holds still, each in
 * units of its scale. A change costs a few steps. */
#define CHART_RATIO 64

/* A path that sticks further than this from both of its ends has met a near-singularity of its
 * route, which another route misses. It is marked by an error that no other end has. */
#define MIDWAY_MARGIN 1e-3
#define MIDWAY_ERROR 2.0F

/* Such a path first takes a detour, whose corner is at s = 1/2 + i DETOUR_WIDTH. A wider one keeps
 * further from the obstacle, but more often goes round a branch point and ends at another's root.
 */
#define DETOUR_WIDTH 0.01

/* Where rounding errors are as large as the tolerance, a path may crawl for ever with steps that
 * are not quite short enough to stop it. It is idle until it has covered this share of its distance
 * from the nearer end. */
#define IDLE_SHARE 0.01

/* The kernels in double-double arithmetic keep a whole matrix for each lane, and a GPU sets that
 * much memory aside for every thread that it could run. Larger systems do without them. */
#define PRECISE_MOST_UNKNOWNS 40

/* The host tracks a GPU's paths in double-double arithmetic if there are no more than this for each
 * of its threads and each unknown. It then copies and tracks them all before a GPU would finish
 * one. */
#define STRAGGLERS_A_THREAD 16

/* A launch waits for its slowest path, and a solve that pivots costs about n^3. So that kernel
 * gives a path PIVOTING_LEAST_SOLVES + PIVOTING_WORK / n^3 solves at most. */
#define PIVOTING_LEAST_SOLVES 20
#define PIVOTING_WORK 2e5F

/* The fixed-step tracker, when only one of its two options is given. */
#define DEFAULT_STEPS 100
#define DEFAULT_CORRECTIONS 2

/* ---- The corrector ---- */

/* A trial point is given up, for a shorter step, if its first correction is OVERSHOOT times the
 * aim, if a later one does not shrink by CONTRACTION, or if it needs more than MOST_CORRECTIONS.
 * Looser values save solves and let more paths jump. */
#define OVERSHOOT 8
#define CONTRACTION 0.3
#define MOST_CORRECTIONS 3

/* The patient corrector gives a point up if its third largest correction is this share of the
 * largest, or after so many. A tangent with a smaller squared norm may be all rounding error. */
#define PATIENT_CONTRACTION 0.3
#define PATIENT_CORRECTIONS 14
#define PATIENT_LEAST_PACE 1e-12

/* One estimate of Newton's basin is noisy, so it changes the tolerance factor by no more than
 * these. A step that needs one correction gives no estimate, and the factor then recovers slowly.
 */
#define FACTOR_MOST_RISE 4
#define FACTOR_MOST_FALL 0.1
#define FACTOR_RECOVERY 1.5

/* ---- The step size ---- */

/* The error of the last step predicts that of the next only roughly, so it changes the size within
 * these bounds: after a step that is taken, and after one that is not. */
#define STEP_MOST_GROWTH 3
#define STEP_LEAST_CUT 0.5
#define STEP_MOST_CUT 0.2
/* A step is stretched by up to this factor if it then reaches the target. */
#define LAST_STEP_STRETCH 1.25
/* A path that grows faster than s^-FAST_GROWTH below LATE_S would only be thrown back from s = 0.
 * It goes no more than this share of the way at each step. */
#define FAST_GROWTH 0.3
#define LATE_S 0.003
#define DIVERGING_STEP_SHARE 0.8
/* The predictor drops its pole where the squared modulus of its denominator falls below this. */
#define LEAST_DENOMINATOR 0.01

/* ---- Divergence (verdict) ---- */

/* A path is taken to diverge if, below STEADY_S, it still grows like s^-w, with a w that is above
 * LEAST_GROWTH and changes by under one part in STEADY_PARTS from one point to the next. */
#define STEADY_S 1e-8
#define LEAST_GROWTH 0.02
#define STEADY_PARTS 64

/* ---- Polishing (verdict) ---- */

/* Newton's method reaches the rounding level from a tracked end in two or three iterations. */
#define POLISH_ITERATIONS 6
#define DOUBLE_ROUNDOFF 0x1p-52
/* It has settled when a correction is below SETTLED_STEP plus NOISE_MARGIN times the rounding error
 * for each unknown, and that error is negligible or changes by under one part in NOISE_PARTS. */
#define SETTLED_STEP 1e-10
#define NOISE_MARGIN 4
#define NEGLIGIBLE_NOISE 1e-13
#define NOISE_PARTS 8
/* The largest error of a regular end. */
#define REGULAR_ERROR 1e-8
/* An end's stated error is that of its worst unknown, which overstates that of a small one. Its own
 * estimate serves instead, with a margin in case it has partly cancelled. The stated error must
 * still leave it as many digits as rounded parameters may, since later tests go by that. */
#define OWN_ERROR_MARGIN 16

/* ---- Refining in double-double arithmetic (verdict) ---- */

/* One operation loses up to a few units of 2^-106, and a function some dozens. */
#define WIDE_ROUNDOFF 0x1p-100
/* A correction below this share of its unknown leaves nothing that a double would show. */
#define WIDE_SETTLED_STEP 0x1p-64
/* No unknown is told from zero below this share of its scale, whose square must fit in a double. An
 * unknown that is zero gains 16 digits or more in each iteration, and has to get down to there. */
#define FLOOR_SHARE 1e-100
#define REFINE_ITERATIONS 12
/* A path on which an unknown tends to zero never quite arrives. So the last point of a path that is
 * stuck is refined too, if the first correction is no larger than a tracker would accept. */
#define STUCK_REACH 1e-4
/* The push is so many times the rounding error, and all but one part in PUSH_PARTS must be undone.
 */
#define PUSH_ERRORS 256
#define PUSH_PARTS 4
/* A longer push, which shows the root to be as far from any other as a small error in double
 * precision does: see SEPARATION in verdict_constants.h. */
#define SEPARATING_PUSH 0x1p-26
/* Below this share of its scale, an unknown gains by an error that is relative to itself. */
#define TINY_UNKNOWN_SHARE 1e-4
/* A parameter that was rounded is in doubt by a few units in its last place. If that moves a root
 * by more than MOST_PARAMETER_EFFECT, the root may be an artefact of the rounding. */
#define PARAMETER_ROUNDOFF 0x1p-51
#define MOST_PARAMETER_EFFECT 1e-4
/* An effect below this is within the margin that every test of an exclusion leaves. */
#define NEGLIGIBLE_EFFECT 2e-15
/* The largest error that is ever stated, which only the effect of rounded parameters comes near. */
#define MOST_ERROR (MOST_PARAMETER_EFFECT + REGULAR_ERROR)
/* The error of an end that is refused although Newton's method settled. Otherwise it is 1. */
#define REFUSED_ERROR 0.5

/* ---- Telling ends apart (verdict) ---- */

/* Two ends are one root if their keys are nearer than KEY_GAP plus KEY_ERRORS times their errors. A
 * false match costs only another round. */
#define KEY_GAP 2e-7
#define KEY_ERRORS 8
/* They are two roots after all if an unknown differs by so many times their errors. Those are
 * estimates, and a false difference would hide a lost root, so the margin is wide. */
#define END_ERRORS 1024
/* With more paths than this to an instance, hashing their keys is quicker than comparing pairs. */
#define MOST_PAIRED 48

/* ---- Scales, and costs ---- */

/* An unknown whose median is below this share of the largest shows only rounding errors, and so
 * does one of a start root that is below this share of its scale. */
#define LEAST_SCALE_SHARE 1e-12
/* A lane changes its pivot only for one that is so many times better, as an exchange costs all the
 * lanes time. */
#define PIVOT_THRESHOLD 2
/* So many bytes of an instance's numbers fit in a GPU thread's registers beside its work. */
#define REGISTER_TABLE_BYTES 256
/* For choosing a device: the solves of a path, and the tracker's own operations in each solve. */
#define SOLVES_A_PATH 30
#define SOLVES_AN_UNKNOWN 4
#define SOLVES_A_FIXED_STEP 6.0
#define OPERATIONS_AN_UNKNOWN 60

/* ---- Teams and tickets ---- */

/* Between solves, a team pools its numbers in the slots of its board after the unknowns and the two
 * solutions: one pair of numbers from each member, then up to three, and then a ticket. */
#define FIRST_POOL (3 * TEAM_UNKNOWNS)
#define SECOND_POOL (FIRST_POOL + TEAM_SIZE)
#define TICKET_SLOT (FIRST_POOL + 4 * TEAM_SIZE)
#define LEAST_BOARD_SLOTS(unknowns, members) (3 * (unknowns) + 4 * (members) + 1)

/* The vectors that the tracker keeps from one solve to the next. */
#define PREDICTOR_VECTORS 4

/* A warp takes a ticket for each of its lanes at a time, or so many from a queue of so many paths.
 * Longer rolls keep more lanes at one instance, but a launch waits for the last roll. */
#define LONG_ROLL 4
#define LONG_ROLL_PATHS (1 << 21)

/* ---- Guards against zero and overflow, which fit single precision too ---- */

#define TINY 1e-20
#define TINY_SQUARE 1e-30
#define HUGE_SIZE 1e15
#define HUGE_SQUARE 1e30

#endif
