#include "runtime/start/start_file.h"

#include "runtime/numeric/root_set.h"

#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <nettle/sha2.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file's numbers are little-endian");

enum { MAGIC_BYTES = 16, FORMAT_VERSION = 1, FACT_ROOM = 32, PAGE_ROOTS = 8192 };
static const char MAGIC[MAGIC_BYTES + 1] = "\x89lockstep start\n";

/* The parameters follow it, then the roots, and then the checksum. */
typedef struct file_head {
    char magic[MAGIC_BYTES];
    uint32_t version, unknowns, parameters, roots;
    uint8_t family[DIGEST_BYTES];
    double facts[FACT_ROOM];
} file_head;

/* The report's fields in their stored order, each with its largest value. A new one goes at the
 * end, and is 0 in older files. */
#define EACH_FACT(X)                      \
    X(basis, LOCKSTEP_BASIS_START_BLOCK)  \
    X(method, LOCKSTEP_METHOD_POLYHEDRAL) \
    X(missing, INT32_MAX)                 \
    X(orbits, INT32_MAX)                  \
    X(estimate, DBL_MAX)                  \
    X(least, DBL_MAX)                     \
    X(most, INFINITY)                     \
    X(hard, INT32_MAX)                    \
    X(strays, INT32_MAX)                  \
    X(broken, INT32_MAX)                  \
    X(unfinished, 1)                      \
    X(excluded, head->roots)              \
    X(delicate, head->roots)              \
    X(degeneracy, GENERIC_OVERDETERMINED) \
    X(paths, 0x1p63)                      \
    X(failed, 0x1p63)                     \
    X(blocks, MODEL_MAX_UNKNOWNS)         \
    X(monodromy_paths, 0x1p63)            \
    X(loops, INT32_MAX)                   \
    X(stagnant_loops, INT32_MAX)          \
    X(lost_percent, 100)                  \
    X(several_components, 1)              \
    X(arranged, 1)

static void write_facts(file_head *head, const start_report *report) {
    double *fact = head->facts;
#define WRITE_FACT(name, most) *fact++ = (double)report->name;
    EACH_FACT(WRITE_FACT)
}

static double fact_within(double fact, double most, bool *sound) {
    const bool within = fact >= 0 && fact <= most;
    *sound &= within;
    return within ? fact : 0;
}

static bool read_facts(start_report *report, const file_head *head) {
    const double *fact = head->facts;
    bool sound = true;
    *report = (start_report){.roots = (int32_t)head->roots};
#define READ_FACT(name, most) \
    report->name = (__typeof__(report->name))fact_within(*fact++, most, &sound);
    EACH_FACT(READ_FACT)
    return sound;
}

/* ---- The checksum ---- */

/* The roots have a digest for each page, so that threads can share the reading and the hashing. */
typedef struct root_pages {
    const file_head *head;
    double complex *roots;
    int descriptor; /* to read them from, or -1 if they are there already */
    uint8_t *digests;
    atomic_bool unreadable, infinite;
} root_pages;

static size_t bytes_of(size_t numbers) {
    return numbers * sizeof(double complex);
}

static bool read_at(int descriptor, void *to, size_t length, size_t offset) {
    return pread(descriptor, to, length, (off_t)offset) == (ssize_t)length;
}

static bool are_finite(const double complex *values, size_t count) {
    bool finite = true;
    for (size_t k = 0; k < count; k++)
        finite &= abs1(values[k]) <= DBL_MAX;
    return finite;
}

static void take_page(arena *a, void *context, size_t page) {
    (void)a;
    root_pages *p = context;
    const size_t n = p->head->unknowns, first = page * PAGE_ROOTS, left = p->head->roots - first;
    const size_t count = n * (left < PAGE_ROOTS ? left : PAGE_ROOTS);
    double complex *numbers = p->roots + first * n;
    if (p->descriptor >= 0) {
        if (!read_at(p->descriptor, numbers, bytes_of(count),
                     sizeof *p->head + bytes_of(p->head->parameters + first * n)))
            p->unreadable = true;
        if (!are_finite(numbers, count))
            p->infinite = true;
    }
    digest_of(p->digests + page * DIGEST_BYTES, numbers, bytes_of(count));
}

static void take_pages(arena *a, uint8_t checksum[DIGEST_BYTES], root_pages *p,
                       const double complex *parameters, int threads) {
    const size_t pages = (p->head->roots + PAGE_ROOTS - 1) / PAGE_ROOTS;
    p->digests = NEW(a, uint8_t, pages * DIGEST_BYTES);
    parallel_for(a, threads, pages, take_page, p);
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, sizeof *p->head, (const uint8_t *)p->head);
    sha256_update(&hash, bytes_of(p->head->parameters), (const uint8_t *)parameters);
    sha256_update(&hash, pages * DIGEST_BYTES, p->digests);
    sha256_digest(&hash, DIGEST_BYTES, checksum);
}

/* ---- Writing and reading ---- */

