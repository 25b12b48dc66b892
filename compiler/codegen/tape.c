/* Rewrites a program as a tape. An instruction's level is its depth in the graph. */
#include "compiler/codegen/tape.h"

enum { CELL_ZERO, CELL_ONE };

static tape_entry entry_of(const instruction *i, const int *cell) {
    int a = cell[i->operand[0]], b = cell[i->operand[1]], c = cell[i->operand[2]];
    switch (i->op) {
    case OP_ADD: return (tape_entry){b, CELL_ONE, a, 1, i->op};
    case OP_SUB: return (tape_entry){b, CELL_ONE, a, -1, i->op};
    case OP_NEG: return (tape_entry){a, CELL_ONE, CELL_ZERO, -1, i->op};
    case OP_MUL:
    case OP_ADD_PRODUCT: return (tape_entry){a, b, c, 1, i->op};
    case OP_SUB_PRODUCT: return (tape_entry){a, b, c, -1, i->op};
    default: return (tape_entry){a, b, c, 0, i->op};
    }
}

/* Each instruction's longest chain back to an unknown, or 0 if none reaches it. */
static int *find_levels(arena *a, const program *p) {
    int *level = NEW(a, int, p->count + 1) + 1;
    for (int k = 0; k < p->count; k++) {
        const instruction *i = &p->code[k];
        level[k] = i->op == OP_INPUT && i->bank == BANK_UNKNOWN;
        for (int j = 0; j < 3; j++)
            if (level[i->operand[j]] && level[i->operand[j]] >= level[k])
                level[k] = level[i->operand[j]] + 1;
    }
    return level;
}

/* Moves the instructions that the first `rows` outputs do not need to levels after all the others,
 * and those that only optional outputs need to later ones still. */
static void postpone(arena *a, int *level, const program *p, int rows) {
    int *urgency = NEW(a, int, p->count + 1) + 1;
    for (int k = p->count - 1; k >= 0; k--) {
        const instruction *i = &p->code[k];
        if (i->op == OP_OUTPUT)
            urgency[k] = i->index < rows ? 2 : i->index >= 2 * rows;
        for (int j = 0; j < 3; j++)
            if (urgency[i->operand[j]] < urgency[k])
                urgency[i->operand[j]] = urgency[k];
        level[k] += level[k] ? (2 - urgency[k]) * p->count : 0;
    }
}

static bool computes(const instruction *i) {
    return i->op != OP_CONSTANT && i->op != OP_INPUT && i->op != OP_OUTPUT;
}

/* Entries go level by level, so that neighbours do not wait for each other. */
tape *tape_create(arena *a, const program *p, int unknowns, int parameters, int rows) {
    arena *scratch = arena_child(a);
    tape *t = NEW(a, tape, 1);
    t->first_unknown = CELL_ONE + 1;
    t->first_parameter = t->first_unknown + unknowns;
    t->first_constant = t->first_parameter + parameters;
    t->first_result = t->first_constant + p->constant_count;
    int *level = find_levels(scratch, p);
    postpone(scratch, level, p, rows);
    int *next = NEW(scratch, int, 3 * p->count + 2), *cell = NEW(scratch, int, p->count + 1) + 1;
    for (int k = 0; k < p->count; k++)
        next[level[k] + 1] += computes(&p->code[k]);
    t->fixed_count = next[1];
    for (int k = 0; k <= 3 * p->count; k++)
        next[k + 1] += next[k];
    t->value_count = next[p->count + 1];
    t->required_count = next[2 * p->count + 1];
    t->count = next[3 * p->count + 1];
    t->entries = NEW(a, tape_entry, t->count);
    t->outputs = NEW(a, int, p->output_count);
    for (int k = 0; k < p->count; k++) {
        const instruction *i = &p->code[k];
        if (computes(i)) {
            t->entries[next[level[k]]] = entry_of(i, cell);
            cell[k] = t->first_result + next[level[k]]++;
        } else if (i->op == OP_OUTPUT) {
            t->outputs[i->index] = cell[i->operand[0]];
        } else {
            int inputs = i->bank == BANK_UNKNOWN ? t->first_unknown : t->first_parameter;
            cell[k] = (i->op == OP_CONSTANT ? t->first_constant : inputs) + i->index;
        }
    }
    arena_free(scratch);
    return t;
}
