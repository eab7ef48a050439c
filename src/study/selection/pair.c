/* Two covariates of the loaded data, drawn by a generation method for the selection study. */

#include "study/selection/selection.h"

#include <math.h>
#include <stdlib.h>

/* Studies sample from this many virtual subjects, whose moments also serve for validation. */
enum {
    VIRTUAL_SUBJECTS = 32768,
    LEAST_SUBJECTS = 10,
    MOST_COLUMNS = 30,
    MOST_ROWS = 20000,
    MOST_OFFERS = 30
};

const Setting pair_settings[] = {
    {"pair", .type = SETTING_NAMES, .offset = offsetof(PairSettings, pair),
     .unset = "the most correlated", .argument = "X,RIVAL",
     .help = "The two covariates that compete, such as WT,BSA. The first is X, the one that the "
             "prior is about."},
    {"generator", .type = SETTING_CHOICE, .offset = offsetof(PairSettings, generator),
     .initial = "bs", .choices = method_names, .words = METHOD_WORDS,
     .help = "How each study's subjects are drawn from the data. bs resamples real subjects, "
             "which keeps their joint shape exactly."},
    {0},
};

typedef struct {
    const char *names;
    double strength;
} Offer;

static int stronger_first(const void *a, const void *b)
{
    double difference = ((const Offer *)b)->strength - ((const Offer *)a)->strength;
    return (difference > 0) - (difference < 0);
}

static bool is_candidate(const Table *subjects, const Column *column)
{
    return column->used && !column->fault && column->role == ROLE_CONTINUOUS &&
           2 * stats_moments(column->values, subjects->rows).count >= subjects->rows;
}

static Texts offers_for(Pool *pool, const Table *subjects)
{
    const Column *columns[MOST_COLUMNS];
    size_t count = 0;
    for (size_t i = 0; i < subjects->width && count < MOST_COLUMNS; i++) {
        if (is_candidate(subjects, &subjects->columns[i]))
            columns[count++] = &subjects->columns[i];
    }
    Offer *offers = POOL_NEW(pool, Offer, count * count);
    size_t offer_count = 0;
    size_t rows = subjects->rows < MOST_ROWS ? subjects->rows : MOST_ROWS;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; j < count; j++) {
            double strength = fabs(stats_correlation(columns[i]->values, columns[j]->values, rows));
            if (!isnan(strength))
                offers[offer_count++] = (Offer){
                    pool_printf(pool, "%s,%s", columns[i]->name, columns[j]->name), strength};
        }
    }
    qsort(offers, offer_count, sizeof *offers, stronger_first);
    Texts names = {0};
    for (size_t i = 0; i < offer_count && i < MOST_OFFERS; i++)
        texts_add(pool, &names, offers[i].names);
    return names;
}

static bool check_pair(const Table *subjects, Texts names, Error *error)
{
    if (names.count == 0)
        return FAIL(error, "these data have no two continuous covariates that vary; name a pair, "
                           "or open other data");
    if (names.count != 2 || text_same(names.items[0], names.items[1]))
        return FAIL_USAGE(error, "pair takes two different covariates, as in WT,BSA");
    for (size_t i = 0; i < names.count; i++) {
        const Column *column = table_find(subjects, names.items[i], error);
        if (!column)
            return FAIL_WITHIN(error, "pair: ");
        if (column->levels.count > 2)
            return FAIL(
                error,
                "%s has %zu levels, but this study fits one coefficient; use a continuous or "
                "two-level covariate",
                column->name, column->levels.count);
        if (column->fault)
            return FAIL(error, "%s", column->fault);
        Moments moments = stats_moments(column->values, subjects->rows);
        if (moments.count < LEAST_SUBJECTS)
            return FAIL(error,
                        "%s is known for %zu subjects, too few to show how it varies; it takes %d",
                        column->name, moments.count, LEAST_SUBJECTS);
        if (2 * moments.count < subjects->rows && !column->used)
            return FAIL(error,
                        "%s is over half missing; choose another, or name it in {{columns}} to "
                        "have the gaps filled",
                        column->name);
        if (!(moments.sd > 0))
            return FAIL(error, "%s does not vary, so it cannot explain anything; choose another",
                        column->name);
    }
    return true;
}

