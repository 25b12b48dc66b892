/* Kernels for this CPU, built by the system's C compiler and loaded as shared objects. */
#ifndef RUNTIME_DEVICE_NATIVE_H
#define RUNTIME_DEVICE_NATIVE_H

#include "runtime/device/files.h"

typedef enum vector_set { VECTORS_PLAIN, VECTORS_AVX2, VECTORS_AVX512 } vector_set;
enum { VECTOR_SET_COUNT = VECTORS_AVX512 + 1 };

/* The widest that this CPU has, or the narrower one that LOCKSTEP_VECTORS names. */
vector_set native_vectors(void);
const char *vector_set_name(vector_set set);

static inline int vector_set_bytes(vector_set set) {
    return 16 << set;
}

/* The path of $LOCKSTEP_CC, or else of $CC, cc, gcc or clang; NULL if there is none. */
const char *native_compiler(arena *a);

/* All that the compiled code depends on, apart from its source. */
const char *native_identity(arena *a, const char *compiler, vector_set set);

bytes native_compile(arena *a, const char *compiler, vector_set set, const char *source);

typedef struct native_module {
    void *library;
    int descriptor;
} native_module;

/* Returns the address of `symbol`. */
void *native_load(arena *a, native_module *module, bytes code, const char *symbol);
void native_unload(native_module *module);

#endif
