/* How many start roots there are thought to be, for people and as JSON. */
#ifndef CLI_OUTPUT_ESTIMATE_H
#define CLI_OUTPUT_ESTIMATE_H

#include <jansson.h>
#include <lockstep.h>

/* The lines that `start --estimate` prints, to be released. */
char *estimate_describe(const lockstep_estimate *e);

/* Warns that every instance or task, whichever `unit` says, lacks a share of its roots. */
void estimate_warn(const lockstep_estimate *e, const char *unit);

json_t *estimate_json(const lockstep_estimate *e);
/* What monodromy did to get there. */
json_t *estimate_search_json(const lockstep_estimate *e);

#endif
