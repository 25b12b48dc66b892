/* Lockstep: compile a family of polynomial systems once, then solve many of its instances.
 *
 * Load a system, make a solver from it, and call lockstep_solve or lockstep_synth as often as
 * needed. The library never prints or keeps global state. It reports every failure to its caller,
 * but for those that are listed last.
 *
 * Conventions
 * - A call that can fail returns a status and describes the failure in `error`, which may be NULL.
 *   Finding no roots, or not all of them, is an outcome and not a failure: see lockstep_counts.
 * - Zero is the default of every field of an options structure. Start from `= {0}`.
 * - No release changes a structure, so that binaries keep working. New features get new calls.
 * - Separate solvers are safe on separate threads, and may share one system.
 * - Callbacks may run on any thread, but never two at once for one solver. What they are handed
 *   is valid until they return.
 * - Instances, tasks, unknowns and parameters count from 0.
 *
 * Inside another program
 * - It works alike in any locale, and leaves the program's as it was. The callbacks of a solve or
 *   a synthesis, `note` and `progress` see the global locale, and all others the C locale.
 * - Its threads last only as long as a call. Any that cannot be started are done without.
 * - After a fork between calls, the child may use old solvers and new ones. If the parent has used
 *   a GPU, CUDA is closed to the child, where LOCKSTEP_DEVICE_AUTO takes the CPU and says why.
 *
 * What can still end the process
 * - Running out of memory inside GMP, MPFR, MPC or Arb, which abort. GMP's allocator is global, so
 *   only the program may replace it, by mp_set_memory_functions. The C library also aborts if it
 *   has no memory for the thread-local data of a library that was opened with dlopen.
 * - Overflowing the calling thread's stack, on which kernels keep their work arrays. Give it the
 *   usual 8 MiB or more.
 * - A floating-point trap that the program has enabled. Idle lanes hold infinities and NaN.
 * - SIGXFSZ, if the cache or a scratch file outgrows a limit on the size of files.
 * - A fault in NVIDIA's driver or NVRTC, or a callback that throws or jumps through the library. */
#ifndef LOCKSTEP_H
#define LOCKSTEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LOCKSTEP_API __attribute__((visibility("default")))
#define LOCKSTEP_VERSION "0.2.0"

/* ---- Errors and text ---- */

typedef enum lockstep_status {
    LOCKSTEP_OK,
    LOCKSTEP_BAD_INPUT, /* a file, value or option is wrong, or past a limit */
    LOCKSTEP_NO_MEMORY,
    LOCKSTEP_FAILED,   /* a device, compiler or file let the run down */
    LOCKSTEP_CANCELLED /* a callback asked to stop */
} lockstep_status;

typedef struct lockstep_error {
    lockstep_status status;
    char message[4096]; /* UTF-8; may have several lines, and no final newline */
} lockstep_error;

/* Laid out as C's double complex, C++'s std::complex<double> and NumPy's complex128. */
typedef struct lockstep_complex {
    double re, im;
} lockstep_complex;

LOCKSTEP_API const char *lockstep_version(void);

/* Frees text that the library returned through a `char **`. */
LOCKSTEP_API void lockstep_free(void *text);

/* ---- Systems ---- */

typedef struct lockstep_system lockstep_system;

/* Reads a .poly, Bertini or PHCpack file or a bundle, told apart by content. If no such file
 * exists, `source` is taken as the name of a shipped problem. */
LOCKSTEP_API lockstep_status lockstep_system_load(lockstep_system **system, const char *source,
                                                  lockstep_error *error);

/* The same from memory. `name` stands for the file in messages. */
LOCKSTEP_API lockstep_status lockstep_system_parse(lockstep_system **system, const char *text,
                                                   size_t length, const char *name,
                                                   lockstep_error *error);

/* Replaces the system's start roots by the `start` block of a file, by a file in the binary form,
 * or by a Bertini `start` file with `start_parameters` beside it. Call it before making solvers. */
LOCKSTEP_API lockstep_status lockstep_system_load_start(lockstep_system *system, const char *path,
                                                        lockstep_error *error);

/* Makes a new system in which some parameters are constants, held exactly: "a=1/3, b=2+3*I". It has
 * the other parameters in their order, and no task. Its solvers track only the roots that the
 * smaller family has. Either system may be freed first. */
LOCKSTEP_API lockstep_status lockstep_system_fix(lockstep_system **fixed,
                                                 const lockstep_system *system,
                                                 const char *assignments, lockstep_error *error);

LOCKSTEP_API void lockstep_system_free(lockstep_system *system);

/* Fails, saying why, if the system has a linkage that cannot be synthesised. lockstep_check only
 * reports that in its text. */
LOCKSTEP_API lockstep_status lockstep_system_verify(const lockstep_system *system,
                                                    lockstep_error *error);

/* The system as a .poly file that stands alone, with any equations that were derived for it. */
LOCKSTEP_API lockstep_status lockstep_system_to_poly(const lockstep_system *system, char **text,
                                                     lockstep_error *error);

typedef enum lockstep_names {
    LOCKSTEP_UNKNOWNS,
    LOCKSTEP_PARAMETERS,
    LOCKSTEP_TASK_COLUMNS,
    LOCKSTEP_GIVENS, /* dimensions that a task fixes, beside its positions */
    LOCKSTEP_JOINTS,
    LOCKSTEP_DRIVERS,
    LOCKSTEP_WARNINGS, /* what the reader passed over, as sentences */
    LOCKSTEP_GIVABLE,  /* the givens, then the joints' other dimensions: see lockstep_tasks_pose */
    LOCKSTEP_REQUIREMENTS /* those of the linkage block, as written */
} lockstep_names;

LOCKSTEP_API int lockstep_system_count(const lockstep_system *system, lockstep_names list);
LOCKSTEP_API const char *lockstep_system_name(const lockstep_system *system, lockstep_names list,
                                              int index);

/* For an unknown that is an angle, a whole turn in its unit; otherwise 0. */
LOCKSTEP_API double lockstep_system_turn(const lockstep_system *system, int unknown);

/* The positions of a full task, or 0 for a system that is not a synthesis problem. */
LOCKSTEP_API int lockstep_system_positions(const lockstep_system *system);

/* Whether the problem reads a column at a position. Where it does not, as with the angle at a path
 * point among poses, the task's value is ignored and may be NaN. */
LOCKSTEP_API bool lockstep_system_reads(const lockstep_system *system, int position, int column);

/* Whether a column of the task is an angle: adding 360 to it changes nothing. */
LOCKSTEP_API bool lockstep_system_angular(const lockstep_system *system, int column);

/* The value that the file offers for one of LOCKSTEP_GIVENS, or NaN if a task must have its own. */
LOCKSTEP_API double lockstep_system_default(const lockstep_system *system, int given);

/* A rigid body of the linkage. */
typedef struct lockstep_link {
    int joint_count;
    const int *joints; /* into LOCKSTEP_JOINTS */
    bool carries_task;
    int column; /* of the task, that holds this link's angle or travel; or -1 */
} lockstep_link;

/* Link 0 is the ground. Returns false past the last link. */
LOCKSTEP_API bool lockstep_system_link(const lockstep_system *system, int index,
                                       lockstep_link *link);

/* Whether a joint is prismatic. Of its two links, the first has the guide and the second slides. */
LOCKSTEP_API bool lockstep_system_slides(const lockstep_system *system, int joint);

/* The instance that came with the file (Bertini's `final_parameters`), or NULL. */
LOCKSTEP_API const lockstep_complex *lockstep_system_instance(const lockstep_system *system);

/* The digits that the file asks for (Bertini's SharpenDigits), or 0. */
LOCKSTEP_API int lockstep_system_digits(const lockstep_system *system);

/* Shipped files by index, from 0 until NULL: problems (`fourbar.poly`) and their example tasks. */
LOCKSTEP_API const char *lockstep_shipped_name(int index);
LOCKSTEP_API const char *lockstep_shipped_text(const char *name, size_t *length);

/* ---- Solvers ---- */

typedef enum lockstep_device {
    LOCKSTEP_DEVICE_AUTO, /* the GPU if there is one and the job repays starting it */
    LOCKSTEP_DEVICE_GPU,
    LOCKSTEP_DEVICE_CPU
} lockstep_device;

