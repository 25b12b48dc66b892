/* Builds four orders of a program, simulates the spills of each, and keeps the best. */
#include "compiler/codegen/schedule.h"

/* About how many complex doubles fit in the registers that a GPU thread has left over. */
enum { REGISTERS = 48 };

/* Who reads each instruction: readers[first[k]] up to readers[first[k + 1]], ascending. */
typedef struct reader_lists {
    int *first, *readers;
} reader_lists;

/* Whether operand j is absent, or the same as an earlier operand. */
static bool repeated(const instruction *i, int j) {
    return i->operand[j] < 0 || (j > 0 && i->operand[j] == i->operand[0]) ||
           (j > 1 && i->operand[j] == i->operand[1]);
}

static reader_lists reader_lists_of(arena *a, const program *p) {
    reader_lists u = {NEW(a, int, p->count + 2), NEW(a, int, 3 * p->count)};
    for (int k = 0; k < p->count; k++)
        for (int j = 0; j < 3; j++)
            u.first[p->code[k].operand[j] + 2] += !repeated(&p->code[k], j);
    for (int k = 0; k < p->count; k++)
        u.first[k + 2] += u.first[k + 1];
    for (int k = 0; k < p->count; k++)
        for (int j = 0; j < 3; j++)
            if (!repeated(&p->code[k], j))
                u.readers[u.first[p->code[k].operand[j] + 1]++] = k;
    return u;
}

/* Simulates the registers by Belady's rule: the value to evict is the one that is needed last. */
int schedule_spills(arena *a, const program *p, int registers) {
    arena *scratch = arena_child(a);
    reader_lists u = reader_lists_of(scratch, p);
    int *next = COPY(scratch, u.first, p->count), *held = NEW(scratch, int, registers);
    bool *resident = NEW(scratch, bool, p->count), *stored = NEW(scratch, bool, p->count);
    int count = 0, traffic = 0;
    for (int k = 0; k < p->count; k++) {
        const instruction *i = &p->code[k];
        for (int j = 0; j < 4; j++) {
            int v = j < 3 ? i->operand[j] : k;
            if (v < 0 || resident[v] || p->code[v].op == OP_CONSTANT || p->code[v].op == OP_OUTPUT)
                continue;
            int place = count < registers ? count++ : -1;
            for (int h = 0, latest = -1, full = place < 0; full && h < registers; h++) {
                int w = held[h], when = next[w] < u.first[w + 1] ? u.readers[next[w]] : p->count;
                if (when > latest)
                    latest = when, place = h;
            }
            int w = held[place];
            if (count == registers && resident[w]) {
                traffic += next[w] < u.first[w + 1] && !stored[w] && p->code[w].op != OP_INPUT;
                stored[w] = true;
                resident[w] = false;
            }
            traffic += v != k;
            resident[held[place] = v] = true;
        }
        for (int j = 0; j < 3; j++)
            if (!repeated(i, j))
                next[i->operand[j]]++;
    }
    arena_free(scratch);
    return traffic;
}

typedef struct reordering {
    const program *from;
    reader_lists uses;
    int *place;  /* of each instruction in the new order, from 1 */
    int *unread; /* how many of its readers are still to come */
    int *stack, depth;
    program *to;
} reordering;

/* Whether an instruction can run now without adding to the live values. */
static bool free_to_run(const reordering *o, int k) {
    const instruction *i = &o->from->code[k];
    bool frees = i->op == OP_OUTPUT;
    for (int j = 0; j < 3; j++) {
        int v = i->operand[j];
        if (repeated(i, j) || o->from->code[v].op == OP_CONSTANT)
            continue;
        if (!o->place[v])
            return false;
        frees |= o->unread[v] == 1;
    }
    return frees;
}

static void run(reordering *o, int k) {
    instruction i = o->from->code[k];
    for (int j = 0; j < 3; j++)
        if (!repeated(&i, j) && !o->place[i.operand[j]])
            run(o, i.operand[j]); /* a constant */
    for (int j = 0; j < 3; j++) {
        int v = o->from->code[k].operand[j];
        i.operand[j] = v < 0 ? -1 : o->place[v] - 1;
        if (!repeated(&o->from->code[k], j) && --o->unread[v] == 1)
            o->stack[o->depth++] = v;
    }
    o->to->code[o->to->count] = i;
    o->place[k] = ++o->to->count;
    o->stack[o->depth++] = k;
}

