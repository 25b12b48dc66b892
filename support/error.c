#include "support/error.h"

#include "support/plain_locale.h"

bool error_vset(lockstep_error *error, lockstep_status status, const char *format, va_list values) {
    error->status = status;
    plain_vsnprintf(error->message, sizeof error->message, format, values);
    return false;
}

bool error_set(lockstep_error *error, lockstep_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    error_vset(error, status, format, values);
    va_end(values);
    return false;
}

bool error_no_memory(lockstep_error *error) {
    return error_set(error, LOCKSTEP_NO_MEMORY, "out of memory");
}

lockstep_status error_finish(lockstep_error *caller, const lockstep_error *own, bool ok) {
    if (caller && ok) {
        caller->status = LOCKSTEP_OK;
        caller->message[0] = '\0';
    } else if (caller) {
        *caller = *own;
    }
    return ok ? LOCKSTEP_OK : own->status;
}
