/* Lowers a Bertini 1 input file. Declarations count wherever they stand; assignments, in order. */
#include "compiler/front/bertini.h"
#include "support/random.h"

#include <errno.h>
#include <math.h>
#include <string.h>

typedef struct bertini_importer {
    lowering *lowering;
    bertini_settings settings;
    random_state random;
    int group_count;
    bool drawn; /* a random constant has been declared */
} bertini_importer;

static bool is(const syntax *declaration, const char *keyword) {
    return declaration->kind == SYNTAX_DECLARATION && strcmp(declaration->text, keyword) == 0;
}

/* ---- Declarations ---- */

/* Random constants have six decimals. That is generic enough, and short when it is printed. */
enum { RANDOM_DENOMINATOR = 1000000 };

static node random_constant(bertini_importer *b, const syntax *at, double complex value) {
    lowering *l = b->lowering;
    node re = graph_fraction(l->graph, lround((double)RANDOM_DENOMINATOR * creal(value)),
                             RANDOM_DENOMINATOR);
    node im = graph_fraction(l->graph, lround((double)RANDOM_DENOMINATOR * cimag(value)),
                             RANDOM_DENOMINATOR);
    return lower_checked(
        l, at, graph_add(l->graph, re, graph_mul(l->graph, im, graph_double(l->graph, I))));
}

/* Its magnitude is near 1, so that it neither vanishes nor dominates. */
static double random_real(bertini_importer *b) {
    double size = 0.5 + random_uniform(&b->random);
    return random_bits(&b->random) & 1 ? size : -size;
}

/* NODE_NONE for a name that is yet to be assigned. */
static node declared_value(bertini_importer *b, const syntax *s, const syntax *name) {
    lowering *l = b->lowering;
    if (is(s, "variable_group") || is(s, "hom_variable_group")) {
        node unknown = lower_add_unknown(l, name, name->text);
        l->model->unknowns[l->model->unknown_count - 1].group = b->group_count;
        return unknown;
    }
    if (is(s, "parameter"))
        return lower_add_parameter(l, name, name->text);
    if (is(s, "random") || is(s, "random_real")) {
        lower_spend(l, name, 8);
        return random_constant(b, name,
                               is(s, "random") ? random_complex(&b->random) : random_real(b));
    }
    return NODE_NONE;
}

static void declare(bertini_importer *b, const syntax *s) {
    lowering *l = b->lowering;
    if (is(s, "variable") || is(s, "pathvariable"))
        lower_fail(l, s,
                   "'%s' belongs to UserHomotopy, which is not supported; declare unknowns with "
                   "'variable_group'",
                   s->text);
    if (is(s, "definedSubfunction"))
        lower_fail(l, s,
                   "definedSubfunction is not supported; assign its expression to a name instead");
    SYNTAX_CHILDREN (name, s)
        lower_define(l, name, (indexed_name){.name = name->text},
                     quantity_of(declared_value(b, s, name)));
    b->group_count += is(s, "variable_group") || is(s, "hom_variable_group");
    if (!b->drawn && (is(s, "random") || is(s, "random_real"))) {
        lower_warn(l, s, "random constants are the same on every run; set RandomSeed for others");
        b->drawn = true;
    }
}

/* ---- Assignments ---- */

static void assign(lowering *l, const syntax *s) {
    const char *name = s->first->text;
    symbol *declared = lower_find(l, s, name);
    if (declared && declared->value.scalar != NODE_NONE) {
        bool input = l->graph->nodes[declared->value.scalar].op == OP_INPUT &&
                     strcmp(lower_input_name(l, declared->value.scalar), name) == 0;
        lower_fail(l, s,
                   input ? "'%s' is an unknown or a parameter, and cannot be assigned"
                         : "'%s' has a value already",
                   name);
    }
    quantity value = quantity_of(lower_scalar(l, s->last));
    if (!declared)
        declared = lower_define(l, s, (indexed_name){.name = name}, value);
    declared->value = value;
    declared->declared = s;
}

static void add_functions(lowering *l, const syntax *s) {
    SYNTAX_CHILDREN (name, s) {
        const symbol *function = lower_find(l, name, name->text);
        if (function->value.scalar == NODE_NONE)
            lower_fail(l, name, "the function '%s' is never assigned", name->text);
        lower_add_equation(l, function->declared, function->value.scalar);
    }
}

/* ---- Projective groups ---- */

