#include "study/playground/playground.h"

#include <math.h>

static const double usual_weight = 70, usual_renal_function = 100;

/* Of glomerular filtration, by postmenstrual age in weeks (Rhodin et al. 2009). */
static double maturation(double age)
{
    const double half_age = 47.7, steepness = 3.4;
    return isnan(age) ? 1 : 1 / (1 + pow(half_age / age, steepness));
}

static double variance_for(double percent)
{
    return log1p(percent * percent / 1e4);
}

Model playground_model(const Playground *playground, double weight)
{
    Model model = model_new((int)playground->compartments, playground->route == GIVEN_ORALLY, false,
                            RESIDUAL_PROPORTIONAL);
    double size = weight / usual_weight;
    double kidneys =
        1 + playground->renal_share / 100 * (playground->renal_function / usual_renal_function - 1);
    model.values[PK_CL] =
        playground->clearance * pow(size, 0.75) * maturation(playground->age) * kidneys;
    model.values[PK_V] = playground->volume * size;
    if (model.absorbed)
        model.values[PK_KA] = playground->absorption;
    if (model.compartments > 1) {
        model.values[PK_Q] = playground->exchange * pow(size, 0.75);
        model.values[PK_V2] = playground->tissue * size;
    }
    model.values[SLOT_PROPORTIONAL] = playground->residual / 100;
    for (Parameter parameter = PK_CL; parameter <= PK_V; parameter++) {
        model_add_eta(&model, parameter);
        model.values[omega_slot(parameter, parameter)] = variance_for(playground->variability);
    }
    return model;
}

Regimen playground_regimen(const Playground *playground, size_t doses)
{
    bool infused = playground->route == GIVEN_AS_INFUSION;
    return (Regimen){playground->interval,
                     infused ? fmin(playground->duration, playground->interval) : 0, doses};
}

Subject playground_subject(Pool *pool, const Playground *playground, const double *times,
                           size_t count)
{
    Regimen regimen = playground_regimen(playground, playground->doses);
    Record *records = POOL_NEW(pool, Record, count + regimen.doses);
    size_t doses = 0, samples = 0;
    for (Record *record = records; record < records + count + regimen.doses; record++) {
        double due = (double)doses * regimen.interval;
        if (samples < count && (doses == regimen.doses || times[samples] <= due)) {
            *record = (Record){times[samples++], .observation = true};
        } else {
            *record =
                (Record){due, .dose = true, .amount = playground->dose,
                         .rate = regimen.duration > 0 ? playground->dose / regimen.duration : 0};
            doses++;
        }
    }
    return subject_new(pool, records, count + regimen.doses, (Layout){0});
}

size_t playground_sampling(const Playground *playground, double times[MOST_SAMPLES])
{
    static const double shares[] = {1 / 24.0, 1 / 12.0, 1 / 6.0, 1 / 3.0, 2 / 3.0, 1};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        times[count++] = shares[i] * playground->interval;
    for (size_t i = 2; i < COUNT_OF(shares) && playground->doses > 1; i++)
        times[count++] = ((double)playground->doses - 1 + shares[i]) * playground->interval;
    return count;
}

double playground_half_life(const Model *model)
{
    const double *values = model->values;
    double rate = values[PK_CL] / values[PK_V];
    if (model->compartments == 1)
        return M_LN2 / rate;
    double back = values[PK_Q] / values[PK_V2], sum = rate + values[PK_Q] / values[PK_V] + back;
    return M_LN2 * (sum + sqrt(sum * sum - 4 * rate * back)) / (2 * rate * back);
}
