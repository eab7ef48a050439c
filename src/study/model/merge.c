/* A saved model is one whole thing. Options add to it, and take nothing away unasked. */
#include "study/model/model_file.h"

#include "pkcov/base/files.h"
#include "pkcov/expr/expression.h"
#include "pkcov/study/scenario.h"
#include "pkcov/table/unit.h"

#include <string.h>

static const SettingGroup model_groups[] = {{model_settings, 0}, {0}};

static const char *name_of(Pool *pool, const char *pair)
{
    return text_trimmed(pool, pair, strcspn(pair, "="));
}

static bool any_named(Pool *pool, Texts pairs, const char *name)
{
    for (size_t i = 0; i < pairs.count; i++) {
        if (text_same(name_of(pool, pairs.items[i]), name))
            return true;
    }
    return false;
}

/* Format 1 kept no facts about the study, so they are read from its data, if those remain. */
static Texts recall_study(Job *job, const Options *saved, const ModelSettings *model)
{
    Pool *pool = job_pool(job);

    Error ignored;
    const Dataset *dataset =
        options_given(saved, data_settings) && strcmp(options_get(saved, data_settings), "-") != 0
            ? data_peek(job, "model's", saved, &ignored)
            : NULL;
    if (!dataset || !records_present(dataset->records))
        return model->fitted;
    RecordOptions options = {DV_PLAIN, -1, true,
                             .units = units_of(dataset->records, (Units){.raw_volumes = true})};
    const Records *records = records_read(pool, dataset, &options, &ignored);
    Model outline = model_new(1, model->absorption > ABSORPTION_NONE, false, RESIDUAL_COMBINED);
    for (size_t i = 0; i < model->effects.count; i++) {
        const Effect *effect = effect_parse(pool, model->effects.items[i],
                                            texts_of(parameter_names), dataset, &ignored);
        if (effect)
            model_add_effect(&outline, effect, NULL);
    }
    const PkDesign *design = records ? design_new(pool, records, &outline, NULL) : NULL;
    return origin_describe(pool, dataset, design, &outline, options.units);
}

/* A conversion suits other data that have the column as the model's own had it. */
static bool suits(Pool *pool, const char *definition, Origin origin, Table *table)
{
    const char *name = name_of(pool, definition);
    const Column *column = table_find(table, name, NULL);
    const Fact *replaced = origin_replaced(origin, name);
    Error ignored;
    const Expression *formula =
        strchr(definition, '=')
            ? expression_parse(pool, strchr(definition, '=') + 1, table, &ignored)
            : NULL;
    bool converts = formula && texts_find(expression_columns(formula), name) >= 0;
    if (column && (!(replaced || converts) ||
                   (column->unit && !(replaced && unit_ratio(column->unit, replaced->unit) == 1))))
        return false;
    return table_add_derived(pool, table, definition, &ignored) != NULL;
}

/* Puts the saved lines that suit the data before the user's, except those of the same name. */
static void add_saved(Pool *pool, Options *options, const Options *saved, const char *name,
                      Origin origin, Table *table)
{
    const Setting *setting = setting_in(data_settings, name);
    bool derives = strcmp(name, "derive") == 0;
    Texts own = options_values(pool, options, setting),
          lines = options_values(pool, saved, setting), kept = {0};
    lines = derives ? lines : setting_pieces(pool, lines);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (any_named(pool, derives ? own : setting_pieces(pool, own), name_of(pool, line)))
            continue;
        if (!table || (derives ? suits(pool, line, origin, table)
                               : strchr(line, '=') &&
                                     table_find(table, name_of(pool, strchr(line, '=') + 1), NULL)))
            texts_add(pool, &kept, line);
    }
    texts_extend(pool, &kept, own);
    options_set(options, setting, texts_join(pool, kept, "\n"), NULL);
}

