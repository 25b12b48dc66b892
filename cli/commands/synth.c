/* lockstep synth: linkages for a task. */
#include "cli/commands/session.h"
#include "cli/commands/shortlist.h"
#include "cli/input/assignments.h"
#include "cli/input/constraints.h"
#include "cli/output/designs.h"
#include "cli/output/exports.h"
#include "cli/output/inputs.h"
#include "cli/output/losses.h"
#include "cli/output/proofs.h"
#include "cli/output/report.h"

#include <inttypes.h>
#include <unistd.h>

enum { MOST_EXPLAINED = 10 };

static lockstep_synthesis job;
static const char *output_path, *save_path, *least, *most;
static char *given_list;
static int listing, ranking, format = -1;
static double distinct = -1;

static const option_group task_options = {
    "Tasks", (const option[]){
                 {"tasks", "L",
                  "Solve the task as written, then L - 1 drawn from its zones (default: 1 without "
                  "zones, and otherwise about 400,000 paths' worth)",
                  .count = &job.tasks, .least = 1, .most = 0x1p53},
                 {"refine", NULL,
                  "Draw the last three quarters of them, up to a million, around the best so far",
                  .flag = &job.refine},
                 {"given", "NAME=VALUE,...",
                  "The dimensions that the problem leaves to the task, or the place of any joint, "
                  "as in O_x=3,O_y=0",
                  .list = &given_list},
                 {"save-tasks", "FILE", "Write the tasks that were solved, as a task list",
                  .output = &save_path, .incidental = true},
                 {0}}};

static const option_group design_options = {
    "Designs",
    (const option[]){
        {"list", "best|effective|physical",
         "The best without a defect (the default), all with at most an order defect, or all",
         .choice = &listing},
        {"top", "N", "How many of the best (default 20)", .integer = &job.top, .least = 1},
        {"rank", "transmission|error|footprint|link-ratio|sensitivity|clearance",
         "What makes a design better: the most transmission (the default) or clearance, or the "
         "least of another",
         .choice = &ranking},
        {"least", "MEASURE", "Rank instead by the least of a measure of the linkage block",
         .text = &least},
        {"most", "MEASURE", "Or by the most", .text = &most},
        {"distinct", "D",
         "How far apart the best must be, in sizes of the task (default 0.1); 0 keeps near-copies",
         .number = &distinct, .most = 2},
        {"machining-tolerance", "LENGTH",
         "How far each hole may be off, for the sensitivity (default 1)",
         .number = &job.machining_tolerance, .least = 1e-100, .most = 1e100},
        {"output", "FILE", "Write here and not to standard output", .letter = 'o',
         .output = &output_path, .incidental = true},
        {"format", "csv|npy", "The default is npy for a FILE.npy, and otherwise csv",
         .choice = &format},
        {0}}};

typedef struct synth_command_state {
    session session;
    lockstep_tasks *tasks;
    designs_style style;
    heading heading, earlier_heading;
    uint64_t count;   /* tasks */
    uint64_t sampled; /* those of them before any refining */
    uint64_t ranked;  /* rows of the short list */
    uint64_t explained;
    loss_account losses;
} synth_command_state;

static bool read_tasks(void *context, uint64_t first, uint64_t count, double *values) {
    const synth_command_state *run = context;
    lockstep_error error;
    require(lockstep_tasks_values(run->tasks, first, count, values, &error), &error);
    return !interrupted();
}

static void list_incomplete(const synth_command_state *run, const lockstep_designs *designs) {
    for (size_t i = 0; i < designs->incomplete_count; i++)
        session_incomplete(tasks_number(run->tasks, designs->incomplete[i]));
}

static uint64_t write_rows(const synth_command_state *run, const lockstep_designs *designs,
                           const lockstep_certificate *certificates) {
    for (size_t i = 0; certificates && i < designs->rows; i++)
        run_tally(COUNTER_UNCERTIFIED_DESIGNS, !is_certified(certificates[i]));
    return designs_write(&run->style, designs, certificates, run_write_output);
}

/* What follows the shared tasks: any rounds of refining, then the short list or the misses. */
static bool deliver_last(void *context, const lockstep_designs *designs) {
    synth_command_state *run = context;
    const lockstep_certificate *certificates = session_take_proofs(&run->session);
    if (designs->count) {
        list_incomplete(run, designs);
        session_weigh(&run->session);
        run_count_more(&run->session.summary, &designs->counts);
    } else {
        run->ranked += write_rows(run, designs, certificates);
        losses_keep(&run->losses, designs, run->tasks);
        report_keep(designs);
    }
    return !interrupted();
}

