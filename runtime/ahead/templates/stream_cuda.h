/* Streams over the CUDA runtime. They follow the default stream's work, but not each other's. */

#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 700
#error "name the GPU's architecture, such as -arch=sm_90"
#endif

enum { ON_GPU = 1 };
/* A worker needs fewer than 32 buffers for each part, and as many for putting roots together. */
enum { MOST_ALLOCATIONS = 32 * (PARTS + 1) };

typedef struct kernel {
    launch_geometry geometry;
    const void *function;
} kernel;

typedef struct stream {
    const char *failure; /* the first; the stream does nothing after it */
    cudaStream_t handle;
    int multiprocessors, cache_bytes, count;
    void *allocations[MOST_ALLOCATIONS];
    bool on_host[MOST_ALLOCATIONS];
} stream;

static const char *failure_of(cudaError_t result) {
    return result == cudaSuccess ? NULL : cudaGetErrorString(result);
}

#define CHECKED(s, call) ((s)->failure = (s)->failure ? (s)->failure : failure_of(call))

/* While one worker waits for its last few paths, the others keep the GPU busy. */
enum { GPU_WORKERS = 3 };

static const char *device_find(int *device, int *workers) {
    *workers = GPU_WORKERS;
    return failure_of(cudaGetDevice(device));
}

/* Makes a device this thread's own, and returns the one that was. */
static int device_enter(int device) {
    int before = device;
    cudaGetDevice(&before);
    cudaSetDevice(device);
    return before;
}

static void stream_open(stream *s) {
    int device = 0;
    memset(s, 0, sizeof *s);
    CHECKED(s, cudaGetDevice(&device));
    CHECKED(s, cudaDeviceGetAttribute(&s->multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CHECKED(s, cudaDeviceGetAttribute(&s->cache_bytes, cudaDevAttrL2CacheSize, device));
    CHECKED(s, cudaStreamCreate(&s->handle));
}

static void stream_close(stream *s) {
    if (s->handle) {
        cudaStreamSynchronize(s->handle);
        cudaStreamDestroy(s->handle);
    }
    for (int i = 0; i < s->count; i++)
        s->on_host[i] ? cudaFreeHost(s->allocations[i]) : cudaFree(s->allocations[i]);
    memset(s, 0, sizeof *s);
}

static void *stream_take(stream *s, size_t bytes, bool on_host) {
    void *memory = NULL;
    CHECKED(s, s->count == MOST_ALLOCATIONS ? cudaErrorMemoryAllocation
               : on_host                    ? cudaMallocHost(&memory, bytes + 1)
                                            : cudaMalloc(&memory, bytes + 1));
    if (s->failure)
        return NULL;
    s->on_host[s->count] = on_host;
    return s->allocations[s->count++] = memory;
}

static void *stream_alloc(stream *s, size_t count, size_t size) {
    return stream_take(s, count * size, false);
}

static void *stream_alloc_host(stream *s, size_t count, size_t size) {
    return stream_take(s, count * size, true);
}

static void stream_wait(stream *s) {
    CHECKED(s, cudaStreamSynchronize(s->handle));
}

static void stream_zero(stream *s, void *memory, size_t bytes) {
    CHECKED(s, cudaMemsetAsync(memory, 0, bytes, s->handle));
}

static void stream_move(stream *s, void *to, const void *from, size_t bytes) {
    CHECKED(s, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, s->handle));
}

static void stream_upload(stream *s, void *to, const void *from, size_t bytes) {
    stream_move(s, to, from, bytes);
    stream_wait(s);
}

/* After a failure it reads zeros, which leave the rounds with nothing to do. */
static void stream_download(stream *s, void *to, const void *from, size_t bytes) {
    stream_upload(s, to, from, bytes);
    if (s->failure)
        memset(to, 0, bytes);
}

/* Copies `rows` rows of `width` bytes to places that are `pitch` apart. */
static void stream_move_rows(stream *s, uint8_t *to, size_t pitch, const uint8_t *from,
                             size_t width, size_t rows) {
    if (pitch == width)
        stream_move(s, to, from, width * rows);
    else
        CHECKED(s, cudaMemcpy2DAsync(to, pitch, from, width, width, rows, cudaMemcpyDefault,
                                     s->handle));
}

static void stream_launch(stream *s, const kernel *k, const void *arguments, uint64_t items) {
    if (!items)
        return;
    launch_limits limits = {s->multiprocessors, s->cache_bytes, 0, 0};
    const int board = k->geometry.board_bytes;
    if (board)
        CHECKED(s, cudaFuncSetAttribute(k->function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        board));
    if (k->geometry.form == LAUNCH_QUEUE) {
        struct cudaFuncAttributes attributes;
        memset(&attributes, 0, sizeof attributes);
        CHECKED(
            s, cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                   &limits.resident_blocks, k->function, launch_block(k->geometry), (size_t)board));
        CHECKED(s, cudaFuncGetAttributes(&attributes, k->function));
        limits.local_bytes = (int)attributes.localSizeBytes;
    }
    launch_grid grid = launch_on_gpu(k->geometry, items, limits);
    uint64_t first = 0;
    void *values[] = {(void *)arguments, &grid.active, &first};
    CHECKED(s, cudaLaunchKernel(k->function, grid.blocks, grid.threads, values, (size_t)board,
                                s->handle));
}

#define stream_launch_queue(s, k, arguments, drawn, end) stream_launch(s, k, arguments, *(end))
