#include "pkcov/table/reader.h"

#include "pkcov/base/system.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>

#include <unistd.h>

enum {
    POLL_MILLISECONDS = 50
};

struct Stream {
    int from, to;
    const char *path;
    size_t size;
    bool complete;
    int failure; /* an errno. It stays, or the rest of the pipe would pass for the whole. */
};

static void close_stream(void *resource)
{
    const Stream *stream = resource;
    close(stream->from);
    close(stream->to);
}

/* The copy has no name, so that patients' data are not left on a disk. */
Stream *stream_open(Pool *pool, const char *path, Error *error)
{
    Stream *stream = POOL_NEW(pool, Stream, 1);
    stream->to = system_nameless_file();
    stream->from = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                          : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const char *problem = stream->from < 0 || stream->to < 0 ? strerror(errno) : NULL;
    pool_defer(pool, close_stream, stream);
    if (!problem && isatty(stream->from))
        problem = "it is a terminal; name a file, or pipe one in";
    if (problem) {
        error_set(error, false, "%s", problem);
        return NULL;
    }
    stream->path = pool_printf(pool, "/dev/fd/%d", stream->to);
    return stream;
}

static void copy_some(Stream *stream)
{
    char buffer[1 << 16];
    if (poll(&(struct pollfd){.fd = stream->from, .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0)
        return;
    ssize_t size = read(stream->from, buffer, sizeof buffer);
    if (size < 0) {
        stream->failure = errno == EINTR || errno == EAGAIN ? 0 : errno;
        return;
    }
    if (write(stream->to, buffer, size) != size)
        stream->failure = ENOSPC;
    stream->size += size;
    stream->complete = size == 0;
    if (stream->size > MAX_STREAM_BYTES)
        stream->failure = EFBIG;
}

const char *stream_copy(Stream *stream, const Team *team, Error *error)
{
    while (!stream->complete && !stream->failure && !team_cancelled(team))
        copy_some(stream);
    if (stream->failure == EFBIG)
        error_set(error, false, "a pipe may carry %zu GB at most; save it as a file",
                  MAX_STREAM_BYTES >> 30);
    else if (!stream->complete)
        error_set(error, false, "%s", strerror(stream->failure ? stream->failure : ECANCELED));
    /* On some systems, opening the path shares this offset. */
    return stream->complete && lseek(stream->to, 0, SEEK_SET) == 0 ? stream->path : NULL;
}
