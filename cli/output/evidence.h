/* What a run's complete instances rest on, for people and as JSON. */
#ifndef CLI_OUTPUT_EVIDENCE_H
#define CLI_OUTPUT_EVIDENCE_H

#include "cli/base/memory.h"
#include "cli/output/summary.h"

#include <jansson.h>

/* A whole line, or nothing if no instance is complete. */
void evidence_describe(buffer *to, const run_summary *summary);
json_t *evidence_json(const run_summary *summary);

#endif
