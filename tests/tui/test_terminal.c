/* The real program in a terminal. */
#include "support/command.h"
#include "support/terminal.h"

#include <signal.h>

static Terminal *on_select(const char *command)
{
    Terminal *terminal = terminal_start(80, 24, "%s --view select", command);
    terminal_await(terminal, "Done, 10000 replicates");
    return terminal;
}

static Terminal *running_for_long(void)
{
    scratch_file("long.ini", "[select]\nreplicates = 1e9\n");
    Terminal *terminal = terminal_start(80, 24, "pkcov long.ini");
    terminal_await(terminal, "/1000000000 replicates");
    terminal_await(terminal, "provisional");
    return terminal;
}

/* As the command line prints it, without the bar before it. */
static const char *loss_of_pacs(const char *arguments)
{
    Csv csv = csv_read(pkcov("%s --table scenario --format csv", arguments));
    size_t row = csv_row(csv, "method=pacs");
    return pool_printf(test_pool, "%.3f ± %.4f", csv_number(csv, row, "loss"),
                       csv_number(csv, row, "loss_se"));
}

TEST(knobs_give_the_numbers_of_the_command_line)
{
    Terminal *terminal = on_select("pkcov");
    terminal_await(terminal, loss_of_pacs("select"));
    terminal_type(terminal, RIGHT RIGHT DOWN "\r40\r");
    terminal_await(terminal, loss_of_pacs("select --subjects 40 --correlation 0.6"));
    terminal_type(terminal, "u");
    terminal_await(terminal, loss_of_pacs("select --correlation 0.6"));
    terminal_type(terminal, "\r2.5\r");
    terminal_await(terminal, "'2.5' is not a whole number");
    terminal_type(terminal, ESCAPE);
    terminal_quit(terminal);
    assert_true(terminal_is_restored(terminal));

    terminal = on_select("pkcov --subjects 40 --at-correlation 0.6");
    terminal_await(terminal, loss_of_pacs("select --subjects 40 --correlation 0.6"));
    terminal_quit(terminal);
}

TEST(a_saved_scenario_runs_and_opens_to_the_same_numbers)
{
    Terminal *terminal = on_select("pkcov");
    terminal_type(terminal, "\r0.85\reimine.ini\r");
    terminal_await(terminal, "Wrote mine.ini");
    terminal_type(terminal, "em");
    terminal_await(terminal, "pkcov select --at-correlation 0.85 --table scenario");
    terminal_type(terminal, "q");
    terminal_quit(terminal);
    assert_string_equal(pkcov("run %s", scratch_path("mine.ini")),
                        pkcov("select --at-correlation 0.85 --table scenario"));

    terminal = terminal_start(80, 24, "pkcov mine.ini");
    terminal_await(terminal, loss_of_pacs("select --correlation 0.85"));
    terminal_quit(terminal);
}

TEST(an_export_asks_before_it_replaces)
{
    const char *path = scratch_file("old.csv", "kept");
    Terminal *terminal = on_select("pkcov");
    terminal_type(terminal, "ecold.csv\r");
    terminal_await(terminal, "old.csv exists. Replace it?");
    terminal_type(terminal, "\r");
    terminal_await_gone(terminal, "Replace it?");
    assert_string_equal(read_file(path), "kept");
    terminal_type(terminal, "ecold.csv\ry");
    terminal_await(terminal, "Wrote old.csv");
    assert_string_equal(read_file(path), pkcov("select --table scenario --format csv"));
    terminal_type(terminal, "ep\r");
    terminal_await(terminal, "Wrote select.png");
    assert_memory_equal(read_file(scratch_path("select.png")), "\x89PNG", 4);
    terminal_type(terminal, "ecmissing/a.csv\r");
    terminal_await(terminal, "cannot write missing/a.csv");
    terminal_type(terminal, "q");
    terminal_quit(terminal);
}

TEST(a_pin_is_exported_and_quitting_leaves_the_command)
{
    Terminal *terminal = on_select("pkcov");
    terminal_type(terminal, "p" RIGHT "espinned.svg\r");
    terminal_await(terminal, "Wrote pinned.svg");
    terminal_type(terminal, "pesplain.svg\r");
    terminal_await(terminal, "Wrote plain.svg");
    assert_true(strlen(read_file(scratch_path("pinned.svg"))) >
                strlen(read_file(scratch_path("plain.svg"))));
    terminal_type(terminal, "q");
    terminal_await(terminal, "pkcov select --at-correlation 0.55");
    assert_int_equal(terminal_exit_status(terminal), 0);
}

TEST(a_bad_file_is_explained_and_changes_nothing)
{
    scratch_file("empty.csv", "");
    scratch_file("ragged.csv", "ID,AGE,WT\n1,30,70\n2,40,80,5\n3,50,90\n");
    run_shell("head -c 3000 pkcov > %s", scratch_path("binary.csv"));
    const char *const files[] = {"empty.csv", "ragged.csv", "binary.csv", "missing.csv"};
    Terminal *terminal = terminal_start(80, 24, "pkcov volunteers --where 'AGE > 30'");
    const char *before = terminal_await(terminal, "Done in");
    const char *heading = text_split(test_pool, before, "\n").items[1];
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        terminal_type(terminal, pool_printf(test_pool, "o/%s\r", files[i]));
        terminal_await(terminal, "Not opened");
        terminal_await(terminal, files[i]);
        terminal_type(terminal, ESCAPE);
        terminal_await_gone(terminal, "Not opened");
        terminal_await(terminal, heading);
    }
    terminal_type(terminal, "o\r");
    terminal_await(terminal, "12588 subjects");
    terminal_type(terminal, "u");
    terminal_await(terminal, heading);
    terminal_quit(terminal);
}

