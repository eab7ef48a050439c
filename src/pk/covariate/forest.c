/* Each covariate in turn moves from its middle. The intervals are by the delta method, on the log
 * scale. */
#include "pkcov/pk/forest.h"

#include "pkcov/numeric/stats.h"

#include <math.h>
#include <string.h>

typedef struct {
    ForestPlace places[MAX_EFFECT_LEVELS + 1]; /* the middle first */
    size_t count;
} Lever;

typedef struct {
    const ForestPlan *plan;
    Lever *levers;
    size_t count;
    Recipient *steady, *usual;
} Contrasts;

typedef double Quantities[QUANTITY_COUNT];

/* The value that an effect reads there. Another effect may take the same column as a category. */
static double value_at(const Effect *effect, ForestPlace place)
{
    if (!effect || effect->form != FORM_CATEGORICAL)
        return !place.level || number_parse(place.level, &place.number) ? place.number : NAN;
    int level = place.level ? texts_find(effect->levels, place.level) : -1;
    return level < 0 ? NAN : (double)level;
}

static void move_to(Recipient *recipient, ForestPlace place)
{
    const Model *model = &recipient->model;
    for (size_t i = 0; i < model->effect_count; i++) {
        if (text_same(model->effects[i]->column->name, place.column->name))
            recipient->effects[i] = value_at(model->effects[i], place);
    }
    Layout layout = model_layout(model);
    for (size_t i = 0; model->declared && i < layout.item_count; i++) {
        if (text_same(layout.items[i].name, place.column->name))
            recipient->items[i] = value_at(NULL, place);
    }
}

static void find_logs(const Contrasts *contrasts, ForestPlace place, Quantities logs)
{
    double dose = contrasts->plan->dose;
    move_to(contrasts->steady, place);
    move_to(contrasts->usual, place);
    memset(logs, 0, sizeof(Quantities));
    recipient_parameters(contrasts->usual, dose, logs);
    logs[QUANTITY_AUC] =
        recipient_expose(contrasts->steady, dose, NULL, NULL, 0).metrics[METRIC_AUC];
    logs[QUANTITY_CMAX] =
        recipient_expose(contrasts->usual, dose, NULL, NULL, 0).metrics[METRIC_CMAX];
    for (size_t q = 0; q < QUANTITY_COUNT; q++)
        logs[q] = log(logs[q]);
}

/* Leaves the covariate at its middle. */
static void find_log_ratios(const Contrasts *contrasts, const Lever *lever, size_t place,
                            Quantities ratios)
{
    Quantities middle;
    find_logs(contrasts, lever->places[place], ratios);
    find_logs(contrasts, lever->places[0], middle);
    for (size_t q = 0; q < QUANTITY_COUNT; q++)
        ratios[q] -= middle[q];
}

static void find_errors(Pool *pool, const Contrasts *contrasts, const Lever *lever, size_t place,
                        const Quantities centres, Quantities errors)
{
    const double nudge = 1e-3; /* of a standard error */
    const Covariance *covariance = contrasts->plan->covariance;
    size_t count = covariance && covariance->matrix ? covariance->count : 0, moved = 0;
    Quantities *slopes = POOL_NEW(pool, Quantities, count);
    for (; moved < count && covariance->terms[moved].kind <= TERM_COEFFICIENT; moved++) {
        size_t slot = covariance->terms[moved].slot;
        double step = nudge * sqrt(covariance->matrix[moved * count + moved]),
               value = contrasts->plan->model->values[slot];
        if (!(step > 0))
            continue;
        contrasts->steady->model.values[slot] = contrasts->usual->model.values[slot] = value + step;
        find_log_ratios(contrasts, lever, place, slopes[moved]);
        contrasts->steady->model.values[slot] = contrasts->usual->model.values[slot] = value;
        for (size_t q = 0; q < QUANTITY_COUNT; q++)
            slopes[moved][q] = (slopes[moved][q] - centres[q]) / step;
    }
    for (size_t q = 0; q < QUANTITY_COUNT; q++) {
        double variance = 0;
        for (size_t i = 0; i < moved * moved && isfinite(centres[q]); i++)
            variance += slopes[i / moved][q] * covariance->matrix[i / moved * count + i % moved] *
                        slopes[i % moved][q];
        errors[q] = count == 0         ? NAN
                    : variance > 1e-14 ? sqrt(variance)
                                       : 0; /* or it is only rounding */
    }
}

static double percentile(Pool *pool, const Column *column, const Effect *effect,
                         const PkDesign *design, int percent)
{
    if (effect)
        return effect_percentile(effect, design, percent / 100.0);
    double *values = POOL_NEW(pool, double, design->count);
    for (size_t i = 0; i < design->count; i++)
        values[i] = column_number(column, design->subjects[i].first_row);
    return stats_quantile(values, stats_present(values, design->count, values), percent / 100.0);
}

