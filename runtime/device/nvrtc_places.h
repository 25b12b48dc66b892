/* Where NVRTC may lie, and how a user can get it. */
#ifndef RUNTIME_DEVICE_NVRTC_PLACES_H
#define RUNTIME_DEVICE_NVRTC_PLACES_H

#include "support/arena.h"

/* The folders to try for a major version, in order and with colons between them. An empty one
 * stands for the system's search path. */
const char *nvrtc_places(arena *a, int major);

/* What to do so that one of those folders has it. */
const char *nvrtc_cure(arena *a, int major);

#endif
