/* The tuned constants of the search for start roots. Most were found to work on the test problems
 * and are not derived, so each comment says what its value trades off.
 *
 * A relative size or distance is the largest over the unknowns, each divided by its own size plus
 * its scale. An unknown's scale is its median size over the roots. */
#ifndef RUNTIME_START_CONSTANTS_H
#define RUNTIME_START_CONSTANTS_H

#include "compiler/front/model.h"
#include "runtime/numeric/root_set.h"

#include <float.h>

/* ---- The choice of method ---- */

/* The work of a solve ab initio is its paths times (n^2 + this), for n unknowns. */
enum { AB_INITIO_PATH_OVERHEAD = 30 };

/* The most work for which the method `auto` solves ab initio. That reaches every component but is
 * usually the slower, so the limit rises with the evidence that monodromy would miss roots. */
static const double WORK_IF_COUNT_DECLARED = 1e4; /* the count will show whether it did */
static const double WORK_BY_DEFAULT = 2.5e5;
static const double WORK_IF_SHORT_OF_COUNT = 2e6;
static const double WORK_IF_FEW_PARAMETERS = 4e6;
static const double WORK_IF_SEVERAL_COMPONENTS = 2e7;
static const double WORK_IF_NO_FIRST_ROOT = 1e8;

/* Above this work, a system without parameters is tried in the family of its coefficients. That is
 * taken if a solve ab initio has so many paths for each of the family's roots: monodromy tracks
 * about 30, which are regular, and most of the others are not. */
static const double WORK_IF_NO_PARAMETERS = 1e6, PATHS_A_ROOT_FOR_FAMILY = 8;

/* The work allowed for an exact count of a generic member's roots, in about nanoseconds. A search's
 * is cached with its roots, and a start block's is made in every run. */
static const double COUNT_WORK_FOR_SEARCH = 5e8, COUNT_WORK_FOR_BLOCK = 2e7;

/* A family with more unknowns than this for each parameter has most of its coefficients fixed. That
 * may put its branch points far from parameters of modulus 1, or split it into components. */
enum { UNKNOWNS_PER_PARAMETER = 2 };

/* Monodromy cannot tell whether it will ever end. Above this Bezout number it must be asked for, or
 * be given a count. The message in generic.c quotes the value. */
static const double MOST_BEZOUT_FOR_AUTO = 1e24;

/* Monodromy's work is unknown beforehand. Claiming this much picks the fastest device. */
static const double MONODROMY_NOMINAL_WORK = 1e15;

/* ---- Generic parameters ---- */

/* exp, sin and cos of an argument up to this size leave doubles most of their digits. A parameter
 * is scaled by at most so many bits to get there. Each further scaling must cut the logarithm of
 * the arguments' sizes by the gain, or one that only nears a limit would be scaled without end. */
static const double MODERATE_ARGUMENT = 8, MODERATING_GAIN = 0.25;
enum { MOST_MODERATING_BITS = 128 };

/* ---- Verifying a root ---- */

/* Newton's method converges quadratically to a regular root, and only linearly to a singular one,
 * which this limit therefore rejects. */
enum { VERIFY_MOST_STEPS = 10 };

/* Scales need only the right order of magnitude, so they come from at most this many roots. */
enum { SCALE_MOST_SAMPLES = 64 };

/* An unknown is taken to be rounded as if it were larger by this share of its scale. Otherwise one
 * that is zero at the root would have to be found without any error. */
static const double VERIFY_ROUNDING_FLOOR = 1e-2;

/* An equation's rounding error is its bound times this, which is about the most relative error of a
 * complex product. */
static const double VERIFY_ROUNDOFF = DBL_EPSILON;

/* Pivots are compared relative to the rows' bounds on rounding. This weight of the unknowns is too
 * small to change that, but it gives a size to a row whose bound is zero, such as x = 0 at its
 * root. */
static const double VERIFY_PIVOT_WEIGHT = 1e-200;

/* The error is estimated from random samples, so the tests against it need margins. Newton's method
 * has converged at a correction within the first multiple of the error. An unknown within the
 * second multiple of its own error is set to zero. */
