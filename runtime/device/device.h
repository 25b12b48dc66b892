/* Where kernels run: on GPUs, compiled for this CPU, or interpreted. One interface serves all. */
#ifndef RUNTIME_DEVICE_DEVICE_H
#define RUNTIME_DEVICE_DEVICE_H

#include "runtime/device/engine.h"
#include "runtime/device/spec.h"
#include "support/text.h"

typedef enum device_kind { DEVICE_INTERPRETER, DEVICE_COMPILED, DEVICE_GPU } device_kind;

typedef struct device device;

/* The device for a job of about `operations` real operations, whose largest program has `size`
 * instructions. It depends on these, the options and the machine alone, and lasts as long as the
 * engine. A job whose data is on the GPU says INFINITY, and gets it even if it is nearly full. */
device *device_choose(arena *a, engine *e, double operations, int size);

/* The same choice between compiled code and the interpreter alone. */
device *device_choose_cpu(engine *e, double operations, int size);

/* The interpreter of the same engine, and the threads that it may use. */
device *device_host(const device *d);
int device_host_threads(const device *d);

const lockstep_options *device_options(const device *d);

/* That of its oldest GPU, such as 90, or -1 for the CPU. */
int device_architecture(const device *d);

/* How many times faster single precision is than double: 2 on a CPU, and up to 64 on a GPU. */
int device_double_slowness(const device *d);
/* Whether one of its GPUs drives a display, and so ends kernels that run for seconds. */
bool device_has_watchdog(const device *d);

device_kind device_kind_of(const device *d);
const char *device_name(const device *d);

/* Bytes of memory that are free on the fullest of its GPUs; unbounded on the CPU. */
size_t device_free_bytes(arena *a, const device *d);

/* Writes a line for each GPU and one for the CPU. Returns how many GPUs can be used. */
int devices_describe(text *t);

/* ---- Kernels ---- */

typedef struct kernel kernel;

/* It is compiled, or fetched from the cache, when it is first launched. Threads may share it. The
 * spec's programs must last as long as `a`. */
kernel *kernel_create(arena *a, device *d, const kernel_spec *spec);

/* Compiles kernels side by side, ahead of their first launch. NULL entries are skipped. */
void kernels_prepare(arena *a, kernel *const *kernels, int count);

/* ---- Streams ---- */

/* Work that runs in order, for one thread at a time. It fails into the arena that it was opened
 * with, and goes with that arena. */
typedef struct stream stream;

/* `worker` picks the GPU, in turn. On the CPU each launch is spread over `threads`. */
stream *stream_open(arena *a, device *d, int worker, int threads);
void stream_set_threads(stream *s, int threads);
arena *stream_arena(const stream *s);

/* Device memory that lasts as long as the stream. It is not cleared, and in a build with
 * LOCKSTEP_POISON it is full of NaN. */
void *stream_alloc(stream *s, size_t count, size_t size);
void *stream_copy_of(stream *s, const void *items, size_t count, size_t size);
/* Host memory that copies to and from the device are fastest with. */
void *stream_alloc_host(stream *s, size_t count, size_t size);

/* Hands back all that was allocated since the mark, for later allocations to use again. */
int stream_mark(const stream *s);
void stream_rewind(stream *s, int mark);

void stream_zero(stream *s, void *memory, size_t bytes);
/* Both return when the host memory may be used again. */
void stream_upload(stream *s, void *to, const void *from, size_t bytes);
void stream_download(stream *s, void *to, const void *from, size_t bytes);
void stream_move(stream *s, void *to, const void *from, size_t bytes); /* within the device */
void stream_wait(stream *s);

/* `arguments` points to the kernel's NAME_arguments, which are copied. */
void stream_launch(stream *s, kernel *k, const void *arguments, uint64_t items);
/* The same for a LAUNCH_QUEUE kernel, whose lanes count from 0 in the device's `drawn` up to `end`.
 * That lies among the arguments, and may be lowered for a while to launch a part at a time. */
void stream_launch_queue(stream *s, kernel *k, void *arguments, uint32_t *drawn, uint32_t *end);

/* Goes before the declaration of a function that generated solvers get a copy of. They define it as
 * `static`, so that several link into one program. */
#define INTERNAL

#define DEVICE_NEW(s, type, count) ((type *)stream_alloc(s, (size_t)(count), sizeof(type)))
#define DEVICE_COPY(s, items, count) stream_copy_of(s, items, (size_t)(count), sizeof *(items))

#endif
