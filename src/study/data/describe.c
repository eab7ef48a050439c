#include "pkcov/pk/records.h"
#include "pkcov/study/studies.h"
#include "study/data/description.h"

#define FIELD(name) offsetof(DescribeSettings, name)

enum {
    MOST_STRATA = 12
};

enum {
    NEEDS_COLUMN = 1,
    NEEDS_CURSOR = 2, /* which stands on a column of the summary */
    NEEDS_STRATA = 4,
    NEEDS_CORRELATIONS = 8,
    NEEDS_ORDER = 16,
};

static const Setting describe_settings[] = {
    {"column", .type = SETTING_TEXT, .offset = FIELD(column), .unset = "the first",
     .argument = "COL", .help = "The column that the histogram shows."},
    {"by", "colour by", SETTING_TEXT, FIELD(by), .unset = "auto", .argument = "COL",
     .help = "A category that colours the histograms and scatter plots, or none. By default the "
             "stratum POP, or else SEX."},
    {"log-scale", "log scale", SETTING_FLAG, FIELD(log_scale), .initial = "yes",
     .help = "Correlates and plots the logarithms of positive covariates, as the generation paper "
             "does and as MVND models them."},
    {"sort", .type = SETTING_TEXT, .offset = FIELD(sort), .unset = "file order", .argument = "COL",
     .help = "The column that orders the table of rows. Missing values come last."},
    {"descending", .type = SETTING_FLAG, .offset = FIELD(descending),
     .help = "Sorts the rows from the highest value down."},
    {"find", .type = SETTING_TEXT, .offset = FIELD(find), .argument = "TEXT",
     .help = "Lists only the rows that show this text. Unlike the filter, it changes no result."},
    {"baselines", .type = SETTING_FLAG, .offset = FIELD(baselines),
     .help = "Lists the one row per subject that the analyses use, rather than every record."},
    {0},
};

static bool is_stratum(const Column *column)
{
    return column->role == ROLE_CATEGORICAL && column->levels.count <= MOST_STRATA;
}

static bool choose_strata(Description *description, Error *error)
{
    const char *name = description->settings->by;
    const Column *by = table_find(description->dataset->subjects, name ? name : "POP", error);
    if (!by && !name)
        by = table_find(description->dataset->subjects, "SEX", NULL);
    description->by = by && is_stratum(by) ? by : NULL;
    if (description->by || !name || text_same(name, "none"))
        return true;
    if (by)
        error_set(error, false, "%s is not a category of up to %d levels", by->name, MOST_STRATA);
    return FAIL_WITHIN(error, "{{by}}: ");
}

static void choose_plotted(Description *description)
{
    const Table *subjects = description->dataset->subjects;
    Plotted *plotted = &description->plotted;
    for (size_t i = 0; i < subjects->width; i++) {
        const Column *column = &subjects->columns[i];
        Moments moments = description->summaries[i].moments;
        if (!description->shown && column->used)
            description->shown = column;
        if (!column->used || column->role != ROLE_CONTINUOUS || !(moments.sd > 0))
            continue;
        if (plotted->count == MOST_PLOTTED) {
            plotted->left_off++;
            continue;
        }
        plotted->logged[plotted->count] = description->settings->log_scale && moments.min > 0;
        plotted->columns[plotted->count++] = column;
    }
    if (!description->shown)
        description->shown = subjects->columns;
}

/* Moving the cursor reruns the study, which must not go through the data again. */
static const Stage summary_stage = {0};
static const Stage correlation_stage = {{{describe_settings}},
                                        "column,by,sort,descending,find,baselines"};
static const Stage order_stage = {{{describe_settings}}, "column,by,log-scale"};

static const void *recall(Job *job, const Stage *stage, const Description *description,
                          void *(*make)(Pool *, Team *, const Description *))
{
    Memo memo = job_recall(job, stage, (Basis){{description->dataset}});
    return memo.value ? memo.value
                      : job_remember(job, memo, make(memo.pool, job_team(job), description));
}

static bool run(Job *job, const void *given, const void **state, Error *error)
{
    const DescribeSettings *settings = given;
    Pool *pool = job_pool(job);
    Description *description = POOL_NEW(pool, Description, 1);
    *state = description;
    description->settings = settings;
    description->dataset = data_inspect(job, NULL, job_options(job), error);
    if (!description->dataset)
        return false;
    const Table *subjects = description->dataset->subjects;
    description->summaries = recall(job, &summary_stage, description, summarise_columns);
    if (!description->summaries)
        return false;

    /* In the workbench the cursor's column may just have gone, with its file or its formula. */
    if (settings->column) {
        description->shown = table_find(subjects, settings->column, error);
        if (!description->shown && !job_needs(job, NEEDS_CURSOR) && job_needs(job, NEEDS_COLUMN))
            return FAIL_WITHIN(error, "{{column}}: ");
    }
    choose_plotted(description);
    if (job_needs(job, NEEDS_STRATA) && !choose_strata(description, error))
        return false;
    if (job_needs(job, NEEDS_CORRELATIONS))
        description->correlations =
            recall(job, &correlation_stage, description, correlate_covariates);
    if (job_needs(job, NEEDS_ORDER)) {
        if (settings->sort && !table_find(subjects, settings->sort, error))
            return FAIL_WITHIN(error, "{{sort}}: ");
        description->order = recall(job, &order_stage, description, order_rows);
    }
    return true;
}

