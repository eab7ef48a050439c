#include "study/generation/load.h"

#include "pkcov/base/files.h"
#include "pkcov/generate/published.h"

#include <math.h>

static const Stage published_stage = {{{data_settings}}};
static const Stage source_stage = {{{tuning_settings}},
                                   "donors,strata,correlation,truncate,reference"};
static const Stage correlation_stage = {0}, feasible_stage = {0};
static const Stage method_stage = {{{method_settings, offsetof(PopulationSettings, draw)},
                                    {subjects_settings, offsetof(PopulationSettings, draw)},
                                    {target_settings, offsetof(PopulationSettings, targeting)},
                                    {tuning_settings, offsetof(PopulationSettings, tuning)}}};

bool load_source_options(Job *job, const DataSettings *data, const Dataset *dataset,
                         const Recipe *recipe, SourceOptions *options, Error *error)
{
    for (size_t i = 0; i < dataset->derived.count; i++) {
        const Column *column = table_find(dataset->subjects, dataset->derived.items[i], NULL);
        if (column && column->formula && texts_find(data->refinement.exclude, column->name) < 0)
            texts_add(job_pool(job), &options->shown, column->name);
    }
    return recipe_needs(job_pool(job), recipe, dataset->subjects, options, error);
}

const Source *load_source(Job *job, const char *variant, const void *input, const Table *subjects,
                          const SourceOptions *options, Error *error)
{
    /* A column in use is there anyway, so a new criterion seldom makes the source afresh. */
    Texts extra = {0};
    for (size_t i = 0; i < options->needed.count; i++) {
        const Column *column = table_find(subjects, options->needed.items[i], NULL);
        if (!column || !column->used)
            texts_add(job_pool(job), &extra, options->needed.items[i]);
    }
    Memo memo = job_recall(job, &source_stage,
                           (Basis){{input}, {options->shown, extra, options->steered}, variant});
    return memo.value
               ? memo.value
               : job_remember(job, memo,
                              source_new(memo.pool, subjects, options, job_team(job), error));
}

const Source *load_correlated(Job *job, const char *variant, const Source *source, Texts wishes,
                              Error *error)
{
    if (!source || wishes.count == 0)
        return source;
    Memo memo = job_recall(job, &correlation_stage, (Basis){{source}, {wishes}, variant});
    return memo.value
               ? memo.value
               : job_remember(job, memo, source_correlated(memo.pool, source, wishes, error));
}

Feasible source_feasible(Job *job, const char *variant, const Source *source, size_t first,
                         size_t second)
{
    Texts pair = {0};
    texts_printf(job_pool(job), &pair, "%zu %zu", first, second);
    source = source->as_seen ? source->as_seen : source;
    Memo memo = job_recall(job, &feasible_stage, (Basis){{source}, {pair}, variant});
    if (!memo.value) {
        Feasible feasible = correlation_feasible(source, first, second);
        memo.value = job_remember(job, memo, pool_copy(memo.pool, &feasible, 1, sizeof feasible));
    }
    return *(const Feasible *)memo.value;
}

Hint *correlation_add_hint(Result *result, const char *setting, double value, Feasible feasible)
{
    Pool *pool = result->pool;
    Texts stops = {0};
    for (int twentieths = -19; twentieths <= 19; twentieths++) {
        if (twentieths / 20.0 >= feasible.low && twentieths / 20.0 <= feasible.high)
            texts_add(pool, &stops, number_text(pool, twentieths / 20.0, 2));
    }
    const char *effective =
        isnan(value) ? NULL : number_text(pool, round(100 * value) / 100 + 0.0, 2);
    if (stops.count == 0 && effective)
        texts_add(pool, &stops, effective);
    return result_add_hint(result, setting, effective, stops);
}

static Recipe recipe_of(const PopulationSettings *settings, const Dataset *given)
{
    Recipe recipe = {settings->draw.method, settings->draw.subjects, settings->tuning,
                     settings->targeting.target};
    recipe.target.given = given ? given->subjects : NULL;
    return recipe;
}

/* Without what the method does not read, so that turning those knobs does not fit it again. */
static const Options *options_for_method(Pool *pool, const Options *options)
{
    PopulationSettings settings;
    options_fill(pool, options, method_stage.groups, &settings);
    Options *own = options_copy(pool, options);
    bool cd = settings.draw.method == METHOD_CD;
    if (settings.draw.method != METHOD_MVND)
        options_reset(own, setting_in(tuning_settings, "truncate"));
    if (!cd)
        options_reset(own, setting_in(tuning_settings, "donors"));
    if (!cd || !(settings.targeting.target.ranges.count || settings.targeting.given))
        options_reset(own, subjects_settings);
    return own;
}

