#include "cli/output/proofs.h"

#include "cli/output/progress.h"

static const char *quality(const run_summary *summary) {
    return summary->synthesis ? "physical" : "real";
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

uint64_t proofs_undecided(const run_summary *summary) {
    const uint64_t *of = summary->counters.of;
    return of[COUNTER_CERTIFIED] - of[COUNTER_PROVED_REAL] - of[COUNTER_PROVED_NOT_REAL];
}

void proofs_describe(buffer *to, const run_summary *summary) {
    const uint64_t *of = summary->counters.of, roots = summary->work.counts.roots;
    buffer_print(to, "%s of %s root%s certified: %s %s, %s not %s",
                 group_digits(of[COUNTER_CERTIFIED]).text, group_digits(roots).text, plural(roots),
                 group_digits(of[COUNTER_PROVED_REAL]).text, quality(summary),
                 group_digits(of[COUNTER_PROVED_NOT_REAL]).text, quality(summary));
    if (proofs_undecided(summary))
        buffer_print(to, ", %s undecided", group_digits(proofs_undecided(summary)).text);
}

/* The designs come from the roots that the solver took to be physical. */
static void compare_with_filter(const run_summary *summary) {
    const lockstep_counts *counts = &summary->work.counts;
    const uint64_t *of = summary->counters.of, dropped = counts->losses.not_physical;
    if (of[COUNTER_PROVED_REAL] + dropped > counts->roots)
        warning("more roots are proved physical than were taken to be, so designs are missing");
    if (of[COUNTER_PROVED_NOT_REAL] > dropped)
        warning("some roots that were taken to be physical are proved not to be. Their designs "
                "are not certified");
}

void proofs_warn(const run_summary *summary) {
    const uint64_t *of = summary->counters.of, roots = summary->work.counts.roots;
    const uint64_t undecided = proofs_undecided(summary), relabelled = of[COUNTER_RELABELLED];
    if (of[COUNTER_CERTIFIED] < roots)
        warning("%s of %s root%s could not be certified",
                group_digits(roots - of[COUNTER_CERTIFIED]).text, group_digits(roots).text,
                plural(roots));
    if (undecided)
        warning("for %s certified root%s, neither being %s nor its opposite could be proved",
                group_digits(undecided).text, plural(undecided), quality(summary));
    if (relabelled)
        warning("the proof contradicts the solver's label `real` for %s root%s, so that label "
                "was corrected",
                group_digits(relabelled).text, plural(relabelled));
    if (of[COUNTER_UNCERTIFIED_DESIGNS])
        warning("%s of the listed designs could not be certified. Where its root was proved, such "
                "a row is most likely printed with under 8 correct digits",
                group_digits(of[COUNTER_UNCERTIFIED_DESIGNS]).text);
    if (summary->synthesis)
        compare_with_filter(summary);
}
