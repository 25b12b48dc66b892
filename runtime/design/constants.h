/* The tuned constants of the search for mechanisms. None makes a verdict: simulation does. Those of
 * the kernels are beside their code, in runtime/kernels/design/. */
#ifndef RUNTIME_DESIGN_CONSTANTS_H
#define RUNTIME_DESIGN_CONSTANTS_H

/* The defaults, which describe a mechanism that one would build. */
#define DEFAULT_TRANSMISSION 30.0
#define DEFAULT_LINK_RATIO 10.0
#define DEFAULT_REACH 5.0
enum { DEFAULT_LINKS = 6, DEFAULT_SLIDERS = 1, DEFAULT_TOP = 20 };

/* A penalty lets a limit be passed a little, and the limits are tested only at samples. So the fit
 * keeps so many degrees, and this share of the other limits, in hand. */
#define TRANSMISSION_MARGIN 1.0
#define LIMIT_MARGIN 0.01
enum { LIMIT_SAMPLES = 48 };
/* The square of a link ratio that no linkage has. */
#define NO_LINK_RATIO 1e60

/* Random linkages that are screened in each generation, for four links and for six. A *batch* is
 * one launch, and keeps the best TRIAL_LANES of its draws. */
enum { FOUR_BAR_DRAWS = 1 << 14, SIX_BAR_DRAWS = 1 << 17, BATCH_DRAWS = 512, BATCH_TRIALS = 32 };

/* After each generation, only the best third of the topologies are drawn again. */
enum { GENERATIONS = 4, TOPOLOGY_CULL = 3 };

/* The stages of a fit. Each takes the best share of the one before. The penalty starts low, so
 * that a trial can cross a limit on its way. */
enum { FIRST_EVALUATIONS = 12, SECOND_EVALUATIONS = 40, LAST_EVALUATIONS = 150, STAGE_CULL = 4 };
/* So many trials beyond the list's length are finished. The few best of those then go on for much
 * longer, since a curve that many linkages nearly trace leaves a long, flat valley to follow. */
enum { FINALISTS = 44, LEADER_EVALUATIONS = 2000 };
#define SCREEN_PENALTY 1e-3
#define FIRST_PENALTY 3e-3
#define SECOND_PENALTY 3e-2
#define THIRD_PENALTY 0.3
#define LAST_PENALTY 6.0
#define FIRST_DAMPING 1e-2
#define LEAST_RESUMED_DAMPING 1e-6

/* A crank is drawn this much shorter than the other links, so that more of the draws turn fully.
 * An open path gets a stroke from the third, in radians, up to a whole turn. */
#define SHORTEST_CRANK 0.05
#define LONGEST_CRANK 0.6
#define SHORTEST_STROKE 0.5

/* Designs of one topology are near-copies if all their joints are within this of each other, once
 * the plane is drawn into the unit disc. It is the default of synth's --distinct. */
#define NEAR_COPY 0.1

/* Errors below this many sizes of the task count as equal, so that the simpler linkage wins. */
#define NEGLIGIBLE_ERROR 1e-9

#endif
