/* The tuned constants of the analysis of one linkage. Lengths are in sizes of the linkage. */
#ifndef RUNTIME_ANALYZE_CONSTANTS_H
#define RUNTIME_ANALYZE_CONSTANTS_H

/* ---- Shapes and assemblies ---- */

/* Lengths that differ by less are the same: it covers the rounding of coordinates that lie a
 * million sizes from their origin. It is also the least by which a row adds to a rank. */
#define SAME_LENGTH 1e-9
/* A flat triangle's sides may miss by so much of their squares, through rounding alone. */
#define FLAT_TRIANGLE 1e-14
/* The rough places are in doubt if the second nearest assembly is not this many times as far. */
#define CLEAR_CHOICE 1.5
/* The inputs at which the assemblies are solved for. A circuit that the driver crosses in less than
 * a 72nd of its range may be missed. */
enum { PROBED_INPUTS = 72 };
/* All but the first are moved by this share of their spacing, away from round angles, at which
 * linkages with round lengths have their dead points. */
#define PROBE_OFFSET 0.381966

/* ---- The branch ---- */

/* The longest step along the circuit. It is short enough to hold one extreme of any measure. */
#define BRANCH_SPACING 0.01
/* The last correction of a point between two samples. The error left is about its square. */
#define BRANCH_TOLERANCE 1e-10
/* Less than this along the circuit is no move. It is a few of the tracer's shortest steps. */
#define BRANCH_RESOLUTION 1e-6
/* A first position that is nearer to a change point cannot be met again from its far side. */
#define CLEAR_OF_CHANGE_POINT 2e-6
/* A first position with a smaller sine is at a dead point, to within the rounding of its places. */
#define DEAD_SINE 1e-7
/* Golden sections that narrow two steps to the rounding error, and bisections that narrow one. */
enum { BRANCH_GOLDEN_SECTIONS = 64, BRANCH_SEEK_STEPS = 60 };
/* A four-bar this near to Grashof's equality, in its longest link, swerves there. */
#define NEAR_CHANGE_POINT 1e-3

/* ---- The table of the motion ---- */

enum { DEFAULT_SAMPLES = 360 };
/* Accelerations lose digits like the cube of the distance to a change point. Within a quarter of
 * this input of one, in radians or sizes, rows are interpolated from one and two of it away. */
#define CHANGE_POINT_STENCIL 4e-3
/* Within this share of that, which is how well the point is known, forces have no value. */
#define CHANGE_POINT_CORE 1e-3

/* ---- Tasks ---- */

enum { MOST_TASK_POSITIONS = 1000 };
/* Two passes of a path that are within so many steps can look like one minimum of the samples. */
enum { CUSP_STEPS = 2 };
/* The positions are matched in order, unless that makes their errors this many times as large. */
#define ORDER_PRICE 2.0

#endif
