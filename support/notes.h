/* Notes and warnings for the caller of a reader or of an export. */
#ifndef SUPPORT_NOTES_H
#define SUPPORT_NOTES_H

#include "support/error.h"

/* `listener` may be NULL, or lack its callback. */
void listener_tell(const lockstep_listener *listener, bool warning, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
