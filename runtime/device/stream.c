/* Memory, copies and launches. On the CPU they happen at once, and device memory is the host's. */
#include "runtime/device/backend.h"
#include "runtime/device/watchdog.h"
#include "support/threads.h"

#include <stdlib.h>
#include <string.h>

enum { STREAM_NON_BLOCKING = 1 }; /* CUDA's flag for a stream that ignores the default one */
/* CUDA's priorities of streams, of which the lower goes first. A launch of BULK_ITEMS keeps a GPU
 * full for milliseconds. The later rounds are a dozen small launches in a row, which would each
 * wait for all the other streams' large ones if they did not go first. */
enum { BULK_PRIORITY = 0, SMALL_PRIORITY = -1, BULK_ITEMS = 1 << 17 };
enum { ALIGNMENT = 256 }; /* bytes, as CUDA aligns its own allocations */
/* Calls that a CPU thread takes at a time. More would cost less to hand out, and balance worse. */
enum { CALLS_PER_TASK = 32 };
/* Any run of this byte is NaN in single and in double precision, and too large for an index. */
enum { POISON_BYTE = 0xff };

typedef struct stream_buffer {
    void *memory;
    size_t bytes;
    bool on_host;
} stream_buffer;

struct stream {
    arena *arena;
    const gpu *gpu; /* NULL on the CPU */
    int gpu_index, threads;
    void *handle, *bulk;    /* the second takes only large queues, and is otherwise idle */
    stream_buffer *buffers; /* those in use, then those handed back */
    int used, count;
};

static void free_buffer(const stream *s, const stream_buffer *buffer) {
    if (!s->gpu)
        free(buffer->memory);
    else if (buffer->memory && buffer->on_host)
        IN_CONTEXT(s->gpu, free_host(buffer->memory));
    else if (buffer->memory)
        IN_CONTEXT(s->gpu, free(buffer->memory));
}

static void release(void *object) {
    const stream *s = object;
    if (s->handle) {
        IN_CONTEXT(s->gpu, stream_wait(s->handle));
        IN_CONTEXT(s->gpu, stream_destroy(s->handle));
    }
    if (s->bulk)
        IN_CONTEXT(s->gpu, stream_destroy(s->bulk));
    for (int i = 0; i < s->count; i++)
        free_buffer(s, &s->buffers[i]);
}

#define CHECKED(s, call, doing) gpu_check((s)->arena, (s)->gpu, IN_CONTEXT((s)->gpu, call), doing)

stream *stream_open(arena *a, device *d, int worker, int threads) {
    stream *s = NEW(a, stream, 1);
    *s = (stream){.arena = a, .threads = threads};
    arena_defer(a, release, s);
    if (d->kind == DEVICE_GPU) {
        s->gpu_index = worker % d->gpu_count;
        s->gpu = d->gpus[s->gpu_index];
        CHECKED(s, stream_create(&s->handle, STREAM_NON_BLOCKING, SMALL_PRIORITY),
                "making a stream");
        CHECKED(s, stream_create(&s->bulk, STREAM_NON_BLOCKING, BULK_PRIORITY), "making a stream");
    }
    return s;
}

void stream_set_threads(stream *s, int threads) {
    s->threads = threads;
}

arena *stream_arena(const stream *s) {
    return s->arena;
}

/* Puts a spare buffer next in line, if there is one that would be at least half used. */
static bool recycle(stream *s, size_t size, bool on_host) {
    for (int i = s->used; i < s->count; i++) {
        stream_buffer spare = s->buffers[i];
        if (spare.on_host == on_host && spare.bytes >= size && spare.bytes / 2 <= size) {
            s->buffers[i] = s->buffers[s->used];
            s->buffers[s->used] = spare;
            return true;
        }
    }
    return false;
}

