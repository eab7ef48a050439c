#include "support/check.h"

#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/matrix.h"
#include "pkcov/numeric/random.h"
#include "pkcov/numeric/stats.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>

/* NIST's NumAcc4: mean 10000000.2 and SD 0.1, certified. */
TEST(moments_keep_their_digits_beside_a_large_mean)
{
    double values[1002] = {10000000.2, NAN};
    for (size_t i = 2; i < COUNT_OF(values); i++)
        values[i] = i % 2 ? 10000000.3 : 10000000.1;
    Moments moments = stats_moments(values, COUNT_OF(values));
    assert_int_equal(moments.count, 1001);
    assert_near(moments.mean, 10000000.2, 1e-6);
    assert_near(moments.sd, 0.1, 1e-8);
}

/* Or a result would depend on which thread's memory held the values. */
TEST(moments_do_not_depend_on_alignment)
{
    double values[320];
    Moments first = {0};
    for (size_t shift = 0; shift < 8; shift++) {
        Random random;
        random_start(&random, 1, "alignment", 0);
        for (size_t i = 0; i < 301; i++)
            values[shift + i] = exp(3 * random_normal(&random));
        Moments moments = stats_moments(values + shift, 301);
        first = shift ? first : moments;
        assert_near(moments.mean, first.mean, 0);
        assert_near(moments.sd, first.sd, 0);
    }
}

TEST(a_constant_has_no_spread_and_no_correlation)
{
    const double constant[] = {0.1, 0.1, 0.1};
    const double rising[] = {1, 2, 3};
    assert_near(stats_moments(constant, 3).sd, 0, 0);
    assert_true(isnan(stats_correlation(constant, rising, 3)));
}

TEST(quantiles_and_correlations_match_gsl_on_random_samples)
{
    for (size_t trial = 0; trial < 500; trial++) {
        Random random;
        random_start(&random, 1, "stats", trial);
        size_t count = 3 + random_below(&random, 197);
        double x[200];
        double y[200];
        for (size_t i = 0; i < count; i++) {
            y[i] = random_normal(&random);
            x[i] = trial % 2 ? y[i] + random_normal(&random) : (double)(i % 3);
        }
        assert_near(stats_correlation(x, y, count), gsl_stats_correlation(x, 1, y, 1, count),
                    1e-10);
        double probability = (double)random_below(&random, 21) / 20;
        double quantile = stats_quantile(x, count, probability);
        gsl_sort(x, 1, count);
        assert_near(quantile, gsl_stats_quantile_from_sorted_data(x, 1, count, probability), 1e-12);
    }
}

TEST(sums_of_products_match_gsl_across_blocks_of_rows)
{
    enum {
        COLUMNS = 5,
        MOST_ROWS = 900
    };
    for (size_t trial = 0; trial < 50; trial++) {
        Random random;
        random_start(&random, 1, "products", trial);
        size_t rows = 2 + random_below(&random, MOST_ROWS - 2);
        double x[COLUMNS][MOST_ROWS];
        Centred columns[COLUMNS];
        for (size_t c = 0; c < COLUMNS; c++) {
            for (size_t i = 0; i < rows; i++)
                x[c][i] = 1e4 + random_normal(&random) + (c ? x[0][i] : 0);
            columns[c] = (Centred){x[c], stats_moments(x[c], rows).mean};
        }
        double packed[COLUMNS * COLUMNS];
        matrix_products(columns, COLUMNS, rows, packed);
        for (size_t a = 0; a < COLUMNS; a++) {
            for (size_t b = 0; b <= a; b++)
                assert_near(*packed_entry(packed, a, b) / (double)(rows - 1),
                            gsl_stats_covariance(x[a], 1, x[b], 1, rows), 1e-9);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moments_keep_their_digits_beside_a_large_mean),
        cmocka_unit_test(moments_do_not_depend_on_alignment),
        cmocka_unit_test(a_constant_has_no_spread_and_no_correlation),
        cmocka_unit_test(quantiles_and_correlations_match_gsl_on_random_samples),
        cmocka_unit_test(sums_of_products_match_gsl_across_blocks_of_rows),
    };
    return RUN_TESTS(tests);
}
