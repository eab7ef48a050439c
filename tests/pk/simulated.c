#include "pk/simulated.h"

#include "pk/model/flip_flop.h"
#include "pkcov/table/reader.h"
#include "support/check.h"

typedef struct {
    Random random;
    double half_life, interval, duration;
    bool sparse, steady;
    size_t doses;
} Plan;

static double between(Plan *plan, double low, double high)
{
    return low * pow(high / low, random_uniform(&plan->random));
}

static bool chance(Plan *plan, double probability)
{
    return random_uniform(&plan->random) < probability;
}

static double unit(Plan *plan)
{
    return pow(1000, (double)random_below(&plan->random, 3) - 1);
}

static Model random_structure(Plan *plan)
{
    int compartments = chance(plan, 0.55) ? 1 : chance(plan, 0.75) ? 2 : 3;
    bool absorbed = chance(plan, 0.55);
    bool lagged = absorbed && chance(plan, 0.3);
    Model model =
        model_new(compartments, absorbed, lagged, (Residual)random_below(&plan->random, 5));
    for (Parameter parameter = 0; parameter < PK_LAG; parameter++) {
        if (model_has(&model, parameter) &&
            (parameter <= PK_V || chance(plan, parameter == PK_KA ? 0.7 : 0.25)))
            model_add_eta(&model, parameter);
    }
    model.blocks[PK_CL] = model.blocks[PK_V] = chance(plan, 0.3);
    return model;
}

static void random_values(Plan *plan, Model *model)
{
    double *values = model->values;
    double rate = between(plan, 0.02, 0.5) * unit(plan);
    values[PK_V] = between(plan, 5, 200) * unit(plan);
    values[PK_CL] = rate * values[PK_V];
    values[PK_Q] = values[PK_CL] * between(plan, 0.7, 4);
    values[PK_V2] = values[PK_V] * between(plan, 0.5, 3);
    values[PK_Q3] = values[PK_CL] * between(plan, 0.2, 0.6);
    values[PK_V3] = values[PK_V] * between(plan, 2, 6);
    values[PK_KA] = rate * (chance(plan, 0.2)    ? between(plan, 0.2, 0.7)
                            : chance(plan, 0.25) ? between(plan, 0.95, 1.05)
                                                 : between(plan, 3, 30));
    plan->half_life = log(2) / (model->absorbed ? fmin(rate, values[PK_KA]) : rate);
    values[PK_LAG] = plan->half_life * between(plan, 0.01, 0.035);
    if (model->residual != RESIDUAL_PROPORTIONAL && model->residual != RESIDUAL_LOG)
        values[PK_LAG] *= between(plan, 1, 6); /* past the first samples */
    for (Parameter a = 0; a <= PK_F; a++)
        values[omega_slot(a, a)] = pow(between(plan, 0.15, 0.6), 2);
    values[omega_slot(PK_CL, PK_V)] =
        0.5 * sqrt(values[omega_slot(PK_CL, PK_CL)] * values[omega_slot(PK_V, PK_V)]);
    if (model->residual != RESIDUAL_ADDITIVE && model->residual != RESIDUAL_LOG)
        values[SLOT_PROPORTIONAL] = between(plan, 0.07, 0.25);
    if (model->residual != RESIDUAL_PROPORTIONAL)
        values[SLOT_ADDITIVE] = model->residual == RESIDUAL_LOG
                                    ? between(plan, 0.07, 0.3)
                                    : 100 / values[PK_V] * between(plan, 0.003, 0.02);
}

