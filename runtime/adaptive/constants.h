/* Every tuned constant of the adaptive-precision tracker, its endgames and the tests of its ends.
 *
 * Times and steps are in tau = -log rho. Errors and speeds are in the tracker's weighted norm. Most
 * values were found by trial and follow from no theorem, so a comment says what a value guards
 * against or trades off. "Verdict" marks those that decide how an end is labelled: a wrong value
 * there gives a wrong answer, where elsewhere it mostly costs time or fails a path. */
#ifndef RUNTIME_ADAPTIVE_CONSTANTS_H
#define RUNTIME_ADAPTIVE_CONSTANTS_H

/* ---- Step control ---- */

/* Steps aim at this error of prediction, times the distance that remains. A larger one saves steps
 * and risks jumps between paths. Each further attempt at a path multiplies it by the factor. */
static const double PREDICTION_TOLERANCE = 1.5e-3, TIGHTENING_FACTOR = 0.03;
/* A step is rejected if an error is this many times its aim. */
static const double REJECTED_ERROR_RATIO = 8;
/* A path that goes like rho^(1/c) has c times its speed still to go. This stands in for c. */
static const double REMAINING_PER_SPEED = 10;

/* The first point is sought at this time, or earlier on each further attempt, and must be this near
 * the start root. Each failure goes back by a fixed amount and a share of the time. rho has to stay
 * a double. So many levels of MPC above the first are tried before the path is given up. */
static const double DEPARTURE_TIME = -4, DEPARTURE_PER_TIGHTNESS = 2, DEPARTURE_TOLERANCE = 0.005;
static const double DEPARTURE_RETREAT = 1.5, DEPARTURE_RETREAT_SHARE = 0.125, EARLIEST_TAU = -650;
enum { DEPARTURE_MPC_LEVELS = 2 };

/* Bounds on a step. The least is relative to the time, of which it changes only the last digits. A
 * step may be stretched by the given share of itself, to spare a sliver before the goal. */
static const double TAU_STEP_FIRST = 1, TAU_STEP_MOST = 12, TAU_STEP_LEAST = 1e-13;
static const double TAU_STEP_STRETCH = 0.1;
/* The next step falls a little short of the ideal one, and follows the ideal's trend. The limits on
 * growth and trend keep one unusually small error from causing a run of rejections. */
static const double GROWTH_SAFETY = 0.95, GROWTH_MOST = 2, IDEAL_GROWTH_MOST = 4;
static const double TREND_LEAST = 0.7, TREND_MOST = 1.3;
/* A rejected step shrinks as its error suggests, with a margin, and between two bounds because so
 * large an error says little about the right length. */
static const double SHRINK_SAFETY = 0.8, SHRINK_LEAST = 0.25, SHRINK_MOST = 0.6;
/* In one step's run of rejections: how often the oldest point is dropped, when the latest point is
 * corrected again, and when the path counts as stuck. The cheaper remedies come first. */
enum { DROP_POINT_PERIOD = 6, RECORRECT_AT_REJECTION = 8, STUCK_AT_REJECTION = 40 };

/* A coordinate takes over the chart once it is this large. Above 1, the chart changes seldom. */
static const double CHART_LIMIT_FIRST = 1.5, CHART_LIMIT = 3;

/* Hermite's predictor has order twice its points. More points reach further back along the path. */
enum { HERMITE_POINTS = 3 };
/* A coordinate is extrapolated as a power of rho only this far from tau = 0, and only if its
 * logarithmic rate is above the least and has changed by less than the given share of itself. */
static const double POWER_LAW_TIME = 2, POWER_LAW_LEAST_RATE = 0.005, POWER_LAW_DRIFT = 0.3;

/* Work is counted in about nanoseconds, by a model and not by a clock, so that results repeat. An
 * iteration in doubles has a fixed cost, and one for each entry of the tape and of the matrix. The
 * other arithmetics multiply it. Block floating point is quicker than MPC but counts the same, so
 * that a path gets as far in either. */
static const double WORK_FIXED = 200, WORK_PER_TAPE_ENTRY = 1.5, WORK_PER_MATRIX_ENTRY = 5;
static const double WORK_DOUBLE_DOUBLE = 6, WORK_MPC = 50, WORK_MPC_BITS = 6;
static const double WORK_HIGH_ORDER_PREDICTION = 8e4;
/* A path fails after the work of so many iterations in doubles. */
static const double PATH_WORK_LIMIT = 2e6;

/* ---- The corrector ---- */