/* The same order, except that whatever frees a register runs as soon as it can. */
static program *free_registers_early(arena *a, const program *p) {
    reordering o = {p,
                    reader_lists_of(a, p),
                    NEW(a, int, p->count),
                    NEW(a, int, p->count),
                    NEW(a, int, 2 * p->count),
                    0,
                    COPY(a, p, 1)};
    o.to->code = NEW(a, instruction, p->count);
    o.to->count = 0;
    for (int k = 0; k < p->count; k++)
        o.unread[k] = o.uses.first[k + 1] - o.uses.first[k];
    for (int k = 0; k < p->count; k++) {
        if (!o.place[k])
            run(&o, k);
        while (o.depth) {
            int v = o.stack[--o.depth];
            for (int r = o.uses.first[v]; r < o.uses.first[v + 1]; r++)
                if (!o.place[o.uses.readers[r]] && free_to_run(&o, o.uses.readers[r]))
                    run(&o, o.uses.readers[r]);
        }
    }
    program_assign_slots(a, o.to);
    return o.to;
}

/* Appends what `root` needs and then itself, the operand with the longer chain first. */
static int depth_first(const graph *g, node root, const int *height, bool *wanted, node *order,
                       int count, node *stack) {
    int depth = 0;
    for (stack[depth++] = root; depth;) {
        node n = stack[depth - 1], a = g->nodes[n].a, b = g->nodes[n].b;
        if (wanted[n] && (wanted[a] || wanted[b])) {
            stack[depth++] = wanted[a] && (!wanted[b] || height[a] >= height[b]) ? a : b;
            continue;
        }
        if (wanted[n])
            order[count++] = n;
        wanted[n] = false;
        depth--;
    }
    return count;
}

node *schedule_by_milestones(arena *a, const graph *g, const node *outputs, int count,
                             const node *milestones, int milestone_count, int *reached) {
    int made = 0, *height = NEW(a, int, g->count + 1) + 1;
    node *order = graph_reach(a, g, outputs, count, reached), *stack = NEW(a, node, *reached + 1);
    bool *wanted = NEW(a, bool, g->count + 1) + 1;
    for (int k = 0; k < *reached; k++) {
        const vertex *v = &g->nodes[order[k]];
        height[order[k]] = 1 + (height[v->a] > height[v->b] ? height[v->a] : height[v->b]);
        wanted[order[k]] = true;
    }
    for (int k = 0; k < milestone_count + count; k++) {
        node goal = k < milestone_count ? milestones[k] : outputs[k - milestone_count];
        goal = g->nodes[goal].op == OP_NEG && !wanted[goal] ? g->nodes[goal].a : goal;
        made = depth_first(g, goal, height, wanted, order, made, stack);
    }
    return order;
}

static program *order_by_milestones(arena *a, const graph *g, const node *outputs, int count,
                                    const node *milestones, int milestone_count) {
    int reached;
    const node *order =
        schedule_by_milestones(a, g, outputs, count, milestones, milestone_count, &reached);
    return program_build_in_order(a, g, outputs, count, order, reached);
}

program *schedule(arena *a, const graph *g, const node *outputs, int count, const node *milestones,
                  int milestone_count) {
    arena *scratch = arena_child(a);
    const program *orders[] = {
        order_by_milestones(scratch, g, outputs, count, milestones, milestone_count),
        program_build(scratch, g, outputs, count)};
    const program *best = NULL;
    long least = 0;
    for (int k = 0; k < 4; k++) {
        const program *p = k < 2 ? free_registers_early(scratch, orders[k]) : orders[k - 2];
        long cost = (long)schedule_spills(scratch, p, REGISTERS) + p->slot_count;
        if (!best || cost < least)
            best = p, least = cost;
    }
    program *result = COPY(a, best, 1);
    result->code = COPY(a, best->code, best->count);
    result->constants = COPY(a, best->constants, best->constant_count);
    arena_free(scratch);
    return result;
}
