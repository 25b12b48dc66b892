/* Writes the elimination with a new input for each value that changes hands, cuts each member's
 * slice out of that graph, and then gives those values their slots on the board. */
#include "compiler/homotopy/team.h"

#include "compiler/codegen/schedule.h"
#include "compiler/homotopy/border.h"

/* A value that one member writes to the board. Parcel k arrives as the unknown n + 2 k, or as the
 * next one where it is read afresh. */
typedef struct parcel {
    node value;
    int from;
    int slot;               /* or -1 until it has one */
    int written, last_read; /* phases */
} parcel;

typedef struct team_builder {
    arena *arena;
    graph *graph;
    int n, members;
    parcel *parcels;
    int parcel_count;
    int *phases; /* by node: the first in which it can be worked out */
} team_builder;

static node hand_over(void *context, node value, int from, bool afresh) {
    team_builder *b = context;
    const vertex v = b->graph->nodes[value];
    if (v.op == OP_NEG)
        return graph_neg(b->graph, hand_over(b, v.a, from, afresh));
    if (v.op <= OP_PI)
        return value;
    int k = 0;
    while (k < b->parcel_count && b->parcels[k].value != value)
        k++;
    if (k == b->parcel_count)
        *APPEND(b->arena, b->parcels, b->parcel_count) = (parcel){value, from, .slot = -1};
    return graph_input(b->graph, BANK_UNKNOWN, b->n + 2 * k + afresh);
}

/* The parcel that an input stands for, or NULL. */
static parcel *parcel_at(const team_builder *b, int op, int from, int index) {
    return op == OP_INPUT && from == BANK_UNKNOWN && index >= b->n ? &b->parcels[(index - b->n) / 2]
                                                                   : NULL;
}

/* Every solution goes to its own slot, where those that need it find it too. */
static void post_solutions(team_builder *b, const node *solutions, const pivot *plan,
                           const int *solvers) {
    const int n = b->n;
    for (int i = 0; i < RIGHT_SIDES * n; i++) {
        const int place = i / n * n + plan[i % n].column;
        int k = 0;
        while (k < b->parcel_count &&
               (b->parcels[k].value != solutions[place] || b->parcels[k].slot >= 0))
            k++;
        if (k == b->parcel_count)
            *APPEND(b->arena, b->parcels, b->parcel_count) =
                (parcel){solutions[place], .from = solvers[i]};
        b->parcels[k].slot = n + place;
    }
}

/* Returns how many there are. */
static int find_phases(team_builder *b) {
    const graph *g = b->graph;
    int *phases = b->phases = NEW(b->arena, int, g->count + 1) + 1, last = 0;
    for (node k = 0; k < g->count; k++) {
        const vertex *v = &g->nodes[k];
        const parcel *p = parcel_at(b, v->op, v->bank, v->index);
        phases[k] = p                             ? phases[p->value] + 1
                    : phases[v->a] > phases[v->b] ? phases[v->a]
                                                  : phases[v->b];
    }
    for (parcel *p = b->parcels; p < b->parcels + b->parcel_count; p++) {
        p->written = p->last_read = phases[p->value];
        last = p->written > last ? p->written : last;
    }
    return last + 1;
}

/* Everything is worked out in the first phase that it can be, so that few members wait. The outputs
 * are numbered as the parcels. */
static program *cut_slice(arena *a, const team_builder *b, const elimination *e, int member,
                          int phases) {
    arena *scratch = b->arena;
    node *outputs = NEW(scratch, node, b->parcel_count);
    node *milestones = NEW(scratch, node, e->milestone_count);
    int *sent = NEW(scratch, int, b->parcel_count), count = 0, milestone_count = 0, reached;
    for (int k = 0; k < b->parcel_count; k++)
        if (b->parcels[k].from == member)
            sent[count] = k, outputs[count++] = b->parcels[k].value;
    for (int k = 0; k < e->milestone_count; k++)
        if (e->members[k] == member)
            milestones[milestone_count++] = e->milestones[k];
    const node *order = schedule_by_milestones(scratch, b->graph, outputs, count, milestones,
                                               milestone_count, &reached);
    node *phased = NEW(scratch, node, reached);
    for (int phase = 0, made = 0; phase < phases; phase++)
        for (int k = 0; k < reached; k++)
            if (b->phases[order[k]] == phase)
                phased[made++] = order[k];
    program *p = program_build_in_order(a, b->graph, outputs, count, phased, reached);
    for (instruction *i = p->code; i < p->code + p->count; i++)
        i->index = i->op == OP_OUTPUT ? sent[i->index] : i->index;
    return p;
}

