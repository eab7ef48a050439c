#include "support/bench.h"

#include "pkcov/numeric/random.h"

#include <regex.h>

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static void check_names(const View *view)
{
    Error error;
    Texts knobs = text_split(test_pool, view->knobs, ",");
    texts_extend(test_pool, &knobs, text_split(test_pool, view->more_knobs, ","));
    texts_extend(test_pool, &knobs, text_split(test_pool, view->preset.setting, ","));
    Texts outputs = text_split(test_pool,
                               pool_printf(test_pool, "%s,%s", view->aside ? view->aside : "",
                                           view->table ? view->table : ""),
                               ",");
    for (size_t band = 0; band < 2 * (size_t)MAX_BANDS; band++) {
        Texts names =
            text_split(test_pool, (band % 2 ? view->small : view->large)[band / 2].figures, ",");
        for (size_t i = 0; i < names.count; i++)
            texts_add(test_pool, &outputs, names.items[i]);
    }
    for (size_t i = 0; i < knobs.count + outputs.count; i++) {
        if (i < knobs.count ? !settings_find(view->study->groups, knobs.items[i], &error)
                            : !study_output(view->study, outputs.items[i - knobs.count], &error))
            fail_msg("view %s: %s", view->name, error.message);
    }
    assert_ptr_equal(view_named(view->name, NULL), view);
    assert_true(view->title && view->about && view->table);
}

TEST(every_view_names_real_knobs_and_figures)
{
    for (size_t i = 0; tab_at(i); i++) {
        for (const View *view = tab_at(i)->views; view->name; view++)
            check_names(view);
    }
}

static void assert_fit_to_project(const Workbench *bench, const char *screen)
{
    static const char *const faults[] = {
        "(^|[ (])--[a-z]",                                                         /* a flag */
        "[a-z0-9]_[A-Za-z]|\\b(iofv|dofv|ofv|sscm|ffem|pacs|mvnd|rbias|rrmse)\\b", /* CSV's names */
        "\\b[FSP][0-9]{2,}\\b",    /* a code such as S254 */
        "[ +-][0-9.]+…|…[0-9.]+ ", /* a number that is cut */
        "\\{\\{"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        regex_t pattern;
        regmatch_t match;
        assert_int_equal(regcomp(&pattern, faults[i], REG_EXTENDED | REG_NEWLINE), 0);
        bool found = regexec(&pattern, screen, 1, &match, 0) == 0;
        regfree(&pattern);
        /* Formulas and code are typed as they are shown. */
        if (found && !list_holds("formulas,code", bench->page->view->name))
            fail_msg("view %s shows '%.*s':\n%s", bench->page->view->name,
                     (int)(match.rm_eo - match.rm_so), screen + match.rm_so, screen);
    }
}

static void assert_shows_result(Workbench *bench)
{
    const View *view = bench->page->view;
    const char *screen = bench_settle(bench);
    if (*bench->error.message)
        fail_msg("view %s: %s", view->name, bench->error.message);
    assert_contains(screen, view->title);
    assert_no_nan(screen);
    assert_fit_to_project(bench, screen);
    for (int pane = 0; pane < bench->pane_count; pane++)
        assert_non_null(result_figure(bench->page->result, bench->panes[pane].name));
    /* Prose in the first pane would be an excuse for having nothing to draw. */
    if (result_figure(bench->page->result, bench->panes[0].name)->kind == FIGURE_PROSE)
        fail_msg("view %s has no figure:\n%s", view->name, screen);
}

TEST(every_view_opens_on_a_result_in_plain_words)
{
    const int sizes[][2] = {{80, 24}, {120, 34}, {140, 40}};
    for (size_t size = 0; size < COUNT_OF(sizes); size++) {
        Workbench *bench = bench_start(sizes[size][0], sizes[size][1]);
        for (size_t i = 0; i < bench->page_count; i++) {
            bench_show_page(bench, &bench->pages[i]);
            if (strcmp(bench->page->view->study->name, "search") == 0) {
                bench_set(bench, "bootstrap", "4");
                bench_set(bench, "replicates", "4");
            }
            assert_shows_result(bench);
        }
        workbench_free(bench);
    }
}

TEST(a_pinned_result_stays_beside_the_next)
{
    Workbench *bench = bench_start(80, 24);
    assert_contains(bench_type(bench, "3"), "detect");
    const char *screen = bench_type(bench, "pj\n100\n");
    assert_contains(screen, "detect      1.00");
    assert_contains(screen, "pinned      0.63");
    assert_contains(screen, "Pinned: subjects 12");
    assert_contains(bench_type(bench, "P"), "detect      0.63");
    assert_lacks(bench_type(bench, "p"), "pinned");
    workbench_free(bench);
}

