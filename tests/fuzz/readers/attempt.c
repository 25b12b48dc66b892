/* Stands in for cli/base/fail.c and cli/base/memory.c. */
#include "tests/fuzz/readers/attempt.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

static jmp_buf refused;
static void **blocks;
static size_t block_count;

static void forget(const void *block) {
    for (size_t i = block_count; block && i-- > 0;)
        if (blocks[i] == block) {
            blocks[i] = blocks[--block_count];
            return;
        }
}

void *reallocate(void *block, size_t bytes) {
    static size_t capacity;
    forget(block);
    if (block_count == capacity) {
        capacity = 2 * capacity + 1024;
        void **more = realloc(blocks, capacity * sizeof *blocks);
        CHECK(more);
        blocks = more;
    }
    void *moved = realloc(block, bytes ? bytes : 1);
    CHECK(moved);
    return blocks[block_count++] = moved;
}

void release(void *block) {
    forget(block);
    free(block);
}

/* Messages are formatted, so that the sanitizers see their arguments. */
#define FORMAT_MESSAGE(format)                          \
    char message[8192];                                 \
    va_list values;                                     \
    va_start(values, format);                           \
    vsnprintf(message, sizeof message, format, values); \
    va_end(values)

void refuse(const char *format, ...) {
    FORMAT_MESSAGE(format);
    longjmp(refused, 1);
}

void fail(const char *format, ...) {
    FORMAT_MESSAGE(format);
    fprintf(stderr, "%s\n", message);
    abort();
}

void note(const char *format, ...) {
    FORMAT_MESSAGE(format);
}

void warning(const char *format, ...) {
    FORMAT_MESSAGE(format);
}

void require(lockstep_status status, const lockstep_error *error) {
    if (status != LOCKSTEP_OK)
        refuse("%s", error->message);
}

void on_abandon(void (*handler)(int status)) {
    (void)handler;
}

void speak_as_rank(int rank) {
    (void)rank;
}

void attempt(void (*reader)(const uint8_t *bytes, size_t length), void (*tidy)(void),
             const uint8_t *bytes, size_t length) {
    volatile bool finished = false;
    if (!setjmp(refused)) {
        reader(bytes, length);
        finished = true;
    }
    if (tidy)
        tidy();
    CHECK(!finished || !block_count);
    while (block_count)
        free(blocks[--block_count]);
}
