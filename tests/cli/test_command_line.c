#include "support/command.h"

#include "pkcov/base/files.h"

static Outcome in_empty_folder(const char *script)
{
    return run_shell("cd \"$(mktemp -d %s)\" && { %s; }", scratch_path("XXXXXX"), script);
}

TEST(wrong_usage_is_status_2_with_the_nearest_choice)
{
    assert_contains(pkcov_fails(2, "selct --subjects 12"), "did you mean 'select'?");
    assert_contains(pkcov_fails(2, "select --subjcts 12"), "did you mean 'subjects'?");
    assert_contains(pkcov_fails(2, "select --table powr"), "did you mean 'power'?");
    assert_contains(pkcov_fails(2, "select --seed"), "needs a value");
    assert_contains(pkcov_fails(2, "select --plot a.gif"), ".svg, .png or .pdf");
    assert_contains(pkcov_fails(2, "describe"), "needs DATA");
    assert_contains(pkcov_fails(2, "describe adults children"), "unexpected 'children'");
    assert_contains(pkcov_fails(2, "--seed 1 select"), "the command comes first");
    assert_contains(pkcov_fails(2, "warfarin --compartments 2"), "such as 'fit' first");
    assert_contains(pkcov_fails(1, "%s", "no-such.csv"), "no such file");
    assert_contains(pkcov_fails(1, "%s", "adults"), "needs a terminal");
}

TEST(help_lists_options_tables_and_figures)
{
    assert_contains(pkcov("--help"), "advise DATA");
    const char *help = pkcov("select --help");
    assert_contains(help, "--p-true X,...");
    assert_contains(help, "Default: 0,0.1,...,1.");
    assert_contains(help, "the paper's Fig. 2");
}

TEST(a_failed_run_leaves_the_old_file_and_no_other)
{
    const char *const failures[] = {
        "pkcov select --subjects 2 -o old.csv",
        "(ulimit -f 8; pkcov generate adults -o old.csv)",
        "pkcov select --replicates 100 -o old.csv --plot missing/a.png",
        "timeout -s TERM 1 pkcov select --replicates 1e9 -o old.csv --plot new.png",
        "timeout -s INT 1 pkcov select --replicates 1e9 -o old.csv --save new.ini",
    };
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        Outcome outcome = in_empty_folder(pool_printf(
            test_pool, "echo kept > old.csv; %s || echo failed; ls -A; cat old.csv", failures[i]));
        assert_string_equal(outcome.out, "failed\nold.csv\nkept\n");
        assert_contains(outcome.err, "pkcov: ");
    }
}

TEST(a_memory_cap_gives_the_result_or_a_message_and_never_a_hang)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); /* the sanitizers reserve terabytes */
#endif
    size_t refused = 0;
    for (int megabytes = 140; megabytes <= 1200; megabytes = megabytes * 4 / 3) {
        Outcome outcome =
            in_empty_folder(pool_printf(test_pool,
                                        "(ulimit -v %d000; timeout 60 pkcov compare adults "
                                        "--threads 5 --replicates 10 -o a.csv) ; ls -A",
                                        megabytes));
        bool out_of_memory = strstr(outcome.err, "out of memory") != NULL;
        assert_string_equal(outcome.out, out_of_memory ? "" : "a.csv\n");
        refused += out_of_memory;
    }
    assert_in_range(refused, 1, 6);
}

TEST(an_input_is_never_replaced)
{
    Outcome outcome = in_empty_folder("pkcov generate volunteers -o a.csv; cp a.csv copy; ln -s "
                                      "a.csv link.csv; echo '[select]' > s.ini;"
                                      "pkcov generate a.csv -o link.csv; pkcov describe a.csv "
                                      "--save ./a.csv; pkcov run s.ini -o s.ini;"
                                      "cmp a.csv copy && cat s.ini");
    assert_string_equal(outcome.out, "[select]\n");
    assert_contains(outcome.err, "link.csv is an input");
    assert_contains(pkcov_fails(2, "select --save %s --plot %s", scratch_path("a.svg"),
                                scratch_path("./a.svg")),
                    "two outputs");
}

TEST(replacing_a_file_keeps_its_link_and_its_mode)
{
    Outcome outcome = in_empty_folder(
        "touch a.csv; chmod 600 a.csv; ln -s a.csv link.csv; pkcov generate volunteers -o link.csv;"
        "stat -c %a a.csv; readlink link.csv; wc -l < a.csv");
    assert_string_equal(outcome.out, "600\na.csv\n66\n");
}

TEST(a_full_disk_and_a_closed_pipe_end_the_run)
{
    assert_contains(pkcov_fails(1, "generate adults --subjects 1e7 -o /dev/full"), "No space left");
    assert_contains(pkcov_fails(1, "select --replicates 10 > /dev/full"),
                    "cannot write standard output");
    assert_string_equal(run_shell("pkcov generate adults --subjects 1e7 | head -1").out,
                        "ID,AGE,SEX,WT,HT\n");
}

TEST(the_c_locale_gets_ascii_and_the_same_numbers)
{
    const char *ascii = run_shell("LC_ALL=C pkcov select --figure losses,curve").out;
    for (const char *c = ascii; *c; c++)
        assert_true((unsigned char)*c < 0x80);
    assert_string_equal(ascii, pkcov("select --figure losses,curve --ascii"));
    assert_contains(pkcov("select --figure losses"), "▇");
}

/* The loader binds a function at its first call. */
TEST(openblas_answers_the_blas_calls)
{
    Outcome outcome =
        run_shell("LD_DEBUG=bindings pkcov compare volunteers 2>&1 | grep cblas_dsyrk");
    assert_contains(outcome.out, "libopenblas");
    assert_null(strstr(outcome.out, "libgslcblas"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_usage_is_status_2_with_the_nearest_choice),
        cmocka_unit_test(help_lists_options_tables_and_figures),
        cmocka_unit_test(a_failed_run_leaves_the_old_file_and_no_other),
        cmocka_unit_test(a_memory_cap_gives_the_result_or_a_message_and_never_a_hang),
        cmocka_unit_test(an_input_is_never_replaced),
        cmocka_unit_test(replacing_a_file_keeps_its_link_and_its_mode),
        cmocka_unit_test(a_full_disk_and_a_closed_pipe_end_the_run),
        cmocka_unit_test(the_c_locale_gets_ascii_and_the_same_numbers),
        cmocka_unit_test(openblas_answers_the_blas_calls),
    };
    return RUN_TESTS(tests);
}
