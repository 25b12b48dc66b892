/* The binary form of a set of start roots, which the cache uses too. docs/files.md has its layout.
 */
#ifndef RUNTIME_START_START_FILE_H
#define RUNTIME_START_START_FILE_H

#include "compiler/front/model.h"
#include "runtime/device/cache.h"
#include "runtime/start/report.h"

typedef struct start_file {
    int unknowns, parameters;
    /* The roots were verified for the equations, exclusions and symmetries that have this digest.
     */
    uint8_t family[DIGEST_BYTES];
    uint8_t checksum[DIGEST_BYTES]; /* of a file that was read */
    start_report report;
    start_set set;
} start_file;

/* The file is these pieces in turn. The roots are not copied. */
enum { START_FILE_PIECES = 4 };
void start_file_pieces(arena *a, bytes pieces[START_FILE_PIECES], const start_file *file,
                       int threads);

/* Returns whether the file is of this form. If so, `*fault` is NULL or says what is wrong with it.
 */
bool start_file_read(arena *a, start_file *file, const char *path, int threads, const char **fault);

/* Makes the roots of a file the model's start roots, or returns false if it is not of this form. */
bool start_file_load(arena *a, model *m, const char *path);

#endif
