/* Runs the instances of a job in chunks. Each worker takes a chunk through every round, and the
 * job's stages say where its parameters come from and what becomes of its roots. */
#ifndef RUNTIME_JOB_JOB_H
#define RUNTIME_JOB_JOB_H

#include "runtime/device/device.h"
#include "runtime/job/host.h"
#include "runtime/job/solver.h"
#include "runtime/kernels/track/found.h"

/* An instance that the rounds on the device left short. */
typedef struct short_instance {
    uint32_t index;  /* in its chunk */
    uint32_t failed; /* paths that are still unaccounted for; 0 if it is complete now */
    uint32_t diverged;
    const instance_result *roots; /* all its roots if the last round ran, else NULL */
} short_instance;

typedef struct chunk {
    arena *arena;   /* lasts for the job */
    arena *scratch; /* lasts for this chunk */
    stream *stream;
    uint32_t capacity; /* the most instances that a chunk of this worker has */
    uint64_t first;
    uint32_t count;
    complex_double *parameters; /* on the device, [capacity][parameters] */

    /* From `finish` on. Regular roots that the last round recovered are among the ends. */
    found found;
    lockstep_counts counts; /* `finish` adds roots, physical and effective */
    uint32_t short_count;
    const short_instance *shorts; /* ascending */

    int threads; /* of the host, that this worker may use */
    struct worker *worker;
} chunk;

/* Solves an instance of the chunk again in the last round alone, into the chunk's scratch. Returns
 * false if this job has no last round. */
bool chunk_solve_carefully(chunk *c, instance_result *roots, uint32_t index);

typedef struct job {
    const char *stage; /* for progress reports */
    uint64_t count;
    lockstep_share share;
    size_t instance_bytes; /* of device memory that the stages need for each instance */
    size_t host_bytes;     /* likewise of host memory */
    const instance *exact; /* the one instance, if it is held exactly */

    void *context;
    /* Creates the stages' kernels, once, and returns how many of them it put in `first_needed`,
     * which has room for JOB_MAX_KERNELS. These are compiled beside the tracker's. */
    int (*plan)(arena *a, void *context, device *d, kernel **first_needed);
    /* Makes one worker's state, which the other stages get. */
    void *(*open)(void *context, chunk *c);
    /* Fills in c->parameters. Also called for a pilot's samples, with no `finish` after it. */
    void (*load)(void *state, chunk *c);
    /* Works on the roots, and brings what is wanted to the host. Workers do this side by side. */
    void (*finish)(void *state, chunk *c);
    /* Called for one chunk at a time, in the order claimed, inside engine_lock. */
    void (*deliver)(void *state, chunk *c);

    bool needs_gpu; /* however small it is */
    uint64_t whole; /* if it is one part of a larger job: the instances that the device must suit */
    bool takes_root_sets; /* of short instances, where others read only the ends on the device */
} job;

enum { JOB_MAX_KERNELS = 8 };

/* The solver must have a layout. A stage fails by failing c->scratch; with LOCKSTEP_CANCELLED, if
 * a callback asked to stop. `summary` is filled in even then. */
void job_run(solver_core *solver, const job *j, lockstep_summary *summary);

/* Gives a kernel the shapes and programs that kernels/candidate.h needs. */
void candidates_describe(arena *a, kernel_spec *spec, const layout *l);

void counts_add(lockstep_counts *total, const lockstep_counts *part);

#endif