/* Optimisations that can be switched off. None changes the roots beyond rounding. */
enum {
    LOCKSTEP_NO_BLOCKS = 1 << 0,       /* independent blocks, their copies, and stages */
    LOCKSTEP_NO_SYMMETRY = 1 << 1,     /* one path for each orbit */
    LOCKSTEP_NO_EXCLUSIONS = 1 << 2,   /* excluded start roots left untracked */
    LOCKSTEP_NO_FACTORING = 1 << 3,    /* cheaper forms of the equations */
    LOCKSTEP_NO_SPARSE_LU = 1 << 4,    /* pivots planned at compile time */
    LOCKSTEP_NO_SCHEDULING = 1 << 5,   /* instruction order chosen for few live values */
    LOCKSTEP_NO_NEAR_START = 1 << 6,   /* the start moved next to a clustered batch */
    LOCKSTEP_NO_SINGLE = 1 << 7,       /* a first pass in single precision */
    LOCKSTEP_NO_VECTORS = 1 << 8,      /* SIMD lanes on the CPU */
    LOCKSTEP_NO_COMPILER = 1 << 9,     /* compiled kernels on the CPU: interpret instead */
    LOCKSTEP_NO_INTERPRETER = 1 << 10, /* small jobs interpreted: compile instead */
    LOCKSTEP_NO_CLOSED_FORM = 1 << 11, /* a four-bar's verdicts by formula: trace it instead */
    LOCKSTEP_AS_WRITTEN = LOCKSTEP_NO_BLOCKS | LOCKSTEP_NO_SYMMETRY | LOCKSTEP_NO_EXCLUSIONS,
    LOCKSTEP_NO_EXACT_COUNT = 1 << 12, /* roots counted by algebra: settle each path instead */
    LOCKSTEP_NO_TEAMS = 1 << 13,       /* several of a GPU's lanes on one path */
    LOCKSTEP_NO_SPECIALISING = 1 << 14 /* instances solved in smaller families */
};

typedef enum lockstep_method {
    LOCKSTEP_METHOD_AUTO,
    LOCKSTEP_METHOD_TOTAL_DEGREE,
    LOCKSTEP_METHOD_MULTIHOMOGENEOUS,
    LOCKSTEP_METHOD_MONODROMY,
    LOCKSTEP_METHOD_POLYHEDRAL
} lockstep_method;

/* One batch of the search for start roots: `count` independent items, each with a result of `size`
 * bytes that depends on `key` and the item's index alone. Most of a result may be trailing zeros.
 */
typedef struct lockstep_work {
    uint64_t key; /* a hash of all that the results depend on */
    uint64_t count;
    size_t size;
    void *results; /* [count][size], plain data */
    /* Fills in a range of the results. False means that the call is failing. */
    bool (*run)(const struct lockstep_work *work, uint64_t first, uint64_t count);
    void *state; /* for `run` */
} lockstep_work;

typedef struct lockstep_options {
    lockstep_device device;
    int threads;            /* default: every core */
    uint64_t seed;          /* the same seed gives the same answer */
    int steps, corrections; /* either forces a first round of equal steps; -1 for no corrections */
    int rounds;             /* the last round to run, of five; 0 runs them all */
    unsigned disabled;      /* LOCKSTEP_NO_... */
    uint64_t chunk;         /* instances in flight for each worker; never changes the output */
    lockstep_method method; /* how start roots are found when the system has none */
    uint64_t expected;      /* monodromy stops at this many roots, and warns if it has fewer */
    const char *cache;      /* folder; default $LOCKSTEP_CACHE, else lockstep in the user's cache */
    const int *gpus;        /* CUDA ordinals to work on, repeats allowed; default the first */
    int gpu_count;

    void *context;
    /* Says what was chosen (device, start method), or warns. */
    void (*note)(void *context, bool warning, const char *text);
    /* Called often while a call works; `total` is 0 where it is unknown. Return false to stop. */
    bool (*progress)(void *context, const char *stage, uint64_t done, uint64_t total);
    /* Takes over each batch of the search for start roots, to share it among processes or to recall
     * it from an interrupted run. It fills in every result, by `work->run` (which may call `note`
     * and `progress`) or from elsewhere. Return false to stop. */
    bool (*divide)(void *context, const lockstep_work *work);
} lockstep_options;

typedef struct lockstep_solver lockstep_solver;

/* The system must outlive the solver. Start roots and kernels are made on first need and kept. */
LOCKSTEP_API lockstep_status lockstep_solver_create(lockstep_solver **solver,
                                                    const lockstep_system *system,
                                                    const lockstep_options *options,
                                                    lockstep_error *error);
LOCKSTEP_API void lockstep_solver_free(lockstep_solver *solver);

/* The devices and compilers found, or why there are none, as lines for people. */
LOCKSTEP_API lockstep_status lockstep_describe_devices(char **text, lockstep_error *error);

/* The GPUs that can be used: 0 without a driver or NVRTC. */
LOCKSTEP_API int lockstep_gpu_count(void);

/* What the system is and what the compiler makes of it, as lines for people. With `architecture`
 * (such as "sm_90"), it also compiles the CUDA kernels and reports their registers and spills. */
LOCKSTEP_API lockstep_status lockstep_check(lockstep_solver *solver, const char *architecture,
                                            char **text, lockstep_error *error);

/* The same without a search for start roots. It compiles only the main tracking kernel. */
LOCKSTEP_API lockstep_status lockstep_check_quickly(lockstep_solver *solver,
                                                    const char *architecture, char **text,
                                                    lockstep_error *error);

/* Finds generic start parameters and their roots, as a `start` block. */
LOCKSTEP_API lockstep_status lockstep_start(lockstep_solver *solver, char **text,
                                            lockstep_error *error);

/* ---- Compiling ahead of time ---- */

/* The first line of every generated source file has these words. */
#define LOCKSTEP_GENERATED "Generated by `lockstep compile`"

typedef struct lockstep_compilation {
    const char *name; /* the prefix of the files and their symbols; default the system's name */
    /* Typical instances, to which the start roots and the first round are tuned. Optional. */
    const lockstep_complex *samples; /* [sample_count][parameters] */
    uint64_t sample_count;

    bool bundle;                      /* also make NAME.bundle; naming an architecture does too */
    const char *const *architectures; /* of its cubins, such as "sm_90"; these need NVRTC */
    int architecture_count;

    void *context;
    /* Receives each file, once all are made. Return false to stop. */
    bool (*deliver)(void *context, const char *name, const void *content, size_t length);
} lockstep_compilation;

/* Makes a solver that needs no Lockstep: NAME.cu, NAME.c, NAME.h, example.c and CMakeLists.txt.
 * A bundle is loaded as a system, and its solvers use a GPU without NVRTC. From now on, this
 * solver compiles its own kernels however small a job is. */
LOCKSTEP_API lockstep_status lockstep_compile(lockstep_solver *solver,
                                              const lockstep_compilation *compilation,
                                              lockstep_error *error);

/* ---- What a run did ---- */

enum { LOCKSTEP_MOST_CONSTRAINTS = 32, LOCKSTEP_MOST_COLUMNS = 112 };

/* Where synthesis lost its candidates, stage by stage. A row is one linkage with one driver. */
typedef struct lockstep_losses {
    uint64_t degenerate_tasks;
    uint64_t not_physical; /* roots */
    uint64_t collapsed;    /* linkages with a link of no length */
    uint64_t defects[5];   /* rows, by lockstep_defect */
    /* Of the rows that the listing takes: those lost to each constraint, and the rest. A row that
     * breaks several counts once, under the first that was tested. */
    uint64_t constraints[LOCKSTEP_MOST_CONSTRAINTS];
    uint64_t kept;
} lockstep_losses;

typedef struct lockstep_counts {
    uint64_t instances;
    uint64_t complete_instances; /* nothing undecided, and no start root known to be missing */
    uint64_t paths;              /* tracked, retries apart */
    uint64_t retries;
    uint64_t diverged, failed;
    uint64_t roots;               /* distinct and isolated, with symmetric images */
    uint64_t physical, effective; /* linkages, in synthesis */
    lockstep_losses losses;
} lockstep_counts;

typedef struct lockstep_summary {
    lockstep_counts counts;
    lockstep_device device; /* never AUTO */
    char device_name[128];
    bool interpreted;
    double operations;        /* floating-point operations spent on tracking */
    double single_operations; /* those of them in single precision */
    double start_seconds, compile_seconds, solve_seconds;
} lockstep_summary;

/* Why a set of roots is taken to have no more members. docs/roots.md says how strong each is. */
typedef enum lockstep_basis {
    LOCKSTEP_BASIS_NONE,        /* it is not: some are, or may be, missing */
    LOCKSTEP_BASIS_BOUND,       /* each path has a regular root, and the paths bound the roots */
    LOCKSTEP_BASIS_EXACT_COUNT, /* they are as many as a Groebner basis modulo a prime counts */
    LOCKSTEP_BASIS_PATHS,       /* every other path was shown to diverge, or to be excluded */
    LOCKSTEP_BASIS_MONODROMY,   /* monodromy found no more, or reached the expected number */
    LOCKSTEP_BASIS_START_BLOCK  /* they came with the system, and no count could check them */
} lockstep_basis;

