/* Every topology of the atlas has a layout whose generated programs agree with the linkage's own
 * loops and with differences, and the kernel compiles for a GPU. */
#include "compiler/codegen/evaluate.h"
#include "runtime/design/simulate.h"
#include "runtime/device/cuda.h"
#include "runtime/device/source.h"
#include "runtime/kernels/design/names.h"
#include "support/random.h"
#include "tests/support/harness.h"

#include <string.h>

enum { ROOM = 128, SIX_BAR_STRIDE = 5, EIGHT_BAR_STRIDE = 499 };

/* The driver's move is small, so that any linkage gets there. */
static const double INPUT = 1e-3, NUDGE = 1e-6;

static const contender *open_path_contenders(arena *a, int links, int sliders, int *count) {
    design_request *r = COPY(a, ((design_request[]){design_request_create()}), 1);
    r->task = design_task_of_pairs(a, "task", "x", "y", 3);
    r->task.values[2] = r->task.values[5] = 1;
    r->links = links;
    r->sliders = sliders;
    design_request_settle(a, r);
    return contenders_list(a, r, count);
}

/* The inputs of the programs, as compiler/linkage/fit_programs.h lays them out. */
typedef struct posed_linkage {
    arena *arena;
    const contender *contender;
    const kernel_spec *spec;
    int loops, coordinates, terms;
    double complex x[ROOM], coefficients[ROOM], out[ROOM];
    double selectors[ROOM];
} posed_linkage;

static void run(posed_linkage *p, int which) {
    const program *code = p->spec->model.programs[which];
    evaluate_double(code, p->out, p->x, p->coefficients, p->selectors,
                    NEW(p->arena, double complex, code->slot_count + 1));
}

static void shift(posed_linkage *p, int coordinate, double by) {
    p->x[coordinate] *= cexp(I * by);
    for (int s = 0; s < p->contender->structure.sliders; s++)
        p->x[p->coordinates + 1 + s] +=
            by * (p->contender->layout.travel_coordinates[s] == coordinate);
}

static posed_linkage pose(posed_linkage p, const double complex *z, double input) {
    const fit_layout *layout = &p.contender->layout;
    const int n = p.coordinates;
    for (int i = 0; i < (p.loops + 1) * (3 * p.loops + 1); i++) {
        const int row = i % (p.loops + 1), k = i / (p.loops + 1);
        const fit_pair pair = layout->pairs[k];
        const double complex own =
            z[pair.dimension] * (row < p.loops ? layout->loop_signs[row][k]
                                               : layout->link_signs[layout->output_link][k]);
        p.coefficients[row * p.terms + (pair.slider ? n + pair.slider : pair.first_term)] += own;
        p.coefficients[row * p.terms + pair.second_term] -= pair.slider ? 0 : own;
    }
    p.coefficients[p.loops * p.terms + layout->turn_terms[layout->output_link]] += z[layout->point];
    for (int s = 0; s < p.contender->structure.sliders; s++) {
        p.selectors[s * (2 * n + 1) + layout->turn_terms[layout->guide_links[s]]] = 1;
        p.selectors[s * (2 * n + 1) + n + 1 + layout->travel_coordinates[s]] = 1;
    }
    for (int c = 0; c <= n; c++)
        p.x[c] = 1;
    shift(&p, 0, input);
    for (int step = 0; step < 6; step++) {
        run(&p, PROGRAM_newton);
        for (int c = 1; c < n; c++) {
            shift(&p, c, creal(p.out[c - 1]));
            p.x[p.terms + c] = cimag(p.out[c - 1]);
        }
    }
    return p;
}

/* Of a program's output, as the driver moves and the dimensions go along `way`. */
static double complex difference(const posed_linkage *blank, const double complex *z,
                                 const double complex *way, double pace, int which, int output) {
    static const double stencil[] = {1, -8, 0, 8, -1}; /* of the fourth order */
    double complex slope = 0, moved[FIT_MOST_PLACES];
    for (int side = -2; side <= 2; side++) {
        for (int d = 0; d < blank->contender->dimensions; d++)
            moved[d] = z[d] + (way ? side * NUDGE * way[d] : 0);
        posed_linkage p = pose(*blank, moved, INPUT + side * NUDGE * pace);
        run(&p, which);
        slope += stencil[side + 2] * p.out[output] / (12 * NUDGE);
    }
    return slope;
}

static void assert_slope(double complex generated, double complex by_difference) {
    assert_near(generated, by_difference, 1e-5 * (1 + cabs(by_difference)));
}

static double least_sine(posed_linkage *p) {
    run(p, PROGRAM_sines);
    double least = 1;
    for (int g = 0; g < p->contender->structure.groups; g++)
        least = fmin(least, cabs(p->out[g]));
    return least;
}

