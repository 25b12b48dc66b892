/* Classes of the integers below some count, merged two at a time (union-find). */
#ifndef SUPPORT_PARTITION_H
#define SUPPORT_PARTITION_H

#include "support/arena.h"

/* Each member starts in a class of its own. */
static inline int *partition_create(arena *a, int count) {
    int *classes = NEW(a, int, count);
    for (int i = 0; i < count; i++)
        classes[i] = i;
    return classes;
}

/* The least member of a member's class. */
static inline int partition_least(int *classes, int member) {
    while (classes[member] != member) {
        classes[member] = classes[classes[member]];
        member = classes[member];
    }
    return member;
}

static inline void partition_join(int *classes, int a, int b) {
    a = partition_least(classes, a);
    b = partition_least(classes, b);
    classes[a < b ? b : a] = a < b ? a : b;
}

#endif