/* What the completeness of a solver's instances rests on. */
typedef struct lockstep_evidence {
    /* Complete instances, by their basis. In a family, the bound is the number of start roots. */
    uint64_t at_bound, counted, by_paths;
    uint64_t excluded; /* paths that ended at a pole, an exclusion, or no root of some equation */

    bool ab_initio;         /* each instance was solved from its equations alone */
    lockstep_method method; /* of that, or of the start roots; AUTO for a start block */
    uint64_t bound;         /* the paths of a solve ab initio, or else the start roots */
    lockstep_basis start;   /* why those are all; LOCKSTEP_BASIS_BOUND for a solve ab initio */
} lockstep_evidence;

/* The counts cover all that the solver has solved since it was made. Call it between calls, or
 * inside a `deliver`, where they include that delivery. */
LOCKSTEP_API void lockstep_solver_evidence(const lockstep_solver *solver,
                                           lockstep_evidence *evidence);

/* Lets a caller choose which instances of a job a call works on, to resume a run or to share it
 * among processes. `claim` sets the next range, of at most `*count` instances, or returns false
 * when none is left. Ranges are delivered in the order claimed, and an instance's result does not
 * depend on who works on it. */
typedef struct lockstep_share {
    void *context;
    bool (*claim)(void *context, uint64_t *first, uint64_t *count);
} lockstep_share;

/* ---- Solving ---- */

typedef enum lockstep_kind {
    LOCKSTEP_NO_ROOT, /* an empty slot */
    LOCKSTEP_REGULAR,
    LOCKSTEP_SINGULAR,
    LOCKSTEP_NONISOLATED
} lockstep_kind;

typedef struct lockstep_root {
    double residual; /* the largest of each equation's value over the size of its terms */
    int32_t multiplicity;
    uint8_t kind; /* a lockstep_kind */
    uint8_t real; /* the imaginary parts are within the root's estimated error */
    uint8_t reserved[2];
} lockstep_root;

typedef struct lockstep_outcome {
    uint32_t roots, real_roots; /* distinct and isolated */
    uint32_t diverged;
    uint32_t failed; /* paths unaccounted for: the instance is complete if this is 0 */
} lockstep_outcome;

/* The results of consecutive instances. Each has `slots` places for roots, some of them empty. */
typedef struct lockstep_roots {
    uint64_t first, count;
    size_t slots;
    const lockstep_outcome *outcomes; /* [count] */
    const lockstep_root *roots;       /* [count][slots]; NULL if only counts were asked for */
    const lockstep_complex *values;   /* [count][slots][unknowns], likewise */
    const char *const *digits; /* [count][slots][unknowns][re, im] if digits were asked for */
    lockstep_counts counts;
} lockstep_roots;

typedef struct lockstep_batch {
    uint64_t count; /* instances; 1 for a system without parameters */
    /* The parameters come from one of these three. `read` may be asked for any rows, and again. */
    const lockstep_complex *parameters; /* [count][parameters] */
    bool (*read)(void *context, uint64_t first, uint64_t count, lockstep_complex *parameters);
    const char *assignments; /* one instance, held exactly: "a=1/3, b=2+3*I" */

    bool counts_only;
    int digits; /* sharpen roots to this many significant digits */
    lockstep_share share;

    void *context;
    /* Receives the results in instance order. Return false to stop. */
    bool (*deliver)(void *context, const lockstep_roots *roots);
} lockstep_batch;

LOCKSTEP_API lockstep_status lockstep_solve(lockstep_solver *solver, const lockstep_batch *batch,
                                            lockstep_summary *summary, lockstep_error *error);

/* The places for roots that lockstep_solve_arrays needs for each instance. */
LOCKSTEP_API lockstep_status lockstep_solver_slots(lockstep_solver *solver, size_t *slots,
                                                   lockstep_error *error);

/* A batch whose results go straight into the caller's arrays. */
typedef struct lockstep_arrays {
    uint64_t count;
    bool on_gpu; /* all four arrays lie on the solver's first GPU, and no work on them is pending */
    const lockstep_complex *parameters; /* [count][parameters] */
    lockstep_outcome *outcomes;         /* [count] */
    lockstep_root *roots;               /* [count][slots] */
    lockstep_complex *values;           /* [count][slots][unknowns] */
} lockstep_arrays;

LOCKSTEP_API lockstep_status lockstep_solve_arrays(lockstep_solver *solver,
                                                   const lockstep_arrays *arrays,
                                                   lockstep_summary *summary,
                                                   lockstep_error *error);

/* ---- Limits for measured data ---- */

typedef struct lockstep_interval {
    double least, most; /* ends included; either may be infinite */
} lockstep_interval;

typedef struct lockstep_limits {
    /* A root also counts as real if no imaginary part is over this times the larger of 1 and its
     * real part. Its values do not change. */
    double real_tolerance;
    bool real_only;
    /* [unknowns], or NULL. With them, only real roots are kept. An angle may lie between two finite
     * bounds in any turn. */
    const lockstep_interval *bounds;
    double largest; /* modulus of any unknown */
    /* The linear solves that an instance's paths may take together. One that needs more is left
     * incomplete, with the roots that were found. */
    uint64_t budget;
    /* An instance with a parameter that is not finite gets no roots and one failed path, where it
     * would otherwise fail the call. */
    bool skip_nonfinite;
} lockstep_limits;

/* Why a slot is empty, in the first `reserved` byte of its lockstep_root. */
typedef enum lockstep_omission {
    LOCKSTEP_OMITTED_NOTHING,
    LOCKSTEP_OMITTED_NOT_REAL,
    LOCKSTEP_OMITTED_OUT_OF_BOUNDS,
    LOCKSTEP_OMITTED_INSTANCE /* in every slot of one that was skipped */
} lockstep_omission;

typedef struct lockstep_left_out {
    uint64_t not_real, out_of_bounds; /* roots, which no other count includes */
    uint64_t skipped, over_budget;    /* instances, which are incomplete */
    uint64_t nearly_real;             /* roots that were kept, and are real only by the tolerance */
} lockstep_left_out;

/* The limits hold for the solver's later solves, and not for synthesis. NULL removes them. */
LOCKSTEP_API lockstep_status lockstep_solver_limit(lockstep_solver *solver,
                                                   const lockstep_limits *limits,
                                                   lockstep_error *error);

/* The counts of the latest solve. Inside a `deliver`, they include that delivery. */
LOCKSTEP_API void lockstep_solver_left_out(const lockstep_solver *solver,
                                           lockstep_left_out *left_out);

/* ---- Derivatives, and following a root ----
 *
 * These calls need no start roots. See docs/following.md. */

/* The derivatives of roots by the parameters, as [count][slots][unknowns][parameters]. `arrays` is
 * as a solve left it, and `jacobians` lies where it does. Its `outcomes` are not read, and without
 * `roots` every point is taken for a regular root. An empty slot gets zeros, and a root that is not
 * regular NaN. So does a regular one whose derivatives are lost to rounding. */
LOCKSTEP_API lockstep_status lockstep_differentiate(lockstep_solver *solver,
                                                    const lockstep_arrays *arrays, size_t slots,
                                                    lockstep_complex *jacobians,
                                                    lockstep_error *error);

typedef enum lockstep_ending {
    LOCKSTEP_ENDING_ARRIVED,
    LOCKSTEP_ENDING_FOLD,    /* it meets another root, as far as double precision can tell */
    LOCKSTEP_ENDING_ESCAPED, /* it grows for as far as it can be followed */
    LOCKSTEP_ENDING_LOST,    /* undecided, or it no longer solves an overdetermined system */
    LOCKSTEP_ENDING_NO_ROOT  /* the start is not close to one regular root of the first row */
} lockstep_ending;

/* How far a root was followed. */
typedef struct lockstep_stop {
    uint64_t rows;  /* that it reached */
    uint64_t steps; /* that were tried */
    double share;   /* of the way from the last of those rows to the next, if it stopped short */
    int32_t ending; /* a lockstep_ending */
    int32_t reserved;
} lockstep_stop;

