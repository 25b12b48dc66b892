/* The library's threads. Any of them may fail to start, and the others then do its share. None
 * outlives the public call that started it, so a program may fork between calls. */
#ifndef SUPPORT_THREADS_H
#define SUPPORT_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* The CPUs that this thread may run on, or $OMP_NUM_THREADS, by which clusters set a job's share.
 */
int threads_available(void);

typedef struct thread {
    void (*body)(void *context);
    void *context;
    pthread_t handle;
} thread;

/* Runs the body on a new thread, in the C locale. `t` must last until it is joined. */
bool thread_start(thread *t, size_t stack_bytes);
void thread_join(const thread *t);

/* Calls body(context, i) for each i below `count`, on this thread and up to `threads` - 1 helpers.
 * The body must return, and must not wait for a later i. A loop inside it gets no helpers. */
void threads_loop(int threads, size_t count, void (*body)(void *context, size_t i), void *context);

/* Between these two, a thread keeps its helpers from one loop to the next. They may be nested. */
void threads_keep(void);
void threads_release(void);

#endif
