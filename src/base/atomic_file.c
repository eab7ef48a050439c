#include "pkcov/base/files.h"

#include "pkcov/base/fatal.h"

#include <errno.h>
#include <fcntl.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void discard(void *resource)
{
    AtomicFile *file = resource;
    fatal_replace_unfinished(file->temporary, NULL);
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
}

static bool cannot_write(const AtomicFile *file, Error *error)
{
    return FAIL(error, "cannot write %s: %s", file->path, strerror(errno));
}

/* Beside the target, so that renaming it is atomic. */
static FILE *open_temporary(Pool *pool, AtomicFile *file, const struct stat *replaced)
{
    if (replaced && access(file->path, W_OK) != 0)
        return NULL;
    file->target = replaced ? realpath(file->path, NULL) : strdup(file->path);
    if (!file->target)
        return NULL;
    pool_defer(pool, free, file->target);
    const char *name = pool_printf(pool, ".pkcov-%ld-%p", (long)getpid(), (void *)file);
    char *temporary = pool_strdup(pool, path_resolve(pool, name, file->target));
    FILE *stream = fopen(temporary, "wxe");
    if (!stream)
        return NULL;
    file->temporary = temporary;
    fatal_replace_unfinished(NULL, temporary);
    if (replaced)
        fchmod(fileno(stream), replaced->st_mode & 0777);
    return stream;
}

AtomicFile *atomic_file_open(Pool *pool, const char *path, Error *error)
{
    AtomicFile *file = POOL_NEW(pool, AtomicFile, 1);
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        *file = (AtomicFile){.stream = stdout, .path = "standard output"};
        return file;
    }
    file->path = pool_strdup(pool, path);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        file->stream = fopen(path, "we");
    else
        file->stream = open_temporary(pool, file, exists ? &status : NULL);
    if (!file->stream) {
        cannot_write(file, error);
        return NULL;
    }
    pool_defer(pool, discard, file);
    return file;
}

bool atomic_file_commit(AtomicFile *file, Error *error)
{
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return cannot_write(file, error);
    if (!file->temporary)
        return true;
    if (fsync(fileno(file->stream)) != 0 || rename(file->temporary, file->target) != 0)
        return cannot_write(file, error);
    fatal_replace_unfinished(file->temporary, NULL);
    file->temporary = NULL;
    return true;
}
