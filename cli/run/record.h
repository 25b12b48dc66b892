/* The streams of a checkpoint that are read back hold records, so that damage shows. A record is
 * two words, its length and its checksum, and then its content. */
#ifndef CLI_RUN_RECORD_H
#define CLI_RUN_RECORD_H

#include "cli/base/store.h"

void record_append(buffer *to, const void *bytes, size_t length);

/* Reads the content of the record at `*offset` and moves past it. False at the end. */
bool record_read(const store *from, uint64_t *offset, buffer *record);

/* Copies records of format 2, which differ only in their checksums. */
void record_copy_format_2(store *to, const store *from);

/* Ends the program, for a record of this stream that makes no sense. */
_Noreturn void record_refuse(const store *from);

#endif
