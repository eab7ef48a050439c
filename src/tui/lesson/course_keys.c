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
    course->solved |= solving;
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

static void note(Workbench *bench, Attempt attempt)
{
    const Course *course = bench->course;
    Error error;
    attempt.student = course->student;
    attempt.lesson = course->lesson->name;
    attempt.step = pool_printf(bench->scratch, "%td", course->step - course->lesson->steps + 1);
    if (!progress_note(attempt, &error))
        bench_say(bench, "Progress is not kept: %s", error.message);
}

static bool predict(Workbench *bench, double answer, Error *error)
{
    Course *course = bench->course;
    const Question *question = &course->step->question;
    const LessonReading *reading = course_reading(bench, course->pool, error);
    if (question->number && bench_busy(bench))
        return FAIL(error, "The right number is still being computed. Press Enter again.");
    if (!reading)
        return false;
    Prediction prediction = course->prediction = question_judge(question, reading, answer);
    note(bench, (Attempt){.question = reading_fill(reading, question->text, NULL),
                          .answer = prediction.answer,
                          .right = !prediction.truth  ? NULL
                                   : prediction.right ? "yes"
                                                      : "no"});
    course_lay_out(bench);
    bench_rerun(bench);
    return true;
}

static void choose(Workbench *bench)
{
    if (bench->key - '1' < (int)bench->course->step->question.choices.count)
        predict(bench, bench->key - '1', NULL);
}

/* As people type it: with a decimal comma, or with its unit after it. */
static bool accept_number(Workbench *bench, const char *text, Error *error)
{
    char *numeral = pool_strndup(bench->scratch, text, strspn(text, "+-0123456789.,"));
    char *comma = strchr(numeral, ',');
    if (comma && strspn(comma + 1, "0123456789") == 3 && *numeral != '0')
        return FAIL(error,
                    "That comma may mark thousands or decimals. Leave it out, or type a point.");
    if (comma)
        *comma = '.';
    double number;
    if (!number_parse(numeral, &number) || strpbrk(text + strlen(numeral), "0123456789"))
        return FAIL(error, "Type one number, such as 12.5.");
    return predict(bench, number, error);
}

static void type_number(Workbench *bench)
{
    const char start[] = {(char)(bench->key == '\n' ? 0 : bench->key), '\0'};
    editor_open(bench, "your prediction", start, accept_number);
}

bool course_allows(const Workbench *bench, int key)
{
    if (!course_is_asking(bench) || key == PRESS_ESCAPE)
        return true;
    const char *answers = bench->course->step->question.number ? "\n" : "123456";
    return key > 0 && key < 0x80 && (strchr(answers, key) || strchr("nbgf?qTDmz/", key));
}

void course_ask_first(Workbench *bench)
{
    bool by_number = bench->course->step->question.number;
    if (by_number && bench->key > 0 && bench->key < 0x80 && strchr("0123456789.-", bench->key))
        type_number(bench);
    else
        bench_say(bench, "Make a prediction first: %s. Or press n to move on.",
                  by_number ? "type a number" : "press its number");
}

const Binding choice_keys[] = {
    {'1', "2 3 predict", "make your prediction", choose},
    {'2', .act = choose},
    {'3', .act = choose},
    {'4', .act = choose},
    {0},
};

const Binding number_keys[] = {
    {'\n', "predict", "type your prediction", type_number},
    {0},
};

const Binding task_keys[] = {
    {'i', "hint", "a hint; again for the solution", give_hint},
    {0},
};

const Binding solution_keys[] = {
    {'i', "solution", "the solution", give_hint},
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

static void note_if_done(Workbench *bench)
{
    Course *course = bench->course;
    if (course->noted || course_is_asking(bench) || bench->stale)
        return;
    const LessonReading *reading = course_reading(bench, bench->scratch, NULL);
    course->noted = reading && step_outcome(course->step, reading).met;
    bench->next_step = course->noted ? 0 : bench->next_step; /* playing stops at the goal */
    if (course->noted)
        note(bench, (Attempt){.goal = !course->step->goal ? NULL
                                      : course->solved    ? "shown"
                                                          : "met",
                              .done = "yes"});
}

double course_tick(Workbench *bench)
{
    Course *course = bench->course;
    if (!course_step(bench) || bench_busy(bench))
        return -1;
    if (!course->automatic) {
        note_if_done(bench);
        return -1;
    }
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