const Population *load_population(Job *job, const char *variant, const Source *source,
                                  const Dataset *given, const Options *options, bool raw,
                                  Error *error)
{
    const Reference *reference = NULL;
    bool targeted = given || *options_get(options, setting_in(target_settings, "range"));
    bool lends =
        (targeted && text_same(options_get(options, method_settings), method_names[METHOD_SEQ])) ||
        *options_get(options, setting_in(tuning_settings, "reference"));
    if (lends && !load_reference(job, options, &reference, error))
        return NULL;
    Memo memo = job_recall(job, &method_stage,
                           (Basis){{source, given, reference},
                                   .variant = variant,
                                   options_for_method(job_pool(job), options)});
    if (memo.value)
        return memo.value;
    PopulationSettings settings;
    memo_settings(&memo, &settings);
    Recipe recipe = recipe_of(&settings, given);
    recipe.subjects =
        recipe.subjects ? recipe.subjects : (given ? given->subjects : source->table)->rows;
    recipe.raw = raw;
    recipe.tuning.reference = reference;
    return job_remember(job, memo,
                        population_new(memo.pool, source, &recipe, job_team(job), error));
}

static bool choose_published_columns(Pool *pool, const Table *table, const Refinement *refinement,
                                     Error *error)
{
    if (refinement->where)
        return FAIL(error, "a published table has no rows for {{where}} to keep; use {{require}}");
    Texts named = {0};
    texts_extend(pool, &named, refinement->columns);
    texts_extend(pool, &named, refinement->exclude);
    for (size_t i = 0; i < named.count; i++) {
        if (!table_find(table, named.items[i], error))
            return false;
    }
    for (Column *column = table->columns; column < table->columns + table->width; column++) {
        column->used = (refinement->columns.count == 0 ||
                        texts_find(refinement->columns, column->name) >= 0) &&
                       texts_find(refinement->exclude, column->name) < 0;
    }
    return true;
}

/* A name such as "hypertension.ini" that is no file here may be a bundled table. */
static const Source *load_published(Job *job, const char *name, Texts restated,
                                    const Options *options, Error *error)
{
    Pool *pool = job_pool(job);
    const char *bundled = share_path(pool, pool_printf(pool, "tables/%s", path_name(name)));
    const char *path = !file_exists(name) && file_exists(bundled) ? bundled : name;
    job_set_source(job, path_name(path));
    if (!job_reads(job, path, error))
        return NULL;
    Memo memo =
        job_recall(job, &published_stage,
                   (Basis){.details = {file_stamp(pool, path), restated}, .options = options});
    if (memo.value)
        return memo.value;
    DataSettings data;
    memo_settings(&memo, &data);
    const Source *source = published_source(memo.pool, path, data.read.encoding, restated,
                                            data.refinement.derive, error);
    bool usable = source && choose_published_columns(pool, source->table, &data.refinement, error);
    return job_remember(job, memo, usable ? source : NULL);
}

static const Source *load_any_source(Job *job, const Options *options,
                                     const PopulationSettings *settings, const Recipe *recipe,
                                     Texts needed, Error *error)
{
    const char *published = settings->targeting.published;
    if (!published && text_same(path_extension(settings->data.data), "ini"))
        published = settings->data.data;
    if (published && recipe->tuning.correlations.count > 0) {
        error_set(error, true,
                  "a published table states its own correlations; clear {{correlation}}, and "
                  "change them as in {{restate correlations/WT, SCR=0.6}}");
        return NULL;
    }
    if (published)
        return load_published(job, published, settings->targeting.restated, options, error);
    const Visits *visits;
    const Dataset *dataset = load_visits(job, data_load(job, options, error), &visits, error);
    if (visits)
        job_notes(job, visits->notes);
    SourceOptions wanted = {0};
    texts_extend(job_pool(job), &wanted.needed, needed);
    return dataset && load_source_options(job, &settings->data, dataset, recipe, &wanted, error)
               ? load_correlated(job, NULL,
                                 load_source(job, NULL, dataset, dataset->subjects, &wanted, error),
                                 recipe->tuning.correlations, error)
               : NULL;
}

