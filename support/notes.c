#include "support/notes.h"

void listener_tell(const lockstep_listener *listener, bool warning, const char *format, ...) {
    if (!listener || !listener->note)
        return;
    lockstep_error formatted;
    va_list values;
    va_start(values, format);
    error_vset(&formatted, LOCKSTEP_OK, format, values);
    va_end(values);
    listener->note(listener->context, warning, formatted.message);
}