/* A phase begins with the first instruction that reads what the one before it wrote. */
static void mark_phases(arena *a, const team_builder *b, program *p, int phases) {
    int *ends = NEW(a, int, phases), phase = 0;
    for (int k = 0; k < p->count; k++) {
        parcel *read = parcel_at(b, p->code[k].op, p->code[k].bank, p->code[k].index);
        while (read && phase <= read->written)
            ends[phase++] = k;
        if (read && phase > read->last_read)
            read->last_read = phase;
    }
    while (phase < phases)
        ends[phase++] = p->count;
    p->phase_count = phases;
    p->phase_ends = ends;
}

/* A slot serves again once all its readers have met, and a solution's serves until it is written.
 * Returns how many slots there are. */
static int assign_slots(const team_builder *b, int phases) {
    int count = (1 + RIGHT_SIDES) * b->n;
    int *free_from = NEW(b->arena, int, count + b->parcel_count);
    int *free_until = NEW(b->arena, int, count + b->parcel_count);
    parcel *const end = b->parcels + b->parcel_count;
    for (const parcel *p = b->parcels; p < end; p++)
        if (p->slot >= 0)
            free_until[p->slot] = p->written;
    for (int phase = 0; phase < phases; phase++)
        for (parcel *p = b->parcels; p < end; p++) {
            if (p->slot >= 0 || p->written != phase)
                continue;
            p->slot = 0;
            while (p->slot < count &&
                   (free_from[p->slot] > phase || free_until[p->slot] <= p->last_read))
                p->slot++;
            if (p->slot == count)
                free_until[count++] = phases;
            free_from[p->slot] = p->last_read + 1;
        }
    return count;
}

/* Returns the slice's loads and stores. */
static int address_board(const team_builder *b, program *p) {
    int accesses = 0;
    for (instruction *i = p->code; i < p->code + p->count; i++) {
        const parcel *passed =
            i->op == OP_OUTPUT ? &b->parcels[i->index] : parcel_at(b, i->op, i->bank, i->index);
        i->index = passed ? passed->slot : i->index;
        accesses += i->op == OP_OUTPUT || (i->op == OP_INPUT && i->bank != BANK_REAL);
    }
    return accesses;
}

team_solve team_solve_create(arena *a, const linear_programs *linear, int n, int members) {
    team_builder b = {arena_child(a), graph_create(a), n, .members = members};
    const int entries = n * (n + RIGHT_SIDES);
    node *rows = NEW(b.arena, node, entries);
    graph_import(b.graph, rows, linear->graph, linear->entries, entries, NULL);
    const bordered_blocks found = border_find(b.arena, b.graph, rows, n, linear->plan, members);
    const row_division division = {found.owners, found.solvers, hand_over, &b};
    const elimination e = eliminate_rows(b.arena, b.graph, rows, n, linear->plan, &division);
    post_solutions(&b, e.solutions, linear->plan, found.solvers);

    program *team = NEW(a, program, 1), *slices = NEW(a, program, members);
    team_solve result = {team, found.blocks, found.border, .phases = find_phases(&b)};
    for (int m = 0; m < members; m++) {
        slices[m] = *cut_slice(a, &b, &e, m, result.phases);
        mark_phases(a, &b, &slices[m], result.phases);
    }
    *team = (program){
        .slice_count = members, .slices = slices, .board_slots = assign_slots(&b, result.phases)};
    for (program *p = slices; p < slices + members; p++) {
        result.code += address_board(&b, p) + p->operations;
        team->products += p->products;
        team->operations += p->operations;
        team->flops += p->flops;
        team->slot_count = p->slot_count > team->slot_count ? p->slot_count : team->slot_count;
    }
    result.operations = team->operations;
    arena_free(b.arena);
    return result;
}