const Population *population_load(Job *job, const Options *options, Texts needed, size_t *subjects,
                                  Error *error)
{
    PopulationSettings settings = {0};
    options_fill(job_pool(job), options, (const SettingGroup[]){POPULATION_GROUPS(0), {0}},
                 &settings);
    const char *path = settings.targeting.given;
    const Dataset *given = path ? data_load_given(job, path, error) : NULL;
    if (path && !given)
        return NULL;
    Recipe recipe = recipe_of(&settings, given);
    const Source *source = load_any_source(job, options, &settings, &recipe, needed, error);
    if (!source)
        return NULL;
    job_notes(job, source->notes);
    size_t natural = (given ? given->subjects : source->table)->rows;
    *subjects = recipe.subjects ? recipe.subjects : natural;
    if (given && *subjects != natural)
        job_note(job, "The given file has %zu subjects, so %s.", natural,
                 *subjects < natural ? "only the first are used" : "they are used over again");
    const Population *population = load_population(job, NULL, source, given, options, false, error);
    if (!population || !population_has(population, needed, error))
        return NULL;
    job_notes(job, population_notes(population));
    return population;
}

const Population *population_of_columns(Job *job, const Dataset *dataset, MethodKind method,
                                        Texts columns, double correlation, Error *error)
{
    Table unused = *dataset->subjects;
    unused.columns = pool_copy(job_pool(job), unused.columns, unused.width, sizeof(Column));
    for (size_t c = 0; c < unused.width; c++)
        unused.columns[c].used = false;
    const Source *source =
        load_source(job, "columns", dataset, &unused, &(SourceOptions){.shown = columns}, error);
    Texts wishes = {0};
    if (source && !isnan(correlation))
        texts_printf(
            job_pool(job), &wishes, "%s:%s=%.10g",
            column_name_in_list(job_pool(job), table_find(&unused, columns.items[0], NULL)),
            column_name_in_list(job_pool(job), table_find(&unused, columns.items[1], NULL)),
            correlation);
    source = load_correlated(job, "columns", source, wishes, error);
    if (!source)
        return NULL;
    job_notes(job, source->notes);
    Options *options = options_new(job_pool(job));
    options_set(options, method_settings, method_names[method], NULL);
    return load_population(job, "columns", source, NULL, options, true, error);
}

/* Each number's lower and upper part, children for adults, and even shares of each category of two
 * levels. */
void population_add_target_hints(const Source *source, Result *result)
{
    enum {
        MOST_OFFERS = 12
    };
    Pool *pool = result->pool;
    static const char *const young[] = {"12:18", "2:12", "0:2"};
    Texts ranges = {0}, quotas = {0};
    texts_add(pool, &ranges, "");
    texts_add(pool, &quotas, "");
    for (size_t i = 0; i < source->modelled_count; i++) {
        const Column *column = &source->table->columns[source->modelled[i]];
        const char *name = column_name_in_list(pool, column);
        Moments moments = source->moments[source->modelled[i]];
        double middle = round(moments.mean * pow(10, column->decimals)) / pow(10, column->decimals);
        if (column->levels.count == 2 && quotas.count < MOST_OFFERS)
            texts_printf(pool, &quotas, "%s=%s:0.5", name, column->levels.items[0]);
        if (column->levels.count > 0 || ranges.count >= MOST_OFFERS ||
            !(moments.min < middle && middle < moments.max))
            continue;
        texts_printf(pool, &ranges, "%s=%.4g:%.4g", name, moments.min, middle);
        texts_printf(pool, &ranges, "%s=%.4g:%.4g", name, middle, moments.max);
    }
    const Column *age = table_meant(source->table, MEANING_AGE);
    Moments ages = age ? source->moments[age - source->table->columns] : (Moments){0};
    for (size_t i = 0;
         ages.min >= 16 && ages.max < 110 && !source->published && i < COUNT_OF(young); i++)
        texts_printf(pool, &ranges, "%s=%s", column_name_in_list(pool, age), young[i]);
    result_add_hint(result, "range", NULL, ranges);
    result_add_hint(result, "quota", NULL, quotas);
}

void population_add_hints(const Source *source, size_t default_subjects, Result *result)
{
    const Table *subjects = source->origin;
    Texts categories = {0};
    texts_add(result->pool, &categories, "");
    for (const Column *column = subjects->columns; column < subjects->columns + subjects->width;
         column++) {
        if (column->role == ROLE_CATEGORICAL && !column->formula)
            texts_add(result->pool, &categories, column->name);
    }
    result_add_hint(result, "strata", NULL, categories);
    result_add_hint(result, "reference", "auto", text_split(result->pool, "auto|none", "|"));
    data_add_hints(subjects, result);
    result_add_hint(result, "subjects", pool_printf(result->pool, "%zu", default_subjects),
                    (Texts){0});
}
