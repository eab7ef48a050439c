#include "pkcov/study/export.h"
#include "pkcov/study/data.h"

#include "pkcov/base/files.h"
#include "pkcov/render/picture.h"
#include "pkcov/render/writer.h"
#include "pkcov/result/pinned.h"

#include <stdlib.h>
#include <string.h>

enum {
    TEXT_WIDTH = 80
};

typedef struct {
    Pool *pool;
    const Study *study;
    ExportSettings settings;
    Texts printed, plotted;
    const Result *pinned;
    AtomicFile *output, *plot, *saved;
    bool started; /* the printed table has its headings */
} Export;

static const char *first_table(const Study *study)
{
    const Output *output = study->outputs;
    while (!output->is_table)
        output++;
    return output->name;
}

static const char binary_extensions[] =
    "xlsx,xls,xlsm,ods,pdf,png,svg,jpg,jpeg,tif,tiff,eps,gif,docx,doc,pptx,xpt,sas7bdat,sav,rds,"
    "rda,rdata,parquet,zip,gz";

static bool choose_outputs(Export *export, Error *error)
{
    const Study *study = export->study;
    ExportSettings *settings = &export->settings;
    if (settings->output && list_holds(binary_extensions, path_extension(settings->output)))
        return FAIL_USAGE(error,
                          "%s would hold plain text, which its program cannot open. Name a .csv or "
                          ".txt file; {{plot}} writes a figure as .svg, .png or .pdf",
                          settings->output);
    bool has_table = settings->table && !(settings->figure && text_same(settings->table, "none"));
    const char *named = has_table || settings->plot ? settings->table : settings->figure;
    if (settings->format < 0) {
        const char *extension = settings->output ? path_extension(settings->output) : "";
        bool csv =
            text_same(extension, "csv") || (study->csv_by_default && named == settings->table);
        settings->format = csv ? FORMAT_CSV : FORMAT_TEXT;
    }
    if (!named)
        named = settings->format == FORMAT_CSV ? first_table(study) : study->report;
    bool silent = text_same(named, "none");
    export->printed = text_split(export->pool, silent ? NULL : named, ",");
    if (settings->plot)
        export->plotted =
            text_split(export->pool, settings->figure ? settings->figure : study->figure, ",");
    if ((!export->printed.count && !silent) || (settings->plot && !export->plotted.count))
        return FAIL_USAGE(error, "{{table}} and {{figure}} need a name");
    if (settings->format == FORMAT_CSV && export->printed.count > 1)
        return FAIL_USAGE(error, "CSV holds one table; name one with {{table}}");
    return !settings->plot || picture_check_path(settings->plot, error);
}

static bool open_files(Export *export, const Scenario *scenario, Texts *writes, Error *error)
{
    Pool *pool = export->pool;
    const char *paths[] = {export->settings.output, export->settings.plot, export->settings.save};
    AtomicFile **drafts[] = {&export->output, &export->plot, &export->saved};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        for (size_t j = 0; paths[i] && j < writes->count; j++) {
            if (strcmp(path_relative(pool, paths[i], "/"),
                       path_relative(pool, writes->items[j], "/")) == 0)
                return FAIL_USAGE(error, "%s is named for two outputs; give each its own",
                                  paths[i]);
        }
        if (paths[i] && scenario->path && drafts[i] != &export->saved &&
            file_is_same(paths[i], scenario->path))
            return FAIL(error, "%s is the scenario and will not be replaced", paths[i]);
        if (paths[i])
            texts_add(pool, writes, paths[i]);
        if ((paths[i] || drafts[i] == &export->output) &&
            !(*drafts[i] = atomic_file_open(pool, paths[i], error)))
            return false;
    }
    return true;
}

static const char *format_rows(const void *context, Pool *pool, const Grid *rows, bool first)
{
    const ExportSettings *settings = &((const Export *)context)->settings;
    char *text = NULL;
    size_t size;
    FILE *stream = must_have(open_memstream(&text, &size));
    if (settings->format == FORMAT_CSV)
        write_csv(stream, rows, first);
    else
        write_aligned(stream, rows, first, !settings->ascii);
    bool complete = !ferror(stream);
    complete &= fclose(stream) == 0;
    pool_defer(pool, free, must_have(complete ? text : NULL));
    return text;
}

static bool write_rows(void *context, const char *text, Error *error)
{
    Export *export = context;
    FILE *stream = export->output->stream;
    fputs(text, stream);
    export->started = true;
    /* Committing a failed stream reports the failure. */
    return !ferror(stream) || atomic_file_commit(export->output, error);
}