TEST(data_can_come_down_a_pipe)
{
    Terminal *terminal = terminal_start(
        80, 24, "sh -c 'pkcov generate volunteers --subjects 77 2>/dev/null | pkcov -'");
    terminal_await(terminal, "77 subjects");
    terminal_type(terminal, "2");
    terminal_await(terminal, "Done, 30 replicates");
    terminal_quit(terminal);
}

TEST(the_layout_follows_the_window_down_to_one_cell)
{
    Terminal *terminal = on_select("pkcov");
    terminal_resize(terminal, 140, 40);
    terminal_await(terminal, "The simulation favours");
    terminal_resize(terminal, 1, 1);
    terminal_listen(terminal, 0.1);
    terminal_resize(terminal, 60, 20);
    terminal_await(terminal, "pkcov needs 80x24; this window is 60x20");
    terminal_resize(terminal, 80, 24);
    terminal_await(terminal, "Loss against the true model");
    terminal_quit(terminal);
}

TEST(a_long_run_can_be_stopped_and_then_nothing_repaints)
{
    Terminal *terminal = running_for_long();
    terminal_type(terminal, "x");
    terminal_await(terminal, "Stopped at");
    terminal_listen(terminal, 0.2);
    assert_int_equal(terminal_listen(terminal, 0.4), 0);
    terminal_type(terminal, "\022");
    terminal_await(terminal, "Running");
    terminal_type(terminal, "\003");
    terminal_await(terminal, "Stopped");
    terminal_type(terminal, "\003");
    assert_int_equal(terminal_exit_status(terminal), 0);
}

TEST(quit_a_signal_and_a_hang_up_each_end_a_run)
{
    Terminal *terminal = running_for_long();
    terminal_quit(terminal);
    assert_true(terminal_is_restored(terminal));

    terminal = running_for_long();
    kill(terminal_process(terminal), SIGTERM);
    assert_int_equal(terminal_exit_status(terminal), 0);
    assert_true(terminal_is_restored(terminal));

    terminal = running_for_long();
    terminal_hang_up(terminal);
    assert_int_equal(terminal_exit_status(terminal), 0);
}

TEST(a_signal_during_an_export_leaves_no_file)
{
    Terminal *terminal = running_for_long();
    terminal_type(terminal, "echalf.csv\r");
    terminal_await(terminal, "Writing half.csv");
    kill(terminal_process(terminal), SIGTERM);
    terminal_await(terminal, "stopped while writing half.csv");
    assert_int_equal(terminal_exit_status(terminal), 1);
    assert_true(terminal_is_restored(terminal));
    assert_lacks(run_shell("ls -A %s", scratch_path("")).out, "half");
}

TEST(colour_and_unicode_give_way_and_the_letters_remain)
{
    Terminal *terminal = on_select("pkcov");
    assert_true(terminal_has_colour(terminal));
    terminal_quit(terminal);
    const char *const plain[] = {"NO_COLOR=1 LC_ALL=C pkcov", "TERM=vt100 pkcov --ascii"};
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        terminal = on_select(plain[i]);
        const char *screen = terminal_await(terminal, "q quit");
        assert_false(terminal_has_colour(terminal));
        assert_contains(screen, "SS  SS");
        assert_lacks(screen, "\xe2");
        terminal_quit(terminal);
    }
    terminal = terminal_start(80, 24, "TERM=unheard-of pkcov");
    terminal_await(terminal, "try TERM=xterm-256color");
    assert_int_equal(terminal_exit_status(terminal), 1);
}

TEST(the_mouse_picks_a_tab_and_turns_a_knob)
{
    Terminal *terminal = terminal_start(80, 24, "pkcov --mouse");
    terminal_await(terminal, "Done in");
    terminal_type(terminal, "\033[<0;25;1M\033[<0;25;1m");
    terminal_await(terminal, "Done, 10000");
    terminal_type(terminal, "\033[<64;5;6M");
    terminal_await(terminal, "subjects           15");
    terminal_type(terminal, "\033[<0;3;7M");
    terminal_await(terminal, "subjects            6");
    terminal_type(terminal, "\033[<32;40;8M");
    terminal_await(terminal, "subjects         5000");
    terminal_quit(terminal);
}

TEST(the_demo_plays_by_itself_until_a_key)
{
    Terminal *terminal = terminal_start(80, 24, "pkcov --demo");
    terminal_await(terminal, "demo 2 of");
    terminal_type(terminal, " ");
    terminal_await(terminal, "You have control");
    terminal_quit(terminal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knobs_give_the_numbers_of_the_command_line),
        cmocka_unit_test(a_saved_scenario_runs_and_opens_to_the_same_numbers),
        cmocka_unit_test(an_export_asks_before_it_replaces),
        cmocka_unit_test(a_pin_is_exported_and_quitting_leaves_the_command),
        cmocka_unit_test(a_bad_file_is_explained_and_changes_nothing),
        cmocka_unit_test(data_can_come_down_a_pipe),
        cmocka_unit_test(the_layout_follows_the_window_down_to_one_cell),
        cmocka_unit_test(a_long_run_can_be_stopped_and_then_nothing_repaints),
        cmocka_unit_test(quit_a_signal_and_a_hang_up_each_end_a_run),
        cmocka_unit_test(a_signal_during_an_export_leaves_no_file),
        cmocka_unit_test(colour_and_unicode_give_way_and_the_letters_remain),
        cmocka_unit_test(the_mouse_picks_a_tab_and_turns_a_knob),
        cmocka_unit_test(the_demo_plays_by_itself_until_a_key),
    };
    return RUN_TESTS(tests);
}
