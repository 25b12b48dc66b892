/* The options with which any command exports a linkage and sizes its parts. */
#ifndef CLI_OUTPUT_EXPORTS_H
#define CLI_OUTPUT_EXPORTS_H

#include "cli/options.h"

#include <lockstep.h>

enum { EXPORT_FORMATS = LOCKSTEP_FORMAT_STL + 1 };

/* A size is 0 unless it was given. */
typedef struct export_choices {
    const char *paths[EXPORT_FORMATS];
    int unit;
    double hole_diameter, link_width, thickness, scale, ground_length;
} export_choices;

extern const option_group export_options;
extern export_choices exports;

/* The name that --unit gave, or NULL. */
const char *exports_unit(void);

/* Calls `set` with each size, by the library's name for it. */
void exports_set_sizes(void (*set)(void *context, const char *name, const char *value),
                       void *context);

#endif
