#include "cli/output/evidence.h"

#include "cli/output/progress.h"

static const char *method_word(const lockstep_evidence *e) {
    static const char *const words[] = {[LOCKSTEP_METHOD_AUTO] = "start block",
                                        [LOCKSTEP_METHOD_TOTAL_DEGREE] = "total-degree",
                                        [LOCKSTEP_METHOD_MULTIHOMOGENEOUS] = "multihomogeneous",
                                        [LOCKSTEP_METHOD_MONODROMY] = "monodromy",
                                        [LOCKSTEP_METHOD_POLYHEDRAL] = "polyhedral"};
    return words[e->method];
}

static const struct {
    const char *word, *sentence;
} start_bases[] = {
    [LOCKSTEP_BASIS_NONE] = {"incomplete", "are incomplete"},
    [LOCKSTEP_BASIS_BOUND] = {"bound", "reach an upper bound"},
    [LOCKSTEP_BASIS_EXACT_COUNT] = {"exact_count", "agree with an exact count"},
    [LOCKSTEP_BASIS_PATHS] = {"paths", "are what is left after paths that were shown to diverge, "
                                       "or to be excluded"},
    [LOCKSTEP_BASIS_MONODROMY] = {"monodromy", "came from monodromy, and are not proved to be all"},
    [LOCKSTEP_BASIS_START_BLOCK] = {"start_block",
                                    "came from the start block, and are not proved to be all"},
};

/* Opens one more reason. Its count is left out where it is the only one. */
static bool open_reason(buffer *to, const run_summary *summary, run_counter which, bool *any) {
    const uint64_t count = summary->counters.of[which];
    if (!count)
        return false;
    buffer_print(to, "%s", *any ? "; " : "Complete because ");
    if (count != summary->work.counts.complete_instances)
        buffer_print(to, "in %s ", group_digits(count).text);
    *any = true;
    return true;
}

void evidence_describe(buffer *to, const run_summary *summary) {
    const lockstep_evidence *e = &summary->evidence;
    bool any = false;
    if (open_reason(to, summary, COUNTER_AT_BOUND, &any)) {
        if (e->ab_initio)
            buffer_print(to, "the roots reach the %s bound", method_word(e));
        else
            buffer_print(to, "the roots are as many as the start roots");
    }
    if (open_reason(to, summary, COUNTER_COUNTED, &any))
        buffer_print(to, "the roots agree with an exact count");
    if (open_reason(to, summary, COUNTER_BY_PATHS, &any))
        buffer_print(to, "each path was shown to end at a root, to diverge or to be excluded");
    if (any && !e->ab_initio)
        buffer_print(to, ". The start roots %s", start_bases[e->start].sentence);
    buffer_print(to, "%s", any ? "\n" : "");
}

json_t *evidence_json(const run_summary *summary) {
    const lockstep_evidence *e = &summary->evidence;
    const uint64_t *counts = summary->counters.of;
    return json_pack("{sIsIsIsbsssIss}", "bound", (json_int_t)counts[COUNTER_AT_BOUND],
                     "exact_count", (json_int_t)counts[COUNTER_COUNTED], "paths",
                     (json_int_t)counts[COUNTER_BY_PATHS], "ab_initio", e->ab_initio, "method",
                     method_word(e), "start_roots", (json_int_t)e->bound, "start",
                     start_bases[e->start].word);
}
