/* What the reports of a fitted analysis share: their settings, standard errors, names and units. */
#include "study/model/analysis.h"

#include "pkcov/pk/diagnose.h"
#include "pkcov/table/unit.h"

#include <string.h>

static const char *const covariance_names[] = {"sandwich", "hessian", "none", NULL};

const Setting report_settings[] = {
    {"covariance", .type = SETTING_CHOICE, .initial = "sandwich", .choices = covariance_names,
     .help = "Where standard errors come from. The sandwich also holds for distributions that are "
             "not quite normal. A run's MATRIX=R means hessian."},
    {"at", .type = SETTING_REPEATED, .offset = offsetof(ReportSettings, places),
     .argument = "COV=A,B", .unset = "5% and 95%",
     .help = "The values of a covariate to show in the forest plot, such as WT=50,120, in place of "
             "its percentiles."},
    {"nonmem-data", .type = SETTING_TEXT, .offset = offsetof(ReportSettings, nonmem_data),
     .argument = "PATH",
     .help = "The name that {{table control}} gives in $DATA to the file that {{table nonmem}} "
             "writes."},
    {0},
};

static const Stage covariance_stage = {{{report_settings}}, "at,nonmem-data"};

void analysis_add_covariance(Job *job, Analysis *analysis, int choice, const void *input)
{
    if (analysis->run && analysis->run->control->hessian_only &&
        !options_given(job_options(job), report_settings))
        choice = COVARIANCE_HESSIAN;
    if (text_same(covariance_names[choice], "none") || (analysis->evaluate && !analysis->keeps))
        return;
    Memo memo =
        job_recall(job, &covariance_stage,
                   (Basis){{input}, {model_effect_texts(job_pool(job), &analysis->fit->model)}});
    analysis->covariance =
        memo.value ? memo.value
                   : job_remember(job, memo,
                                  fit_covariance(memo.pool, analysis->fit, analysis->design,
                                                 (CovarianceMethod)choice, job_team(job)));
}

static bool add_places(Pool *pool, const char *text, Analysis *analysis, Error *error)
{
    const Column *column = NULL;
    Texts parts = text_split(pool, text, ",");
    for (size_t i = 0; i < parts.count; i++) {
        const char *part = parts.items[i], *equals = strchr(part, '=');
        if (equals && !(column = table_find(analysis->dataset->records,
                                            text_trimmed(pool, part, equals - part), error)))
            return false;
        ForestPlace place = {column};
        part = equals ? text_trimmed(pool, equals + 1, strlen(equals + 1)) : part;
        int level = column ? texts_find(column->levels, part) : -1;
        place.level = level < 0 ? NULL : column->levels.items[level];
        if (!column || (!place.level &&
                        (column->role == ROLE_CATEGORICAL || !number_parse(part, &place.number))))
            return FAIL_USAGE(error,
                              "write a covariate with its levels or numbers, as in WT=50,120");
        PUSH(pool, analysis->places, analysis->place_count) = place;
    }
    return true;
}

bool analysis_plan_report(Pool *pool, const ReportSettings *settings, Analysis *analysis,
                          Error *error)
{
    analysis->nonmem_data = settings->nonmem_data;
    for (size_t i = 0; i < settings->places.count; i++) {
        if (!add_places(pool, settings->places.items[i], analysis, error))
            return FAIL_WITHIN(error, "{{at %s}}: ", settings->places.items[i]);
    }
    return true;
}

bool *analysis_shown_rows(Pool *pool, const Analysis *analysis)
{
    bool *rows = POOL_NEW(pool, bool, analysis->dataset->records->rows);
    for (size_t row = 0; row < analysis->dataset->records->rows; row++)
        rows[row] = !analysis->run || analysis->endpoints.of_row[row] == analysis->endpoint;
    return rows;
}

FitPart analysis_shown(Pool *pool, const Analysis *analysis)
{
    return analysis->endpoints.names.count == 0 ? (FitPart){*analysis->fit, analysis->design}
                                                : fit_part(pool, analysis->fit, analysis->design,
                                                           analysis_shown_rows(pool, analysis));
}

Texts analysis_facts(Pool *pool, const Analysis *analysis, const Model *model)
{
    if (analysis->evaluate && analysis->facts.count > 0)
        return analysis->facts;
    return origin_describe(pool, analysis->dataset, analysis->design, model, analysis->units);
}

const char *analysis_parameter_unit(Pool *pool, const Analysis *analysis, Parameter parameter)
{
    const Declarations *declared = analysis->model->declared;
    for (size_t i = 0; declared && i < declared->theta_count; i++) {
        if (text_same(declared->thetas[i].name, model_parameter_name(analysis->model, parameter)))
            return declared->thetas[i].unit;
    }
    return declared ? NULL : units_of_parameter(pool, analysis->units, parameter);
}

const char *analysis_subject_name(Pool *pool, const Analysis *analysis, const Subject *subject)
{
    char buffer[NUMBER_SIZE];
    const Column *id = analysis->dataset->id;
    return id ? pool_strdup(pool, column_text(id, subject->index, buffer))
              : pool_printf(pool, "%zu", subject->index + 1);
}
