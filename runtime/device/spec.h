/* A kernel's spec: all that a device needs to know to compile it, interpret it and launch it. */
#ifndef RUNTIME_DEVICE_SPEC_H
#define RUNTIME_DEVICE_SPEC_H

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/listing.h"
#include "compiler/codegen/program.h"
#include "runtime/device/launch.h"
#include "runtime/device/native.h"

enum { MOST_SHAPES = 48, MOST_PROGRAMS = 32 };

/* What a kernel knows of its problem: its shapes, which are integers such as the number of
 * unknowns, and its generated programs. Each set of kernels numbers its own. A compiled kernel has
 * them in its source, and an interpreted one reads them from here. */
typedef struct kernel_model {
    int shapes[MOST_SHAPES];
    const program *programs[MOST_PROGRAMS];
    const listing *listings[MOST_PROGRAMS]; /* made by the device, for double-double arithmetic */
} kernel_model;

/* A kernel on the CPU. It makes the calls numbered from `first`, each with one vector of lanes. */
typedef void kernel_function(const kernel_model *m, const void *arguments, uint64_t first,
                             uint64_t count);

typedef struct kernel_spec {
    const char *name;    /* of the kernel's function */
    const char *variant; /* a word that tells it from others of that name in reports, or NULL */
    /* Paths among the embedded sources. The generated programs go between the two files. */
    const char *prelude, *file;
    launch_geometry geometry;
    arithmetic_kind arithmetic;
    /* The same source, built into the library in double precision or more: with one lane, and for
     * each set of vector instructions unless the geometry is scalar. */
    kernel_function *interpreted, *interpreted_vectors[VECTOR_SET_COUNT];
    bool seldom_used; /* so that compiling it for a CPU would not pay */
    kernel_model model;
    /* What the source calls each shape and program; NULL for those that this kernel lacks. */
    const char *shape_names[MOST_SHAPES], *program_names[MOST_PROGRAMS];
} kernel_spec;

/* The name and whatever sets this spec apart, as in "track (single)" or "track_single". */
char *kernel_label(arena *a, const kernel_spec *spec, const char *before, const char *after);

#endif
