/* Messages on standard error, and the ways in which the program ends early. */
#ifndef CLI_BASE_FAIL_H
#define CLI_BASE_FAIL_H

#include <lockstep.h>

#define FORMAT(string, first) __attribute__((format(printf, string, first)))

enum { STATUS_FINISHED, STATUS_FAILED, STATUS_BAD_INPUT, STATUS_INCOMPLETE };

/* These end the program, from any thread: `refuse` for bad usage or input, `fail` otherwise. */
_Noreturn void refuse(const char *format, ...) FORMAT(1, 2);
_Noreturn void fail(const char *format, ...) FORMAT(1, 2);
/* Ends the program unless a call of the library went well. */
void require(lockstep_status status, const lockstep_error *error);

void note(const char *format, ...) FORMAT(1, 2);
void warning(const char *format, ...) FORMAT(1, 2);
/* Either of those, as a callback for the library. */
void pass_on_note(void *unused, bool is_warning, const char *text);
/* Drops notes, but not warnings. */
void be_quiet(void);
/* Ranks other than 0 report only their failures. */
void speak_as_rank(int rank);
/* Shows a line that the next one, or any message, replaces. NULL just removes it. */
void show_status(const char *line);

/* Adds to what is done, last first, when the program ends early. `status` is the exit status, which
 * is above 128 after a signal. A handler may run beside other threads, and must not fail. */
void on_abandon(void (*handler)(int status));

/* Makes Ctrl-C and its like end the program through those handlers. */
void watch_signals(void);
bool interrupted(void);

#endif