static const double VERIFY_CONVERGED_MARGIN = 4, VERIFY_ZERO_MARGIN = 32;

/* A root with a larger relative error could not be recognised when it is found again. */
static const double VERIFY_WORST_ERROR = ROOT_SET_TOLERANCE / 10;

/* The test of regularity moves the root by this multiple of its error, so that rounding does not
 * decide the result, and by at least the relative distance that follows. One simplified Newton step
 * must then leave at most the given share of the move. */
static const double CONTRACTION_ERRORS = 100, CONTRACTION_LEAST_MOVE = 1e-11;
static const double CONTRACTION_MOST_LEFT = 0.5;

/* A value counts as zero if it is within this multiple of its change when the point moves by its
 * error, plus this share of its bound on rounding. The point moves by at least the last, so that
 * the change is more than rounding. Wider margins would exclude roots that are merely close. */
static const double VANISH_CHANGES = 64, VANISH_ROUNDING = 1e-14, VANISH_LEAST_MOVE = 1e-13;

/* A point that Newton's method cannot refine is taken to be this near to a singular root, provided
 * that each equation is within the second share of its bound on rounding. */
static const double SINGULAR_ERROR = 1e-6, SINGULAR_RESIDUAL = 10 * 1e-6;

/* ---- The roots at one point of parameter space ---- */

/* The points that one thread verifies at a time, enough to repay setting up its work arrays. */
enum { FIBRE_POINTS_PER_TASK = 64 };

/* A point that refinement moves by more than this relative distance was not that root. The end of a
 * path should be accurate already, whereas a start block may give only a few digits. */
static const double PATH_END_MOST_MOVED = 1e-5, GIVEN_ROOT_MOST_MOVED = 0.02;

/* An image within this relative distance of a root confirms its symmetry without further tests. */
static const double IMAGE_EXACT = 1e-10;

/* A false symmetry stops the solve, so the evidence must be strong. Either the image is further
 * from a regular root than this multiple of both their errors, or it is near no root although its
 * own error is below the second value. */
static const double IMAGE_ERROR_MARGIN = 1e3, IMAGE_TRUSTED_ERROR = 1e-9;

/* Every later solve starts from these roots, so above this condition a better base point is worth
 * a search. */
static const double FIBRE_GOOD_CONDITION = 1e4;

/* A start root is kept in doubles. Newton's method comes back from that rounding only while its
 * square times the root's condition number is small. */
static const double DELICATE_MOST_CONDITION = 1e-3 / (DBL_EPSILON * DBL_EPSILON);

/* A start block's parameters may be special, so identities are tested at random ones that are this
 * far from them, relatively. The roots then move too little to be mistaken for others. */
static const double IDENTITY_NUDGE = 0x1p-40;

/* ---- First roots ---- */

/* Attempts are made in rounds, which threads share. More roots meet more components, and each costs
 * a path on the host. The search ends early once it has some, since monodromy needs only one. */
enum {
    FIRST_ROOTS_WANTED = 24,
    FIRST_ATTEMPTS_PER_ROUND = 32,
    FIRST_ROUNDS_WITH_ROOTS = 4,
    FIRST_MOST_ROUNDS = 32
};

/* Attempts cycle through these two lists, whose lengths are coprime so that every pair occurs.
 * The first is how freely the unknowns move, against 1 for the parameters. Unknowns that move
 * little stay generic and tend to reach the largest component, and those that move much reach
 * others. The second is the modulus of the random unknowns, since the roots' size is not known. */
static const double FIRST_MOBILITIES[] = {0.1, 0.3, 1, 10};
static const double FIRST_RADII[] = {1, 1, 1, 0.1, 10, 1, 100};

/* A small fixed coefficient can set some roots so far apart that only enormous loops join them to
 * the rest. So a later draw has one round more, from parameters so many times the usual size. The
 * number of these is coprime to that of the mobilities too. */
static const double FIRST_REACHES[] = {1e6, 1e12, 1e24};

