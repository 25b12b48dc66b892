/* The data in a generated solver: its start roots, and how roots are put together from paths. */
#include "runtime/ahead/generate.h"
#include "runtime/solve/local.h"

#include <math.h>
#include <string.h>

/* The paths that repay starting another worker. */
enum { GPU_LEAST_PATHS = 1 << 17, CPU_LEAST_PATHS = 1 << 8 };
/* The paths of a usual chunk. Longer ones spend less of their time on their last few paths, and
 * shorter ones need less memory and are shared out more evenly. */
enum { GPU_USUAL_PATHS = 1 << 19, CPU_USUAL_PATHS = 1 << 12 };
/* The real operations of a usual chunk on a GPU, at least, so that cheap paths get longer chunks.
 */
static const double GPU_CHUNK_WORK = 1e12;
/* The memory of one worker, at most. A GPU's three then take as much as a job of the library. */
static const double WORKER_BYTES = 8e8;

static tracker tracker_of(const generated_solver *g, int part) {
    const homotopy *h = g->programs->programs[part].homotopy;
    return (tracker){
        .unknowns = h->unknowns, .parameters = h->parameters, .coefficients = h->coefficient_count};
}

void tables_print_sizes(text *t, const generated_solver *g, bool cuda) {
    const layout *l = g->programs->layout;
    double each = (double)sizeof(complex_double) *
                  (l->family->parameters + (l->family->unknowns + 1.0) * l->candidate_count);
    for (int part = 0; part < l->part_count; part++) {
        const tracker sizes = tracker_of(g, part);
        each += (double)workspace_instance_bytes(&sizes, l->parts[part].start.count);
    }
    const double most = fmax(1, floor(WORKER_BYTES / each));
    const double usual =
        cuda ? fmax(GPU_CHUNK_WORK / job_work(g->programs, 1), (double)GPU_USUAL_PATHS / l->paths)
             : (double)CPU_USUAL_PATHS / l->paths;
    text_print(t,
               "/* A part is a system that is tracked, and each block of unknowns is a copy of a "
               "part. */\nenum { PARTS = %d, BLOCK_COUNT = %d };\n\n/* Instances in a chunk. */\n"
               "enum { LEAST_CHUNK = %d, USUAL_CHUNK = %.0f, MOST_CHUNK = %.0f };\n",
               l->part_count, l->block_count,
               (cuda ? GPU_LEAST_PATHS : CPU_LEAST_PATHS) / l->paths + 1, fmin(ceil(usual), most),
               most);
    text_print(t,
               "\n/* Whether the system is small enough for the kernels that differentiate and "
               "follow. */\n"
               "#define HAS_LOCAL_KERNELS %d\n",
               local_fits(l->family, cuda));
}

/* Escapes what is not plain ASCII, so that any name survives any compiler. */
static void print_string(text *t, const char *name) {
    text_print(t, "    \"");
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        text_print(t, *c < ' ' || *c > '~' || strchr("\"\\?", *c) ? "\\%03o" : "%c", *c);
    text_print(t, "\",\n");
}

static void print_names(text *t, const generated_solver *g) {
    const model *m = g->model;
    text_print(t, "const char *const %s_unknown_names[] = {\n", g->name);
    for (int i = 0; i < model_answer_count(m); i++)
        print_string(t, model_answer_name(m, i));
    text_print(t, "};\n\nconst char *const %s_parameter_names[] = {\n", g->name);
    for (int i = 0; i < m->parameter_count; i++)
        print_string(t, m->parameters[i].name);
    text_print(t, "};\n");
}

static void print_pairs(text *t, const char *name, const double complex *values, int rows,
                        int width) {
    text_print(t, "\nstatic const complex_double %s[] = {\n", name);
    for (int row = 0; row < rows; row++) {
        if (rows > 1)
            text_print(t, "    /* root %d */\n", row);
        for (int i = 0; i < width; i++, values++)
            text_print(t, "    {%a, %a},\n", creal(*values), cimag(*values));
    }
    text_print(t, "};\n");
}

static void print_reals(text *t, const char *name, const double *values, int count) {
    text_print(t, "static const double %s[] = {", name);
    for (int i = 0; i < count; i++)
        text_print(t, "%s%a,", i % 4 ? " " : "\n    ", values[i]);
    text_print(t, "\n};\n");
}

