/* What the files of this folder share: how a job is to be run, and a worker. */
#ifndef RUNTIME_JOB_PLAN_H
#define RUNTIME_JOB_PLAN_H

#include "runtime/job/ends.h"
#include "runtime/job/host.h"
#include "runtime/job/job.h"

/* Where one part's paths start from, and how they are tracked. */
typedef struct part_plan {
    start_set start;
    const double *scales;
    path_policy policy;
    bool near;                  /* the start was moved to the job's instances */
    struct staged_plan *staged; /* or NULL, if it is tracked as one system */
} part_plan;

/* It follows from the job and the options, and never from how the job is divided. */
typedef struct solve_plan {
    const solver_core *solver;
    const job_spec *job;
    device_context *context;
    instance_policy policy;
    _Atomic uint64_t done; /* instances delivered so far */
    _Atomic bool *warned_unpaired;

    /* The rest is for a solver with a layout. */
    const layout *layout;
    part_plan *parts;
    double *scales;     /* [unknowns] of the whole family */
    start_set start;    /* the whole family's roots that the parts start from */
    uint32_t diverging; /* paths of every instance: see generic_task_count */
    bool piloted;
    bool reused; /* one of its solver's many batches: see REUSED_BATCHES */
    bool large;  /* an instance has so many paths that only its doubtful ones are worth more work */
    bool vast;   /* and so many roots that the host takes it only if the user names that round */
    bool strict; /* small enough to send the host whatever it could improve */
} solve_plan;

/* The device that suits a job, with the solver's trackers on it. */
device_context *plan_device(solver_core *solver, const job_spec *j);

/* A plan is created, then its pilot runs if it has one, and then it is completed. */
solve_plan *plan_create(solver_core *solver, const job_spec *j);
void plan_complete(solver_core *solver, solve_plan *plan);

/* Before the pilot: finds how many paths diverge for every task, if the job has enough tasks. */
void generic_task_count(solver_core *solver, solve_plan *plan);

/* How many workers a job gets, and the most instances in one of their chunks. */
int plan_workers(arena *a, const solve_plan *plan, uint32_t *capacity);

typedef struct job_worker {
    const solve_plan *plan;
    chunk chunk;
    void *state;
    tracker_workspace *spaces;          /* [parts] */
    struct staged_workspace *staged;    /* [parts], for those that have a staged plan */
    struct alternate_start *alternates; /* [parts], made on first need */
    ends_packer *packers;               /* [parts] */
    char *host_memory;                  /* on the device, for the chunk's host_roots */
    size_t host_bytes;
    const program *imaginary_coefficients; /* made on first need */
    double operations, single_operations;
    bool delivering; /* it holds the engine's lock */
} job_worker;

void worker_count_work(job_worker *w, int part, const rounds_result *result);
void worker_count_solves(job_worker *w, const tracker_programs *p, const rounds_result *result);

/* Chooses each part's plan from a sample of the job's instances, which `w` loads. */
void pilot_run(arena *a, solve_plan *plan, job_worker *w);

/* The same roots at other parameters, or a set without roots if any of them got lost on the way.
 * The workspace is left with the old start. */
start_set start_moved(arena *a, tracker_workspace *w, const part_plan *from,
                      double complex *parameters);

/* For large instances, before `chunk_retry`: works on the paths of the roots that the job's stage
 * cannot judge, and brings `results` up to date. */
void chunk_settle_doubtful(job_worker *w, rounds_result *results);
/* After `chunk_retry`: has the host refine those that an alternate start has brought. */
void chunk_settle_merged(job_worker *w);

/* Takes the instances that the rounds left in doubt through the policy's further attempts, and
 * brings the chunk's roots and counts up to date. `results` is [parts], or NULL without a layout.
 */
void chunk_retry(job_worker *w, const rounds_result *results);

/* ---- One large instance among several processes ---- */

bool plan_shares_paths(const solve_plan *plan);

/* Every process calls the first before it claims. The second then takes the place of the rounds. */
void shared_paths_begin(job_worker *w);
rounds_result shared_paths_finish(job_worker *w, int part);

/* ---- Conjugate pairs ---- */

/* Hands the host those of the job's first instances in which a root lacks its conjugate. */
void conjugates_check_chunk(job_worker *w);

/* False, with a warning, if one of the host's roots lacks its conjugate. */
bool conjugates_check_host(arena *a, job_worker *w, const instance_result *result,
                           const instance *exact, const double complex *parameters);

/* ---- Candidates: the whole family's roots, as the layout puts them together ---- */

/* Uploads what kernels/track/candidate.h reads, apart from the parameters and the host's roots. */
chunk_roots candidates_locate(arena *a, stream *s, const solve_plan *plan,
                              const tracker_workspace *spaces);

/* The same on the host, for one instance. The ends may lack their statuses. */
device_ends candidates_expand(arena *a, const job_programs *p, const part_ends *parts,
                              const double complex *parameters);

/* The candidate that each of the host's roots stands as. As in the layout, the first so many are
 * all different linkages, and the rest their relabellings. Clears `*sound` if that cannot be kept
 * to. */
int *candidates_slots(arena *a, const solve_plan *plan, const instance_result *result,
                      const double complex *parameters, bool *sound);

/* Gives the device the results of the chunk's instances that the host has solved. */
void candidates_upload(job_worker *w);

/* How many of the tracked paths it takes to give these roots. */
uint32_t candidates_paths(arena *a, const layout *l, const instance_result *result);

#endif
