/* Solves a cell's binomial system, and finds the powers of t in its homotopy. */
#include "runtime/polyhedral/cell_paths.h"

#include "runtime/polyhedral/constants.h"
#include "support/lu.h"

/* The diagonal of the Hermite form of the lattice that the columns of `edges` span; `edges` is used
 * up. The vectors with each entry below its diagonal one represent each class of Z^n modulo that
 * lattice once. The lattice holds the volume times any integer vector, so Euclid's algorithm on the
 * columns can work modulo what is left of the volume, and no entry grows. */
static void hermite_diagonal(int64_t *diagonal, int64_t *edges, int n, int64_t volume) {
    for (int i = 0; i < n; i++) {
        for (int k = i * n; k < n * n; k++)
            edges[k] = (edges[k] % volume + volume) % volume;
        for (int j = i + 1; j < n; j++)
            while (edges[i * n + j]) {
                const int64_t quotient = edges[i * n + i] / edges[i * n + j];
                for (int64_t *row = edges + i * n; row < edges + n * n; row += n) {
                    const int64_t rest = (row[i] - quotient * row[j]) % volume;
                    row[i] = row[j];
                    row[j] = rest < 0 ? rest + volume : rest;
                }
            }
        diagonal[i] = volume;
        for (int64_t other = edges[i * n + i]; other;) {
            const int64_t rest = diagonal[i] % other;
            diagonal[i] = other;
            other = rest;
        }
        volume /= diagonal[i];
    }
}

/* The equations are y^(b - a) = -c_a / c_b. Every y has modulus 1, and their angles solve a linear
 * system whose right-hand side is known up to whole turns. */
static void binomial_root(arena *a, double complex *root, const sparse_system *system,
                          cell_path path) {
    const supports *s = &system->supports;
    const int n = s->unknowns, *pairs = path.cell->pairs;
    double complex *matrix = NEW(a, double complex, n *(n + 1));
    int64_t *edges = NEW(a, int64_t, n * (n + 1)), *diagonal = edges + n * n;
    for (int i = 0; i < n; i++)
        for (int v = 0; v < n; v++) {
            const int step =
                supports_point(s, pairs[2 * i + 1])[v] - supports_point(s, pairs[2 * i])[v];
            edges[i * n + v] = step;
            matrix[i * (n + 1) + v] = step;
        }
    if (path.root)
        hermite_diagonal(diagonal, edges, n, path.cell->volume);
    for (int i = 0; i < n; i++) {
        const int64_t turns = path.root ? path.root % diagonal[i] : 0;
        path.root = path.root ? path.root / diagonal[i] : 0;
        const double complex *c = system->coefficients;
        matrix[i * (n + 1) + n] =
            carg(-c[pairs[2 * i]] * conj(c[pairs[2 * i + 1]])) + 2 * M_PI * (double)turns;
    }
    lu_solve(a, root, matrix, n);
    for (int v = 0; v < n; v++)
        root[v] = cexp(I * creal(root[v]));
}

/* How far each lifted point lies above its equation's pair, scaled so that the least such gap is 1.
 * Returns their mean. */
static double find_powers(double *powers, const supports *s, const double *lifting,
                          const mixed_cell *cell) {
    double least = INFINITY, sum = 0;
    for (int i = 0; i < s->unknowns; i++) {
        const int *pair = cell->pairs + 2 * i;
        const uint16_t *base = supports_point(s, pair[0]);
        for (int p = s->first[i]; p < s->first[i + 1]; p++) {
            if (p == pair[0] || p == pair[1])
                continue;
            double gap = lifting[p] - lifting[pair[0]];
            for (int v = 0; v < s->unknowns; v++)
                gap += (supports_point(s, p)[v] - base[v]) * cell->normal[v];
            /* The exact gap is a positive multiple of 1 / volume. */
            powers[p] = fmax(gap, 1 / (double)cell->volume);
            least = fmin(least, powers[p]);
        }
    }
    for (int p = 0; p < supports_size(s); p++)
        sum += powers[p] /= least;
    return sum / supports_size(s);
}

void cell_path_parameters(arena *a, double complex *parameters, const sparse_system *system,
                          const double *lifting, cell_path path) {
    arena *scratch = arena_child(a);
    const supports *s = &system->supports;
    double *powers = NEW(scratch, double, supports_size(s) + 1);
    const double mean = find_powers(powers, s, lifting, path.cell);
    parameters[POLYHEDRAL_Q] = 0;
    parameters[POLYHEDRAL_STRETCH] = fmax(1, POLYHEDRAL_STRETCH_SHARE * mean);
    parameters[POLYHEDRAL_FLOOR] = POLYHEDRAL_FIRST_T;
    binomial_root(scratch, parameters + POLYHEDRAL_START_ROOT, system, path);
    for (int p = 0; p < supports_size(s); p += 2)
        parameters[POLYHEDRAL_START_ROOT + s->unknowns + p / 2] = CMPLX(powers[p], powers[p + 1]);
    arena_free(scratch);
}