/* The least-squares problem is dense, so these bound its cost. A fresh attempt is a better use of
 * time than a long descent. */
enum {
    DESCENT_MOST_ROWS = 2 * MODEL_MAX_UNKNOWNS,
    DESCENT_MOST_PARAMETERS = 600,
    DESCENT_MOST_STEPS = 200
};

/* A variable moves in units of its modulus plus this, so that it can pass through zero. */
static const double DESCENT_LEAST_UNIT = 0.1;

/* The descent aims at the first scaled residual. From the second, Newton's method can finish. */
static const double DESCENT_GOAL = 1e-11, DESCENT_ACCEPTED = 1e-8;

/* The path to the wanted parameters ends at this time, where rho = exp(-time) is below roundoff. */
static const double FIRST_PATH_END_TIME = 37;

/* A path with more steps than this costs more than a fresh attempt. */
enum { FIRST_PATH_MOST_STEPS = 1000 };

/* ---- Monodromy ---- */

/* The nodes of the complete graph. More of them close more loops, but each root then costs
 * NODES (NODES - 1) paths. */
enum { MONODROMY_NODES = 4 };

/* The device's rounds. Another edge is a cheaper cure for a failed path than the pivoting round. */
enum { MONODROMY_ROUNDS = 2 };

/* The roots in one batch, which bounds its memory, and in one item of shared or checkpointed work,
 * which should fill the device. */
enum { MONODROMY_MOST_BATCH = 1 << 18, MONODROMY_CPU_SLICE = 2048, MONODROMY_GPU_SLICE = 1 << 16 };

/* The moduli of the parameters of successive temporary nodes. Branch points may lie at any size, so
 * the cycle goes ever further out and in, and keeps returning to 1, where paths are cheapest. Each
 * other size is repeated, because only an edge between two such nodes stays at that size. */
static const double LOOP_RADII[] = {1,    1, 2,  2,  1,  0.3, 0.3, 1,   5,   5, 5,   1,   0.05,
                                    0.05, 1, 30, 30, 30, 1,   300, 300, 300, 1, 1e4, 1e4, 1e4};
enum { LOOP_RADIUS_COUNT = sizeof LOOP_RADII / sizeof *LOOP_RADII };

/* A size that has brought new roots is kept until so many temporary nodes in a row bring none. */
enum { LOOP_TRIES_AT_RADIUS = 6 };

/* The search stops after LEAST + PATHS / (orbits + OFFSET) temporary nodes in a row without a new
 * root. A few roots have few branch points, which many loops miss, but their loops are cheap. A
 * search that is short of a declared count waits longer by the last factor. */
enum {
    STAGNATION_LEAST = 4,
    STAGNATION_PATHS = 1200,
    STAGNATION_OFFSET = 20,
    STAGNATION_SHORT_FACTOR = 2
};

/* The candidates for the base point. Ill-conditioned roots get as many as the paths allow. */
enum { BASE_LEAST_CANDIDATES = 4, BASE_MOST_CANDIDATES = 48, BASE_PATHS = 1024 };

/* A rough forecast of the paths, which only decides the device and whether to compile. An orbit
 * takes about so many paths with a declared count, and so many without. First roots that hardly
 * repeat give no estimate of the orbits, and the last is assumed. */
static const double FORECAST_PATHS_IF_COUNTED = 16, FORECAST_PATHS = 32, FORECAST_ORBITS = 5000;

/* Losing this share of the paths between nodes draws a warning. The other edges make up for less.
 */
enum { MONODROMY_WARNING_PERCENT = 20 };

/* ---- A large search ---- */

/* It takes over from the graph at so many orbits, or at the second number if it is only to estimate
 * the roots. Below that, the graph's several nodes make up for a root that is hard at one. */
enum { LARGE_SEARCH_ORBITS = 8192, SIZING_ORBITS = 128 };

/* Among more roots than this, some are ill-conditioned at any parameters. So monodromy does not
 * look for better ones on behalf of a start block. */
enum { LARGE_BLOCK_ROOTS = 1 << 16 };

