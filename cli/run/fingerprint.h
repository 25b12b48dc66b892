/* The job's fingerprint: a SHA-256 of what the user asked for. A checkpoint, or another rank, must
 * have the same. It takes in nothing that a release decides, such as its version, its defaults or
 * the text of a shipped problem, so a checkpoint outlives the release that wrote it.
 *
 * The calls come in the order in which they stand here. To change that order, or what a command
 * hands over, is to change the format of checkpoints. */
#ifndef CLI_RUN_FINGERPRINT_H
#define CLI_RUN_FINGERPRINT_H

#include <lockstep.h>

enum { FINGERPRINT_BYTES = 32 };

/* Each use of an option that can change the output, as typed. `in_order` is for those whose order
 * matters, which are the constraints. */
void fingerprint_typed(const char *name, const char *value, bool in_order);

/* The command, and NAME=VALUE for each of its other options that is not at its default. */
void fingerprint_command(const char *name, const char **settings, size_t count);

/* Input files are hashed only after this call, since most runs have no use for a fingerprint. */
void fingerprint_enable(bool resuming);

/* The bytes of each table, task file and file of constraints as they are read, before any decoding
 * and in pieces of any size. The task file comes before the constraints. */
void fingerprint_input(const void *bytes, size_t length);
void fingerprint_end_input(void);

/* An option that changes the output only in some jobs, and in none of release 0.1.0. */
void fingerprint_number(const char *name, double value);

/* `path` is the file that the system was loaded from, or the name of a shipped problem. */
void fingerprint_system(const lockstep_system *system, const char *path, bool has_start_file);

void fingerprint_get(uint8_t digest[FINGERPRINT_BYTES]);

#endif