/* Roots, each with its own path: rows of parameters that are joined by straight lines. */
typedef struct lockstep_following {
    uint64_t count, rows;
    const lockstep_complex *paths;  /* [count][rows][parameters] */
    const lockstep_complex *starts; /* [count][unknowns]: near a root of the path's first row */
    lockstep_root *roots;           /* [count][rows]: empty in the rows that were not reached */
    lockstep_complex *values;       /* [count][rows][unknowns]: NaN in those */
    lockstep_stop *stops;           /* [count] */
    lockstep_complex *stop_values;  /* [count][unknowns]: the root where it stopped; or NULL */
} lockstep_following;

/* It works on the CPU. Stopping short is an outcome, and no failure. `summary` may be NULL. It
 * counts each row as an instance, which is complete if it was reached. */
LOCKSTEP_API lockstep_status lockstep_follow(lockstep_solver *solver,
                                             const lockstep_following *following,
                                             lockstep_summary *summary, lockstep_error *error);

/* Numbers the roots of a sweep by following each from one instance to the next. */
typedef struct lockstep_branches lockstep_branches;

/* Its calls are calls of the solver, which must outlive it. So inside a `deliver` it needs a solver
 * of its own. With `for_plot`, it keeps every real root. */
LOCKSTEP_API lockstep_status lockstep_branches_create(lockstep_branches **branches,
                                                      lockstep_solver *solver, bool for_plot,
                                                      lockstep_error *error);
LOCKSTEP_API void lockstep_branches_free(lockstep_branches *branches);

/* Takes the sweep's next instances, and fills in `numbers`, as [count][slots]. Branches count from
 * 1, and a slot without a regular root gets 0. No branch passes a fold. */
LOCKSTEP_API lockstep_status lockstep_branches_add(lockstep_branches *branches,
                                                   const lockstep_complex *parameters,
                                                   const lockstep_roots *roots, uint32_t *numbers,
                                                   lockstep_error *error);

typedef struct lockstep_fold {
    uint64_t instance; /* the one before it */
    double share;      /* of the way from there to the next */
    bool real;         /* a real branch begins or ends there */
    const lockstep_complex *parameters, *values;
} lockstep_fold;

/* The folds so far, in the sweep's order. They are valid until the next call on the branches.
 * `lost` may be NULL. It counts the branches that were cut where a root could not be followed. */
LOCKSTEP_API const lockstep_fold *lockstep_branches_folds(const lockstep_branches *branches,
                                                          size_t *count, uint64_t *lost);

/* The real branches against a parameter, as SVG, with a panel for each of the listed unknowns. A
 * `parameter` of -1 is the first that varies, and no list means all the unknowns. */
LOCKSTEP_API lockstep_status lockstep_branches_plot(lockstep_branches *branches, int parameter,
                                                    const int *unknowns, int unknown_count,
                                                    char **svg, lockstep_error *error);

/* ---- Synthesis ---- */

typedef enum lockstep_defect {
    LOCKSTEP_DEFECT_NONE,
    LOCKSTEP_DEFECT_ORDER,
    LOCKSTEP_DEFECT_BRANCH,
    LOCKSTEP_DEFECT_CIRCUIT,
    LOCKSTEP_DEFECT_MARGINAL
} lockstep_defect;

typedef enum lockstep_listing {
    LOCKSTEP_LIST_BEST,      /* the best rows without a defect, by rank, delivered at the end */
    LOCKSTEP_LIST_EFFECTIVE, /* rows with no defect or an order defect, in task order */
    LOCKSTEP_LIST_PHYSICAL   /* every row, in task order */
} lockstep_listing;

/* What the best list is ranked by. Each is a column of the designs: "transmission", "error",
 * "footprint", "link_ratio", "sensitivity" and "clearance". More is better of the first and the
 * last, and less of the rest.
 */
typedef enum lockstep_ranking {
    LOCKSTEP_RANK_TRANSMISSION,
    LOCKSTEP_RANK_ERROR,
    LOCKSTEP_RANK_FOOTPRINT,
    LOCKSTEP_RANK_LINK_RATIO,
    LOCKSTEP_RANK_SENSITIVITY,
    LOCKSTEP_RANK_CLEARANCE,
    /* To rank by a `measure` of the linkage block, add its column to one of these. */
    LOCKSTEP_RANK_LEAST = 256,
    LOCKSTEP_RANK_MOST = 512
} lockstep_ranking;

typedef enum lockstep_shape {
    LOCKSTEP_BOX,    /* x, y of two opposite corners */
    LOCKSTEP_CIRCLE, /* x, y, radius */
    LOCKSTEP_POLYGON /* x, y of each of three or more corners, in order */
} lockstep_shape;

/* In the task's frame and units. */
typedef struct lockstep_region {
    lockstep_shape shape;
    int count;
    const double *numbers; /* [count] */
} lockstep_region;

typedef enum lockstep_rule {
    LOCKSTEP_INSIDE,   /* each of the joints lies in one of the regions */
    LOCKSTEP_OUTSIDE,  /* none lies in any */
    LOCKSTEP_MIN_LINK, /* between any two pins of one link, the ground included */
    LOCKSTEP_MAX_LINK,
    LOCKSTEP_MAX_LINK_RATIO,
    LOCKSTEP_FULL_TURN,        /* the driver turns fully, and the sweep is a whole turn */
    LOCKSTEP_MIN_TRANSMISSION, /* degrees */
    /* These two lose no rows themselves. They say what the swept rules for all joints test. */
    LOCKSTEP_LINK_WIDTH, /* every link is so wide */
    LOCKSTEP_OUTLINE,    /* the regions move with the task, from its first position */
    LOCKSTEP_DRIVER      /* the row's driver is the joint that `joints` names */
} lockstep_rule;

typedef struct lockstep_constraint {
    lockstep_rule rule;
    double limit; /* of the rules with MIN or MAX */

    /* Of the two rules with regions. */
    const char
        *joints; /* "ground", "moving" or a joint's name; NULL for all, and the task's point */
    bool swept;  /* all through the sweep; with no `joints`, of whole links and not only points */
    int region_count;
    const lockstep_region *regions;

    const char *label; /* what messages call it, or NULL */
} lockstep_constraint;

/* A row that the listing would take but for its constraints. It is plain data. */
typedef struct lockstep_miss {
    uint64_t task;
    int32_t driver, defect;
    /* How far it is from meeting each, in that one's units, or 0; 1 for no full turn. */
    double shortfalls[LOCKSTEP_MOST_CONSTRAINTS];
    double values[LOCKSTEP_MOST_COLUMNS]; /* its row */
} lockstep_miss;

/* Rows of designs, each one linkage with one driver, and what became of a range of tasks. */
typedef struct lockstep_designs {
    size_t rows;
    const uint64_t *task;  /* [rows] */
    const uint8_t *driver; /* [rows], an index into LOCKSTEP_DRIVERS */
    const uint8_t *defect; /* [rows], a lockstep_defect */
    const double *values;  /* [rows][columns]: see lockstep_design_column */

    uint64_t first, count; /* the tasks that `counts` and `incomplete` speak of */
    lockstep_counts counts;
    size_t incomplete_count;
    const uint64_t *incomplete; /* tasks, ascending */

    /* In the last delivery, which has a `count` of 0. */
    const double *tasks; /* [rows][values]: the task that each of the best solves */
    /* If no row was kept, nearest first: for each constraint the nearest row that breaks it alone,
     * and the nearest that breaks several. */
    size_t miss_count;
    const lockstep_miss *misses;
} lockstep_designs;

/* A task's values are its positions, row by row in the order of LOCKSTEP_TASK_COLUMNS, then its
 * LOCKSTEP_GIVENS. Angles are in degrees. */
typedef struct lockstep_synthesis {
    int positions; /* from 2; with fewer than the problem takes, each task draws the rest */
    /* One task with zones: task 0 is `nominal`, and the others are drawn around it. */
    const double *nominal;
    const double *tolerances; /* half-widths, or NULL */
    /* Or, if `nominal` is NULL, a list of exact tasks from one of these two. */
    const double *list; /* [tasks][values] */
    bool (*read)(void *context, uint64_t first, uint64_t count, double *values);

    uint64_t tasks; /* default with `nominal`: 1 without zones, else about 400,000 paths' worth */
    lockstep_listing listing;
    int top;                 /* default 20 */
    double min_transmission; /* degrees */
    lockstep_share share;

    void *context;
    bool (*deliver)(void *context, const lockstep_designs *designs); /* false stops the run */

    /* For a run that is shared or resumed: make no last delivery, and give each range its misses
     * that may still be the nearest, and with LOCKSTEP_LIST_BEST its rows that may still be among
     * the best. lockstep_synth_best ends the run. */
    bool candidates;

    /* They filter every listing. A `min_transmission` above 0 counts as one more after these, and
     * LOCKSTEP_REQUIREMENTS come last. */
    const lockstep_constraint *constraints;
    int constraint_count;
    lockstep_ranking ranking;
    double machining_tolerance; /* how far a hole may be off, for the sensitivity; default 1 */
    /* Some joint of each of the best is this far from the joints of the others, in sizes of the
     * task. The default is 0.1, and a negative value lets near-copies in. */
    double distinct;
    bool refine; /* draw the last of the tasks around the best so far, inside the zones */

    /* Hears why a task is degenerate, before its range is delivered. Without it, the first few are
     * explained through the solver's `note`. Such a task counts as incomplete. */
    void (*explain)(void *context, uint64_t task, const char *cause);
} lockstep_synthesis;

