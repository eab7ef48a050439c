#include "support/bench.h"
#include "support/command.h"

#include "pkcov/base/files.h"
#include "tui/lesson/course.h"

static void open_lesson(Workbench *bench, const char *name)
{
    Error error;
    if (!course_open(bench, name, false, &error))
        fail_msg("%s", error.message);
}

static const char *without_breaks(const char *text)
{
    return texts_join(test_pool, text_split(test_pool, text, " \n"), " ");
}

/* The text is on the screen whole, with a number for each of its values. */
static void assert_shown(Workbench *bench, const char *screen, const char *text)
{
    Error error;
    const LessonReading *reading =
        step_read(test_pool, course_step(bench), bench->options, bench->page->result, &error);
    if (!reading || *bench->error.message)
        fail_msg("%s: %s", course_step(bench)->title,
                 reading ? bench->error.message : error.message);
    const char *filled = reading_fill(reading, text, &error);
    assert_lacks(filled, "…");
    if (!strstr(without_breaks(screen), without_breaks(filled)))
        fail_msg("'%s' is cut:\n%s", filled, screen);
}

static void play_step(Workbench *bench)
{
    const LessonStep *step = course_step(bench);
    const char *screen = bench_settle(bench);
    assert_shown(bench, screen, step->text);
    if (step->question) {
        assert_shown(bench, screen, step->question);
        screen = bench_type(bench, "2");
    }
    if (step->goal) {
        assert_contains(screen, "Try it");
        assert_shown(bench, screen, step->task);
        assert_shown(bench, screen, step->unmet);
        for (size_t i = 0; i < step->move_count; i++)
            assert_true(list_holds(bench->page->view->knobs, step->solution[i].setting->name));
        if (step->hint)
            assert_shown(bench, bench_type(bench, "i"), step->hint);
        screen = bench_type(bench, "i");
        assert_contains(screen, "Goal met");
        assert_shown(bench, screen, step->text);
    } else if (step->move_count > 0) {
        screen = bench_type(bench, "i");
    }
    assert_shown(bench, screen, step->met);
}

TEST(every_goal_is_unmet_at_first_and_can_be_met_at_80x24)
{
    Texts names = share_list(test_pool, "lessons", "ini");
    assert_true(names.count >= 10);
    texts_add(test_pool, &names, share_path(test_pool, "demo.ini"));
    Workbench *bench = bench_start(80, 24);
    for (size_t i = 0; i < names.count; i++) {
        for (open_lesson(bench, names.items[i]); course_step(bench);
             workbench_press(bench, (Key){'n'}))
            play_step(bench);
    }
    workbench_free(bench);
}

static const char *const own_lesson =
    "[lesson]\ntitle = Mine\n[step]\nview = power\n--at-subjects = 20\nknobs = at-subjects\n"
    "value = power: scenario[method=ffem].power\nvalue = n: --at-subjects\ntext = With {n} it is "
    "{100 * power:0}%.\n"
    "question = More?\nchoice = yes\nchoice = no\nanswer = no\ngoal = power > 0.85\nmet = Study #2 "
    "; enough.\n";

TEST(a_lesson_by_path_locks_its_knob_and_gives_the_settings_back)
{
    Workbench *bench = bench_start(80, 24);
    bench_type(bench, "3j\n77\n");
    open_lesson(bench, scratch_file("mine.ini", own_lesson));
    assert_contains(bench_settle(bench), "With 20 it is 8");
    assert_contains(bench_type(bench, "l"), "Make a prediction first");
    const char *screen = bench_type(bench, "1l");
    assert_contains(screen, "Wrongly predicted: yes");
    assert_contains(screen, "Study #2 ; enough.");
    assert_contains(screen, "With 25 it is 90%.");
    bench_type(bench, "3");
    assert_string_equal(bench_get(bench, "at-subjects"), "77");
    assert_contains(bench_type(bench, "6"), "With 20");
    assert_contains(bench_type(bench, "f"), "Your covariates");
    assert_string_equal(bench_get(bench, "at-subjects"), "20");
    workbench_free(bench);
}

TEST(a_step_without_a_goal_still_plays_its_solution)
{
    Workbench *bench = bench_start(80, 24);
    open_lesson(
        bench,
        scratch_file(
            "show.ini",
            "[lesson]\n[step]\nview = power\nknobs = at-subjects\nsolution = at-subjects 40\n"));
    assert_lacks(bench_settle(bench), "─ 40");
    assert_contains(bench_type(bench, "i"), "─ 40");
    workbench_free(bench);
}

static const char *refusal(const char *step)
{
    const char *contents = pool_printf(test_pool, "[lesson]\n[step]\nview = select\n%s\n", step);
    return pkcov_fails(1, "lessons %s", scratch_file("bad.ini", contents));
}

TEST(a_faulty_lesson_is_refused_by_line)
{
    assert_contains(refusal("txet = a"),
                    "line 4: there is no key 'txet' here; did you mean 'text'?");
    assert_contains(refusal("knobs = at-subjets"), "line 4: there is no setting 'at-subjets'");
    assert_contains(refusal("--omega = -1"), "line 4: omega: '-1' is not a number from 0");
    assert_contains(refusal("value = a: powr.power"), "did you mean 'power'?");
    assert_contains(refusal("value = a: power.power\ntext = {b}"), "line 5: ");
    assert_contains(refusal("value = a: power.power\ngoal = a >"), "line 5: ");
    assert_contains(refusal("question = Why?"), "line 2: a step has either");
    assert_contains(refusal("[step]\nview = selekt"),
                    "line 5: there is no view 'selekt'; did you mean 'select'?");
    assert_contains(pkcov_fails(1, "lessons powr"), "the lessons are 1 to 10");
    assert_contains(pkcov("lessons"), "Power and the likelihood-ratio test");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_goal_is_unmet_at_first_and_can_be_met_at_80x24),
        cmocka_unit_test(a_lesson_by_path_locks_its_knob_and_gives_the_settings_back),
        cmocka_unit_test(a_step_without_a_goal_still_plays_its_solution),
        cmocka_unit_test(a_faulty_lesson_is_refused_by_line),
    };
    return RUN_TESTS(tests);
}
