#include "pkcov/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Lets a fatal error remove the unfinished files. An export has three at most. */
static _Atomic(const char *) unfinished[8];

static void replace_unfinished(const char *before, const char *after)
{
    for (size_t i = 0; i < COUNT_OF(unfinished); i++) {
        const char *expected = before;
        if (atomic_compare_exchange_strong(&unfinished[i], &expected, after))
            return;
    }
}

void drafts_abandon(void)
{
    for (size_t i = 0; i < COUNT_OF(unfinished); i++) {
        const char *path = unfinished[i];
        if (path)
            unlink(path);
    }
}

static void discard(void *resource)
{
    Draft *draft = resource;
    replace_unfinished(draft->temporary, NULL);
    if (draft->stream && draft->stream != stdout)
        fclose(draft->stream);
    if (draft->temporary)
        unlink(draft->temporary);
}

static bool cannot_write(const Draft *draft, Error *error)
{
    return FAIL(error, "cannot write %s: %s", draft->path, strerror(errno));
}

/* Beside the target, so that renaming it is atomic. */
static FILE *open_temporary(Pool *pool, Draft *draft, const struct stat *replaced)
{
    if (replaced && access(draft->path, W_OK) != 0)
        return NULL;
    draft->target = replaced ? realpath(draft->path, NULL) : strdup(draft->path);
    if (!draft->target)
        return NULL;
    pool_defer(pool, free, draft->target);
    const char *name = pool_printf(pool, ".pkcov-%ld-%p", (long)getpid(), (void *)draft);
    char *temporary = pool_strdup(pool, path_resolve(pool, name, draft->target));
    FILE *stream = fopen(temporary, "wxe");
    if (!stream)
        return NULL;
    draft->temporary = temporary;
    replace_unfinished(NULL, temporary);
    if (replaced)
        fchmod(fileno(stream), replaced->st_mode & 0777);
    return stream;
}

Draft *draft_open(Pool *pool, const char *path, Error *error)
{
    Draft *draft = POOL_NEW(pool, Draft, 1);
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        *draft = (Draft){.stream = stdout, .path = "standard output"};
        return draft;
    }
    draft->path = pool_strdup(pool, path);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        draft->stream = fopen(path, "we");
    else
        draft->stream = open_temporary(pool, draft, exists ? &status : NULL);
    if (!draft->stream) {
        cannot_write(draft, error);
        return NULL;
    }
    pool_defer(pool, discard, draft);
    return draft;
}

bool draft_commit(Draft *draft, Error *error)
{
    if (fflush(draft->stream) != 0 || ferror(draft->stream))
        return cannot_write(draft, error);
    if (!draft->temporary)
        return true;
    if (fsync(fileno(draft->stream)) != 0 || rename(draft->temporary, draft->target) != 0)
        return cannot_write(draft, error);
    replace_unfinished(draft->temporary, NULL);
    draft->temporary = NULL;
    return true;
}
