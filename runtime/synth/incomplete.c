/* Lists a chunk's incomplete tasks, which are degenerate or have lost paths, and says why. */
#include "runtime/synth/degenerate.h"
#include "runtime/synth/worker.h"

#include <inttypes.h>

enum { MOST_EXPLAINED = 10 };

static bool has_continuum(const retried_instance *s) {
    for (int r = 0; s && s->result && r < s->result->count; r++)
        if (s->result->roots[r].kind == LOCKSTEP_NONISOLATED)
            return true;
    return false;
}

/* Finds the chunk's retried instance of this index, if there is one. Ask in ascending order. */
static const retried_instance *retried_at(const chunk *c, uint32_t index, uint32_t *cursor) {
    while (*cursor < c->retried_count && c->retried[*cursor].index < index)
        ++*cursor;
    const bool was_retried = *cursor < c->retried_count && c->retried[*cursor].index == index;
    return was_retried ? &c->retried[*cursor] : NULL;
}

void synthesis_list_incomplete(synthesis_worker *w, chunk *c) {
    w->incomplete = NULL;
    w->incomplete_count = 0;
    const bool every = w->degeneracies || c->roots.missing;
    const uint32_t count = every ? c->count : c->retried_count;
    for (uint32_t i = 0, cursor = 0; i < count; i++) {
        const uint32_t index = every ? i : c->retried[i].index;
        const retried_instance *s = retried_at(c, index, &cursor);
        if (c->roots.missing || (w->degeneracies && w->degeneracies[index]) ||
            (s && s->failed > 0) || has_continuum(s))
            *APPEND(c->scratch, w->incomplete, w->incomplete_count) = w->first + index;
    }
    c->counts.complete_instances = c->count - w->incomplete_count;
}

static const char *reason(arena *a, uint32_t degeneracy) {
    return degeneracy
               ? degeneracy_text(a, degeneracy)
               : "its equations have infinitely many roots; only the isolated linkages are listed";
}

void synthesis_explain(synthesis_worker *w, const chunk *c) {
    synthesis_run *run = w->run;
    const lockstep_synthesis *request = run->request;
    uint32_t cursor = 0;
    for (size_t i = 0; i < w->incomplete_count; i++) {
        const uint32_t index = (uint32_t)(w->incomplete[i] - w->first);
        const uint32_t degeneracy = w->degeneracies ? w->degeneracies[index] : DEGENERACY_NONE;
        if (!degeneracy && !has_continuum(retried_at(c, index, &cursor)))
            continue;
        if (request->explain)
            request->explain(request->context, w->incomplete[i], reason(c->scratch, degeneracy));
        else if (++run->degenerate_tasks <= MOST_EXPLAINED)
            engine_note(run->solver->engine, true, "task %" PRIu64 " is degenerate: %s",
                        w->incomplete[i] + 1, reason(c->scratch, degeneracy));
        else if (run->degenerate_tasks == MOST_EXPLAINED + 1)
            engine_note(run->solver->engine, true,
                        "more tasks are degenerate; they are counted as incomplete");
    }
}
