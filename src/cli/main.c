#include "cli/commands.h"
#include "pkcov/base/files.h"
#include "pkcov/base/remedy.h"
#include "pkcov/numeric/matrix.h"

#include <signal.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    numeric_start();
    text_start();
    paths_start(count > 0 ? arguments[0] : "");
    /* A write past the file size limit then fails like any other. */
    signal(SIGXFSZ, SIG_IGN);
    Pool *pool = pool_new();
    Error error = {0};
    bool done = command_run(pool, (Texts){(const char **)arguments + 1, count - 1}, &error);
    if (!done)
        fprintf(stderr, "pkcov: %s\n",
                text_printable(pool, remedy_worded(pool, error.message, wording_as_option)));
    pool_free(pool);
    if (done)
        return 0;
    return error.usage ? 2 : 1;
}
