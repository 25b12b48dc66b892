/* Turning the shared options into a solver, and reporting on its run. */
#include "cli/commands/session.h"

#include "cli/input/stream.h"
#include "cli/output/file.h"
#include "cli/output/progress.h"
#include "cli/run/batches.h"
#include "cli/run/fingerprint.h"
#include "cli/run/ranks.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_GPUS = 64 };

static lockstep_options options;
static int device, method, mark, gpus[MOST_GPUS];
static int corrections = -1; /* not given */
static bool as_written, strict, muted, certify;
static lockstep_proofs proofs;
static const lockstep_solver *latest_solver; /* whose progress is shown */
static char *gpu_list, *disable_list;
static const char *start_path, *summary_path, *incomplete_path;

static void parse_quiet(const option *o, const char *value) {
    (void)o, (void)value;
    be_quiet();
}

const option_group device_options = {
    "Device", (const option[]){
                  {"device", "auto|gpu|cpu", "Where to work. The default, auto, says which it took",
                   .choice = &device},
                  {"threads", "N", "CPU threads (default: every core)", .integer = &options.threads,
                   .least = 1, .most = 4096, .incidental = true},
                  {"gpus", "all|N,N...",
                   "The GPUs to use, by their numbers in `lockstep list` (default: the first)",
                   .list = &gpu_list, .incidental = true},
                  {"chunk", "N", "Instances in flight for each worker. It never changes the output",
                   .count = &options.chunk, .least = 1, .incidental = true},
                  {"seed", "N", "Seeds every random choice (default 0)", .count = &options.seed,
                   .most = 0x1p63 - 1024},
                  {"quiet", NULL, "Print only warnings and errors on standard error", .letter = 'q',
                   .parse = parse_quiet, .incidental = true},
                  {0}}};

const option_group start_options = {
    "Finding start roots",
    (const option[]){{"method", "auto|total-degree|multihomogeneous|monodromy|polyhedral",
                      "How to find start roots, or to solve a system without parameters",
                      .choice = &method},
                     {"expect", "N", "Monodromy stops at N roots, and warns if it finds fewer",
                      .count = &options.expected, .least = 1},
                     {0}}};

static const option compiling[] = {
    {"start", "FILE", "Take the start roots from this file, a block or the binary form",
     .input = &start_path},
    {"as-written", NULL,
     "Track every start root: use no block, symmetry or exclusion to save paths",
     .flag = &as_written},
    {"disable", "NAME,...",
     "Switch off optimisations: blocks, symmetry, exclusions, factoring, sparse-lu, scheduling, "
     "near-start, single, teams, vectors, closed-form, exact-count, specialising, compiler, "
     "interpreter",
     .list = &disable_list},
    {0}};

const option_group compiler_options = {"Compiling", compiling};
const option_group switch_options = {"Compiling", compiling + 1};

const option_group tracking_options = {
    "Tracking",
    (const option[]){{"steps", "N", "Force a first round of N equal steps",
                      .integer = &options.steps, .least = 1, .most = 1e7},
                     {"corrections", "C", "Newton corrections after each of those steps",
                      .integer = &corrections, .most = 100},
                     {"rounds", "R", "Stop after round R of 5 (default: all); 1 means no retries",
                      .integer = &options.rounds, .least = 1},
                     {0}}};

const option_group result_options = {
    "Accounting",
    (const option[]){{"summary", "FILE.json",
                      "Write the counts, the times, and what completeness rests on",
                      .output = &summary_path, .incidental = true},
                     {"incomplete", "FILE", "List the instances that may be missing a root",
                      .output = &incomplete_path, .incidental = true},
                     {"strict", NULL, "Exit with status 3 if any instance is incomplete",
                      .flag = &strict, .incidental = true},
                     {0}}};

const option_group proof_options = {
    "Proving", (const option[]){{"certify", NULL, "Prove each regular root by interval arithmetic",
                                 .flag = &certify},
                                {0}}};

const option_group table_options = {
    "Reading tables", (const option[]){{"decimal", "auto|point|comma",
                                        "The decimal mark, where the file leaves it in doubt. The "
                                        "other mark may then group thousands",
                                        .choice = &mark},
                                       {0}}};

