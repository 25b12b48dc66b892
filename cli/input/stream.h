/* An input file as the library reads it. All that is read goes into the job's fingerprint. */
#ifndef CLI_INPUT_STREAM_H
#define CLI_INPUT_STREAM_H

#include <lockstep.h>

/* "-" is standard input. Notes about the file go to standard error. */
lockstep_input input_open(const char *path);
void input_close(const lockstep_input *input);

#endif
