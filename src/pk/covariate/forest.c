#include "pkcov/pk/forest.h"

#include "pkcov/base/number.h"

#include <math.h>
#include <string.h>

/* One covariate moved from its middle to somewhere else. */
typedef struct {
    const Model *model;
    const Regimen *regimen;
    double from[MAX_EFFECTS], to[MAX_EFFECTS]; /* each effect's value */
    int quantity;
} Contrast;

static double log_quantity(const Contrast *contrast, const Model *model, const double *values)
{
    double logs[PK_PARAMETERS];
    model_log_at(model, values, logs);
    if (contrast->quantity == QUANTITY_CMAX)
        return log(exposure_of(model, logs, contrast->regimen, NULL, 0).metrics[METRIC_CMAX]);
    return contrast->quantity == QUANTITY_AUC ? logs[PK_F] - logs[PK_CL] : logs[contrast->quantity];
}

static double log_ratio(const Contrast *contrast, const Model *model)
{
    return log_quantity(contrast, model, contrast->to) -
           log_quantity(contrast, model, contrast->from);
}

/* By the delta method. */
static double log_ratio_se(const Contrast *contrast, const Covariance *covariance)
{
    if (!covariance || !covariance->matrix)
        return NAN;
    const double nudge = 1e-3; /* of a standard error */
    size_t count = covariance->count;
    double slopes[MODEL_SLOTS] = {0};
    double centre = log_ratio(contrast, contrast->model);
    Model model = *contrast->model;
    for (size_t i = 0; i < count && covariance->terms[i].kind <= TERM_COEFFICIENT; i++) {
        size_t slot = covariance->terms[i].slot;
        double step = nudge * sqrt(covariance->matrix[i * count + i]);
        model.values[slot] += step;
        slopes[i] = step > 0 ? (log_ratio(contrast, &model) - centre) / step : 0;
        model.values[slot] = contrast->model->values[slot];
    }
    double variance = 0;
    for (size_t i = 0; i < count * count; i++)
        variance += slopes[i / count] * covariance->matrix[i] * slopes[i % count];
    return sqrt(fmax(variance, 0));
}

static bool share_covariate(const Effect *a, const Effect *b)
{
    return text_same(a->column->name, b->column->name);
}

/* The value that an effect reads there. Another effect may take the same column as a category. */
static double value_at(const Effect *effect, ForestPlace place)
{
    if (effect->form != FORM_CATEGORICAL)
        return !place.level || number_parse(place.level, &place.number) ? place.number : NAN;
    int level = place.level ? texts_find(effect->levels, place.level) : -1;
    return level < 0 ? NAN : (double)level;
}

/* The middle, then the others. */
static size_t list_places(const Effect *effect, const PkDesign *design,
                          ForestPlace places[MAX_EFFECT_LEVELS])
{
    static const int percents[] = {50, 5, 95};
    for (size_t i = 0; i < effect->levels.count; i++)
        places[i] = (ForestPlace){effect, effect->levels.items[i]};
    if (effect->form == FORM_CATEGORICAL)
        return effect->levels.count;
    for (size_t i = 0; i < COUNT_OF(percents); i++)
        places[i] = (ForestPlace){effect, NULL, percents[i],
                                  effect_percentile(effect, design, percents[i] / 100.0)};
    return COUNT_OF(percents);
}

static void move_to(const Model *model, ForestPlace place, double *values)
{
    for (size_t i = 0; i < model->effect_count; i++) {
        if (share_covariate(model->effects[i], place.effect))
            values[i] = value_at(model->effects[i], place);
    }
}

/* The effect that stands for its covariate: the first, and a categorical one if there is any. */
static bool leads(const Model *model, size_t index)
{
    const Effect *effect = model->effects[index];
    for (size_t i = 0; i < model->effect_count; i++) {
        const Effect *other = model->effects[i];
        int rank = (other->form == FORM_CATEGORICAL) - (effect->form == FORM_CATEGORICAL);
        if (share_covariate(other, effect) && (rank > 0 || (rank == 0 && i < index)))
            return false;
    }
    return true;
}

static bool is_moved(const Model *model, int quantity, const char *covariate)
{
    return quantity == QUANTITY_CMAX ||
           (quantity == QUANTITY_AUC && model_find_effect(model, PK_F, covariate) >= 0) ||
           model_find_effect(model, quantity == QUANTITY_AUC ? PK_CL : (Parameter)quantity,
                             covariate) >= 0;
}

static ForestRow row_of(Contrast *contrast, const Covariance *covariance, ForestPlace middle,
                        ForestPlace place)
{
    const double normal_95 = 1.644853626951473;
    memcpy(contrast->to, contrast->from, sizeof contrast->to);
    move_to(contrast->model, place, contrast->to);
    double centre = log_ratio(contrast, contrast->model);
    double reach = normal_95 * log_ratio_se(contrast, covariance);
    reach = reach < 50 ? reach : NAN; /* a factor of e^50 says that nothing is known */
    return (ForestRow){contrast->quantity, place, middle, exp(centre), exp(centre - reach),
                       exp(centre + reach)};
}

Forest forest_of(Pool *pool, const Model *model, const Covariance *covariance,
                 const PkDesign *design, const Regimen *regimen)
{
    Contrast contrast = {model, regimen};
    ForestPlace *places[MAX_EFFECTS] = {0};
    size_t place_counts[MAX_EFFECTS] = {0};
    for (size_t i = 0; i < model->effect_count; i++) {
        if (!leads(model, i))
            continue;
        places[i] = POOL_NEW(pool, ForestPlace, MAX_EFFECT_LEVELS);
        place_counts[i] = list_places(model->effects[i], design, places[i]);
        move_to(model, places[i][0], contrast.from);
    }
    Forest forest = {0};
    for (contrast.quantity = 0; contrast.quantity < QUANTITY_COUNT; contrast.quantity++) {
        for (size_t i = 0; i < model->effect_count; i++) {
            if (!is_moved(model, contrast.quantity, model->effects[i]->column->name))
                continue;
            for (size_t j = 1; j < place_counts[i]; j++)
                PUSH(pool, forest.rows, forest.count) =
                    row_of(&contrast, covariance, places[i][0], places[i][j]);
        }
    }
    return forest;
}
