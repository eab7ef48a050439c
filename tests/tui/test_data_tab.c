#include "support/terminal.h"

#include <sys/stat.h>

TEST(the_histogram_follows_the_cursor)
{
    Terminal *terminal = terminal_start(80, 24, "pkcov");
    terminal_await(terminal, "AGE (years), subjects");
    terminal_await(terminal, "hypertension (synthetic)");
    terminal_await(terminal, "Correlation");
    terminal_type(terminal, DOWN DOWN DOWN DOWN);
    terminal_await(terminal, "RACE, subjects");
    terminal_await(terminal, "American Indian");
    terminal_quit(terminal);
}

TEST(keys_change_roles_and_choose_covariates)
{
    scratch_file("scores.csv", "ID,SCORE,WT,TIME\n1,1,60,0\n2,2,70,1\n3,1,80,2\n4,2,95,3\n");
    Terminal *terminal = terminal_start(140, 40, "pkcov scores.csv");
    terminal_await(terminal, "2 covariates");
    terminal_await(terminal, "1: 50.0%");
    terminal_type(terminal, "t");
    terminal_await_gone(terminal, "1: 50.0%");
    terminal_type(terminal, "t");
    terminal_await(terminal, "1: 50.0%");
    terminal_type(terminal, " ");
    terminal_await(terminal, "1 covariate,");
    terminal_type(terminal, " ");
    terminal_await(terminal, "2 covariates");
    terminal_type(terminal, DOWN DOWN DOWN " ");
    terminal_await(terminal, "3 covariates");
    terminal_quit(terminal);
}

TEST(a_filter_and_a_formula_apply_at_once)
{
    Terminal *terminal = terminal_start(80, 24, "pkcov volunteers");
    terminal_await(terminal, "over 65 subjects");
    terminal_type(terminal, "fSEX == \"F\"\r");
    terminal_await(terminal, "over 27 subjects (filtered)");
    terminal_type(terminal, "dBMI=bmi(WT, HTT)\r");
    terminal_await(terminal, "the nearest is 'HT'");
    terminal_type(terminal, "udBMI=bmi(WT, HT)\r");
    terminal_await(terminal, "8 columns");
    terminal_quit(terminal);
}

TEST(a_pipe_without_a_writer_does_not_stall_the_workbench)
{
    assert_int_equal(mkfifo(scratch_path("silent.csv"), 0600), 0);
    Terminal *terminal = terminal_start(80, 24, "pkcov silent.csv");
    terminal_await(terminal, "Opening");
    terminal_type(terminal, "o\r");
    terminal_await(terminal, "subjects");
    terminal_quit(terminal);
}

TEST(rows_are_sorted_and_searched)
{
    Terminal *terminal = terminal_start(80, 24, "pkcov volunteers");
    terminal_await(terminal, "over 65 subjects");
    terminal_type(terminal, "\r");
    terminal_await(terminal, "65 rows");
    terminal_type(terminal, ">>r");
    terminal_await(terminal, "by falling AGE");
    terminal_await(terminal, "85.00");
    terminal_type(terminal, "/30.58\r");
    terminal_await(terminal, "1 of 65 rows");
    terminal_quit(terminal);
}

TEST(a_decision_is_shown_and_corrected)
{
    scratch_file("doubtful.txt", "Title\nID\tWT\n1\t1,250\n2\t3,400\n");
    Terminal *terminal = terminal_start(100, 30, "pkcov doubtful.txt");
    terminal_await(terminal, "over 2 subjects");
    terminal_type(terminal, "r");
    terminal_await(terminal, "line 2, below 1 of title");
    terminal_await(terminal, "[decimal: point]");
    terminal_type(terminal, DOWN DOWN DOWN DOWN RIGHT RIGHT);
    terminal_await(terminal, "comma");
    terminal_await_gone(terminal, "[decimal: point]");
    terminal_quit(terminal);
}

TEST(the_figures_of_the_paper_show)
{
    Terminal *terminal = terminal_start(80, 24, "pkcov");
    terminal_await(terminal, "AGE (years), subjects");
    terminal_type(terminal, "v");
    terminal_await(terminal, "Subjects by POP");
    terminal_await(terminal, "healthy");
    terminal_type(terminal, "]");
    terminal_await(terminal, "CRCL by SCR");
    terminal_await(terminal, "loess");
    terminal_quit(terminal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_histogram_follows_the_cursor),
        cmocka_unit_test(keys_change_roles_and_choose_covariates),
        cmocka_unit_test(a_filter_and_a_formula_apply_at_once),
        cmocka_unit_test(a_pipe_without_a_writer_does_not_stall_the_workbench),
        cmocka_unit_test(rows_are_sorted_and_searched),
        cmocka_unit_test(a_decision_is_shown_and_corrected),
        cmocka_unit_test(the_figures_of_the_paper_show),
    };
    return RUN_TESTS(tests);
}