/* A loop is a triangle. Unless branch points are scattered, only so many of LOOP_RADII are used. */
enum { LOOP_CORNERS = 2, LOOP_NEAR_RADII = 4 };

/* Chao's estimate tells one capture from two, and two from more. So many paths also
 * join a straggler to the rest: about one in a hundred from a stray jumps there by mistake. */
enum { MOST_CAPTURES = 3 };

/* The ends that one thread looks up at a time, and the numbers in a batch of new orbits. */
enum { LOOP_ENDS_PER_TASK = 256, ORBIT_BATCH_VALUES = 1 << 22 };

/* The end of a path at a root that double precision cannot settle may be this far from it. */
static const double HARD_ROOT_MOST_MOVED = 1e-3;

/* A root is refined in higher precision if rounding may move an unknown by this share of itself.
 * That is a tenth of what a certificate allows, since the error is only an estimate. */
static const double ORBIT_OWN_ERROR = 1e-9;

/* New orbits are stragglers if one loop brings no more than this share of the known ones. That is
 * far more than the paths that jump. */
static const double STRAGGLER_SHARE = 1.0 / 256;

/* The search stops once the loops since its last new root would all miss a root with at most this
 * chance. Each is taken to miss at least the second share of the roots, since the last ones are
 * harder to reach than most. */
static const double ACCEPTED_MISS_CHANCE = 1e-4, LEAST_MISSED_SHARE = 0.15;

/* It gives up after about so many loops in a row that brought only stragglers. */
enum { MOST_LATE_LOOPS = 32 };

/* Branch points count as scattered once a loop brings so many times the roots that were thought to
 * be left at most. */
enum { SURPRISE = 4 };

/* An estimate is only a lower bound if loops take less than this share of the roots to others.
 * Below the second share, its loop needs more corners to forget where each root began. */
static const double LEAST_MIXING = 0.5, GOOD_MIXING = 0.97;
enum { SLOW_MIXING_CORNERS = 24 };

/* The time is forecast once a loop has so many recaptures. It allows so many loops for hard roots.
 */
enum { FORECAST_RECAPTURES = 50, FORECAST_LATE_LOOPS = 2 };

/* An estimate from m recaptures errs by about 1 / sqrt(m). Its loop has so many corners, and so
 * has any loop while the unseen roots outnumber the known ones by the last factor. */
enum { SIZING_RECAPTURES = 400, SIZING_CORNERS = 8, EARLY_UNSEEN = 16 };

/* A loop that checks an estimate aims at so many recaptures. Each further one has so many times the
 * corners, up to the limit. */
enum { CHECKING_RECAPTURES = 150, SIZING_GROWTH = 3, SIZING_MOST_CORNERS = 250 };

/* ---- Solving ab initio ---- */

/* More paths than this would not end in any useful time. The message in start_plan.c quotes it. */
static const double AB_INITIO_MOST_PATHS = 1e9;

/* The device takes batches of so many complex numbers through so many rounds, and leaves the hard
 * paths to the host. The second round is only for paths that share a root, or it would track every
 * path that diverges again. */
enum { AB_INITIO_BATCH_VALUES = 1 << 23, AB_INITIO_DEVICE_ROUNDS = 2 };
/* From this degree of an equation on, the roots are counted before any path is tracked. */
enum { AB_INITIO_HIGH_DEGREE = 32 };

/* Fewer paths than this take less time than the search for a cheaper form of their equations. */
enum { AB_INITIO_OPTIMISED_PATHS = 64 };

/* The start roots that a thread makes at a time. */
enum { AB_INITIO_ROOTS_A_TASK = 1024 };

/* With more paths than this, an end that double precision leaves in no doubt is refined no further,
 * as in a large batch. That would take longer than tracking it did. */
enum { AB_INITIO_THOROUGH_PATHS = 2000 };

/* So many paths repay compiling an elimination whose pivots are planned, at so many start roots.
 * If it fails one path in AB_INITIO_LEFT_PARTS, a kernel that pivots takes those before the host.
 */