void start_file_pieces(arena *a, bytes pieces[START_FILE_PIECES], const start_file *file,
                       int threads) {
    file_head *head = NEW(a, file_head, 1);
    *head = (file_head){.version = FORMAT_VERSION,
                        .unknowns = (uint32_t)file->unknowns,
                        .parameters = (uint32_t)file->parameters,
                        .roots = (uint32_t)file->set.count};
    memcpy(head->magic, MAGIC, MAGIC_BYTES);
    memcpy(head->family, file->family, DIGEST_BYTES);
    write_facts(head, &file->report);
    uint8_t *checksum = NEW(a, uint8_t, DIGEST_BYTES);
    take_pages(a, checksum, &(root_pages){head, file->set.roots, .descriptor = -1},
               file->set.parameters, threads);
    pieces[0] = (bytes){(const char *)head, sizeof *head};
    pieces[1] = (bytes){(const char *)file->set.parameters, bytes_of(head->parameters)};
    pieces[2] =
        (bytes){(const char *)file->set.roots, bytes_of((size_t)head->roots * head->unknowns)};
    pieces[3] = (bytes){(const char *)checksum, DIGEST_BYTES};
}

static const char *fault_of_head(const file_head *head, size_t length) {
    if (!head->version)
        return "it is damaged";
    if (head->version > FORMAT_VERSION)
        return "it is of a later format than this release knows, or is damaged";
    if (!head->unknowns || head->unknowns > MODEL_MAX_UNKNOWNS ||
        head->parameters > MODEL_MAX_PARAMETERS || head->roots > MOST_SET_VALUES)
        return "it is damaged";
    const size_t numbers = head->parameters + (size_t)head->roots * head->unknowns;
    return length < sizeof *head + bytes_of(numbers) + DIGEST_BYTES
               ? "it has been cut short, or is damaged"
               : NULL;
}

/* Mapping small pages one by one takes longer than reading them. The advice may be ignored. */
static void prefer_huge_pages(void *memory, size_t length) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)memory % page;
    if (length > skipped)
        (void)madvise((char *)memory + skipped, length - skipped, MADV_HUGEPAGE);
}

static const char *read_content(arena *a, start_file *file, int descriptor, size_t length,
                                int threads) {
    file_head head;
    if (length < sizeof head + DIGEST_BYTES || !read_at(descriptor, &head, sizeof head, 0))
        return "it has been cut short";
    const char *fault = fault_of_head(&head, length);
    if (fault)
        return fault;
    const size_t count = head.parameters + (size_t)head.roots * head.unknowns;
    const size_t end = sizeof head + bytes_of(count);
    double complex *numbers = NEW(a, double complex, count);
    if (head.roots > PAGE_ROOTS)
        prefer_huge_pages(numbers, bytes_of(count));
    *file = (start_file){(int)head.unknowns, (int)head.parameters,
                         .set = {(int)head.roots, numbers, numbers + head.parameters}};
    memcpy(file->family, head.family, DIGEST_BYTES);
    uint8_t stored[DIGEST_BYTES];
    root_pages pages = {&head, file->set.roots, .descriptor = descriptor};
    pages.unreadable = !read_at(descriptor, numbers, bytes_of(head.parameters), sizeof head) ||
                       !read_at(descriptor, stored, DIGEST_BYTES, end);
    take_pages(a, file->checksum, &pages, numbers, threads);
    if (pages.unreadable)
        return "it could not be read to its end";
    if (length != end + DIGEST_BYTES || memcmp(file->checksum, stored, DIGEST_BYTES) != 0)
        return "it is damaged: its checksum does not match";
    return read_facts(&file->report, &head) && !pages.infinite &&
                   are_finite(numbers, head.parameters)
               ? NULL
               : "it holds numbers that are out of range";
}

static void close_descriptor(void *descriptor) {
    close(*(const int *)descriptor);
}

/* Only a regular file is looked into, since what is taken from a pipe cannot be put back. */
bool start_file_read(arena *a, start_file *file, const char *path, int threads,
                     const char **fault) {
    struct stat about;
    if (stat(path, &about) || !S_ISREG(about.st_mode))
        return false;
    arena *scratch = arena_child(a);
    int *descriptor = NEW(scratch, int, 1);
    char magic[MAGIC_BYTES];
    if ((*descriptor = open(path, O_RDONLY | O_CLOEXEC)) >= 0)
        arena_defer(scratch, close_descriptor, descriptor);
    const bool binary = read_at(*descriptor, magic, MAGIC_BYTES, 0) &&
                        memcmp(magic, MAGIC, MAGIC_BYTES) == 0 && !fstat(*descriptor, &about);
    if (binary)
        *fault = read_content(a, file, *descriptor, (size_t)about.st_size, threads);
    arena_free(scratch);
    return binary;
}

bool start_file_load(arena *a, model *m, const char *path) {
    arena *own = arena_child(a);
    start_file *file = NEW(own, start_file, 1);
    const char *fault;
    if (!start_file_read(own, file, path, 1, &fault)) {
        arena_free(own);
        return false;
    }
    if (fault)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "cannot take start roots from '%s': %s", path, fault);
    if (file->unknowns != m->unknown_count || file->parameters != m->parameter_count)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "'%s' is for another system: its unknowns and parameters number %d and %d, and "
                   "those of %s %d and %d",
                   path, file->unknowns, file->parameters, m->name, m->unknown_count,
                   m->parameter_count);
    if (!file->set.count)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "'%s' holds no start roots", path);
    arena_adopt(m->graph->arena, own);
    m->start = file->set;
    m->start_file = file;
    return true;
}
