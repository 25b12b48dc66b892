/* Lowers graph nodes to instructions, fusing each product into the sum that alone uses it. */
#include "compiler/codegen/program.h"

#include <float.h>
#include <mpfr.h>

typedef struct program_builder {
    arena *arena;
    const graph *graph;
    program *program;
    int *readers; /* by node */
    int *made;    /* by node: its instruction, from 1 */
} program_builder;

static double nearest_double(const mpq_t q) {
    MPFR_DECL_INIT(value, DBL_MANT_DIG);
    mpfr_set_q(value, q, MPFR_RNDN);
    return mpfr_get_d(value, MPFR_RNDN);
}

/* A complex reciprocal. Its division is slow, so it counts as several operations. */
enum { INVERSE_OPERATIONS = 10, INVERSE_FLOPS = 6 };

static void count_work(program *p, const instruction *i) {
    int complex_operands = 0;
    for (int k = 0; k < 2; k++)
        complex_operands += i->operand[k] >= 0 && !p->code[i->operand[k]].real;
    int terms = 1 << complex_operands, parts = i->real ? 1 : 2;
    bool fused = i->op == OP_ADD_PRODUCT || i->op == OP_SUB_PRODUCT;
    if (fused || i->op == OP_MUL) {
        p->products += complex_operands == 2;
        p->operations += terms;
        p->flops += 2 * terms - (fused ? 0 : parts);
    } else if (i->op == OP_INV) {
        p->operations += INVERSE_OPERATIONS;
        p->flops += INVERSE_FLOPS;
    } else if (i->op > OP_PI && i->op != OP_NEG && i->op != OP_OUTPUT) {
        p->operations += parts;
        p->flops += parts;
    }
}

int program_operations(const program *p, int first, int end) {
    program part = {.code = p->code};
    for (int k = first; k < end; k++)
        count_work(&part, &p->code[k]);
    return part.operations;
}

static int push(program_builder *l, instruction i) {
    *APPEND(l->arena, l->program->code, l->program->count) = i;
    count_work(l->program, &i);
    return l->program->count - 1;
}

/* Leaves are loaded just before their first use. */
static int operand(program_builder *l, node n) {
    if (n == NODE_NONE || l->made[n])
        return n == NODE_NONE ? -1 : l->made[n] - 1;
    const vertex *v = &l->graph->nodes[n];
    instruction leaf = {v->op, v->bank, v->real, v->index, {-1, -1, -1}, {0}};
    const rational *value = graph_rational(l->graph, n);
    if (value) {
        leaf.index = l->program->constant_count;
        *APPEND(l->arena, l->program->constants, l->program->constant_count) =
            (program_constant){value, nearest_double(value->re), nearest_double(value->im)};
    }
    l->made[n] = push(l, leaf) + 1;
    return l->made[n] - 1;
}

/* The operand of a sum that is a product used nowhere else, or NODE_NONE. */
static node fusable(const program_builder *l, const vertex *v) {
    if (v->op != OP_ADD && v->op != OP_SUB)
        return NODE_NONE;
    if (l->graph->nodes[v->b].op == OP_MUL && l->readers[v->b] == 1)
        return v->b;
    return l->graph->nodes[v->a].op == OP_MUL && l->readers[v->a] == 1 ? v->a : NODE_NONE;
}

static int lower(program_builder *l, node n) {
    const vertex *v = &l->graph->nodes[n];
    node product = fusable(l, v);
    const vertex *factors = product == NODE_NONE ? v : &l->graph->nodes[product];
    instruction i = {.op = v->op, .real = v->real, .operand = {-1, -1, -1}};
    i.operand[0] = operand(l, factors->a);
    i.operand[1] = operand(l, factors->b);
    if (product == NODE_NONE)
        return push(l, i);
    i.op = v->op == OP_ADD ? OP_ADD_PRODUCT : OP_SUB_PRODUCT;
    i.operand[2] = operand(l, product == v->b ? v->a : v->b);
    int fused = push(l, i);
    if (v->op == OP_ADD || product == v->b)
        return fused;
    return push(l, (instruction){.op = OP_NEG, .real = v->real, .operand = {fused, -1, -1}});
}

