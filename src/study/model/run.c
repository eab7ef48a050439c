/* The analysis of a NONMEM run, whose control stream settles the model's structure. */
#include "pkcov/base/files.h"
#include "pkcov/numeric/stats.h"
#include "study/model/model_file.h"

#include <math.h>
#include <string.h>

static const Stage record_stage = {0}, model_stage = {{{model_settings}}};

typedef struct {
    const Records *records;
    Model model;
    Endpoints endpoints;
} RunRecords;

static const RunRecords *recall_records(Job *job, const Analysis *analysis, Error *error)
{
    const NonmemRun *run = analysis->run;
    Memo memo = job_recall(job, &record_stage,
                           (Basis){{analysis->dataset, run}, .variant = analysis->role});
    if (memo.value)
        return memo.value;
    RunRecords *read = POOL_NEW(memo.pool, RunRecords, 1);
    read->model = run->final;
    read->records =
        control_records(memo.pool, run->control, run->data, analysis->dataset, &read->model, error);
    if (!read->records)
        return NULL;
    read->endpoints = endpoints_find(memo.pool, read->records, &read->model);
    return job_remember(job, memo, read);
}

/* By its name, or by a part of that such as the 2 of DVID=2. */
static bool choose_endpoint(Pool *pool, const char *wanted, Analysis *analysis, Error *error)
{
    Texts names = analysis->endpoints.names;
    for (analysis->endpoint = 0; wanted && analysis->endpoint < names.count; analysis->endpoint++) {
        const char *name = names.items[analysis->endpoint];
        if (text_same(name, wanted) || text_same(strchr(name, '=') + 1, wanted))
            return true;
    }
    return !wanted || FAIL_USAGE(error, "{{endpoint %s}}: this run has %s", wanted,
                                 names.count ? texts_join(pool, names, ", ") : "only one");
}

static void find_coded(Pool *pool, Analysis *analysis)
{
    const ProgramFacts *facts = program_facts(analysis->model->program);
    for (size_t i = 0; i < facts->source.item_count; i++) {
        const Item *item = &analysis->model->items[i];
        const Column *column = table_find(analysis->dataset->records, item->name, NULL);
        if (facts->items_read[i] && item->kind == ITEM_COLUMN && !item->selects &&
            analysis->model->declared->habit.dose_item != (int)i &&
            column->meaning != MEANING_OCC && texts_find(analysis->covariates, item->name) >= 0)
            PUSH(pool, analysis->coded, analysis->coded_count) = column;
    }
}

/* A column that says what a sample is of is no covariate, nor is one that only marks comments. */
static void drop_selectors(Pool *pool, Analysis *analysis)
{
    Texts kept = {0};
    for (size_t k = 0; k < analysis->covariates.count; k++) {
        const Table *records = analysis->dataset->records;
        bool selects =
            text_same(analysis->covariates.items[k], "C") &&
            !(stats_moments(table_find(records, "C", NULL)->values, records->rows).sd > 0);
        for (size_t i = 0; i < model_layout(analysis->model).item_count; i++)
            selects |= analysis->model->items[i].selects &&
                       text_same(analysis->model->items[i].name, analysis->covariates.items[k]);
        if (!selects)
            texts_add(pool, &kept, analysis->covariates.items[k]);
    }
    analysis->covariates = kept;
}

static const Built *build(Job *job, const Analysis *analysis, const ModelSettings *settings,
                          const RunRecords *read, Error *error)
{
    Memo memo = job_recall(job, &model_stage, model_basis(job_pool(job), analysis, settings, read));
    if (memo.value)
        return memo.value;
    Built *built = POOL_NEW(memo.pool, Built, 1);
    built->model = read->model;
    if (settings->initial)
        memcpy(built->model.values, analysis->run->control->model.values,
               sizeof built->model.values);
    endpoints_set_habit(memo.pool, read->records, read->endpoints, analysis->endpoint,
                        &built->model);
    return model_amend(memo.pool, settings, analysis->dataset, built, error)
               ? job_remember(job, memo, built)
               : NULL;
}

bool run_open(Job *job, const ModelSettings *settings, Analysis *analysis, Error *error)
{
    Pool *pool = job_pool(job);
    for (const Setting *setting = model_settings; setting->name; setting++) {
        if (list_holds(STRUCTURAL, setting->name) && options_changed(analysis->options, setting))
            return FAIL_USAGE(error, "%s sets its own structure, so drop {{%s}} or edit the file",
                              analysis->dataset->name, setting->name);
    }
    const NonmemRun *run = analysis->run = data_run(job, analysis->role, analysis->options, error);
    const RunRecords *read = run ? recall_records(job, analysis, error) : NULL;
    if (!read)
        return false;
    analysis->records = read->records;
    analysis->endpoints = read->endpoints;
    if (!choose_endpoint(pool, settings->endpoint, analysis, error) ||
        !(analysis->built = build(job, analysis, settings, read, error)))
        return false;
    analysis->model = &analysis->built->model;
    analysis->typed = analysis->built->typed;
    analysis->initial = settings->initial;
    drop_selectors(pool, analysis);
    find_coded(pool, analysis);
    analysis->as_run = run->results.path && !settings->initial && run->own_data &&
                       analysis->dataset->records->rows == run->data->rows &&
                       analysis->dataset->derived.count == 0 &&
                       analysis->model->effect_count == 0 &&
                       !memchr(analysis->typed, true, MODEL_SLOTS) && settings->fixes.count == 0 &&
                       settings->saved_values.count == 0 && settings->estimation < 0;
    analysis->evaluate =
        settings->evaluate || (run->control->sampled && analysis->as_run && !analysis->estimates);
    analysis->keeps =
        settings->keep && analysis->as_run && !analysis->estimates && !analysis->evaluate;
    if (run->results.note)
        job_note(job, "%s", run->results.note);
    return true;
}

const double *run_etas(Pool *pool, const Analysis *analysis)
{
    return analysis->as_run ? control_read_etas(pool, analysis->run->control, analysis->dataset,
                                                analysis->design)
                            : NULL;
}
