#include "tui/lesson/course.h"

static void start_lesson(Workbench *bench)
{
    Error error;
    if (bench_selection(bench) &&
        !course_open(bench, lesson_find(bench->scratch, bench_selection(bench), NULL), false,
                     &error))
        overlay_tell(bench, "Not opened", error.message);
}

static void ask_name(Workbench *bench)
{
    bench_edit(bench, "student");
}

const Tab lessons_tab = {
    .name = "Lessons",
    .views =
        (const View[]){
            {
                .name = "lessons",
                .title = "The course",
                .about = "Choose a lesson with the arrows, and press Enter. The key o opens a "
                         "lesson of your own.",
                .study = &lessons_study,
                .small = {{"course", 1}},
                .table = "lessons",
            },
            {0},
        },
    .keys = (const Binding[]){{'\n', "start", "start the lesson", start_lesson, "lessons"},
                              {'n', "your name",
                               "give your name, for simulations of your own and answers to hand in",
                               ask_name, "lessons"},
                              {0}},
};
