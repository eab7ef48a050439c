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

TEST(a_lesson_on_a_view_with_a_preset_can_be_left_and_resumed)
{
    Workbench *bench = bench_start(80, 24);
    open_lesson(
        bench, scratch_file("preset.ini", "[lesson]\n[step]\nview = forest\ntext = Still here.\n"));
    bench_type(bench, "1");
    assert_contains(bench_type(bench, "6"), "Still here.");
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

static const char *const quiz =
    "[lesson]\nformat = 2\ntitle = Quiz\n[step]\nview = playground\nknobs = cl\nfigures = numbers\n"
    "value = half: numbers[item=half-life].value\nquestion = How long?\nanswer = half\nwithin = "
    "5%\n"
    "why = It is 0.693 V / CL.\ngoal = half < 10\nclaim = half > 8\nmet = Just right.\nbeyond = "
    "Too far.\n"
    "[step]\nview = one-study\nquestion = Which?\nchoice = =X\nchoice = rival\nwhy = Not "
    "that.\nanswer = =X\n";

TEST(a_result_stays_hidden_until_a_number_is_predicted)
{
    Workbench *bench = bench_start(80, 24);
    open_lesson(bench, scratch_file("quiz.ini", quiz));
    for (const char *key = "l\t es>]v!"; *key; key++) {
        const char *screen = bench_type(bench, (char[]){*key, '\0'});
        assert_contains(screen, "Predict first");
        assert_lacks(screen, "11.6");
    }
    assert_contains(bench_type(bench, "11,500\n"), "thousands or decimals");
    assert_contains(bench_type(bench, "\02512,5 h\n"), "11.6");
    const char *screen = bench_type(bench, "l");
    assert_contains(screen, "Wrongly predicted: 12.5; it was 11.6");
    assert_contains(screen, "It is 0.693 V / CL.");
    assert_contains(screen, "Just right.");
    screen = bench_type(bench, "l");
    assert_contains(screen, "Too far.");
    assert_lacks(screen, "Just right.");
    workbench_free(bench);
}

TEST(a_student_has_a_seed_and_hands_in_their_first_answers)
{
    const char *seeds[3], *names[] = {"Zoë  de Wit", "Other", "zoe\u0308 DE wit"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Workbench *bench = bench_start(80, 24);
        bench_type(bench, "6");
        bench_set(bench, "student", names[i]);
        open_lesson(bench, scratch_file("quiz.ini", quiz));
        bench_settle(bench);
        bench_type(bench, i == 0 ? "12\n" : "99\n");
        bench_type(bench, "l");
        bench_type(bench, i == 0 ? "n2" : "n1");
        seeds[i] = pool_strdup(test_pool, bench_get(bench, "seed"));
        workbench_free(bench);
    }
    assert_string_equal(seeds[0], seeds[2]);
    assert_string_not_equal(seeds[0], seeds[1]);
    assert_string_equal(
        pkcov("lessons --table answers --format csv"),
        pool_printf(
            test_pool,
            "student,seed,lesson,step,question,answer,right,goal\n"
            "Zoë  de Wit,%s,quiz,1,How long?,12,yes,met\nZoë  de Wit,%s,quiz,2,Which?,rival,no,\n",
            seeds[0], seeds[0]));
    assert_contains(pkcov("lessons --table answers --format csv --student other"),
                    "Which?,'=X,yes");
}

TEST(progress_is_ticked_in_a_later_session)
{
    Workbench *bench = bench_start(80, 24);
    bench_type(bench, "6nTicker\n");
    bench_type(bench, "\n");
    bench_type(bench, "8\n");
    assert_contains(bench_type(bench, "i"), "Rightly predicted");
    workbench_free(bench);
    bench = bench_start(80, 24);
    const char *screen = bench_type(bench, "6");
    assert_contains(screen, "Ticker");
    assert_contains(screen, "1 of 4");
    assert_lacks(screen, "warfarin");
    workbench_free(bench);
    assert_contains(pkcov("lessons --table answers --format csv"), ",8,yes,shown");
}

TEST(a_lesson_of_format_1_plays_to_its_goal)
{
    Workbench *bench = bench_start(80, 24);
    open_lesson(bench, source_path("tests/cli/saved/lesson-format-1.ini"));
    bench_settle(bench);
    bench_type(bench, "2");
    assert_contains(bench_type(bench, "i"), "Rightly predicted: 2 times in 3");
    workbench_free(bench);
}

static const char *handout_text(const char *arguments)
{
    pkcov("lessons %s --handout %s", arguments, scratch_path("handout.pdf"));
    Outcome run = run_shell("pdftotext -layout %s -", scratch_path("handout.pdf"));
    assert_int_equal(run.status, 0);
    return run.out;
}

TEST(a_worksheet_asks_and_its_key_answers)
{
    const char *sheet = handout_text("half-life"), *key = handout_text("half-life --answers");
    assert_contains(sheet, "What is the half-life, in hours?");
    assert_contains(sheet, "Concentration (mg/L) by time (h)");
    assert_lacks(sheet, "34.7");
    assert_lacks(sheet, "☑");
    assert_contains(key, "34.7, give or take 5%");
    assert_contains(key, "Nothing has been cleared yet");
    assert_contains(key, "The half-life is 17.3 h");
    assert_contains(pkcov_fails(2, "lessons half-life --answers"), "--handout");
    assert_contains(pkcov_fails(2, "lessons half-life --handout a.svg"), ".pdf");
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
    assert_contains(refusal("question = How many?\nanswer = many"), "line 5: ");
    assert_contains(refusal("question = How many?\nanswer = 3\nwithin = 2"),
                    "line 6: give a percentage");
    assert_contains(refusal("question = Why?"), "line 2: a step has either");
    assert_contains(refusal("[step]\nview = selekt"),
                    "line 5: there is no view 'selekt'; did you mean 'select'?");
    assert_contains(pkcov_fails(1, "lessons powr"), "the lessons are 1 to 20");
    assert_contains(pkcov("lessons"), "Power and the likelihood-ratio test");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lesson_by_path_locks_its_knob_and_gives_the_settings_back),
        cmocka_unit_test(a_lesson_on_a_view_with_a_preset_can_be_left_and_resumed),
        cmocka_unit_test(a_step_without_a_goal_still_plays_its_solution),
        cmocka_unit_test(a_result_stays_hidden_until_a_number_is_predicted),
        cmocka_unit_test(a_student_has_a_seed_and_hands_in_their_first_answers),
        cmocka_unit_test(progress_is_ticked_in_a_later_session),
        cmocka_unit_test(a_lesson_of_format_1_plays_to_its_goal),
        cmocka_unit_test(a_worksheet_asks_and_its_key_answers),
        cmocka_unit_test(a_faulty_lesson_is_refused_by_line),
    };
    return RUN_TESTS(tests);
}
