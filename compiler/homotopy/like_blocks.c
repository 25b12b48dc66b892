/* Names a block's inputs by what its equations do with them, by colour refinement.
 *
 * A colour is a value in the fingerprints' field, and at first all the inputs of a kind have the
 * same. Each is then told apart by the equations' values when it alone is changed. Once all differ,
 * the colours are a random point that does not depend on the inputs' numbers. So two blocks whose
 * equations have the same values there are the same, with inputs matched by colour. */
#include "compiler/homotopy/like_blocks.h"

#include <stdlib.h>

/* The nodes that may be evaluated in all, which takes about a tenth of a second. */
enum { NAMING_NODES = 20000000 };

enum { TAG_KIND = OP_OUTPUT + 1, TAG_CHANGED, TAG_EFFECT, TAG_REFINED, TAG_CHOSEN };

typedef struct block_search {
    const graph *graph;
    const node *equations;
    int n, parameters, moving;
    bool *reads;         /* [n][n]: whether an equation has an unknown */
    int *readers;        /* [n]: the equations that have each */
    fingerprint *values; /* by node */
    long budget;
} block_search;

/* A number or a node, with the value that it is sorted by. */
typedef struct coloured {
    fingerprint colour;
    int item;
} coloured;

typedef struct named_block {
    int row_count, input_count, node_count;
    coloured *rows, *inputs;
    node *nodes;
    bool named;
} named_block;

static int by_colour(const void *left, const void *right) {
    const coloured *x = left, *y = right;
    if (x->colour.re != y->colour.re)
        return x->colour.re < y->colour.re ? -1 : 1;
    return (x->item > y->item) - (x->item < y->item);
}

/* Gives the rows their values, with input number `changed` changed, and returns a digest of them.
 */
static fingerprint evaluate_block(block_search *s, named_block *b, int changed) {
    const vertex *nodes = s->graph->nodes;
    for (int k = 0; k < b->input_count; k++) {
        const fingerprint colour = b->inputs[k].colour;
        s->values[b->inputs[k].item] =
            k == changed ? fingerprint_opaque(TAG_CHANGED, colour, colour) : colour;
    }
    for (const node *k = b->nodes; k < b->nodes + b->node_count; k++)
        if (nodes[*k].op > OP_PI)
            s->values[*k] =
                graph_fingerprint(nodes[*k].op, s->values[nodes[*k].a], s->values[nodes[*k].b]);
    s->budget -= b->node_count;
    fingerprint digest = {0, 0};
    for (coloured *row = b->rows; row < b->rows + b->row_count; row++) {
        row->colour = s->values[s->equations[row->item]];
        digest = fingerprint_add(digest, fingerprint_opaque(TAG_EFFECT, row->colour, row->colour));
    }
    return digest;
}

/* Sorts the inputs, and returns how many have the colour of the next. `*first` is one of those. */
static int count_ties(named_block *b, int *first) {
    int ties = 0;
    qsort(b->inputs, (size_t)b->input_count, sizeof *b->inputs, by_colour);
    for (int k = b->input_count - 2; k >= 0; k--)
        if (fingerprint_equal(b->inputs[k].colour, b->inputs[k + 1].colour))
            ties++, *first = k;
    return ties;
}

/* Inputs that refining no longer tells apart are taken to be interchangeable, and one is chosen. */
static void name_inputs(arena *a, block_search *s, named_block *b) {
    fingerprint *effects = NEW(a, fingerprint, b->input_count);
    int first = 0, ties = b->input_count ? count_ties(b, &first) : 0;
    while (ties && s->budget > (long)b->input_count * b->node_count) {
        for (int k = 0; k < b->input_count; k++)
            effects[k] = evaluate_block(s, b, k);
        for (int k = 0; k < b->input_count; k++)
            b->inputs[k].colour = fingerprint_opaque(TAG_REFINED, b->inputs[k].colour, effects[k]);
        const int before = ties;
        if ((ties = count_ties(b, &first)) < before)
            continue;
        fingerprint *chosen = &b->inputs[first].colour;
        *chosen = fingerprint_opaque(TAG_CHOSEN, *chosen, *chosen);
        ties = count_ties(b, &first);
    }
    evaluate_block(s, b, -1);
    qsort(b->rows, (size_t)b->row_count, sizeof *b->rows, by_colour);
    b->named = !ties;
}

static named_block name_block(arena *a, block_search *s, const int *block_of, int which,
                              const bool *in_border) {
    named_block b = {0};
    node *equations = NEW(a, node, s->n);
    for (int i = 0; i < s->n; i++)
        if (block_of[i] == which) {
            equations[b.row_count] = s->equations[i];
            APPEND(a, b.rows, b.row_count)->item = i;
        }
    b.nodes = graph_reach(a, s->graph, equations, b.row_count, &b.node_count);
    for (const node *k = b.nodes; k < b.nodes + b.node_count; k++) {
        const vertex *v = &s->graph->nodes[*k];
        const fingerprint kind = {v->bank, 0};
        s->values[*k] = v->fingerprint;
        if (v->op == OP_INPUT &&
            (v->bank == BANK_UNKNOWN ? !in_border[v->index] : v->index < s->moving))
            *APPEND(a, b.inputs, b.input_count) =
                (coloured){fingerprint_opaque(TAG_KIND, kind, kind), *k};
    }
    name_inputs(a, s, &b);
    return b;
}