/* Steps aim at this ratio of the second correction to the first, well inside Newton's basin. */
static const double CORRECTOR_CONTRACTION = 0.03;
/* Roundoff times the condition number estimates the rounding error of a correction. One within the
 * first multiple of that is noise. Within the second, noise may be why the corrector failed. */
static const double CORRECTOR_NOISE = 4, CORRECTOR_NEAR_NOISE = 250;
/* The condition number times the squared correction bounds the error that the correction leaves. */
static const double CORRECTOR_ERROR_BOUND = 0.01;
/* After the first few iterations, corrections that shrink more slowly than this end the attempt. */
static const double CORRECTOR_STALL = 0.3;
enum { CORRECTOR_ITERATIONS = 6, CORRECTOR_FREE_ITERATIONS = 3 };
/* A point that is corrected again is kept if the last correction is this share of them all. */
static const double RECORRECTED_SHARE = 1e-3;

/* The patient corrector takes over at a rejection above the first condition number. Below the
 * second, the tracker goes back to the plain corrector and Hermite's predictor. */
static const double PATIENT_ON_CONDITION = 1e6, PATIENT_OFF_CONDITION = 1e5;
/* It goes on until the probe changes by less than this share, which is then about the error of the
 * tangent. A tangent with a larger error than a prediction's would shorten the next steps. */
static const double PATIENT_PROBE_CHANGE = 1e-4;
/* Its third largest correction is two iterations on, so it aims at this share of the contraction.
 */
static const double PATIENT_CONTRACTION_SHARE = 0.1;
enum { PATIENT_ITERATIONS = 20 };

/* ---- Tests against path jumping ---- */

/* Paths crowd together where they sweep past infinity. So above this speed, and within this time of
 * tau = 0, a step moves the point no further than the given distance. */
static const double SWEEP_SPEED = 2, SWEEP_TIME = 8, SWEEP_DISTANCE = 0.35;
/* Above this condition number, rounding errors would be mistaken for the signs of a jump. */
static const double JUMP_TEST_CONDITION = 1e6;
/* The predicted tangent is a difference quotient over this share of the step. On the right path,
 * its error over the step is a few times the point's, and may be the given multiple. */
static const double TANGENT_DIFFERENCE = 1e-4, TANGENT_ERROR_MULTIPLE = 5;
/* Steps longer than the first length are tested by log |det J|, and coordinate by coordinate. The
 * determinant costs logarithms, so it is taken only after steps longer than the second. Until two
 * values of it give a rate to test against, no step is longer than the third. */
static const double LONG_STEP = 0.4, LOG_DET_STEP = 0.1, UNTESTED_STEP = 0.8;
/* The errors that those tests aim at: in log |det J|, and relative to a coordinate. */
static const double LOG_DET_TOLERANCE = 0.25, COMPONENT_TOLERANCE = 0.01;
/* A coordinate's error is ignored within these multiples of its correction and its rounding. */
static const double COMPONENT_CORRECTIONS = 100, COMPONENT_NOISE = 1e4;
/* A shorter step should cut the error by far more than this factor. If it does not, after so many
 * rejections, the points behind lie on two paths. */
static const double JUMP_ERROR_DECREASE = 0.5;
enum { JUMP_REJECTIONS = 2 };

/* ---- Precision ---- */

/* Precision is raised when the rounding error passes this share of the distance that remains, which
 * keeps it far below the prediction's error. It is lowered when the lower level would use only the
 * given share of that limit. */
static const double ROUNDING_LIMIT = 1e-5, LOWERING_MARGIN = 0.01;
/* So that the level does not flicker, it is held for some steps after each change. After a raise,
 * that is one step more for each so many that the path has taken. */
enum { HOLD_AFTER_RAISE = 8, HOLD_STEPS_DIVISOR = 8, HOLD_AFTER_LOWERING = 2 };
/* In a run of rejections that noise may explain, precision is raised this often. */
enum { RAISE_PRECISION_PERIOD = 4 };

/* ---- The high-order predictor ---- */

/* It is slow, so it takes over only after many rejections of short steps at a large condition
 * number, with no longer step between them. The patient corrector has then not helped. */
static const double HIGH_ORDER_ON_CONDITION = 1e7, HIGH_ORDER_ON_STEP = 0.1;
enum { HIGH_ORDER_ON_REJECTIONS = 30 };
/* The most points that it extrapolates. Every few rejections in a row, it drops the oldest ones. */
enum { HIGH_ORDER_POINTS = 16, HIGH_ORDER_DROP_PERIOD = 3, HIGH_ORDER_DROPPED = 2 };
/* Extrapolation from many points magnifies their errors. So each is corrected for longer, until the
 * correction times the condition number is this small, and the precision covers the square of the
 * condition number with bits to spare. */
