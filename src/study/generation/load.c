#include "study/generation/load.h"

#include "pkcov/base/files.h"
#include "pkcov/generate/published.h"

Kept *kept_new(const char *key, const Kept *parent)
{
    Pool *pool = pool_new();
    if (parent)
        pool_keep(pool, parent->pool);
    return pool_copy(pool, &(Kept){pool, pool_strdup(pool, key)}, 1, sizeof(Kept));
}

const Kept *kept_finish(Job *job, const char *slot, Kept *kept, const void *value)
{
    bool usable = value && !team_cancelled(job_team(job));
    kept->value = value;
    if (usable)
        job_remember(job, slot, kept->key, kept, kept->pool);
    pool_free(kept->pool);
    return usable ? kept : NULL;
}

static const Kept *hold_dataset(Job *job, const Dataset *dataset, const char *key)
{
    return dataset ? pool_copy(job_pool(job), &(Kept){dataset->pool, key, dataset}, 1, sizeof(Kept))
                   : NULL;
}

const Kept *load_dataset(Job *job, const DataSettings *data, Error *error)
{
    return hold_dataset(job, data_load(job, data, error), data_key(job, data));
}

void load_report_notes(Job *job, Texts notes)
{
    for (size_t i = 0; i < notes.count; i++)
        job_note(job, "%s", notes.items[i]);
}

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

/* Only what changes the source counts, so that a new criterion seldom makes it afresh. */
static const char *source_key(Pool *pool, const Kept *parent, const Table *subjects,
                              const SourceOptions *options)
{
    Texts needed = {0};
    for (size_t i = 0; i < options->needed.count; i++) {
        const Column *column = table_find(subjects, options->needed.items[i], NULL);
        if (!column || !column->used)
            texts_add(pool, &needed, options->needed.items[i]);
    }
    return pool_printf(pool, "%s\n%s\n%s\n%s\n%d", parent->key,
                       texts_join(pool, options->shown, ","), texts_join(pool, needed, ","),
                       texts_join(pool, options->steered, ","), options->drop_incomplete);
}

const Kept *load_source(Job *job, const char *slot, const Kept *parent, const Table *subjects,
                        const SourceOptions *options, Error *error)
{
    const char *key = source_key(job_pool(job), parent, subjects, options);
    const Kept *source = job_recall(job, slot, key);
    if (!source) {
        Kept *made = kept_new(key, parent);
        source = kept_finish(job, slot, made,
                             source_new(made->pool, subjects, options, job_team(job), error));
    }

    return source;
}

static Texts own_texts(Pool *pool, Texts texts, Texts *key)
{
    Texts copy = {0};
    for (size_t i = 0; i < texts.count; i++)
        texts_add(pool, &copy, pool_strdup(pool, texts.items[i]));
    texts_add(pool, key, texts_join(pool, texts, "\r"));
    return copy;
}

/* Copies the recipe's texts, and leaves out of it and of its key what the method ignores. */
static const char *own_recipe(Pool *pool, Recipe *recipe)
{
    Tuning *tuning = &recipe->tuning;
    Target *target = &recipe->target;
    Texts key = {0};
    tuning->correlations =
        own_texts(pool, recipe->method == METHOD_MVND ? tuning->correlations : (Texts){0}, &key);
    tuning->strata = tuning->strata ? pool_strdup(pool, tuning->strata) : NULL;
    target->ranges = own_texts(pool, target->ranges, &key);
    target->requirements = own_texts(pool, target->requirements, &key);
    target->quotas = own_texts(pool, target->quotas, &key);
    bool cd = recipe->method == METHOD_CD;
    texts_printf(pool, &key, "%d %d %d %zu %zu %s", recipe->method, recipe->raw,
                 tuning->truncate && recipe->method == METHOD_MVND, cd ? tuning->donors : 0,
                 cd && (target->ranges.count || target->given) ? recipe->subjects : 0,
                 tuning->strata ? tuning->strata : "");
    return texts_join(pool, key, "\n");
}

const Kept *load_population(Job *job, const char *slot, const Kept *source, const Recipe *recipe,
                            const Kept *given, Error *error)
{
    Recipe own = *recipe;
    const char *key = pool_printf(job_pool(job), "%s\n%s\n%s", source->key, given ? given->key : "",
                                  own_recipe(job_pool(job), &own));
    const Kept *population = job_recall(job, slot, key);
    if (population)
        return population;
    Kept *made = kept_new(key, source);
    if (given)
        pool_keep(made->pool, given->pool);
    own_recipe(made->pool, &own);
    return kept_finish(job, slot, made,
                       population_new(made->pool, source->value, &own, job_team(job), error));
}

