/* The way out when nothing can be returned: memory or threads have run out. */
#ifndef PKCOV_BASE_FATAL_H
#define PKCOV_BASE_FATAL_H

_Noreturn void fatal(const char *message);
/* Runs before the message, on whichever thread fails. The workbench restores the terminal here. */
void fatal_set_cleanup(void (*cleanup)(void));
/* Lists the files that a fatal error removes. A NULL `before` adds one; `after`, drops it. */
void fatal_replace_unfinished(const char *before, const char *after);

#endif