static unsigned read_disabled(void) {
    static const struct {
        const char *name;
        unsigned bit;
    } known[] = {
        {"blocks", LOCKSTEP_NO_BLOCKS},
        {"symmetry", LOCKSTEP_NO_SYMMETRY},
        {"exclusions", LOCKSTEP_NO_EXCLUSIONS},
        {"factoring", LOCKSTEP_NO_FACTORING},
        {"sparse-lu", LOCKSTEP_NO_SPARSE_LU},
        {"scheduling", LOCKSTEP_NO_SCHEDULING},
        {"near-start", LOCKSTEP_NO_NEAR_START},
        {"teams", LOCKSTEP_NO_TEAMS},
        {"single", LOCKSTEP_NO_SINGLE},
        {"vectors", LOCKSTEP_NO_VECTORS},
        {"closed-form", LOCKSTEP_NO_CLOSED_FORM},
        {"exact-count", LOCKSTEP_NO_EXACT_COUNT},
        {"compiler", LOCKSTEP_NO_COMPILER},
        {"interpreter", LOCKSTEP_NO_INTERPRETER},
        {"specialising", LOCKSTEP_NO_SPECIALISING},
    };
    unsigned bits = as_written ? LOCKSTEP_AS_WRITTEN : 0;
    for (char *list = disable_list, *name; (name = list_next(&list));) {
        size_t i = 0;
        while (i < LENGTH(known) && strcmp(name, known[i].name) != 0)
            i++;
        if (i == LENGTH(known))
            refuse("--disable: there is no optimisation '%s'. --help lists them", name);
        bits |= known[i].bit;
    }
    return bits;
}

static int read_gpus(void) {
    int count = 0;
    if (device == LOCKSTEP_DEVICE_CPU)
        refuse("--gpus does not go with --device cpu");
    if (strcmp(gpu_list, "all") == 0) {
        for (int found = lockstep_gpu_count(); count < found && count < MOST_GPUS; count++)
            gpus[count] = count;
        return count;
    }
    for (char *list = gpu_list, *item, *end; (item = list_next(&list));) {
        long number = strtol(item, &end, 10);
        if (end == item || *end || number < 0 || number > 9999 || count == MOST_GPUS)
            refuse("--gpus takes `all`, or up to %d numbers such as 0,1; not '%s'", MOST_GPUS,
                   item);
        gpus[count++] = (int)number;
    }
    return count;
}

/* The ranks of one machine divide its GPUs and cores among them. */
static void choose_hardware(void) {
    options.device = device;
    options.gpus = gpus;
    options.gpu_count = gpu_list ? read_gpus() : 0;
    if (gpu_list && (options.gpu_count || strcmp(gpu_list, "all") != 0))
        options.device = LOCKSTEP_DEVICE_GPU;
    if (ranks.local_count == 1)
        return;
    int found = gpu_list || device == LOCKSTEP_DEVICE_CPU ? 0 : lockstep_gpu_count();
    if (options.gpu_count) {
        int count = 0;
        for (int i = ranks.local_rank % options.gpu_count; i < options.gpu_count;
             i += ranks.local_count)
            gpus[count++] = gpus[i];
        options.gpu_count = count;
    } else if (found) {
        gpus[options.gpu_count++] = ranks.local_rank % found;
    }
    cpu_set_t allowed;
    if (!options.threads && sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        int share = (int)sysconf(_SC_NPROCESSORS_ONLN) / ranks.local_count;
        options.threads = share < 1 ? 1 : share < CPU_COUNT(&allowed) ? share : CPU_COUNT(&allowed);
    }
}

static void note_unless_muted(void *context, bool is_warning, const char *text) {
    if (!muted)
        pass_on_note(context, is_warning, text);
}

void session_mute(bool mute) {
    muted = mute;
}

static bool show_progress(void *context, const char *stage, uint64_t done, uint64_t total) {
    (void)context;
    lockstep_estimate estimate = {0};
    if (latest_solver && strcmp(stage, "start roots") == 0)
        lockstep_solver_estimate(latest_solver, &estimate);
    if (ranks.rank == 0 && estimate.sampled)
        progress_show_search(stage, done, &estimate);
    else if (ranks.rank == 0)
        progress_show(stage, done, total);
    return !interrupted();
}

static const char *system_path(const char *name) {
    return strcmp(name, "-") == 0 ? "/dev/stdin" : name;
}

lockstep_system *session_load(const char *name) {
    lockstep_system *system;
    lockstep_error error;
    require(lockstep_system_load(&system, system_path(name), &error), &error);
    if (start_path)
        require(lockstep_system_load_start(system, start_path, &error), &error);
    for (int i = 0; i < lockstep_system_count(system, LOCKSTEP_WARNINGS); i++)
        warning("%s", lockstep_system_name(system, LOCKSTEP_WARNINGS, i));
    return system;
}

