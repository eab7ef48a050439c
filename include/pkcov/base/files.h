#ifndef PKCOV_BASE_FILES_H
#define PKCOV_BASE_FILES_H

#include "pkcov/base/text.h"

#include <stdio.h>

/* A file that appears whole or not at all. Devices and pipes are written directly. */
typedef struct {
    FILE *stream;
    const char *path;
    char *target;    /* `path` with links followed */
    char *temporary; /* NULL when writing directly */
} AtomicFile;

/* A NULL path or "-" is standard output. An unfinished file is discarded with its pool. */
AtomicFile *atomic_file_open(Pool *pool, const char *path, Error *error);
bool atomic_file_commit(AtomicFile *file, Error *error);

bool file_exists(const char *path);
/* Rather than a folder, a device or a pipe. */
bool file_is_regular(const char *path);
/* One text, which changes whenever the file does. */
Texts file_stamp(Pool *pool, const char *path);
bool file_is_same(const char *a, const char *b);
/* The names in a folder, sorted, without hidden ones. Folders end in '/'. */
Texts folder_list(Pool *pool, const char *path);

const char *path_name(const char *path);
/* Without the dot; "" if there is none. */
const char *path_extension(const char *path);
/* `path` as read from a file at `origin`. */
const char *path_resolve(Pool *pool, const char *path, const char *origin);
/* The reverse: how a file at `origin` refers to `path`. */
const char *path_relative(Pool *pool, const char *path, const char *origin);

/* A path inside pkcov's own share folder: $PKCOV_SHARE, beside the program, or installed. */
const char *share_path(Pool *pool, const char *relative);
/* A path in the user's own folder under XDG_STATE_HOME, which this makes. */
const char *state_path(Pool *pool, const char *name, Error *error);
/* The names, without extension, of the files in a share folder. */
Texts share_list(Pool *pool, const char *folder, const char *extension);

/* Call first in main, with the name that the program was called by, so that it finds its files. */
void paths_start(const char *called);

#endif