static const double HIGH_ORDER_ERROR_BOUND = 0x1p-50;
enum { HIGH_ORDER_ITERATIONS = 12, HIGH_ORDER_GUARD_BITS = 64 };
/* It also needs nearly even spacing, so steps grow more slowly than with Hermite's predictor. */
static const double HIGH_ORDER_SAFETY = 0.8, HIGH_ORDER_GROWTH_MOST = 1.25;

/* ---- The endgame ---- */

/* rho and the coordinates must stay within the range of doubles. A path that reaches either limit
 * is undecided. */
static const double LATEST_TAU = 690, LEAST_WEIGHT = 1e-250;
/* Valuations are difference quotients over at least this time, which evens out rounding errors. */
static const double VALUATION_INTERVAL = 1.5;
/* A path grows steadily if a homogenising coordinate has a valuation v above the
 * least (a winding number of 500), v drifts by less than the given share of v min(v, 1) in a unit
 * of time, and the coordinate's logarithm, relative to its group, is below the last value. */
static const double DIVERGING_VALUATION = 0.002, DIVERGING_DRIFT = 0.05, DIVERGING_LOG_SIZE = -1.5;
/* A path is in the endgame's operating zone if its speed is within the given multiple of its
 * rounding error. It is also there if the speed's valuation is positive, changes by a small share
 * of itself, and is well above that of every homogenising coordinate. */
static const double ZONE_NOISE = 100, ZONE_LEAST_VALUATION = 0.0005, ZONE_DRIFT = 0.1;
static const double ZONE_HOMOGENISING_SHARE = 0.5;

/* Newton's method at rho = 0 is tried from this time on, once the path is this slow. A failure
 * costs a few iterations, so the next try waits for a fixed time and a share of the time so far. */
static const double REGULAR_END_TIME = 2, REGULAR_END_SPEED = 0.05;
static const double REGULAR_END_PAUSE = 1, REGULAR_END_PAUSE_SHARE = 0.0625;
/* Verdict (regular, and so not singular): the first correction is within a share of the speed, the
 * others contract as they cannot at a multiple root, the probe changes by less than a share of its
 * norm, and within so many iterations a correction is noise or a tiny share of the speed. */
static const double REGULAR_END_FIRST = 0.2, REGULAR_END_CONTRACTION = 0.05;
static const double REGULAR_END_PROBE_CHANGE = 0.25, REGULAR_END_LAST = 1e-8;
enum { REGULAR_END_ITERATIONS = 6 };

/* ---- Cauchy's integral ---- */

/* Samples on one loop: at least so many, and one for each so many bits of accuracy. More samples
 * let a wider circle reach the accuracy. The first circle allows for a radius of convergence of
 * exp(-margin). */
enum { CAUCHY_SAMPLES = 12, CAUCHY_BITS_PER_SAMPLE = 24 };
static const double CAUCHY_RADIUS_MARGIN = 3;
/* A failed circle is costly, so the pause between tries grows. A path outside the operating zone
 * waits several pauses more, and longer still if a homogenising coordinate is moving. */
static const double CAUCHY_PAUSE = 3, CAUCHY_PAUSE_GROWTH = 1.4;
static const double CAUCHY_PAUSES_OUTSIDE_ZONE = 4, CAUCHY_WAIT_WHILE_MOVING = 60;
/* The first try makes at most so many loops, and each further try twice as many. A speed with the
 * valuation v suggests a winding number of 1 / v or more, and allows the given multiple of that. */
enum { CAUCHY_FIRST_LOOPS = 8, CAUCHY_WINDING_MULTIPLE = 2 };
/* Steps allowed for each sample: on the first loop or with the high-order predictor, and otherwise.
 * A circle that needs more passes close to a branch point, and a smaller one is cheaper. */
enum { CAUCHY_STEPS_SLOW = 40, CAUCHY_STEPS = 10 };
/* Verdict (singular), through the winding number: a path has closed if it is back to within this
 * multiple of its error. That is found by a few more corrections, and includes some roundings of
 * the angle. */
static const double CAUCHY_CLOSING_ERRORS = 30, CAUCHY_ANGLE_ROUNDINGS = 8;
enum { CAUCHY_CLOSING_ITERATIONS = 2 };
/* Before any sample is refined, the negative powers must be under this share of the distance that
 * remains. Refinement then begins at so many bits and doubles them. It goes straight to the full
 * accuracy once that is less than the given multiple of a stage's. */