/* The model's own file is read as it was then. Other data take only what suits them. */
static bool merge_data(Job *job, Analysis *analysis, Options *saved, Origin origin, bool own,
                       Error *error)
{
    Pool *pool = job_pool(job);
    Options *options = analysis->options;
    Table *table = NULL;
    if (own) {
        for (const Setting *setting = data_settings; setting->name; setting++) {
            if (!options_given(options, setting) && options_given(saved, setting) &&
                !list_holds(REFINING ",map", setting->name))
                options_set(options, setting, options_get(saved, setting), NULL);
        }
        add_saved(pool, options, saved, "unit", origin, NULL);
    } else {
        Options *plain = options_copy(pool, options);
        Texts refining = text_split(pool, REFINING ",map", ",");
        for (size_t i = 0; i < refining.count; i++)
            options_reset(plain, setting_in(data_settings, refining.items[i]));
        const Dataset *dataset = data_peek(job, "plain", plain, error);
        if (!dataset)
            return false;
        table = pool_copy(pool, dataset->records, 1, sizeof *table);
        table->columns = pool_copy(pool, table->columns, table->width, sizeof(Column));
        options_reset(saved, setting_in(model_settings, "dosing"));
        options_reset(saved, setting_in(model_settings, "lloq"));
        options_reset(saved, setting_in(model_settings, "dv-scale"));
    }
    add_saved(pool, options, saved, "derive", origin, table);
    add_saved(pool, options, saved, "map", origin, table);

    return true;
}

/* An effect replaces the saved one of its covariate and parameter, whose reference it keeps. */
static Texts merge_effects(Pool *pool, Texts saved, Texts typed)
{
    Texts effects = {0};
    typed = setting_pieces(pool, typed);
    for (size_t i = 0; i < saved.count && texts_find(typed, "none") < 0; i++) {
        Texts old = text_split(pool, name_of(pool, saved.items[i]), ":");
        const char *kept = saved.items[i];
        for (size_t j = 0; j < typed.count; j++) {
            const char *text = typed.items[j];
            Texts new = text_split(pool, name_of(pool, text), ":");
            if (old.count < 2 || new.count < 2 || !text_same(old.items[0], new.items[0]) ||
                !text_same(old.items[1], new.items[1]))
                continue;
            kept = NULL;
            bool was_category =
                old.count > 2 && text_same(old.items[2], form_names[FORM_CATEGORICAL]);
            const char *form = new.count > 2
                                   ? new.items[2]
                                   : form_names[was_category ? FORM_CATEGORICAL : FORM_LINEAR];
            if (new.count < 4 && old.count == 4 &&
                list_holds("emax,sigmoid", form) == list_holds("emax,sigmoid", old.items[2]) &&
                was_category == text_same(form, form_names[FORM_CATEGORICAL]))
                typed.items[j] = pool_printf(pool, "%s:%s:%s:%s%s", old.items[0], old.items[1],
                                             form, old.items[3], text + strcspn(text, "="));
        }
        if (kept)
            texts_add(pool, &effects, kept);
    }
    texts_extend(pool, &effects, typed);
    return effects;
}

/* The saved typical values are those of the study's typical subject, and not of these data's. */
static bool centre_on_study(Pool *pool, Texts effects, Origin origin, Error *error)
{
    for (size_t i = 0; i < effects.count; i++) {
        const char *text = effects.items[i], *fixed = text + strcspn(text, "=");
        Texts parts = text_split(pool, name_of(pool, text), ":");
        if (parts.count < 2 || parts.count > 3 ||
            (parts.count == 3 && list_holds("emax,sigmoid", parts.items[2])))
            continue;
        const char *form = parts.count > 2 ? parts.items[2] : form_names[FORM_LINEAR];
        const Fact *range =
            origin_range(origin, texts_join(pool, text_split(pool, parts.items[1], "`"), ""));
        if (range && !text_same(form, form_names[FORM_CATEGORICAL]))
            effects.items[i] = pool_printf(pool, "%s:%s:%s:%.10g%s", parts.items[0], parts.items[1],
                                           form, range->numbers[1], fixed);
        else if (fixed[strspn(fixed, "=0./")])
            return FAIL(error,
                        "{{effect %s}}: the model does not know the %s at which its typical values "
                        "hold. Give that as the reference, in PARAM:COV:FORM:REFERENCE=FIXED",
                        text, parts.items[1]);
    }
    return true;
}

