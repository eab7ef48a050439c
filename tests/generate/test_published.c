#include "generate/subjects.h"

/* Another machine's exp and log may round a value's last digit the other way. */
TEST(the_recipe_reproduces_the_bundled_cohort)
{
    Csv bundled = csv_read(read_file(source_path("share/data/hypertension.csv")));
    Csv made = csv_read(pkcov("generate hypertension.ini --exclude CRCL --seed 15"));
    assert_string_equal(texts_join(test_pool, made.header, ","), "ID,AGE,WT,SCR,SEX,RACE,POP");
    assert_int_equal(made.count, bundled.count);
    size_t different = 0;
    for (size_t i = 0; i < made.count; i++)
        different += strcmp(texts_join(test_pool, made.rows[i], ","),
                            texts_join(test_pool, bundled.rows[i], ",")) != 0;
    assert_true(different <= 5);
}

TEST(the_bundled_cohort_matches_table_1)
{
    const char *const statistics[] = {"mean", "sd", "median", "min", "max"};
    const struct {
        const char *name;
        double figures[5];
    } table[] = {
        {"AGE", {46.4, 12.4, 47.0, 18.0, 77.0}},
        {"WT", {88.5, 20.1, 86.6, 46.3, 172}},
        {"SCR", {78.5, 16.2, 78.7, 41.5, 133}},
        {"CRCL", {124, 34.3, 120, 47.0, 282}},
    };
    Csv described = csv_read(pkcov("describe hypertension --format csv"));
    for (size_t c = 0; c < COUNT_OF(table); c++) {
        size_t row = csv_row(described, "column=%s", table[c].name);
        for (size_t s = 0; s < COUNT_OF(statistics); s++)
            assert_near(csv_number(described, row, statistics[s]), table[c].figures[s],
                        0.02 * table[c].figures[s]);
    }
    Csv cohort = csv_read(read_file(source_path("share/data/hypertension.csv")));
    assert_int_equal(count_level(cohort, "POP", "patient"), 706);
    assert_int_equal(count_level(cohort, "POP", "healthy"), 233);
    assert_int_equal(count_level(cohort, "SEX", "F"), 405);
    assert_int_equal(count_level(cohort, "RACE", "Black"), 179);
    assert_int_equal(count_level(cohort, "RACE", "Other"), 2);
    for (size_t i = 0; i < cohort.count; i++)
        assert_true(has_level(cohort, i, "POP", "patient") || csv_number(cohort, i, "AGE") <= 45);
}

static const char table[] = "[table]\nsubjects = 120\n"
                            "[AGE]\nMean = 70\nSD = 4.5\nrange = 65\u201388\n"
                            "[CRP]\nmedian = 3.1\niqr = (1.2, 8.4)\n"
                            "[ALT]\nmedian = 24\nrange = 6 to 190\n"
                            "[Z]\nmean = -0.4\nsd = 1.1\nrange = -3.0 - 2.5\n"
                            "[SCORE]\nmean = 1.2\nsd = 0.9\nmedian = 1\nrange = 0-4\n"
                            "[SEX]\nM = 62.5%\nF = 37.5%\n"
                            "[correlations]\nAGE:Z = -0.4\nSEX.F, ALT = -0.2\n";

TEST(a_population_matches_figures_of_every_kind_after_truncation)
{
    const char *path = scratch_file("table.ini", table);
    for (size_t subjects = 120; subjects <= 4800; subjects *= 40) {
        Csv csv = csv_read(pkcov("generate %s --subjects %zu", path, subjects));
        Moments age = moments_of(csv, "AGE"), z = moments_of(csv, "Z"),
                score = moments_of(csv, "SCORE");
        assert_near(age.mean, 70, 0.1);
        assert_near(age.sd, 4.5, 0.1);
        assert_true(age.min == 65 && age.max == 88 && z.min == -3 && z.max == 2.5);
        assert_near(z.mean, -0.4, 0.02);
        assert_near(z.sd, 1.1, 0.02);
        assert_near(score.mean, 1.2, 0.05);
        assert_near(score.sd, 0.9, 0.05);
        assert_near(stats_quantile(numbers_of(csv, "CRP"), subjects, 0.5), 3.1, 0.2);
        assert_near(stats_quantile(numbers_of(csv, "CRP"), subjects, 0.75), 8.4, 0.5);
        assert_near(stats_quantile(numbers_of(csv, "ALT"), subjects, 0.5), 24, 1);
        assert_near((double)count_level(csv, "SEX", "F"), 0.375 * (double)subjects, 2);
        assert_near(correlation_of(csv, "AGE", "Z"), -0.4, subjects > 120 ? 0.03 : 0.1);
    }
}