static const double CAUCHY_SCREEN = 1e-3, CAUCHY_LAST_STAGE = 1.5;
enum { CAUCHY_FIRST_BITS = 64 };
/* Margins in bits. Samples are refined by the first beyond what the negative powers must reach, and
 * the second is lost to each round of sums or quotients. Refinement stops when the next correction
 * is predicted to pass its goal by the third, and fails when one gains less than the fourth. */
enum { CAUCHY_GUARD_BITS = 12, CAUCHY_LOST_BITS = 4, CAUCHY_STOP_BITS = 8, CAUCHY_GAIN_BITS = 2 };
/* Up to this accuracy and condition number, a Jacobian in double-double serves to refine samples. A
 * residual in MPC then costs about so many iterations in doubles. */
enum { CAUCHY_MIXED_BITS = 200 };
static const double CAUCHY_MIXED_CONDITION = 0x1p36, CAUCHY_RESIDUAL_WORK = 15;
/* Verdict (diverged): the limit is at infinity if a homogenising coordinate is within the first
 * number of bits of the error. If it is not, but lies the second number of bits below its size on
 * the circle, the circle is too wide to tell. */
enum { CAUCHY_INFINITE_BITS = 8, CAUCHY_UNDECIDED_BITS = 16 };

/* ---- Classifying ends ---- */

/* Newton's iterations on a regular root, in doubles alone and with rising precision. The precision
 * begins with guard bits above the accuracy wanted. A correction within the second number of bits
 * of that accuracy ends the iteration, and the path fails if the last is not within the third. */
enum { REFINE_DOUBLE_ITERATIONS = 2, REFINE_ITERATIONS = 12 };
enum { REFINE_GUARD_BITS = 12, REFINE_SETTLED_BITS = 8, REFINE_ACCEPTED_BITS = 20 };
/* A regular root's error is this many bits below the inverse of its condition number, so that no
 * other root lies within it. */
enum { REFINE_SEPARATION_BITS = 48 };
/* Verdict (real, excluded): an unknown's error is this multiple of its estimated rounding error, in
 * doubles and in higher precision, where bits are cheap. It never underflows to zero. */
static const double ERROR_MARGIN_DOUBLE = 8, ERROR_MARGIN_PRECISE = 1024, ERROR_LEAST = 1e-300;
/* Doubles do not suffice if a part lies within this multiple of its error, or that multiple of an
 * error passes the given share of its unknown. */
static const double DOUBT_ERRORS = 1e3, DOUBT_SHARE = 1e-8;
/* Verdict (singular): a limit with winding number 1 is regular if its error times the condition
 * number is small, and the probe changes by a small share over a ball so many bits wider than the
 * error. At a singular point it would change by about its own size. */
static const double NONSINGULAR_ERROR_BOUND = 1e-3, NONSINGULAR_PROBE_CHANGE = 0.1;
enum { NONSINGULAR_BALL_BITS = 10 };
/* Verdict (a root of an overdetermined system): the relative error of data that were printed from
 * doubles, which is about their fifteenth digit. */
static const double DATA_ROUNDOFF = 0x1p-49;
/* Verdict (excluded): an equation, a pole or an exclusion may vanish if it is no larger than its
 * change over this multiple of the root's error, plus this many roundings of its terms. */
static const double VANISHING_ERRORS = 64, VANISHING_ROUNDINGS = 64;

/* ---- Sharpening ---- */

/* The digits asked for get guard bits. Each pass works to a margin beyond them, and to no less than
 * the least. A part much smaller than its unknown needs a further pass, of which there are few. */
enum { SHARPEN_GUARD_BITS = 8, SHARPEN_MARGIN_BITS = 24, SHARPEN_LEAST_BITS = 100 };
enum { SHARPEN_PASSES = 4 };
/* Until a pass succeeds, a root is credited with these bits, so that a double's digits print. */
enum { SHARPEN_INITIAL_BITS = 56 };
/* Newton's method carries extra bits against the condition number, and stops within so many bits of
 * the rounding error. Each iteration doubles the digits, so their limit only stops a failure. */
enum { SHARPEN_NEWTON_BITS = 64, SHARPEN_NOISE_BITS = 8, SHARPEN_ITERATIONS = 80 };
/* A result further than this from the given regular or singular root is some other root. */
static const double SHARPEN_REGULAR_MOVE = 1e-6, SHARPEN_SINGULAR_MOVE = 1e-13;
/* The path into a singular root starts 2^-bits from it, and nearer after each failure. The nearest
 * is in the last digits of a double. The tracker runs at the given tightness. */
