/* Writes one program that all of a team's members run, each on its own blocks.
 *
 * A member first eliminates its blocks' own unknowns, which leaves it some rows of the border's
 * Schur complement. For each pivot of those, all the members do the same to the same one of their
 * rows, but only the owner of the pivot writes it to the board. Two members then substitute back in
 * the border, one for each right-hand side, and last each does so in its own blocks.
 *
 * The program's inputs and outputs are places, which differ from member to member. */
#include "compiler/codegen/schedule.h"
#include "compiler/homotopy/eliminate.h"
#include "compiler/homotopy/team.h"

#include <string.h>

/* One row of one of a member's blocks. Its columns are those of the first block of that class. */
typedef struct local_row {
    const block_class *kind;
    int first, place; /* the block of member 0, and the row's place in it */
    node *entries;
    node inverse; /* of its pivot */
    bool finished;
} local_row;

typedef struct uniform_builder {
    arena *arena;
    graph *graph;
    const alike_solve *source;
    int n, members;
    local_row *rows;
    int row_count, place_count, output_count, milestone_count, board_slots;
    member_places *places;
    node *outputs, *milestones;
    int *output_places;
} uniform_builder;

static int place_number(uniform_builder *b, const member_places *p) {
    int k = 0;
    while (k < b->place_count && memcmp(&b->places[k], p, sizeof *p) != 0)
        k++;
    if (k == b->place_count)
        *APPEND(b->arena, b->places, b->place_count) = *p;
    return k;
}

static node read_at(uniform_builder *b, bank from, member_places p) {
    return graph_input(b->graph, from, place_number(b, &p));
}

static node milestone(uniform_builder *b, node value) {
    if (value != NODE_ZERO)
        *APPEND(b->arena, b->milestones, b->milestone_count) = value;
    return value;
}

static void write_at(uniform_builder *b, node value, member_places p) {
    b->output_places[b->output_count] = place_number(b, &p);
    b->outputs[b->output_count++] = value;
    *APPEND(b->arena, b->milestones, b->milestone_count) = value;
}

/* A slot of the members from `first` up to `end`. */
static member_places among(const uniform_builder *b, int first, int end, int slot) {
    member_places p = {{0}, 0};
    for (int m = 0; m < b->members; m++)
        p.of[m] = m >= first && m < end ? slot : -1;
    return p;
}

/* A slot for the first right-hand side, and the one `stride` further on for the second. */
static member_places by_side(const uniform_builder *b, int slot, int stride) {
    member_places p = among(b, 0, RIGHT_SIDES, slot);
    p.of[1] += stride;
    p.sided = true;
    return p;
}

static node read_shared(uniform_builder *b, int slot) {
    return read_at(b, BANK_UNKNOWN, among(b, 0, b->members, slot));
}

/* An input of a row's block, plus `shift`. A member that has no such block works on member 0's, but
 * writes nothing. */
static member_places renamed(const uniform_builder *b, const local_row *r, bank from, int index,
                             int shift, bool writing) {
    member_places p = {{0}, 0};
    for (int m = 0; m < b->members; m++) {
        const bool has = r->first + m < r->kind->count;
        const int own = r->kind->blocks[r->first + (has ? m : 0)].renamed[from][index];
        p.of[m] = has || !writing ? own + shift : -1;
    }
    return p;
}

static void add_block(uniform_builder *b, const block_class *c, int first) {
    const alike_solve *s = b->source;
    const int sizes[] = {[BANK_UNKNOWN] = b->n, [BANK_PARAMETER] = s->coefficient_count};
    const int width = b->n + RIGHT_SIDES;
    local_row row = {c, .first = first};
    node *inputs[BANK_COUNT] = {0};
    for (int from = 0; from < BANK_REAL; from++) {
        inputs[from] = NEW(b->arena, node, sizes[from]);
        for (int k = 0; k < sizes[from]; k++)
            if (c->blocks->renamed[from][k] >= 0)
                inputs[from][k] = read_at(b, from, renamed(b, &row, from, k, 0, false));
    }
    for (; row.place < c->row_count; row.place++) {
        row.entries = NEW(b->arena, node, width);
        graph_import(b->graph, row.entries, s->graph,
                     s->entries + c->blocks->rows[row.place] * width, width,
                     (const node *const *)inputs);
        b->rows[b->row_count++] = row;
    }
}

/* The member that has this row of the system as `r`, or -1. */
static int owner_of(const uniform_builder *b, const local_row *r, int row) {
    for (int m = 0; m < b->members && r->first + m < r->kind->count; m++)
        if (r->kind->blocks[r->first + m].rows[r->place] == row)
            return m;
    return -1;
}