static bool same_colours(const coloured *x, const coloured *y, int count) {
    for (int k = 0; k < count; k++)
        if (!fingerprint_equal(x[k].colour, y[k].colour))
            return false;
    return true;
}

static bool are_alike(const named_block *x, const named_block *y) {
    return x->named && y->named && x->row_count == y->row_count &&
           x->input_count == y->input_count && same_colours(x->rows, y->rows, x->row_count) &&
           same_colours(x->inputs, y->inputs, x->input_count);
}

static like_block renaming(arena *a, const block_search *s, const named_block *first,
                           const named_block *own) {
    const int sizes[] = {[BANK_UNKNOWN] = s->n, [BANK_PARAMETER] = s->parameters};
    const vertex *nodes = s->graph->nodes;
    like_block b = {.rows = NEW(a, int, own->row_count)};
    for (int i = 0; i < own->row_count; i++)
        b.rows[i] = own->rows[i].item;
    for (int from = 0; from < BANK_REAL; from++) {
        b.renamed[from] = NEW(a, int, sizes[from]);
        for (int k = 0; k < sizes[from]; k++)
            b.renamed[from][k] = -1;
    }
    for (const node *k = first->nodes; k < first->nodes + first->node_count; k++)
        if (nodes[*k].op == OP_INPUT)
            b.renamed[nodes[*k].bank][nodes[*k].index] = nodes[*k].index;
    for (int k = 0; k < own->input_count; k++) {
        const vertex *v = &nodes[first->inputs[k].item];
        b.renamed[v->bank][v->index] = nodes[own->inputs[k].item].index;
    }
    return b;
}

/* Each row's block, which goes by the number of its first row. */
static int *join_rows(arena *a, const block_search *s, const bool *in_border) {
    int *block_of = NEW(a, int, s->n);
    for (int i = 0; i < s->n; i++)
        block_of[i] = i;
    for (int j = 0; j < s->n; j++) {
        bool *touched = NEW(a, bool, s->n);
        int least = s->n;
        for (int i = 0; i < s->n && !in_border[j]; i++)
            if (s->reads[i * s->n + j])
                touched[block_of[i]] = true, least = block_of[i] < least ? block_of[i] : least;
        for (int i = 0; i < s->n; i++)
            block_of[i] = touched[block_of[i]] ? least : block_of[i];
    }
    return block_of;
}

/* With the unknowns that are in more than so many equations as the border. */
static like_blocks divide(arena *a, block_search *s, int most_readers) {
    like_blocks found = {.in_border = NEW(a, bool, s->n)};
    for (int j = 0; j < s->n; j++)
        found.border += found.in_border[j] = s->readers[j] > most_readers;
    arena *scratch = arena_child(a);
    const int *block_of = join_rows(scratch, s, found.in_border);
    named_block *firsts = NEW(scratch, named_block, s->n);
    for (int i = 0; i < s->n; i++) {
        if (block_of[i] != i)
            continue;
        const named_block own = name_block(scratch, s, block_of, i, found.in_border);
        int k = 0;
        while (k < found.class_count && !are_alike(&firsts[k], &own))
            k++;
        if (k == found.class_count) {
            firsts[k] = own;
            *APPEND(a, found.classes, found.class_count) =
                (block_class){.row_count = own.row_count};
        }
        block_class *c = &found.classes[k];
        *APPEND(a, c->blocks, c->count) = renaming(a, s, &firsts[k], &own);
    }
    arena_free(scratch);
    return found;
}

static void find_readers(arena *a, block_search *s) {
    for (int i = 0; i < s->n; i++) {
        int reached;
        const node *list = graph_reach(a, s->graph, s->equations + i, 1, &reached);
        for (int k = 0; k < reached; k++) {
            const vertex *v = &s->graph->nodes[list[k]];
            if (v->op == OP_INPUT && v->bank == BANK_UNKNOWN)
                s->reads[i * s->n + v->index] = true, s->readers[v->index]++;
        }
    }
}

like_blocks *like_blocks_find(arena *a, const graph *g, const node *equations, int n,
                              int parameters, int moving) {
    arena *scratch = arena_child(a);
    block_search s = {g,
                      equations,
                      n,
                      parameters,
                      moving,
                      NEW(scratch, bool, n *n),
                      NEW(scratch, int, n),
                      NEW(scratch, fingerprint, g->count + 1) + 1,
                      NAMING_NODES};
    find_readers(scratch, &s);
    like_blocks *best = NULL;
    for (int most = 0, least = 2 * n; most <= n / 2 && s.budget > 0; most++) {
        bool differs = most == 0;
        for (int j = 0; j < n; j++)
            differs |= s.readers[j] == most;
        if (!differs)
            continue;
        const like_blocks found = divide(a, &s, most);
        int different = 0;
        for (int k = 0; k < found.class_count; k++)
            different += found.classes[k].row_count;
        if (different < n && different + found.border <= least)
            best = COPY(a, &found, 1), least = different + found.border;
    }
    arena_free(scratch);
    return best;
}
