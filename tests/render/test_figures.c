#include "support/command.h"

#include "pkcov/numeric/random.h"
#include "pkcov/render/cells.h"
#include "pkcov/render/hold.h"
#include "pkcov/render/picture.h"
#include "pkcov/render/writer.h"
#include "pkcov/result/pinned.h"

#include <stdlib.h>

static const char *any_label(Random *random)
{
    static const char *const labels[] = {"WT",
                                         "",
                                         "Größe (cm)",
                                         "日本語の列",
                                         "a\033[2Jb",
                                         "<b>&amp;",
                                         "a_very_long_name_of_a_covariate_at_baseline"};
    return labels[random_below(random, COUNT_OF(labels))];
}

static double any_number(Random *random)
{
    static const double odd[] = {0, NAN, INFINITY, -1e300, 1e-300, 1};
    return random_below(random, 8) ? 10 * random_normal(random)
                                   : odd[random_below(random, COUNT_OF(odd))];
}

static Texts any_labels(Random *random)
{
    Texts labels = {0};
    for (size_t i = random_below(random, 8); i > 0; i--)
        texts_add(test_pool, &labels, any_label(random));
    return labels;
}

static void make_table(Figure *figure, Random *random)
{
    static const double heights[] = {0, 1, 5, 2};
    Grid *grid = figure_table(figure, any_label(random), "first");
    for (size_t i = random_below(random, 12); i > 0; i--)
        grid_add_heading(grid, any_label(random), i % 3 ? any_label(random) : NULL);
    for (size_t i = grid->width * random_below(random, 12); i > 0; i--) {
        const Cell cells[] = {cell_text(any_label(random)), cell_number(any_number(random), 3),
                              cell_rounded(any_number(random), 2),
                              cell_spark(heights, COUNT_OF(heights)), cell_blank()};
        Cell cell = cells[random_below(random, COUNT_OF(cells))];
        cell.mark = i % 7 ? 0 : '#';
        cell.shade = i % 3 ? 0 : 0.5F;
        cell.spans = i % 5 == 0;
        grid_add(grid, cell);
    }
}

static void make_heat(Figure *figure, Random *random)
{
    Heat *heat = figure_heat(figure, any_label(random), any_labels(random), any_labels(random));
    heat->keys[0] = (HeatKey){INK_FFEM, any_label(random)};
    heat->named = random_below(random, 2);
    heat->facet_columns = random_below(random, 4);
    heat->row_title = any_label(random);
    for (size_t facet = random_below(random, 7); facet > 0; facet--) {
        HeatCell *cells = figure_add_heat_facet(figure, any_label(random));
        for (size_t i = 0; i < heat->rows.count * heat->columns.count; i++)
            cells[i] = (HeatCell){i % 9 > 0, any_number(random), INK_FFEM, i % 7 == 0, i % 11 == 0};
    }
}

static void make_plot(Figure *figure, Random *random)
{
    figure_plot(figure, any_label(random))->facet_columns = random_below(random, 4);
    for (size_t facet = random_below(random, 6); facet > 0; facet--) {
        figure_add_plot_facet(figure, any_label(random),
                              (Axis){any_label(random), .log = facet == 2},
                              (Axis){any_label(random), .log = facet == 3});
        for (size_t series = random_below(random, 4); series > 0; series--) {
            double numbers[15];
            for (size_t i = 0; i < COUNT_OF(numbers); i++)
                numbers[i] = any_number(random);
            figure_add_series(figure, (Series){random_below(random, SERIES_HORIZONTAL + 1),
                                               ink_series(series), any_label(random),
                                               random_below(random, 6), numbers, numbers + 5,
                                               numbers + 10});
        }
    }
}

static void make_bars(Figure *figure, Random *random)
{
    Bars *bars = figure_bars(figure, any_label(random), (Axis){any_label(random)});
    bars->forest = bars->axis.log = random_below(random, 2);
    bars->reference = 1;
    for (size_t i = random_below(random, 9); i > 0; i--)
        figure_add_bar(figure, (Bar){any_label(random), any_number(random), any_number(random),
                                     any_number(random), INK_ACCENT, any_label(random)});
}

static Figure any_figure(size_t trial)
{
    static void (*const makers[])(Figure *, Random *) = {make_table, make_heat, make_plot,
                                                         make_bars};
    Random random;
    random_start(&random, 1, "figure", trial);
    Figure figure = {.name = "any", .caption = any_label(&random), .pool = test_pool};
    makers[trial % COUNT_OF(makers)](&figure, &random);
    return figure;
}

