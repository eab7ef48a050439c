#include "pkcov/base/files.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
}

Texts file_stamp(Pool *pool, const char *path)
{
    struct stat status = {0};
    if (!file_is_regular(path) || stat(path, &status) != 0)
        status = (struct stat){0};
    Texts stamp = {0};
    texts_printf(pool, &stamp, "%s %zu %zu %zu.%ld", path, (size_t)status.st_ino,
                 (size_t)status.st_size, (size_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    return stamp;
}

bool file_is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Numbers count by their size, so that run2 comes before run10. */
static int by_name(const struct dirent **first, const struct dirent **second)
{
    const char *a = (*first)->d_name, *b = (*second)->d_name, *digits = "0123456789";
    while (*a && *a == *b && strspn(a, digits) == strspn(b, digits))
        a++, b++;
    int lengths[] = {(int)strspn(a, digits), (int)strspn(b, digits)};
    return lengths[0] && lengths[1] && lengths[0] != lengths[1] ? lengths[0] - lengths[1]
                                                                : strcmp(a, b);
}

Texts folder_list(Pool *pool, const char *path)
{
    Texts names = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, by_name);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        struct stat status;
        if (name[0] != '.' && stat(pool_printf(pool, "%s/%s", path, name), &status) == 0)
            texts_printf(pool, &names, "%s%s", name, S_ISDIR(status.st_mode) ? "/" : "");
        free(entries[i]);
    }
    free(entries);
    return names;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot + 1 : "";
}

const char *path_resolve(Pool *pool, const char *path, const char *origin)
{
    if (path[0] == '/')
        return path;
    return pool_printf(pool, "%.*s%s", (int)(path_name(origin) - origin), origin, path);
}

/* The names that lead from the root to the folder of `path`; false if it does not exist. */
static bool real_folder(Pool *pool, const char *path, Texts *names)
{
    char *real = realpath(path_resolve(pool, ".", path), NULL);
    if (!real)
        return false;
    pool_defer(pool, free, real);
    for (char *rest = real, *name; (name = strsep(&rest, "/"));) {
        if (*name)
            texts_add(pool, names, name);
    }
    return true;
}

const char *path_relative(Pool *pool, const char *path, const char *origin)
{
    Texts to = {0};
    Texts from = {0};
    if (!real_folder(pool, path, &to) || !real_folder(pool, origin, &from))
        return path;
    size_t shared = 0;
    while (shared < to.count && shared < from.count &&
           strcmp(to.items[shared], from.items[shared]) == 0)
        shared++;

    /* A file in an unrelated tree is more likely to stay where it is than to move along. */
    Texts steps = {0};
    if (shared == 0 && from.count > 0)
        texts_add(pool, &steps, "");
    for (size_t i = shared; shared > 0 && i < from.count; i++)
        texts_add(pool, &steps, "..");
    for (size_t i = shared; i < to.count; i++)
        texts_add(pool, &steps, to.items[i]);
    texts_add(pool, &steps, path_name(path));
    return texts_join(pool, steps, "/");
}

static char program[PATH_MAX];

void paths_start(const char *called)
{
    Pool *pool = pool_new();
    Texts folders = text_split(pool, strchr(called, '/') ? NULL : getenv("PATH"), ":");
    const char *path = called;
    for (size_t i = folders.count; i-- > 0;) {
        const char *own = pool_printf(pool, "%s/%s", folders.items[i], called);
        path = access(own, X_OK) == 0 ? own : path;
    }
    if (!realpath(path, program))
        *program = '\0';
    pool_free(pool);
}

const char *share_path(Pool *pool, const char *relative)
{
    if (getenv("PKCOV_SHARE"))
        return pool_printf(pool, "%s/%s", getenv("PKCOV_SHARE"), relative);
    /* Where it was built, or in an installation that has been moved. */
    static const char *const places[] = {"share", "../share/pkcov"};
    for (size_t i = 0; *program && i < COUNT_OF(places); i++) {
        const char *folder = path_resolve(pool, places[i], program);
        if (file_exists(pool_printf(pool, "%s/data/SOURCES.md", folder)))
            return pool_printf(pool, "%s/%s", folder, relative);
    }
    return pool_printf(pool, "%s/%s", PKCOV_SHARE, relative);
}

Texts share_list(Pool *pool, const char *folder, const char *extension)
{
    Texts files = folder_list(pool, share_path(pool, folder));
    Texts names = {0};
    for (size_t i = 0; i < files.count; i++) {
        const char *file = files.items[i];
        if (strcmp(path_extension(file), extension) == 0)
            texts_add(pool, &names, pool_strndup(pool, file, path_extension(file) - file - 1));
    }
    return names;
}

const char *state_path(Pool *pool, const char *name, Error *error)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (!state || *state != '/')
        state = home && *home ? pool_printf(pool, "%s/.local/state", home) : NULL;
    if (!state) {
        error_set(error, false, "neither XDG_STATE_HOME nor HOME is set");
        return NULL;
    }
    const char *path = pool_printf(pool, "%s/pkcov/%s", state, name);
    /* For their owner alone, as filters can tell of patients. */
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(pool_strndup(pool, path, slash - path), 0700);
    return path;
}
