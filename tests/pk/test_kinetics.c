/* The closed forms, against NONMEM's predictions and against integration. */
#include "pk/simulated.h"
#include "pk/solve/predict.h"
#include "pkcov/pk/exposure.h"
#include "support/command.h"

#include <gsl/gsl_odeiv2.h>

static Predictor *predicted(const Model *model, const Subject *subject)
{
    Predictor *predictor = predictor_new(test_pool, model, design_of(test_pool, subject, 1));
    predictor_set(predictor, subject);
    predict(predictor, (double[MAX_ETAS]){0}, true);
    return predictor;
}

/* A scenario that doses only the central compartment is run without a depot, so that it can lag. */
static void check_scenario(Csv csv, size_t first, size_t end)
{
    bool absorbed = false;
    for (size_t row = first; row < end; row++)
        absorbed |= csv_number(csv, row, "CMT") == 1;
    double lag = csv_number(csv, first, "LAGT");
    bool lagged = lag > 0 && !absorbed;
    Texts lines = {0};
    texts_add(test_pool, &lines, "ID,TIME,DV,CMT,AMT,EVID,II,SS,ADDL,RATE");
    for (size_t row = first; row < end; row++) {
        bool central = csv_number(csv, row, "CMT") == 2;
        double amount = csv_number(csv, row, "AMT") * (central ? csv_number(csv, row, "BIOAV") : 1);
        double delay = central && amount > 0 && absorbed ? lag : 0;
        texts_printf(test_pool, &lines, "1,%g,%s,%s,%.10g,%s,%s,%s,%s,%s",
                     csv_number(csv, row, "TIME") + delay, csv_text(csv, row, "CP"),
                     csv_text(csv, row, "CMT"), amount, csv_text(csv, row, "EVID"),
                     csv_text(csv, row, "II"), csv_text(csv, row, "SS"), csv_text(csv, row, "ADDL"),
                     csv_text(csv, row, "RATE"));
        if (delay > 0) { /* the dose's row moves past the samples that it follows */
            const char *dose = lines.items[--lines.count];
            texts_add(test_pool, &lines, "1,0,0,2,0,0,0,0,0,0");
            texts_add(test_pool, &lines, dose);
            while (csv_number(csv, row + 1, "TIME") <= delay)
                row++;
        }
    }
    Model model = model_new(1, absorbed, lagged, RESIDUAL_ADDITIVE);
    model.values[PK_CL] = 1.1;
    model.values[PK_V] = 20;
    model.values[PK_KA] = 1.5;
    model.values[PK_LAG] = lag;
    const Subject *subject =
        design_from_dataset(dataset_from_text(texts_join(test_pool, lines, "\n")), &model)
            ->subjects;
    Predictor *predictor = predicted(&model, subject);
    assert_true(subject->sample_count > 40);
    for (size_t j = 0; j < subject->sample_count; j++) {
        /* NONMEM printed five digits. */
        if (fabs(1000 * predictor->means[j] - subject->observed[j]) > 6e-5 * subject->observed[j])
            fail_msg("scenario %s at %g: %g, not %g", csv_text(csv, first, "ID"),
                     subject->samples[j].time, 1000 * predictor->means[j], subject->observed[j]);
    }
}

TEST(predictions_match_nonmem_in_every_dosing_scenario)
{
    Csv csv = csv_read(read_file(source_path("tests/pk/data/dosing.csv")));
    size_t scenarios = 0;
    for (size_t first = 0, end = 0; first < csv.count; first = end, scenarios++) {
        while (end < csv.count && csv_number(csv, end, "ID") == csv_number(csv, first, "ID"))
            end++;
        check_scenario(csv, first, end);
    }
    assert_int_equal(scenarios, 23);
}

typedef struct {
    double p[PK_PARAMETERS];
    double rate; /* into the central compartment */
} System;

static int slopes(double time, const double *x, double *dx, void *context)
{
    (void)time;
    const System *system = context;
    const double *p = system->p;
    double second = p[PK_Q] * (x[1] / p[PK_V] - x[2] / p[PK_V2]);
    double third = p[PK_Q3] * (x[1] / p[PK_V] - x[3] / p[PK_V3]);
    dx[0] = -p[PK_KA] * x[0];
    dx[1] = system->rate - dx[0] - p[PK_CL] * x[1] / p[PK_V] - second - third;
    dx[2] = second;
    dx[3] = third;
    return 0;
}

static void integrate(System *system, double *amounts, double from, double to)
{
    gsl_odeiv2_system ode = {slopes, NULL, 4, system};
    gsl_odeiv2_driver *driver =
        gsl_odeiv2_driver_alloc_y_new(&ode, gsl_odeiv2_step_rk8pd, 1e-3, 1e-12, 1e-11);
    assert_int_equal(gsl_odeiv2_driver_apply(driver, &from, to, amounts), 0);
    gsl_odeiv2_driver_free(driver);
}

