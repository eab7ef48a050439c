/* What the keys do in a lesson, and what the demo does by itself. */
#include "tui/lesson/course.h"

#include <string.h>

static const double seconds_per_move = 1.1;

static const double seconds_per_character = 0.03;

void course_explore(Workbench *bench)
{
    Course *course = bench->course;
    course->own_options = NULL;
    bench_show(bench, course->step->view);
    if (course->automatic)
        course_close(bench);
    bench_say(bench, bench->course ? "Explore freely. Press 6 to go back to the step."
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
        course_start_step(bench, bench->course->step + 1);
    } else if (bench->course->automatic) {
        course_start_step(bench, lesson->steps);
    } else {
        back_to_list(bench, 1);
        bench_say(bench, "That was the last step of \"%s\".", lesson->title);
    }
}

static void previous_step(Workbench *bench)
{
    const LessonStep *step = bench->course->step;
    course_start_step(bench, step - (step > bench->course->lesson->steps));
}

static void restart_step(Workbench *bench)
{
    course_start_step(bench, bench->course->step);
}

static void make_move(Workbench *bench)
{
    LessonMove move = bench->course->step->solution[bench->course->moves_made++];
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
    {'[', .act = course_explore},
    {']', .act = course_explore},
    {0},
};

double course_tick(Workbench *bench)
{
    Course *course = bench->course;
    if (!course_step(bench) || !course->automatic || bench_busy(bench))
        return -1;
    double now = clock_seconds();
    const LessonStep *step = course->step;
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