static bool deliver(void *context, const lockstep_designs *designs) {
    synth_command_state *run = context;
    const bool ranked = job.listing == LOCKSTEP_LIST_BEST;
    uint64_t rows = 0;
    session_weigh(&run->session);
    if (!designs->count)
        return deliver_last(run, designs);
    const lockstep_certificate *certificates = session_take_proofs(&run->session);
    if (job.candidates)
        shortlist_keep(&run->session, designs, ranked, run->style.columns);
    if (!ranked) {
        rows = write_rows(run, designs, certificates);
        report_keep(designs);
    }
    list_incomplete(run, designs);
    run_commit(designs->first, designs->count, rows, &designs->counts);
    return !interrupted();
}

/* Reading the file has already named, by line, the tasks that are degenerate as written. */
static void explain(void *context, uint64_t task, const char *cause) {
    synth_command_state *run = context;
    if (!lockstep_tasks_degenerate(run->tasks, job.nominal ? 0 : task) &&
        ++run->explained <= MOST_EXPLAINED)
        warning("task %" PRIu64 " is degenerate: %s", tasks_number(run->tasks, task), cause);
}

static void attach_tasks(synth_command_state *run) {
    lockstep_error error;
    require(lockstep_tasks_attach(run->tasks, &job, &error), &error);
    /* Copying each range keeps a long list out of the resident memory. */
    job.read = job.list ? read_tasks : NULL;
    job.list = NULL;
}

static lockstep_input open_task(const char *path) {
    size_t length;
    if (strcmp(path, "-") != 0 && access(path, F_OK) != 0 && lockstep_shipped_text(path, &length))
        refuse("cannot open %s. To get the shipped task of that name: lockstep example %s -o %s",
               path, path, path);
    return session_table(path);
}

static void choose_tasks(synth_command_state *run, const char *name, const char *path) {
    const lockstep_system *system = run->session.system;
    if (!lockstep_system_positions(system))
        refuse("%s has no task statement, so it is not a synthesis problem. `lockstep solve` finds "
               "its roots",
               name);
    const lockstep_input input = open_task(path);
    run->tasks = tasks_read(system, &input, given_list);
    input_close(&input);
}

/* Start roots belong to their equations, so with --start no region makes others be derived. */
static void pose_system(synth_command_state *run, const char *path) {
    session *s = &run->session;
    lockstep_system *posed;
    lockstep_error error;
    require(lockstep_tasks_pose(run->tasks, s->system, s->has_start_file ? NULL : job.constraints,
                                job.constraint_count, &posed, &error),
            &error);
    if (posed && s->has_start_file)
        refuse("this task needs other equations than those that --start has the roots of");
    if (posed) {
        s->loaded = s->system;
        s->system = posed;
        char *givens = join_names(posed, LOCKSTEP_GIVENS, NULL);
        note("The equations are derived for %d positions. Given or drawn: %s.",
             lockstep_system_positions(posed), givens);
        release(givens);
    }
    const uint64_t asked = job.tasks;
    attach_tasks(run);
    if (asked && asked != job.tasks)
        refuse("%s is a list of exact tasks, so --tasks cannot draw from it", path);
    if (job.nominal && !job.tolerances && asked > 1 &&
        job.positions == lockstep_system_positions(s->system))
        warning("%s has no zones to draw from. Give them in columns such as %s_tol", path,
                lockstep_system_name(s->system, LOCKSTEP_TASK_COLUMNS, 0));
}

/* Release 0.1.0 solved a problem's own equations whatever the task, and its runs go on so. The
 * posed system is kept for whatever was made from it, which has the same joints. */
static void unpose_system(synth_command_state *run) {
    session *s = &run->session;
    lockstep_system *own = s->loaded;
    lockstep_error error;
    require(lockstep_tasks_pose(run->tasks, own, NULL, 0, NULL, &error), &error);
    attach_tasks(run);
    s->loaded = s->system;
    run->losses.system = s->system = own;
    lockstep_solver_free(s->solver);
    session_solver(s);
}