static bool choose_published_columns(const Table *table, const Refinement *refinement, Error *error)
{
    if (refinement->where)
        return FAIL(error, "a published table has no rows for --where to keep; use --require");
    for (size_t i = 0; i < refinement->columns.count + refinement->exclude.count; i++) {
        size_t named = refinement->columns.count;
        if (!table_find(table,
                        i < named ? refinement->columns.items[i]
                                  : refinement->exclude.items[i - named],
                        error))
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
static const Kept *load_published(Job *job, const char *name, const DataSettings *data,
                                  Error *error)
{
    const Refinement *refinement = &data->refinement;
    Pool *pool = job_pool(job);
    const char *bundled = share_path(pool, pool_printf(pool, "tables/%s", path_name(name)));
    const char *path = !file_exists(name) && file_exists(bundled) ? bundled : name;
    job_set_source(job, path_name(path));
    if (!job_reads(job, path, error))
        return NULL;
    const char *key =
        pool_printf(pool, "%s\n%s", data_path_key(job, path), job_key(job, data_settings));
    const Kept *source = job_recall(job, "published", key);
    if (source)
        return source;
    Kept *made = kept_new(key, NULL);
    Texts unused = {0};
    const Source *read =
        published_source(made->pool, path, data->read.encoding,
                         own_texts(made->pool, refinement->derive, &unused), error);
    bool usable = read && choose_published_columns(read->table, refinement, error);
    return kept_finish(job, "published", made, usable ? read : NULL);
}

static const Kept *load_any_source(Job *job, const PopulationSettings *settings,
                                   const Recipe *recipe, Texts needed, Error *error)
{
    const char *published = settings->targeting.published;
    if (!published && text_same(path_extension(settings->data.data), "ini"))
        published = settings->data.data;
    if (recipe->tuning.correlations.count > 0 && (published || recipe->method != METHOD_MVND)) {
        error_set(error, true,
                  published ? "state a published table's correlations in its file"
                            : "only MVND has a correlation to set; choose the method mvnd");
        return NULL;
    }
    if (published)
        return load_published(job, published, &settings->data, error);
    const Kept *data = load_dataset(job, &settings->data, error);
    if (!data)
        return NULL;
    const Dataset *dataset = data->value;
    SourceOptions options = {0};
    for (size_t i = 0; i < needed.count; i++)
        texts_add(job_pool(job), &options.needed, needed.items[i]);
    if (!load_source_options(job, &settings->data, dataset, recipe, &options, error))
        return NULL;
    return load_source(job, "source", data, dataset->subjects, &options, error);
}

const Population *population_load(Job *job, const PopulationSettings *settings, Texts needed,
                                  size_t *subjects, Error *error)
{
    Recipe recipe = {settings->draw.method, settings->draw.subjects, settings->tuning,
                     settings->targeting.target};
    const char *path = settings->targeting.given;
    const Kept *given = path ? hold_dataset(job, data_load_path(job, "given", path, error),
                                            data_path_key(job, path))
                             : NULL;
    if (path && !given)
        return NULL;
    recipe.target.given = given ? ((const Dataset *)given->value)->subjects : NULL;
    const Kept *source = load_any_source(job, settings, &recipe, needed, error);
    if (!source)
        return NULL;
    load_report_notes(job, ((const Source *)source->value)->notes);
    size_t natural = (given ? recipe.target.given : ((const Source *)source->value)->table)->rows;
    *subjects = recipe.subjects = recipe.subjects ? recipe.subjects : natural;
    if (given && recipe.subjects != natural)
        job_note(job, "The given file has %zu subjects, so %s.", natural,
                 recipe.subjects < natural ? "only the first are used"
                                           : "they are used over again");
    const Kept *population = load_population(job, "population", source, &recipe, given, error);
    if (population)
        load_report_notes(job, population_notes(population->value));
    return population ? population->value : NULL;
}

const Population *population_of_columns(Job *job, const DataSettings *data, MethodKind method,
                                        Texts columns, Error *error)
{
    const Kept *loaded = hold_dataset(job, data_inspect(job, data, error), data_key(job, data));
    if (!loaded)
        return NULL;
    const char *key =
        pool_printf(job_pool(job), "%s\n%s", loaded->key, texts_join(job_pool(job), columns, ","));
    Table unused = *((const Dataset *)loaded->value)->subjects;
    unused.columns = pool_copy(job_pool(job), unused.columns, unused.width, sizeof(Column));
    for (size_t c = 0; c < unused.width; c++)
        unused.columns[c].used = false;
    const Kept *source = load_source(job, "columns", &(Kept){loaded->pool, key}, &unused,
                                     &(SourceOptions){.shown = columns}, error);
    if (source)
        load_report_notes(job, ((const Source *)source->value)->notes);
    Recipe recipe = {method, .tuning.donors = 5, .raw = true};
    const Kept *population =
        source ? load_population(job, "columns drawn", source, &recipe, NULL, error) : NULL;
    return population ? population->value : NULL;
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
    result_add_hint(result, "subjects", pool_printf(result->pool, "%zu", default_subjects),
                    (Texts){0});
}
