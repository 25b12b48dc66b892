/* The inside of a lockstep_system. */
#ifndef RUNTIME_SYSTEM_H
#define RUNTIME_SYSTEM_H

#include "compiler/model.h"

struct lockstep_system {
    arena *arena;
    model *model;
};

#endif