/* Doubling the group's coordinates must multiply each function by a power of two. */
static void require_homogeneous(lowering *l, const syntax *s, int group, int function_count) {
    const model *m = l->model;
    lower_spend(l, s, l->graph->count);
    arena *scratch = arena_child(l->arena);
    graph *g = graph_create(scratch);
    node two = graph_integer(g, 2), *doubled = NEW(scratch, node, m->unknown_count);
    for (int i = 0; i < m->unknown_count; i++)
        doubled[i] = graph_mul(g, m->unknowns[i].group == group ? two : NODE_ONE,
                               graph_input(g, BANK_UNKNOWN, i));
    node *values = NEW(scratch, node, function_count), *images = NEW(scratch, node, function_count);
    for (int k = 0; k < function_count; k++)
        values[k] = m->equations[k].value;
    graph_import(g, images, l->graph, values, function_count,
                 (const node *const[BANK_COUNT]){doubled});
    for (int k = 0; k < function_count; k++) {
        fingerprint scaled = l->graph->nodes[values[k]].fingerprint;
        int degrees_left = l->node_info[values[k]].degree;
        lower_spend(l, s, degrees_left / 32);
        for (; !fingerprint_equal(scaled, g->nodes[images[k]].fingerprint);
             scaled = fingerprint_add(scaled, scaled))
            if (degrees_left-- == 0)
                lower_fail(
                    l, s,
                    "the function at %s is not homogeneous in this group; use 'variable_group'",
                    m->equations[k].place);
    }
    arena_free(scratch);
}

/* One more equation picks a point on each line. It is real, so that real points stay real. */
static void add_chart(bertini_importer *b, const syntax *s, int function_count) {
    lowering *l = b->lowering;
    node height = NODE_ZERO;
    int group = 0;
    SYNTAX_CHILDREN (name, s) {
        node x = lower_find(l, name, name->text)->value.scalar;
        node weight = random_constant(b, name, random_real(b));
        model_unknown *unknown = &l->model->unknowns[l->graph->nodes[x].index];
        unknown->chart = creal(l->node_info[weight].value);
        group = unknown->group;
        height = lower_apply(l, s, OP_ADD, height, lower_apply(l, s, OP_MUL, weight, x));
    }
    require_homogeneous(l, s, group, function_count);
    lower_add_equation(l, s, lower_apply(l, s, OP_SUB, height, NODE_ONE));
    lower_warn(l, s, "these coordinates are projective, so only their ratios have meaning");
}

/* ---- Parameter homotopies ---- */

static void draw_instance(bertini_importer *b) {
    model *m = b->lowering->model;
    m->instance = NEW(lower_kept(b->lowering), double complex, m->parameter_count);
    for (int i = 0; i < m->parameter_count; i++)
        m->instance[i] = random_complex(&b->random);
    lower_warn(b->lowering, b->settings.stage,
               "with ParameterHomotopy: 1, the parameters are random complex numbers unless you "
               "give values");
}

static source *side_file(bertini_importer *b, const char *name, const char *otherwise) {
    lowering *l = b->lowering;
    source *file = source_beside(l->source, name);
    if (!file && errno != ENOENT)
        lower_fail(l, b->settings.stage, "cannot read '%s': %s", name, strerror(errno));
    if (!file)
        lower_warn(l, b->settings.stage, "there is no '%s' beside this file, so %s", name,
                   otherwise);
    return file;
}

static void read_side_files(bertini_importer *b) {
    lowering *l = b->lowering;
    source *target = side_file(b, "final_parameters", "the parameters need values");
    if (target)
        l->model->instance = bertini_read_parameters(lower_kept(l), l->model, target);
    source *start = side_file(b, "start", "start roots are found afresh");
    if (start)
        l->model->start = bertini_read_start(lower_kept(l), l->model, start);
}

void lower_bertini(lowering *l, const syntax *file) {
    model *m = l->model;
    bertini_importer b = {.lowering = l, .settings = bertini_read_settings(l, file)};
    b.random = random_stream((uint64_t)b.settings.seed, "bertini");
    SYNTAX_CHILDREN (s, file)
        if (s->kind == SYNTAX_DECLARATION)
            declare(&b, s);
    SYNTAX_CHILDREN (s, file)
        if (s->kind == SYNTAX_EQUALS)
            assign(l, s);
    SYNTAX_CHILDREN (s, file)
        if (is(s, "function"))
            add_functions(l, s);
    int function_count = m->equation_count;
    SYNTAX_CHILDREN (s, file)
        if (is(s, "hom_variable_group"))
            add_chart(&b, s, function_count);
    /* A single group says nothing about the start system, so it counts as no grouping. */
    for (int i = 0; b.group_count == 1 && i < m->unknown_count; i++)
        m->unknowns[i].group = -1;
    lower_finish(l, file);
    if (m->parameter_count && b.settings.parameter_homotopy == 1)
        draw_instance(&b);
    if (m->parameter_count && b.settings.parameter_homotopy == 2)
        read_side_files(&b);
}
