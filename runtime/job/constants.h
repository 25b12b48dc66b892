/* The tuned constants of jobs: what is retried, what the pilot tries, and how work is divided. */
#ifndef RUNTIME_JOB_CONSTANTS_H
#define RUNTIME_JOB_CONSTANTS_H

/* ---- Which attempts a job makes ---- */

/* A job of up to STRICT_PATHS paths, with up to STRICT_ROOTS to an instance, can afford to send the
 * host every root with a part of unknown sign. One of up to THOROUGH_ROOTS roots can also afford to
 * have all of them refined there. */
enum { STRICT_PATHS = 10000, STRICT_ROOTS = 500, THOROUGH_ROOTS = 2000 };

/* Among more paths than this, a few are hard on any route. Tracking those in double-double
 * arithmetic then costs less than tracking them all from an alternate start. */
enum { LARGE_INSTANCE_PATHS = 1 << 13 };

/* The host takes minutes, and may take hours, over a task with more roots than this. */
enum { HOST_TASK_ROOTS = 1 << 17 };

/* The alternate start has room for ALTERNATE_ROOM times the instances that first need it, but for
 * no fewer than one in ALTERNATE_LEAST_SHARE of a chunk's and no more than one in ALTERNATE_SHARE.
 * Moving the start roots there may lose one, and is tried so many times. */
enum { ALTERNATE_ROOM = 2, ALTERNATE_LEAST_SHARE = 16, ALTERNATE_SHARE = 2, ALTERNATE_MOVES = 3 };

/* The ends of so many instances or more are packed on the device, so many paths at a time, for one
 * copy. Fewer are copied one by one, which need not wait for a GPU to have room for a kernel. */
enum { LEAST_PACKED = 32, PACKED_PATHS = 1 << 17 };

/* ---- Attempts on the host ---- */

/* Tries of one kind, each by another way. What three ways all lose is hard at the target itself. */
enum { MOST_HOST_TRIES = 3 };

/* A second homotopy checks the first if it should take less work than this, in about nanoseconds.
 */
static const double SECOND_COUNT_WORK = 3e8;

/* An arc leaves at an angle from this to one radian more. A flatter one would pass close to
 * whatever lay on the straight line. */
static const double LEAST_ARC_ANGLE = 0.5;

/* A cycle of paths around a singular root may pass through this many roots that the start set
 * leaves out. */
enum { UNTRACKED_CYCLE_ROOTS = 8 };

/* An instance is solved ab initio if that takes so few paths that the time hardly shows, or no more
 * than about what its other tries have cost. */
static const double AB_INITIO_FREE_PATHS = 300, AB_INITIO_PATHS_A_ROOT = 4;

/* With fewer start roots than this, threads are better spent on separate instances. */
enum { THREADED_ROOTS = 64 };

/* The complex numbers of the device's ends that the host holds at once, which is 64 MB. */
enum { RETRY_VALUES = 1 << 22 };
/* The instances that it holds exactly at once, each in an expression graph of its own. */
enum { HOST_INSTANCES = 1024 };

/* So many of a job's first instances are checked for conjugate pairs. A missing start root shows in
 * any of them where its end is not real, and each costs a few copies from the device. */
enum { PAIRED_INSTANCES = 16, MIRRORS_A_TASK = 2048 };

/* ---- Stages ---- */

/* A smaller job does not repay finding the stages' start roots and compiling their kernels. */
enum { STAGED_PATHS = 100000 };

/* Each stage has kernels of its own, and each of its groups has launches of its own. */
enum { MOST_STAGES = 4, MOST_STAGE_GROUPS = 8 };

/* Stages are taken if they need less than this share of the whole system's operations. The rest
 * allows for their further launches and memory. */
static const double STAGED_SHARE = 0.85;

/* A stage with more start roots than so many times those that it keeps, and so many more, would
 * spend its time on the others. */
enum { STAGE_GROWTH = 2, STAGE_EXTRA_ROOTS = 2 };

/* The search for them ends after so many trips, with so many paths in all, that find no new one. */
enum { STAGE_IDLE_TRIPS = 3, STAGE_IDLE_PATHS = 60 };

/* ---- The pilot ---- */

/* A smaller job does not repay a pilot, or compiling a single-precision kernel. */
enum { PILOT_PATHS = 3000, PILOT_INSTANCES = 12 };

/* A batch is one of many if it has REUSED_PATHS, and its solver is compiled for a CPU and has had
 * REUSED_BATCHES before it, which a command's solver never has. It then begins in single precision,
 * is not thorough, and has no pilot unless it is larger than the sample. */
enum { REUSED_PATHS = 64, REUSED_BATCHES = 16 };

/* The sample is so many runs of consecutive instances, spread over the job, of so many each. */
enum { SAMPLE_RUNS = 16, SAMPLE_RUN_LENGTH = 16 };

/* The paths and the least instances of one trial, and its rounds. A GPU tracks as many paths as it
 * has threads in the time of one. */
enum { CPU_TRIAL = 1 << 12, GPU_TRIAL = 1 << 16, LEAST_TRIAL = 2, TRIAL_ROUNDS = 2 };