static bool draw_pair(Job *job, const Population *population, Texts names,
                      const SelectionDesign *typed, Selection *selection, LoadedPair *pair,
                      Error *error)
{
    Pool *pool = job_pool(job);
    SelectionDesign *design = &selection->design;
    Ticket ticket = {.seed = design->seed, .subjects = VIRTUAL_SUBJECTS};
    const Table *source = population_source(population)->real;
    const Table *drawn =
        population_draw_first(pool, population, ticket, VIRTUAL_SUBJECTS, job_team(job), error);
    const double *real[2];
    const double *virtual[2];
    for (size_t i = 0; i < 2; i++) {
        const Column *column = drawn ? table_find(drawn, names.items[i], error) : NULL;
        const Column *original = column ? table_find(source, names.items[i], error) : NULL;
        if (!original)
            return false;
        pair->names[i] = column->name;
        real[i] = original->values;
        virtual[i] = column->values;
    }
    /* A typed coefficient acts on the first covariate as it is. Its rival is made as strong. */
    if (isnan(typed->covariate_variance))
        design->covariate_variance = pairs_own_variance(
            real[selection->swapped], source->rows, virtual[selection->swapped], VIRTUAL_SUBJECTS);
    if (isnan(typed->covariate_variance) && isnan(typed->effect))
        design->effect = sqrt(PAPERS_VARIANCE / design->covariate_variance);
    pair->pairs =
        pairs_new(pool, real, source->rows, virtual, VIRTUAL_SUBJECTS, design->covariate_variance);
    const Observed *moments = &pair->pairs.moments;
    return isfinite(moments->covariance[0][1] + moments->mean[0] + moments->mean[1]) ||
           FAIL(error, "%s and %s do not both vary among the virtual subjects; choose another pair",
                pair->names[0], pair->names[1]);
}

bool selection_load_pair(Job *job, Selection *selection, const SelectionDesign *typed,
                         const PairSettings *settings, double wished, Error *error)
{
    Pool *pool = job_pool(job);
    const Dataset *dataset = data_inspect(job, NULL, job_options(job), error);
    if (!dataset)
        return false;
    LoadedPair *pair = POOL_NEW(pool, LoadedPair, 1);
    pair->others = offers_for(pool, dataset->subjects);
    Texts names = settings->pair;
    if (names.count == 0 && pair->others.count > 0)
        names = text_split(pool, pair->others.items[0], ",");
    if (!check_pair(dataset->subjects, names, error))
        return false;
    if (selection->swapped)
        names = (Texts){
            pool_copy(pool, (const char *[]){names.items[1], names.items[0]}, 2, sizeof(char *)),
            2};
    pair->subjects = dataset->subjects->rows;
    const Population *population =
        population_of_columns(job, dataset, settings->generator, names, wished, error);
    if (!population || !draw_pair(job, population, names, typed, selection, pair, error))
        return false;
    const Source *source = population_source(population);
    const Column *columns = source->table->columns;
    pair->feasible = source_feasible(job, "columns", source,
                                     table_find(source->table, names.items[0], NULL) - columns,
                                     table_find(source->table, names.items[1], NULL) - columns);
    job_set_source(
        job, pool_printf(pool, "%s or %s, in %s", pair->names[0], pair->names[1], dataset->name));
    selection->pair = pair;
    selection->design.pairs = &pair->pairs;
    selection->correlation = pairs_correlation(&pair->pairs);
    selection->correlations = (Reals){&selection->correlation, 1};
    return true;
}

static Hint *add_hint(Result *result, const char *prefix, const char *name, double value)
{
    Pool *pool = result->pool;
    return result_add_hint(result, pool_printf(pool, "%s%s", prefix, name),
                           number_text(pool, value, 10), (Texts){0});
}

void selection_add_hints(const Selection *selection, Result *result, const char *prefix)
{
    Pool *pool = result->pool;
    bool swapped = selection->swapped;
    const char *first = selection->pair ? selection->pair->names[swapped] : "X";
    add_hint(result, prefix, "subjects", selection->subjects);
    add_hint(result, prefix, "prior", swapped ? 1 - selection->prior : selection->prior)->label =
        pool_printf(pool, "prior for %s", first);
    add_hint(result, prefix, "p-true", swapped ? 1 - selection->p_true : selection->p_true)->label =
        pool_printf(pool, "%s is true", first);
    if (selection->pair)
        correlation_add_hint(result, pool_printf(pool, "%scorrelation", prefix),
                             selection->correlation, selection->pair->feasible);
    else
        add_hint(result, prefix, "correlation", selection->correlation);
    const SelectionDesign *design = &selection->design;
    result_add_hint(result, "effect", number_text(result->pool, design->effect, 3), (Texts){0});
    result_add_hint(result, "covariate-variance",
                    number_text(result->pool, design->covariate_variance, 3), (Texts){0});
    const LoadedPair *pair = selection->pair;
    if (pair)
        result_add_hint(result, "pair",
                        pool_printf(result->pool, "%s,%s", pair->names[selection->swapped],
                                    pair->names[!selection->swapped]),
                        pair->others);
}