/* Frees the spare buffers, none of which fits, and puts a new one next in line. */
static void add_buffer(stream *s, size_t size, bool on_host) {
    while (s->count > s->used)
        free_buffer(s, &s->buffers[--s->count]);
    stream_buffer *buffer = APPEND(s->arena, s->buffers, s->count);
    *buffer = (stream_buffer){0};
    if (!s->gpu)
        buffer->memory = aligned_alloc(ALIGNMENT, size);
    else if (on_host)
        CHECKED(s, alloc_host(&buffer->memory, size), "pinning host memory");
    else
        CHECKED(s, alloc(&buffer->memory, size), "allocating memory");
    if (!buffer->memory)
        arena_fail(s->arena, LOCKSTEP_NO_MEMORY, "out of memory");
    *buffer = (stream_buffer){buffer->memory, size, on_host};
}

/* Makes a read of anything that was never written show in the results. */
static void poison(stream *s, const stream_buffer *buffer) {
    if (s->gpu && !buffer->on_host)
        CHECKED(s, fill(buffer->memory, POISON_BYTE, buffer->bytes, s->handle), "filling memory");
    else
        memset(buffer->memory, POISON_BYTE, buffer->bytes);
    stream_wait(s);
}

static void *allocate(stream *s, size_t count, size_t size, bool on_host) {
    if (size && count > PTRDIFF_MAX / 2 / size)
        arena_fail(s->arena, LOCKSTEP_NO_MEMORY, "out of memory");
    size = (count * size / ALIGNMENT + 1) * ALIGNMENT;
    if (!recycle(s, size, on_host))
        add_buffer(s, size, on_host);
    const stream_buffer *buffer = &s->buffers[s->used++];
    if (LOCKSTEP_POISON)
        poison(s, buffer);
    return buffer->memory;
}

void *stream_alloc(stream *s, size_t count, size_t size) {
    return allocate(s, count, size, false);
}

void *stream_alloc_host(stream *s, size_t count, size_t size) {
    return allocate(s, count, size, true);
}

void *stream_copy_of(stream *s, const void *items, size_t count, size_t size) {
    void *copy = stream_alloc(s, count, size);
    stream_upload(s, copy, items, count * size);
    return copy;
}

int stream_mark(const stream *s) {
    return s->used;
}

void stream_rewind(stream *s, int mark) {
    s->used = mark;
}

void stream_zero(stream *s, void *memory, size_t size) {
    if (size && s->gpu)
        CHECKED(s, fill(memory, 0, size, s->handle), "clearing memory");
    else if (size)
        memset(memory, 0, size);
}

void stream_wait(stream *s) {
    if (s->gpu)
        CHECKED(s, stream_wait(s->handle), "running a kernel");
}

void stream_move(stream *s, void *to, const void *from, size_t size) {
    if (size && s->gpu)
        CHECKED(s, move(to, from, size, s->handle), "copying");
    else if (size && to != from)
        memcpy(to, from, size);
}

void stream_upload(stream *s, void *to, const void *from, size_t size) {
    if (size && s->gpu)
        CHECKED(s, upload(to, from, size, s->handle), "copying from the host");
    else
        stream_move(s, to, from, size);
    stream_wait(s);
}

void stream_download(stream *s, void *to, const void *from, size_t size) {
    if (size && s->gpu)
        CHECKED(s, download(to, from, size, s->handle), "copying to the host");
    else
        stream_move(s, to, from, size);
    stream_wait(s);
}

/* Returns the driver's result. A queue numbers its own items, and ignores `first`. */
static int start_on_gpu(const stream *s, const kernel *k, const void *arguments, uint64_t first,
                        uint64_t items, void *handle) {
    const gpu_function *f = &k->on_gpu[s->gpu_index];
    launch_grid grid = launch_on_gpu(k->spec.geometry, items, f->limits);
    void *values[] = {(void *)arguments, &grid.active, &first};
    return IN_CONTEXT(s->gpu, launch(f->function, grid.blocks, 1, 1, grid.threads, 1, 1,
                                     (unsigned)k->spec.geometry.board_bytes, handle, values, NULL));
}