static Subject random_subject(Pool *pool, Plan *plan, const Model *model)
{
    static const double times[] = {0.04, 0.08, 0.15, 0.3, 0.5, 0.8, 1.2, 2, 3, 4.5, 7, 11};
    size_t usable = model->compartments > 1 ? COUNT_OF(times) : COUNT_OF(times) - 2;
    Record *records = POOL_NEW(pool, Record, 1 + usable);
    records[0] = (Record){.dose = true,
                          .steady = plan->steady,
                          .additional = plan->doses - 1,
                          .amount = 100,
                          .rate = plan->duration > 0 ? 100 / plan->duration : 0,
                          .interval = plan->interval};
    size_t count = 1;
    size_t wanted = plan->sparse ? 2 + (size_t)model->compartments : usable;
    for (size_t i = 0; i < usable; i++) {
        if (random_below(&plan->random, usable - i) >= wanted + 1 - count)
            continue;
        double time = (double)(plan->doses - 1) * plan->interval + times[i] * plan->half_life;
        records[count++] = (Record){time, .observation = true};
    }
    return subject_new(pool, records, count, model_layout(model));
}

Simulated simulated_study(Pool *pool, size_t number)
{
    Plan plan = {0};
    random_start(&plan.random, 1, "simulated study", number);
    Simulated study = {.blank = random_structure(&plan)};
    /* An early sample has no logarithm, and no proportional error, in a subject with a long lag. */
    if (number % 4 == 3) {
        study.blank =
            model_new(study.blank.compartments == 3 ? 1 : study.blank.compartments, true, true,
                      number % 8 == 3    ? RESIDUAL_COMBINED
                      : number % 16 == 7 ? RESIDUAL_ADDITIVE
                                         : RESIDUAL_COMBINED_SD);
        for (Parameter parameter = 0; parameter <= PK_LAG; parameter++) {
            if (parameter_usually_varies(parameter) || parameter == PK_LAG)
                model_add_eta(&study.blank, parameter);
        }
    }
    study.truth = study.blank;
    random_values(&plan, &study.truth);
    plan.sparse = chance(&plan, 0.4);
    plan.steady = chance(&plan, 0.15);
    plan.doses = chance(&plan, 0.2) ? 4 : 1;
    plan.interval = plan.half_life * between(&plan, 1, 3);
    if (!study.truth.absorbed && chance(&plan, 0.5))
        plan.duration = plan.half_life * between(&plan, 0.05, 0.6);
    size_t count = (size_t)(plan.sparse ? between(&plan, 40, 80) : between(&plan, 12, 40));
    Subject *subjects = POOL_NEW(pool, Subject, count);
    for (size_t i = 0; i < count; i++)
        subjects[i] = random_subject(pool, &plan, &study.truth);
    study.design =
        design_simulate(pool, &study.truth, design_of(pool, subjects, count), &plan.random);
    study.blank.pace = study.truth.pace =
        model_is_flipped(&study.truth, study.design) ? PACE_SLOWER : PACE_FASTER;
    const Model *model = &study.truth;
    study.description = pool_printf(
        pool, "study %zu: %d compartments%s%s, %s, %zu etas, %zu %s subjects", number,
        model->compartments, model->absorbed ? ", absorbed" : "", model->lagged ? ", lagged" : "",
        residual_names[model->residual], model->eta_count, count, plan.sparse ? "sparse" : "rich");
    return study;
}

const PkDesign *design_from_dataset(const Dataset *dataset, const Model *model)
{
    Error error;
    RecordOptions options = {DV_PLAIN, DOSING_EACH_ROW, .route_given = true,
                             .additive_error = true};
    const Records *records = records_read(test_pool, dataset, &options, &error);
    const PkDesign *design = records ? design_new(test_pool, records, model, &error) : NULL;
    if (!design)
        fail_msg("%s", error.message);
    return design;
}

const Dataset *dataset_from_text(const char *csv)
{
    Error error;
    ReadOptions options = {0};
    Dataset *dataset =
        dataset_read(test_pool, scratch_file("records.csv", csv), &options, &(Monitor){0}, &error);
    if (!dataset)
        fail_msg("%s", error.message);
    assert_non_null(dataset);
    dataset->name = "records.csv";
    const Dataset *refined = dataset_refine(test_pool, dataset, &options, &(Refinement){0}, &error);
    assert_non_null(refined);
    return refined;
}
