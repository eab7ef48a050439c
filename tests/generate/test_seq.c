#include "generate/subjects.h"

/* How far above the noise floor each method's energy distance lies. */
static void excess_energies(const char *arguments, double *cd, double *seq)
{
    Csv joint = csv_read(
        pkcov("compare %s --methods cd,seq --replicates 4 --table joint --format csv", arguments));
    *cd = csv_number(joint, 0, "energy") - csv_number(joint, 0, "floor");
    *seq = csv_number(joint, 1, "energy") - csv_number(joint, 1, "floor");
    assert_true(csv_number(joint, 1, "copied") < 5);
}

static void write_parabola(FILE *file, Random *random)
{
    double x = random_normal(random);
    fprintf(file, "%.3f,%.3f", x, x * x + 0.3 * random_normal(random));
}

static void write_ring(FILE *file, Random *random)
{
    double angle = 2 * M_PI * random_uniform(random), radius = 1 + 0.05 * random_normal(random);
    fprintf(file, "%.3f,%.3f", radius * cos(angle), radius * sin(angle));
}

static void write_clusters(FILE *file, Random *random)
{
    size_t cluster = random_below(random, 3);
    fprintf(file, "%.3f,", 6 * (double)cluster + random_normal(random));
    fprintf(file, "%.3f", 8 * (cluster == 1) + random_normal(random));
}

TEST(seq_follows_shapes_that_cd_cannot)
{
    void (*const shapes[])(FILE *, Random *) = {write_parabola, write_ring, write_clusters};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        double cd, seq;
        excess_energies(make_source("U,V", 1000, shapes[i]), &cd, &seq);
        assert_true(seq < 0.012 && seq < cd / 2);
    }
}

TEST(seq_is_nearer_than_cd_to_growing_children)
{
    double cd, seq;
    excess_energies("children --where 'AGE < 10' --train 'AGE < 6' --extrapolate AGE", &cd, &seq);
    assert_true(seq < cd / 2);
}

TEST(seq_halves_the_distance_of_cd_in_nhanes)
{
    double cd, seq;
    excess_energies(pool_printf(test_pool,
                                "%s --columns AGE,SEX,WT,HT --train 'AGE < 12' --extrapolate AGE",
                                outside_path("nhanes/nhanes_paed.csv")),
                    &cd, &seq);
    assert_true(seq < cd / 2);
}

static void write_awkward(FILE *file, Random *random)
{
    bool smokes = random_uniform(random) < 0.3;
    double packs = smokes ? 0.1 + exp(2 + random_normal(random)) : 0;
    double visits = floor(-log(random_uniform(random)) * (2 + sqrt(packs)));
    fprintf(file, "%.0f,%.1f,%s,%.0f,", 20 + 50 * random_uniform(random), packs,
            smokes ? "yes" : "no", visits);
    fprintf(file, "%.2f,", 0.01 + exp(2 * random_normal(random) - 1));
    fprintf(file, "%.1f,", 100 - fmin(40, exp(random_normal(random))));
    fprintf(file, "%.2f,", random_normal(random));
    fprintf(file, "%s",
            random_uniform(random) < 0.005 ? "rare"
            : random_uniform(random) < 0.5 ? "a"
                                           : "b");
}

TEST(seq_makes_possible_subjects_within_and_beyond_the_source)
{
    const char *source =
        make_source("AGE,PACKS,SMOKER,VISITS,CRP,OXYGEN,Z,KIND", 800, write_awkward);
    Csv real = csv_read(read_file(source));
    for (int beyond = 0; beyond < 2; beyond++) {
        Csv csv = csv_read(pkcov("generate %s --continuous VISITS --subjects 4000 %s", source,
                                 beyond ? "--range AGE=75:90" : ""));
        for (size_t i = 0; i < csv.count; i++) {
            assert_true((csv_number(csv, i, "PACKS") > 0) == has_level(csv, i, "SMOKER", "yes"));
            assert_lacks(csv_text(csv, i, "VISITS"), ".");
        }
        assert_near(moments_of(csv, "VISITS").min, 0, 0);
        assert_true(moments_of(csv, "CRP").min > 0 && moments_of(csv, "Z").min < -2);
        assert_true(moments_of(csv, "OXYGEN").max <= 100);
        assert_near(moments_of(csv, "VISITS").mean, moments_of(real, "VISITS").mean,
                    beyond ? 1 : 0.3);
        double rare = 5 * (double)count_level(real, "KIND", "rare");
        assert_near((double)count_level(csv, "KIND", "rare"), rare, 4 * sqrt(rare));
    }
}

static void write_bounded(FILE *file, Random *random)
{
    double shared = random_normal(random);
    fprintf(file, "%.0f,", 50 + 10 * shared);
    fprintf(file, "%.0f,", fmin(100, 96 - shared + 3 * random_normal(random)));
    fprintf(file, "%.3f", 1 / (1 + exp(-shared - 3 * random_normal(random))));
}

static double share_over(Csv csv, const char *column, double limit)
{
    size_t count = 0;
    for (size_t i = 0; i < csv.count; i++)
        count += csv_number(csv, i, column) > limit;
    return (double)count / (double)csv.count;
}

