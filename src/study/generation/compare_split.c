#include "pkcov/expr/expression.h"
#include "study/generation/compare.h"

const Setting split_settings[] = {
    {"scenario", "predict", .type = SETTING_CHOICE, .offset = offsetof(SplitSettings, scenario),
     .initial = "A", .choices = (const char *const[]){"A", "B", "C", NULL},
     .words = "the same|older|older, from patients",
     .help = "The paper's scenarios. A: learn from everyone and score on them. B: learn from AGE "
             "under 55 and "
             "predict the older. C: as B, without the healthy subjects."},
    {"train", .type = SETTING_TEXT, .offset = offsetof(SplitSettings, train),
     .unset = "by scenario", .argument = "EXPR",
     .help = "The subjects that the methods learn from, as in WT < 90."},
    {"test", .type = SETTING_TEXT, .offset = offsetof(SplitSettings, test), .unset = "the others",
     .argument = "EXPR", .help = "The subjects that the methods are scored against."},
    {"extrapolate", .type = SETTING_TEXT, .offset = offsetof(SplitSettings, extrapolate),
     .argument = "COL",
     .help =
         "A number to draw over the test subjects' range. The other covariates must then follow "
         "it to where the methods have seen nobody."},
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

static const Source *load_part(Job *job, const char *part, const Dataset *dataset, const char *text,
                               const char *opposite, const SourceOptions *options, Error *error)
{
    static const Stage stage = {{{split_settings}}};
    Memo rows = job_recall(job, &stage, (Basis){{dataset}, .variant = part});
    if (!rows.value)
        rows.value =
            job_remember(job, rows, take_part(rows.pool, dataset->subjects, text, opposite, error));
    const Source *source =
        rows.value ? load_source(job, part, rows.value, rows.value, options, error) : NULL;
    if (!source)
        error_prefix(error, "%s: ", part);
    return source;
}

static bool target_test_range(Pool *pool, const char *name, Split *split, Error *error)
{
    const Column *column = table_find(split->real, name, error);
    if (column->levels.count || column->formula)
        return FAIL(error, "extrapolate: %s is %s; name a number of the source", column->name,
                    column->formula ? "derived" : "a category");
    split->extrapolated = (int)(column - split->real->columns);
    Moments test = stats_moments(column->values, split->real->rows);
    return options_set(split->fitting, setting_in(target_settings, "range"),
                       pool_printf(pool, "%s=%.15g:%.15g", column->name, test.min, test.max),
                       error);
}

static bool divide(Job *job, const Dataset *dataset, SplitSettings settings, Texts wishes,
                   Split *split, Error *error)
{
    const Source *train =
        load_part(job, "train", dataset, settings.train, settings.test, &split->options, error);
    const Source *test = train ? load_part(job, "test", dataset, settings.test, settings.train,
                                           &split->options, error)
                               : NULL;
    if (!(split->test = load_correlated(job, "test", test, wishes, error)) ||
        !(split->train = load_correlated(job, "train", train, wishes, error)))
        return false;
    split->real = split->test->real;
    split->judge = split->test;
    return !settings.extrapolate ||
           target_test_range(job_pool(job), settings.extrapolate, split, error);
}

static bool load(Job *job, const Dataset *dataset, SplitSettings settings, Texts wishes,
                 Split *split, Error *error)
{
    const Table *subjects = dataset->subjects;
    if (settings.extrapolate && !split->divided)
        return FAIL_USAGE(error,
                          "extrapolate needs subjects to learn from; set train, as in 'AGE < 55'");
    if (settings.extrapolate && !table_find(subjects, settings.extrapolate, error))
        return FAIL_WITHIN(error, "extrapolate: ");
    if (settings.extrapolate)
        texts_add(job_pool(job), &split->options.steered, settings.extrapolate);
    const Source *whole = load_source(job, "whole", dataset, subjects, &split->options, error);
    split->train = split->whole =
        split->divided ? whole : load_correlated(job, "whole", whole, wishes, error);
    if (!split->whole)
        return false;
    split->real = split->whole->real;
    split->judge = split->whole;
    if (split->divided && !divide(job, dataset, settings, wishes, split, error))
        return false;
    job_notes(job, split->train->notes);
    return true;
}

bool split_load(Job *job, const DataSettings *data, SplitSettings settings, Recipe recipe,
                Split *split, Error *error)
{
    bool preset = settings.scenario > 0 && !settings.train;
    settings = with_scenario(settings);
    *split = (Split){.divided = settings.train || settings.test, .extrapolated = -1};
    split->train_text = settings.train ? settings.train : settings.test ? "the others" : "everyone";
    split->fitting = options_within(job_pool(job), job_options(job),
                                    (const SettingGroup[]){{tuning_settings}, {0}});
    const Visits *visits;
    const Dataset *dataset =
        load_visits(job, data_load(job, job_options(job), error), &visits, error);
    if (visits)
        job_notes(job, visits->notes);
    else if (dataset && *options_get(job_options(job), times_settings))
        job_note(job, "No covariate changes within the source's subjects, so there are no "
                      "{{times}} to score.");
    if (!dataset || !load_source_options(job, data, dataset, &recipe, &split->options, error))
        return false;
    if (load(job, dataset, settings, recipe.tuning.correlations, split, error))
        return true;
    if (preset)
        error_prefix(error,
                     "scenario %c does not suit these data; choose {{scenario A}}, or set "
                     "{{train}} and {{extrapolate}} "
                     "yourself: ",
                     'A' + settings.scenario);
    return false;
}
