/* The closed form and the shortcut in sampling, against subjects simulated one by one. */
#include "support/check.h"

#include "pkcov/numeric/regression.h"
#include "pkcov/select/experiment.h"

enum {
    MOST_SUBJECTS = 30,
    MOST_OBSERVATIONS = 4
};

typedef struct {
    size_t n, m;
    double x[MOST_SUBJECTS][2];
    double y[MOST_SUBJECTS][MOST_OBSERVATIONS];
} Subjects;

static void simulate(Subjects *data, const SelectionDesign *design, double correlation,
                     Random *random)
{
    for (size_t i = 0; i < data->n; i++) {
        double scale = sqrt(design->covariate_variance);
        data->x[i][0] = scale * random_normal(random);
        data->x[i][1] = correlation * data->x[i][0] +
                        sqrt(1 - correlation * correlation) * scale * random_normal(random);
        double log_clearance =
            design->effect * data->x[i][0] + sqrt(design->omega) * random_normal(random);
        for (size_t j = 0; j < data->m; j++)
            data->y[i][j] = log_clearance + sqrt(design->sigma) * random_normal(random);
    }
}

static Observed observe(const Subjects *data)
{
    Observed observed = {0};
    double rows[MOST_SUBJECTS][3] = {0};
    double n = (double)data->n;
    for (size_t i = 0; i < data->n; i++) {
        memcpy(rows[i], data->x[i], sizeof data->x[i]);
        for (size_t j = 0; j < data->m; j++)
            rows[i][RESPONSE] += data->y[i][j] / (double)data->m;
        for (size_t j = 0; j < data->m; j++)
            observed.within += pow(data->y[i][j] - rows[i][RESPONSE], 2) / n;
        for (int k = 0; k < 3; k++)
            observed.mean[k] += rows[i][k] / n;
    }
    for (size_t i = 0; i < data->n; i++) {
        for (int k = 0; k < 9; k++)
            observed.covariance[k / 3][k % 3] += (rows[i][k / 3] - observed.mean[k / 3]) *
                                                 (rows[i][k % 3] - observed.mean[k % 3]) / n;
    }
    return observed;
}

/* One observation at a time, each given the subject's earlier ones: a Kalman filter on eta. */
static double filtered_ofv(const Subjects *data, const Estimates *fit)
{
    double ofv = 0;
    for (size_t i = 0; i < data->n; i++) {
        double mean =
            fit->intercept + fit->slopes[0] * data->x[i][0] + fit->slopes[1] * data->x[i][1];
        double variance = (fit->lambda - fit->sigma) / (double)data->m;
        for (size_t j = 0; j < data->m; j++) {
            double total = variance + fit->sigma;
            ofv += log(total) + pow(data->y[i][j] - mean, 2) / total;
            mean += variance / total * (data->y[i][j] - mean);
            variance -= variance * variance / total;
        }
    }
    return ofv;
}

TEST(the_closed_form_is_the_maximum_of_the_likelihood)
{
    SelectionDesign design = {
        .covariate_variance = 0.045, .omega = 0.045, .sigma = 0.09, .effect = 1};
    size_t on_the_boundary = 0;
    for (size_t trial = 0; trial < 300; trial++) {
        Random random;
        random_start(&random, 1, "trial", trial);
        Subjects data = {7 + random_below(&random, 20), 1 + trial % MOST_OBSERVATIONS};
        simulate(&data, &design, 0.7, &random);
        Observed observed = observe(&data);
        double ofv;
        Estimates fit = trial_fit(&observed, data.n, data.m, trial % MODEL_COUNT, &ofv);
        on_the_boundary += data.m > 1 && fit.lambda == fit.sigma;
        assert_near(ofv, filtered_ofv(&data, &fit), 1e-9);
        for (int nudge = 0; nudge < 20; nudge++) {
            Estimates other = fit;
            other.intercept += 0.02 * random_normal(&random);
            other.slopes[0] *= 1 + 0.05 * random_normal(&random);
            other.slopes[1] *= 1 + 0.05 * random_normal(&random);
            other.sigma *= exp(0.05 * random_normal(&random));
            other.lambda = fmax(other.sigma, other.lambda * exp(0.05 * random_normal(&random)));
            assert_true(filtered_ofv(&data, &other) >= ofv - 1e-9);
            assert_near(trial_iofv(&other, &observed, data.m) * (double)data.n,
                        filtered_ofv(&data, &other), 1e-9);
        }
    }
    assert_true(on_the_boundary > 0);
}

static Experiment run(const SelectionDesign *design, size_t subjects, double correlation,
                      size_t replicates)
{
    static const double prior = 0.5;
    Experiment experiment = {design, subjects, correlation, &prior, 1};
    experiment_prepare(test_pool, &experiment);
    experiments_run(&experiment, 1, 0, replicates);
    return experiment;
}

