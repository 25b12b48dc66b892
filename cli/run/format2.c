/* Release 0.1.0 knew a job by a 64-bit hash of its own, chained over the variables of its options,
 * the blocks of its input files, its printed system and its version. This file rebuilds that chain
 * from the command line, so it describes 0.1.0 and must not follow any later change of an option.
 *
 * The system is the one thing taken from this release: tests/e2e/test_releases.py holds the shipped
 * problems, and the way that systems are printed, to 0.1.0's text. */
#include "cli/run/format2.h"

#include <math.h>
#include <stdlib.h>

enum { INPUT_BLOCK = 256 << 10 };

static uint64_t chain;

static uint64_t mix(uint64_t state, uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15u;
    return state ^ state >> 29;
}

static uint64_t hash(uint64_t seed, const char *bytes, size_t length) {
    uint64_t state = mix(seed + 1, length), word;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        state = mix(state, word);
    }
    word = 0;
    if (length)
        memcpy(&word, bytes, length);
    return mix(mix(state, word), 0);
}

uint64_t format2_checksum(const void *bytes, size_t length) {
    return hash(0, bytes, length);
}

static void add(const void *bytes, size_t length) {
    chain = hash(chain, bytes, length);
}

static void add_text(const char *text) {
    add(text, text ? strlen(text) : 0);
}

/* ---- Options ---- */

typedef struct format2_option {
    const char *name;
    /* The type of its variable. A path's and a region's is hashed as empty text. */
    enum { AS_LIST, AS_PATH, AS_REGION, AS_BOOL, AS_INT32, AS_UINT64, AS_DOUBLE } type;
    double unset;        /* its value when it is not given */
    const char *choices; /* whose index is its value */
    char *typed;
} format2_option;

static format2_option options[] = {
    {"set", .type = AS_LIST},
    {"grid", .type = AS_LIST},
    {"given", .type = AS_LIST},
    {"disable", .type = AS_LIST},
    {"params", .type = AS_PATH},
    {"constraints", .type = AS_PATH},
    {"start", .type = AS_PATH},
    {"ground-in", .type = AS_REGION},
    {"ground-out", .type = AS_REGION},
    {"moving-in", .type = AS_REGION},
    {"moving-out", .type = AS_REGION},
    {"joint-in", .type = AS_REGION},
    {"joint-out", .type = AS_REGION},
    {"envelope", .type = AS_REGION},
    {"avoid", .type = AS_REGION},
    {"real", .type = AS_BOOL},
    {"counts", .type = AS_BOOL},
    {"refine", .type = AS_BOOL},
    {"full-turn", .type = AS_BOOL},
    {"as-written", .type = AS_BOOL},
    {"digits", .type = AS_INT32},
    {"top", .type = AS_INT32},
    {"steps", .type = AS_INT32},
    {"corrections", AS_INT32, .unset = -1},
    {"rounds", .type = AS_INT32},
    {"format", AS_INT32, .unset = -1, .choices = "csv|npy|bertini|phc"},
    {"list", AS_INT32, .choices = "best|effective|physical"},
    {"rank", AS_INT32, .choices = "transmission|error|footprint|link-ratio|sensitivity"},
    {"device", AS_INT32, .choices = "auto|gpu|cpu"},
    {"method", AS_INT32, .choices = "auto|total-degree|multihomogeneous|monodromy"},
    {"decimal", AS_INT32, .choices = "auto|point|comma"},
    {"tasks", .type = AS_UINT64},
    {"seed", .type = AS_UINT64},
    {"expect", .type = AS_UINT64},
    {"distinct", AS_DOUBLE, .unset = -1},
    {"machining-tolerance", .type = AS_DOUBLE},
    {"min-transmission", AS_DOUBLE, .unset = NAN},
    {"min-link", AS_DOUBLE, .unset = NAN},
    {"max-link", AS_DOUBLE, .unset = NAN},
    {"max-link-ratio", AS_DOUBLE, .unset = NAN},
};

/* Each command's name, and then its options in the order in which they were hashed. */
static const char *const commands[][2] = {
    {"solve", "set params grid format real counts digits device seed steps corrections rounds "
              "start as-written disable method expect decimal"},
    {"synth", "tasks refine given list top rank distinct machining-tolerance format "
              "min-transmission ground-in ground-out moving-in moving-out joint-in joint-out "
              "envelope avoid min-link max-link max-link-ratio full-turn constraints device seed "
              "steps corrections rounds start as-written disable method expect decimal"},
    {"start", "method expect device seed as-written disable"},
};

static format2_option *find_option(const char *name, size_t length) {
    for (size_t i = 0; i < LENGTH(options); i++)
        if (strncmp(options[i].name, name, length) == 0 && !options[i].name[length])
            return &options[i];
    return NULL;
}