static bool print_figure(Export *export, const Figure *figure, Error *error)
{
    FILE *stream = export->output->stream;
    const Output *output = study_output(export->study, figure->name, NULL);
    bool alone = output->is_table && export->printed.count == 1;
    if (figure->kind == FIGURE_PROSE && alone)
        write_verbatim(stream, figure);
    else if (export->settings.format == FORMAT_TEXT && !(alone && output->extension))
        write_figure(stream, figure, TEXT_WIDTH, !export->settings.ascii);
    else if (figure->kind == FIGURE_TABLE)
        write_csv(stream, figure->grid, true);
    else
        return FAIL_USAGE(error, "'%s' is not a table; use {{format}} text or {{plot}}",
                          figure->name);
    return true;
}

static bool print_result(Export *export, const Result *result, Error *error)
{
    FILE *stream = export->output->stream;
    for (size_t i = 0; i < export->printed.count && !export->started; i++) {
        const Figure *figure = result_figure(result, export->printed.items[i]);
        /* A report leaves out a part that has nothing to say. */
        if (i > 0 && !figure->title)
            continue;
        if (i > 0)
            fputc('\n', stream);
        if (!print_figure(export, figure, error))
            return false;
    }
    const ExportSettings *settings = &export->settings;
    if (result->headline && settings->format == FORMAT_TEXT && !settings->table &&
        !export->started) {
        Figure headline = {.pool = export->pool};
        figure_add_paragraph(&headline, "\n%s", result->headline);
        write_figure(stream, &headline, TEXT_WIDTH, !settings->ascii);
    }
    return true;
}

/* The command that tells one figure from another, without folders or the options of the export. */
static const char *credit(Pool *pool, const Scenario *scenario)
{
    Scenario bare = {scenario->study, options_copy(pool, scenario->options)};
    for (const SettingGroup *group = command_groups(pool, bare.study); group->settings; group++) {
        for (const Setting *setting = group->settings; setting->name; setting++) {
            if (group->settings == export_settings)
                options_reset(bare.options, setting);
            else if (setting->type == SETTING_PATH)
                options_set(bare.options, setting, path_name(options_get(bare.options, setting)),
                            NULL);
        }
    }
    return texts_join(pool, scenario_command(pool, &bare), " ");
}

/* The data, and the settings that differ from their defaults. */
static const char *scenario_line(Pool *pool, const Scenario *scenario, const Result *result)
{
    Scenario own = {scenario->study, options_copy(pool, scenario->options)};
    options_reset(own.options, data_settings);
    options_reset(own.options, study_settings);
    const char *changes = scenario_in_words(pool, &own, result, options_new(pool));
    if (!result->source)
        return *changes ? changes : NULL;
    return pool_printf(pool, "%s%s%s", result->source, *changes ? "; " : "", changes);
}

static bool plot_result(Export *export, const Scenario *scenario, const Result *result,
                        Error *error)
{
    Figure *figures = POOL_NEW(export->pool, Figure, export->plotted.count);
    for (size_t i = 0; i < export->plotted.count; i++) {
        const char *name = export->plotted.items[i];
        figures[i] = figure_against(export->pool, result_figure(result, name),
                                    result_figure(export->pinned, name));
    }
    Picture picture = {figures, export->plotted.count};
    if (!export->settings.bare) {
        picture.scenario = scenario_line(export->pool, scenario, result);
        picture.credit = credit(export->pool, scenario);
    }
    return picture_write(export->plot->stream, export->settings.plot, &picture, error);
}

static bool finish(Export *export, const Scenario *scenario, const Result *result, Error *error)
{
    if (!print_result(export, result, error) ||
        (export->plot && !plot_result(export, scenario, result, error)))
        return false;
    if (export->saved)
        scenario_write(export->saved->stream, export->settings.save, scenario, result->inputs);
    return (!export->plot || atomic_file_commit(export->plot, error)) &&
           (!export->saved || atomic_file_commit(export->saved, error)) &&
           atomic_file_commit(export->output, error);
}

Result *export_run(Runner *runner, const Scenario *scenario, const Result *pinned,
                   Listener listener, Error *error)
{
    Pool *pool = pool_new();
    Export export = {pool, scenario->study, export_settings_of(pool, scenario->options),
                     .pinned = pinned};
    Request request = {scenario->study, scenario->options, .listener = listener};
    Result *result = NULL;
    if (choose_outputs(&export, error) && open_files(&export, scenario, &request.writes, error)) {
        texts_extend(pool, &request.outputs, export.printed);
        texts_extend(pool, &request.outputs, export.plotted);
        if (export.printed.count == 1 && texts_find(export.plotted, export.printed.items[0]) < 0)
            request.sink = (Sink){export.printed.items[0], format_rows, write_rows, &export};
        result = runner_run(runner, &request, error);
    }
    if (result && !finish(&export, scenario, result, error)) {
        result_free(result);
        result = NULL;
    }
    if (result)
        scenario_check_inputs(scenario, result);
    pool_free(pool);
    return result;
}
