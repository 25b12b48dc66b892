/* Each thread formats a block small enough to stay in its cache, then writes it in its turn. */
#include "cli/output/blocks.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 512 << 10 };

typedef struct block_queue {
    const block_job *job;
    size_t each, count;
    atomic_size_t next;
    pthread_mutex_t lock;
    pthread_cond_t moved;
    size_t turn;
    uint64_t rows;
} block_queue;

static void *work(void *queue) {
    block_queue *q = queue;
    const block_job *job = q->job;
    buffer text = {0};
    for (size_t block; (block = q->next++) < q->count; text.length = 0) {
        size_t first = block * q->each, end = block + 1 < q->count ? first + q->each : job->items;
        uint64_t rows = job->format(job->context, &text, first, end);
        pthread_mutex_lock(&q->lock);
        while (q->turn != block)
            pthread_cond_wait(&q->moved, &q->lock);
        job->write(text.data, text.length);
        q->rows += rows;
        q->turn++;
        pthread_cond_broadcast(&q->moved);
        pthread_mutex_unlock(&q->lock);
    }
    release(text.data);
    return NULL;
}

/* As the library counts them. */
static size_t default_threads(void) {
    const char *text = getenv("OMP_NUM_THREADS");
    const long asked = text ? strtol(text, NULL, 10) : 0;
    cpu_set_t allowed;
    if (asked > 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return asked > 0 ? (size_t)asked : 1;
    return (size_t)CPU_COUNT(&allowed);
}

uint64_t blocks_write(const block_job *job) {
    block_queue q = {.job = job,
                     .each = BLOCK_BYTES / (job->item_bytes + 1) + 1,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .moved = PTHREAD_COND_INITIALIZER};
    q.count = (job->items + q.each - 1) / q.each;
    size_t threads = q.count < 2 ? 1 : job->threads ? (size_t)job->threads : default_threads();
    threads = threads < q.count ? threads : q.count;
    /* A thread that cannot be started leaves its share to the others. */
    pthread_t *helpers = allocate(threads + 1, sizeof *helpers);
    size_t started = 0;
    while (started + 1 < threads && pthread_create(&helpers[started], NULL, work, &q) == 0)
        started++;
    work(&q);
    while (started)
        pthread_join(helpers[--started], NULL);
    release(helpers);
    return q.rows;
}
