/* lockstep solve: the roots of one instance or of a sweep. */
#include "cli/commands/following.h"
#include "cli/input/limits.h"
#include "cli/input/sweep.h"
#include "cli/output/inputs.h"
#include "cli/output/roots.h"

static const char *params_path, *output_path, *save_path;
static char *set_list, *grid_list;
static int format = -1, digits;
static bool real_only, counts_only;

static const option_group instance_options = {
    "Instances",
    (const option[]){
        {"set", "NAME=VALUE,...", "Values for parameters, such as a=1/3,b=2+3*I",
         .list = &set_list},
        {"params", "FILE",
         "An instance for each row of a CSV or .npy file; - is standard input. Columns are named "
         "after the parameters",
         .input = &params_path},
        {"grid", "NAME=FROM:TO:COUNT,...",
         "Every combination of evenly spaced values, ends included. The last name varies fastest",
         .list = &grid_list},
        {"save-params", "FILE", "Write each instance's parameters, as CSV or .npy",
         .output = &save_path, .incidental = true},
        {0}}};

static const option_group output_options = {
    "Output",
    (const option[]){
        {"output", "FILE", "Write here and not to standard output", .letter = 'o',
         .output = &output_path, .incidental = true},
        {"format", "csv|npy|bertini|phc", "The default is npy for a FILE.npy, and otherwise csv",
         .choice = &format},
        {"real", NULL, "Only the real roots", .flag = &real_only},
        {"counts", NULL, "No roots, but a row of counts for each instance", .flag = &counts_only},
        {"digits", "D", "Sharpen the roots to D significant digits", .integer = &digits, .least = 1,
         .most = 10000},
        {0}}};

typedef struct solve_command_state {
    session session;
    instance_sweep sweep;
    roots_style style;
    following_state following;
    int *columns; /* if parameters were fixed: the sweep's column for each one that is left */
} solve_command_state;

static bool read_parameters(void *context, uint64_t first, uint64_t count, lockstep_complex *to) {
    const solve_command_state *run = context;
    if (!run->columns) {
        sweep_values(&run->sweep, first, count, to);
        return !interrupted();
    }
    const int width = run->sweep.parameter_count;
    const int left = lockstep_system_count(run->session.system, LOCKSTEP_PARAMETERS);
    lockstep_complex *rows = allocate(count * width, sizeof *rows);
    sweep_values(&run->sweep, first, count, rows);
    for (uint64_t k = 0; k < count * left; k++)
        to[k] = rows[k / left * width + run->columns[k % left]];
    release(rows);
    return !interrupted();
}

static bool deliver(void *context, const lockstep_roots *roots) {
    solve_command_state *run = context;
    session_weigh(&run->session);
    limits_tally(run->session.solver);
    roots_extras more = following_take(&run->following, roots);
    more.certificates = session_take_proofs(&run->session);
    uint64_t rows = roots_write(&run->style, roots, more, run_write_output);
    for (uint64_t i = 0; i < roots->count; i++)
        if (roots->outcomes[i].failed)
            session_incomplete(roots->first + i + 1);
    run_commit(roots->first, roots->count, rows, &roots->counts);
    return !interrupted();
}

/* The library finds a constant column by itself, but as a decimal. A value such as 1/3 is exact
 * only as a constant of the system. Where it cannot be one, as when it makes a divisor zero or has
 * a conjugate with values of its own, it stays a column, unless it is one such as sqrt(2) that no
 * column can hold. */
static void fix_expressions(solve_command_state *run) {
    session *s = &run->session;
    int count;
    char *list = sweep_expressions(&run->sweep, &count);
    const int left = run->sweep.parameter_count - count;
    lockstep_system *fixed = NULL;
    lockstep_error error;
    const lockstep_status status =
        count && left ? lockstep_system_fix(&fixed, s->system, list, &error) : LOCKSTEP_OK;
    release(list);
    const char *valueless = sweep_valueless(&run->sweep);
    if (status != LOCKSTEP_BAD_INPUT || valueless)
        require(status, &error);
    const bool fits = fixed && lockstep_system_count(fixed, LOCKSTEP_PARAMETERS) == left;
    if (valueless && (!fits || save_path))
        refuse("--set %s: give a number or a fraction, since %s", valueless,
               fits ? "--save-params writes it as a column" : "it cannot be fixed in this sweep");
    if (!fits) {
        lockstep_system_free(fixed);
        return;
    }
    run->columns = allocate(left, sizeof *run->columns);
    int kept = 0;
    for (int i = 0; i < run->sweep.parameter_count; i++)
        if (!sweep_has_expression(&run->sweep, i))
            run->columns[kept++] = i;
    s->loaded = s->system;
    s->system = fixed;
}