/* Shares near 0.13 have a standard error of 0.003 in 20,000 draws and seq's own 6,000 trials. */
TEST(seq_keeps_ceilings_and_crowded_bounds)
{
    const char *source = make_source("AGE,OXYGEN,FRACTION", 600, write_bounded);
    Csv real = csv_read(read_file(source));
    Csv csv = csv_read(pkcov("generate %s --subjects 20000", source));
    assert_near(moments_of(csv, "OXYGEN").max, 100, 0);
    assert_near(share_over(csv, "OXYGEN", 99), share_over(real, "OXYGEN", 99), 0.015);
    assert_near(share_over(csv, "FRACTION", 0.97), share_over(real, "FRACTION", 0.97), 0.015);
}

static void write_imputed(FILE *file, Random *random)
{
    bool imputed = random_below(random, 300) == 0;
    fprintf(file, "%.10g", imputed ? 70.123456789 : rint(70 + 10 * random_normal(random)));
}

TEST(an_imputed_mean_adds_no_decimals_to_new_values)
{
    const char *source = make_source("WT", 1500, write_imputed);
    assert_contains(read_file(source), "70.1234");
    assert_lacks(pkcov("generate %s", source), ".");
    assert_contains(pkcov("generate %s --method bs --subjects 9000", source), "70.1234");
}

static void write_wide(FILE *file, Random *random)
{
    double shared = random_normal(random);
    for (int c = 0; c < 49; c++)
        fprintf(file, "%.3f,", exp(0.2 * (shared + random_normal(random))));
    fprintf(file, "L%zu", random_below(random, 30));
}

TEST(every_method_takes_fifty_columns_and_thirty_levels_even_from_few_subjects)
{
    Texts names = {0};
    for (int c = 0; c < 50; c++)
        texts_printf(test_pool, &names, "V%d", c);
    for (size_t rows = 40; rows <= 400; rows *= 10) {
        const char *source = make_source(texts_join(test_pool, names, ","), rows, write_wide);
        for (size_t m = 0; m < COUNT_OF(every_method); m++) {
            const char *out = pkcov("generate %s --categorical V49 --subjects 400 --method %s",
                                    source, every_method[m]);
            assert_lacks(out, "NA");
            Csv csv = csv_read(out);
            assert_int_equal(csv.header.count, 51);
            assert_near(moments_of(csv, "V47").mean, 1.04, 0.2);
            if (m == 3 && rows == 400)
                assert_near(correlation_of(csv, "V46", "V47"), 0.49, 0.2);
        }
    }
}

TEST(seq_keeps_the_summaries_of_the_cohort_and_copies_nobody)
{
    Csv scores =
        csv_read(pkcov("compare hypertension --methods seq --replicates 100 --format csv"));
    for (size_t i = 0; i < scores.count; i++) {
        if (list_holds("mean,sd,median", csv_text(scores, i, "statistic")))
            assert_near(csv_number(scores, i, "rbias"), 0, 3);
    }
    Csv joint = csv_read(pkcov("compare hypertension --replicates 2 --table joint --format csv"));
    assert_near(csv_number(joint, csv_row(joint, "method=bs"), "copied"), 100, 0);
    assert_near(csv_number(joint, csv_row(joint, "method=seq"), "copied"), 0, 0.5);
}

/* A random sample's mean age has an SD of 12.4 / sqrt(939) = 0.40. */
TEST(a_lone_population_is_balanced_and_replicates_vary_as_samples_do)
{
    for (int seed = 1; seed <= 5; seed++) {
        Csv csv = csv_read(pkcov("generate hypertension --seed %d", seed));
        assert_near(moments_of(csv, "AGE").mean, 46.4, 0.05);
        assert_near((double)count_level(csv, "SEX", "F"), 405, 2);
    }
    Csv csv = csv_read(pkcov("generate hypertension --columns AGE --replicates 40"));
    double means[40] = {0};
    for (size_t i = 0; i < csv.count; i++)
        means[i / 939] += csv_number(csv, i, "AGE") / 939;
    assert_near(stats_moments(means, 40).sd, 0.40, 0.18);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seq_follows_shapes_that_cd_cannot),
        cmocka_unit_test(seq_is_nearer_than_cd_to_growing_children),
        cmocka_unit_test(seq_halves_the_distance_of_cd_in_nhanes),
        cmocka_unit_test(seq_makes_possible_subjects_within_and_beyond_the_source),
        cmocka_unit_test(seq_keeps_ceilings_and_crowded_bounds),
        cmocka_unit_test(an_imputed_mean_adds_no_decimals_to_new_values),
        cmocka_unit_test(every_method_takes_fifty_columns_and_thirty_levels_even_from_few_subjects),
        cmocka_unit_test(seq_keeps_the_summaries_of_the_cohort_and_copies_nobody),
        cmocka_unit_test(a_lone_population_is_balanced_and_replicates_vary_as_samples_do),
    };
    return RUN_TESTS(tests);
}