program *program_build(arena *a, const graph *g, const node *outputs, int count) {
    arena *scratch = arena_child(a);
    int reached;
    const node *list = graph_reach(scratch, g, outputs, count, &reached);
    program *p = program_build_in_order(a, g, outputs, count, list, reached);
    arena_free(scratch);
    return p;
}

program *program_build_in_order(arena *a, const graph *g, const node *outputs, int count,
                                const node *list, int reached) {
    arena *scratch = arena_child(a);
    program_builder l = {a, g, NEW(a, program, 1), NEW(scratch, int, g->count + 1) + 1,
                         NEW(scratch, int, g->count)};
    /* The outputs that each node is written to, as a chain counting from 1. */
    int *first_output = NEW(scratch, int, g->count), *next_output = NEW(scratch, int, count);
    for (int k = count - 1; k >= 0; k--) {
        l.readers[outputs[k]] += 2;
        next_output[k] = first_output[outputs[k]];
        first_output[outputs[k]] = k + 1;
    }
    for (int k = 0; k < reached; k++) {
        l.readers[g->nodes[list[k]].a]++;
        l.readers[g->nodes[list[k]].b]++;
    }
    bool *fused = NEW(scratch, bool, g->count + 1) + 1;
    for (int k = 0; k < reached; k++)
        fused[fusable(&l, &g->nodes[list[k]])] = true;
    for (int k = 0; k < reached; k++) {
        node n = list[k];
        if (g->nodes[n].op > OP_PI && !fused[n])
            l.made[n] = lower(&l, n) + 1;
        for (int out = first_output[n]; out; out = next_output[out - 1])
            push(&l, (instruction){
                         .op = OP_OUTPUT, .index = out - 1, .operand = {operand(&l, n), -1, -1}});
    }
    l.program->output_count = count;
    program_assign_slots(scratch, l.program);
    arena_free(scratch);
    return l.program;
}

program *program_moving_part(arena *a, const program *p, int first, int **fixed, int *count) {
    program_builder l = {a, .program = NEW(a, program, 1), .made = NEW(a, int, p->count)};
    bool *moves = NEW(a, bool, p->count + 1) + 1;
    *fixed = NULL;
    *count = 0;
    for (int k = 0; k < p->count; k++) {
        instruction i = p->code[k];
        moves[k] = i.op == OP_OUTPUT || (i.op == OP_INPUT && i.bank == BANK_UNKNOWN);
        for (int j = 0; j < 3; j++)
            moves[k] |= moves[i.operand[j]];
        for (int j = 0; moves[k] && j < 3; j++) {
            const int from = i.operand[j];
            if (from >= 0 && !l.made[from]) {
                l.made[from] = 1 + push(&l, (instruction){OP_INPUT,
                                                          BANK_PARAMETER,
                                                          p->code[from].real,
                                                          first + *count,
                                                          {-1, -1, -1},
                                                          {0}});
                *APPEND(a, *fixed, *count) = from;
            }
            i.operand[j] = from < 0 ? -1 : l.made[from] - 1;
        }
        l.made[k] = moves[k] ? push(&l, i) + 1 : 0;
    }
    l.program->output_count = p->output_count;
    program_assign_slots(a, l.program);
    return l.program;
}

void program_assign_slots(arena *a, program *p) {
    arena *scratch = arena_child(a);
    int *last_use = NEW(scratch, int, p->count + 1) + 1, *spare = NEW(scratch, int, p->count);
    int spare_count = 0;
    for (int k = 0; k < p->count; k++)
        for (int j = 0; j < 3; j++)
            last_use[p->code[k].operand[j]] = k;
    p->slot_count = 0;
    for (int k = 0; k < p->count; k++) {
        instruction *i = &p->code[k];
        /* The result never shares a slot with an operand, so interpreters may write it in parts. */
        if (i->op != OP_OUTPUT)
            i->slot[3] = spare_count ? spare[--spare_count] : p->slot_count++;
        for (int j = 0; j < 3; j++) {
            int from = i->operand[j];
            i->slot[j] = from < 0 ? 0 : p->code[from].slot[3];
            if (from >= 0 && last_use[from] == k) {
                spare[spare_count++] = i->slot[j];
                last_use[from] = -1;
            }
        }
    }
    arena_free(scratch);
}
