#include "support/terminal.h"

TEST(the_errors_follow_the_knobs_and_the_scenario_keys)
{
    Terminal *terminal = terminal_start(80, 24, "pkcov");
    terminal_await(terminal, "Done");
    terminal_type(terminal, "2");
    terminal_await(terminal, "Done, 30 replicates");
    terminal_await(terminal, "MVND stretches the range of AGE");
    terminal_type(terminal, "]]");
    terminal_await(terminal, "Largest continuous error: MVND, AGE range");
    terminal_type(terminal, "B");
    assert_lacks(terminal_await(terminal, "WT median"), "NaN");
    terminal_await_gone(terminal, "AGE mean");
    terminal_type(terminal, "A" DOWN DOWN DOWN DOWN RIGHT);
    terminal_await(terminal, "Done, 100 replicates");
    terminal_quit(terminal);
}

TEST(every_view_draws_in_a_large_window)
{
    const char *const signs[] = {
        "New subject", "Simulated against",       "Continuous covariates", "proportion",
        "BS rBias",    "Implausible among",       "Distributions",         "Loess of WT by AGE",
        "× floor",     "Training and test",       "bias of correlations",  "What comes from where",
        "distinct",    "The targeted population", "Virtual subjects",      "over time",
        "$INPUT",      "The paper's table"};
    Terminal *terminal = terminal_start(140, 40, "pkcov volunteers --columns AGE,WT,HT,SEX");
    terminal_await(terminal, "Done");
    terminal_type(terminal, "2");
    terminal_await(terminal, "Done, 30 replicates");
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        terminal_type(terminal, "v");

        assert_lacks(terminal_await(terminal, signs[i]), "nan");
    }
    terminal_quit(terminal);
}

TEST(a_target_redraws_the_population_and_a_refusal_keeps_the_knobs)
{
    Terminal *terminal = terminal_start(80, 24, "pkcov");
    terminal_await(terminal, "Done");
    terminal_type(terminal, "2t");
    terminal_await(terminal, "939 virtual subjects by seq");
    terminal_type(terminal, DOWN DOWN DOWN "\rAGE=65:85\r");
    terminal_await(terminal, "AGE 85 lies 8 outside");
    terminal_type(terminal, DOWN "\rCRCL < 5\r");
    terminal_await(terminal, "acceptance");
    terminal_await(terminal, "AGE=65:85");
    terminal_type(terminal, "u");
    terminal_await_gone(terminal, "acceptance");
    terminal_quit(terminal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_errors_follow_the_knobs_and_the_scenario_keys),
        cmocka_unit_test(every_view_draws_in_a_large_window),
        cmocka_unit_test(a_target_redraws_the_population_and_a_refusal_keeps_the_knobs),
    };
    return RUN_TESTS(tests);
}
