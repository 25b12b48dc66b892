#include "support/arena.h"

#include "support/plain_locale.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16, FIRST_CAPACITY = 4 };

typedef struct block {
    struct block *next;
    max_align_t data[];
} block;

typedef struct deferred {
    struct deferred *next;
    void (*release)(void *);
    void *object;
} deferred;

struct arena {
    block *blocks;
    char *spare;
    size_t spare_bytes;
    deferred *deferred;
    arena_guard *guard;
    arena *parent, *children, *sibling;
};

arena *arena_create(void) {
    return calloc(1, sizeof(arena));
}

static void leave_parent(arena *a) {
    if (!a->parent)
        return;
    arena **link = &a->parent->children;
    while (*link != a)
        link = &(*link)->sibling;
    *link = a->sibling;
}

void arena_adopt(arena *parent, arena *a) {
    leave_parent(a);
    a->parent = parent;
    if (!parent)
        return;
    a->sibling = parent->children;
    parent->children = a;
}

arena *arena_child(arena *parent) {
    arena *child = arena_create();
    if (!child)
        arena_fail(parent, LOCKSTEP_NO_MEMORY, "out of memory");
    arena_adopt(parent, child);
    return child;
}

static void release_tree(arena *a) {
    for (arena *child = a->children, *next; child; child = next) {
        next = child->sibling;
        release_tree(child);
    }
    for (deferred *d = a->deferred; d; d = d->next)
        d->release(d->object);
    for (block *b = a->blocks, *next; b; b = next) {
        next = b->next;
        free(b);
    }
    free(a);
}

void arena_free(arena *a) {
    if (!a)
        return;
    leave_parent(a);
    release_tree(a);
}

arena_guard *arena_enter(arena *a, arena_guard *guard, lockstep_error *error) {
    guard->error = error;
    guard->outer = a->guard;
    a->guard = guard;
    return guard;
}

bool arena_done(arena *a) {
    a->guard = a->guard->outer;
    return true;
}

void arena_fail(arena *a, lockstep_status status, const char *format, ...) {
    while (!a->guard)
        a = a->parent;
    arena_guard *guard = a->guard;
    /* The arguments may point into the error that is about to be overwritten. */
    lockstep_error error;
    va_list values;
    va_start(values, format);
    error_vset(&error, status, format, values);
    va_end(values);
    *guard->error = error;
    a->guard = guard->outer;
    longjmp(guard->escape, 1);
}

static void *try_alloc(arena *a, size_t bytes) {
    bytes = (bytes / sizeof(max_align_t) + 1) * sizeof(max_align_t);
    if (bytes > a->spare_bytes) {
        bool own_block = bytes > BLOCK_BYTES / 4;
        block *b = calloc(1, sizeof(block) + (own_block ? bytes : BLOCK_BYTES));
        if (!b)
            return NULL;
        b->next = a->blocks;
        a->blocks = b;
        if (own_block)
            return b->data;
        a->spare = (char *)b->data;
        a->spare_bytes = BLOCK_BYTES;
    }
    void *memory = a->spare;
    a->spare += bytes;
    a->spare_bytes -= bytes;
    return memory;
}

void *arena_alloc(arena *a, size_t count, size_t size) {
    bool fits = size == 0 || count <= PTRDIFF_MAX / 2 / size;
    void *memory = fits ? try_alloc(a, count * size) : NULL;
    if (!memory)
        arena_fail(a, LOCKSTEP_NO_MEMORY, "out of memory");
    return memory;
}

void *arena_copy(arena *a, const void *items, size_t count, size_t size) {
    void *copy = arena_alloc(a, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_format(arena *a, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t size = (size_t)plain_vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *result = arena_alloc(a, size, 1);
    va_start(values, format);
    plain_vsnprintf(result, size, format, values);
    va_end(values);
    return result;
}

void arena_defer(arena *a, void (*release)(void *), void *object) {
    deferred *d = try_alloc(a, sizeof *d);
    if (!d) {
        release(object);
        arena_fail(a, LOCKSTEP_NO_MEMORY, "out of memory");
    }
    *d = (deferred){a->deferred, release, object};
    a->deferred = d;
}

void *arena_grow(arena *a, void *items, size_t count, size_t size) {
    /* The capacity is implied: the least power of two that holds the items. */
    if (count == 0)
        return arena_alloc(a, FIRST_CAPACITY, size);
    if (count < FIRST_CAPACITY || (count & (count - 1))) {
        memset((char *)items + count * size, 0, size);
        return items;
    }
    return memcpy(arena_alloc(a, 2 * count, size), items, count * size);
}
