/* OpenMP would do this, but GCC's runtime ends the process if it cannot start a thread, and hangs
 * in a child of fork. */
#include "support/threads.h"

#include "support/plain_locale.h"

#include <mpfr.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { HELPER_STACK_BYTES = 8 << 20 };

/* Helpers are started only while there are items left: one by the loop's own thread, and so many by
 * each that joins in. A short loop thus pays for one, and a long one has them all in log time. */
enum { RECRUITS = 2 };

typedef struct helper {
    thread thread;
    struct helper *next;
} helper;

/* A thread's helpers, and the loop that they are on. The lock guards all but `next`. */
typedef struct thread_crew {
    pthread_mutex_t lock;
    pthread_cond_t begun, ended;
    helper *helpers;
    int size;           /* with those that are being started */
    int wanted;         /* by this loop */
    int seats, working; /* how many more may join it, and how many are in it */
    bool exhausted, dismissed;
    void (*body)(void *, size_t);
    void *context;
    size_t count;
    atomic_size_t next;
} thread_crew;

static _Thread_local thread_crew own_crew = {.lock = PTHREAD_MUTEX_INITIALIZER,
                                             .begun = PTHREAD_COND_INITIALIZER,
                                             .ended = PTHREAD_COND_INITIALIZER};
static _Thread_local int keepers;
static _Thread_local bool in_loop;

int threads_available(void) {
    const char *text = getenv("OMP_NUM_THREADS");
    const long asked = text ? strtol(text, NULL, 10) : 0;
    if (asked > 0 && asked <= CPU_SETSIZE)
        return (int)asked;
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

static void *run_thread(void *context) {
    const thread *t = context;
    use_plain_locale();
    threads_keep();
    t->body(t->context);
    threads_release();
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); /* which would be lost when the thread ends */
    return NULL;
}

bool thread_start(thread *t, size_t stack_bytes) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const bool started = pthread_create(&t->handle, &attributes, run_thread, t) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void thread_join(const thread *t) {
    pthread_join(t->handle, NULL);
}

static void help(void *crew);

/* The caller holds the lock, which is let go of while a thread starts. */
static void recruit(thread_crew *c, int most) {
    for (; most && c->size < c->wanted && !c->exhausted && c->next < c->count; most--) {
        c->size++;
        pthread_mutex_unlock(&c->lock);
        helper *h = malloc(sizeof *h);
        if (h)
            h->thread = (thread){.body = help, .context = c};
        const bool started = h && thread_start(&h->thread, HELPER_STACK_BYTES);
        pthread_mutex_lock(&c->lock);
        if (started) {
            h->next = c->helpers;
            c->helpers = h;
        } else {
            free(h);
            c->exhausted = true;
        }
    }
}

/* Likewise, the lock is let go of during the work. */
static void take_items(thread_crew *c) {
    pthread_mutex_unlock(&c->lock);
    in_loop = true;
    for (size_t i; (i = c->next++) < c->count;)
        c->body(c->context, i);
    in_loop = false;
    pthread_mutex_lock(&c->lock);
    c->seats = 0;
}

static void help(void *crew) {
    thread_crew *c = crew;
    pthread_mutex_lock(&c->lock);
    while (!c->dismissed) {
        if (!c->seats) {
            pthread_cond_wait(&c->begun, &c->lock);
            continue;
        }
        c->seats--;
        c->working++;
        recruit(c, RECRUITS);
        take_items(c);
        if (--c->working == 0)
            pthread_cond_signal(&c->ended);
    }
    pthread_mutex_unlock(&c->lock);
}

void threads_loop(int threads, size_t count, void (*body)(void *, size_t), void *context) {
    if (threads < 2 || count < 2 || in_loop) {
        for (size_t i = 0; i < count; i++)
            body(context, i);
        return;
    }
    thread_crew *c = &own_crew;
    threads_keep();
    pthread_mutex_lock(&c->lock);
    c->body = body;
    c->context = context;
    c->count = count;
    c->next = 0;
    c->seats = c->wanted = (count < (size_t)threads ? (int)count : threads) - 1;
    if (c->wanted >= c->size)
        pthread_cond_broadcast(&c->begun);
    for (int i = 0; c->wanted < c->size && i < c->wanted; i++)
        pthread_cond_signal(&c->begun);
    recruit(c, 1);
    take_items(c);
    while (c->working)
        pthread_cond_wait(&c->ended, &c->lock);
    pthread_mutex_unlock(&c->lock);
    threads_release();
}

void threads_keep(void) {
    keepers++;
}

void threads_release(void) {
    thread_crew *c = &own_crew;
    if (--keepers || !c->size)
        return;
    pthread_mutex_lock(&c->lock);
    c->dismissed = true;
    pthread_cond_broadcast(&c->begun);
    pthread_mutex_unlock(&c->lock);
    for (helper *h; (h = c->helpers); free(h)) {
        thread_join(&h->thread);
        c->helpers = h->next;
    }
    c->size = 0;
    c->exhausted = c->dismissed = false;
}
