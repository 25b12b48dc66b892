/* The decomposition of Dulmage and Mendelsohn. Each unknown is matched with an equation that holds
 * it, and then needs that equation's other unknowns. A block is a set that all need each other. */
#include "compiler/homotopy/triangular.h"

#include "compiler/homotopy/blocks.h"

#include <string.h>

typedef struct equation_matching {
    int n;
    const bool *holds; /* [equations][unknowns] */
    int *equation_of;  /* [unknowns], or -1 */
    bool *tried;       /* [unknowns] */
} equation_matching;

static bool *incidence_of(arena *a, const family *f) {
    const int n = f->unknowns;
    bool *holds = NEW(a, bool, n *n);
    for (int i = 0; i < n; i++) {
        arena *scratch = arena_child(a);
        int count;
        const int *unknowns = blocks_unknowns_of(scratch, f, &f->equations[i], 1, &count);
        for (int k = 0; k < count; k++)
            holds[i * n + unknowns[k]] = true;
        arena_free(scratch);
    }
    return holds;
}

/* Finds the equation an unknown, by an augmenting path. */
static bool augment(const equation_matching *m, int equation) {
    for (int v = 0; v < m->n; v++) {
        if (!m->holds[equation * m->n + v] || m->tried[v])
            continue;
        m->tried[v] = true;
        if (m->equation_of[v] < 0 || augment(m, m->equation_of[v])) {
            m->equation_of[v] = equation;
            return true;
        }
    }
    return false;
}

/* [unknowns][unknowns]: whether the first needs the second, directly or not. */
static bool *needs_of(arena *a, const equation_matching *m) {
    const int n = m->n;
    bool *needs = NEW(a, bool, n *n), matched = true;
    for (int v = 0; v < n; v++)
        m->equation_of[v] = -1;
    for (int i = 0; i < n && matched; i++) {
        memset(m->tried, 0, (size_t)n * sizeof *m->tried);
        matched = augment(m, i);
    }
    for (int v = 0; v < n; v++) {
        m->equation_of[v] = matched ? m->equation_of[v] : v;
        for (int w = 0; w < n; w++)
            needs[v * n + w] = !matched || m->holds[m->equation_of[v] * n + w];
    }
    for (int through = 0; through < n; through++)
        for (int v = 0; v < n; v++)
            for (int w = 0; w < n && needs[v * n + through]; w++)
                needs[v * n + w] |= needs[through * n + w];
    return needs;
}

triangular_form triangular_find(arena *a, const family *f) {
    arena *scratch = arena_child(a);
    const int n = f->unknowns;
    const equation_matching m = {n, incidence_of(scratch, f), NEW(scratch, int, n),
                                 NEW(scratch, bool, n)};
    const bool *needs = needs_of(scratch, &m);
    int *needed = NEW(scratch, int, n);
    for (int k = 0; k < n * n; k++)
        needed[k / n] += needs[k];
    /* A block needs more unknowns than any block that it needs. */
    triangular_form t = {NEW(a, int, n), NEW(a, int, n), 0, NEW(a, int, n)};
    for (int count = 1, placed = 0; count <= n; count++)
        for (int v = 0; v < n; v++) {
            if (needed[v] != count)
                continue;
            for (int w = v; w < n; w++)
                if (needs[v * n + w] && needs[w * n + v]) {
                    needed[w] = 0;
                    t.equations[placed] = m.equation_of[w];
                    t.unknowns[placed++] = w;
                }
            t.ends[t.block_count++] = placed;
        }
    arena_free(scratch);
    return t;
}
