/* How the host writes the spec of a kernel that is written in lanes. */
#ifndef KERNELS_LANE_DESCRIBE_H
#define KERNELS_LANE_DESCRIBE_H

#include "runtime/device/spec.h"
#include "runtime/kernels/lane/base.h"

#define KERNEL_SOURCE(folder, function)                          \
    .name = #function, .prelude = "runtime/kernels/lane/lane.h", \
    .file = "runtime/kernels/" #folder "/" #function ".h"

/* The kernel of runtime/kernels/FOLDER/FUNCTION.h, with one scalar call for each item. The library
 * must have it built in as FUNCTION_entry: see interpret.h. */
#define SCALAR_KERNEL(folder, function)                                                        \
    ((kernel_spec){KERNEL_SOURCE(folder, function), .geometry = {LAUNCH_SCALAR, .members = 1}, \
                   .interpreted = function##_entry})

/* The same for a kernel that gives each item a lane, and is built in for each set of vectors. */
#define VECTOR_KERNEL(folder, function, form)                                         \
    ((kernel_spec){KERNEL_SOURCE(folder, function), .geometry = {form, .members = 1}, \
                   .interpreted = function##_entry,                                   \
                   .interpreted_vectors = {function##_plain, function##_avx2, function##_avx512}})
/* The same in double-double arithmetic, built in as precise_FUNCTION. */
#define PRECISE_KERNEL(folder, function, form)                                                    \
    ((kernel_spec){KERNEL_SOURCE(folder, function), .geometry = {form, .members = 1},             \
                   .arithmetic = ARITHMETIC_DOUBLE_DOUBLE, .seldom_used = true,                   \
                   .interpreted = precise_##function##_entry,                                     \
                   .interpreted_vectors = {precise_##function##_plain, precise_##function##_avx2, \
                                           precise_##function##_avx512}})
#define DECLARE_VECTOR_KERNEL(function) \
    kernel_function function##_entry, function##_plain, function##_avx2, function##_avx512

/* These give a kernel what it asks for with SHAPE(name) and RUN(name, ...). The names.h of its
 * folder lists the names. */
#define SET_SHAPE(spec, name, value) \
    ((spec)->shape_names[SHAPE_##name] = #name, (spec)->model.shapes[SHAPE_##name] = (value))
#define SET_PROGRAM(spec, name, value)              \
    ((spec)->program_names[PROGRAM_##name] = #name, \
     (spec)->model.programs[PROGRAM_##name] = (value))

#endif
