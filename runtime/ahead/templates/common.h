#include "problem.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A solver uses only some of the functions that it shares with the library. */
#pragma GCC diagnostic ignored "-Wunused-function"
#ifdef __CUDACC__
#pragma nv_diag_suppress 177
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif

/* Nothing but the header's functions and names is visible outside this file. */
#define INTERNAL static
#define DEVICE_NEW(s, type, count) ((type *)stream_alloc(s, (size_t)(count), sizeof(type)))
