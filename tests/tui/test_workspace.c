/* What stays when other data are opened, or the workbench ends. */
#include "support/bench.h"
#include "support/command.h"
#include "support/terminal.h"

#include <math.h>

TEST(a_study_gives_the_exposure_of_its_saved_model)
{
    const char *const model = "--effect CL:WT:power=0.75,V:SEX";
    const char *saved =
        scratch_file("model.ini", pkcov("fit warfarin --where 'AGE > 22' %s --table model", model));
    assert_string_equal(
        pkcov(
            "exposure hypertension --study warfarin --study-with 'where=AGE > 22' %s --format csv",
            model),
        pkcov("exposure hypertension --model %s --format csv", saved));
    assert_string_equal(pkcov("fit adults --study warfarin"), pkcov("fit warfarin"));
    assert_contains(pkcov_fails(1, "fit adults"), "--study warfarin");
    assert_contains(pkcov_fails(2, "fit adults --study warfarin --study-with wher=1"), "'where'");
}

TEST(a_fitted_model_stays_when_a_population_is_opened)
{
    Workbench *bench = bench_start(80, 24);
    bench_open_path(bench, "theophylline");
    bench_settle(bench);
    bench_type(bench, "4");
    bench_set(bench, "where", "WT > 55");
    bench_set(bench, "effect", "CL:WT:power=0.75");
    bench_settle(bench);
    const char *fitted = pool_strdup(test_pool, bench->page->result->headline);
    const char *const populations[] = {"adults", "volunteers"};
    for (size_t i = 0; i < COUNT_OF(populations); i++) {
        bench_open_path(bench, populations[i]);
        bench_settle(bench);
        bench_show(bench, "exposure");
        bench_settle(bench);
        assert_string_equal(bench->source,
                            pool_printf(test_pool, "theophylline in %s", populations[i]));
        bench_type(bench, "4");
        assert_string_equal(bench->page->result->headline, fitted);
    }
    bench_open_path(bench, "phenobarbital");
    assert_contains(bench_settle(bench), "OFV 730.895");
    workbench_free(bench);
}

TEST(a_published_table_is_changed_on_the_screen_and_saved)
{
    Workbench *bench = bench_start(80, 24);
    bench_show(bench, "published");
    bench_settle(bench);
    assert_contains(bench_type(bench, "\tjj\n"), "AGE/sd: 12.4");
    assert_contains(bench_type(bench, "8\n"), "AGE is now the same in every stratum");
    bench_type(bench, "a\n");
    assert_string_equal(bench->error.message, "");
    const char *changes = "--restate AGE/sd=8 --restate HT/mean=170 --restate HT/sd=10";
    const char *saved =
        scratch_file("mine.ini", pkcov("generate hypertension.ini %s --table published", changes));
    assert_string_equal(pkcov("generate %s", saved),
                        pkcov("generate hypertension.ini %s", changes));
    Csv csv = csv_read(pkcov("generate %s --subjects 5000 --table summary", saved));
    assert_near(csv_number(csv, csv_row(csv, "covariate=AGE"), "virtual sd"), 8, 0.3);
    assert_near(csv_number(csv, csv_row(csv, "covariate=HT"), "virtual mean"), 170, 0.5);
    workbench_free(bench);
}

TEST(a_new_mean_moves_the_population_and_dose_follows)
{
    const double means[] = {70, 9};
    for (size_t i = 0; i < COUNT_OF(means); i++) {
        Csv csv = csv_read(
            pkcov("generate hypertension.ini --restate AGE/mean=%g --columns AGE,POP", means[i]));
        double sums[2] = {0}, counts[2] = {0};
        for (size_t row = 0; row < csv.count; row++) {
            bool patient = text_same(csv_text(csv, row, "POP"), "patient");
            sums[patient] += csv_number(csv, row, "AGE");
            counts[patient]++;
        }
        assert_near((sums[0] + sums[1]) / (double)csv.count, means[i], 0.2);
        assert_near(sums[1] / counts[1] - sums[0] / counts[0], 19.7 * fmin(1, means[i] / 46.4),
                    0.2);
    }
    Workbench *bench = bench_start(80, 24);
    bench_show(bench, "published");
    bench_settle(bench);
    bench_type(bench, "\tj\n70\n");
    bench_show(bench, "subgroups");
    assert_contains(bench_settle(bench), "hypertension.ini");
    workbench_free(bench);
}

TEST(undo_stops_at_the_launch_and_redo_returns)
{
    Workbench *bench = bench_start(80, 24);
    bench_open_path(bench, "theophylline");
    bench_settle(bench);
    assert_contains(bench_type(bench, "u"), "no change to undo");
    bench_set(bench, "where", "WT > 70");
    bench_type(bench, "1u");
    assert_string_equal(bench_get(bench, "where"), "");
    bench_type(bench, "U");
    assert_string_equal(bench_get(bench, "where"), "WT > 70");
    assert_string_equal(bench_get(bench, "data"), "theophylline");
    workbench_free(bench);
}

TEST(resume_returns_after_a_hang_up)
{
    Terminal *terminal = terminal_start(80, 24, "pkcov --resume");
    terminal_await(terminal, "there is no session");
    assert_int_equal(terminal_exit_status(terminal), 1);

    scratch_file("own.csv", pkcov("generate volunteers --subjects 77"));
    terminal = terminal_start(80, 24, "pkcov own.csv --columns AGE,WT,HT");
    terminal_await(terminal, "77 subjects");
    terminal_type(terminal, "2");
    terminal_await(terminal, "MVND against real");
    terminal_type(terminal, RIGHT DOWN DOWN "\r0.1\r");
    terminal_await(terminal, "CD against real");
    terminal_await(terminal, "Real, re-paired");
    terminal_hang_up(terminal);
    assert_int_equal(terminal_exit_status(terminal), 0);

    terminal = terminal_start(80, 24, "sh -c 'cd /; exec pkcov --resume'");
    terminal_await(terminal, "CD against real");
    terminal_await(terminal, "own.csv");
    terminal_await(terminal, "correlation       0.1");
    terminal_quit(terminal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_study_gives_the_exposure_of_its_saved_model),
        cmocka_unit_test(a_fitted_model_stays_when_a_population_is_opened),
        cmocka_unit_test(a_published_table_is_changed_on_the_screen_and_saved),
        cmocka_unit_test(a_new_mean_moves_the_population_and_dose_follows),
        cmocka_unit_test(undo_stops_at_the_launch_and_redo_returns),
        cmocka_unit_test(resume_returns_after_a_hang_up),
    };
    return RUN_TESTS(tests);
}
