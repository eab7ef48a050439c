#include "tui/course.h"

#include <string.h>

static const double seconds_per_move = 1.1;
static const double seconds_per_character = 0.03;

static Page *lessons_page(Workbench *bench)
{
    return &bench->pages[bench->page_count - 1];
}

const Step *course_step(const Workbench *bench)
{
    return bench->course && bench->page->view == &bench->course->view ? bench->course->step : NULL;
}

bool course_is_asking(const Workbench *bench)
{
    const Step *step = course_step(bench);
    return step && step->question && bench->course->prediction < 0 && !bench->course->automatic;
}

static void clear_page(Workbench *bench, const View *view)
{
    Page *page = lessons_page(bench);
    result_free(page->result);
    result_free(page->pinned);
    *page = (Page){view, page->tab, .focus = KNOBS};
}

static void start_step(Workbench *bench, const Step *step)
{
    Course *course = bench->course;
    course->view = *view_named(step->view, NULL);
    if (step->knobs) {
        course->view.knobs = *step->knobs ? step->knobs : NULL;
        course->view.wide = false;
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

static const Study *study_of_view(const char *name, Error *error)
{
    const View *view = view_named(name, error);
    return view ? view->study : NULL;
}

bool course_open(Workbench *bench, const char *name, bool automatic, Error *error)
{
    Pool *pool = pool_new();
    const Lesson *lesson = lesson_load(pool, name, study_of_view, error);
    if (!lesson) {
        pool_free(pool);
        return false;
    }
    course_close(bench);
    bench->course = POOL_NEW(pool, Course, 1);
    *bench->course = (Course){pool, lesson, .automatic = automatic};
    start_step(bench, lesson->steps);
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
        start_step(bench, bench->course->step);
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

void course_explore(Workbench *bench)
{
    Course *course = bench->course;
    course->own_options = NULL;
    bench_show(bench, course->step->view);
    if (course->automatic)
        course_close(bench);
    bench_say(bench, bench->course ? "Explore freely. Press 5 to go back to the step."
                                   : "You have control. Press ? for help.");
}

/* The cursor goes to a bundled lesson's row, or `further` down. */
static void back_to_list(Workbench *bench, int further)
{
    int row = lesson_number(bench->scratch, bench->course->lesson) - 1;
    course_close(bench);
    bench->page->cursors[0].row = row < 0 ? 0 : row + further;
    bench_show_page(bench, bench->page);
}

static void next_step(Workbench *bench)
{
    const Lesson *lesson = bench->course->lesson;
    if (bench->course->step + 1 < lesson->steps + lesson->count) {
        start_step(bench, bench->course->step + 1);
    } else if (bench->course->automatic) {
        start_step(bench, lesson->steps);
    } else {
        back_to_list(bench, 1);
        bench_say(bench, "That was the last step of \"%s\".", lesson->title);
    }
}

static void previous_step(Workbench *bench)
{
    const Step *step = bench->course->step;
    start_step(bench, step - (step > bench->course->lesson->steps));
}

static void restart_step(Workbench *bench)
{
    start_step(bench, bench->course->step);
}

static void make_move(Workbench *bench)
{
    Move move = bench->course->step->solution[bench->course->moves_made++];
    bench_change(bench, move.setting, move.value, NULL);
    knobs_point_at(bench, move.setting);
}

/* The first press gives the hint, and the second the solution. */
static void give_hint(Workbench *bench)
{
    Course *course = bench->course;
    bool solving = course->hinted || !course->step->hint;
    course->hinted = true;
    for (course->moves_made = 0; solving && course->moves_made < course->step->move_count;)
        make_move(bench);
}

static void leave_or_go_back(Workbench *bench)
{
    if (bench->zoomed || bench->one_facet)
        bench->zoomed = bench->one_facet = false;
    else
        back_to_list(bench, 0);
}

static void predict(Workbench *bench)
{
    if (bench->key - '1' < (int)bench->course->step->choices.count)
        bench->course->prediction = bench->key - '1';
}

static void ask_first(Workbench *bench)
{
    bench_say(bench, "Make a prediction first: press its number. Or press n to move on.");
}

const Binding question_keys[] = {
    {'1', "2 3 predict", "make your prediction", predict},
    {'2', .act = predict},
    {'3', .act = predict},
    {'4', .act = predict},
    {PRESS_LEFT, .act = ask_first},
    {PRESS_RIGHT, .act = ask_first},
    {'h', .act = ask_first},
    {'l', .act = ask_first},
    {'\n', .act = ask_first},
    {'i', .act = ask_first},
    {0},
};

const Binding task_keys[] = {
    {'i', "hint", "a hint; again for the solution", give_hint},
    {0},
};

const Binding step_keys[] = {
    {'n', "next", "next step, whether or not the goal is met", next_step},
    {'b', "back", "previous step", previous_step},
    {'g', "terms", "glossary", glossary_open},
    {'f', "free", "explore this view freely, with the step's settings", course_explore},
    {PRESS_ESCAPE, "list", "back to the list of lessons", leave_or_go_back},
    {'u', NULL, "put the step's settings back", restart_step},
    {'v', .act = course_explore},
    {'V', .act = course_explore},
    {0},
};

double course_tick(Workbench *bench)
{
    Course *course = bench->course;
    if (!course_step(bench) || !course->automatic || bench_busy(bench))
        return -1;
    double now = clock_seconds();
    const Step *step = course->step;
    if (course->next_move == 0) {
        const char *caption = course->moves_made == 0 && step->text ? step->text : "";
        course->next_move = now +
                            seconds_per_move * (course->moves_made == step->move_count ? 3 : 1) +
                            seconds_per_character * (double)strlen(caption);
    }
    if (now < course->next_move)
        return course->next_move - now;
    course->next_move = 0;
    if (course->moves_made < step->move_count)
        make_move(bench);
    else
        next_step(bench);
    return 0;
}
