#include "study/pk/model_file.h"

#include "pkcov/base/files.h"
#include "pkcov/study/scenario.h"
#include "pkcov/table/expression.h"
#include "study/scenario_format.h"

#include <stdlib.h>
#include <string.h>

static const SettingGroup model_groups[] = {{model_settings, 0}, {0}};

static const Setting *data_setting(const char *name)
{
    return settings_find((const SettingGroup[]){{data_settings, 0}, {0}}, name, NULL);
}

/* A derivation that this data set cannot serve matters only if an effect asks for its column. */
static const Dataset *with_derived(Pool *pool, const Dataset *dataset, const char *definition)
{
    const char *name = text_trimmed(pool, definition, strcspn(definition, "="));
    if (table_find(dataset->records, name, NULL))
        return dataset;
    Table *wider = pool_copy(pool, dataset->records, 1, sizeof *wider);
    Error ignored;
    if (!table_add_derived(pool, wider, definition, &ignored))
        return dataset;
    Dataset *copy = pool_copy(pool, dataset, 1, sizeof *copy);
    copy->records = wider;
    return copy;
}

static Texts values_of(Pool *pool, const Options *options, const Setting *setting)
{
    return text_split(pool, options_given(options, setting) ? options_get(options, setting) : NULL,
                      "\n");
}

bool model_file_merge(Job *job, Analysis *analysis, ModelSettings *settings, Error *error)
{
    Pool *pool = job_pool(job);
    const char *path = settings->file;
    if (!path && analysis->dataset->bundled)
        path = share_path(pool, pool_printf(pool, "models/%s.ini", analysis->dataset->name));
    if (!settings->file && !(path && file_exists(path)))
        return true;
    ScenarioFile file;
    if ((settings->file && !job_reads(job, path, error)) ||
        !scenario_load(pool, path, &file, error))
        return false;
    Options *options = file.whole.options;
    Texts derived = values_of(pool, options, data_setting("derive"));
    for (size_t i = 0; i < derived.count; i++)
        analysis->dataset = with_derived(pool, analysis->dataset, derived.items[i]);

    /* The file's map suits the file's data. Typed values come after its values, and so win. */
    options_reset(options, settings_find(model_groups, "map", NULL));
    Texts values = values_of(pool, options, settings_find(model_groups, "value", NULL));
    for (size_t i = 0; i < settings->values.count; i++)
        texts_add(pool, &values, settings->values.items[i]);
    options_merge(options, analysis->options);
    options_fill(pool, options, model_groups, settings);
    settings->values = values;
    return true;
}

static void write_each(Pool *pool, FILE *stream, const Options *options, const Setting *setting)
{
    Texts values = values_of(pool, options, setting);
    for (size_t i = 0; i < values.count; i++)
        ini_write(stream, setting->name, values.items[i]);
}

static void write_data(Pool *pool, FILE *stream, const Analysis *analysis)
{
    const Dataset *dataset = analysis->dataset;
    char *path = dataset->bundled ? NULL : realpath(dataset->path, NULL);
    fputs("\n[data]\n", stream);
    ini_write(stream, "data", path ? path : options_get(analysis->options, &data_settings[0]));
    free(path);
    for (const Setting *setting = &data_settings[1]; setting->name; setting++)
        write_each(pool, stream, analysis->options, setting);
}

static void write_model(Pool *pool, FILE *stream, const Model *model)
{
    fprintf(stream, "compartments = %d\nabsorption = %s\nlag = %s\nerror = %s\niiv = %s\n",
            model->compartments, model->absorbed ? "first-order" : "none",
            model->lagged ? "yes" : "no", residual_names[model->residual],
            model_eta_names(pool, model, 0));
    for (int block = 1; block <= PK_PARAMETERS; block++) {
        const char *names = model_eta_names(pool, model, block);
        if (*names)
            ini_write(stream, "block", names);
    }
    for (size_t i = 0; i < model->effect_count; i++)
        ini_write(stream, "effect", effect_text(pool, model->effects[i]));
    Term terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    for (const Term *term = terms; term < terms + count; term++) {
        char number[NUMBER_SIZE];
        number_full(number, model->values[term->slot]);
        if (term->kind != TERM_COEFFICIENT || !model->effects[term->first]->fixed)
            ini_write(stream, model->fixed[term->slot] ? "fix" : "value",
                      pool_printf(pool, "%s=%s", term_name(pool, model, *term), number));
    }
}

void model_file_build(const void *state, Figure *figure)
{
    const Analysis *analysis = state;
    char *text = NULL;
    size_t length;
    FILE *stream = must_have(open_memstream(&text, &length));
    fprintf(stream, "# %s\n[pkcov]\nformat = %d\nversion = %s\ncommand = fit\n",
            analysis_verdict(figure->pool, analysis), SCENARIO_FORMAT, PACKAGE_VERSION);
    write_data(figure->pool, stream, analysis);
    fputs("\n[fit]\n", stream);
    write_each(figure->pool, stream, analysis->options, settings_find(model_groups, "map", NULL));
    write_model(figure->pool, stream, &analysis->fit->model);
    fclose(stream);
    figure_prose(figure, "The model, as a file");
    figure_add_paragraph(figure, "%.*s", (int)length - 1, (const char *)must_have(text));
    free(text);
}
