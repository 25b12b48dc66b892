#include "cli/commands/following.h"

#include "cli/input/assignments.h"
#include "cli/output/decimal.h"
#include "cli/output/file.h"
#include "cli/output/progress.h"

#include <inttypes.h>

/* Rows that are followed between two writes. */
enum { FOLLOWED_ROWS = 1 << 12 };

static bool numbering, jacobian;
static char *root_list, *unknown_list;
static const char *folds_path, *plot_path, *across_name;

const option_group following_options = {
    "Following roots",
    (const option[]){
        {"jacobian", NULL, "Add each root's derivatives by the parameters", .flag = &jacobian},
        {"follow", "NAME=VALUE,...",
         "Follow only the root near these unknowns, from the first instance through the rest",
         .list = &root_list},
        {"branches", NULL, "Add a column that numbers the roots by their branch along the sweep",
         .flag = &numbering},
        {"folds", "FILE.csv", "Write the places where branches meet and end",
         .output = &folds_path},
        {"plot", "FILE.svg", "Draw the real branches against a parameter", .output = &plot_path},
        {"plot-against", "NAME", "That parameter (default: the first that varies)",
         .text = &across_name},
        {"plot-unknowns", "NAME,...", "The unknowns to draw (default: all)", .list = &unknown_list},
        {0}}};

bool following_one_root(void) {
    return root_list;
}

static bool needs_branches(void) {
    return numbering || folds_path || plot_path;
}

bool following_needs_path(void) {
    return root_list || needs_branches();
}

bool following_has_jacobian(void) {
    return jacobian;
}

static int count_of(const following_state *f, lockstep_names list) {
    return lockstep_system_count(f->system, list);
}

static int find_name(const following_state *f, const char *flag, lockstep_names list,
                     const char *name) {
    const int index = lockstep_system_find(f->system, list, name);
    if (index < 0)
        refuse("--%s: there is no '%s'. The names that it can take are: %s", flag, name,
               join_names(f->system, list, NULL));
    return index;
}

static void choose_plot(following_state *f) {
    if ((across_name || unknown_list) && !plot_path)
        refuse("--plot-against and --plot-unknowns go with --plot FILE.svg");
    f->across = across_name ? find_name(f, "plot-against", LOCKSTEP_PARAMETERS, across_name) : -1;
    for (char *list = unknown_list, *name; (name = list_next(&list));) {
        f->unknowns = reallocate(f->unknowns, (f->unknown_count + 1) * sizeof *f->unknowns);
        f->unknowns[f->unknown_count++] = find_name(f, "plot-unknowns", LOCKSTEP_UNKNOWNS, name);
    }
}

void following_choose_columns(roots_style *style, int digits) {
    if (!jacobian && !following_needs_path())
        return;
    if (!lockstep_system_count(style->system, LOCKSTEP_PARAMETERS))
        refuse("the system has no parameters for a root to depend on");
    if (style->counts_only)
        refuse("--counts prints no roots to differentiate or follow");
    if ((jacobian || numbering) && style->format != FORMAT_CSV && style->format != FORMAT_NPY)
        refuse("--jacobian and --branches add columns, so --format must be csv or npy");
    if (root_list && (digits || style->certified))
        refuse("--follow goes with neither --digits nor --certify");
    style->numbered = numbering;
    style->differentiated = jacobian;
}

void following_begin(following_state *f, const session *s, const lockstep_batch *batch) {
    *f = (following_state){s->system, .batch = batch};
    choose_plot(f);
    if (!jacobian && !needs_branches())
        return;
    /* A solver that began to compile on the way would make the last digits depend on the chunks. */
    const lockstep_options options = {LOCKSTEP_DEVICE_CPU, s->threads,
                                      .disabled = LOCKSTEP_NO_COMPILER};
    lockstep_error error;
    require(lockstep_solver_create(&f->solver, f->system, &options, &error), &error);
    if (needs_branches())
        require(lockstep_branches_create(&f->branches, f->solver, plot_path, &error), &error);
}

static void *room_for(buffer *b, size_t count, size_t size) {
    return buffer_reserve(b, count * size);
}

static const lockstep_complex *read_rows(const following_state *f, buffer *to, uint64_t first,
                                         uint64_t count) {
    const size_t row = count_of(f, LOCKSTEP_PARAMETERS);
    if (f->batch->parameters)
        return f->batch->parameters + first * row;
    lockstep_complex *rows = room_for(to, count * row, sizeof *rows);
    f->batch->read(f->batch->context, first, count, rows);
    return rows;
}

