/* A run that is saved in an editor, or that NONMEM finishes, is read again by itself. */
#include "pkcov/base/files.h"
#include "pkcov/study/data.h"
#include "tui/core/workbench.h"

#include <string.h>

double watch_tick(Workbench *bench)
{
    const double pause = 0.3;
    Pool *pool = pool_new();
    const char *last = bench->watched.pool ? bench->watched.path : "";
    Texts paths = {0}, stamps = {0}, settings = text_split(pool, "data,study,model", ",");
    for (size_t i = 0; i < settings.count; i++) {
        const char *path = bench_get(bench, settings.items[i]);
        /* An editor may leave it empty or missing for a moment. */
        if (*path && (control_is_in(path) || strcmp(path, last) == 0)) {
            texts_add(pool, &paths, path);
            texts_extend(pool, &paths, control_result_paths(pool, &(Control){path}));
        }
    }
    for (size_t i = 0; i < paths.count; i++)
        texts_extend(pool, &stamps, file_stamp(pool, paths.items[i]));
    const char *joined = texts_join(pool, stamps, "\n"), *path = paths.count ? paths.items[0] : "";
    if (*path && strcmp(path, last) == 0 && strcmp(joined, bench->watched.stamps) != 0) {
        bench->refit = true;
        bench_rerun(bench);
        bench_say(bench, "The run has changed on disk, and is read again.");
    }
    pool_free(bench->watched.pool);
    bench->watched.pool = pool;
    bench->watched.path = pool_strdup(pool, path);
    bench->watched.stamps = joined;
    return paths.count > 0 ? pause : -1;
}