LOCKSTEP_API lockstep_status lockstep_synth(lockstep_solver *solver, const lockstep_synthesis *job,
                                            lockstep_summary *summary, lockstep_error *error);

/* Ends a job from the rows and misses of all its `candidates` deliveries, in any order, and the sum
 * of their counts. It refines, if asked to, and delivers what one call without `candidates` would.
 */
LOCKSTEP_API lockstep_status lockstep_synth_best(lockstep_solver *solver,
                                                 const lockstep_synthesis *job,
                                                 const lockstep_designs *candidates,
                                                 lockstep_error *error);

/* The number of tasks that lockstep_synth solves for a job, with the default worked out. */
LOCKSTEP_API lockstep_status lockstep_synth_count(lockstep_solver *solver,
                                                  const lockstep_synthesis *job, uint64_t *count,
                                                  lockstep_error *error);

/* How many of those come before the refining. Only they are shared, or solved with `candidates`. */
LOCKSTEP_API lockstep_status lockstep_synth_sampled(lockstep_solver *solver,
                                                    const lockstep_synthesis *job, uint64_t *count,
                                                    lockstep_error *error);

/* A job's losses at each stage as lines for people, from its counts in all. If no row was kept,
 * they go on to the nearest misses and what to loosen. */
LOCKSTEP_API lockstep_status lockstep_synth_explain(const lockstep_system *system,
                                                    const lockstep_synthesis *job,
                                                    const lockstep_counts *counts,
                                                    const lockstep_miss *misses, size_t miss_count,
                                                    char **text, lockstep_error *error);

/* The values of tasks `first` onwards, exactly as lockstep_synth draws them on any device. Refined
 * tasks are known once this solver has run the job, and until it refines another. */
LOCKSTEP_API lockstep_status lockstep_draw_tasks(lockstep_solver *solver,
                                                 const lockstep_synthesis *job, uint64_t first,
                                                 uint64_t count, double *values,
                                                 lockstep_error *error);

/* The columns of lockstep_designs.values: O_x, O_y and so on for each joint, S_direction in degrees
 * for each prismatic joint, then the measures. */
LOCKSTEP_API int lockstep_design_columns(const lockstep_system *system);
LOCKSTEP_API const char *lockstep_design_column(const lockstep_system *system, int column);

/* A design's motion once round its circuit, found from its row alone, in the task's frame. The
 * first sample is the first position, and the samples run the way that the task does. */
typedef struct lockstep_motion {
    int samples;
    bool closed; /* the last sample is the first again; false if tracing met a change point */
    const double *places;     /* [samples][joints][x, y]; a slider's point rides on its block */
    const double *directions; /* [samples][joints]: a slider's, in degrees; else 0 */
    const double *input; /* [samples]: the driver's degrees or travel from the first position */
    const double *transmission; /* [samples], in degrees */
    const double *pose;         /* [samples][x, y, angle] of the task's frame; NULL without one */
    const bool *dead;           /* [samples]: a dead point of the driver */
    const int *positions;       /* [positions]: the sample nearest to each position of the task */
    const double *misses; /* [positions]: how far off it is, in radians and sizes of the task */
} lockstep_motion;

/* `task` holds the values of the design's task, and `values` its row. There are at least `samples`
 * samples, evenly spread. Free the motion with lockstep_free. */
LOCKSTEP_API lockstep_status lockstep_design_motion(const lockstep_system *system, int positions,
                                                    const double *task, const double *values,
                                                    int driver, int samples,
                                                    lockstep_motion **motion,
                                                    lockstep_error *error);

LOCKSTEP_API const char *lockstep_kind_name(lockstep_kind kind);
LOCKSTEP_API const char *lockstep_defect_name(lockstep_defect defect);

/* ---- Certifying ----
 *
 * These calls prove roots by interval arithmetic: see docs/certifying.md. They open the Arb
 * library, and fail without it. Where `proofs` is NULL, the first four prove nothing and need no
 * Arb. */

typedef enum lockstep_proof {
    LOCKSTEP_PROOF_UNTRIED,   /* an empty slot, a root that is not regular, or too many equations */
    LOCKSTEP_PROOF_CERTIFIED, /* within 1e-8 of a regular root that no other certified point has */
    LOCKSTEP_PROOF_FAILED,    /* no regular root was proved near the point */
    LOCKSTEP_PROOF_INACCURATE, /* one was, but not that the point is as near as that */
    LOCKSTEP_PROOF_EXCLUDED,   /* it may be a pole, or be excluded */
    LOCKSTEP_PROOF_REPEATED    /* it may be the root of an earlier point */
} lockstep_proof;

typedef enum lockstep_answer {
    LOCKSTEP_ANSWER_UNDECIDED,
    LOCKSTEP_ANSWER_YES,
    LOCKSTEP_ANSWER_NO
} lockstep_answer;

typedef struct lockstep_certificate {
    uint8_t proof; /* a lockstep_proof */
    uint8_t real; /* a lockstep_answer, of a certified root; in synthesis, whether it is physical */
} lockstep_certificate;

/* What was proved of the instances of one delivery. */
typedef struct lockstep_proofs {
    const lockstep_certificate *certificates; /* one for each slot, row of designs or point */
    uint64_t certified;                       /* distinct roots */
    uint64_t real, not_real; /* those of them that were proved so; in synthesis, physical or not */
    uint64_t relabelled;     /* roots whose `real` the proof has corrected */
} lockstep_proofs;

/* As lockstep_solve and lockstep_synth. They fill in `proofs` before each call of `deliver`. */
LOCKSTEP_API lockstep_status lockstep_solve_certified(lockstep_solver *solver,
                                                      const lockstep_batch *batch,
                                                      lockstep_proofs *proofs,
                                                      lockstep_summary *summary,
                                                      lockstep_error *error);
LOCKSTEP_API lockstep_status lockstep_synth_certified(lockstep_solver *solver,
                                                      const lockstep_synthesis *job,
                                                      lockstep_proofs *proofs,
                                                      lockstep_summary *summary,
                                                      lockstep_error *error);

/* As lockstep_synth_best, with the certificates that were delivered with the candidates' rows. */
LOCKSTEP_API lockstep_status lockstep_synth_best_certified(
    lockstep_solver *solver, const lockstep_synthesis *job, const lockstep_designs *candidates,
    const lockstep_certificate *certificates, lockstep_proofs *proofs, lockstep_error *error);

/* As lockstep_start. `roots` counts them as `expect` does, and `proofs` gets counts alone. */
LOCKSTEP_API lockstep_status lockstep_start_certified(lockstep_solver *solver, char **text,
                                                      uint64_t *roots, lockstep_proofs *proofs,
                                                      lockstep_error *error);

/* ---- Large sets of start roots ---- */

/* How many start roots there are, counted as `expect` counts them. An estimate is evidence and no
 * proof: docs/large-searches.md says what it assumes. */
typedef struct lockstep_estimate {
    uint64_t found, orbits;
    /* The likely total, and a 95% interval whose `most` may be infinite. Where `sampled` is false,
     * all three are the roots that were found and those that are known to be missing. */
    double roots, least, most;
    bool sampled;
    /* Of the roots that were found last: those that a loop joined to the rest, and those that none
     * did. Paths jumped to the latter, which lie on other components and are mostly degenerate. */
    uint64_t hard, strays;
    uint64_t broken; /* roots left out, since a symmetry takes them to no regular root */
    uint64_t paths;  /* that monodromy tracked */
    double seconds;  /* that finding the rest should take on this device, or 0 */
} lockstep_estimate;

/* Estimates the start roots from a sample. If they prove to be few, it finds them all instead. */
LOCKSTEP_API lockstep_status lockstep_start_estimate(lockstep_solver *solver,
                                                     lockstep_estimate *estimate,
                                                     lockstep_error *error);

