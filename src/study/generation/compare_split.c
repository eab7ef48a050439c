#include "pkcov/expr/expression.h"
#include "study/generation/compare.h"

const Setting split_settings[] = {
    {
        .name = "scenario",
        .type = SETTING_CHOICE,
        .offset = offsetof(SplitSettings, scenario),
        .initial = "A",
        .choices = (const char *const[]){"A", "B", "C", NULL},
        .help =
            "The paper's. A: learn from everyone and score on them. B: learn from AGE under 55 and "
            "predict the older. C: as B, without the healthy subjects.",
    },
    {
        .name = "train",
        .type = SETTING_TEXT,
        .offset = offsetof(SplitSettings, train),
        .unset = "by scenario",
        .argument = "EXPR",
        .help = "The subjects that the methods learn from, as in WT < 90.",
    },
    {
        .name = "test",
        .type = SETTING_TEXT,
        .offset = offsetof(SplitSettings, test),
        .unset = "the others",
        .argument = "EXPR",
        .help = "The subjects that the methods are scored against.",
    },
    {
        .name = "extrapolate",
        .type = SETTING_TEXT,
        .offset = offsetof(SplitSettings, extrapolate),
        .argument = "COL",
        .help =
            "A number to draw over the test subjects' range. The other covariates must then follow "
            "it to where the methods have seen nobody.",
    },
    {0},
};

static const SplitSettings scenarios[] = {
    {0},
    {.train = "AGE < 55", .test = "AGE >= 55", .extrapolate = "AGE"},
    {.train = "AGE < 55 & POP == \"patient\"", .test = "AGE >= 55", .extrapolate = "AGE"},
};

/* The user's own expressions take the place of a scenario's. */
static SplitSettings with_scenario(SplitSettings own)
{
    SplitSettings preset = scenarios[own.scenario];
    own.extrapolate = own.extrapolate ? own.extrapolate : preset.extrapolate;
    if (!own.train) {
        own.train = preset.train;
        own.test = own.test ? own.test : preset.test;
    }
    return own;
}

/* The subjects for whom `text` is true or, without it, for whom `opposite` is false. */
static const Table *take_part(Pool *pool, const Table *subjects, const char *text,
                              const char *opposite, Error *error)
{
    const Expression *condition = condition_parse(pool, text ? text : opposite, subjects, error);
    if (!condition)
        return NULL;
    double *holds = POOL_NEW(pool, double, subjects->rows);
    expression_evaluate(condition, subjects, holds);
    size_t *rows = POOL_NEW(pool, size_t, subjects->rows), count = 0;
    for (size_t i = 0; i < subjects->rows; i++) {
        if (holds[i] == (text != NULL))
            rows[count++] = i;
    }
    if (count >= 2)
        return table_take(pool, subjects, rows, count);
    error_set(error, false, "%s'%s' leaves %zu subject%s, and at least 2 are needed",
              text ? "" : "the opposite of ", text ? text : opposite, count, count == 1 ? "" : "s");
    return NULL;
}

static const Kept *load_part(Job *job, const char *slot, const Kept *data, const char *text,
                             const char *opposite, const SourceOptions *options, Error *error)
{
    Pool *pool = job_pool(job);
    const char *key =
        pool_printf(pool, "%s\n%s%s", data->key, text ? "" : "not ", text ? text : opposite);
    const char *rows_slot = pool_printf(pool, "%s rows", slot);
    const Kept *rows = job_recall(job, rows_slot, key);
    if (!rows) {
        Kept *made = kept_new(key, data);
        const Dataset *dataset = data->value;
        rows = kept_finish(job, rows_slot, made,
                           take_part(made->pool, dataset->subjects, text, opposite, error));
    }
    const Kept *source = rows ? load_source(job, slot, rows, rows->value, options, error) : NULL;
    if (!source)
        error_prefix(error, "%s: ", slot);
    return source;
}

static bool target_test_range(Pool *pool, const char *name, Split *split, Recipe *recipe,
                              Error *error)
{
    const Column *column = table_find(split->real, name, error);
    if (column->levels.count || column->formula)
        return FAIL(error, "extrapolate: %s is %s; name a number of the source", column->name,
                    column->formula ? "derived" : "a category");
    split->extrapolated = (int)(column - split->real->columns);
    Moments test = stats_moments(column->values, split->real->rows);
    texts_printf(pool, &recipe->target.ranges, "%s=%.15g:%.15g", column->name, test.min, test.max);
    return true;
}

static bool divide(Job *job, const Kept *data, SplitSettings settings, Recipe *recipe, Split *split,
                   Error *error)
{
    split->learnt =
        load_part(job, "train", data, settings.train, settings.test, &split->options, error);
    const Kept *test = split->learnt ? load_part(job, "test", data, settings.test, settings.train,
                                                 &split->options, error)
                                     : NULL;
    if (!test)
        return false;
    split->real = ((const Source *)test->value)->real;
    return !settings.extrapolate ||
           target_test_range(job_pool(job), settings.extrapolate, split, recipe, error);
}

static bool load(Job *job, const Kept *data, SplitSettings settings, Recipe *recipe, Split *split,
                 Error *error)
{
    const Table *subjects = ((const Dataset *)data->value)->subjects;
    if (settings.extrapolate && !split->divided)
        return FAIL_USAGE(error,
                          "extrapolate needs subjects to learn from; set train, as in 'AGE < 55'");
    if (settings.extrapolate && !table_find(subjects, settings.extrapolate, error))
        return FAIL_WITHIN(error, "extrapolate: ");
    if (settings.extrapolate)
        texts_add(job_pool(job), &split->options.steered, settings.extrapolate);
    split->learnt = load_source(job, "whole", data, subjects, &split->options, error);
    if (!split->learnt)
        return false;
    split->whole = split->learnt->value;
    split->real = split->whole->real;
    if (split->divided && !divide(job, data, settings, recipe, split, error))
        return false;
    split->train = split->learnt->value;
    load_report_notes(job, split->train->notes);
    return true;
}

bool split_load(Job *job, const DataSettings *data, SplitSettings settings, Recipe *recipe,
                Split *split, Error *error)
{
    bool preset = settings.scenario > 0 && !settings.train;
    settings = with_scenario(settings);
    *split = (Split){.divided = settings.train || settings.test, .extrapolated = -1};
    split->train_text = settings.train ? settings.train : settings.test ? "the others" : "everyone";
    const Kept *loaded = load_dataset(job, data, error);
    if (!loaded || !load_source_options(job, data, loaded->value, recipe, &split->options, error))
        return false;
    if (load(job, loaded, settings, recipe, split, error))
        return true;
    if (preset)
        error_prefix(error,
                     "scenario %c does not suit these data; choose A, or set train and extrapolate "
                     "yourself: ",
                     'A' + settings.scenario);
    return false;
}
