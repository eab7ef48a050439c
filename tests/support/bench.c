#include "support/bench.h"

#include "tui/lesson/course.h"

#include <poll.h>
#include <stdlib.h>

Workbench *bench_start(int width, int height)
{
    Workbench *bench = workbench_new(2, (Look){true, 256});
    workbench_resize(bench, width, height);
    bench_rerun(bench);
    return bench;
}

const char *bench_settle(Workbench *bench)
{
    while (bench_busy(bench)) {
        struct pollfd news = {.fd = engine_descriptor(bench->engine), .events = POLLIN};
        assert_int_equal(poll(&news, 1, 120000), 1);
        workbench_collect(bench);
    }
    if (course_step(bench) && !bench->course->automatic)
        course_tick(bench);
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    canvas_write(workbench_draw(bench), stream);
    fclose(stream);
    pool_defer(test_pool, free, text);
    return text;
}

const char *bench_type(Workbench *bench, const char *keys)
{
    while (*keys)
        workbench_press(bench, (Key){*keys++});
    return bench_settle(bench);
}
