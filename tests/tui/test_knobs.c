/* Sliders, tick lists, the finder and remedies: what a new user does without typing a value. */
#include "support/bench.h"
#include "support/command.h"

#include <stdlib.h>

static const char *turn_to_the_end(Workbench *bench, const char *key)
{
    const char *screen = NULL;
    for (int i = 0; i < 45; i++) {
        screen = bench_type(bench, key);
        if (*bench->error.message)
            fail_msg("%s", bench->error.message);
    }
    return screen;
}

TEST(the_correlation_of_every_pair_stops_at_its_feasible_range)
{
    Workbench *bench = bench_start(80, 24);
    bench_type(bench, "2");
    bench_set(bench, "replicates", "1");
    for (int pair = 0; pair < 6; pair++) {
        bench_type(bench, "jj");
        turn_to_the_end(bench, "l");
        const char *highest = pool_strdup(test_pool, bench_get(bench, "correlation"));
        turn_to_the_end(bench, "h");
        assert_true(strtod(strchr(highest, '=') + 1, NULL) >
                    strtod(strchr(bench_get(bench, "correlation"), '=') + 1, NULL) + 0.5);
        workbench_press(bench, (Key){PRESS_BACKSPACE});
        assert_string_equal(bench_get(bench, "correlation"), "");
        bench_type(bench, "jlj");
    }
    workbench_free(bench);
}

TEST(select_takes_the_loaded_covariates_with_one_key_and_turns_them)
{
    Workbench *bench = bench_start(80, 24);
    assert_contains(bench_type(bench, "3"), "prior for X");
    assert_contains(bench_type(bench, "d"), "prior for WT");
    turn_to_the_end(bench, "h");
    assert_true(strtod(bench_get(bench, "at-correlation"), NULL) < 0.35);
    assert_contains(bench_type(bench, "d"), "prior for X");
    workbench_free(bench);
}

TEST(the_verdict_counts_the_average_when_it_is_shown)
{
    Workbench *bench = bench_start(80, 24);
    bench_type(bench, "3");
    bench_set(bench, "at-prior", "0.8");
    assert_lacks(bench_settle(bench), "average");
    bench_set(bench, "method", "average");
    assert_contains(bench_settle(bench), "average predicts best here");
    bench_show(bench, "methods");
    assert_contains(bench_settle(bench), "average predicts best");
    workbench_free(bench);
}

TEST(effects_are_ticked_and_one_form_replaces_another)
{
    Workbench *bench = bench_start(80, 24);
    bench_type(bench, "4");
    bench_type(bench, "/effects\n");
    assert_contains(bench_type(bench, "\n"), "[ ] CL:WT:power");
    assert_contains(bench_type(bench, " "), "[✓] CL:WT ");
    bench_type(bench, "j jj ");
    assert_string_equal(bench_get(bench, "effect"), "CL:WT:power\nV:WT:power");
    Csv csv = csv_read(pkcov("fit warfarin --effect CL:WT:power,V:WT:power --format csv"));
    assert_contains(bench_type(bench, "\033"),
                    pool_printf(test_pool, "OFV %.3f",
                                csv_number(csv, csv_row(csv, "parameter=OFV"), "estimate")));
    workbench_free(bench);
}

TEST(the_finder_reaches_each_kind_of_thing)
{
    Workbench *bench = bench_start(80, 24);
    bench_settle(bench);
    bench_type(bench, "/residuals\n");
    assert_string_equal(bench->page->view->name, "residuals");
    bench_type(bench, "/truncate\n");
    assert_string_equal(knob_current(bench)->name, "truncate");
    assert_contains(bench_type(bench, "/shrinkage\n"), "How far");
    assert_contains(bench_type(bench, "\033/elderly\n"), "elderly");
    assert_string_equal(bench_get(bench, "data"), "elderly");
    assert_contains(bench_type(bench, "/power and the\n"), "step 1 of");
    assert_contains(bench_type(bench, "/zzzz\n"), "Nothing holds 'zzzz'");
    workbench_free(bench);
}

TEST(an_error_offers_its_remedy_as_a_key)
{
    Workbench *bench = bench_start(80, 24);
    bench_open_path(bench, scratch_file("size.csv", "WT,HT\n60,160\n70,171\n82,180\n91,176\n"));
    bench_settle(bench);
    assert_contains(bench_type(bench, "2B"), "r remedies");
    assert_contains(bench_type(bench, "r"), "Set [predict: A]");
    assert_lacks(bench_type(bench, "1\n"), "remedies");
    assert_string_equal(bench->error.message, "");
    workbench_free(bench);
}

static Axis concentration_axis(Workbench *bench)
{
    bench_settle(bench);
    return result_figure(bench->page->result, "bands")->plot.facets->y;
}

TEST(an_axis_holds_while_the_curve_moves_and_refits_on_a_key)
{
    Workbench *bench = bench_start(80, 24);
    bench_show(bench, "exposure");
    bench_set(bench, "dose", "400");
    double high = concentration_axis(bench).max;
    bench_set(bench, "dose", "200");
    assert_near(concentration_axis(bench).max, high, 0);
    bench_type(bench, "=");
    assert_true(concentration_axis(bench).max < 0.55 * high);
    bench_set(bench, "dose", "800");
    assert_true(concentration_axis(bench).max > 1.7 * high);
    workbench_free(bench);
}

static Key key_on(Workbench *bench, int code, wchar_t glyph)
{
    for (int i = 0; i < bench->width * bench->height; i++) {
        if (area_spot(bench->screen, i % bench->width, i / bench->width).glyph == glyph)
            return (Key){code, i % bench->width, i / bench->width};
    }
    fail();
    return (Key){0};
}

TEST(a_drag_follows_its_slider_and_is_one_step_to_undo)
{
    Workbench *bench = bench_start(80, 24);
    bench_type(bench, "3");
    Key thumb = key_on(bench, PRESS_CLICK, L'●');
    thumb.x -= 3;
    workbench_press(bench, thumb);
    for (int x = thumb.x; x < 40; x += 4) {
        bench_settle(bench);
        workbench_press(bench, (Key){PRESS_DRAG, x, thumb.y + 2});
    }
    assert_string_equal(bench_get(bench, "at-correlation"), "1");
    assert_string_equal(bench_get(bench, "at-subjects"), "");
    bench_type(bench, "u");
    assert_string_equal(bench_get(bench, "at-correlation"), "");
    workbench_free(bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_correlation_of_every_pair_stops_at_its_feasible_range),
        cmocka_unit_test(select_takes_the_loaded_covariates_with_one_key_and_turns_them),
        cmocka_unit_test(the_verdict_counts_the_average_when_it_is_shown),
        cmocka_unit_test(effects_are_ticked_and_one_form_replaces_another),
        cmocka_unit_test(the_finder_reaches_each_kind_of_thing),
        cmocka_unit_test(an_error_offers_its_remedy_as_a_key),
        cmocka_unit_test(an_axis_holds_while_the_curve_moves_and_refits_on_a_key),
        cmocka_unit_test(a_drag_follows_its_slider_and_is_one_step_to_undo),
    };
    return RUN_TESTS(tests);
}
