/* The user's names and paths as text in each of the formats, whatever bytes they hold. */
#ifndef CLI_REPORT_TEXT_H
#define CLI_REPORT_TEXT_H

#include "cli/base/memory.h"

#include <jansson.h>

/* In all three, a byte that is not UTF-8 becomes U+FFFD. */
void append_xml_text(buffer *to, const char *text);
void append_dxf_text(buffer *to, const char *text);
/* NULL gives null. */
json_t *json_text(const char *text);

/* One word of a command, quoted for a POSIX shell if it needs that. */
void append_shell_word(buffer *to, const char *word);

/* Call this before making any JSON value: running out of memory then ends the program. */
void json_begin(void);
/* Null unless the number is finite. */
json_t *json_number(double value);
json_t *json_numbers(const double *values, size_t count);
/* Appends the value, with Jansson's `flags`, and frees it. */
void append_json(buffer *to, json_t *value, size_t flags);

#endif
