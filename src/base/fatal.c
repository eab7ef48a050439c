#include "pkcov/base/fatal.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MOST_UNFINISHED = 8 /* an export has three */
};

static void (*_Atomic last_cleanup)(void);
static _Atomic(const char *) unfinished[MOST_UNFINISHED];

void fatal_set_cleanup(void (*cleanup)(void))
{
    last_cleanup = cleanup;
}

void fatal(const char *message)
{
    static pthread_mutex_t first_only = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first_only);
    void (*cleanup)(void) = last_cleanup;
    if (cleanup)
        cleanup();
    for (size_t i = 0; i < MOST_UNFINISHED; i++) {
        const char *path = unfinished[i];
        if (path)
            unlink(path);
    }
    fprintf(stderr, "pkcov: %s\n", message);
    _exit(1);
}

void fatal_replace_unfinished(const char *before, const char *after)
{
    for (size_t i = 0; i < MOST_UNFINISHED; i++) {
        const char *expected = before;
        if (atomic_compare_exchange_strong(&unfinished[i], &expected, after))
            return;
    }
}
