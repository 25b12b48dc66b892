/* The program's only calls of the allocator. */
#include "cli/base/memory.h"

#include <stdlib.h>

void *reallocate(void *block, size_t bytes) {
    void *moved = realloc(block, bytes ? bytes : 1);
    if (!moved)
        fail("out of memory");
    return moved;
}

void release(void *block) {
    free(block);
}