/* A path runs along one axis, and derivatives are by parameters that have not become constants. */
static void check_following(const instance_sweep *s) {
    int axes = s->file != NULL;
    for (const grid_axis *a = s->axes; a < s->axes + s->axis_count; a++)
        axes += a->points > 1;
    if (following_needs_path() && (axes != 1 || (following_one_root() && limits_given())))
        refuse(axes == 1
                   ? "--follow goes with none of the options for measured data"
                   : "following roots needs one path: either --params, or --grid with one range");
    if (following_has_jacobian() && sweep_valueless(s))
        refuse("--set %s: give a number or a fraction, since --jacobian differentiates by it",
               sweep_valueless(s));
}

static void choose_instances(solve_command_state *run, lockstep_batch *batch) {
    sweep_begin(&run->sweep, run->session.system);
    run->sweep.has_gaps = limits_skip_rows();
    batch->count = 1;
    if (!params_path && !grid_list && !following_needs_path()) {
        /* The library holds the values of a single instance exactly. */
        batch->assignments = following_has_jacobian() ? NULL : set_list;
        batch->parameters = set_list ? NULL : lockstep_system_instance(run->session.system);
        if (save_path)
            refuse("--save-params is for a sweep, with --grid or --params");
        if (batch->assignments || batch->parameters)
            return;
    }
    sweep_add_list(&run->sweep, "set", set_list);
    sweep_add_list(&run->sweep, "grid", grid_list);
    if (params_path) {
        const lockstep_input input = session_table(params_path);
        sweep_add_file(&run->sweep, &input);
        input_close(&input);
    }
    sweep_check(&run->sweep);
    check_following(&run->sweep);
    if (!following_has_jacobian())
        fix_expressions(run);
    batch->count = run->sweep.count;
    batch->read = run->sweep.parameter_count ? read_parameters : NULL;
}

static void check_format(table_format chosen) {
    if (counts_only && (chosen == FORMAT_BERTINI || chosen == FORMAT_PHC))
        refuse("--counts makes a table, so --format must be csv or npy");
    if (counts_only && digits)
        refuse("--digits does not go with --counts, which prints no roots");
    if (digits && chosen == FORMAT_NPY)
        refuse("--digits needs a text format, since .npy holds doubles");
}

static int run_solve(const char *const *arguments) {
    solve_command_state run = {.style = {.format = format_for(format, output_path),
                                         .real_only = real_only,
                                         .counts_only = counts_only,
                                         .counts_left_out = limits_leave_out_roots()}};
    session *s = &run.session;
    session_begin(s, arguments[0], output_path);
    if (following_needs_path())
        run_keep_whole("a run that follows roots");
    check_format(run.style.format);
    if (!digits && !counts_only && run.style.format != FORMAT_NPY && !following_one_root())
        digits = lockstep_system_digits(s->system);
    lockstep_batch batch = {.counts_only = counts_only && !limits_leave_out_roots(),
                            .digits = digits,
                            .context = &run,
                            .deliver = deliver};
    choose_instances(&run, &batch);

    run.style.system = s->system;
    run.style.certified = s->proofs != NULL;
    following_choose_columns(&run.style, digits);
    heading h = roots_heading(&run.style);
    session_open(s, &h);
    run.style.threads = s->threads;
    s->summary.limited = limits_given();
    s->summary.followed = following_one_root();
    limits_apply(s->solver, s->system);
    following_begin(&run.following, s, &batch);
    batch.share = run_share(batch.count);
    lockstep_error error;
    if (following_one_root())
        following_run(&run.following, s);
    else
        require(lockstep_solve_certified(s->solver, &batch, s->proofs, &s->summary.work, &error),
                &error);

    int status = STATUS_FINISHED;
    if (run_gather(&s->summary)) {
        if (save_path)
            parameters_save(&run.sweep, save_path);
        following_finish(&run.following);
        status = session_end(s, 0);
    }
    release(h.columns.data);
    release(run.columns);
    following_close(&run.following);
    sweep_close(&run.sweep);
    session_close(s);
    return status;
}

const command solve_command = {
    "solve",
    {"SYSTEM"},
    "find the isolated roots, for one set of parameters or millions",
    "Finds the isolated roots of SYSTEM for each instance, and writes one row for each distinct "
    "finite root. SYSTEM is a .poly, Bertini or PHCpack file, or the name of a shipped problem. "
    "Start roots are found on first use and kept in the cache. The summary says which instances "
    "are "
    "complete, and what that rests on.",
    "  lockstep solve circle.poly --set r=2,k=1\n"
    "  lockstep solve circle.poly --params sweep.csv -o roots.npy\n"
    "  lockstep solve circle.poly --grid r=1:2:100,k=-1:1:100 --counts\n"
    "  lockstep solve circle.poly --set r=5 --grid k=0:15:200 --branches --plot k.svg\n",
    {&instance_options, &output_options, &limit_options, &following_options, &proof_options,
     &result_options, &device_options, &tracking_options, &compiler_options, &start_options,
     &table_options, &long_run_options},
    run_solve};