static const char *headline(Pool *pool, const Description *description)
{
    const Dataset *dataset = description->dataset;
    const Table *subjects = dataset->subjects;
    size_t used = 0;
    size_t missing = 0;
    for (size_t i = 0; i < subjects->width; i++) {
        used += subjects->columns[i].used;
        missing +=
            subjects->columns[i].used ? subjects->rows - description->summaries[i].present : 0;
    }
    Texts parts = {0};
    texts_printf(pool, &parts, "%zu %ssubject%s", subjects->rows,
                 dataset->synthetic ? "synthetic " : "", subjects->rows == 1 ? "" : "s");
    if (dataset->records->rows > subjects->rows)
        texts_printf(pool, &parts, "%zu records", dataset->records->rows);
    texts_printf(pool, &parts, "%zu covariate%s", used, used == 1 ? "" : "s");
    if (missing)
        texts_printf(pool, &parts, "%zu missing value%s", missing, missing == 1 ? "" : "s");
    else
        texts_add(pool, &parts, "no missing values");
    if (description->settings->data.refinement.where)
        texts_printf(pool, &parts, "where %s", description->settings->data.refinement.where);
    return texts_join(pool, parts, ", ");
}

static void summarise(const void *state, Result *result)
{
    const Description *description = state;
    const Dataset *dataset = description->dataset;
    Pool *pool = result->pool;
    result->headline = headline(pool, description);
    result->has_records = records_present(dataset->records);
    data_add_hints(dataset->subjects, result);

    Texts all = {0};
    Texts strata = {0};
    texts_add(pool, &all, "");
    texts_add(pool, &strata, "");
    texts_add(pool, &strata, "none");
    for (size_t i = 0; i < dataset->subjects->width; i++) {
        const Column *column = &dataset->subjects->columns[i];
        texts_add(pool, &all, column->name);
        if (is_stratum(column))
            texts_add(pool, &strata, column->name);
    }
    result_add_hint(result, "column", description->shown->name, all);
    result_add_hint(result, "sort", NULL, all);
    result_add_hint(result, "by", description->by ? description->by->name : "none", strata);
    result_add_hint(result, "id", dataset->id ? dataset->id->name : "none", all);
    for (size_t i = 0; i < dataset->decision_count; i++) {
        Decision decision = dataset->decisions[i];
        if (decision.choices.count)
            result_add_hint(result, decision.setting, decision.value, decision.choices);
    }
}

static const Output outputs[] = {
    {"columns", true, describe_columns,
     "each column's role and summary, over one baseline per subject"},
    {"summary", false, describe_summary, "the same for people, with shares and shapes",
     NEEDS_CURSOR},
    {"levels", true, describe_levels, "the subjects in each level of each category"},
    {"rows", true, describe_rows, "the records as they were read, with derived columns",
     NEEDS_ORDER},
    {"reading", true, describe_reading,
     "how the file was read, and the option that corrects each decision"},
    {"notes", false, describe_notes, "where the data come from, and what to know about them"},
    {"histogram", false, describe_histogram, "the distribution of {{column}}", NEEDS_COLUMN},
    {"histograms", false, describe_histograms,
     "every continuous covariate, coloured {{by}} a stratum", NEEDS_STRATA},
    {"correlation", false, describe_correlation,
     "Pearson's correlation of the continuous covariates", NEEDS_CORRELATIONS},
    {"correlations", true, describe_correlations, "the same as a table", NEEDS_CORRELATIONS},
    {"scatter", false, describe_scatter, "each pair of continuous covariates, with a loess line",
     NEEDS_STRATA | NEEDS_CORRELATIONS},
    {"functions", true, describe_functions, "the functions of {{derive}} and {{where}}"},
    {0},
};

const Study describe_study = {
    .name = "describe",
    .summary = "what was read, one line per column",
    .groups = (const SettingGroup[]){{data_settings, FIELD(data)}, {describe_settings, 0}, {0}},
    .settings_size = sizeof(DescribeSettings),
    .needs_data = true,
    .outputs = outputs,
    .report = "summary",
    .figure = "histograms",
    .run = run,
    .summarise = summarise,
};