static void run_on_gpu(stream *s, const kernel *k, const void *arguments, uint64_t items) {
    const bool bulk = k->spec.geometry.form == LAUNCH_QUEUE && items >= BULK_ITEMS;
    if (bulk)
        stream_wait(s);
    gpu_check(s->arena, s->gpu, start_on_gpu(s, k, arguments, 0, items, bulk ? s->bulk : s->handle),
              "launching a kernel");
    if (bulk)
        CHECKED(s, stream_wait(s->bulk), "running a kernel");
}

/* Runs a slice with the GPU to itself, and returns the seconds that it took. */
static double run_slice(stream *s, const kernel *k, const void *arguments, uint64_t first,
                        uint64_t items) {
    pthread_mutex_lock(s->gpu->turn);
    const double began = engine_clock();
    int result = start_on_gpu(s, k, arguments, first, items, s->handle);
    result = result ? result : IN_CONTEXT(s->gpu, stream_wait(s->handle));
    const double seconds = engine_clock() - began;
    pthread_mutex_unlock(s->gpu->turn);
    gpu_check(s->arena, s->gpu, result, "running a kernel");
    return seconds;
}

/* Every launch begins with the least slice, because one kernel gets both easy and hard items.
 * `drawn` and `end` are a queue's, or NULL. */
static void run_in_slices(stream *s, const kernel *k, const void *arguments, uint64_t items,
                          uint32_t *drawn, uint32_t *end) {
    const int slowness = k->spec.arithmetic == ARITHMETIC_SINGLE ? 1 : s->gpu->double_slowness;
    const uint64_t least = slice_least(k->spec.geometry, s->gpu->multiprocessors, slowness);
    for (uint64_t first = 0, slice = least; first < items;) {
        const uint64_t count = slice < items - first ? slice : items - first;
        if (end) {
            /* The lanes of the last slice drew past its end. */
            stream_upload(s, drawn, &(uint32_t){(uint32_t)first}, sizeof *drawn);
            *end = (uint32_t)(first + count);
        }
        slice = slice_next(count, run_slice(s, k, arguments, first, count), least);
        first += count;
    }
}

typedef struct cpu_launch {
    const kernel *kernel;
    const void *arguments;
    uint64_t calls, grain;
} cpu_launch;

static void run_calls(void *context, size_t task) {
    const cpu_launch *l = context;
    const uint64_t first = task * l->grain, left = l->calls - first;
    l->kernel->function(&l->kernel->spec.model, l->arguments, first,
                        left < l->grain ? left : l->grain);
}

static void run_on_cpu(const stream *s, const kernel *k, const void *arguments, uint64_t items) {
    const uint64_t calls = launch_on_cpu(k->spec.geometry, items, k->lanes, s->threads);
    const uint64_t grain = k->spec.geometry.form == LAUNCH_QUEUE ? 1 : CALLS_PER_TASK;
    if (s->threads == 1 || calls <= grain) {
        k->function(&k->spec.model, arguments, 0, calls);
        return;
    }
    threads_loop(s->threads, launch_groups(calls, grain), run_calls,
                 &(cpu_launch){k, arguments, calls, grain});
}

void stream_launch(stream *s, kernel *k, const void *arguments, uint64_t items) {
    if (!items)
        return;
    kernel_load(s->arena, k);
    if (!s->gpu)
        run_on_cpu(s, k, arguments, items);
    else if (s->gpu->has_watchdog && k->spec.geometry.form != LAUNCH_QUEUE)
        run_in_slices(s, k, arguments, items, NULL, NULL);
    else
        run_on_gpu(s, k, arguments, items);
}

void stream_launch_queue(stream *s, kernel *k, void *arguments, uint32_t *drawn, uint32_t *end) {
    if (*end && s->gpu && s->gpu->has_watchdog) {
        kernel_load(s->arena, k);
        run_in_slices(s, k, arguments, *end, drawn, end);
    } else {
        stream_launch(s, k, arguments, *end);
    }
}