static void print_part(text *t, const generated_solver *g, int part) {
    const part_plan *r = &g->parts[part];
    const tracker sizes = tracker_of(g, part);
    text_print(t,
               "    {{%d, %d, %d, %s, /* unknowns, parameters, coefficients, symmetric */\n      {",
               sizes.unknowns, sizes.parameters, sizes.coefficients,
               g->programs->programs[part].symmetric ? "true" : "false");
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        const int k = g->stages[part][stage];
        text_print(t, "%s%s",
                   !stage      ? ""
                   : stage % 3 ? ", "
                               : ",\n       ",
                   k < 0 ? "NULL" : arena_format(t->arena, "&%s_kernel", g->kernels[k].name));
    }
    const path_policy *s = &r->policy;
    const family *f = g->programs->layout->family;
    text_print(t,
               "}, NULL},\n     {.steps = %d, .corrections = %d, .single = %s, .rounds = %d,\n"
               "      .precise = true, .guarded = %s, .doubts_divergence = true, .has_strays = %s, "
               ".mixed = %s},\n",
               s->steps, s->corrections, s->single ? "true" : "false",
               s->rounds < DEVICE_ROUNDS ? s->rounds : DEVICE_ROUNDS,
               f->exclusion_count || f->pole_count ? "true" : "false",
               s->has_strays ? "true" : "false", f->squared ? "true" : "false");
    text_print(t, "     %d, start_roots_%d, scales_%d},\n", r->start.count, part, part);
}

static void print_parts(text *t, const generated_solver *g) {
    const layout *l = g->programs->layout;
    print_pairs(t, "start_parameters", g->parts[0].start.parameters, 1, l->family->parameters);
    for (int part = 0; part < l->part_count; part++) {
        const part_plan *r = &g->parts[part];
        const int n = l->parts[part].family->unknowns;
        print_pairs(t, arena_format(t->arena, "start_roots_%d", part), r->start.roots,
                    r->start.count, n);
        text_print(t, "\n/* Errors are relative to |x| + scale. */\n");
        print_reals(t, arena_format(t->arena, "scales_%d", part), r->scales, n);
    }
    text_print(t, "\nstatic const struct {\n    tracker kernels;\n    path_policy plan;\n"
                  "    int paths;\n    const complex_double *roots;\n    const double *scales;\n"
                  "} parts[PARTS] = {\n");
    for (int part = 0; part < l->part_count; part++)
        print_part(t, g, part);
    text_print(t, "};\n");
}

static void print_layout(text *t, const generated_solver *g) {
    const layout *l = g->programs->layout;
    const int n = l->family->unknowns;
    unknown_place *places = NEW(t->arena, unknown_place, n);
    double *scales = NEW(t->arena, double, n);
    text_print(t, "\nstatic const int block_parts[BLOCK_COUNT] = {");
    for (int k = 0; k < l->block_count; k++) {
        const layout_block *block = &l->blocks[k];
        text_print(t, "%s%d", k ? ", " : "", block->part);
        for (int i = 0; i < l->parts[block->part].family->unknowns; i++) {
            places[block->unknowns[i]] = (unknown_place){(uint32_t)k, (uint32_t)i};
            scales[block->unknowns[i]] = g->parts[block->part].scales[i];
        }
    }
    text_print(t, "};\n\n/* For each unknown: its block, and its index there. */\n"
                  "static const unknown_place unknown_places[] = {");
    for (int i = 0; i < n; i++)
        text_print(t, "%s{%u, %u},", i % 8 ? " " : "\n    ", places[i].block, places[i].index);
    text_print(t, "\n};\n\n");
    text_print(t,
               "/* These count as failed paths in every instance. */\n"
               "enum { MISSING_START_ROOTS = %d };\n\n",
               l->missing);
    print_reals(t, "unknown_scales", scales, n);
    text_print(
        t,
        "\n/* An angle is tracked as its cosine and sine. The first has a whole turn here. */\n");
    print_reals(t, "unknown_turns", l->family->turns ? l->family->turns : NEW(t->arena, double, n),
                n);
    text_print(t,
               "\n/* For each slot: a path of each block, then which symmetric image to take. */\n"
               "static const int32_t slot_paths[][BLOCK_COUNT + 1] = {");
    const int32_t *next = l->candidates;
    for (int slot = 0; slot < l->candidate_count; slot++) {
        text_print(t, "%s", slot % 6 ? " " : "\n    ");
        for (int k = 0; k <= l->block_count; k++)
            text_print(t, "%s%d", k ? ", " : "{", *next++);
        text_print(t, "},");
    }
    text_print(t, "\n};\n\n/* For each slot: whether its start root is an excluded one. */\n"
                  "static const uint8_t slot_excluded[] = {");
    for (int slot = 0; slot < l->candidate_count; slot++)
        text_print(t, "%s%d,", slot % 32 ? " " : "\n    ", l->excluded[slot]);
    text_print(t, "\n};\n");
}

void tables_print(text *t, const generated_solver *g) {
    print_names(t, g);
    print_parts(t, g);
    print_layout(t, g);
}
