/* The bulk of a large direct solve, sent through the device rounds. */
#ifndef RUNTIME_ADAPTIVE_OFFLOAD_H
#define RUNTIME_ADAPTIVE_OFFLOAD_H

#include "runtime/adaptive/start_system.h"
#include "runtime/adaptive/survey.h"

/* Adds every path of a start system to the survey. The device's word is taken only for regular
 * ends, so it is used where a sample shows that most are, and the job repays setting it up. */
void offload_paths(survey *s, const start_system *start);

#endif
