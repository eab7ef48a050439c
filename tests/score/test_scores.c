#include "support/check.h"

#include "pkcov/numeric/random.h"
#include "pkcov/score/joint.h"
#include "pkcov/score/summary.h"

static Table *subjects(const double *x, const double *y, const double *sex, size_t rows)
{
    static const char *const levels[] = {"F", "M", NULL};
    Column columns[] = {
        {"X", .used = true, .decimals = 1, .values = pool_copy(test_pool, x, rows, sizeof *x)},
        {"Y", .used = true, .values = pool_copy(test_pool, y, rows, sizeof *y)},
        {"SEX", .used = true, .values = pool_copy(test_pool, sex, rows, sizeof *sex),
         .levels = texts_of(levels)},
    };
    Table table = {pool_copy(test_pool, columns, 3, sizeof(Column)), 3, rows};
    return pool_copy(test_pool, &table, 1, sizeof table);
}

static Table *four_subjects(void)
{
    return subjects((double[]){1, 2, 4, 9}, (double[]){3, 1, 4, 8}, (double[]){0, 1, 1, 1}, 4);
}

TEST(statistics_are_those_of_the_paper)
{
    Statistics list = statistics_list(test_pool, four_subjects(), -1);
    const double expected[] = {4, sqrt(38 / 3.0), 3,    8,   4, sqrt(26 / 3.0), 3.5,
                               7, 29 / 3.0,       0.25, 0.75};
    assert_int_equal(list.count, COUNT_OF(expected));
    double values[COUNT_OF(expected)];
    statistics_measure(list, four_subjects(), values, (Moments[3]){0});
    for (size_t s = 0; s < list.count; s++)
        assert_near(values[s], expected[s], 1e-12);
    assert_int_equal(statistics_list(test_pool, four_subjects(), 0).count, list.count - 4);
}

TEST(errors_are_relative_unless_the_original_is_zero)
{
    Errors errors = {0};
    errors_add(&errors, -55, -50);
    errors_add(&errors, -35, -50);
    Score score = errors_score(errors, STATISTIC_COVARIANCE, -50);
    assert_near(score.rbias, (10 - 30) / 2.0, 1e-12);
    assert_near(score.rrmse, sqrt((100 + 900) / 2.0), 1e-12);
    assert_near(score.sd, sqrt(200), 1e-12);
    errors = (Errors){0};
    errors_add(&errors, 0.02, 0);
    score = errors_score(errors, STATISTIC_PROPORTION, 0);
    assert_true(score.absolute);
    assert_near(score.rbias, 2, 1e-12);
}

/* From R's dist on the scaled numbers and a 0/1 column per level. */
TEST(energy_distance_agrees_with_r)
{
    const Yardstick *yardstick = yardstick_new(test_pool, four_subjects());
    assert_near(energy_distance(yardstick, subjects((double[]){0, 5, 7}, (double[]){2, 2, 9},
                                                    (double[]){0, 0, 1}, 3)),
                0.6032389228, 1e-8);
    assert_near(energy_distance(yardstick, four_subjects()), 0, 1e-12);
}

static Table *random_subjects(Random *random, size_t rows)
{
    double *values = POOL_NEW(test_pool, double, 3 * rows);
    for (size_t i = 0; i < 3 * rows; i++)
        values[i] = i < 2 * rows ? random_normal(random) : (double)random_below(random, 2);
    return subjects(values, values + rows, values + 2 * rows, rows);
}

/* One distance has an SD of about 45% of the floor, so the mean of 200 has 3%. */
TEST(fresh_real_subjects_score_the_floor)
{
    Random random;
    random_start(&random, 1, "floor", 0);
    double energy = 0, floor = 0;
    for (int trial = 0; trial < 200; trial++) {
        const Yardstick *yardstick = yardstick_new(test_pool, random_subjects(&random, 60));
        energy += energy_distance(yardstick, random_subjects(&random, 90));
        floor += energy_floor(yardstick, 90);
    }
    assert_near(energy / floor, 1, 0.13);
}

TEST(a_copy_is_a_whole_row_to_the_decimals_of_the_source)
{
    Table *virtual = subjects((double[]){1.04, 2, 4.1, 9}, (double[]){3, 1, 4, 3},
                              (double[]){0, 0, 1, 1}, 4);
    assert_near(copied_share(four_subjects(), virtual), 0.25, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_are_those_of_the_paper),
        cmocka_unit_test(errors_are_relative_unless_the_original_is_zero),
        cmocka_unit_test(energy_distance_agrees_with_r),
        cmocka_unit_test(fresh_real_subjects_score_the_floor),
        cmocka_unit_test(a_copy_is_a_whole_row_to_the_decimals_of_the_source),
    };
    return RUN_TESTS(tests);
}
