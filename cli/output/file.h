/* Output files, which appear whole or not at all. A path of NULL or "-" is standard output. */
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include "cli/base/store.h"

/* Append to `bytes`. A regular file is written under another name, and replaced on closing. Pipes
 * and devices are written directly. */
typedef struct output {
    store bytes;
    char *temporary;
} output;

void output_open(output *out, const char *path);
void output_close(output *out);
void output_whole(const char *path, const void *bytes, size_t length);

/* Puts a finished file in place by renaming it. False if it has to be copied instead. */
bool output_adopt(const char *path, const char *finished);

/* Refuses a path that plainly cannot be written. */
void output_check(const char *path);
/* Whether the path is, or will be, a regular file. */
bool output_is_file(const char *path);
bool output_is_discarded(const char *path); /* it leads to /dev/null */
bool output_would_replace(const char *path, const char *input);
bool output_is_shared(const char *path, const char *other_output);

/* Whether the path ends with the suffix, in any case. */
bool has_suffix(const char *path, const char *suffix);

#endif