static void take_pivot(uniform_builder *b, local_row *r, node *entries, int column) {
    r->inverse = milestone(b, pivot_inverse(b->graph, entries[column]));
    entries[column] = NODE_ZERO;
}

static void subtract_row(uniform_builder *b, local_row *r, const node *source, node inverse,
                         int column) {
    const node factor = graph_mul(b->graph, r->entries[column], inverse);
    r->entries[column] = NODE_ZERO;
    for (int j = 0; j < b->n + RIGHT_SIDES && factor != NODE_ZERO; j++)
        if (source[j] != NODE_ZERO)
            r->entries[j] =
                milestone(b, subtract_product(b->graph, r->entries[j], factor, source[j]));
}

/* `block` is the rows of one. Returns the place in it of the row of a pivot, or -1. */
static int own_place(const local_row *block, pivot p) {
    for (int i = 0; i < block->kind->row_count; i++)
        if (block->kind->blocks->rows[i] == p.row)
            return i;
    return -1;
}

static void eliminate_own(uniform_builder *b, local_row *block) {
    const int rows = block->kind->row_count, own = b->n - b->source->blocks->border;
    for (int i = 0; i < rows; i++)
        for (int j = b->n + RIGHT_SIDES - 1; j >= 0; j--)
            milestone(b, block[i].entries[j]);
    for (const pivot *p = b->source->plan; p < b->source->plan + own; p++) {
        if (own_place(block, *p) < 0)
            continue;
        local_row *r = &block[own_place(block, *p)];
        take_pivot(b, r, r->entries, p->column);
        r->finished = true;
        for (int i = 0; i < rows; i++)
            if (!block[i].finished)
                subtract_row(b, &block[i], r->entries, r->inverse, p->column);
    }
}

/* Returns the slots of the pivot's row, with the pivot's inverse in its column, and 0 for a zero.
 */
static int *eliminate_shared(uniform_builder *b, pivot p) {
    const int width = b->n + RIGHT_SIDES;
    local_row *r = b->rows;
    while (owner_of(b, r, p.row) < 0)
        r++;
    const int owner = owner_of(b, r, p.row);
    node *row = COPY(b->arena, r->entries, width);
    int *slots = NEW(b->arena, int, width);
    take_pivot(b, r, row, p.column);
    for (int j = 0; j < width; j++) {
        if (row[j] == NODE_ZERO && j != p.column && j < b->n)
            continue;
        slots[j] = b->board_slots++;
        write_at(b, j == p.column ? r->inverse : row[j], among(b, owner, owner + 1, slots[j]));
        row[j] = j == p.column ? NODE_ZERO : read_shared(b, slots[j]);
    }
    r->finished = owner + 1 == b->members || r->first + owner + 1 == r->kind->count;
    for (r = b->rows; r < b->rows + b->row_count; r++)
        if (!r->finished)
            subtract_row(b, r, row, read_shared(b, slots[p.column]), p.column);
    return slots;
}

/* The two right-hand sides of a row have neighbouring slots. */
static void substitute_shared(uniform_builder *b, const pivot *plan, int *const *slots, int count) {
    node *x = NEW(b->arena, node, b->n);
    for (int k = count - 1; k >= 0; k--) {
        node sum = read_at(b, BANK_UNKNOWN, by_side(b, slots[k][b->n], 1));
        for (int later = count - 1; later >= k; later--) {
            const int column = plan[later].column;
            if (!slots[k][column])
                continue;
            const node entry = read_at(b, BANK_UNKNOWN, by_side(b, slots[k][column], 0));
            sum = later > k ? subtract_product(b->graph, sum, entry, x[column])
                            : graph_mul(b->graph, sum, entry);
        }
        x[plan[k].column] = sum;
        write_at(b, sum, by_side(b, b->n + plan[k].column, b->n));
    }
}

static void substitute_own(uniform_builder *b, const local_row *block, int side) {
    const like_blocks *found = b->source->blocks;
    const int n = b->n, shift = (1 + side) * n;
    node *x = NEW(b->arena, node, n);
    for (int j = 0; j < n; j++)
        x[j] = found->in_border[j] ? read_shared(b, shift + j) : NODE_ZERO;
    for (int k = n - found->border - 1; k >= 0; k--) {
        const pivot p = b->source->plan[k];
        if (own_place(block, p) < 0)
            continue;
        const local_row *r = &block[own_place(block, p)];
        node sum = r->entries[n + side];
        for (int j = 0; j < n; j++)
            sum = subtract_product(b->graph, sum, r->entries[j], x[j]);
        x[p.column] = graph_mul(b->graph, sum, r->inverse);
        write_at(b, x[p.column], renamed(b, r, BANK_UNKNOWN, p.column, shift, true));
    }
}