/* A saved effect needs its covariate under the name that it had. */
static bool check_covariates(Job *job, const Analysis *analysis, Texts effects, Texts saved,
                             Error *error)
{
    Pool *pool = job_pool(job);
    const Dataset *dataset = data_peek(job, analysis->role, analysis->options, error);
    for (size_t i = 0; dataset && i < effects.count; i++) {
        Texts parts = text_split(pool, effects.items[i], ":");
        if (parts.count < 2 || texts_find(saved, effects.items[i]) < 0 ||
            table_find(dataset->records, parts.items[1], NULL))
            continue;
        Meaning meaning = meaning_of_name(parts.items[1]);
        const Column *like = meaning ? table_meant(dataset->records, meaning) : NULL;
        return FAIL(
            error,
            "the model needs %s, which %s lacks. If it has another name there, give {{derive %s}}",
            parts.items[1], dataset->name,
            pool_printf(pool, "%s=%s", parts.items[1], like ? like->name : "COLUMN"));
    }
    return dataset;
}

const char *model_file_run(Job *job, const char *path)
{
    Ini ini;
    ScenarioFile file;
    Error ignored;
    if (!control_is_in(path) && ini_read(job_pool(job), path, &ini, &ignored) &&
        scenario_parse(job_pool(job), &ini, job_studies(job), &file, &ignored))
        path = options_get(file.whole.options, data_settings);
    return control_is_in(path) ? path : NULL;
}

void model_file_take_run(Job *job, const char *path, Analysis *analysis)
{
    const char *run = model_file_run(job, path),
               *data = options_get(analysis->options, data_settings);
    if (!run)
        return;
    if (file_is_regular(data) && !control_is_in(data))
        options_set(analysis->options, setting_in(data_settings, "data-file"), data, NULL);
    options_set(analysis->options, data_settings, run, NULL);
}

bool model_file_merge(Job *job, Analysis *analysis, ModelSettings *settings, Error *error)
{
    Pool *pool = job_pool(job);
    if (settings->file && control_is_in(settings->file))
        return true;
    const char *path = settings->file, *data = options_get(analysis->options, data_settings);
    Texts bundled = share_list(pool, "models", "ini");
    bool whole = settings->file || analysis->text;
    if (!whole && (texts_find(bundled, data) < 0 || file_is_regular(data)))
        return true;
    path = path ? path
           : analysis->text
               ? "./the study's model"
               : share_path(pool, pool_printf(pool, "models/%s.ini",
                                              bundled.items[texts_find(bundled, data)]));
    Ini ini;
    ScenarioFile file;
    if ((settings->file && !job_reads(job, path, error)) ||
        !(analysis->text ? ini_read_text(pool, path, analysis->text, &ini, error)
                         : ini_read(pool, path, &ini, error)) ||
        !scenario_parse(pool, &ini, job_studies(job), &file, error))
        return false;
    Options *options = file.whole.options;
    ModelSettings saved, typed = *settings;
    options_fill(pool, options, model_groups, &saved);
    if (saved.fitted.count == 1 && strcmp(saved.fitted.items[0], RAW_VOLUMES) == 0)
        saved.fitted = recall_study(job, options, &saved);
    Origin origin;
    if (!origin_parse(pool, saved.fitted, &origin, error))
        return FAIL_WITHIN(error, "%s: ", path);
    const char *studied = options_get(options, data_settings);
    bool own = options_given(options, data_settings) &&
               (strcmp(studied, data) == 0 || file_is_same(studied, data));
    if (whole && !merge_data(job, analysis, options, origin, own, error))
        return false;

    options_merge(options, analysis->options);
    options_fill(pool, options, model_groups, settings);
    settings->effects = merge_effects(pool, setting_pieces(pool, saved.effects), typed.effects);
    settings->values = typed.values;
    settings->fixes = typed.fixes;
    settings->saved_values = saved.values;
    settings->saved_fixes = saved.fixes;
    settings->fitted = saved.fitted;
    texts_extend(pool, &settings->fitted, typed.fitted);
    return !whole || own ||
           (centre_on_study(pool, settings->effects, origin, error) &&
            check_covariates(job, analysis, settings->effects, setting_pieces(pool, saved.effects),
                             error));
}

Basis model_basis(Pool *pool, const Analysis *analysis, const ModelSettings *settings,
                  const void *records)
{
    return (Basis){{analysis->dataset, records},
                   {settings->fitted,
                    settings->file ? file_stamp(pool, settings->file) : (Texts){0},
                    text_split(pool, analysis->text, "\n")},
                   analysis->role,
                   analysis->options};
}