TEST(a_published_population_can_be_targeted_and_extended)
{
    Csv csv =
        csv_read(pkcov("generate %s --require 'AGE >= 72' --quota SEX=F:0.5 --derive 'HALF=AGE/2'",
                       scratch_file("table.ini", table)));
    assert_int_equal(count_level(csv, "SEX", "F"), 60);
    assert_true(moments_of(csv, "HALF").min >= 36);
}

/* The aim is 0.05, and rounding adds a little. */
TEST(a_small_skewed_population_has_the_stated_correlation)
{
    const char *path =
        scratch_file("skewed.ini", "[table]\nsubjects = 120\n[AGE]\nmean = 67\nsd = 8\n"
                                   "[CRP]\nmedian = 3.1\niqr = 1.2-8.9\n"
                                   "[correlations]\nAGE, CRP = 0.2\n");
    for (int seed = 1; seed <= 5; seed++)
        assert_near(
            correlation_of(csv_read(pkcov("generate %s --seed %d", path, seed)), "AGE", "CRP"), 0.2,
            0.055);
}

TEST(random_figures_survive_any_spelling)
{
    static const char *const marks[][3] = {{"", "-", ""},      {"", " - ", ""},  {"", " to ", ""},
                                           {"", "\u2013", ""}, {"(", ", ", ")"}, {"[", "; ", "]"}};
    enum {
        COLUMNS = 60
    };
    Random random;
    random_start(&random, 1, "figures", 0);
    Texts sections = {0};
    double lows[COLUMNS], highs[COLUMNS];
    for (size_t c = 0; c < COLUMNS; c++) {
        const char *const *mark = marks[c % COUNT_OF(marks)];
        lows[c] = (double)random_below(&random, 2000) / 10 - 150;
        highs[c] = lows[c] + 5 + (double)random_below(&random, 1000) / 10;
        texts_printf(test_pool, &sections, "[X%zu]\nmedian = %.1f\nrange = %s%.1f%s%.1f%s", c,
                     (lows[c] + highs[c]) / 2, mark[0], lows[c], mark[1], highs[c], mark[2]);
    }
    Csv csv = csv_read(
        pkcov("generate %s", scratch_file("random.ini", texts_join(test_pool, sections, "\n"))));
    for (size_t c = 0; c < COLUMNS; c++) {
        Moments moments = moments_of(csv, pool_printf(test_pool, "X%zu", c));
        assert_near(moments.min, lows[c], 1e-9);
        assert_near(moments.max, highs[c], 1e-9);
    }
}

TEST(a_faulty_table_is_refused_by_line)
{
    const char *const cases[][2] = {
        {"[WT]\nmean = 70\n", "needs a spread"},
        {"[WT]\nmean = 70\nsd = 40\nrange = 50-100\n", "impossible with that mean and range"},
        {"[WT]\nmean = 70\nsd = 5\nmedian = 90\n", "no distribution"},
        {"[WT]\nmean = 40\nsd = 5\nrange = 50-100\n", "outside its range"},
        {"[WT]\nmean = 70,5\nsd = 5\n", "decimal point"},
        {"[WT]\nmean = 70\nsdd = 5\n", "did you mean 'sd'"},
        {"[SEX]\nF = 40%\n", "list every level"},
        {"[SEX]\nF = 54 (45%)\n", "list every level"},
        {"[SEX]\nF = 54\n", "list every level"},
        {"[RACE]\nA = 54 (45)\nB = 12 (10)\n", "list every level"},
        {"[WT: old]\nmean = 70\nsd = 5\n", "strata = "},
        {"[table]\nformat = 2\n[SEX]\nF = 3\nM = 4\n", "later pkcov"},
        {"[table]\nstrata = ARM\n[ARM]\na = 5\nb = 5\n[WT: a]\nmean = 70\nsd = 5\n",
         "every stratum"},
        {"[A]\nmean=9\nsd=1\n[B]\nmean=9\nsd=1\n[C]\nmean=9\nsd=1\n[correlations]\nA,B=0.9\nA,C=0."
         "9\nB,C=-0.9\n",
         "cannot all hold"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *message = pkcov_fails(1, "generate %s", scratch_file("bad.ini", cases[i][0]));
        assert_contains(message, cases[i][1]);
        assert_contains(message, "bad.ini");
    }
    assert_contains(pkcov_fails(1, "compare %s", source_path("share/tables/hypertension.ini")),
                    "only generate");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_recipe_reproduces_the_bundled_cohort),
        cmocka_unit_test(the_bundled_cohort_matches_table_1),
        cmocka_unit_test(a_population_matches_figures_of_every_kind_after_truncation),
        cmocka_unit_test(a_published_population_can_be_targeted_and_extended),
        cmocka_unit_test(a_small_skewed_population_has_the_stated_correlation),
        cmocka_unit_test(random_figures_survive_any_spelling),
        cmocka_unit_test(a_faulty_table_is_refused_by_line),
    };
    return RUN_TESTS(tests);
}
