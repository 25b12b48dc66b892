/* Each thread formats a block small enough to stay in its cache, then writes it in its turn. */
#include "cli/output/blocks.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

enum { BLOCK_BYTES = 512 << 10 };

/* OpenMP's `ordered` spins while it waits, which would take cores from the tracker. */
typedef struct block_queue {
    size_t each, count;
    atomic_size_t next;
    pthread_mutex_t lock;
    pthread_cond_t moved;
    size_t turn;
    uint64_t rows;
} block_queue;

static void work(const block_job *job, block_queue *q) {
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
}

uint64_t blocks_write(const block_job *job) {
    block_queue q = {.each = BLOCK_BYTES / (job->item_bytes + 1) + 1,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .moved = PTHREAD_COND_INITIALIZER};
    q.count = (job->items + q.each - 1) / q.each;
    if (q.count > 1) {
#pragma omp parallel num_threads(job->threads ? job->threads : omp_get_max_threads())
        work(job, &q);
    } else {
        work(job, &q);
    }
    return q.rows;
}
