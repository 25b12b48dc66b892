/* The roots table, the counts table, and the solution lists of Bertini and PHCpack. */
#include "cli/output/roots.h"

#include "cli/output/decimal.h"
#include "cli/output/proofs.h"

typedef struct roots_delivery {
    const roots_style *style;
    const lockstep_roots *roots;
    roots_extras more;
    size_t unknowns, derivatives; /* of a root */
} roots_delivery;

/* The start of a row of the .npy table. */
typedef struct npy_root {
    int64_t instance;
    char kind[11];
    uint8_t real;
    int32_t multiplicity;
    double residual;
} npy_root;

static void add_derivatives(heading *h, const lockstep_system *system) {
    for (int i = 0; i < lockstep_system_count(system, LOCKSTEP_UNKNOWNS); i++)
        for (int k = 0; k < lockstep_system_count(system, LOCKSTEP_PARAMETERS); k++) {
            char *name = format_text("d%s/d%s", lockstep_system_name(system, LOCKSTEP_UNKNOWNS, i),
                                     lockstep_system_name(system, LOCKSTEP_PARAMETERS, k));
            heading_add(h, name, "<c16");
            release(name);
        }
}

heading roots_heading(const roots_style *style) {
    heading h = {.format = style->format};
    heading_add(&h, "instance", "<i8");
    if (style->counts_only) {
        static const char *const names[] = {"roots", "real", "diverged", "failed", "certified"};
        for (size_t i = 0; i < LENGTH(names) - !style->certified; i++)
            heading_add(&h, names[i], "<u4");
        if (style->counts_left_out)
            heading_add(&h, "left_out", "<u4");
        return h;
    }
    heading_add(&h, "kind", "|S11");
    if (style->format == FORMAT_NPY) /* in this order every field is aligned */
        heading_add(&h, "real", "|b1");
    heading_add(&h, "multiplicity", "<i4");
    if (style->format != FORMAT_NPY)
        heading_add(&h, "real", "|b1");
    heading_add(&h, "residual", "<f8");
    if (style->certified)
        heading_add_flag(&h, "certified");
    if (style->numbered)
        heading_add(&h, "branch", "<i8");
    for (int i = 0; i < lockstep_system_count(style->system, LOCKSTEP_UNKNOWNS); i++)
        heading_add(&h, lockstep_system_name(style->system, LOCKSTEP_UNKNOWNS, i), "<c16");
    if (style->differentiated)
        add_derivatives(&h, style->system);
    return h;
}

static void append_counts(const roots_delivery *d, buffer *to, size_t instance) {
    const lockstep_outcome *o = &d->roots->outcomes[instance];
    uint64_t number = d->roots->first + instance + 1;
    uint32_t counts[] = {o->roots, o->real_roots, o->diverged, o->failed, 0, 0};
    const size_t columns = LENGTH(counts) - !d->style->certified - !d->style->counts_left_out,
                 slots = d->roots->slots;
    for (size_t slot = 0; d->style->certified && slot < slots; slot++)
        counts[LENGTH(counts) - 2] += is_certified(d->more.certificates[instance * slots + slot]);
    for (size_t slot = 0; d->style->counts_left_out && slot < slots; slot++) {
        const int why = d->roots->roots[instance * slots + slot].reserved[0];
        counts[columns - 1] +=
            why == LOCKSTEP_OMITTED_NOT_REAL || why == LOCKSTEP_OMITTED_OUT_OF_BOUNDS;
    }
    char *end = buffer_reserve(to, 7 * LOCKSTEP_NUMBER_BYTES);
    if (d->style->format == FORMAT_NPY) {
        end = mempcpy(mempcpy(end, &number, sizeof number), counts, columns * sizeof *counts);
    } else {
        end = put_count(end, number);
        for (size_t i = 0; i < columns; i++) {
            *end++ = ',';
            end = put_count(end, counts[i]);
        }
        *end++ = '\n';
    }
    to->length = end - to->data;
}

