/* Memory that is freed all at once, and the way out of work that fails.
 *
 * Work on an arena runs between ARENA_TRY and arena_done. In there, allocation never returns NULL:
 * like arena_fail, it jumps back, and ARENA_TRY takes its failure branch. Nothing leaks on the way,
 * because everything that such work owns belongs to the arena. One thread uses an arena at a time,
 * and a jump must not leave the body of a parallel loop.
 *
 *     arena_guard guard;
 *     if (ARENA_TRY(arena, &guard, error))
 *         return false;
 *     ...
 *     return arena_done(arena);
 */
#ifndef SUPPORT_ARENA_H
#define SUPPORT_ARENA_H

#include "support/error.h"

#include <setjmp.h>

typedef struct arena arena;

typedef struct arena_guard {
    jmp_buf escape;
    lockstep_error *error;
    struct arena_guard *outer;
} arena_guard;

arena *arena_create(void); /* NULL without memory */
void arena_free(arena *a);

/* Scratch memory that fails into its parent's guard. Freeing the parent frees it too. */
arena *arena_child(arena *parent);

/* Makes `a` a child of `parent`, so that it outlasts the arena that it was a child of. With NULL,
 * it becomes an arena by itself. */
void arena_adopt(arena *parent, arena *a);

#define ARENA_TRY(a, guard, error) setjmp(arena_enter(a, guard, error)->escape)
arena_guard *arena_enter(arena *a, arena_guard *guard, lockstep_error *error);
bool arena_done(arena *a); /* always true */

_Noreturn void arena_fail(arena *a, lockstep_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Zeroed, and aligned for any scalar type. */
void *arena_alloc(arena *a, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(arena *a, const void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));
char *arena_format(arena *a, const char *format, ...) PRINTF_LIKE(2, 3);

/* Calls release(object) when the arena is freed, latest first; at once if that cannot be noted. */
void arena_defer(arena *a, void (*release)(void *), void *object);

/* Room for one more after `count` items, in an array that only this function has ever sized. */
void *arena_grow(arena *a, void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define NEW(a, type, count) ((type *)arena_alloc(a, (size_t)(count), sizeof(type)))
#define COPY(a, items, count) arena_copy(a, items, (size_t)(count), sizeof *(items))
/* Appends a zeroed item to `items`, which holds `count`, and points at it. */
#define APPEND(a, items, count) \
    ((items) = arena_grow(a, items, (size_t)(count), sizeof *(items)), &(items)[(count)++])

#endif
