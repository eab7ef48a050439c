/* Plays the bundled course as students do: rightly, wrongly, and past the goal. */
#include "support/bench.h"

#include "pkcov/base/files.h"
#include "tui/lesson/course.h"

enum {
    OVERSHOOT = 2 /* presses of an arrow */
};

static const char *without_breaks(const char *text)
{
    return texts_join(test_pool, text_split(test_pool, text, " \n"), " ");
}

static void check(Workbench *bench, bool holds, const char *fault)
{

    if (!holds) {
        fprintf(stderr, "%s", bench_settle(bench));
        fail_msg("%s, line %d: %s", bench->course->lesson->name, course_step(bench)->line, fault);
    }
}

static const LessonReading *reading_now(Workbench *bench)
{
    Error error = bench->error;
    const LessonReading *reading = *error.message ? NULL : course_reading(bench, test_pool, &error);
    check(bench, reading, error.message);
    return reading;
}

/* The text is on the screen whole, with a number for each of its values. */
static void assert_shown(Workbench *bench, const char *text)
{
    const char *screen = bench_settle(bench);
    const char *filled = reading_fill(reading_now(bench), text, NULL);
    check(bench, !strstr(filled, "…"), "a value is missing");
    check(bench, strstr(without_breaks(screen), without_breaks(filled)), filled);
}

static bool claim_holds(Workbench *bench)
{
    bool holds = true;
    if (course_step(bench)->claim)
        reading_holds(reading_now(bench), course_step(bench)->claim, &holds, NULL);
    return holds;
}

static void predict(Workbench *bench, bool rightly)
{
    const Question *question = &course_step(bench)->question;
    assert_shown(bench, question->text);
    for (size_t i = 0; i < question->choices.count; i++)
        assert_shown(bench, question->choices.items[i]);
    for (int pane = 0; pane < bench->pane_count; pane++)
        check(bench, list_holds(question->given, bench->panes[pane].name), "a result shows early");
    double number = 0;
    if (question->number)
        reading_number(reading_now(bench), question->number, &number, NULL);
    int choice = rightly ? max_int(question->right, 0) : question->right == 0;
    bench_type(bench, question->number
                          ? pool_printf(test_pool, "%.3f\n", rightly ? number : 2 * number)
                          : pool_printf(test_pool, "%d", choice + 1));
}

/* The screen also has room for the reason against any other wrong answer. */
static void assert_explained(Workbench *bench, bool rightly)
{
    const LessonStep *step = course_step(bench);
    const Question *question = &step->question;
    if (!question->number && question->right < 0)
        return;
    assert_shown(bench, rightly ? "Rightly predicted" : "Wrongly predicted");
    for (int i = 0; !rightly && i < max_int(1, (int)question->choices.count); i++) {
        if (i == question->right)
            continue;
        check(bench, question->whys[i], "a wrong answer has no explanation");
        bench->course->prediction.why = question->whys[i];
        assert_shown(bench, question->whys[i]);
        assert_shown(bench, step->met);
    }
}

/* Turns the solution's last knob on, and then as far back. Whatever is said must be so. */
static void overshoot(Workbench *bench)
{
    const LessonStep *step = course_step(bench);
    const Setting *knob = step->solution[step->move_count - 1].setting;
    bench->course->hinted = false;
    for (int i = 0; i < 3 * OVERSHOOT && knob->type != SETTING_REPEATED; i++) {
        bench_type(bench, i < OVERSHOOT ? "l" : "h");
        if (*bench->error.message) {
            assert_contains(bench_settle(bench), "Problem");
            continue;
        }
        StepOutcome outcome = step_outcome(step, reading_now(bench));
        check(bench, !outcome.met || step->beyond || claim_holds(bench), "the text is false here");
        assert_shown(bench, outcome.text);
    }
}

static void play_step(Workbench *bench, bool rightly)
{
    const LessonStep *step = course_step(bench);
    assert_shown(bench, step->text);
    if (step->question.text)
        predict(bench, rightly);
    if (step->goal) {
        assert_shown(bench, "Try it");
        assert_shown(bench, step->task);
        assert_shown(bench, step->unmet);
        for (size_t i = 0; i < step->move_count; i++)
            assert_true(list_holds(bench->page->view->knobs, step->solution[i].setting->name));
        if (step->hint) {
            bench_type(bench, "i");
            assert_shown(bench, step->hint);
        }
    }
    if (step->move_count > 0)
        bench_type(bench, "i");
    assert_shown(bench, step->goal ? "Goal met" : NULL);
    assert_shown(bench, step->text);
    check(bench, claim_holds(bench), "the claim fails");
    assert_shown(bench, step->met);
    assert_explained(bench, rightly);
}

static void play_course(const char *student, bool rightly, bool overshooting)
{
    Texts names = share_list(test_pool, "lessons", "ini");
    assert_true(names.count >= 20);
    texts_add(test_pool, &names, share_path(test_pool, "demo.ini"));
    Workbench *bench = bench_start(80, 24);
    bench_type(bench, pool_printf(test_pool, "6n%s\n", student));
    for (size_t i = 0; i < names.count; i += SANITIZED ? 3 : 1) {
        Error error;

        if (!course_open(bench, names.items[i], false, &error))
            fail_msg("%s", error.message);
        for (; course_step(bench); workbench_press(bench, (Key){'n'})) {
            play_step(bench, rightly);
            if (overshooting && course_step(bench)->goal)
                overshoot(bench);
        }
    }
    const char *list = bench_settle(bench);
    assert_contains(list, "✓");
    assert_lacks(list, "1 of");
    workbench_free(bench);
}

TEST(right_answers_and_overshooting)
{
    play_course("", true, true);
}

TEST(wrong_answers_on_a_seed_of_their_own)
{
    SKIP_IF_SANITIZED();
    play_course("A student", false, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_answers_and_overshooting),
        cmocka_unit_test(wrong_answers_on_a_seed_of_their_own),
    };
    return RUN_TESTS(tests);
}