static Model random_model(Random *random, int compartments, bool absorbed, bool lagged)
{
    static const double middles[] = {3, 20, 6, 40, 1.5, 90, 1, 0.6, 0.5};
    Model model = model_new(compartments, absorbed, lagged, RESIDUAL_ADDITIVE);
    for (size_t i = 0; i <= PK_F; i++)
        model.values[i] = middles[i] * exp(2 * random_uniform(random) - 1);
    return model;
}

/* A tablet at 0 and an infusion from 3 to 5, while the weight changes from record to record. */
TEST(compartments_with_changing_covariates_match_integration)
{
    const Dataset *dataset = dataset_from_text(
        "ID,TIME,AMT,RATE,CMT,DV,WT\n1,0,100,0,1,.,50\n1,1,0,0,2,1,50\n1,3,80,40,2,.,62.5\n"
        "1,4,0,0,2,1,70\n1,5,0,0,2,1,70\n1,9,0,0,2,1,91\n1,30,0,0,2,1,55\n");
    const double times[] = {0, 1, 3, 4, 5, 9, 30};
    const double weights[] = {50, 50, 62.5, 70, 70, 91, 55};
    for (size_t trial = 0; trial < 60; trial++) {
        Random random;
        random_start(&random, 1, "integration", trial);
        Model model = random_model(&random, 1 + (int)(trial % 3), true, false);
        double *values = model.values;
        if (trial % 6 == 0) /* ka meets k exactly, or nearly */
            values[PK_KA] = values[PK_CL] / values[PK_V] * (1 + 1e-4 * (double)trial);
        if (trial % 12 == 2) /* both peripheral compartments have one rate */
            values[PK_Q3] = values[PK_Q] / values[PK_V2] * values[PK_V3];
        Error error;
        model_add_effect(&model,
                         effect_parse(test_pool, "CL:WT:power:50=0.75", texts_of(parameter_names),
                                      dataset, &error),
                         &error);
        model_add_effect(
            &model,
            effect_parse(test_pool, "V:WT:power:50=1", texts_of(parameter_names), dataset, &error),
            &error);
        const double *prediction =
            predicted(&model, design_from_dataset(dataset, &model)->subjects)->means;

        double amounts[4] = {100};
        for (size_t i = 1; i < COUNT_OF(times); i++) {
            System system = {.rate = times[i] > 3 && times[i] <= 5 ? 40 : 0};
            memcpy(system.p, values, sizeof system.p);
            system.p[PK_CL] *= pow(weights[i] / 50, 0.75);
            system.p[PK_V] *= weights[i] / 50;
            system.p[PK_Q] *= model.compartments > 1;
            system.p[PK_Q3] *= model.compartments > 2;
            integrate(&system, amounts, times[i - 1], times[i]);
            if (times[i] != 3)
                assert_near(*prediction++, amounts[1] / system.p[PK_V], 1e-6);
        }
    }
}

/* One dose record, then samples over two intervals after its last dose. */
static Subject sampled(const Model *model, Record dose, size_t samples)
{
    Record *records = POOL_NEW(test_pool, Record, 1 + samples);
    records[0] = dose;
    for (size_t i = 0; i < samples; i++)
        records[1 + i] = (Record){
            ((double)dose.additional + 2 * ((double)i + 0.5) / (double)samples) * dose.interval,
            .observation = true};
    return subject_new(test_pool, records, 1 + samples, model_layout(model));
}

TEST(steady_state_matches_repeated_dosing_also_with_a_lag_and_overlapping_infusions)
{
    static const double durations[] = {0, 2, 11.9, 12, 29};
    for (size_t trial = 0; trial < 60; trial++) {
        Random random;
        random_start(&random, 1, "steady", trial);
        Model model = random_model(&random, 1 + (int)(trial % 3), trial % 2, trial % 4 < 2);
        double duration = durations[trial % 5];
        Record dose = {
            .dose = true, .amount = 100, .rate = duration > 0 ? 100 / duration : 0, .interval = 12};
        Record steady = dose;
        steady.steady = 1;
        dose.additional = 900;
        Subject subjects[] = {sampled(&model, steady, 40), sampled(&model, dose, 40)};
        const double *closed = predicted(&model, &subjects[0])->means;
        const double *repeated = predicted(&model, &subjects[1])->means;
        for (size_t j = 0; j < 40; j++)
            assert_near(closed[j], repeated[j], 1e-6 * repeated[j] + 1e-12);
    }
}

