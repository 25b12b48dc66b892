/* The tuned constants of certifying. The first two are part of what a certificate says. The others
 * decide only whether a proof is found, and how soon: none can make a false one. */
#ifndef RUNTIME_CERTIFY_CONSTANTS_H
#define RUNTIME_CERTIFY_CONSTANTS_H

/* A certified value is within this share of its own size from the root's. It is half the digits of
 * a double, and enough below the promised 1e-8 to cover the rounding of the comparison. */
static const double PROOF_ACCURACY = 9e-9;

/* No ball shows that a coordinate is zero, so one whose ball holds zero and is this much smaller
 * than the root's largest coordinate is measured against that one. */
static const double PROOF_ZERO = 1e-60;

/* The precision doubles from one word to a limit that outlasts the cancelling of 150 digits. At
 * each, the disc's radius takes half the bits: its square is then as small as the rounding. */
enum { PROOF_FIRST_BITS = 64, PROOF_PRECISIONS = 5 };

/* The second of those has more bits than a double-double number. */
enum { PROOF_LANE_PRECISION = 1 };

/* Newton's method goes on at one precision for so many steps, while each is at most this share of
 * the one before. That lets it come in from the edge of a cluster, where steps only halve. */
enum { PROOF_NEWTON_STEPS = 16 };
static const double PROOF_PROGRESS = 0.75;

/* The Jacobian is inverted in doubles, unless their rounding adds more than this to the contraction
 * factor. Newton's method would then gain under six digits a step. */
static const double PROOF_DOUBLES_SUFFICE = 1e-6;

/* The points or instances that a thread takes to Arb at once: enough to repay setting up its balls.
 */
enum { PROOF_BLOCK = 64, PROOF_BLOCKS_A_REPORT = 64 };

/* A launch in lanes has at most so many points, and so many bytes of its instances' own numbers. */
enum { PROOF_LAUNCH_POINTS = 1 << 16, PROOF_LAUNCH_BYTES = 1 << 24 };

/* A lane keeps its matrix on the stack, so systems that need more than this are left to Arb. A GPU
 * sets that much aside for every thread that it can hold, of which none has more than this many. */
enum { PROOF_LANE_BYTES = 1 << 16, PROOF_GPU_THREADS = 1 << 19 };

/* The real operations of the balls' arithmetic, for one of a program's own. */
enum { PROOF_BALL_OPERATIONS = 20 };

/* The roots whose sizes choose the line along which all are sorted. */
enum { PROOF_LINE_SAMPLE = 4096 };

#endif