roots_extras following_take(following_state *f, const lockstep_roots *roots) {
    roots_extras more = {0};
    if (!jacobian && !f->branches)
        return more;
    const lockstep_complex *rows = read_rows(f, &f->rows, roots->first, roots->count);
    const size_t slots = roots->count * roots->slots;
    lockstep_error error;
    if (f->branches) {
        uint32_t *numbers = room_for(&f->numbers, slots, sizeof *numbers);
        require(lockstep_branches_add(f->branches, rows, roots, numbers, &error), &error);
        more.branches = numbers;
    }
    if (jacobian) {
        const size_t each =
            (size_t)count_of(f, LOCKSTEP_UNKNOWNS) * count_of(f, LOCKSTEP_PARAMETERS);
        lockstep_complex *jacobians = room_for(&f->jacobians, slots * each, sizeof *jacobians);
        const lockstep_arrays arrays = {roots->count, .parameters = rows,
                                        .roots = (lockstep_root *)roots->roots,
                                        .values = (lockstep_complex *)roots->values};
        require(lockstep_differentiate(f->solver, &arrays, roots->slots, jacobians, &error),
                &error);
        more.jacobians = jacobians;
    }
    return more;
}

/* ---- One root ---- */

/* The unknown z, if this one is its partner z', and otherwise -1. */
static int partner_of(const following_state *f, int unknown) {
    const char *name = lockstep_system_name(f->system, LOCKSTEP_UNKNOWNS, unknown);
    const int length = (int)strlen(name) - 1;
    if (name[length] != '\'')
        return -1;
    char *stem = format_text("%.*s", length, name);
    const int partner = lockstep_system_find(f->system, LOCKSTEP_UNKNOWNS, stem);
    release(stem);
    return partner;
}

static lockstep_complex *read_root(const following_state *f) {
    const int count = count_of(f, LOCKSTEP_UNKNOWNS);
    lockstep_complex *root = allocate(count, sizeof *root);
    bool *missing = memset(allocate(count, sizeof *missing), true, count);
    for (char *list = root_list, *item, *value; (item = list_next(&list));) {
        const int i = assignment_split("follow", item, f->system, LOCKSTEP_UNKNOWNS, &value);
        if (!missing[i])
            refuse("--follow: %s is given twice", item);
        root[i] = assignment_value("follow", item, value);
        missing[i] = false;
    }
    for (int i = 0; i < count; i++) {
        const int partner = missing[i] ? partner_of(f, i) : -1;
        if (partner >= 0 && !missing[partner]) {
            root[i] = (lockstep_complex){root[partner].re, -root[partner].im};
            missing[i] = false;
        }
    }
    if (memchr(missing, true, count))
        refuse("--follow: there is no value for %s",
               join_names(f->system, LOCKSTEP_UNKNOWNS, missing));
    release(missing);
    return root;
}

static void append_named(buffer *to, const following_state *f, lockstep_names list, int index,
                         lockstep_complex z) {
    buffer_print(to, "%s%s=%.12g", to->length ? ", " : "",
                 lockstep_system_name(f->system, list, index), z.re);
    if (z.im != 0)
        buffer_print(to, "%+.12gi", z.im);
}

/* `first` is the instance of the path's first row. */
static void warn_of_stop(const following_state *f, const lockstep_following *j, uint64_t first) {
    const lockstep_stop *stop = j->stops;
    if (stop->ending == LOCKSTEP_ENDING_NO_ROOT)
        refuse("--follow: that is not close to one regular root of instance %" PRIu64
               ". Solve that instance, and give one of its roots",
               first + 1);
    const int row = count_of(f, LOCKSTEP_PARAMETERS);
    const lockstep_complex *from = j->paths + (stop->rows - 1) * row, *to = from + row;
    buffer place = {0};
    for (int k = 0; k < row; k++)
        if (from[k].re != to[k].re || from[k].im != to[k].im)
            append_named(&place, f, LOCKSTEP_PARAMETERS, k,
                         (lockstep_complex){from[k].re + stop->share * (to[k].re - from[k].re),
                                            from[k].im + stop->share * (to[k].im - from[k].im)});
    for (int i = 0; i < count_of(f, LOCKSTEP_UNKNOWNS); i++)
        append_named(&place, f, LOCKSTEP_UNKNOWNS, i, j->stop_values[i]);
    warning("after instance %" PRIu64 " the root %s, at %s", first + stop->rows,
            stop->ending == LOCKSTEP_ENDING_FOLD      ? "meets another at a fold"
            : stop->ending == LOCKSTEP_ENDING_ESCAPED ? "grows without bound"
                                                      : "cannot be followed further",
            place.data);
    release(place.data);
}

/* Delivers the rows from `skipped` on, of which those before `reached` have a root. */
static void deliver_rows(const following_state *f, const lockstep_following *j, uint64_t first,
                         uint64_t skipped, uint64_t reached, lockstep_counts *total) {
    const uint64_t count = j->rows - skipped, found = reached > skipped ? reached - skipped : 0;
    lockstep_outcome *outcomes = allocate(count, sizeof *outcomes);
    for (uint64_t k = 0; k < count; k++)
        outcomes[k] = (lockstep_outcome){k < found, j->roots[skipped + k].real, 0, k >= found};
    const lockstep_roots roots = {
        first + skipped,
        count,
        1,
        outcomes,
        j->roots + skipped,
        j->values + skipped * count_of(f, LOCKSTEP_UNKNOWNS),
        .counts = {count, found, .paths = !skipped, .failed = count - found, .roots = found}};
    if (!f->batch->deliver(f->batch->context, &roots))
        fail("cancelled");
    *total =
        (lockstep_counts){total->instances + count, total->roots + found, .paths = 1,
                          .failed = total->failed + count - found, .roots = total->roots + found};
    release(outcomes);
}