static bool is_listed(const roots_delivery *d, size_t slot) {
    const lockstep_root *root = &d->roots->roots[slot];
    return root->kind != LOCKSTEP_NO_ROOT && (root->real || !d->style->real_only);
}

/* Parts count through a root's real and imaginary parts in turn. */
static void append_part(const roots_delivery *d, buffer *to, char before, size_t slot,
                        size_t part) {
    size_t index = 2 * d->unknowns * slot + part;
    if (d->roots->digits && d->roots->digits[index]) {
        buffer_print(to, "%c%s", before, d->roots->digits[index]);
        return;
    }
    const lockstep_complex *value = &d->roots->values[index / 2];
    char *end = buffer_reserve(to, LOCKSTEP_NUMBER_BYTES + 1);
    *end = before;
    to->length = put_number(end + 1, part % 2 ? value->im : value->re) - to->data;
}

void append_numbers(buffer *to, const lockstep_complex *numbers, size_t count) {
    for (size_t k = 0; k < 2 * count; k++) {
        char *end = buffer_reserve(to, LOCKSTEP_NUMBER_BYTES + 1);
        *end = ',';
        to->length = put_number(end + 1, k % 2 ? numbers[k / 2].im : numbers[k / 2].re) - to->data;
    }
}

static void append_csv(const roots_delivery *d, buffer *to, uint64_t number, size_t slot) {
    const lockstep_root *root = &d->roots->roots[slot];
    char *end = put_count(buffer_reserve(to, 5 * LOCKSTEP_NUMBER_BYTES), number);
    *end++ = ',';
    end = stpcpy(end, lockstep_kind_name(root->kind));
    *end++ = ',';
    end = put_count(end, root->multiplicity);
    end = put_number(stpcpy(end, root->real ? ",1," : ",0,"), root->residual);
    if (d->style->certified)
        end = stpcpy(end, is_certified(d->more.certificates[slot]) ? ",1" : ",0");
    if (d->style->numbered)
        end = put_count(stpcpy(end, ","), d->more.branches[slot]);
    to->length = end - to->data;
    for (size_t part = 0; part < 2 * d->unknowns; part++)
        append_part(d, to, ',', slot, part);
    if (d->derivatives)
        append_numbers(to, d->more.jacobians + slot * d->derivatives, d->derivatives);
    buffer_append(to, "\n", 1);
}

static void append_record(const roots_delivery *d, buffer *to, uint64_t number, size_t slot) {
    const lockstep_root *root = &d->roots->roots[slot];
    npy_root record = {(int64_t)number, "regular", root->real != 0, root->multiplicity,
                       root->residual};
    if (root->kind != LOCKSTEP_REGULAR) {
        const char *kind = lockstep_kind_name(root->kind);
        memcpy(record.kind, kind, strnlen(kind, sizeof record.kind));
    }
    size_t bytes = d->unknowns * sizeof(lockstep_complex);
    char *end = buffer_reserve(to, sizeof record + FLAG_BYTES + sizeof(int64_t) + bytes);
    end = mempcpy(end, &record, sizeof record);
    if (d->style->certified)
        end =
            mempcpy(end, (char[FLAG_BYTES]){is_certified(d->more.certificates[slot])}, FLAG_BYTES);
    if (d->style->numbered)
        end = mempcpy(end, &(int64_t){d->more.branches[slot]}, sizeof(int64_t));
    end = mempcpy(end, &d->roots->values[slot * d->unknowns], bytes);
    to->length = end - to->data;
    if (d->derivatives)
        buffer_append(to, d->more.jacobians + slot * d->derivatives,
                      d->derivatives * sizeof(lockstep_complex));
}

static void append_bertini(const roots_delivery *d, buffer *to, size_t slot) {
    for (size_t part = 0; part < 2 * d->unknowns; part++)
        append_part(d, to, part % 2 ? ' ' : '\n', slot, part);
    buffer_append(to, "\n", 1);
}

