/* Messages, signals, and ending early without leaving anything half done. */
#include "cli/base/fail.h"

#include "cli/base/clock.h"

#include <ctype.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_HANDLERS = 8, MESSAGE_BYTES = 8192 };

static void (*handlers[MOST_HANDLERS])(int);
static atomic_int handler_count, caught;
static sem_t signalled;
static bool quiet, status_shown;
static int own_rank;

static void remove_status(void) {
    if (status_shown)
        fputs("\r\033[K", stderr);
    status_shown = false;
}

void show_status(const char *line) {
    flockfile(stderr);
    if (!line) {
        remove_status();
    } else if (!quiet) {
        fprintf(stderr, "\r%s\033[K", line);
        status_shown = true;
    }
    funlockfile(stderr);
}

/* Editors jump to messages that open with file:line:, so those get no prefix. */
static bool opens_with_place(const char *message) {
    const char *colon = strchr(message, ':');
    return colon && isdigit((unsigned char)colon[1]) && !memchr(message, ' ', colon - message);
}

static void say(const char *prefix, char *message) {
    /* Messages quote the user's files, which must not drive the terminal. */
    for (char *c = message; *c; c++)
        if (iscntrl((unsigned char)*c) && *c != '\n' && *c != '\t')
            *c = '?';
    flockfile(stderr);
    remove_status();
    if (own_rank)
        fprintf(stderr, "rank %d: ", own_rank);
    fprintf(stderr, "%s%s\n", prefix, message);
    funlockfile(stderr);
}

#define FORMAT_MESSAGE(message, format)                 \
    char message[MESSAGE_BYTES];                        \
    va_list values;                                     \
    va_start(values, format);                           \
    vsnprintf(message, sizeof message, format, values); \
    va_end(values)

void note(const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    if (!quiet && !own_rank)
        say("", message);
}

void warning(const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    if (!own_rank)
        say("warning: ", message);
}

void pass_on_note(void *unused, bool is_warning, const char *text) {
    (void)unused;
    (is_warning ? warning : note)("%s", text);
}

void be_quiet(void) {
    quiet = true;
}

void speak_as_rank(int rank) {
    own_rank = rank;
}

void on_abandon(void (*handler)(int status)) {
    if (handler_count == MOST_HANDLERS)
        fail("internal error: too many handlers");
    handlers[handler_count] = handler;
    handler_count++;
}

/* Other threads may be deep in the library or a driver, so this skips the exit handlers. */
static _Noreturn void abandon(int status, char *message) {
    /* Most faults strike every rank alike. Rank 0 gets the time to report first and end them all.
     */
    if (own_rank && !caught)
        clock_sleep(1);
    static pthread_mutex_t only_one = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&only_one);
    int number = caught;
    if (number && !own_rank)
        say("lockstep: ", (char[]){"interrupted"});
    else if (!number)
        say(opens_with_place(message) ? "" : "lockstep: ", message);
    for (int i = handler_count; i-- > 0;)
        handlers[i](number ? 128 + number : status);
    if (number) {
        /* Dying of the signal is what tells a shell to stop its script too. */
        signal(number, SIG_DFL);
        raise(number);
    }
    _exit(number ? 128 + number : status);
}

void refuse(const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    abandon(STATUS_BAD_INPUT, message);
}

void fail(const char *format, ...) {
    FORMAT_MESSAGE(message, format);
    abandon(STATUS_FAILED, message);
}

void require(lockstep_status status, const lockstep_error *error) {
    if (status == LOCKSTEP_BAD_INPUT)
        refuse("%s", error->message);
    if (status != LOCKSTEP_OK)
        fail("%s", error->message);
}

bool interrupted(void) {
    return caught != 0;
}

static void catch_signal(int number) {
    caught = number;
    sem_post(&signalled);
}

/* Unlike SIG_IGN, this is not inherited by the compilers that the library starts. */
static void pass_over_signal(int number) {
    (void)number;
}

/* The library gets a moment to stop by itself and tidy its cache. */
static void *await_signal(void *unused) {
    (void)unused;
    while (sem_wait(&signalled) != 0)
        continue;
    clock_sleep(0.3);
    fail("interrupted");
}

void watch_signals(void) {
    struct sigaction action = {.sa_handler = pass_over_signal, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);

    pthread_t watcher;
    sem_init(&signalled, 0, 0);
    /* With no thread to spare, a signal ends the run at once, and its last checkpoint stands. */
    if (pthread_create(&watcher, NULL, await_signal, NULL) != 0)
        return;
    pthread_detach(watcher);
    action.sa_handler = catch_signal;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaction(SIGHUP, &action, NULL);
}