TEST(drawing_moments_equals_drawing_subjects_on_another_design)
{
    enum {
        REPLICATES = 20000
    };
    SelectionDesign design = {3, 0.2, 0.1, 0.3, .effect = -0.6, .significance = NAN, .seed = 5};
    Experiment experiment = run(&design, 15, -0.4, REPLICATES);
    double detected = 0;
    double told_apart = 0;
    double iofv = 0;
    for (size_t replicate = 0; replicate < REPLICATES; replicate++) {
        Random random;
        random_start(&random, 2, "subjects", replicate);
        Subjects data = {15, 3};
        simulate(&data, &design, -0.4, &random);
        Observed observed = observe(&data);
        double ofv[MODEL_COUNT];
        Estimates fits[MODEL_COUNT];
        for (Candidate model = 0; model < MODEL_COUNT; model++)
            fits[model] = trial_fit(&observed, data.n, data.m, model, &ofv[model]);
        detected += ofv[MODEL_NONE] - ofv[MODEL_X] > 3.841459;
        told_apart += ofv[MODEL_X] < ofv[MODEL_RIVAL];
        Subjects fresh = {MOST_SUBJECTS, 3};
        simulate(&fresh, &design, -0.4, &random);
        iofv += filtered_ofv(&fresh, &fits[ofv[MODEL_RIVAL] < ofv[MODEL_X]]) / MOST_SUBJECTS;
    }
    /* Four standard errors of a difference. */
    assert_near(experiment_power(&experiment, 1), detected / REPLICATES, 0.02);
    assert_near(experiment_discrimination(&experiment, 1), told_apart / REPLICATES, 0.015);
    assert_near(experiment_iofv(&experiment, (Belief){0, 1}, SELECTOR_SSCM).mean, iofv / REPLICATES,
                0.03);
}

TEST(real_covariates_that_are_log_normal_give_the_normal_result)
{
    enum {
        COUNT = 50000,
        REPLICATES = 20000
    };
    double *columns[] = {POOL_NEW(test_pool, double, COUNT), POOL_NEW(test_pool, double, COUNT)};
    Random random;
    random_start(&random, 3, "pairs", 0);
    for (size_t i = 0; i < COUNT; i++) {
        double z = random_normal(&random);
        columns[0][i] = 70 * exp(0.5 * z);
        columns[1][i] = 1.8 * exp(0.1 * (0.7 * z + sqrt(0.51) * random_normal(&random)));
    }
    const double *const *both = (const double *const *)columns;
    Pairs pairs = pairs_new(test_pool, both, COUNT, both, COUNT, 0.045);
    SelectionDesign design = {
        2, 0.045, 0.045, 0.09, .effect = 1, .significance = NAN, .pairs = &pairs};
    Experiment experiment = run(&design, 25, pairs_correlation(&pairs), REPLICATES);
    /* The rows of reference.csv for 25 subjects at 0.7, within four standard errors. */
    assert_near(experiment_power(&experiment, 0.5), 0.90196, 0.01);
    assert_near(experiment_discrimination(&experiment, 0.5), 0.89699, 0.01);
    assert_near(experiment_iofv(&experiment, (Belief){0, 0}, SELECTOR_SSCM).mean, -1.88356, 0.007);
    assert_near(experiment_iofv(&experiment, (Belief){0, 0}, SELECTOR_FFEM).mean, -1.68553, 0.007);
}

TEST(the_lassos_corners_lie_on_the_path_of_coordinate_descent)
{
    SelectionDesign design = {
        .covariate_variance = 0.045, .omega = 0.045, .sigma = 0.09, .effect = 1};
    for (size_t replicate = 0; replicate < 50; replicate++) {
        Random random;
        random_start(&random, 1, "corners", replicate);
        Subjects data = {12, 2};
        simulate(&data, &design, replicate % 2 ? 0.8 : -0.5, &random);
        Observed seen = observe(&data);
        double corners[2][2], (*c)[3] = seen.covariance;
        trial_lasso_corners(&seen, corners[0], corners[1]);
        double matrix[] = {c[0][0], c[0][1], c[1][1]}, score[] = {-c[0][RESPONSE], -c[1][RESPONSE]},
               weights[] = {sqrt(c[0][0]), sqrt(c[1][1])};
        for (size_t k = 0; k < 2; k++) {
            /* At a corner both covariates correlate alike with what is left, by the penalty. */
            double lambdas[2], b[2] = {corners[k][0], corners[k][1]}, slopes[2];
            for (size_t i = 0; i < 2; i++)
                lambdas[i] = fabs(score[i] + c[i][0] * b[0] + c[i][1] * b[1]) / weights[i];
            assert_near(lambdas[0], k ? 0 : lambdas[1], 1e-10);
            lasso_descend(matrix, score, weights, lambdas[0], 2, b, slopes);
            assert_near(b[0], corners[k][0], 1e-8);
            assert_near(b[1], corners[k][1], 1e-8);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_closed_form_is_the_maximum_of_the_likelihood),
        cmocka_unit_test(drawing_moments_equals_drawing_subjects_on_another_design),
        cmocka_unit_test(real_covariates_that_are_log_normal_give_the_normal_result),
        cmocka_unit_test(the_lassos_corners_lie_on_the_path_of_coordinate_descent),
    };
    return RUN_TESTS(tests);
}
