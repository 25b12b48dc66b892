/* The lines on standard error at the end of a run, and --summary. */
#include "cli/output/summary.h"

#include "cli/output/estimate.h"
#include "cli/output/evidence.h"
#include "cli/output/file.h"
#include "cli/output/losses.h"
#include "cli/output/progress.h"
#include "cli/output/proofs.h"

#include <jansson.h>

static const char *device_word(const run_summary *summary) {
    return summary->work.device == LOCKSTEP_DEVICE_GPU ? "gpu" : "cpu";
}

static const char *unit_word(const run_summary *summary) {
    return summary->synthesis ? "task" : "instance";
}

static void append_count(buffer *to, const char *before, uint64_t count, const char *noun) {
    buffer_print(to, "%s%s %s%s", before, group_digits(count).text, noun, count == 1 ? "" : "s");
}

static const struct {
    run_counter counter;
    const char *key, *noun, *what;
} left_out[] = {{COUNTER_NOT_REAL, "not_real", "root", "not real"},
                {COUNTER_OUT_OF_BOUNDS, "out_of_bounds", "root", "out of bounds"},
                {COUNTER_SKIPPED, "skipped", "instance", "not finite"},
                {COUNTER_OVER_BUDGET, "over_budget", "instance", "unfinished within the budget"}};

static void describe_left_out(buffer *to, const uint64_t *counts) {
    bool any = false;
    for (size_t k = 0; k < LENGTH(left_out); k++) {
        if (!counts[left_out[k].counter])
            continue;
        append_count(to, any ? ", " : "\nLeft out: ", counts[left_out[k].counter],
                     left_out[k].noun);
        buffer_print(to, " %s", left_out[k].what);
        any = true;
    }
    if (counts[COUNTER_NEARLY_REAL])
        append_count(to, "\nReal only by the tolerance: ", counts[COUNTER_NEARLY_REAL], "root");
}

char *summary_describe(const run_summary *summary) {
    const lockstep_summary *work = &summary->work;
    const lockstep_counts *counts = &work->counts;
    buffer text = {0};
    append_count(&text, "", counts->instances, unit_word(summary));
    buffer_print(&text, ", %s complete", group_digits(counts->complete_instances).text);
    append_count(&text, ": ", counts->roots, "root");
    if (summary->synthesis) {
        append_count(&text, ", ", counts->physical, "physical linkage");
        buffer_print(&text, ", %s effective", group_digits(counts->effective).text);
    }
    describe_left_out(&text, summary->counters.of);
    if (summary->certifying) {
        buffer_print(&text, "\n");
        proofs_describe(&text, summary);
    }
    append_count(&text, "\n", counts->paths, "path");
    buffer_print(&text, ": %s retried, %s diverged, ", group_digits(counts->retries).text,
                 group_digits(counts->diverged).text);
    if (summary->counters.of[COUNTER_EXCLUDED])
        buffer_print(&text, "%s excluded, ",
                     group_digits(summary->counters.of[COUNTER_EXCLUDED]).text);
    buffer_print(&text, "%s failed\n", group_digits(counts->failed).text);
    evidence_describe(&text, summary);
    buffer_print(&text, "%.3f s on the %s", summary->total_seconds, device_word(summary));
    if (work->device_name[0])
        buffer_print(&text, " (%s)", work->device_name);
    if (summary->ranks > 1)
        buffer_print(&text, ", %d ranks", summary->ranks);
    buffer_print(&text, ": start %.3f, compile %.3f, solve %.3f", work->start_seconds,
                 work->compile_seconds, work->solve_seconds);
    if (work->solve_seconds >= 0.05)
        buffer_print(&text, " (%s paths/s)",
                     group_digits((uint64_t)((double)counts->paths / work->solve_seconds)).text);
    if (summary->losses)
        losses_describe(&text, summary->losses, counts);
    return text.data;
}

static bool lacks_start_roots(const run_summary *summary) {
    const lockstep_evidence *e = &summary->evidence;
    return e->bound && !e->ab_initio && e->start == LOCKSTEP_BASIS_NONE;
}

void summary_warn(const run_summary *summary, const char *listed_in) {
    const lockstep_counts *counts = &summary->work.counts;
    const uint64_t skipped = summary->counters.of[COUNTER_SKIPPED];
    if (skipped)
        warning("%s of %s instances %s skipped, for lack of a finite number. %s lists %s",
                group_digits(skipped).text, group_digits(counts->instances).text,
                skipped == 1 ? "was" : "were", listed_in ? listed_in : "--incomplete FILE",
                skipped == 1 ? "it" : "them");
    /* A root that stopped short has had its own warning. */
    const uint64_t incomplete =
        summary->followed ? 0 : counts->instances - counts->complete_instances - skipped;
    if (incomplete && lacks_start_roots(summary))
        estimate_warn(&summary->estimate, unit_word(summary));
    if (incomplete)
        warning("%s of %s %s%s %s incomplete, so roots may be missing. %s lists %s",
                group_digits(incomplete).text, group_digits(counts->instances).text,
                unit_word(summary), counts->instances == 1 ? "" : "s",
                incomplete == 1 ? "is" : "are", listed_in ? listed_in : "--incomplete FILE",
                incomplete == 1 ? "it" : "them");
    if (summary->certifying)
        proofs_warn(summary);
}