enum { SHARPEN_FARTHEST_BITS = 18, SHARPEN_NEARER_BITS = 16, SHARPEN_NEAREST_BITS = 50 };
enum { SHARPEN_TIGHTNESS = 1 };
/* The multiplicity counts only the paths that were seen, so a few more loops are allowed. The
 * limit's error is widened by some bits. Cauchy's integral is too slow beyond the most. */
enum { SHARPEN_SPARE_LOOPS = 8, SHARPEN_CAUCHY_LOST_BITS = 2, SHARPEN_CAUCHY_MOST_BITS = 20000 };

/* ---- The endgame's options. A depth is -log2 rho. ---- */

/* Data of up to so many bits are ordinary. The bits beyond, up to the most, are the excess. The
 * accuracies below grow with the data's height, and with a multiple of the excess. */
enum { ORDINARY_DATA_BITS = 10, MOST_EXCESS_BITS = 100, HEIGHT_PER_EXCESS = 2 };
/* Verdict (diverged, singular, excluded), unless an exact count confirms it: the least accuracy of
 * Cauchy's limits, of regular roots, and of a root at which a test seems to vanish. */
enum { CAUCHY_BITS = 90, REGULAR_BITS = 72, ZERO_BITS = 256 };
/* Errors, depths and rho itself are doubles, which bounds every accuracy and depth. */
enum { MOST_ACCURACY_BITS = 940 };
/* A growing path is first followed to the least depth, and to a margin past the spread of the data.
 * Most paths to finite roots have turned by then. Each deepening multiplies the depth. */
enum { LEAST_DEPTH = 26, DEPTH_MARGIN = 14, DEEPENING_FACTOR = 3 };
/* Until then it gets the work of so many iterations in doubles, and each deepening multiplies that.
 * Paths that run beside a curve at infinity are far costlier than those that turn. */
static const double GROWING_ITERATIONS = 4e3, DEEPENING_WORK_FACTOR = 5;
/* One that has had this much work is saved where it stops, and later goes on from there. A cheaper
 * one starts again, so the memory that is held is small beside the time that has been spent. */
static const double PAUSED_ITERATIONS = 500;
/* A winding number is at most the number of paths. This bounds the cost where they are many. */
enum { MOST_WINDING_NUMBER = 1000 };

/* ---- Settling an instance whose regular roots fall short of its paths ---- */

/* The work allowed for an exact count, in about nanoseconds: an amount that is not noticed in an
 * instance of a family or in a solve ab initio, and more for each path that the count would spare
 * Cauchy's integral, as a multiple of one iteration in doubles. */
static const double COUNT_WORK_IN_FAMILY = 3e7, COUNT_WORK_AB_INITIO = 3e8;
static const double COUNT_ITERATIONS_A_PATH = 400;
/* After this much, a count ab initio goes on only if no end is seen to lie on a curve. */
static const double COUNT_WORK_BEFORE_CURVES = 2e7;
/* A path that sticks on the device at this many times its unknowns' units most likely diverges. It
 * is tracked only if roots are missing, or there is no count. */
static const double POSTPONED_SIZE = 1e3;
/* While roots fall short of the count, paths are deepened: so many times in an instance's first
 * try, where a jump between paths is as likely a cause, and in a later one until the range of
 * doubles is used up. */
enum { FIRST_DEEPENINGS = 2, MOST_DEEPENINGS = 4 };
/* Without a count, a root of up to this multiplicity is taken to the greatest accuracy. The cost
 * goes with the square of the multiplicity, so a higher one gets fewer bits in proportion. */
enum { FULLY_SEPARATED_MULTIPLICITY = 4 };

/* ---- Collecting ends into roots ---- */

/* Verdict. Two ends are one point if they are within this many times their estimated errors, or
 * agree to nearly all the digits of two doubles. */
static const double SAME_END_ERRORS = 8, SAME_END_ROUNDOFF = 0x1p-101;
/* In a family, so many more paths than arrive may belong to a singular root, if the start set lacks
 * some. */
enum { MISSING_PATHS = 2 };
/* Undecided paths may belong to it too. Beyond so many for each that arrived, the bound on its
 * multiplicity is too loose to be worth testing against, and the instance is incomplete anyway. */
enum { UNKNOWN_PATHS_A_KNOWN_ONE = 16 };

#endif
