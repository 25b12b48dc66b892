/* The stream of candidates: what each range of tasks offers for the short list of designs. */
#ifndef CLI_RUN_CANDIDATES_H
#define CLI_RUN_CANDIDATES_H

#include "cli/base/store.h"

/* Appends a record with the first `rows` rows of a delivery, and with its misses.
 * `certificates` is NULL unless the job certifies. */
void candidates_pack(buffer *to, const lockstep_designs *designs,
                     const lockstep_certificate *certificates, size_t rows, int columns);

/* The rows and misses of a whole stream, for a job of `tasks` tasks. If it certifies, the rows'
 * certificates are appended to `certificates`, which is otherwise NULL. */
lockstep_designs candidates_read(const store *from, uint64_t tasks, int columns, int drivers,
                                 buffer *certificates);
void candidates_free(lockstep_designs *all);

#endif
