/*
 * The curve's Laplace transform is (ka / V) prod (s + k_i1) / [(s + ka) prod (s + lambda_j)]. The
 * k_i1 lie between the lambda_j, so ka can swap only with the lambda in its own gap. That takes V
 * to V lambda / ka and each k_1i to k_1i (k_i1 - ka) / (k_i1 - lambda), and leaves CL.
 * Saturable elimination counts as the CL that it has at the study's mean level.
 */
#include "pk/model/flip_flop.h"

#include "pk/solve/kinetics.h"

enum {
    TYPICAL_SUBJECTS = 25 /* whose mean stands for the study */
};

typedef struct {
    Kinetics kinetics;
    double ka, elimination;
    double partner; /* the lambda that ka can swap with */
} Rates;

/* Of the samples of the subjects that stand for the study. */
static double mean_level(const PkDesign *design)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < TYPICAL_SUBJECTS; i++) {
        const Subject *subject = &design->subjects[i * design->count / TYPICAL_SUBJECTS];
        for (size_t j = 0; j < subject->sample_count; j++)
            sum += subject->observed[j];
        count += (double)subject->sample_count;
    }
    return fmax(0, sum / count);
}

static Rates rates_of(const Model *model, const PkDesign *design)
{
    Dual means[PK_PARAMETERS] = {0};
    size_t count = model->effect_count > 0 ? TYPICAL_SUBJECTS : 1;
    for (size_t i = 0; i < count; i++) {
        double logs[PK_PARAMETERS];
        model_log_typical(model, design->subjects[i * design->count / count].first_row, logs);
        for (size_t k = 0; k < PK_PARAMETERS; k++)
            means[k].value += logs[k] / (double)count;
    }
    if (model->saturable)
        means[PK_CL].value = means[PK_VMAX].value +
                             log(model->scale / (exp(means[PK_KM].value) + mean_level(design)));
    Rates rates = {.ka = exp(means[PK_KA].value),
                   .elimination = exp(means[PK_CL].value - means[PK_V].value)};
    Dual constants[STAR_RATES] = {[STAR_K10] = dual(rates.elimination), [STAR_KA] = dual(rates.ka)};
    for (size_t i = 0; i + 1 < (size_t)model->compartments; i++) {
        constants[STAR_K12 + 2 * i] = dual_exp(dual_sub(means[PK_Q + 2 * i], means[PK_V]));
        constants[STAR_K21 + 2 * i] = dual_exp(dual_sub(means[PK_Q + 2 * i], means[PK_V2 + 2 * i]));
    }
    kinetics_start(&rates.kinetics, (size_t)model->compartments, constants);
    rates.partner = rates.elimination;
    for (size_t m = 0; m < rates.kinetics.count; m++) {
        double lambda = rates.kinetics.modes[m].rate.value;
        bool same_gap = true;
        for (size_t i = 0; i + 1 < rates.kinetics.count; i++)
            same_gap &= (rates.kinetics.inward[i].value < lambda) ==
                        (rates.kinetics.inward[i].value < rates.ka);
        rates.partner = same_gap ? lambda : rates.partner;
    }
    return rates;
}

bool model_is_flipped(const Model *model, const PkDesign *design)
{
    if (!model->absorbed)
        return false;
    Rates rates = rates_of(model, design);
    return rates.ka < rates.partner && rates.ka < rates.elimination;
}

bool model_is_wrong_twin(const Model *model, const PkDesign *design)
{
    return model->absorbed && model->pace != PACE_EITHER &&
           model_is_flipped(model, design) != (model->pace == PACE_SLOWER);
}

Model model_twin(const Model *model, const PkDesign *design)
{
    Rates rates = rates_of(model, design);
    Model twin = *model;
    double ratio = rates.partner / rates.ka;
    twin.values[PK_KA] *= ratio;
    twin.values[PK_V] *= ratio;
    for (size_t i = 0; i + 1 < rates.kinetics.count; i++) {
        double inward = rates.kinetics.inward[i].value;
        double factor = ratio * fabs((inward - rates.ka) / (inward - rates.partner));
        twin.values[PK_Q + 2 * i] *= factor;
        twin.values[PK_V2 + 2 * i] *= factor;
    }
    twin.origin[PK_CL] = NAN;
    return twin;
}
