/* Filling in the caller's lockstep_error. */
#ifndef SUPPORT_ERROR_H
#define SUPPORT_ERROR_H

#include <lockstep.h>
#include <stdarg.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* Each returns false, so that a failing function can end with `return error_set(...)`. */
bool error_set(lockstep_error *error, lockstep_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool error_vset(lockstep_error *error, lockstep_status status, const char *format, va_list values)
    PRINTF_LIKE(3, 0);
bool error_no_memory(lockstep_error *error);

/* Ends a public call: hands `own` to the caller, who may have passed NULL, unless all went well. */
lockstep_status error_finish(lockstep_error *caller, const lockstep_error *own, bool ok);

#endif
