/* Compiling ahead of time: a solver as C and CUDA source that needs nothing of Lockstep's. */
#ifndef RUNTIME_AHEAD_AHEAD_H
#define RUNTIME_AHEAD_AHEAD_H

#include "runtime/device/source.h"
#include "runtime/job/pipeline.h"
#include "support/embedded.h"
#include "support/text.h"

/* One kernel of the generated source, compiled apart from the others. */
typedef struct scope {
    const char *name;
    kernel_spec spec;
    const char *source; /* as NVRTC would get it */
} scope;

/* All that the generated files say. */
typedef struct blueprint {
    const char *name; /* a C identifier */
    const model *model;
    const pipeline *pipeline;
    const route *routes; /* [parts] */
    int scope_count;
    scope *scopes;
    int (*stages)[STAGE_COUNT]; /* [parts]: each stage's scope, or -1 if it never runs */
} blueprint;

/* Each part's start and first round: as the pilot chooses for these instances, if there are any. */
const route *ahead_routes(solver_core *solver, const lockstep_complex *samples, uint64_t count);

/* ---- Pieces of the source, for CUDA or for C ---- */

/* Has the file read once more for each kernel. */
void scopes_print_readings(text *t, const blueprint *b, bool cuda);
/* What those readings see: every kernel's source, with each file and program once. */
void scopes_print_sources(text *t, const blueprint *b, bool cuda);

/* The sizes, start roots and layout. */
void tables_print_sizes(text *t, const blueprint *b, bool cuda);
void tables_print(text *t, const blueprint *b, bool cuda);

/* ---- Pasting files together ---- */

typedef struct word_set {
    arena *arena;
    int count;
    const char **items;
} word_set;

/* Returns whether the word is new. */
bool words_add(word_set *set, const char *word, size_t length);

/* Adds a file of runtime/kernels or runtime/track to a set, after the files that it includes. */
void paste_gather(word_set *files, const char *name);
const char *paste_text_of(arena *a, const char *name);
/* Writes a file without its #include "..." lines. With `local`, its functions become static. */
void paste_file(text *t, const char *name, bool local);
/* Writes the file with those that it includes in their places, but for the ones in `done`. */
void paste_nested(text *t, const char *name, word_set *done);

/* The macros that C source defines, and the other names that it declares at file scope. */
void scan_macros(word_set *macros, const char *source);
void scan_names(word_set *names, const char *source);

/* One of the files that `lockstep compile` writes. */
typedef struct product {
    const char *name;
    bytes content;
} product;

enum { SOURCE_FILES = 5 };
void ahead_sources(arena *a, product files[SOURCE_FILES], const blueprint *b);

extern const embedded_file embedded_templates[]; /* runtime/ahead/templates/ */
extern const embedded_file embedded_rounds[];    /* runtime/track/ */

#endif
