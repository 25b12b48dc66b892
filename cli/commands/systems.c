/* lockstep check, start and convert: the commands that take a system and give text. */
#include "cli/commands/session.h"
#include "cli/output/estimate.h"
#include "cli/output/file.h"
#include "cli/output/progress.h"
#include "cli/output/proofs.h"
#include "cli/run/ranks.h"

#include <math.h>
#include <unistd.h>

static const char *output_path, *architecture, *summary_path;
static bool quick, equations, binary, estimating;

static const option_group output_options = {
    "Output", (const option[]){{"output", "FILE", "Write here and not to standard output",
                                .letter = 'o', .output = &output_path, .incidental = true},
                               {0}}};

static const option_group summary_options = {
    "Accounting", (const option[]){{"summary", "FILE.json",
                                    "Write the count of roots, their estimate and the time",
                                    .output = &summary_path, .incidental = true},
                                   {0}}};

static const option_group large_options = {
    "Large problems",
    (const option[]){{"estimate", NULL,
                      "Only estimate the number of roots, and how long finding them would take",
                      .flag = &estimating},
                     {"binary", NULL,
                      "Write the compact form that --start loads quickly, and not a block of text",
                      .flag = &binary, .incidental = true},
                     {0}}};

static const option_group check_options = {
    "Checking",
    (const option[]){
        {"arch", "sm_NN",
         "Also compile the CUDA kernels for this architecture, and report "
         "their registers and spills. This needs NVRTC, but no GPU",
         .text = &architecture},
        {"quick", NULL,
         "Search for no start roots, and with --arch compile only the main tracking kernel",
         .flag = &quick},
        {"equations", NULL,
         "Instead, print the system as a .poly file, with the equations that were derived for it",
         .flag = &equations},
        {0}}};

static int run_convert(const char *const *arguments) {
    lockstep_system *system = session_load(arguments[0]);
    char *text = NULL;
    lockstep_error error;
    require(lockstep_system_to_poly(system, &text, &error), &error);
    output_whole(output_path, text, strlen(text));
    lockstep_free(text);
    lockstep_system_free(system);
    return STATUS_FINISHED;
}

/* One linkage, whose joints are all placed, has no equations to report on. */
static int check_linkage(lockstep_system *system, const char *name) {
    char *poly, *text;
    lockstep_analysis *analysis;
    lockstep_error error;
    require(lockstep_system_to_poly(system, &poly, &error), &error);
    const lockstep_analysis_job job = {
        .linkage = {.path = name, .bytes = poly, .length = strlen(poly)}};
    require(lockstep_analyze(&analysis, &job, NULL, &error), &error);
    require(lockstep_analysis_text(analysis, LOCKSTEP_TEXT_DESCRIPTION, &text, &error), &error);
    output_whole(output_path, text, strlen(text));
    lockstep_free(text);
    lockstep_analysis_free(analysis);
    lockstep_free(poly);
    lockstep_system_free(system);
    return STATUS_FINISHED;
}

static int run_check(const char *const *arguments) {
    if (equations)
        return run_convert(arguments);
    session s = {.system = session_load(arguments[0])};
    if (!lockstep_system_count(s.system, LOCKSTEP_UNKNOWNS))
        return check_linkage(s.system, arguments[0]);
    session_solver(&s);
    char *text = NULL;
    lockstep_error error;
    require(
        (quick ? lockstep_check_quickly : lockstep_check)(s.solver, architecture, &text, &error),
        &error);
    const lockstep_status verified = lockstep_system_verify(s.system, &error);
    session_close(&s);
    output_whole(output_path, text, strlen(text));
    lockstep_free(text);
    require(verified, &error);
    return STATUS_FINISHED;
}

static bool write_piece(void *context, const void *bytes, size_t length) {
    (void)context;
    run_write_output(bytes, length);
    return true;
}

static void write_start(const session *s) {
    const lockstep_estimate *e = &s->summary.estimate;
    lockstep_error error;
    if (estimating) {
        char *text = estimate_describe(e);
        run_write_output(text, strlen(text));
        release(text);
        if (e->sampled)
            note("Finding them should take %s %s here. The estimate took %s paths, and covers "
                 "only the roots that monodromy's loops join to a first root",
                 isfinite(e->most) ? "about" : "at least", duration_of(e->seconds).text,
                 group_digits(e->paths).text);
        return;
    }
    const lockstep_start_output to = {.binary = binary, .write = write_piece};
    require(lockstep_start_write(s->solver, &to, &error), &error);
}

static void end_start(session *s) {
    session_take_proofs(s);
    run_count_more(&s->summary, &(lockstep_counts){0});
    write_start(s);
    s->summary.total_seconds = run_seconds();
    if (summary_path)
        summary_write_start(&s->summary, summary_path);
    run_publish(0);
    if (!s->proofs)
        return;
    buffer line = {0};
    proofs_describe(&line, &s->summary);
    note("%s", line.data);
    release(line.data);
    proofs_warn(&s->summary);
}

static int run_start(const char *const *arguments) {
    session s;
    session_begin(&s, arguments[0], output_path);
    if (estimating && (binary || s.proofs))
        refuse("--estimate gives no roots, so it does not go with %s",
               binary ? "--binary" : "--certify");
    if (binary && !output_path && isatty(STDOUT_FILENO))
        refuse("--binary is not for a terminal: give -o FILE");
    session_open(&s, NULL);
    lockstep_error error;
    lockstep_estimate *found = &s.summary.estimate;
    /* Every rank ends with all the roots, so one proves them. */
    require(estimating ? lockstep_start_estimate(s.solver, found, &error)
                       : lockstep_start_find(s.solver, found, ranks.rank ? NULL : s.proofs, &error),
            &error);
    if (run_gather(&s.summary)) {
        s.summary.work.counts.roots = found->found;
        end_start(&s);
    }
    session_close(&s);
    return STATUS_FINISHED;
}

const command check_command = {
    "check",
    {"SYSTEM"},
    "say what a system is, and whether its start roots are roots",
    "Reads SYSTEM and reports its unknowns, parameters and degrees, its Bezout numbers and mixed "
    "volume, what the compiler makes of it, and whether its start roots are roots.",
    "  lockstep check fourbar\n"
    "  lockstep check circle.poly --arch sm_90\n",
    {&check_options, &output_options, &compiler_options, &start_options, &device_options},
    run_check};

const command start_command = {
    "start",
    {"SYSTEM"},
    "find generic start parameters and their roots",
    "Finds generic parameters and their roots, and writes them as a start block. Add the block to "
    "the .poly file, or give it to --start. It says which method ran, and what that cannot "
    "promise.",
    "  lockstep start circle.poly -o circle.start\n"
    "  lockstep start big.poly --method monodromy --expect 8652 -o big.start\n"
    "  lockstep start watt2-function9 --estimate\n",
    {&output_options, &large_options, &proof_options, &summary_options, &start_options,
     &device_options, &switch_options, &long_run_options},
    run_start};

const command convert_command = {
    "convert",
    {"SYSTEM"},
    "write a Bertini or PHCpack system as a .poly file",
    "Writes SYSTEM as a .poly file that stands alone, with any start roots that came with it.",
    "  lockstep convert input -o system.poly\n",
    {&output_options},
    run_convert};