/* Finds the start roots as lockstep_start does, and keeps them. With `proofs` it also certifies
 * them. Either pointer may be NULL. */
LOCKSTEP_API lockstep_status lockstep_start_find(lockstep_solver *solver,
                                                 lockstep_estimate *estimate,
                                                 lockstep_proofs *proofs, lockstep_error *error);

typedef struct lockstep_start_output {
    bool binary; /* the form that lockstep_system_load_start reads quickly, and not a `start` block
                  */
    void *context;
    /* Receives the file piece by piece. Return false to stop. */
    bool (*write)(void *context, const void *bytes, size_t length);
} lockstep_start_output;

/* Writes those roots, which are found first if need be. */
LOCKSTEP_API lockstep_status lockstep_start_write(lockstep_solver *solver,
                                                  const lockstep_start_output *output,
                                                  lockstep_error *error);

/* Of the solver's start roots, or all zero before it has any. Inside a `progress` of the stage
 * "start roots", it gives the latest estimate of a large search. */
LOCKSTEP_API void lockstep_solver_estimate(const lockstep_solver *solver,
                                           lockstep_estimate *estimate);

/* The SHA-256 that ends the binary file of the system's start roots, or NULL if there is none. */
LOCKSTEP_API const uint8_t *lockstep_system_start_checksum(const lockstep_system *system);

/* ---- Certifying points from elsewhere ---- */

/* Points of one instance, from any source. */
typedef struct lockstep_points {
    const lockstep_complex *parameters; /* [parameters] */
    const char *assignments;            /* in place of those, as in lockstep_batch */
    size_t count;
    const lockstep_complex *values; /* [count][unknowns] */
} lockstep_points;

/* Fills in [count] certificates. It solves nothing, and `proofs` may be NULL. */
LOCKSTEP_API lockstep_status lockstep_certify(lockstep_solver *solver,
                                              const lockstep_points *points,
                                              lockstep_certificate *certificates,
                                              lockstep_proofs *proofs, lockstep_error *error);

/* ---- Reading tables and constraints ----
 *
 * These calls read what the command reads (docs/files.md), and their messages name its options.
 * They and the exports work in the C locale whatever the program's, and so do their callbacks. A
 * handle that is passed as const may be used by several threads at once. */

/* Hears what was converted or passed over, and warnings. */
typedef struct lockstep_listener {
    void *context;
    void (*note)(void *context, bool warning, const char *text);
} lockstep_listener;

typedef enum lockstep_decimal {
    LOCKSTEP_DECIMAL_AUTO, /* as the table shows; one that leaves it in doubt is refused */
    LOCKSTEP_DECIMAL_POINT,
    LOCKSTEP_DECIMAL_COMMA
} lockstep_decimal;

/* A file, which is read once from its start. */
typedef struct lockstep_input {
    const char *path;  /* with `bytes` or `read`, only what messages call it */
    const void *bytes; /* the file in memory */
    size_t length;
    void *context;
    /* Gives up to `*length` more bytes and sets how many, which is 0 at the end. False stops. */
    bool (*read)(void *context, void *bytes, size_t *length);

    lockstep_decimal decimal;
    lockstep_listener listener;
} lockstep_input;

/* A real or complex number, in any form that a table with decimal points may have. */
LOCKSTEP_API lockstep_status lockstep_number_parse(const char *text, lockstep_complex *value,
                                                   lockstep_error *error);

/* The index of a name as a person typed it, perhaps with a typographic prime; or -1. */
LOCKSTEP_API int lockstep_system_find(const lockstep_system *system, lockstep_names list,
                                      const char *name);

/* For a parameter z', the index of z; otherwise -1. */
LOCKSTEP_API int lockstep_system_conjugate_of(const lockstep_system *system, int parameter);

/* The rows of a parameter file, CSV or .npy. A long one is kept in a nameless file in $TMPDIR. */
typedef struct lockstep_instances lockstep_instances;

/* `omitted` is NULL, or marks the [parameters] that the caller supplies and the file must lack. */
LOCKSTEP_API lockstep_status lockstep_instances_read(lockstep_instances **instances,
                                                     const lockstep_system *system,
                                                     const lockstep_input *input,
                                                     const bool *omitted, lockstep_error *error);
/* The same, but a cell that is empty, NA or not finite is read as NaN: see lockstep_limits. */
LOCKSTEP_API lockstep_status lockstep_instances_read_with_gaps(lockstep_instances **instances,
                                                               const lockstep_system *system,
                                                               const lockstep_input *input,
                                                               const bool *omitted,
                                                               lockstep_error *error);
LOCKSTEP_API void lockstep_instances_free(lockstep_instances *instances);

LOCKSTEP_API uint64_t lockstep_instances_count(const lockstep_instances *instances);
LOCKSTEP_API bool lockstep_instances_has(const lockstep_instances *instances, int parameter);

/* Fills in [count][parameters], as lockstep_batch.read must. A z' that the file lacks is the
 * conjugate of z, and an omitted parameter is 0. */
LOCKSTEP_API lockstep_status lockstep_instances_values(const lockstep_instances *instances,
                                                       uint64_t first, uint64_t count,
                                                       lockstep_complex *parameters,
                                                       lockstep_error *error);

/* One task with its zones, or a list of exact tasks. A long list from a file is kept in a nameless
 * file in $TMPDIR. */
typedef struct lockstep_tasks lockstep_tasks;

enum {
    /* Warn of each task that is degenerate as written, with its line. */
    LOCKSTEP_TASKS_WARN_DEGENERATE = 1 << 0,
    /* Take a table as programs write them. An empty or NaN tolerance is 0, a list may hold NaN, and
     * any row that starts with # is a comment. A given comes from the caller, or else from a task's
     * first row. Of columns with one heading, the last counts. */
    LOCKSTEP_TASKS_LENIENT = 1 << 1,
    /* Read any of LOCKSTEP_GIVABLE, which `givens` then has. lockstep_tasks_pose must follow. */
    LOCKSTEP_TASKS_ANY_JOINT = 1 << 2
};

/* `givens` is NULL, or has each of LOCKSTEP_GIVENS, with NaN for those that are left to the file or
 * to their defaults. `flags` is 0 or a sum of LOCKSTEP_TASKS_... */
LOCKSTEP_API lockstep_status lockstep_tasks_read(lockstep_tasks **tasks,
                                                 const lockstep_system *system,
                                                 const lockstep_input *input, const double *givens,
                                                 unsigned flags, lockstep_error *error);

typedef struct lockstep_column {
    const char *heading;  /* as in a task file, such as "x_tol (mm)" */
    const double *values; /* [count], with NaN for an empty cell; NULL if they are not numbers */
    size_t count;         /* a single value is repeated on every row */
} lockstep_column;

/* The same from a table in memory. `listener` may be NULL. */
LOCKSTEP_API lockstep_status lockstep_tasks_from_columns(
    lockstep_tasks **tasks, const lockstep_system *system, const lockstep_column *columns,
    int column_count, const double *givens, unsigned flags, const lockstep_listener *listener,
    lockstep_error *error);
LOCKSTEP_API void lockstep_tasks_free(lockstep_tasks *tasks);

/* Fits a system to tasks that were read for it with LOCKSTEP_TASKS_ANY_JOINT. Where they give other
 * joints than its own, or leave freedoms that the constraints' regions should fill, equations are
 * derived from its links and joints. `*posed` is then a new system to solve the tasks with, and to
 * free. Otherwise it is NULL. Without `posed`, the system is kept and further joints are ignored. A
 * later call replaces an earlier one. */
LOCKSTEP_API lockstep_status lockstep_tasks_pose(lockstep_tasks *tasks,
                                                 const lockstep_system *system,
                                                 const lockstep_constraint *constraints, int count,
                                                 lockstep_system **posed, lockstep_error *error);

/* Sets the job's `positions`, `nominal`, `tolerances` and `list`, and for a list its `tasks`. They
 * last as long as the handle. A long `list` is that file, mapped to memory. */
LOCKSTEP_API lockstep_status lockstep_tasks_attach(lockstep_tasks *tasks, lockstep_synthesis *job,
                                                   lockstep_error *error);

/* Fills in [count][values] from a list, as lockstep_synthesis.read must. Unlike reading the mapped
 * file, this adds nothing to the process's resident memory. */
LOCKSTEP_API lockstep_status lockstep_tasks_values(const lockstep_tasks *tasks, uint64_t first,
                                                   uint64_t count, double *values,
                                                   lockstep_error *error);

