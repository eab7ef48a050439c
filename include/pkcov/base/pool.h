/*
 * A pool owns allocations and frees them together, so that error paths need no clean-up.
 * Any thread may allocate. Allocation never returns NULL: sizes are checked against stated limits
 * first, and if memory still runs out the program says so and exits.
 */
#ifndef PKCOV_BASE_POOL_H
#define PKCOV_BASE_POOL_H

#include "pkcov/base/error.h"

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_NULL __attribute__((returns_nonnull))

typedef struct Pool Pool;

Pool *pool_new(void) NEVER_NULL;
/* Drops one owner; the last one frees the memory. */
void pool_free(Pool *pool);
/* Adds an owner. */
Pool *pool_share(Pool *pool);
/* Keeps `other` alive as long as `pool`. */
void pool_keep(Pool *pool, Pool *other);
/* Calls `release(resource)` when the pool is freed. */
void pool_defer(Pool *pool, void (*release)(void *), void *resource);

/* Zeroed memory. */
void *pool_alloc(Pool *pool, size_t count, size_t size) NEVER_NULL;
void *pool_copy(Pool *pool, const void *source, size_t count, size_t size) NEVER_NULL;
char *pool_strdup(Pool *pool, const char *text) NEVER_NULL;
char *pool_strndup(Pool *pool, const char *text, size_t length) NEVER_NULL;
char *pool_printf(Pool *pool, const char *format, ...) PRINTF_LIKE(2, 3) NEVER_NULL;
char *pool_vprintf(Pool *pool, const char *format, va_list arguments) PRINTF_LIKE(2, 0) NEVER_NULL;
/* Room for one more element, in an array that has only ever been grown by this function. */
void *pool_grow(Pool *pool, void *array, size_t count, size_t size) NEVER_NULL;

#define POOL_NEW(pool, type, count) ((type *)pool_alloc(pool, count, sizeof(type)))
/* Appends an element and yields it, as in `PUSH(pool, names, count) = name`. */
#define PUSH(pool, array, count) \
    (*((array) = pool_grow(pool, (void *)(array), count, sizeof *(array)), &(array)[(count)++]))

/* Passes on what a library allocated, or exits as described above if that is NULL. */
void *must_have(void *memory) NEVER_NULL;

#endif
