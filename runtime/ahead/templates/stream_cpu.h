/* A stream on the CPU does its work at once, and its device memory is the host's. */
#include <unistd.h>

#if defined __AVX512F__
#define VECTOR_BYTES 64
#elif defined __AVX2__
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

enum { ON_GPU = 0 };
/* A worker needs fewer than 32 buffers for each part, and as many for putting roots together. */
enum { MOST_ALLOCATIONS = 32 * (PARTS + 1) };

typedef struct kernel_model kernel_model;
typedef void kernel_entry(const kernel_model *m, const void *arguments, uint64_t first,
                          uint64_t count);

typedef struct kernel {
    launch_geometry geometry;
    kernel_entry *function;
    int lanes;
} kernel;

typedef struct stream {
    const char *failure; /* the first; the stream does nothing after it */
    int count;
    void *allocations[MOST_ALLOCATIONS];
} stream;

static const char *device_find(int *device, int *workers) {
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    *device = 0;
    *workers = cores > 0 ? (int)cores : 1;
    return NULL;
}

/* Makes a device this thread's own, and returns the one that was. */
static int device_enter(int device) {
    return device;
}

static void stream_open(stream *s) {
    memset(s, 0, sizeof *s);
}

static void stream_close(stream *s) {
    while (s->count)
        free(s->allocations[--s->count]);
}

static void *stream_alloc(stream *s, size_t count, size_t size) {
    void *memory = s->count < MOST_ALLOCATIONS ? malloc(count * size + 1) : NULL;
    if (!memory)
        s->failure = "out of memory";
    return memory ? s->allocations[s->count++] = memory : NULL;
}

static void stream_zero(stream *s, void *memory, size_t bytes) {
    if (!s->failure)
        memset(memory, 0, bytes);
}

static void stream_move(stream *s, void *to, const void *from, size_t bytes) {
    if (!s->failure)
        memcpy(to, from, bytes);
}

/* Copies `rows` rows of `width` bytes to places that are `pitch` apart. */
static void stream_move_rows(stream *s, uint8_t *to, size_t pitch, const uint8_t *from,
                             size_t width, size_t rows) {
    for (size_t row = 0; row < rows; row++)
        stream_move(s, to + row * pitch, from + row * width, width);
}

static void stream_launch(stream *s, const kernel *k, const void *arguments, uint64_t items) {
    if (items && !s->failure)
        k->function(NULL, arguments, 0, launch_on_cpu(k->geometry, items, k->lanes, 1));
}

#define stream_alloc_host stream_alloc
#define stream_upload stream_move
#define stream_download stream_move
#define stream_wait(s) ((void)(s))
#define stream_launch_queue(s, k, arguments, drawn, end) stream_launch(s, k, arguments, *(end))