TEST(any_figure_stays_inside_any_area_and_holds_no_control_character)
{
    for (size_t trial = 0; trial < 1200; trial++) {
        Pool *pool = pool_new();
        Random random;
        random_start(&random, 1, "area", trial);
        Figure now = any_figure(trial);
        Figure earlier = any_figure(trial + 4 * (trial % 3));
        figure_hold(&earlier, NULL);
        figure_hold(&now, trial % 2 ? &earlier : NULL);
        Figure figure = figure_against(pool, &now, &earlier);
        Look look = {trial % 5 > 0, trial % 3 ? 256 : 0, trial / 3 % THEME_COUNT, trial % 7 == 0};
        Area all = canvas_new(pool, 2 + (int)random_below(&random, 90),
                              2 + (int)random_below(&random, 30), look);
        area_fill(all, L'~', (Style){0});
        Area inner = area_part(all, 1, 1, all.width - 2, all.height - 2);
        figure_draw(inner, &figure,
                    &(Cursor){true, (int)trial % 9, (int)trial % 13, (int)trial % 7});
        for (int i = 0; i < all.width * all.height; i++) {
            wchar_t glyph = area_spot(all, i % all.width, i / all.width).glyph;
            assert_true(glyph == L'~' || area_holds(inner, i % all.width, i / all.width));
            assert_true(look.unicode ? glyph == 0 || wcwidth(glyph) > 0
                                     : glyph >= ' ' && glyph <= '~');
        }
        pool_free(pool);
    }
}

TEST(any_figure_becomes_a_picture_in_each_format)
{
    const char *const formats[][2] = {{"a.svg", "<?xml"}, {"a.pdf", "%PDF-"}, {"a.PNG", "\x89PNG"}};
    for (size_t trial = 0; trial < 36; trial++) {
        const char *path = scratch_path(formats[trial % 3][0]);
        Figure figure = any_figure(trial);
        FILE *stream = fopen(path, "w");
        Error error;
        if (!picture_write(stream, path, &(Picture){&figure, 1, "scenario", "data"}, &error))
            fail_msg("%zu: %s", trial, error.message);
        fclose(stream);
        assert_memory_equal(read_file(path), formats[trial % 3][1], 4);
        assert_lacks(read_file(path), "<b>");
    }
}

static char *written(const Grid *grid, bool csv)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (csv)
        write_csv(stream, grid, true);
    else
        write_aligned(stream, grid, true, true);
    fclose(stream);
    pool_defer(test_pool, free, text);
    return text;
}

TEST(text_stays_text_in_csv)
{
    const char *const texts[] = {"=1+1", "@SUM(A1)", " +A1", "-1", "-", "a,\"b\"", "\033[2J", "é"};
    Grid *grid = grid_new(test_pool, "=name");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        grid_add(grid, cell_text(texts[i]));
    assert_string_equal(written(grid, true),
                        "'=name\n'=1+1\n'@SUM(A1)\n' +A1\n-1\n-\n\"a,\"\"b\"\"\"\n?[2J\né\n");
}

static Figure estimates(double clearance)
{
    Figure figure = {.pool = test_pool};
    Grid *grid = figure_table(&figure, "Estimates", "name,value");
    grid_add(grid, cell_text("日本"));
    grid_add(grid, cell_number(clearance, 3));
    grid_add(grid, cell_text("V"));
    grid_add(grid, cell_number(123.4, 3));
    return figure;
}

TEST(decimal_points_line_up_and_pinned_rows_follow_their_own)
{
    Figure now = estimates(0.005);
    Figure pinned = estimates(1.5);
    assert_string_equal(written(figure_against(test_pool, &now, &pinned).grid, false),
                        "name        value\n"
                        "日本      0.00500\n"
                        "pinned    1.50\n"
                        "V       123\n"
                        "pinned  123\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_figure_stays_inside_any_area_and_holds_no_control_character),
        cmocka_unit_test(any_figure_becomes_a_picture_in_each_format),
        cmocka_unit_test(text_stays_text_in_csv),
        cmocka_unit_test(decimal_points_line_up_and_pinned_rows_follow_their_own),
    };
    return RUN_TESTS(tests);
}