void session_fix(session *s, const char *assignments) {
    lockstep_error error;
    s->loaded = s->system;
    require(lockstep_system_fix(&s->system, s->loaded, assignments, &error), &error);
}

const lockstep_options *session_options(void) {
    choose_hardware();
    options.method = method;
    /* To the library, 0 is the default and -1 is none. */
    options.corrections = corrections < 0 ? 0 : corrections ? corrections : -1;
    options.disabled = read_disabled();
    options.note = note_unless_muted;
    options.progress = show_progress;
    return &options;
}

void session_solver(session *s) {
    session_options();
    s->threads = options.threads;
    s->summary.seed = options.seed;
    lockstep_error error;
    require(lockstep_solver_create(&s->solver, s->system, &options, &error), &error);
    latest_solver = s->solver;
}

void session_close(session *s) {
    show_status(NULL);
    latest_solver = NULL;
    lockstep_solver_free(s->solver);
    lockstep_system_free(s->system);
    lockstep_system_free(s->loaded);
}

static void refuse_shared_input(const char *path) {
    if (ranks.count > 1 && strcmp(path, "-") == 0)
        refuse("every rank reads the input itself, so under MPI it must be a file and not -");
}

void session_begin(session *s, const char *name, const char *output_path) {
    run_begin(output_path);
    refuse_shared_input(name);
    *s = (session){.system = session_load(name),
                   .system_path = system_path(name),
                   .has_start_file = start_path != NULL};
    s->summary.certifying = certify;
    s->proofs = certify ? &proofs : NULL;
}

lockstep_input session_table(const char *path) {
    refuse_shared_input(path);
    lockstep_input input = input_open(path);
    input.decimal = (lockstep_decimal)mark;
    return input;
}

void session_open(session *s, const heading *h) {
    if (run_is_divided()) {
        fingerprint_system(s->loaded ? s->loaded : s->system, s->system_path, s->has_start_file);
        options.divide = batches_divide;
    }
    session_solver(s);
    run_open(h);
}

void session_weigh(session *s) {
    const lockstep_evidence before = s->summary.evidence;
    lockstep_evidence *now = &s->summary.evidence;
    lockstep_solver_evidence(s->solver, now);
    run_tally(COUNTER_AT_BOUND, now->at_bound - before.at_bound);
    run_tally(COUNTER_COUNTED, now->counted - before.counted);
    run_tally(COUNTER_BY_PATHS, now->by_paths - before.by_paths);
    run_tally(COUNTER_EXCLUDED, now->excluded - before.excluded);
}

const lockstep_certificate *session_take_proofs(const session *s) {
    if (!s->proofs)
        return NULL;
    run_tally(COUNTER_CERTIFIED, s->proofs->certified);
    run_tally(COUNTER_PROVED_REAL, s->proofs->real);
    run_tally(COUNTER_PROVED_NOT_REAL, s->proofs->not_real);
    run_tally(COUNTER_RELABELLED, s->proofs->relabelled);
    return s->proofs->certificates;
}

void session_incomplete(uint64_t number) {
    if (!incomplete_path && !run_is_divided()) /* a resumed run may yet ask for them */
        return;
    char line[LOCKSTEP_NUMBER_BYTES + 1], *end = line + lockstep_count_print(line, number);
    *end++ = '\n';
    run_write(STREAM_INCOMPLETE, line, end - line);
}

int session_end(session *s, uint64_t more_rows) {
    if (incomplete_path) {
        const char *header = s->summary.synthesis ? "task\n" : "instance\n";
        output list;
        output_open(&list, incomplete_path);
        store_append(&list.bytes, header, strlen(header));
        store_copy(&list.bytes, run_stream(STREAM_INCOMPLETE));
        output_close(&list);
    }
    /* The output goes last, so that any failure leaves the earlier one and the checkpoint. */
    s->summary.total_seconds = run_seconds();
    lockstep_solver_evidence(s->solver, &s->summary.evidence);
    lockstep_solver_estimate(s->solver, &s->summary.estimate);
    if (summary_path)
        summary_write(&s->summary, summary_path);
    char *description = summary_describe(&s->summary);
    run_publish(more_rows);
    note("%s", description);
    release(description);
    summary_warn(&s->summary, incomplete_path);
    const lockstep_counts *counts = &s->summary.work.counts;
    return strict && counts->complete_instances < counts->instances ? STATUS_INCOMPLETE
                                                                    : STATUS_FINISHED;
}