/* The numbers that a list gives its tasks, or NULL where tasks go by 1, 2, 3 and so on. */
LOCKSTEP_API const int64_t *lockstep_tasks_numbers(const lockstep_tasks *tasks);

/* The unit of length that the header names, such as "mm", or NULL. */
LOCKSTEP_API const char *lockstep_tasks_unit(const lockstep_tasks *tasks);

/* Whether LOCKSTEP_TASKS_WARN_DEGENERATE found a task so. One with zones is task 0. */
LOCKSTEP_API bool lockstep_tasks_degenerate(const lockstep_tasks *tasks, uint64_t task);

/* A dyad of five poses that lies at infinity, and so is a slider. No row of a four-bar's designs
 * can hold it. Places are in the task's frame at the first position, as x + iy. */
typedef struct lockstep_slider_dyad {
    uint64_t task;
    /* If so, a line of the body slides through the fixed `point`. If not, that point of the body
     * moves along a fixed line. */
    bool inverted;
    lockstep_complex point;
    double direction; /* of the line, in degrees */
    double miss; /* the most by which the point leaves the line; 0 if rounding accounts for it */
    int crank_count; /* each of these makes a slider-crank with it */
    lockstep_complex pivots[3], pins[3];
} lockstep_slider_dyad;

/* Those that were told of when the tasks were read: of the task as written, or about the first ten
 * of a list. They last as long as the handle. */
LOCKSTEP_API const lockstep_slider_dyad *lockstep_tasks_sliders(const lockstep_tasks *tasks,
                                                                size_t *count);

/* Constraints by the names and the text of the command's options. A call that fails adds none. */
typedef struct lockstep_constraints lockstep_constraints;

/* The names, such as "ground-in", by index from 0 until NULL. */
LOCKSTEP_API const char *lockstep_constraint_name(int index);

LOCKSTEP_API lockstep_status lockstep_constraints_create(lockstep_constraints **constraints,
                                                         lockstep_error *error);
LOCKSTEP_API void lockstep_constraints_free(lockstep_constraints *constraints);

/* `value` is text such as "circle 0,0,5", or NULL for "full-turn". A limit replaces an earlier one
 * of its name. `label` is what messages call the constraint; the default is its name and value.
 * The name "rules" with the value "0.1.0", added last, has a job judge designs as that release did.
 */
LOCKSTEP_API lockstep_status lockstep_constraints_add(lockstep_constraints *constraints,
                                                      const char *name, const char *value,
                                                      const char *label, lockstep_error *error);

/* Adds those of a file, which has a name and its value on each line. */
LOCKSTEP_API lockstep_status lockstep_constraints_read(lockstep_constraints *constraints,
                                                       const lockstep_input *input,
                                                       lockstep_error *error);

/* Sets the job's `constraints` and `constraint_count`, cheapest test first. They last until the
 * handle is changed or freed. */
LOCKSTEP_API void lockstep_constraints_attach(const lockstep_constraints *constraints,
                                              lockstep_synthesis *job);

/* ---- Writing numbers, designs and reports ---- */

enum { LOCKSTEP_NUMBER_BYTES = 48 };

/* Numbers as the command's tables have them: the first is the shortest decimal that reads back as
 * the same double. Each needs room for LOCKSTEP_NUMBER_BYTES, adds no terminator, and returns how
 * many bytes it kept. */
LOCKSTEP_API size_t lockstep_number_print(char *to, double value);
LOCKSTEP_API size_t lockstep_count_print(char *to, uint64_t count);

/* What the exports of one system's designs have in common. docs/report.md describes the files. */
typedef struct lockstep_exporter lockstep_exporter;

/* The system must have a linkage, and outlive the exporter. `listener` may be NULL. This opens the
 * GEOS library, and fails without it. */
LOCKSTEP_API lockstep_status lockstep_exporter_create(lockstep_exporter **exporter,
                                                      const lockstep_system *system,
                                                      const lockstep_listener *listener,
                                                      lockstep_error *error);
LOCKSTEP_API void lockstep_exporter_free(lockstep_exporter *exporter);

/* Sets one of these from text. A `value` of NULL changes nothing.
 *   "problem", "task-file"          what the files call the system and the task
 *   "unit"                          of length, such as "mm"; by default it is unknown
 *   "hole-diameter", "link-width", "thickness"   of the parts; by default they suit each design
 *   "scale", "ground-length"        a factor, or the distance between the ground's first two pins;
 *                                   at most one of them, and only for a task of angles
 *   "command"                       what a report shows as the way to make it again */
LOCKSTEP_API lockstep_status lockstep_exporter_set(lockstep_exporter *exporter, const char *name,
                                                   const char *value, lockstep_error *error);

/* Has drawings show the regions of these constraints, and parts take their link width unless that
 * is set. The exporter keeps a copy. */
LOCKSTEP_API lockstep_status lockstep_exporter_constrain(lockstep_exporter *exporter,
                                                         const lockstep_constraint *constraints,
                                                         int count, lockstep_error *error);

/* One row of designs, with the task that it solves. */
typedef struct lockstep_design {
    int positions;
    const double *task;   /* its values, as in lockstep_synthesis */
    const double *values; /* [columns] */
    int driver;           /* into LOCKSTEP_DRIVERS */
    lockstep_defect defect;
    int64_t number, task_number; /* what the files call the design and its task */
} lockstep_design;

typedef enum lockstep_format {
    LOCKSTEP_FORMAT_JSON, /* all that it takes to rebuild the design */
    LOCKSTEP_FORMAT_SVG,  /* a drawing with its dimensions */
    LOCKSTEP_FORMAT_DXF,  /* each link with its holes, at true scale */
    LOCKSTEP_FORMAT_STL   /* the same parts as solids, assembled in their layers */
} lockstep_format;

LOCKSTEP_API lockstep_status lockstep_export(const lockstep_exporter *exporter,
                                             const lockstep_design *design, lockstep_format format,
                                             char **text, lockstep_error *error);

/* Keeps the first rows of a job's list, for a page that animates them. */
typedef struct lockstep_report lockstep_report;

/* `chosen` is the row that the page opens at. `tasks` gives a list's own numbers, and may be NULL.
 * The solver, the job and the tasks must outlive the report. */
LOCKSTEP_API lockstep_status lockstep_report_create(lockstep_report **report,
                                                    lockstep_solver *solver,
                                                    const lockstep_synthesis *job,
                                                    const lockstep_tasks *tasks, size_t chosen,
                                                    lockstep_error *error);
LOCKSTEP_API void lockstep_report_free(lockstep_report *report);

/* Takes each delivery of the job, from its `deliver`. Rows in task order that it is not given, as
 * in a run that is shared or resumed, are solved again when they are needed. */
LOCKSTEP_API lockstep_status lockstep_report_add(lockstep_report *report,
                                                 const lockstep_designs *designs,
                                                 lockstep_error *error);

/* These two come after the job, take its counts in all, and use the solver. The page solves some
 * of the tasks again, for its map of pivots or to show the nearest misses. */
LOCKSTEP_API lockstep_status lockstep_report_html(lockstep_report *report,
                                                  const lockstep_exporter *exporter,
                                                  const lockstep_counts *counts, char **text,
                                                  lockstep_error *error);

/* The chosen row, which points into the report. A list that is too short is bad input. */
LOCKSTEP_API lockstep_status lockstep_report_design(lockstep_report *report,
                                                    const lockstep_counts *counts,
                                                    lockstep_design *design, lockstep_error *error);

/* ---- Analysing one linkage ----
 *
 * docs/analysis.md describes the findings and the tables. Inputs are the driver's move from the
 * first position, in degrees counter-clockwise or in a slider's travel. */

/* A force on a joint, or else a torque, counter-clockwise, on a link. */
typedef struct lockstep_load {
    const char *at; /* a joint's name, or a link as some of its joints: "A-B" */
    double fx, fy, torque;
} lockstep_load;

typedef struct lockstep_analysis_job {
    /* A .poly file whose joints are all placed, an exported design, or the name of a shipped
     * linkage. Its listener hears the warnings of the analysis and of its exports, and must outlive
     * it. */
    lockstep_input linkage;
    const char *driver; /* a joint; default the file's first driver */
    const char *point;  /* the joint whose path is drawn, and compared with a task's x and y */
    double rounding;    /* round the lengths and the ground's pivots to multiples of this */

    int samples;     /* of the motion; default 360 */
    double from, to; /* its first and last inputs; default all that the driver can reach */
    double speed;    /* of the driver, in radians or lengths a second; default 1 */
    const lockstep_load *loads;
    int load_count;

    /* The task comes from one of these two, or else from the exported design, if at all. */
    const lockstep_input *task;
    const lockstep_column *task_columns;
    int task_column_count;
} lockstep_analysis_job;

