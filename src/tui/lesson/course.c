#include "tui/lesson/course.h"

#include <string.h>

static Page *lessons_page(Workbench *bench)
{
    return &bench->pages[bench->page_count - 1];
}

static void clear_page(Workbench *bench, const View *view)
{
    Page *page = lessons_page(bench);
    result_free(page->result);
    result_free(page->pinned);
    result_free(page->before);
    *page = (Page){view, page->tab, .focus = KNOBS};
}

void course_start_step(Workbench *bench, const LessonStep *step)
{
    Course *course = bench->course;
    course->view = *bench_page(bench, step->view)->view;
    course->view.shows = course->view.preset.setting = NULL;
    if (step->knobs) {
        course->view.knobs = *step->knobs ? step->knobs : NULL;
        course->view.wide = false;
        course->view.more_knobs = NULL;
        size_t count = text_split(bench->scratch, step->knobs, ",").count;
        course->view.in_line = count == 1 || count == 2;
    }
    if (step->figures) {
        memset(course->view.small, 0, sizeof course->view.small);
        memset(course->view.large, 0, sizeof course->view.large);
        course->view.small[0] = (Band){step->figures, 1};
        course->view.follows = course->view.aside = NULL;
    }
    course->prediction = step == course->step ? course->prediction : -1;
    course->step = step;
    course->hinted = false;
    course->moves_made = 0;
    course->next_move = 0;
    if (!course->own_options)
        course->own_options = options_copy(course->pool, bench->options);
    clear_page(bench, &course->view);
    bench->page = lessons_page(bench);
    bench->zoomed = bench->all_knobs = bench->one_facet = bench->flipped = false;
    bench_replace_options(bench, step->options);
}

bool course_open(Workbench *bench, const char *name, bool automatic, Error *error)
{
    Pool *pool = pool_new();
    const Lesson *lesson = lesson_load(pool, name, bench->study_of_view, error);
    if (!lesson) {
        pool_free(pool);
        return false;
    }
    course_close(bench);
    bench->course = POOL_NEW(pool, Course, 1);
    *bench->course = (Course){pool, lesson, .automatic = automatic};
    course_start_step(bench, lesson->steps);
    return true;
}

void course_suspend(Workbench *bench)
{
    Course *course = bench->course;
    if (course && course->own_options)
        bench_replace_options(bench, course->own_options);
    if (course)
        course->own_options = NULL;
}

void course_resume(Workbench *bench)
{
    if (course_step(bench) && !bench->course->own_options)
        course_start_step(bench, bench->course->step);
}

void course_close(Workbench *bench)
{
    if (!bench->course)
        return;
    clear_page(bench, lessons_page(bench)->tab->views);
    course_suspend(bench);
    pool_keep(bench->scratch, bench->course->pool);
    pool_free(bench->course->pool);
    bench->course = NULL;
}
