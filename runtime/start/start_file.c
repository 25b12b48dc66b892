#include "runtime/start/start_file.h"

#include "runtime/numeric/root_set.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the file's numbers are little-endian");

enum { MAGIC_BYTES = 16, FORMAT_VERSION = 1, FACT_ROOM = 32 };
static const char MAGIC[MAGIC_BYTES + 1] = "\x89lockstep start\n";

/* The parameters follow it, then the roots, and then the SHA-256 of all that. */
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
    X(several_components, 1)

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

void start_file_pieces(arena *a, bytes pieces[START_FILE_PIECES], const start_file *file) {
    const size_t number = sizeof(double complex);
    file_head *head = NEW(a, file_head, 1);
    *head = (file_head){.version = FORMAT_VERSION,
                        .unknowns = (uint32_t)file->unknowns,
                        .parameters = (uint32_t)file->parameters,
                        .roots = (uint32_t)file->set.count};
    memcpy(head->magic, MAGIC, MAGIC_BYTES);
    memcpy(head->family, file->family, DIGEST_BYTES);
    write_facts(head, &file->report);
    uint8_t *checksum = NEW(a, uint8_t, DIGEST_BYTES);
    pieces[0] = (bytes){(const char *)head, sizeof *head};
    pieces[1] = (bytes){(const char *)file->set.parameters, number * head->parameters};
    pieces[2] = (bytes){(const char *)file->set.roots, number * head->roots * head->unknowns};
    pieces[3] = (bytes){(const char *)checksum, DIGEST_BYTES};
    struct sha256_ctx hash;
    sha256_init(&hash);
    for (int k = 0; k < START_FILE_PIECES - 1; k++)
        sha256_update(&hash, pieces[k].length, (const uint8_t *)pieces[k].data);
    sha256_digest(&hash, DIGEST_BYTES, checksum);
}

static bool are_finite(const double complex *values, size_t count) {
    bool finite = true;
    for (size_t k = 0; k < count; k++)
        finite &= abs1(values[k]) <= DBL_MAX;
    return finite;
}

const char *start_file_parse(start_file *file, bytes content) {
    file_head head;
    if (content.length < sizeof head + DIGEST_BYTES)
        return "it has been cut short";
    memcpy(&head, content.data, sizeof head);
    if (memcmp(head.magic, MAGIC, MAGIC_BYTES) != 0 || !head.version)
        return "it is damaged";
    if (head.version > FORMAT_VERSION)
        return "it is of a later format than this release knows, or is damaged";
    if (!head.unknowns || head.unknowns > MODEL_MAX_UNKNOWNS ||
        head.parameters > MODEL_MAX_PARAMETERS || head.roots > MOST_SET_VALUES)
        return "it is damaged";
    const size_t count = head.parameters + (size_t)head.roots * head.unknowns;
    const size_t length = sizeof head + count * sizeof(double complex);
    if (content.length < length + DIGEST_BYTES)
        return "it has been cut short, or is damaged";
    double complex *numbers = (double complex *)(content.data + sizeof head);
    *file = (start_file){(int)head.unknowns, (int)head.parameters,
                         .set = {(int)head.roots, numbers, numbers + head.parameters}};
    memcpy(file->family, head.family, DIGEST_BYTES);
    digest_of(file->checksum, content.data, content.length - DIGEST_BYTES);
    if (content.length != length + DIGEST_BYTES ||
        memcmp(file->checksum, content.data + length, DIGEST_BYTES) != 0)
        return "it is damaged: its checksum does not match";
    return read_facts(&file->report, &head) && are_finite(numbers, count)
               ? NULL
               : "it holds numbers that are out of range";
}

static void close_file(void *file) {
    (void)fclose(file);
}

/* Only a regular file is looked into, since what is taken from a pipe cannot be put back. */
static bytes read_if_binary(arena *a, const char *path) {
    struct stat about;
    FILE *file = !stat(path, &about) && S_ISREG(about.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return (bytes){0};
    arena *scratch = arena_child(a);
    arena_defer(scratch, close_file, file);
    char magic[MAGIC_BYTES], *data = NULL;
    size_t length = fread(magic, 1, MAGIC_BYTES, file);
    if (length == MAGIC_BYTES && about.st_size >= MAGIC_BYTES && !memcmp(magic, MAGIC, length)) {
        data = memcpy(NEW(a, char, about.st_size), magic, length);
        length += fread(data + length, 1, (size_t)about.st_size - length, file);
        if (ferror(file))
            arena_fail(a, LOCKSTEP_BAD_INPUT, "cannot read '%s': %s", path, strerror(errno));
    }
    arena_free(scratch);
    return (bytes){data, length};
}

bool start_file_load(arena *a, model *m, const char *path) {
    arena *own = arena_child(a);
    const bytes content = read_if_binary(own, path);
    if (!content.data) {
        arena_free(own);
        return false;
    }
    start_file *file = NEW(own, start_file, 1);
    const char *fault = start_file_parse(file, content);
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