TEST(the_cursor_reads_out_a_cell_and_enter_gives_its_numbers)
{
    Workbench *bench = bench_start(80, 24);
    bench_show(bench, "fig3");
    bench_settle(bench);
    bench_type(bench, "\tjj");
    assert_contains(bench_type(bench, "}"),
                    "correlation 0.7, truth 0, prior 0.9: sSCM beats PACS by");
    const char *screen = bench_type(bench, "z\n");
    assert_contains(screen, "▸0.1");
    assert_lacks(screen, "r 0.5");
    bench_type(bench, "c");
    assert_string_equal(bench_get(bench, "at-correlation"), "0.7");
    workbench_free(bench);
}

TEST(help_and_glossary_are_one_key_away)
{
    Workbench *bench = bench_start(80, 24);
    assert_contains(bench_type(bench, "3?"), "turn the knobs to the cell");
    assert_contains(bench_type(bench, "qg/shrinkage\n"), "shrinkage: How far");
    bench_type(bench, "q");
    assert_false(bench->quit);
    workbench_free(bench);
}

TEST(a_menu_does_not_outlive_its_view)
{
    Workbench *bench = bench_start(80, 24);
    bench_open_path(bench, scratch_file("other.ini", "[select]\nreplicates = 100\n"));
    workbench_press(bench, (Key){'e'});
    assert_non_null(bench->overlay.pool);
    assert_contains(bench_settle(bench), "Your covariates");
    assert_null(bench->overlay.pool);
    workbench_free(bench);
}

static Key random_key(const Workbench *bench, Random *random)
{
    static const char characters[] =
        "123456vvvV\t\t\n\n\n\033\033jjjkhhllll[]{}spPzuTDgo/!?xmenbiftdcar ABC.,=-y0789";
    size_t choice = random_below(random, 100);
    if (choice < 25)
        return (Key){-1 - (int)random_below(random, -PRESS_WHEEL_DOWN),
                     (int)random_below(random, 150), (int)random_below(random, 45)};
    int code = (unsigned char)characters[random_below(random, sizeof characters - 1)];
    /* Exports stay in the scratch folder, and the picker does not wander over the machine. */
    if (bench->editor.accept && bench->editor.is_path && (code == '/' || code == '.'))
        code = 'x';
    return (Key){code};
}

/* PKCOV_KEYS=100000 makes it a long run. Each length has keys of its own. */
TEST(random_keys_and_sizes_do_no_harm)
{
    double keys = 1000;
    if (getenv("PKCOV_KEYS"))
        assert_true(number_parse(getenv("PKCOV_KEYS"), &keys));
    assert_int_equal(chdir(scratch_path("")), 0);
    Workbench *bench = bench_start(80, 24);
    Random random;
    random_start(&random, 1, "keys", (size_t)keys);
    for (size_t i = 0; i < (size_t)keys; i++) {
        if (random_below(&random, 40) == 0) {
            bool small = random_below(&random, 5) == 0;
            workbench_resize(bench, (small ? 1 : 80) + (int)random_below(&random, 80),
                             (small ? 1 : 24) + (int)random_below(&random, 24));
        }
        if (strcmp(bench->folder, ".") != 0) {
            bench->folder = ".";
            overlay_close(bench);
        }
        workbench_press(bench, random_key(bench, &random));
        poll(&(struct pollfd){.fd = engine_descriptor(bench->engine), .events = POLLIN}, 1,
             bench_busy(bench) ? 5 : 0);
        workbench_collect(bench);
        assert_int_equal(workbench_draw(bench)->width, bench->width);
    }
    bench_stop(bench);
    workbench_resize(bench, 80, 24);
    bench_stop(bench);
    assert_contains(bench_type(bench, "\033\033\033\033\0333x"), "Your covariates");
    workbench_free(bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_view_names_real_knobs_and_figures),
        cmocka_unit_test(every_view_opens_on_a_result_in_plain_words),
        cmocka_unit_test(a_pinned_result_stays_beside_the_next),
        cmocka_unit_test(the_cursor_reads_out_a_cell_and_enter_gives_its_numbers),
        cmocka_unit_test(help_and_glossary_are_one_key_away),
        cmocka_unit_test(a_menu_does_not_outlive_its_view),
        cmocka_unit_test(random_keys_and_sizes_do_no_harm),
    };
    return RUN_TESTS(tests);
}
