/* Real and complex numbers as people type them and as programs print them. */
#ifndef SUPPORT_NUMBER_H
#define SUPPORT_NUMBER_H

#include <lockstep.h>

/* In place: typographic signs and spaces become ASCII, and outer spaces go. */
void tidy_text(char *text);

/* Reads tidy text with decimal points, in the C locale. Returns NULL, or what is wrong, as in "is
 * not a number". */
const char *number_read(const char *text, lockstep_complex *value);

/* Whether the text is meant as a number, even if it is out of range or has decimal commas. */
bool looks_numeric(const char *text);

#endif