/* Each piece of the path begins with the last row of the one before. */
void following_run(following_state *f, session *s) {
    const size_t width = count_of(f, LOCKSTEP_UNKNOWNS);
    const uint64_t total = f->batch->count;
    lockstep_complex *root = read_root(f);
    lockstep_stop stop = {0};
    lockstep_following j = {1, .starts = root, .stops = &stop,
                            .stop_values = allocate(width, sizeof *root)};
    j.roots = allocate(FOLLOWED_ROWS + 1, sizeof *j.roots);
    j.values = allocate((FOLLOWED_ROWS + 1) * width, sizeof *j.values);
    buffer path = {0};
    lockstep_summary *all = &s->summary.work;
    for (uint64_t first = 0; !first || first + 1 < total; first += FOLLOWED_ROWS) {
        j.rows = total - first <= FOLLOWED_ROWS ? total - first : FOLLOWED_ROWS + 1;
        memset(j.roots, 0, j.rows * sizeof *j.roots);
        stop.rows = 0;
        if (stop.ending == LOCKSTEP_ENDING_ARRIVED) {
            j.paths = read_rows(f, &path, first, j.rows);
            lockstep_summary part;
            lockstep_error error;
            require(lockstep_follow(s->solver, &j, &part, &error), &error);
            part.counts = all->counts;
            part.compile_seconds += all->compile_seconds;
            part.solve_seconds += all->solve_seconds;
            *all = part;
            memcpy(root, j.stop_values, width * sizeof *root);
            if (stop.ending != LOCKSTEP_ENDING_ARRIVED)
                warn_of_stop(f, &j, first);
        }
        deliver_rows(f, &j, first, first > 0, stop.rows, &all->counts);
        progress_show("following", first + j.rows, total);
    }
    release(path.data);
    release(j.roots);
    release(j.values);
    release(j.stop_values);
    release(root);
}

/* ---- The folds and the plot ---- */

static void write_folds(const following_state *f, const lockstep_fold *folds, size_t count) {
    heading h = {.format = FORMAT_CSV};
    heading_add(&h, "instance", "<i8");
    heading_add(&h, "share", "<f8");
    heading_add(&h, "real", "|b1");
    const lockstep_names lists[] = {LOCKSTEP_PARAMETERS, LOCKSTEP_UNKNOWNS};
    for (size_t k = 0; k < LENGTH(lists); k++)
        for (int i = 0; i < count_of(f, lists[k]); i++)
            heading_add(&h, lockstep_system_name(f->system, lists[k], i), "<c16");
    buffer text = {0};
    heading_print(&h, &text, count);
    for (size_t k = 0; k < count; k++) {
        buffer_print(&text, "%" PRIu64 ",", folds[k].instance + 1);
        char *end = put_number(buffer_reserve(&text, LOCKSTEP_NUMBER_BYTES), folds[k].share);
        text.length = end - text.data;
        buffer_print(&text, ",%d", folds[k].real);
        append_numbers(&text, folds[k].parameters, count_of(f, LOCKSTEP_PARAMETERS));
        append_numbers(&text, folds[k].values, count_of(f, LOCKSTEP_UNKNOWNS));
        buffer_append(&text, "\n", 1);
    }
    output_whole(folds_path, text.data, text.length);
    release(text.data);
    release(h.columns.data);
}

void following_finish(following_state *f) {
    if (!f->branches)
        return;
    size_t count;
    uint64_t lost;
    const lockstep_fold *folds = lockstep_branches_folds(f->branches, &count, &lost);
    if (count && !root_list)
        note("The sweep passes %s fold%s.%s", group_digits(count).text, count == 1 ? "" : "s",
             folds_path ? "" : " --folds FILE.csv says where.");
    if (lost && !root_list)
        warning("%s root%s could not be followed to the next instance, so a branch may go on under "
                "a new number",
                group_digits(lost).text, lost == 1 ? "" : "s");
    if (folds_path)
        write_folds(f, folds, count);
    if (!plot_path)
        return;
    char *svg;
    lockstep_error error;
    require(
        lockstep_branches_plot(f->branches, f->across, f->unknowns, f->unknown_count, &svg, &error),
        &error);
    output_whole(plot_path, svg, strlen(svg));
    lockstep_free(svg);
}

void following_close(following_state *f) {
    lockstep_branches_free(f->branches);
    lockstep_solver_free(f->solver);
    release(f->unknowns);
    release(f->rows.data);
    release(f->numbers.data);
    release(f->jacobians.data);
}
