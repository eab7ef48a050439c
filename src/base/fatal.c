#include "pkcov/base/fatal.h"

#include "pkcov/base/files.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void (*_Atomic last_cleanup)(void);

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
    drafts_abandon();
    fprintf(stderr, "pkcov: %s\n", message);
    _exit(1);
}