/* Starts differ by a fifth or so in the work that they need. That repays one more trial for every
 * so many samples' worth of instances in the job. */
enum { SAMPLES_A_START = 400, MOST_STARTS = 6 };

/* The cost of a single-precision solve, in double-precision ones, where those are half as fast.
 * That of a path that is left in doubt, in average paths. */
static const double SINGLE_COST = 0.55, DOUBT_COST = 20;

/* Double precision alone is tried if it does so many times the solves of single precision anyway.
 */
enum { HANDED_ON_SOLVES = 4 };

/* How far from the instances a start is tried, in units of their spread. */
enum { REACH_COUNT = 3 };
static const double REACHES[REACH_COUNT] = {1, 2, 4};

/* A start must be generic for the whole family, so even a parameter that the job holds constant
 * moves. Its nominal spread is one part in NOMINAL_PARTS of its size, and it moves by one part in
 * LEAST_PARTS of that. */
static const double NOMINAL_PARTS = 100, LEAST_PARTS = 10;

/* The instances surround the generic start if their distance from it is within this logarithm,
 * about a factor of 2, of their spread. */
static const double SURROUNDING_LOG = 0.7;

/* The values of a generic task lie within this of zero, so that angles in degrees go all round. */
static const double GENERIC_TASK_RANGE = 180;

/* ---- Smaller families ---- */

/* Trying a smaller family costs about what one or two instances do, so it takes this many to be
 * worth a trial. A batch has so many trials at most, since every value of a grid makes a group. */
enum { SUBFAMILY_INSTANCES = 8, MOST_SUBFAMILY_TRIALS = 12 };

/* Fewer rows of the sample than this may share a value by chance. */
enum { LEAST_GROUP_ROWS = 3 };

/* A solver keeps so many trials from earlier calls, and a note names so many parameters. */
enum { KEPT_SUBFAMILIES = 24, NAMED_PARAMETERS = 3 };

/* A generic member's parameters have so many bits. Longer ones would make the host work to more,
 * and shorter ones might be special. If its roots cannot start paths, so many are tried in all. */
enum { MEMBER_BITS = 24, MEMBER_DRAWS = 2 };

/* So many of a member's nonisolated points are tried as the sample of its curves, each deflated so
 * many times before it is given another slice. Each sort of the member's singular roots has kernels
 * of its own, so there is a limit to those. */
enum { MEMBER_SAMPLES = 4, SAMPLE_DEFLATIONS = 3, MOST_SINGULAR_SORTS = 6 };

/* The work of the count that shows an instance's singular roots to be isolated, in about
 * nanoseconds. It is what a solve ab initio, which is the alternative, allows its own count. */
static const double STRATA_COUNT_WORK = 3e8;

/* The operations of a member's paths, up to which they take the interpreter under a second. */
static const double MEMBER_INTERPRETED_WORK = 1e8;

/* A family with no fewer roots gains only by its folded constants. It must then bring a step down
 * to this share, in a job that takes several times as long as compiling does: so many operations on
 * a CPU, and on a GPU. */
static const double FOLDED_SHARE = 0.9, FOLDING_CPU_WORK = 3e11, FOLDING_GPU_WORK = 1e14;

/* ---- Chunks and workers; none of these changes a result ---- */

/* While one worker waits for its last few paths or for the host, the others keep a GPU busy. */
enum { GPU_WORKERS = 8 };

/* The paths that fill a GPU. A chunk has several times as many, and at least GPU_CHUNK_WORK
 * operations, so that its last few paths take a small share of its time. */
enum { GPU_FULL = 1 << 17, GPU_CHUNK_PATHS = 4 * GPU_FULL };
static const double GPU_CHUNK_WORK = 3e12;

/* A CPU thread's chunk stays in its cache. Chunks are cut down until each worker has
 * CHUNKS_A_WORKER to even out its load, but not so far that lanes stand idle. A thread is a worker
 * of its own if it has INSTANCES_A_THREAD, which is also its chunk of instances that are solved ab
 * initio. */
enum {
    CPU_CHUNK_PATHS = 1 << 13,
    CPU_LEAST_PATHS = 512,
    CHUNKS_A_WORKER = 16,
    INSTANCES_A_THREAD = 4
};

/* A batch that is divided among smaller families is taken in blocks of so many chunks a thread. */
enum { BLOCK_CHUNKS = 4 };

/* The memory of all the workers: on the host, and on a GPU. There it is GPU_BYTES, or more if that
 * is under GPU_SPARE_SHARE of what is free, but never over GPU_FREE_SHARE of it. A job of under
 * GPU_SMALL_BYTES does not ask what is free. */
static const double GPU_BYTES = 2.4e9, GPU_SPARE_SHARE = 0.25, GPU_FREE_SHARE = 0.7,
                    GPU_SMALL_BYTES = 1e7, HOST_BYTES = 3e8;

/* Paths are numbered in 32 bits. */
static const double MOST_CHUNK_PATHS = 1e9;

/* Kernels keep their work arrays on the stack, which for a large system outgrows the default. */
enum { STACK_BYTES = 1 << 25 };

/* With so many threads, spare ones compile the pivoting kernels ahead of need at no cost in time.
 */
enum { EAGER_THREADS = 8 };

#endif
