/* Builds Macaulay matrices by symbolic preprocessing, and eliminates in them. */
#include "compiler/count/macaulay.h"

const modular_polynomial *divisor_of(modular_ring *r, const divisor_set *divisors, monomial_id x) {
    uint64_t absent = ~r->records[x].mask;
    int i = 0;
    while (i < divisors->count && (divisors->entries[i].mask & absent ||
                                   !monomial_divides(r, divisors->entries[i].lead, x)))
        i++;
    meter_charge(r->meter, WORK_SCAN * i);
    return i < divisors->count ? &divisors->entries[i].polynomial : NULL;
}

/* ---- Filling. Meanwhile a monomial's mark is its column plus 1. ---- */

macaulay_matrix *macaulay_create(modular_ring *r) {
    meter_charge(r->meter, WORK_MATRIX);
    arena *a = arena_child(r->meter->arena);
    return COPY(a, (&(macaulay_matrix){.arena = a, .ring = r}), 1);
}

int32_t macaulay_column(macaulay_matrix *m, monomial_id x) {
    monomial_record *record = &m->ring->records[x];
    if (!record->mark) {
        *APPEND(m->arena, m->monomials, m->column_count) = x;
        record->mark = m->column_count;
    }
    return record->mark - 1;
}

static macaulay_row row_of(macaulay_matrix *m, monomial_id factor, const modular_polynomial *f) {
    modular_ring *r = m->ring;
    m->entry_count += f->count;
    meter_require(r->meter, m->entry_count <= MOST_MATRIX_ENTRIES);
    meter_charge(r->meter, r->lookup_work * (f->count + 2));
    int32_t *columns = NEW(m->arena, int32_t, f->count);
    for (int i = 0; i < f->count; i++)
        columns[i] = macaulay_column(m, monomial_product(r, factor, f->monomials[i]));
    return (macaulay_row){f->count, columns, f->coefficients};
}

void macaulay_add_row(macaulay_matrix *m, monomial_id factor, const modular_polynomial *f) {
    macaulay_row row = row_of(m, factor, f);
    *APPEND(m->arena, m->rows, m->row_count) = row;
}

void macaulay_add_pivot(macaulay_matrix *m, monomial_id lead, const modular_polynomial *f) {
    macaulay_row row = row_of(m, monomial_quotient(m->ring, lead, f->monomials[0]), f);
    *APPEND(m->arena, m->pivots, m->pivot_count) = row;
}

static void renumber(const macaulay_matrix *m, macaulay_row *rows, int count) {
    for (int i = 0; i < count; i++)
        for (int j = 0; j < rows[i].count; j++)
            rows[i].columns[j] = m->moved_to[rows[i].columns[j]];
}

void macaulay_close(macaulay_matrix *m, const divisor_set *divisors) {
    modular_ring *r = m->ring;
    int given = m->column_count;
    bool *has_pivot = NEW(m->arena, bool, given);
    for (int i = 0; i < m->pivot_count; i++)
        has_pivot[m->pivots[i].columns[0]] = true;
    for (int j = 0; j < m->column_count; j++) {
        const modular_polynomial *f =
            j < given && has_pivot[j] ? NULL : divisor_of(r, divisors, m->monomials[j]);
        if (f)
            macaulay_add_pivot(m, m->monomials[j], f);
    }
    monomials_sort(r, m->monomials, m->column_count);
    m->moved_to = NEW(m->arena, int32_t, m->column_count);
    for (int j = 0; j < m->column_count; j++) {
        monomial_record *record = &r->records[m->monomials[j]];
        m->moved_to[record->mark - 1] = j;
        record->mark = 0;
    }
    renumber(m, m->pivots, m->pivot_count);
    renumber(m, m->rows, m->row_count);
    m->pivot_at = NEW(m->arena, macaulay_row, m->column_count);
    for (int i = 0; i < m->pivot_count; i++)
        m->pivot_at[m->pivots[i].columns[0]] = m->pivots[i];
    m->sums = NEW(m->arena, residue_sum, m->column_count);
    m->kept_columns = NEW(m->arena, int32_t, m->column_count);
    m->kept_values = NEW(m->arena, residue, m->column_count);
}

/* ---- Eliminating ---- */