static const member_places *place_of(const program *p, const instruction *i) {
    const bool placed = i->op == OP_OUTPUT || (i->op == OP_INPUT && i->bank != BANK_REAL);
    return placed ? &p->places[i->index] : NULL;
}

/* A phase ends before a slot that it wrote is read, and where the members at work change. */
static void mark_phases(arena *a, const uniform_builder *b, program *p) {
    int *ends = NULL, *written = NEW(b->arena, int, b->board_slots), last_sided = -1;
    for (int k = 0; k < p->count; k++)
        last_sided = p->code[k].op == OP_OUTPUT && place_of(p, &p->code[k])->sided ? k : last_sided;
    for (int k = 0; k < p->count; k++) {
        const instruction *i = &p->code[k];
        const member_places *at = place_of(p, i);
        const bool begins = at && at->sided && !p->sided_phase;
        bool waits = begins || k == last_sided + 1;
        for (int m = 0; at && i->op == OP_INPUT && i->bank == BANK_UNKNOWN && m < b->members; m++)
            waits |= at->of[m] >= 0 && written[at->of[m]] > p->phase_count;
        if (waits)
            *APPEND(a, ends, p->phase_count) = k;
        p->sided_phase = begins ? p->phase_count : p->sided_phase;
        for (int m = 0; i->op == OP_OUTPUT && m < b->members; m++)
            if (at->of[m] >= 0)
                written[at->of[m]] = p->phase_count + 1;
    }
    *APPEND(a, ends, p->phase_count) = p->count;
    p->phase_ends = ends;
}

static team_solve describe(const program *p, const like_blocks *found) {
    team_solve s = {p, .border = found->border, .phases = p->phase_count};
    for (const block_class *c = found->classes; c < found->classes + found->class_count; c++)
        s.blocks += c->count;
    for (int phase = 0, k = 0; phase < p->phase_count; phase++) {
        int length = program_operations(p, k, p->phase_ends[phase]);
        const int members = phase == p->sided_phase ? RIGHT_SIDES : p->members;
        s.operations += members * length;
        for (; k < p->phase_ends[phase]; k++)
            length += place_of(p, &p->code[k]) != NULL;
        s.code += length;
    }
    return s;
}

team_solve uniform_team_create(arena *a, const alike_solve *source, int n, int members) {
    const like_blocks *found = source->blocks;
    uniform_builder b = {
        arena_child(a), graph_create(a), source, n, members, .board_slots = (1 + RIGHT_SIDES) * n};
    const int most_outputs = n * (n + 2 * RIGHT_SIDES + 1);
    b.rows = NEW(b.arena, local_row, n);
    b.outputs = NEW(b.arena, node, most_outputs);
    b.output_places = NEW(b.arena, int, most_outputs);
    for (const block_class *c = found->classes; c < found->classes + found->class_count; c++)
        for (int first = 0; first < c->count; first += members) {
            add_block(&b, c, first);
            eliminate_own(&b, b.rows + b.row_count - c->row_count);
        }
    const pivot *shared = source->plan + n - found->border;
    int **slots = NEW(b.arena, int *, found->border);
    for (int k = 0; k < found->border; k++)
        slots[k] = eliminate_shared(&b, shared[k]);
    substitute_shared(&b, shared, slots, found->border);
    for (int side = 0; side < RIGHT_SIDES; side++)
        for (int k = 0; k < b.row_count; k += b.rows[k].kind->row_count)
            substitute_own(&b, b.rows + k, side);

    int reached;
    const node *order = schedule_by_milestones(b.arena, b.graph, b.outputs, b.output_count,
                                               b.milestones, b.milestone_count, &reached);
    program *p = program_build_in_order(a, b.graph, b.outputs, b.output_count, order, reached);
    for (instruction *i = p->code; i < p->code + p->count; i++)
        i->index = i->op == OP_OUTPUT ? b.output_places[i->index] : i->index;
    p->members = members, p->board_slots = b.board_slots;
    p->place_count = b.place_count, p->places = COPY(a, b.places, b.place_count);
    mark_phases(a, &b, p);
    arena_free(b.arena);
    return describe(p, found);
}
