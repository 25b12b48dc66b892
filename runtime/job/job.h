/* Runs the instances of a job in chunks. Each worker takes a chunk through every attempt that it
 * needs, and the job's stages say where its parameters come from and what becomes of its roots. */
#ifndef RUNTIME_JOB_JOB_H
#define RUNTIME_JOB_JOB_H

#include "runtime/job/solver.h"
#include "runtime/kernels/track/chunk_roots.h"

/* An instance that the first rounds on the device did not settle, and what became of it. */
typedef struct retried_instance {
    uint32_t index;  /* in its chunk */
    uint32_t failed; /* paths that are still unaccounted for; 0 if it is complete */
    uint32_t diverged;
    const instance_result *result; /* if the host has solved it, and otherwise NULL */
    bool refined;       /* every root of that result is accurate beyond double precision */
    uint32_t undecided; /* those of `failed` that are roots which the stage could not judge */
    const int *slots;   /* with a layout: the candidate that each of those roots stands as */
} retried_instance;

typedef struct chunk {
    arena *arena;   /* lasts for the job */
    arena *scratch; /* lasts for this chunk */
    stream *stream;
    uint32_t capacity; /* the most instances that a chunk of this worker has */
    uint64_t first;
    uint32_t count;
    complex_double *parameters; /* on the device, [capacity][parameters] */
    task_origin origin;         /* `load` sets it, if it derives them from tasks */

    /* From `finish` on. A solver without a layout has no `roots` on the device: the host solves
     * every instance, and they are all among the retried. */
    chunk_roots roots;
    lockstep_counts counts; /* `finish` adds roots, physical and effective */
    uint32_t retried_count;
    retried_instance *retried; /* ascending */

    int threads; /* of the host, that this worker may use */
    struct job_worker *worker;
} chunk;

/* Takes the roots that a stage could not judge: the instance of each, ascending. The host refines
 * those instances if the policy allows, and otherwise each such root counts as a failed path.
 * Returns whether `roots` has changed. The stage must then judge them again, and call this again.
 */
bool chunk_reject(chunk *c, const uint32_t *instances, size_t count);

/* The relative error beyond which a root is worth refining on the host, or 0 if the job has no such
 * round; and whether the job is small enough to send the host whatever it could improve. */
double chunk_most_error(const chunk *c);
bool chunk_is_strict(const chunk *c);
/* Whether it can afford to have the host settle the sign of every real and imaginary part. */
bool chunk_is_thorough(const chunk *c, size_t slots);

/* One solver's share of a job, which it gets a few instances at a time. The first call has none.
 * It makes the plan, whose memory must last for the calls that follow it. */
typedef struct job_part {
    uint64_t expected; /* about how many instances it gets in all */
    uint64_t at_once;  /* and in this call */
    uint64_t done;     /* of the whole job, before this call */
    bool sampled;      /* the first call can load instances for a pilot */
    bool needs_gpu;
    bool device_only; /* its start roots lead to only some of the roots that the host would want */
    const struct solve_plan *plan;
} job_part;

/* A root's number is its instance's times `candidates`, plus its candidate's. */
typedef struct doubtful_roots {
    uint32_t *numbers, count, candidates;
} doubtful_roots;

typedef struct job_spec {
    const char *stage; /* for progress reports */
    uint64_t count;
    lockstep_share share;
    size_t instance_bytes; /* of device memory that the stages need for each instance */
    size_t host_bytes;     /* likewise of host memory */
    const instance *exact; /* the one instance, if it is held exactly */
    bool derived;          /* the parameters were rounded from other data, such as a task */
    /* If its instances are real tasks: the unknown that is each one's conjugate at a physical root.
     */
    const int *twins;
    int task_values; /* the numbers in such a task, or 0 */
    bool needs_gpu;  /* however small it is */
    bool unstaged;   /* its plan is for a generated solver, which has no stages */
    uint64_t whole; /* if it is one part of a larger job: the instances that the device must suit */
    job_part *part; /* or NULL */

    void *context;
    /* Creates the stages' kernels, once, and returns how many of them it put in `first_needed`,
     * which has room for JOB_MAX_KERNELS. These are compiled beside the tracker's. */
    int (*plan)(arena *a, void *context, device *d, kernel **first_needed);
    /* Makes one worker's state, which the other stages get. */
    void *(*open)(void *context, chunk *c);
    /* Fills in c->parameters. Also called for a pilot's samples, with no `finish` after it. */
    void (*load)(void *state, chunk *c);
    /* Optional: an instance of the chunk held exactly, for the host. NULL if its parameters are
     * exact as they stand. */
    const instance *(*exact_instance)(arena *a, void *state, const chunk *c, uint32_t index);
    /* Optional, for a job of tasks: lists the roots that `finish` would not be able to judge. */
    doubtful_roots (*doubtful)(void *state, chunk *c);
    /* Works on the roots, and brings what is wanted to the host. Workers do this side by side. */
    void (*finish)(void *state, chunk *c);
    /* Called for one chunk at a time, in the order claimed, inside engine_lock. */
    void (*deliver)(void *state, chunk *c);
} job_spec;

enum { JOB_MAX_KERNELS = 8 };

/* A stage fails by failing c->scratch; with LOCKSTEP_CANCELLED, if a callback asked to stop.
 * `summary` is filled in even then. */
void job_run(solver_core *solver, const job_spec *j, lockstep_summary *summary);

/* Gives a kernel the shapes and programs that kernels/track/candidate.h needs. */
void candidates_describe(arena *a, kernel_spec *spec, const layout *l);

void counts_add(lockstep_counts *total, const lockstep_counts *part);

#endif