/* Adds a multiple of a row, from its entry `first` on, to the sums. */
static void scatter(macaulay_matrix *m, residue factor, macaulay_row row, int first) {
    residue_sum *sums = m->sums;
    uint64_t prime = m->ring->field.prime;
    for (int i = first; i < row.count; i++) {
        residue_sum *sum = &sums[row.columns[i]];
        *sum = field_fold(prime, *sum + (residue_sum)factor * row.coefficients[i]);
    }
    m->ring->meter->spent += WORK_PRODUCT + WORK_SCATTER * row.count;
}

/* Clears the sums from column `first` on, by pivots where there are any. The other entries are put
 * after the `kept` ones that there are already, and the number of all is returned. */
static int sweep(macaulay_matrix *m, int first, int kept) {
    const prime_field *k = &m->ring->field;
    for (int j = first; j < m->column_count; j++) {
        if (!m->sums[j])
            continue;
        residue value = field_reduce(k, m->sums[j]);
        m->sums[j] = 0;
        if (value && m->pivot_at[j].count) {
            scatter(m, field_neg(k, value), m->pivot_at[j], 1);
        } else if (value) {
            m->kept_columns[kept] = j;
            m->kept_values[kept++] = value;
        }
    }
    meter_charge(m->ring->meter, WORK_SCAN * (m->column_count - first) + WORK_PRODUCT * kept);
    return kept;
}

/* Reduces a random combination of rows, and makes what is left a pivot. False if nothing is. */
static bool find_pivot(macaulay_matrix *m, const macaulay_row *rows, int count) {
    modular_ring *r = m->ring;
    for (int i = 0; i < count; i++)
        scatter(m, field_random(&r->field, &r->random), rows[i], 0);
    int kept = sweep(m, 0, 0);
    if (!kept)
        return false;
    m->entry_count += (int64_t)kept * (1 + sizeof(residue) / sizeof(int32_t));
    meter_require(r->meter, m->entry_count <= MOST_MATRIX_ENTRIES);
    meter_charge(r->meter, WORK_POWER + WORK_PRODUCT * kept);
    residue scale = field_inverse(&r->field, m->kept_values[0]);
    residue *values = NEW(m->arena, residue, kept);
    for (int i = 0; i < kept; i++)
        values[i] = field_mul(&r->field, scale, m->kept_values[i]);
    m->pivot_at[m->kept_columns[0]] =
        (macaulay_row){kept, COPY(m->arena, m->kept_columns, kept), values};
    return true;
}

/* The reduced row takes the pivot's place, which shortens the reductions after it. */
static modular_polynomial reduce_pivot_at(macaulay_matrix *m, int column) {
    residue one = m->ring->field.one;
    scatter(m, one, m->pivot_at[column], 1);
    m->kept_columns[0] = column;
    m->kept_values[0] = one;
    modular_polynomial f = ring_polynomial(m->ring, sweep(m, column + 1, 1));
    for (int i = 0; i < f.count; i++) {
        f.monomials[i] = m->monomials[m->kept_columns[i]];
        f.coefficients[i] = m->kept_values[i];
    }
    m->pivot_at[column] =
        (macaulay_row){f.count, COPY(m->arena, m->kept_columns, f.count), f.coefficients};
    return f;
}

modular_polynomial macaulay_reduced_pivot(macaulay_matrix *m, int pivot) {
    return reduce_pivot_at(m, m->pivots[pivot].columns[0]);
}

/* Most rows reduce to zero. If a random combination of a block of rows does, then so does each of
 * them, except with a chance of 1/p. So blocks grow while they add nothing, and shrink while most
 * of their rows add something. */
modular_polynomial *macaulay_eliminate(macaulay_matrix *m, int *count) {
    bool *is_new = NEW(m->arena, bool, m->column_count);
    *count = 0;
    for (int done = 0, size = 1; done < m->row_count;) {
        int block = size < m->row_count - done ? size : m->row_count - done, rank = 0;
        for (; rank < block && find_pivot(m, m->rows + done, block); rank++)
            is_new[m->kept_columns[0]] = true;
        *count += rank;
        done += block;
        size = rank == 0 ? 2 * size : 2 * rank > block && size > 1 ? size / 2 : size;
    }
    modular_polynomial *found = NEW(m->arena, modular_polynomial, *count);
    for (int j = m->column_count - 1, i = *count; i; j--)
        if (is_new[j])
            found[--i] = reduce_pivot_at(m, j);
    return found;
}
