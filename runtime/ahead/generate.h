/* What the files of this folder share. */
#ifndef RUNTIME_AHEAD_GENERATE_H
#define RUNTIME_AHEAD_GENERATE_H

#include "runtime/ahead/ahead.h"
#include "runtime/device/source.h"
#include "runtime/job/plan.h"

/* One kernel of a generated solver: a kernel's source with its own shapes and arithmetic. */
typedef struct generated_kernel {
    const char *name; /* a C identifier that no other has */
    kernel_spec spec;
    const char *source; /* as a device would compile it, by which copies are recognised */
} generated_kernel;

/* All that the generated files say. */
typedef struct generated_solver {
    const char *name; /* a C identifier */
    const model *model;
    const job_programs *programs;
    const part_plan *parts; /* [parts] */
    int kernel_count;
    generated_kernel *kernels;
    int (*stages)[STAGE_COUNT]; /* [parts]: each stage's kernel, or -1 if it never runs */
} generated_solver;

typedef struct generated_file {
    const char *name;
    bytes content;
} generated_file;

/* Each part's start and first round: as the pilot chooses for these instances, if there are any. */
const part_plan *ahead_part_plans(solver_core *solver, const lockstep_complex *samples,
                                  uint64_t count);

enum { SOURCE_FILES = 5 };
void ahead_sources(arena *a, generated_file files[SOURCE_FILES], const generated_solver *g,
                   const generated_solver *gpu);

bytes ahead_bundle(solver_core *solver, const char *const *architectures, int count);

/* ---- Pieces of the source, for CUDA or for C ---- */

/* Pastes the kernels' files that do not depend on lanes, but for those in `done`. */
void kernels_print_shared(text *t, const generated_solver *g, string_set *done);
/* Has the file read once more for each kernel, and defines NAME_kernel for the streams to launch.
 */
void kernels_print_readings(text *t, const generated_solver *g, bool cuda);
/* What those readings see: the programs, and once each file that is not in `done`. */
void kernels_print_sources(text *t, const generated_solver *g, string_set *done, bool cuda);

void tables_print_sizes(text *t, const generated_solver *g, bool cuda);
/* The names, the start roots and the layout. */
void tables_print(text *t, const generated_solver *g);

#endif
