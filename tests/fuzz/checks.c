#include "tests/fuzz/checks.h"

#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(bool holds, const char *promise, const char *evidence) {
    if (holds)
        return;
    fprintf(stderr, "broken: %s\n%s\n", promise, evidence);
    abort();
}

static bool attempt(arena *a, void (*body)(arena *, const char *, size_t), const char *bytes,
                    size_t size, lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(a, &guard, error))
        return false;
    body(a, bytes, size);
    return arena_done(a);
}

void fuzz_guarded(void (*body)(arena *, const char *, size_t), const uint8_t *data, size_t size) {
    arena *a = arena_create();
    require(a, "there is memory", "");
    lockstep_error error;
    if (!attempt(a, body, (const char *)data, size, &error)) {
        require(error.status == LOCKSTEP_BAD_INPUT, "the input is blamed", error.message);
        require(error.message[strlen(error.message) - 1] == '^', "a place is shown", error.message);
    }
    arena_free(a);
}

static const model *read_back(arena *a, const text *written, lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(a, &guard, error))
        return NULL;
    const model *m = model_parse(a, written->data, written->length, "written", true);
    arena_done(a);
    return m;
}

void fuzz_system(arena *a, const char *prefix, const char *bytes, size_t size) {
    text input = {.arena = a}, written = {.arena = a};
    text_print(&input, "%s", prefix);
    text_append(&input, bytes, size);
    const model *m = model_parse(a, input.data, input.length, "input", true);
    model_print(&written, m);
    lockstep_error error;
    const model *again = read_back(a, &written, &error);
    if (!again) {
        require(strstr(error.message, "the limit of"), "what is written can be read",
                error.message);
        return;
    }
    bool same = m->unknown_count == again->unknown_count &&
                m->parameter_count == again->parameter_count &&
                m->equation_count == again->equation_count && m->start.count == again->start.count;
    for (int i = 0; same && i < m->equation_count; i++)
        same = fingerprint_equal(m->graph->nodes[m->equations[i].value].fingerprint,
                                 again->graph->nodes[again->equations[i].value].fingerprint);
    require(same, "what is written is the same system", written.data);
}

model *fuzz_family(arena *a) {
    static const char family[] = "variables x, y[1]; parameters k; planar parameter T[2];"
                                 "equation x^2 = k; equation y[1]*T[2]' = T[2];";
    return model_parse(a, family, sizeof family - 1, "family", true);
}