/* An effect's own, or those of a coded column with the commonest first. */
static Texts levels_of(Pool *pool, const Column *column, const Effect *effect,
                       const PkDesign *design)
{
    if (effect || column->levels.count > MAX_EFFECT_LEVELS)
        return effect ? effect->levels : (Texts){0};
    size_t counts[MAX_EFFECT_LEVELS] = {0}, commonest = 0;
    Texts levels = {0};
    for (size_t i = 0; i < design->count && column->levels.count > 0; i++) {
        size_t level = (size_t)column->values[design->subjects[i].first_row];
        commonest = ++counts[level] > counts[commonest] ? level : commonest;
    }
    for (size_t i = 0; i < column->levels.count; i++)
        texts_add(pool, &levels, column->levels.items[i == 0 ? commonest : i - (i <= commonest)]);
    return levels;
}

static void add_lever(Pool *pool, Contrasts *contrasts, const Column *column, const Effect *effect)
{
    static const int percents[] = {50, 5, 95};
    const ForestPlan *plan = contrasts->plan;
    for (size_t i = 0; i < contrasts->count; i++) {
        if (text_same(contrasts->levers[i].places->column->name, column->name))
            return;
    }
    Lever *lever = &PUSH(pool, contrasts->levers, contrasts->count);
    Texts levels = levels_of(pool, column, effect, plan->design);
    for (lever->count = 0; lever->count < (levels.count ? levels.count : COUNT_OF(percents));
         lever->count++) {
        int percent = levels.count ? 0 : percents[lever->count];
        lever->places[lever->count] =
            levels.count ? (ForestPlace){column, levels.items[lever->count]}
                         : (ForestPlace){column, NULL, percent,
                                         percentile(pool, column, effect, plan->design, percent)};
    }
    for (size_t i = 0, own = 1; i < plan->chosen_count && own <= MAX_EFFECT_LEVELS; i++) {
        if (text_same(plan->chosen[i].column->name, column->name)) {
            lever->places[own++] = plan->chosen[i];
            lever->count = own;
        }
    }
    move_to(contrasts->steady, lever->places[0]);
    move_to(contrasts->usual, lever->places[0]);
}

Forest forest_of(Pool *pool, const ForestPlan *plan)
{
    const double normal_95 = 1.644853626951473, unmoved = 1e-7;
    const Model *model = plan->model;
    Pool *scratch = pool_new();
    Contrasts contrasts = {
        plan,
        .steady = recipient_new(scratch, model,
                                (Regimen){plan->regimen.interval, plan->regimen.duration}),
        .usual = recipient_new(scratch, model, plan->regimen)};
    for (size_t i = 0; i < model->effect_count; i++) {
        const Effect *leader =
            model->effects[i]; /* for its covariate: a categorical one if there is any */
        for (size_t k = model->effect_count; k-- > 0;)
            leader = model->effects[k]->form == FORM_CATEGORICAL &&
                             model->effects[k]->column == leader->column
                         ? model->effects[k]
                         : leader;
        add_lever(scratch, &contrasts, leader->column, leader);
    }
    for (size_t i = 0; i < plan->coded_count; i++)
        add_lever(scratch, &contrasts, plan->coded[i], NULL);
    Forest by_quantity[QUANTITY_COUNT] = {0}, forest = {0};
    for (const Lever *lever = contrasts.levers; lever < contrasts.levers + contrasts.count;
         lever++) {
        Quantities centres[MAX_EFFECT_LEVELS + 1], errors;
        bool moves[QUANTITY_COUNT] = {0};
        for (size_t j = 1; j < lever->count; j++) {
            find_log_ratios(&contrasts, lever, j, centres[j]);
            for (int q = 0; q < QUANTITY_COUNT; q++)
                moves[q] |= fabs(centres[j][q]) > unmoved ||
                            (q < QUANTITY_AUC &&
                             model_find_effect(model, q, lever->places->column->name) >= 0);
        }
        for (size_t j = 1; j < lever->count; j++) {
            find_errors(scratch, &contrasts, lever, j, centres[j], errors);
            for (int q = 0; q < QUANTITY_COUNT; q++) {
                double reach = normal_95 * errors[q] < 50
                                   ? normal_95 * errors[q]
                                   : NAN; /* a factor of e^50 says that nothing is known */
                if (moves[q])
                    PUSH(scratch, by_quantity[q].rows, by_quantity[q].count) =
                        (ForestRow){q,
                                    lever->places[j],
                                    lever->places[0],
                                    exp(centres[j][q]),
                                    exp(centres[j][q] - reach),
                                    exp(centres[j][q] + reach)};
            }
        }
    }
    for (int q = 0; q < QUANTITY_COUNT; q++) {
        for (size_t i = 0; i < by_quantity[q].count; i++)
            PUSH(pool, forest.rows, forest.count) = by_quantity[q].rows[i];
    }
    pool_free(scratch);
    return forest;
}
