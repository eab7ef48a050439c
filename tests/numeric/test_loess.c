#include "support/check.h"

#include "pkcov/numeric/loess.h"
#include "pkcov/numeric/order.h"
#include "pkcov/numeric/random.h"

enum {
    PLACES = 5
};

static void check_fit(const double *x, const double *y, size_t count, const double *at,
                      const double *expected, double tolerance)
{
    double fitted[PLACES];
    loess(x, y, count, at, fitted, PLACES);
    for (size_t i = 0; i < PLACES; i++)
        assert_near(fitted[i], expected[i], tolerance);
}

/* The expected values are R's predict(loess(y ~ x)), printed to ten digits. */
TEST(loess_agrees_with_r_with_and_without_ties)
{
    const double at[] = {1, 2.5, 6, 9.75, 13};
    const double expected[2][PLACES] = {
        {1.123253249, 1.013002052, 2.050516156, 1.952677787, 2.676298720},
        {1.029388643, 1.011249659, 2.028920076, 1.877224533, 2.646366310},
    };
    for (int tied = 0; tied < 2; tied++) {
        double x[201] = {NAN}, y[201] = {1};
        for (int i = 1; i <= 200; i++) {
            x[i] = 10 * sin(i) * sin(i) + i / 50.0;
            x[i] = tied ? rint(x[i]) : x[i];
            y[i] = log(1 + x[i]) + cos(7 * i) + x[i] * sin(x[i]) / 5;
        }
        check_fit(x, y, COUNT_OF(x), at, expected[tied], 1e-7);
    }
}

TEST(loess_agrees_with_r_on_ten_points)
{
    const double x[] = {1, 2, 4, 5, 7, 8, 11, 12, 15, 20};
    const double y[] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3};
    const double expected[] = {2.705436806, 1.594822430, 6.442319913, 4.427153588, 3.153787742};
    check_fit(x, y, COUNT_OF(x), (double[]){1, 3, 7.5, 13, 20}, expected, 1e-7);
}

TEST(loess_recovers_a_parabola_from_a_sample_of_many_points)
{
    size_t count = 50000;
    double *x = POOL_NEW(test_pool, double, count);
    double *y = POOL_NEW(test_pool, double, count);
    for (size_t i = 0; i < count; i++) {
        x[i] = (double)i / 5000;
        y[i] = x[i] * x[i];
    }
    check_fit(x, y, count, (double[]){1, 2, 3, 5, 9}, (double[]){1, 4, 9, 25, 81}, 1e-8);
}

TEST(loess_copes_with_two_distinct_places_and_does_not_extrapolate)
{
    const double x[] = {0, 0, 0, 0, 1, 1, 1, 1};
    const double y[] = {1, 3, 1, 3, 5, 7, 5, 7};
    double fitted[3];
    loess(x, y, COUNT_OF(x), (double[]){0, 1, 2}, fitted, 3);
    assert_near(fitted[0], 2, 0.1);
    assert_near(fitted[1], 6, 0.1);
    assert_true(isnan(fitted[2]));
}

TEST(a_ladder_ranks_as_counting_does)
{
    Random random;
    random_start(&random, 1, "ladder", 0);
    for (size_t count = 0; count < 80; count++) {
        double values[80];
        for (size_t i = 0; i < count; i++)
            values[i] = rint(pow(2 * random_normal(&random), 3));
        Ladder ladder = ladder_new(test_pool, order_sorted(test_pool, values, count), count);
        for (int trial = 0; trial < 200; trial++) {
            double value = rint(2 * pow(2 * random_normal(&random), 3)) / 2;
            size_t below = 0;
            for (size_t i = 0; i < count; i++)
                below += values[i] < value;
            assert_int_equal(ladder_rank(&ladder, value), below);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loess_agrees_with_r_with_and_without_ties),
        cmocka_unit_test(loess_agrees_with_r_on_ten_points),
        cmocka_unit_test(loess_recovers_a_parabola_from_a_sample_of_many_points),
        cmocka_unit_test(loess_copes_with_two_distinct_places_and_does_not_extrapolate),
        cmocka_unit_test(a_ladder_ranks_as_counting_does),
    };
    return RUN_TESTS(tests);
}
