/* The Fit and Dose tabs, driven through a terminal. */
#include "support/terminal.h"

static Terminal *on_phenobarbital(int width, int height)
{
    Terminal *terminal = terminal_start(width, height, "pkcov");
    terminal_await(terminal, "Done");
    terminal_type(terminal, "4");
    terminal_await(terminal, "bundled study warfarin");
    terminal_type(terminal, "dd");
    terminal_await(terminal, "OFV 730.895, converged");
    return terminal;
}

TEST(a_knob_refits_and_every_view_of_the_fit_draws)
{
    static const char *const titles[] = {"Subjects 1 to",         "above its minimum",
                                         "variance CL",           "$SUBROUTINES ADVAN1",
                                         "individual prediction", "CWRES",
                                         "percentiles lie in",    "Random effects against WT"};
    Terminal *terminal = on_phenobarbital(80, 24);
    terminal_type(terminal, "/correlated\r" RIGHT);
    terminal_await(terminal, "OFV 689.883, converged");
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        terminal_type(terminal, "v");
        assert_lacks(terminal_await(terminal, titles[i]), "nan");
    }
    terminal_quit(terminal);
}

TEST(a_search_is_stepped_overruled_and_adopted)
{
    Terminal *terminal = on_phenobarbital(140, 40);
    terminal_type(terminal, "vvvvvvvvv");
    terminal_await(terminal, "Chosen: CL:WT:linear, V:WT:linear.");
    terminal_type(terminal, " ");
    terminal_await(terminal, "So far: V:WT:linear.");
    terminal_type(terminal, "\t");
    terminal_await(terminal, "Adding CL:WT:linear lowers the OFV by 55.03");
    terminal_type(terminal, "\r");
    terminal_await(terminal, "So far: CL:WT:linear. OFV 675.861");
    terminal_type(terminal, "+");
    terminal_await(terminal, "(+1.69 for its prior)");
    terminal_type(terminal, "a");
    terminal_await(terminal, "ratio to the typical subject");
    terminal_await(terminal, "Cmax");
    terminal_type(terminal, "1o/phenobarbital\r");
    terminal_await(terminal, "59 subjects");
    terminal_type(terminal, "5]");
    terminal_await(terminal, "3.5 mg every 12 h:");
    terminal_type(terminal, DOWN RIGHT);
    terminal_await(terminal, "4 mg every 12 h:");
    terminal_type(terminal, "]");
    terminal_await(terminal, "WT <=");
    terminal_await(terminal, "4 mg every 12 h:");
    terminal_quit(terminal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_knob_refits_and_every_view_of_the_fit_draws),
        cmocka_unit_test(a_search_is_stepped_overruled_and_adopted),
    };
    return RUN_TESTS(tests);
}
