/* The objective, its gradient and its minimum, on simulated studies. */
#include "pk/estimate/objective.h"
#include "pk/model/flip_flop.h"
#include "pk/simulated.h"
#include "pkcov/select/trial.h"
#include "support/command.h"

#include <gsl/gsl_eigen.h>
#include <stdlib.h>

static const size_t study_count = SANITIZED ? 8 : 200;

/* From the truth, and from scattered starts about it and about the fit. */
static double best_of_restarts(Pool *pool, const Simulated *study, const Fit *fit, size_t number)
{
    double best = fit->ofv;
    Random random;
    random_start(&random, 7, "restart", number);
    for (size_t turn = 0; turn < 12; turn++) {
        Model start = turn % 2 ? fit->model : study->truth;
        start.origin[PK_CL] = NAN;
        ModelTerm terms[MODEL_SLOTS];
        size_t count = model_terms(&start, terms);
        for (const ModelTerm *term = terms; term < terms + count && turn > 0; term++)
            start.values[term->slot] *=
                term->kind == TERM_COVARIANCE
                    ? 0
                    : exp((term->kind == TERM_TYPICAL ? 0.4 : 0.8) * random_normal(&random));
        const Fit *other = fit_model(pool, &start, study->design, (FitOptions){0});
        if (other->flipped == fit->flipped || !model_is_wrong_twin(&other->model, study->design))
            best = fmin(best, other->ofv);
    }
    return best;
}

/* A quarter of them have a lag with a random effect. */
TEST(random_studies_end_at_the_best_of_many_restarts)
{
    size_t misses = 0;
    for (size_t number = 0; number < study_count; number++) {
        Pool *pool = pool_new();
        Simulated study = simulated_study(pool, number);
        const Fit *fit = fit_from_given(pool, &study.blank, study.design, (FitOptions){0});
        double best = best_of_restarts(pool, &study, fit, number);
        assert_true(isfinite(fit->ofv));
        if (fit->ofv > best + 0.5) {
            print_message("%s: OFV %g against %g\n", study.description, fit->ofv, best);
            assert_true(fit->status != FIT_CONVERGED || fit->rough);
            misses++;
        }
        pool_free(pool);
    }
    assert_true(50 * misses <= study_count);
}

static void check_gradient(const Model *model, const PkDesign *design)
{
    const double step = 1e-4;
    Objective *objective = objective_new(test_pool, model, design, NULL);
    double x[MODEL_SLOTS], gradient[MODEL_SLOTS];
    objective_encode(objective, model, x);
    assert_true(isfinite(objective_start(objective, x, NULL)));
    objective_gradient(objective, x, gradient);
    for (size_t i = 0; i < objective->count; i++) {
        x[i] += step;
        double above = objective_value(objective, x);
        x[i] -= 2 * step;
        double below = objective_value(objective, x);
        x[i] += step;
        /* The objective's noise of about 1e-6 is divided by the step. A lag that leans on a wall
         * keeps the slopes that it had there, which is right to the order of its excess, 1%. */
        double share = model_eta(model, PK_LAG) < 0 ? 1e-3 : 1e-2;
        assert_near(gradient[i], (above - below) / (2 * step), 0.02 + share * fabs(gradient[i]));
    }
}

TEST(the_gradient_matches_finite_differences)
{
    for (size_t number = 0; number < 12; number++) {
        Simulated study = simulated_study(test_pool, number);
        check_gradient(&study.truth, study.design);
    }
}

TEST(the_gradient_holds_for_every_form_of_a_changing_covariate)
{
    const Dataset *dataset = dataset_from_text(
        "ID,TIME,AMT,DV,X,G\n1,0,100,.,1.5,a\n1,1,0,4,2,a\n1,6,0,2,3.5,b\n1,12,0,1,4,c\n"
        "2,0,100,.,5,b\n2,2,0,3,5,b\n2,9,0,1.5,5,b\n3,0,100,.,.,.\n3,3,0,5,.,.\n");
    static const char *const effects[] = {"CL:X:linear", "V:X:hockey:3", "KA:X:power",
                                          "Q:X:exponential", "V2:G:categorical"};
    Error error;
    Model model = model_new(2, true, false, RESIDUAL_COMBINED_SD);
    const double typical[] = {2, 15, 3, 25, [PK_KA] = 1.2, [SLOT_ADDITIVE] = 0.1, 0.15};
    memcpy(model.values, typical, sizeof typical);
    model_add_eta(&model, PK_CL);
    model_add_eta(&model, PK_V);
    model.values[omega_slot(PK_CL, PK_CL)] = model.values[omega_slot(PK_V, PK_V)] = 0.1;
    for (size_t i = 0; i < COUNT_OF(effects); i++)
        assert_true(model_add_effect(
            &model, effect_parse(test_pool, effects[i], texts_of(parameter_names), dataset, &error),
            &error));
    for (size_t slot = SLOT_COEFFICIENTS; slot < model_effect_slot(&model, model.effect_count);
         slot++)
        model.values[slot] = slot % 2 ? 0.1 : -0.15;
    check_gradient(&model, design_from_dataset(dataset, &model));
}

