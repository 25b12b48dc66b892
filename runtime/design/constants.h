/* The tuned constants of the search for mechanisms. None makes a verdict: simulation does. Those of
 * the kernel are beside their code, in runtime/kernels/design/. */
#ifndef RUNTIME_DESIGN_CONSTANTS_H
#define RUNTIME_DESIGN_CONSTANTS_H

/* ---- Defaults and definitions ---- */

/* The defaults describe a mechanism that one would build. */
#define DEFAULT_TRANSMISSION 30.0
#define DEFAULT_LINK_RATIO 10.0
#define DEFAULT_REACH 5.0
/* Of a path, in steps from one position to the next. No curve strays farther from its chords if it
 * is sampled at even steps of its length. A step counts as at least the second, in sizes. */
#define DEFAULT_DETOUR 0.5
#define SHORTEST_TASK_STEP 0.02
enum { DEFAULT_LINKS = 6, DEFAULT_SLIDERS = 1, DEFAULT_TOP = 20 };
#define DEFAULT_SEEDING \
    (SEEDS_RANDOM | SEEDS_COGNATES | SEEDS_GROWTH | SEEDS_VARIATION | SEEDS_FOCUS)

/* Fewer positions than the first leave the place and the size of a seed undetermined. A drawing and
 * a formula are sampled at the others by default. */
enum { LEAST_POSITIONS = 3, CURVE_POSITIONS = 60, FORMULA_POSITIONS = 41 };

/* A position is met exactly if it is within this many sizes and radians, as for `synth`. */
#define EXACT_TOLERANCE 1e-6

/* Designs of one topology are near-copies if all their joints are within this of each other, once
 * the plane is drawn into the unit disc. It is the default of synth's --distinct. */
#define NEAR_COPY 0.1

/* Errors below this many sizes of the task count as equal, so that the simpler linkage wins. */
#define NEGLIGIBLE_ERROR 1e-9

/* ---- Limits ---- */

/* A penalty lets a limit be passed a little, and limits are tested only at samples. So the fit
 * keeps this much in hand: 0.4% of the link ratio, 0.8% of the sine of the transmission angle, 0.2%
 * of a length, and 0.04% of the task's size from a region. */
#define LIMIT_MARGIN 0.004
/* A detour can be brief, and reach well beyond its samples. So this share of the leeway is kept. */
#define DETOUR_MARGIN 0.15
/* In degrees. The fit keeps this far from dead points, whatever is allowed. With a limit below the
 * second, it walks delicately once a seed's first stage is over. */
#define LEAST_TRANSMISSION 0.2
#define DELICATE_TRANSMISSION 10.0

/* A seed's penalty is low, so that it can cross a limit on its way. After that the penalty is the
 * trial's cost times a stiffness, and a limit is passed by about one over that. */
#define FIRST_PENALTY 3e-3
#define EXPLORING_STIFFNESS 30.0
#define FINISHING_STIFFNESS 300.0
#define LEAST_PENALTY 1e-14
#define MOST_EXPLORING_PENALTY 10.0
#define STRAY_FACTOR 5.0
/* The two factors of trial_merit. */
#define ERROR_BY_EXCESS 6.0
#define EXCESS_SQUARED 0.03
#define FIRST_DAMPING 1.0

/* ---- Exploring ---- */

/* A long task is thinned to a few more positions than a linkage with so many loops can meet. */
#define THINNED_POSITIONS(loops) (10 + 7 * (loops))

/* The batches of each generation for four, six and more links, and the most for each topology. The
 * last generation goes to only so many topologies, and to at most one in LEAST_FOCUS. */
#define LEAST_FOCUS 3.0
enum { FOUR_BAR_BATCHES = 80, SIX_BAR_BATCHES = 520, EIGHT_BAR_BATCHES = 1536 };
enum { GENERATIONS = 8, TOPOLOGY_BATCHES = 64, LAST_TOPOLOGIES = 8 };
enum { BATCH_SEEDS = 32, BATCH_RESULTS = 3, ELITE = 24, MOST_BATCHES_AT_ONCE = 4096 };
/* A topology's batches repeat their sources after so many. */
enum { SOURCE_TURNS = 4 };
/* Four-bars alone go to a GPU unasked only above this effort. */
#define GPU_FOUR_BAR_EFFORT 4.0

/* Each seed is the best of so many draws. The two stages then differ in their evaluations, and in
 * the samples at which they test the limits. */
enum { SEED_DRAWS = 12, FIRST_EVALUATIONS = 10, SECOND_EVALUATIONS = 40 };
enum { FIRST_SAMPLES = 16, SECOND_SAMPLES = 24 };
#define EXPLORING_STRIDE 0.55
#define EXPLORING_TOLERANCE 1e-2
/* Limits need less exact places than errors do. */
#define LIMIT_LAXITY 1e3
#define LAXEST_TOLERANCE 3e-2
/* Of a tier's progress. */
#define EXPLORING_SHARE 0.85

/* A crank is drawn this much shorter than the other links. An open task gets a stroke from the
 * third, in radians, up to a whole turn, or a travel in the range of the last two. */
#define SHORTEST_CRANK 0.05
#define LONGEST_CRANK 0.6
#define SHORTEST_STROKE 0.5
#define SHORTEST_TRAVEL 0.1
#define LONGEST_TRAVEL 2.0

/* How far a variation moves every joint, and how far about its place one is drawn anew. */
#define LEAST_SHAKE 0.02
#define MOST_SHAKE 0.4
#define REDRAWN_SPREAD 0.7

/* A batch grows from the first few of the smaller tier's best that lie within its topology. */
enum { GROWTH_PARENTS = 8, GROWTH_CANDIDATES = 128 };

/* So many seeds of a batch of variations each try so many orders for a cognate. */
enum { COGNATE_SEEDS = 4, COGNATE_ORDERS = 6 };
#define COGNATE_DAMPING 1e-12
#define COGNATE_TOLERANCE 1e-6

/* ---- Finishing ---- */

/* So many trials beyond the list's length are finished. The leaders among them go on for much
 * longer, since a curve that many linkages nearly trace leaves a long, flat valley to follow. */
enum { FINALISTS = 20, LEADERS = 8, FINISHING_EVALUATIONS = 100, LEADER_EVALUATIONS = 800 };
/* A topology has at least the first many finalists. A longer task than the last is thinned for all
 * but the end of the fit. */
enum { TOPOLOGY_FINALISTS = 3, FINISHING_SAMPLES = 40, FINISHING_POSITIONS = 120 };
#define FINISHING_STRIDE 0.25
#define FINISHING_TOLERANCE 1e-7

/* The passes that raise a penalty, and the most that one multiplies it by. A trial is given up once
 * its penalty makes its cost the last many times its error. */
enum { TIGHTENINGS = 10, ZONE_FAVOURS = 4, TIGHTENING_EVALUATIONS = 16, TIGHTENING_SAMPLES = 120 };
#define MOST_TIGHTENING 30.0
#define HOPELESS_COST 1e3

/* The leaders are fitted again at the next few round transmission angles. One in so many rows of
 * the list may go to such a trade, or to a design with fewer links. */
enum { TRADES = 3, TRADING_EVALUATIONS = 40, ROWS_FOR_EACH_TRADE = 3 };
#define TRADE_DEGREES 10.0
#define STRICTEST_TRADE 70.0

#endif
