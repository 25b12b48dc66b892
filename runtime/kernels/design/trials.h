/* What the host and the kernel of `design` share.
 *
 * A *trial* is one linkage on its way to a fit. It is a column of numbers and nothing else, so it
 * can be stored, sent to another rank or fitted further at any time. Lengths are in sizes of the
 * task, from its centre. Its *dimensions* are one complex number for each joint: a pin's place at
 * the first position, or a slider's direction. */
#ifndef KERNELS_DESIGN_TRIALS_H
#define KERNELS_DESIGN_TRIALS_H

#include "runtime/kernels/linkage/scoring_arguments.h"

/* The largest linkage that can be fitted. It has twelve links. */
enum { FIT_MOST_LOOPS = 5, FIT_MOST_SLIDERS = 4, FIT_MOST_LINKS = 2 * FIT_MOST_LOOPS + 2 };
enum { FIT_MOST_PAIRS = 3 * FIT_MOST_LOOPS + 1, FIT_MOST_PLACES = FIT_MOST_PAIRS + 1 };
enum { FIT_MOST_BARS = 48 };

/* Trials come in *squads* of one topology, which fill whole vectors. */
enum { SQUAD = 8 };

/* The rows of a trial. Its cost is the mean square error, plus the penalty times the *excess*,
 * which adds up the squares of all by which it passes its limits. The damping is in units of the
 * cost. Its *variables* are the stroke, which is the driver's whole move, and the two parts of each
 * dimension. After those comes the share of the stroke at which it meets each position. */
enum { TRIAL_ERROR, TRIAL_EXCESS, TRIAL_WORST, TRIAL_PENALTY, TRIAL_DAMPING, TRIAL_VARIABLES };
#define NO_FIT 1e300 /* the error of a trial that cannot make its stroke */
#define VARIABLE_COUNT(dimensions) (1 + 2 * (dimensions))
#define TRIAL_SHARES(dimensions) (TRIAL_VARIABLES + VARIABLE_COUNT(dimensions))

/* The rows that say how seeds are drawn about a trial: a whole number that starts its random
 * stream, whether each draw is moved to suit the task, and how far each dimension may stray. */
enum { DRAW_STREAM, DRAW_PLACING, DRAW_SPREADS };

/* A length counts this much in the excess of a zone or a region. A tenth of the task's size is then
 * as bad as a link of twice its length. */
#define LENGTH_STRICTNESS 10.0

/* What the task asks at each position. It has a point, and the turn of the output link as a cosine
 * and a sine, or else the output's travel and 0. Each of the three errors has a weight, which is 0
 * if it is not asked, and the half-width of a zone, which is negative if it has none. Its *leeway*
 * is how far the point may stray from the chord to the next position. */
enum { ERROR_X, ERROR_Y, ERROR_OUTPUT, ERRORS };
enum { TARGET_X, TARGET_Y, TARGET_COSINE, TARGET_SINE, TARGET_LEEWAY, TARGET_WEIGHTS };
enum { TARGET_ZONES = TARGET_WEIGHTS + ERRORS, TARGET_VALUES = TARGET_ZONES + ERRORS };
/* A linkage's leeway is at least so many times its worst error. */
#define LEEWAY_BY_ERROR 2.0

/* A kinematic pair. The two links' rotations are terms of the loops. A slider's first is its guide.
 */
typedef struct fit_pair {
    uint8_t dimension, first_term, second_term;
    uint8_t slider; /* its number plus 1, or 0 for a pin */
} fit_pair;

/* A topology, as tables.
 *
 * A link takes its point z to R z + S. Across a pin at z, S jumps by (R1 - R2) z, and across a
 * slider by its travel times R1 times its direction. Each link's S is a sum of such jumps with
 * signs, and so is each loop. The links are numbered so that link l hangs on an earlier one, its
 * parent, by pair l - 1. The other pairs close the loops. */
typedef struct fit_layout {
    fit_pair pairs[FIT_MOST_PAIRS];
    signed char loop_signs[FIT_MOST_LOOPS][FIT_MOST_PAIRS],
        link_signs[FIT_MOST_LINKS][FIT_MOST_PAIRS];
    uint8_t turn_terms[FIT_MOST_LINKS], parents[FIT_MOST_LINKS];
    /* By slider. */
    uint8_t travel_coordinates[FIT_MOST_SLIDERS], slider_dimensions[FIT_MOST_SLIDERS];
    uint8_t guide_links[FIT_MOST_SLIDERS];
    /* By joint: the link that carries its point, and the dimension that is its place. */
    uint8_t carriers[FIT_MOST_PLACES], places[FIT_MOST_PLACES];
    uint8_t bars[FIT_MOST_BARS][2]; /* two pins of one link */
    int32_t bar_count;
    int32_t output_link, point; /* the second is the traced dimension, or -1 */
    int32_t output_coordinate;  /* whose turn or travel the task may ask, or -1 */
    int32_t output_slider;      /* if it is a travel, or -1 */
    /* Sets of joints. */
    uint32_t held;                      /* that the fit may not move */
    uint32_t points_of[FIT_MOST_LINKS]; /* whose points are fixed in each link */
    uint32_t tested[MOST_CONSTRAINTS];  /* by each constraint that has regions */
    uint8_t rails[MOST_CONSTRAINTS];    /* the set of sliders whose rails on the ground it tests */
} fit_layout;

/* With their margins. One that does not apply is 0. */
typedef struct fit_limits {
    double sine, reach, ratio, shortest, longest;
    double clearance; /* from the regions */
    double leeway;    /* the share of it that may be used */
} fit_limits;

typedef struct fit_arguments {
    double *trials;            /* [squads][rows][SQUAD] */
    double *shares;            /* [squads][positions][SQUAD]: those that are being tried */
    const double *draws;       /* [squads][DRAW_SPREADS + dimensions][SQUAD] */
    const int32_t *topologies; /* [squads]: into the layouts */
    const fit_layout *layouts;
    const double *target; /* [positions][TARGET_VALUES] */
    fit_limits limits;
    constraint_table regions;        /* in the task's frame and unit */
    double centre_x, centre_y, size; /* of the task */
    double zone_weight;              /* of the excess over a zone, where that over a limit has 1 */
    double stride;                   /* the driver's longest move */
    double tolerance; /* Newton's last correction, whose square is about the error of a place */
    double limit_tolerance; /* the same where only the limits are tested */
    int32_t positions;
    int32_t closed, timed;
    int32_t delicate;    /* linkages may come near their dead points */
    int32_t draw_count;  /* each trial is first replaced by the best of so many seeds */
    int32_t evaluations; /* the most that a trial gets */
    int32_t samples;     /* the limits are tested at so many even steps of the sweep */
} fit_arguments;

#endif