enum { AB_INITIO_PLANNED_PATHS = 1 << 15, AB_INITIO_SAMPLES = 16, AB_INITIO_LEFT_PARTS = 100 };

/* The paths times the operations of one iteration, below which building the device's programs would
 * not be repaid. */
static const double AB_INITIO_LEAST_DEVICE_WORK = 5e5;

/* ---- The choice of a polyhedral start ---- */

/* In units of one regular path: what a path that diverges costs, and what it costs to set up the
 * polyhedral homotopy. */
static const double DIVERGING_PATH_COST = 8, POLYHEDRAL_SETUP_COST = 40;

/* The limits on the test that spares that search, which looks at every set of unknowns. */
enum { SUBSETS_MOST_UNKNOWNS = 26, SUBSETS_A_PATH = 16 };

/* Work on mixed cells is in steps of about 3 ns. `auto` spends so many for each unit of the work of
 * a solve ab initio, which is a small share of that solve, and at most about half a minute. A user
 * who asks for a polyhedral start gets about an hour, and `check` about two seconds a count. A
 * bound on the roots that monodromy has found gets about as long as their exact count. */
static const double CELLS_WORK_SHARE = 200, CELLS_MOST_WORK = 1e10;
static const double CELLS_WORK_IF_ASKED = 1e12, CELLS_WORK_IN_CHECK = 6e8,
                    CELLS_WORK_FOR_BOUND = 2e8;

/* The most steps spent on finding which equations can do without the origin. */
static const double ORIGINS_MOST_WORK = 3e7;

/* ---- Scaling the equations ---- */

/* The random points at which an equation's size is taken, since one may lie near a zero of it. */
enum { SCALING_SAMPLES = 3 };

/* A value with fewer significant bits than this, out of UNITS_BITS, is rounding error. */
enum { SCALING_GUARD_BITS = 64 };

/* A value beyond 2 to this power, either way, is taken to be infinite or zero. */
static const double SCALING_MOST_EXPONENT = 1e6;

/* ---- The search for a grouping of the unknowns ---- */

/* Its budgets are in steps of about one machine operation. It may spend so many for each path of
 * the total degree, and a few paths more, so that it stays cheaper than the tracking that it saves.
 */
static const double GROUPING_STEPS_PER_PATH = 3e4, GROUPING_EXTRA_PATHS = 10;

/* Counting can take exponential time. These limit the whole search, the count of one grouping, and
 * the count of a grouping that the file declares, which is the only one tried. */
static const double GROUPING_MOST_STEPS = 6e7, GROUPING_STEPS_PER_COUNT = 2e6;
static const double GROUPING_STEPS_IF_DECLARED = 2e8;

/* The steps charged for setting up a count, and for each group in each state of its recursion. Each
 * group is also charged this share of one pass over the equations, for finding its degrees. */
static const double GROUPING_PASSES_PER_GROUP = 0.5;
enum { GROUPING_SETUP_STEPS = 500, BEZOUT_STEPS_PER_GROUP = 8 };

/* The search begins from so many greedy groupings, each with this much more slack than the last and
 * so with larger groups. They are left out if the degrees of the unknowns, one at a time, would
 * take the last number of steps. */
enum { GROUPING_GREEDY_GUESSES = 3 };
static const double GROUPING_SLACK_STEP = 0.4, GROUPING_MOST_GREEDY_STEPS = 3e6;

/* ---- The layout of paths ---- */

enum {
    LAYOUT_MOST_PARTS = 8,          /* each is compiled into kernels of its own */
    LAYOUT_MOST_IMAGE_VALUES = 2000 /* a kernel holds all the images of a root at once */
};

/* Layouts are compared by a path's cost of n^2 + LINEAR n + FIXED, for n unknowns. The lower terms
 * keep very small blocks from seeming free. */
enum { LAYOUT_COST_LINEAR = 4, LAYOUT_COST_FIXED = 8 };

/* A start block that cannot be counted is checked by tracking the conjugates of up to so many of
 * its roots. That costs about as much as one instance in the interpreter. */
enum { MOST_CONJUGATED_ROOTS = 4096 };

#endif