TEST(slopes_match_finite_differences)
{

    for (size_t trial = 0; trial < 48; trial++) {
        Random random;
        random_start(&random, 1, "slopes", trial);
        Model model = random_model(&random, 1 + (int)(trial % 3), trial % 2, trial % 4 < 2);
        if (trial % 6 == 3)
            model.values[PK_KA] = model.values[PK_CL] / model.values[PK_V];
        Record dose = {.dose = true,
                       .steady = trial % 8 < 4,
                       .additional = trial % 5 ? 1 : 40,
                       .amount = 100,
                       .rate = trial % 16 < 8 ? 30 : 0,
                       .interval = 12};
        model.bioavailable = model.absorbed;
        for (Parameter parameter = 0; parameter < PK_PARAMETERS; parameter++) {
            if (model_has(&model, parameter))
                model_add_eta(&model, parameter);
        }
        Subject subject = sampled(&model, dose, 15);
        Predictor *exact = predicted(&model, &subject), *above = predicted(&model, &subject),
                  *below = predicted(&model, &subject);
        for (size_t a = 0; a < model.eta_count; a++) {
            double etas[MAX_ETAS] = {0};
            etas[a] = 1e-5;
            predict(above, etas, false);
            etas[a] = -1e-5;
            predict(below, etas, false);
            for (size_t j = 0; j < subject.sample_count; j++)
                assert_near(exact->slopes[j * model.eta_count + a],
                            (above->means[j] - below->means[j]) / 2e-5, 1e-6);
        }
    }
}

TEST(exposure_matches_a_finely_sampled_prediction)
{
    enum {
        SAMPLES = 4000 /* over two intervals, of which the first counts */
    };
    for (size_t trial = 0; trial < 36; trial++) {
        Random random;
        random_start(&random, 1, "exposure", trial);
        Model model = random_model(&random, 1 + (int)(trial % 3), trial % 2, trial % 4 < 2);
        Regimen regimen = {12, trial % 12 < 6 ? 3 : 0, trial / 12 * 2 - trial / 24};
        Record dose = {.dose = true,
                       .steady = regimen.doses == 0,
                       .amount = 1,
                       .interval = 12,
                       .additional = regimen.doses ? regimen.doses - 1 : 0,
                       .rate = regimen.duration > 0 ? 1 / regimen.duration : 0};
        Subject subject = sampled(&model, dose, SAMPLES);
        const double *values = predicted(&model, &subject)->means;
        double area = 0, peak = 0;
        for (size_t j = 0; j < SAMPLES / 2; j++) {
            area += values[j] * 24 / SAMPLES;
            peak = fmax(peak, values[j]);
        }
        Exposure exposure =
            recipient_expose(recipient_new(test_pool, &model, regimen), 1, NULL, NULL, 0);
        /* The grid of 0.006 h misses a bolus's peak by up to that much of its decline. */
        assert_near(exposure.metrics[METRIC_AUC], area, 3e-3 * area);
        assert_near(exposure.metrics[METRIC_CMAX], peak, 0.01 * peak);
        assert_true(exposure.metrics[METRIC_CMAX] >= peak * (1 - 1e-7));
        assert_near(exposure.metrics[METRIC_TROUGH], values[SAMPLES / 2 - 1], 0.005 * peak);
    }
}

TEST(additional_doses_match_the_same_doses_on_rows_of_their_own)
{
    enum {
        DOSES = 100,
        SAMPLES = 5
    };
    static const double durations[] = {0, 0.2, 0.5, 0.7};
    static const size_t sampled_after[SAMPLES] = {2, 40, 41, 90, DOSES - 1};
    for (size_t trial = 0; trial < 48; trial++) {
        Random random;
        random_start(&random, 1, "runs", trial);
        Model model = random_model(&random, 1 + (int)(trial % 3), trial % 2, trial % 4 < 2);
        double duration = durations[trial / 12];
        Record dose = {.dose = true,
                       .amount = 100,
                       .rate = duration > 0 ? 100 / duration : 0,
                       .interval = 0.5};
        Record rows[DOSES + SAMPLES], brief[1 + SAMPLES] = {dose};
        brief[0].additional = DOSES - 1;
        for (size_t i = 0, j = 0; i < DOSES; i++) {
            dose.time = 0.5 * (double)i;
            rows[i + j] = dose;
            if (i == sampled_after[j]) {
                j++;
                rows[i + j] = brief[j] =
                    (Record){dose.time + (j % 2 ? 0.3 : 0), .observation = true};
            }
        }
        Subject subjects[] = {subject_new(test_pool, rows, COUNT_OF(rows), model_layout(&model)),
                              subject_new(test_pool, brief, COUNT_OF(brief), model_layout(&model))};
        const double *single = predicted(&model, &subjects[0])->means;
        const double *summed = predicted(&model, &subjects[1])->means;
        for (size_t j = 0; j < SAMPLES; j++)
            assert_near(summed[j], single[j], 1e-9 * single[j]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(predictions_match_nonmem_in_every_dosing_scenario),
        cmocka_unit_test(compartments_with_changing_covariates_match_integration),
        cmocka_unit_test(
            steady_state_matches_repeated_dosing_also_with_a_lag_and_overlapping_infusions),
        cmocka_unit_test(slopes_match_finite_differences),
        cmocka_unit_test(exposure_matches_a_finely_sampled_prediction),
        cmocka_unit_test(additional_doses_match_the_same_doses_on_rows_of_their_own),
    };
    return RUN_TESTS(tests);
}
