#include "study/model/model_file.h"

#include "pkcov/study/scenario.h"
#include "study/runner/scenario_format.h"

#include <stdlib.h>
#include <string.h>

static void write_each(Pool *pool, FILE *stream, const Options *options, const Setting *setting)
{
    Texts values = options_values(pool, options, setting);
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

static void write_structure(Pool *pool, FILE *stream, const Model *model)
{
    fprintf(stream, "compartments = %d\nabsorption = %s\nlag = %s\nerror = %s\niiv = %s\n",
            model->compartments, model_absorption(model), model->lagged ? "yes" : "no",
            residual_names[model->residual], model_eta_names(pool, model, 0));
    for (int block = 1; block <= PK_PARAMETERS; block++) {
        const char *names = model_eta_names(pool, model, block);
        if (*names)
            ini_write(stream, "block", names);
    }
    if (model->transits > 0)
        fprintf(stream, "transits = %zu\n", model->transits);
    if (model->saturable)
        ini_write(stream, "elimination", elimination_names[model->saturable]);
    if (!text_same(model_kappa_names(pool, model), "none"))
        ini_write(stream, "iov", model_kappa_names(pool, model));
}

static void write_model(Pool *pool, FILE *stream, const Model *model)
{
    if (!model->declared)
        write_structure(pool, stream, model);
    for (size_t i = 0; i < model->effect_count; i++)
        ini_write(stream, "effect", effect_text(pool, model->effects[i]));
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(model, terms);
    for (const ModelTerm *term = terms; term < terms + count; term++) {
        char number[NUMBER_SIZE];
        number_full(number, model->values[term->slot]);
        if (term->kind != TERM_COEFFICIENT || !model->effects[term->first]->fixed)
            ini_write(stream, model->fixed[term->slot] ? "fix" : "value",
                      pool_printf(pool, "%s=%s", term_name(pool, model, *term), number));
    }
}

const char *model_file_text(Pool *pool, const Analysis *analysis)
{
    char *text = NULL;
    size_t length;
    FILE *stream = must_have(open_memstream(&text, &length));
    fprintf(stream, "# %s\n[pkcov]\nformat = %d\nversion = %s\ncommand = fit\n",
            analysis_verdict(pool, analysis), SCENARIO_FORMAT, PACKAGE_VERSION);
    write_data(pool, stream, analysis);
    fputs("\n[fit]\n", stream);
    for (const Setting *setting = model_settings; setting->name; setting++) {
        if (list_holds("dv-scale,dosing,occasion,lloq,estimation,endpoint", setting->name))
            write_each(pool, stream, analysis->options, setting);
    }
    write_model(pool, stream, &analysis->fit->model);
    Texts facts = analysis_facts(pool, analysis, &analysis->fit->model);
    for (size_t i = 0; i < facts.count; i++) {
        if (facts.items[i][strlen(facts.items[i]) - 1] != '=' || strchr(facts.items[i], ' '))
            ini_write(stream, "fitted", facts.items[i]);
    }
    fclose(stream);
    pool_defer(pool, free, must_have(text));
    return text;
}

void model_file_build(const void *state, Figure *figure)
{
    const char *text = model_file_text(figure->pool, state);
    figure_prose(figure, "The model, as a file");
    figure_add_paragraph(figure, "%.*s", (int)strlen(text) - 1, text);
}