/* Jansson passes over some failures of its allocator, so it gets one that never returns them. */
static void *allocate_bytes(size_t bytes) {
    return reallocate(NULL, bytes);
}

static void put(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0)
        fail("cannot write the summary's %s: out of memory", key);
}

static void put_count(json_t *object, const char *key, uint64_t count) {
    put(object, key, json_integer((json_int_t)count));
}

static void put_roots(json_t *all, const run_summary *summary) {
    const uint64_t *of = summary->counters.of;
    put_count(all, "roots", summary->work.counts.roots);
    if (!summary->certifying)
        return;
    put_count(all, "certified", of[COUNTER_CERTIFIED]);
    put_count(all, summary->synthesis ? "certified_physical" : "certified_real",
              of[COUNTER_PROVED_REAL]);
    put_count(all, "certified_undecided", proofs_undecided(summary));
}

static json_t *left_out_json(const uint64_t *counts) {
    json_t *all = json_object();
    for (size_t k = 0; k < LENGTH(left_out); k++)
        put_count(all, left_out[k].key, counts[left_out[k].counter]);
    put_count(all, "nearly_real", counts[COUNTER_NEARLY_REAL]);
    return all;
}

static json_t *json_place(lockstep_complex z) {
    return json_pack("[ff]", z.re, z.im);
}

static json_t *sliders_json(const lockstep_tasks *tasks) {
    size_t count;
    const lockstep_slider_dyad *dyads = lockstep_tasks_sliders(tasks, &count);
    const int64_t *numbers = lockstep_tasks_numbers(tasks);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        const lockstep_slider_dyad *d = &dyads[i];
        json_t *cranks = json_array();
        for (int k = 0; k < d->crank_count; k++)
            json_array_append_new(cranks, json_pack("{soso}", "pivot", json_place(d->pivots[k]),
                                                    "pin", json_place(d->pins[k])));
        const json_int_t task = numbers ? numbers[d->task] : (json_int_t)d->task + 1;
        json_array_append_new(list,
                              json_pack("{sIsbsosfsfso}", "task", task, "inverted", d->inverted,
                                        "point", json_place(d->point), "direction", d->direction,
                                        "miss", d->miss, "cranks", cranks));
    }
    return list;
}

static json_t *begin_json(void) {
    json_set_alloc_funcs(allocate_bytes, release);
    json_t *all = json_object();
    put(all, "version", json_string(lockstep_version()));
    return all;
}

static void write_json(json_t *all, const char *path) {
    char *dump = json_dumps(all, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    if (!dump)
        fail("out of memory");
    char *text = format_text("%s\n", dump);
    output_whole(path, text, strlen(text));
    release(text);
    release(dump);
    json_decref(all);
}

void summary_write(const run_summary *summary, const char *path) {
    const lockstep_summary *work = &summary->work;
    json_t *all = begin_json();
    put(all, "device", json_string(device_word(summary)));
    put(all, "device_name", json_string(work->device_name));
    put(all, "interpreted", json_boolean(work->interpreted));
    put_count(all, "ranks", summary->ranks);
    put_count(all, "seed", summary->seed);
    put_count(all, "instances", work->counts.instances);
    put_count(all, "complete_instances", work->counts.complete_instances);
    put_count(all, "resumed_instances", summary->resumed);
    put_count(all, "paths", work->counts.paths);
    put_count(all, "retries", work->counts.retries);
    put_count(all, "diverged", work->counts.diverged);
    put_count(all, "excluded", summary->counters.of[COUNTER_EXCLUDED]);
    put_count(all, "failed", work->counts.failed);
    put_roots(all, summary);
    if (summary->limited)
        put(all, "left_out", left_out_json(summary->counters.of));
    if (!summary->followed)
        put(all, "basis", evidence_json(summary));
    if (lacks_start_roots(summary))
        put(all, "estimate", estimate_json(&summary->estimate));
    if (summary->synthesis) {
        put_count(all, "physical", work->counts.physical);
        put_count(all, "effective", work->counts.effective);
        losses_add(all, summary->losses, &work->counts);
        put(all, "sliders", sliders_json(summary->tasks));
    }
    put(all, "operations", json_real(work->operations));
    put(all, "single_operations", json_real(work->single_operations));
    put(all, "seconds",
        json_pack("{sfsfsfsf}", "start", work->start_seconds, "compile", work->compile_seconds,
                  "solve", work->solve_seconds, "total", summary->total_seconds));
    write_json(all, path);
}

void summary_write_start(const run_summary *summary, const char *path) {
    json_t *all = begin_json();
    put_count(all, "ranks", summary->ranks);
    put_count(all, "seed", summary->seed);
    put_roots(all, summary);
    put_count(all, "orbits", summary->estimate.orbits);
    put(all, "estimate", estimate_json(&summary->estimate));
    put(all, "monodromy", estimate_search_json(&summary->estimate));
    put(all, "seconds", json_pack("{sf}", "total", summary->total_seconds));
    write_json(all, path);
}
