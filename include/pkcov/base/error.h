/* A failing function returns false or NULL and fills its caller's Error. */
#ifndef PKCOV_BASE_ERROR_H
#define PKCOV_BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

typedef struct {
    bool usage; /* the request is malformed, rather than impossible to serve */
    char message[1024];
    char remedies[256]; /* the settings that it names, a line each, once it is worded */
} Error;

/* Messages say where (file, line, column), what is wrong and what to do about it. */
void error_set(Error *error, bool usage, const char *format, ...) PRINTF_LIKE(3, 4);
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_result(void)
{
    return false;
}

/* For `return FAIL(error, ...)`. Macros, so that static analysis sees the false. */
#define FAIL(error, ...) (error_set(error, false, __VA_ARGS__), error_result())
#define FAIL_USAGE(error, ...) (error_set(error, true, __VA_ARGS__), error_result())
/* Puts a location in front of the message that a callee left. */
#define FAIL_WITHIN(error, ...) (error_prefix(error, __VA_ARGS__), error_result())

#endif
