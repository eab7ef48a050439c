/* The expected values are from R's lm and glm, and nnet's multinom, on the same formulas for data.
 */
#include "support/check.h"

#include "pkcov/numeric/multinomial.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/numeric/vector.h"

enum {
    ROWS = 300
};

static double x[ROWS], group[ROWS], y[ROWS], level[ROWS], positive[ROWS];

static ModelMatrix make_design(size_t terms)
{
    for (int row = 0; row < ROWS; row++) {
        int i = row + 1;
        x[row] = 3 * sin(i);
        group[row] = i % 3;
        y[row] = x[row] + group[row] + cos(7 * i);
        level[row] = floor((sin(11 * i) + 1 + (x[row] > 0) * 0.5 + (group[row] == 1) * 0.4) * 1.03);
        positive[row] = level[row] > 0;
    }
    /* The third term repeats the first. */
    Regressor all[] = {{x}, {group, 3}, {x, .centre = 1}};
    return (ModelMatrix){pool_copy(test_pool, all, 3, sizeof(Regressor)), terms, ROWS};
}

static void check_all(const double *actual, const double *expected, size_t count, double tolerance)
{
    for (size_t i = 0; i < count; i++)
        assert_near(actual[i], expected[i], tolerance);
}

TEST(least_squares_agrees_with_lm_and_drops_a_collinear_term)
{
    ModelMatrix design = make_design(3);
    double gram[21], coefficients[6], predictions[ROWS];
    model_matrix_gram(&design, NULL, 0, gram);
    model_matrix_correlate(&design, y, coefficients);
    Factor factor = factor_of(test_pool, gram, 6);
    double explained = factor_regress(&factor, coefficients);
    assert_int_equal(factor_rank(&factor), 4);
    check_all(coefficients, (double[]){-0.001453929156, 1.007558474, 0, 1.00824315, 2.004978929, 0},
              6, 1e-8);
    assert_near(vector_dot(y, y, ROWS, 0) - explained, 149.5154948, 1e-6);
    model_matrix_predict(&design, coefficients, predictions);
    assert_near(vector_dot(predictions, y, ROWS, 0), explained, 1e-8);
}

static Multinomial fit_without_pseudo_rows(const ModelMatrix *design, const double *response,
                                           size_t levels)
{
    PseudoRows pseudo = pseudo_rows(test_pool, design, &(double){1}, 1);
    pseudo.weight = 0;
    Multinomial model =
        multinomial_new(test_pool, levels, model_matrix_width(design, design->count));
    multinomial_fit(test_pool, &model, design, response, &pseudo, NULL);
    return model;
}

/* The fit stops within about 0.03 standard errors of the optimum. */
TEST(logistic_regression_agrees_with_glm)
{
    ModelMatrix design = make_design(2);
    Multinomial model = fit_without_pseudo_rows(&design, positive, 2);
    check_all(model.coefficients + 5,
              (double[]){0.3414895417, 0.2082296055, 0, 0.7438420523, -0.08922997548}, 5, 0.01);
    const double errors[] = {0.2076446235, 0.05903266086, 0, 0.3114335234, 0.2927141546};
    for (size_t j = 0; j < 5; j++) {
        double unit[5] = {0};
        unit[j] = 1;
        assert_near(sqrt(factor_regress(&model.information, unit)), errors[j], 0.001);
    }
}

TEST(multinomial_regression_agrees_with_nnet_and_never_draws_an_absent_level)
{
    ModelMatrix design = make_design(1);
    Multinomial model = fit_without_pseudo_rows(&design, level, 4);
    check_all(model.coefficients + 2,
              (double[]){-0.1406160384, 0.1010838436, -0.2157037022, 0.3164327178}, 4, 0.005);
    double drawn[ROWS], scratch[5 * ROWS];
    vector_fill(drawn, ROWS, 1 - 0x1p-33);
    multinomial_draw(&model, &design, scratch, drawn);
    assert_near(vector_sum(drawn, ROWS), 2 * ROWS, 0);
}

TEST(bulk_normals_have_the_moments_and_tails_of_a_normal)
{
    size_t count = 200001, beyond = 0;
    double *normals = POOL_NEW(test_pool, double, count);
    Random random;
    random_start(&random, 1, "normals", 0);
    vector_normals(normals, count, &random);
    for (size_t i = 0; i < count; i++)
        beyond += normals[i] > 3;
    Moments moments = stats_moments(normals, count);
    assert_near(moments.mean, 0, 0.009);
    assert_near(moments.sd, 1, 0.007);
    assert_near((double)beyond, 270, 66);
    assert_near(stats_correlation(normals, normals + count / 2, count / 2), 0, 0.013);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(least_squares_agrees_with_lm_and_drops_a_collinear_term),
        cmocka_unit_test(logistic_regression_agrees_with_glm),
        cmocka_unit_test(multinomial_regression_agrees_with_nnet_and_never_draws_an_absent_level),
        cmocka_unit_test(bulk_normals_have_the_moments_and_tails_of_a_normal),
    };
    return RUN_TESTS(tests);
}