/* Against the definition: the residuals of the linearised model, by their covariance's root. */
TEST(conditional_weighted_residuals_are_the_decorrelated_residuals)
{
    Simulated study = simulated_study(test_pool, 158);
    const Model *model = &study.truth;
    const Fit *fit = fit_model(test_pool, model, study.design, (FitOptions){.evaluate = true});
    const Subject *subject = study.design->subjects;
    assert_true(model->residual == RESIDUAL_ADDITIVE && subject->sample_count == 10);
    Predictor *predictor = predictor_new(test_pool, model, study.design);
    predictor_set(predictor, subject);
    predict(predictor, fit->etas, true);
    double covariance[10][10] = {0}, residuals[10];
    for (size_t i = 0; i < 10; i++) {
        residuals[i] = subject->observed[i] - predictor->means[i];
        covariance[i][i] = pow(model->values[SLOT_ADDITIVE], 2);
        for (size_t a = 0; a < model->eta_count; a++) {
            residuals[i] += predictor->slopes[(i)*model->eta_count + a] * fit->etas[a];
            for (size_t k = 0; k < 10 * model->eta_count; k++) {
                Parameter p = model->etas[a], q = model->etas[k / 10];
                if (p == q || (model->blocks[p] && model->blocks[q]))
                    covariance[i][k % 10] +=
                        predictor->slopes[(i)*model->eta_count + a] *
                        model->values[omega_slot(p, q)] *
                        predictor->slopes[(k % 10) * model->eta_count + k / 10];
            }
        }
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(covariance[0], 10, 10);
    double vectors[10][10], values[10];
    gsl_matrix_view vector_view = gsl_matrix_view_array(vectors[0], 10, 10);
    gsl_vector_view value_view = gsl_vector_view_array(values, 10);
    gsl_eigen_symmv_workspace *workspace = gsl_eigen_symmv_alloc(10);
    gsl_eigen_symmv(&matrix.matrix, &value_view.vector, &vector_view.matrix, workspace);
    gsl_eigen_symmv_free(workspace);
    const double *cwres = diagnose_cwres(test_pool, fit, study.design);
    for (size_t i = 0; i < 10; i++) {
        double expected = 0;
        for (size_t k = 0; k < 100; k++)
            expected += vectors[i][k / 10] * vectors[k % 10][k / 10] * residuals[k % 10] /
                        sqrt(values[k / 10]);
        /* The quadrature is good to a few millionths. */
        assert_near(cwres[i], expected, 2e-5);
    }
}

/* The paper's model is a constant infusion at steady state, where log C = -log CL + eps. */
static void check_papers_model(size_t trial)
{
    enum {
        SUBJECTS = 12
    };
    Random random;
    random_start(&random, 1, "paper", trial);
    Texts lines = {0};
    texts_add(test_pool, &lines, "ID,TIME,AMT,RATE,SS,DV,X");
    double rows[SUBJECTS][3];
    Observed data = {0};
    for (size_t i = 0; i < SUBJECTS; i++) {
        double x = sqrt(0.045) * random_normal(&random);
        double log_cl = x + sqrt(0.045) * random_normal(&random);
        double y[2] = {log_cl + 0.3 * random_normal(&random),
                       log_cl + 0.3 * random_normal(&random)};
        texts_printf(test_pool, &lines, "%zu,0,0,1,1,.,%.15g", i + 1, x);
        for (size_t j = 0; j < 2; j++)
            texts_printf(test_pool, &lines, "%zu,0,0,0,0,%.15g,%.15g", i + 1, exp(-y[j]), x);
        rows[i][MODEL_X] = rows[i][MODEL_RIVAL] = x;
        rows[i][RESPONSE] = (y[0] + y[1]) / 2;
        data.within += pow(y[0] - y[1], 2) / 2 / SUBJECTS;
        for (size_t k = 0; k < 3; k++)
            data.mean[k] += rows[i][k] / SUBJECTS;
    }
    for (size_t k = 0; k < (size_t)9 * SUBJECTS; k++) {
        size_t a = k % 3, b = k / 3 % 3;
        data.covariance[a][b] +=
            (rows[k / 9][a] - data.mean[a]) * (rows[k / 9][b] - data.mean[b]) / SUBJECTS;
    }
    double ofv;
    Estimates closed = trial_fit(&data, SUBJECTS, 2, MODEL_X, &ofv);
    Csv csv = csv_read(
        pkcov("fit %s --iiv CL --fix V=1 --error log --effect CL:X:exponential:0 --format csv",
              scratch_file("paper.csv", texts_join(test_pool, lines, "\n"))));
    assert_near(csv_number(csv, csv_row(csv, "parameter=OFV"), "estimate"), ofv, 1e-4);
    assert_near(csv_number(csv, csv_row(csv, "parameter=CL:X:exponential"), "estimate"),
                closed.slopes[0], 3e-3);
    assert_near(csv_number(csv, csv_row(csv, "parameter=omega2_CL"), "estimate"),
                (closed.lambda - closed.sigma) / 2, 3e-4);
}

TEST(the_engine_agrees_with_the_selection_studys_closed_form)
{
    for (size_t trial = 0; trial < 12; trial++)
        check_papers_model(trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_studies_end_at_the_best_of_many_restarts),
        cmocka_unit_test(the_gradient_matches_finite_differences),
        cmocka_unit_test(the_gradient_holds_for_every_form_of_a_changing_covariate),
        cmocka_unit_test(conditional_weighted_residuals_are_the_decorrelated_residuals),
        cmocka_unit_test(the_engine_agrees_with_the_selection_studys_closed_form),
    };
    return RUN_TESTS(tests);
}