void format2_add_option(const char *name, const char *value) {
    format2_option *o = find_option(name, strlen(name));
    /* An option that 0.1.0 lacks spoils the hash, as it should. */
    if (!o || o->type == AS_REGION) {
        add_text(name);
        add_text(value);
    } else if (o->type != AS_PATH) {
        char *earlier = o->typed;
        const bool joins = earlier && o->type == AS_LIST;
        o->typed = format_text("%s%s%s", joins ? earlier : "", joins ? "," : "", value);
        release(earlier);
    }
}

static long double whole_value(const format2_option *o) {
    if (!o->typed || !o->choices)
        return o->typed ? strtold(o->typed, NULL) : o->unset;
    const size_t length = strlen(o->typed);
    int index = 0;
    for (const char *at = o->choices; *at; index++) {
        const size_t own = strcspn(at, "|");
        if (own == length && strncmp(at, o->typed, length) == 0)
            break;
        at += own + (at[own] == '|');
    }
    return index;
}

static void add_variable(const format2_option *o) {
    switch (o->type) {
    case AS_BOOL: add(&(uint8_t){o->typed != NULL}, 1); break;
    case AS_INT32: add(&(int32_t){(int32_t)whole_value(o)}, 4); break;
    case AS_UINT64: add(&(uint64_t){(uint64_t)whole_value(o)}, 8); break;
    case AS_DOUBLE: add(&(double){o->typed ? strtod(o->typed, NULL) : o->unset}, 8); break;
    default: add_text(o->typed);
    }
}

void format2_add_command(const char *name) {
    add_text(name);
    for (size_t i = 0; i < LENGTH(commands); i++)
        for (const char *at = commands[i][1]; strcmp(name, commands[i][0]) == 0 && *at;) {
            const size_t length = strcspn(at, " ");
            add_variable(find_option(at, length));
            at += length + (at[length] == ' ');
        }
}

/* ---- Files ---- */

static struct {
    char block[INPUT_BLOCK];
    size_t filled;
    bool past_first_block, is_npy;
} input;

void format2_add_input(const void *bytes, size_t length) {
    for (const char *next = bytes, *end = next + length; next < end;) {
        const size_t room = INPUT_BLOCK - input.filled, left = end - next;
        const size_t taken = left < room ? left : room;
        memcpy(input.block + input.filled, next, taken);
        next += taken;
        input.filled = (input.filled + taken) % INPUT_BLOCK;
        if (input.filled)
            continue;
        add(input.block, INPUT_BLOCK);
        input.is_npy |= !input.past_first_block && memcmp(input.block, "\x93NUMPY", 6) == 0;
        input.past_first_block = true;
    }
}

/* Text was read until a block came short, even if empty. An array was read only to its last row. */
void format2_end_input(void) {
    if (input.filled || !input.is_npy)
        add(input.block, input.filled);
    input.filled = 0;
    input.past_first_block = input.is_npy = false;
}

/* ---- The system ---- */

/* An imported system is now printed so as to keep whether its numbers were rounded. 0.1.0 wrote no
 * closing note of that. */
static void drop_rounding_note(char *poly) {
    char *note = strstr(poly, "\n# The numbers above come from rounded ones.");
    const char *end = note ? strstr(note, ";\n") : NULL;
    if (end)
        memmove(note, end + 2, strlen(end + 2) + 1);
}

/* Nor did it write a long exact number as a sum, such as (123456789000000 + 123456). */
static void join_split_numbers(char *poly) {
    enum { LEAST_LENGTH = 15 };
    static const char digits[] = "0123456789.";
    for (char *open = strchr(poly, '('); open; open = strchr(open + 1, '(')) {
        const size_t length = strspn(open + 1, digits);
        char *plus = open + 1 + length;
        if (length < LEAST_LENGTH || plus[-1] != '0' || strncmp(plus, " + ", 3) != 0)
            continue;
        const char *rest = plus + 3, *close = rest + strspn(rest, digits);
        if (*close != ')' || (size_t)(close - rest) > length)
            continue;
        for (char *to = plus - (close - rest); rest < close; rest++, to++)
            if (*rest != '0')
                *to = *rest;
        memmove(open, open + 1, length);
        memmove(open + length, close + 1, strlen(close + 1) + 1);
    }
}

void format2_add_system(const lockstep_system *system, const char *poly) {
    char *as_then = format_text("%s", poly);
    drop_rounding_note(as_then);
    join_split_numbers(as_then);
    add_text(as_then);
    release(as_then);
    add_text("0.1.0");
    const lockstep_complex *instance = lockstep_system_instance(system);
    if (instance)
        add(instance, lockstep_system_count(system, LOCKSTEP_PARAMETERS) * sizeof *instance);
}

uint64_t format2_fingerprint(void) {
    return chain;
}