/* A run that release 0.1.0 began keeps its columns and its rules, so that all its rows agree. */
static void open_output(synth_command_state *run) {
    session *s = &run->session;
    run->style = (designs_style){s->system, run->tasks, format_for(format, output_path),
                                 .certified = s->proofs != NULL,
                                 .columns = lockstep_design_columns(s->system)};
    designs_style earlier = run->style;
    earlier.columns = designs_earlier_columns(s->system);
    run->heading = designs_heading(&run->style);
    run->earlier_heading = designs_heading(&earlier);
    run_allow_heading(&run->earlier_heading);
    session_open(s, &run->heading);
    if (run_has_earlier_heading()) {
        note("An earlier release began this run, so it keeps that one's columns and rules: regions "
             "test joints and not links, and the transmission angle covers the stroke alone.");
        run->style = earlier;
        if (s->loaded)
            unpose_system(run);
        constraints_keep_first_release(&job);
    }
    run->style.threads = s->threads;
}

static int finish(synth_command_state *run) {
    session *s = &run->session;
    job.share = (lockstep_share){0};
    if (job.candidates) {
        const double began = run_seconds();
        job.deliver = deliver_last;
        shortlist_rank(s, &job, run->sampled, run->style.columns);
        s->summary.work.solve_seconds += job.refine ? run_seconds() - began : 0;
    }
    run_count_more(&s->summary, &(lockstep_counts){0}); /* takes in the short list's tally */
    if (save_path)
        tasks_save(s, run->tasks, &job, run->count, save_path);
    constraints_hide_first_release(&job);
    bool exported = report_write(s);
    int status = session_end(s, run->ranked);
    return exported ? status : STATUS_FAILED;
}

static lockstep_ranking choose_ranking(const lockstep_system *system) {
    if ((!least && !most) || !lockstep_design_columns(system))
        return ranking;
    if (ranking || (least && most))
        refuse("give only one of --rank, --least and --most");
    const char *name = least ? least : most;
    for (int c = lockstep_design_columns(system) - 1; c > designs_earlier_columns(system); c--)
        if (strcmp(lockstep_design_column(system, c), name) == 0)
            return (least ? LOCKSTEP_RANK_LEAST : LOCKSTEP_RANK_MOST) + c;
    refuse("the linkage block has no 'measure %s'; --rank takes the other columns", name);
}

static int run_synth(const char *const *arguments) {
    synth_command_state run = {0};
    session *s = &run.session;
    session_begin(s, arguments[0], output_path);
    s->summary.synthesis = true;
    choose_tasks(&run, arguments[0], arguments[1]);
    job.listing = listing;
    job.ranking = choose_ranking(s->system);
    job.distinct = distinct == 0 ? -1 : distinct < 0 ? 0 : distinct;
    constraints_read(&job);
    pose_system(&run, arguments[1]);
    run.losses = (loss_account){.system = s->system, .job = &job};
    s->summary.losses = &run.losses;
    s->summary.tasks = run.tasks;
    report_begin(s, &job, run.tasks, arguments);

    open_output(&run);
    report_open(s, &job, run.tasks);
    job.candidates = job.refine || run_is_divided();
    job.context = &run;
    job.deliver = deliver;
    job.explain = explain;
    lockstep_error error;
    if (!job.tasks) {
        require(lockstep_synth_count(s->solver, &job, &run.count, &error), &error);
        job.tasks = run_agree_on_count(run.count);
    }
    run.count = job.tasks;
    require(lockstep_synth_sampled(s->solver, &job, &run.sampled, &error), &error);
    job.share = run_share(run.sampled);
    require(lockstep_synth_certified(s->solver, &job, s->proofs, &s->summary.work, &error), &error);

    int status = run_gather(&s->summary) ? finish(&run) : STATUS_FINISHED;
    report_end();
    constraints_close();
    release(run.losses.misses.data);
    release(run.heading.columns.data);
    release(run.earlier_heading.columns.data);
    lockstep_tasks_free(run.tasks);
    session_close(s);
    return status;
}

const command synth_command = {
    "synth",
    {"SYSTEM", "TASK.csv"},
    "synthesise linkages for a task, and list the best",
    "Finds the linkages of SYSTEM that reach the positions in TASK.csv, and judges each for "
    "defects. The task has a row for each position and the problem's columns (angle,x,y for "
    "motion; degrees). Columns such as x_tol give zones from which more tasks are drawn. With a "
    "task column, the file is a list of exact tasks.",
    "  lockstep example textbook.csv -o task.csv\n"
    "  lockstep synth fourbar task.csv\n"
    "  lockstep synth fourbar task.csv --tasks 1e6 --min-transmission 20 -o designs.csv\n"
    "  lockstep synth fourbar task.csv --ground-in 'box -5,-5,5,5' --refine --rank footprint\n",
    {&task_options, &design_options, &constraint_options, &report_options, &export_options,
     &proof_options, &result_options, &device_options, &tracking_options, &compiler_options,
     &start_options, &table_options, &long_run_options},
    run_synth};