/* phc misreads a long run of digits on either side of the point unless there is an exponent. */
static void append_phc_part(const roots_delivery *d, buffer *to, size_t slot, size_t part) {
    const lockstep_complex *value = &d->roots->values[slot * d->unknowns + part / 2];
    if (d->roots->digits)
        append_part(d, to, ' ', slot, part);
    else
        buffer_print(to, " % .16E", part % 2 ? value->im : value->re);
}

static void append_phc(const roots_delivery *d, buffer *to, size_t number, size_t slot) {
    const lockstep_root *root = &d->roots->roots[slot];
    buffer_print(to, "solution %zu :\nt :  1.0E+00  0.0E+00\nm : %d\nthe solution for t :\n",
                 number, root->multiplicity > 1 ? root->multiplicity : 1);
    for (size_t i = 0; i < d->unknowns; i++) {
        buffer_print(to,
                     " %s :", lockstep_system_name(d->style->system, LOCKSTEP_UNKNOWNS, (int)i));
        append_phc_part(d, to, slot, 2 * i);
        append_phc_part(d, to, slot, 2 * i + 1);
        buffer_append(to, "\n", 1);
    }
    /* The last Newton step and the condition number are not known here; phc reads 0 as absent. */
    buffer_print(to, "== err :  0.000E+00 = rco :  0.000E+00 = res : % .3E ==\n", root->residual);
}

static void open_list(const roots_delivery *d, buffer *to, size_t instance) {
    size_t count = 0, slots = d->roots->slots;
    for (size_t slot = instance * slots; slot < (instance + 1) * slots; slot++)
        count += is_listed(d, slot);
    if (d->roots->first + instance > 0)
        buffer_append(to, "\n", 1);
    if (d->style->format == FORMAT_BERTINI)
        buffer_print(to, "%zu\n", count);
    else
        buffer_print(to, "THE SOLUTIONS :\n%zu %zu\n%s\n", count, d->unknowns,
                     "===========================================================================");
}

static uint64_t append_instance(const roots_delivery *d, buffer *to, size_t instance) {
    table_format format = d->style->format;
    if (format == FORMAT_BERTINI || format == FORMAT_PHC)
        open_list(d, to, instance);
    uint64_t number = d->roots->first + instance + 1, rows = 0;
    for (size_t slot = instance * d->roots->slots, end = slot + d->roots->slots; slot < end;
         slot++) {
        if (!is_listed(d, slot))
            continue;
        rows++;
        switch (format) {
        case FORMAT_CSV: append_csv(d, to, number, slot); break;
        case FORMAT_NPY: append_record(d, to, number, slot); break;
        case FORMAT_BERTINI: append_bertini(d, to, slot); break;
        case FORMAT_PHC: append_phc(d, to, rows, slot); break;
        }
    }
    return rows;
}

static uint64_t format_instances(const void *context, buffer *to, size_t first, size_t end) {
    const roots_delivery *d = context;
    uint64_t rows = 0;
    for (size_t instance = first; instance < end; instance++) {
        if (d->style->counts_only)
            append_counts(d, to, instance);
        rows += d->style->counts_only ? 1 : append_instance(d, to, instance);
    }
    return rows;
}

uint64_t roots_write(const roots_style *style, const lockstep_roots *roots, roots_extras more,
                     void (*write)(const void *bytes, size_t length)) {
    roots_delivery d = {style, roots, more,
                        .unknowns = lockstep_system_count(style->system, LOCKSTEP_UNKNOWNS)};
    if (style->differentiated)
        d.derivatives = d.unknowns * lockstep_system_count(style->system, LOCKSTEP_PARAMETERS);
    size_t root_bytes = (d.unknowns + d.derivatives + 2) * (style->format == FORMAT_NPY ? 16 : 40);
    return blocks_write(
        &(block_job){.items = roots->count,
                     .item_bytes = style->counts_only ? 24 : roots->slots * root_bytes,
                     .threads = style->threads,
                     .context = &d,
                     .format = format_instances,
                     .write = write});
}
