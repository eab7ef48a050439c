#include "tui/lesson/course.h"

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

void course_lay_out(Workbench *bench)
{
    View *view = &bench->course->view;
    const LessonStep *step = bench->course->step;
    const View *own = bench_page(bench, step->view)->view;
    bool asking = course_is_asking(bench), chosen = asking || step->figures;
    for (size_t i = 0; i < MAX_BANDS; i++) {
        view->small[i] = chosen ? (Band){0} : own->small[i];
        view->large[i] = chosen ? (Band){0} : own->large[i];
    }
    if (chosen)
        view->small[0] = (Band){asking ? step->question.given : step->figures, 1};
    view->follows = chosen ? NULL : own->follows;
    view->aside = chosen ? NULL : own->aside;
}

const LessonReading *course_reading(Workbench *bench, Pool *pool, Error *error)
{
    return step_read(pool, bench->course->step, bench->options, bench->page->result, error);
}

void course_start_step(Workbench *bench, const LessonStep *step)
{
    Course *course = bench->course;
    course->view = *bench_page(bench, step->view)->view;
    course->view.shows = course->view.preset.setting = course->view.preset.says = NULL;
    if (step->knobs) {
        course->view.knobs = *step->knobs ? step->knobs : NULL;
        course->view.wide = false;
        course->view.more_knobs = NULL;
        size_t count = text_split(bench->scratch, step->knobs, ",").count;
        course->view.in_line = count == 1 || count == 2;
    }
    if (step != course->step) {
        course->prediction = (Prediction){0};
        course->solved = course->noted = false;
    }
    course->step = step;
    course->hinted = false;
    course->moves_made = 0;
    course->next_move = 0;
    if (!course->own_options)
        course->own_options = options_copy(course->pool, bench->options);
    clear_page(bench, &course->view);
    bench->page = lessons_page(bench);
    bench->zoomed = bench->all_knobs = bench->one_facet = bench->flipped = false;
    bench->source[0] = '\0';
    course_lay_out(bench);
    bench_replace_options(bench, step_options(bench->scratch, step, course->student));
}

bool course_open(Workbench *bench, const char *name, bool automatic, Error *error)
{
    Pool *pool = pool_new();
    const Lesson *lesson = lesson_load(pool, name, bench->find_view, error);
    Attempts attempts = {0};
    if (!lesson || (!automatic && !progress_read(pool, &attempts, error))) {
        pool_free(pool);
        return false;
    }
    course_close(bench);
    bench->course = POOL_NEW(pool, Course, 1);
    const char *student = progress_student(attempts, options_get(bench->options, student_settings));
    *bench->course =
        (Course){pool, lesson, .student = pool_strdup(pool, student), .automatic = automatic};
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
