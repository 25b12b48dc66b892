/* Memory, copies and launches. On the CPU they happen at once, and device memory is the host's. */
#include "runtime/device/backend.h"

#include <stdlib.h>
#include <string.h>

enum { STREAM_NON_BLOCKING = 1, ALIGNMENT = 256, CALLS_A_TURN = 32 };

typedef struct allocation {
    void *memory;
    size_t bytes;
    bool on_host;
} allocation;

struct stream {
    arena *arena;
    const gpu *gpu; /* NULL on the CPU */
    int gpu_index, threads;
    void *handle;
    allocation *allocations; /* those in use, then those handed back */
    int used, count;
};

static void free_allocation(const stream *s, const allocation *block) {
    if (!s->gpu)
        free(block->memory);
    else if (block->memory && block->on_host)
        IN_CONTEXT(s->gpu, free_host(block->memory));
    else if (block->memory)
        IN_CONTEXT(s->gpu, free(block->memory));
}

static void release(void *object) {
    const stream *s = object;
    if (s->handle) {
        IN_CONTEXT(s->gpu, stream_wait(s->handle));
        IN_CONTEXT(s->gpu, stream_destroy(s->handle));
    }
    for (int i = 0; i < s->count; i++)
        free_allocation(s, &s->allocations[i]);
}

#define CHECKED(s, call, doing) gpu_check((s)->arena, (s)->gpu, IN_CONTEXT((s)->gpu, call), doing)

stream *stream_open(arena *a, device *d, int worker, int threads) {
    stream *s = NEW(a, stream, 1);
    *s = (stream){.arena = a, .threads = threads};
    arena_defer(a, release, s);
    if (d->kind == DEVICE_GPU) {
        s->gpu_index = worker % d->gpu_count;
        s->gpu = d->gpus[s->gpu_index];
        CHECKED(s, stream_create(&s->handle, STREAM_NON_BLOCKING), "making a stream");
    }
    return s;
}

void stream_set_threads(stream *s, int threads) {
    s->threads = threads;
}

/* Puts a spare allocation of about this size next in line, if there is one. */
static bool recycle(stream *s, size_t size, bool on_host) {
    for (int i = s->used; i < s->count; i++) {
        allocation spare = s->allocations[i];
        if (spare.on_host == on_host && spare.bytes >= size && spare.bytes / 2 <= size) {
            s->allocations[i] = s->allocations[s->used];
            s->allocations[s->used] = spare;
            return true;
        }
    }
    return false;
}

static void *allocate(stream *s, size_t count, size_t size, bool on_host) {
    if (size && count > PTRDIFF_MAX / 2 / size)
        arena_fail(s->arena, LOCKSTEP_NO_MEMORY, "out of memory");
    size = (count * size / ALIGNMENT + 1) * ALIGNMENT;
    if (recycle(s, size, on_host))
        return s->allocations[s->used++].memory;
    while (s->count > s->used)
        free_allocation(s, &s->allocations[--s->count]);
    allocation *block = APPEND(s->arena, s->allocations, s->count);
    if (!s->gpu)
        block->memory = aligned_alloc(ALIGNMENT, size);
    else if (on_host)
        CHECKED(s, alloc_host(&block->memory, size), "pinning host memory");
    else
        CHECKED(s, alloc(&block->memory, size), "allocating memory");
    if (!block->memory)
        arena_fail(s->arena, LOCKSTEP_NO_MEMORY, "out of memory");
    *block = (allocation){block->memory, size, on_host};
    s->used++;
    return block->memory;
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

static void run_on_gpu(stream *s, const kernel *k, const void *arguments, uint64_t items) {
    const gpu_function *f = &k->on_gpu[s->gpu_index];
    launch_grid grid = launch_on_gpu(k->spec.geometry, items, f->limits);
    void *values[] = {(void *)arguments, &grid.active};
    CHECKED(s,
            launch(f->function, grid.blocks, 1, 1, grid.threads, 1, 1, 0, s->handle, values, NULL),
            "launching a kernel");
}

static void run_on_cpu(const stream *s, const kernel *k, const void *arguments, uint64_t items) {
    const uint64_t calls = launch_on_cpu(k->spec.geometry, items, k->lanes, s->threads);
    const uint64_t turn = k->spec.geometry.form == LAUNCH_QUEUE ? 1 : CALLS_A_TURN;
    if (s->threads == 1 || calls <= turn) {
        k->function(&k->spec.machine, arguments, 0, calls);
        return;
    }
#pragma omp parallel for schedule(dynamic) num_threads(s->threads)
    for (uint64_t first = 0; first < calls; first += turn)
        k->function(&k->spec.machine, arguments, first,
                    calls - first < turn ? calls - first : turn);
}

void stream_launch(stream *s, kernel *k, const void *arguments, uint64_t items) {
    if (!items)
        return;
    kernel_load(s->arena, k);
    if (s->gpu)
        run_on_gpu(s, k, arguments, items);
    else
        run_on_cpu(s, k, arguments, items);
}