/* The tracer of `analyze` has equations of its own. */
static void check_motion(posed_linkage *p, const double complex *z) {
    const contender *c = p->contender;
    found_design d = {.contender = c};
    for (int j = 0; j < c->dimensions; j++) {
        d.at.places[j] = z[c->layout.places[j]];
        d.at.directions[j] = contender_slides(c, j) ? z[j] : 0;
    }
    const driven_branch *b = design_trace(p->arena, &d);
    assert_non_null(b);
    const linkage_state state =
        branch_state(b, branch_seek(b, c->driver_slides ? INPUT : INPUT * 180 / M_PI));
    assert_near(least_sine(p), sin(branch_transmission(b, &state) * M_PI / 180), 1e-8);
    run(p, PROGRAM_point);
    assert_near(p->out[0], state.at.places[c->point], 1e-9);
}

static void check_programs(arena *a, const contender *c, random_state *random) {
    const kernel_spec spec = fit_spec(a, c, false);
    const int loops = c->mechanism->loop_count, n = 2 * loops + 1, last = c->structure.groups - 1;
    const posed_linkage blank = {a, c, &spec, loops, n, .terms = n + 1 + c->structure.sliders};
    double complex z[FIT_MOST_PLACES], way[FIT_MOST_PLACES], force = random_phase(random);
    posed_linkage p;
    do {
        for (int d = 0; d < c->dimensions; d++) {
            z[d] = contender_slides(c, d) ? random_phase(random) : random_complex(random);
            way[d] = random_phase(random);
        }
        p = pose(blank, z, 0);
    } while (least_sine(&p) < 0.3); /* differences mean little near a dead point */
    p = pose(blank, z, INPUT);
    check_motion(&p, z);
    assert_slope(p.out[1], difference(&blank, z, NULL, 1, PROGRAM_point, 0));

    /* The coefficients are linear in the dimensions, so those of `way` are their slopes. */
    posed_linkage along = p;
    memcpy(along.coefficients, pose(blank, way, NAN).coefficients, sizeof along.coefficients);
    p.x[p.terms + n] = force;
    run(&p, PROGRAM_reactions);
    assert_slope(p.out[0], creal(conj(force) * difference(&blank, z, NULL, 1, PROGRAM_point, 0)));
    double work = 0;
    for (int row = loops; row >= 0; row--) {
        memmove(along.coefficients + loops * p.terms, along.coefficients + row * p.terms,
                (size_t)p.terms * sizeof *along.coefficients);
        run(&along, PROGRAM_point);
        work += creal(conj(row < loops ? p.out[1 + row] : force) * along.out[0]);
    }
    assert_slope(work, creal(conj(force) * difference(&blank, z, way, 0, PROGRAM_point, 0)));

    p.x[p.terms + last] += I;
    run(&p, PROGRAM_slopes);
    assert_slope(p.out[0], difference(&blank, z, NULL, 1, PROGRAM_sines, last));
    work = 0;
    for (int i = 0; i < loops * p.terms; i++)
        work += creal(conj(p.out[1 + i]) * along.coefficients[i]);
    assert_slope(work, difference(&blank, z, way, 0, PROGRAM_sines, last));
}

ARENA_TEST(test_programs) {
    int count, all;
    const contender *c = open_path_contenders(a, ATLAS_MOST_LINKS, ATLAS_MOST_SLIDERS, &count);
    atlas_list(a, LOCKSTEP_TASK_PATH, ATLAS_MOST_LINKS, ATLAS_MOST_SLIDERS, &all);
    assert_int_equal(count, all);
    random_state random = random_stream(0, "programs");
    for (int i = 0; i < count; i += c[i].described.links == 4   ? 1
                                    : c[i].described.links == 6 ? SIX_BAR_STRIDE
                                                                : EIGHT_BAR_STRIDE) {
        arena *scratch = arena_child(a);
        check_programs(scratch, &c[i], &random);
        arena_free(scratch);
    }
}

/* Of the path generators with pins alone, these have two binary links that join the same two
 * links, and that neither drive nor carry the point. */
ARENA_TEST(test_relabellings) {
    int count;
    const contender *all = open_path_contenders(a, 6, 0, &count);
    for (const contender *c = all; c < all + count; c++) {
        const bool symmetric = strcmp(c->described.name, "OF-OAB-CF-AD-BE-CDEP") == 0 ||
                               strcmp(c->described.name, "OEF-OA-BE-CF-AD-BCDP") == 0 ||
                               strcmp(c->described.name, "OEF-OA-BE-CF-ADP-BCD") == 0 ||
                               strcmp(c->described.name, "OF-OA-BCF-ADEP-BD-CE") == 0;
        assert_int_equal(c->relabelling_count, symmetric);
    }
}

ARENA_TEST(test_the_kernel_compiles_for_a_gpu) {
    const char *why;
    const nvrtc *compiler = nvrtc_open(a, 0, 90, &why);
    if (!compiler)
        skip();
    int count;
    const contender *c = open_path_contenders(a, 4, 1, &count);
    const kernel_spec spec = fit_spec(a, &c[count - 1], true);
    const bytes code = nvrtc_compile(a, compiler, kernel_source(a, &spec, 1), 90, NULL);
    assert_memory_equal(code.data, "\177ELF", 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_programs),
                                       cmocka_unit_test(test_relabellings),
                                       cmocka_unit_test(test_the_kernel_compiles_for_a_gpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