typedef struct lockstep_findings {
    const char *unit; /* of length, if the design or the task names it */
    int links, loops;
    int mobility; /* by the count of links and joints */
    int freedom;  /* to first order at the first position: more, if the geometry is special */

    /* With mobility 1. */
    const char *grashof; /* such as "crank-rocker"; NULL unless it is a four-bar with four pins */
    int assemblies;      /* at the first input */
    bool complete;       /* the solve for those accounted for every path */
    int circuits;        /* that were found */

    bool moves; /* the driver settles a motion. If not, the numbers below are 0 or NaN. */
    bool turns_fully;
    double least_input, most_input;
    int dead_points;     /* on its circuit */
    int change_points;   /* between those inputs */
    double transmission; /* the worst over the motion, in degrees */

    /* With a task. */
    int positions, unreached;
    bool in_order;
    double rms_error, max_error; /* of the positions that are reached */

    int undecided; /* roots at the first input that the rounding of the dimensions could make real
                      or not */
} lockstep_findings;

typedef struct lockstep_analysis lockstep_analysis;

/* `options` may be NULL. Its threads, seed, rounds, cache and progress serve the solve for the
 * assemblies, on the CPU. A mobility other than 1 is a finding, unless the job has loads or a task.
 */
LOCKSTEP_API lockstep_status lockstep_analyze(lockstep_analysis **analysis,
                                              const lockstep_analysis_job *job,
                                              const lockstep_options *options,
                                              lockstep_error *error);
LOCKSTEP_API void lockstep_analysis_free(lockstep_analysis *analysis);

/* These, and the tables, last as long as the analysis. */
LOCKSTEP_API const lockstep_findings *lockstep_analysis_findings(const lockstep_analysis *analysis);

typedef enum lockstep_table_kind {
    LOCKSTEP_TABLE_MOTION,      /* a row for each sample */
    LOCKSTEP_TABLE_ASSEMBLIES,  /* the linkage's own is the first */
    LOCKSTEP_TABLE_DEAD_POINTS, /* without any, it has no columns either */
    LOCKSTEP_TABLE_ERRORS       /* a row for each position of the task */
} lockstep_table_kind;

typedef struct lockstep_table {
    size_t rows;
    int columns;
    const char *const *names; /* [columns] */
    const double *values;     /* [rows][columns]; NaN where there is no value */
} lockstep_table;

/* Asking this or the calls below for a motion that the linkage lacks is bad input, and says why. */
LOCKSTEP_API lockstep_status lockstep_analysis_table(const lockstep_analysis *analysis,
                                                     lockstep_table_kind kind,
                                                     lockstep_table *table, lockstep_error *error);

typedef enum lockstep_text_kind {
    LOCKSTEP_TEXT_DESCRIPTION, /* lines for people */
    LOCKSTEP_TEXT_SUMMARY,     /* JSON */
    LOCKSTEP_TEXT_REPORT       /* a page of HTML */
} lockstep_text_kind;

LOCKSTEP_API lockstep_status lockstep_analysis_text(const lockstep_analysis *analysis,
                                                    lockstep_text_kind kind, char **text,
                                                    lockstep_error *error);

/* As lockstep_exporter_set and lockstep_export. An empty unit is that of the findings again. */
LOCKSTEP_API lockstep_status lockstep_analysis_set(lockstep_analysis *analysis, const char *name,
                                                   const char *value, lockstep_error *error);
LOCKSTEP_API lockstep_status lockstep_analysis_export(const lockstep_analysis *analysis,
                                                      lockstep_format format, char **text,
                                                      lockstep_error *error);

/* ---- Topologies ----
 *
 * docs/atlas.md says which linkages are listed, and how they are named. */

typedef enum lockstep_task_kind {
    LOCKSTEP_TASK_NONE,       /* no output is chosen */
    LOCKSTEP_TASK_PATH,       /* x, y */
    LOCKSTEP_TASK_TIMED_PATH, /* input, x, y */
    LOCKSTEP_TASK_POSES,      /* angle, x, y */
    LOCKSTEP_TASK_FUNCTION    /* input, output */
} lockstep_task_kind;

typedef struct lockstep_topology {
    const char *name;   /* such as "OC-OA-BC-ABP" */
    const char *family; /* such as "Watt II" */
    int links, sliders;
} lockstep_topology;

typedef struct lockstep_topologies lockstep_topologies;

/* Every one for this kind of task, with up to `links` (4, 6 or 8) and `sliders` (0, 1 or 2). */
LOCKSTEP_API lockstep_status lockstep_topologies_create(lockstep_topologies **topologies,
                                                        lockstep_task_kind kind, int links,
                                                        int sliders, lockstep_error *error);
LOCKSTEP_API void lockstep_topologies_free(lockstep_topologies *topologies);

/* NULL past the last. It lasts as long as the list. */
LOCKSTEP_API const lockstep_topology *lockstep_topologies_at(const lockstep_topologies *topologies,
                                                             int index);

/* One of them as a .poly file. With 0 positions, its task has the most that it can meet. */
LOCKSTEP_API lockstep_status lockstep_topologies_problem(const lockstep_topologies *topologies,
                                                         int index, int positions, char **text,
                                                         lockstep_error *error);

/* ---- Searching every topology for a mechanism ----
 *
 * docs/design.md describes the tasks, the settings and the list. Rows count from 0. */

typedef struct lockstep_search lockstep_search;

/* The task comes from a file, which is a table, an SVG or a DXF, or else from columns. The other of
 * the two is NULL. If both are, the task is the function that the text "formula" is set to. */
LOCKSTEP_API lockstep_status lockstep_search_create(lockstep_search **search,
                                                    const lockstep_input *task,
                                                    const lockstep_column *columns,
                                                    int column_count, lockstep_error *error);
LOCKSTEP_API void lockstep_search_free(lockstep_search *search);

/* Sets "closed" (0 or 1), "links", "sliders", "min-transmission", "max-link-ratio", "within",
 * "max-detour", "positions", "effort" or "top", each as the command's option does. */
LOCKSTEP_API lockstep_status lockstep_search_set(lockstep_search *search, const char *name,
                                                 double value, lockstep_error *error);

/* Sets "formula", "range", "swings" or "seeding", or adds a "topology" or a constraint, with the
 * text of the command's option. It also takes the names of lockstep_exporter_set, for the exports
 * and the report. */
LOCKSTEP_API lockstep_status lockstep_search_set_text(lockstep_search *search, const char *name,
                                                      const char *value, lockstep_error *error);

/* Adds the constraints of a file, as lockstep_constraints_read does. */
LOCKSTEP_API lockstep_status lockstep_search_read_constraints(lockstep_search *search,
                                                              const lockstep_input *input,
                                                              lockstep_error *error);

/* Gives the designs, best first, which last until the next run. Finding none is an outcome.
 * `options` may be NULL. */
LOCKSTEP_API lockstep_status lockstep_search_run(lockstep_search *search,
                                                 const lockstep_options *options,
                                                 lockstep_table *designs, lockstep_error *error);

/* NULL past the last row. */
LOCKSTEP_API const lockstep_topology *lockstep_search_topology(const lockstep_search *search,
                                                               size_t row);

/* A design as a .poly file whose joints are all placed. */
LOCKSTEP_API lockstep_status lockstep_search_linkage(const lockstep_search *search, size_t row,
                                                     char **text, lockstep_error *error);

/* A design in one of the formats. `listener` hears of parts that collide, and may be NULL. */
LOCKSTEP_API lockstep_status lockstep_search_export(const lockstep_search *search, size_t row,
                                                    lockstep_format format,
                                                    const lockstep_listener *listener, char **text,
                                                    lockstep_error *error);

/* Of the last run: lines for people, its counts as JSON, or a page with all the designs that opens
 * at `row`. If none was found, the lines and the page have the nearest miss and what to loosen. */
LOCKSTEP_API lockstep_status lockstep_search_text(const lockstep_search *search,
                                                  lockstep_text_kind kind, size_t row, char **text,
                                                  lockstep_error *error);

/* Analyses a design over its stroke and against the task.
 * `listener` and `options` may be NULL. The listener's context must outlive the analysis. */
LOCKSTEP_API lockstep_status lockstep_search_analyze(lockstep_analysis **analysis,
                                                     const lockstep_search *search, size_t row,
                                                     const lockstep_listener *listener,
                                                     const lockstep_options *options,
                                                     lockstep_error *error);

#ifdef __cplusplus
}
#endif

#endif
