/* Makes effects from text and from a data set's columns. */
#include "pkcov/pk/effect.h"

#include "pkcov/base/number.h"
#include "pkcov/numeric/stats.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <string.h>

const char *const parameter_names[] = {"CL",  "V", "Q", "V2",  "Q3",   "V3", "KA",
                                       "LAG", "F", "D", "MTT", "VMAX", "KM", NULL};
const char *const form_names[] = {"linear",      "hockey", "exponential", "power",
                                  "categorical", "emax",   "sigmoid",     NULL};

static const char plateau[] = "plateau";

bool parameter_parse(const char *text, Texts names, Parameter *parameter, Error *error)
{
    int index = *text ? texts_find(names, text) : -1;
    if (index < 0) {
        Pool *pool = pool_new();
        error_set(error, true, "'%s' is not a parameter; use one of %s", text,
                  texts_join(pool, text_split(pool, texts_join(pool, names, " "), " "), ", "));
        pool_free(pool);
        return false;
    }
    *parameter = (Parameter)index;
    return true;
}

/* The distinct values of a column, ascending, as Column.values has them. */
typedef struct {
    double values[MAX_EFFECT_LEVELS];
    size_t count;
} Distinct;

static size_t distinct_index(const Distinct *distinct, double value)
{
    size_t index = 0;
    while (index < distinct->count && distinct->values[index] != value)
        index++;
    return index;
}

static bool find_distinct(const Column *column, const double *values, size_t rows,
                          Distinct *distinct, Error *error)
{
    distinct->count = 0;
    for (size_t row = 0; row < rows; row++) {
        if (isnan(values[row]) || distinct_index(distinct, values[row]) < distinct->count)
            continue;
        if (distinct->count == MAX_EFFECT_LEVELS)
            return FAIL(error, "%s has more than %d values; use a continuous form, or group them",
                        column->name, MAX_EFFECT_LEVELS);
        distinct->values[distinct->count++] = values[row];
    }
    gsl_sort(distinct->values, 1, distinct->count);
    return true;
}

static const char *level_label(Pool *pool, const Column *column, double value)
{
    if (column->levels.count > 0)
        return column->levels.items[(size_t)value];
    char text[NUMBER_SIZE];
    number_full(text, value);
    return pool_strdup(pool, text);
}

/* The values that a form reads: numbers, or whatever tells the levels apart. */
static double *read_values(Pool *pool, const Column *column, Form form, size_t rows, Error *error)
{
    if (column->fault) {
        error_set(error, false, "%s", column->fault);
        return NULL;
    }
    double *values = pool_copy(pool, column->values, rows, sizeof *values);
    if (form == FORM_CATEGORICAL)
        return values;
    if (column->levels.count > 0 && !column->codes) {
        error_set(error, false, "%s holds words, not numbers; use the form categorical",
                  column->name);
        return NULL;
    }
    for (size_t row = 0; row < rows; row++) {
        values[row] = column_number(column, row);
        if ((form == FORM_POWER || form_saturates(form)) && values[row] <= 0) {
            error_set(error, false,
                      "the %s form needs positive values, but %s has %g; use exponential",
                      form_names[form], column->name, values[row]);
            return NULL;
        }
    }
    return values;
}

/* A value that is given on some of a subject's records holds until the next one. */
static void fill_gaps(Effect *effect, double *values, const Dataset *dataset)
{
    for (size_t i = 0; i < dataset->subjects->rows; i++) {
        size_t end = dataset->first_records[i + 1];
        double last = NAN;
        for (size_t row = dataset->first_records[i]; row < end && isnan(last); row++)
            last = values[row];
        if (isnan(last)) {
            effect->missing++;
            continue;
        }
        for (size_t row = dataset->first_records[i]; row < end; row++) {
            if (isnan(values[row])) {
                values[row] = last;
                effect->carried++;
            }
            effect->varies |= values[row] != last;
            last = values[row];
        }
    }
}

/* As in PsN, records without a value do not count. */
static double median_of_medians(const Column *column, const Dataset *dataset)
{
    Pool *pool = pool_new();
    double *values = POOL_NEW(pool, double, dataset->records->rows);
    double *medians = POOL_NEW(pool, double, dataset->subjects->rows);
    size_t count = 0;
    for (size_t i = 0; i < dataset->subjects->rows; i++) {
        size_t present = 0;
        for (size_t row = dataset->first_records[i]; row < dataset->first_records[i + 1]; row++) {
            values[present] = column_number(column, row);
            present += !isnan(values[present]);
        }
        if (present > 0)
            medians[count++] = stats_quantile(values, present, 0.5);
    }
    double median = stats_quantile(medians, count, 0.5);
    pool_free(pool);
    return median;
}

static bool centre(Effect *effect, const char *reference, const Dataset *dataset, Error *error)
{
    bool saturates = form_saturates(effect->form);
    if (saturates && effect->missing > 0)
        return FAIL(
            error,
            "%zu subjects have no %s; fill it in with {{derive}}, or drop them with {{where}}",
            effect->missing, effect->column->name);
    if (saturates && (!reference || text_same(reference, plateau)))
        effect->reference = INFINITY;
    else if (!reference)
        effect->reference = median_of_medians(effect->column, dataset);
    else if (!number_parse(reference, &effect->reference))
        return FAIL_USAGE(error, "the reference '%s' is not a number", reference);
    if ((effect->form == FORM_POWER || saturates) && effect->reference <= 0)
        return FAIL_USAGE(error, "the reference of the %s form must be above 0",
                          form_names[effect->form]);
    effect->size = effect->form == FORM_HOCKEY || effect->form == FORM_SIGMOID ? 2 : 1;
    return true;
}

static size_t commonest_level(const Distinct *distinct, const double *values,
                              const Dataset *dataset)
{
    double shares[MAX_EFFECT_LEVELS] = {0};
    for (size_t i = 0; i < dataset->subjects->rows; i++) {
        size_t first = dataset->first_records[i];
        size_t end = dataset->first_records[i + 1];
        for (size_t row = first; row < end && !isnan(values[row]); row++)
            shares[distinct_index(distinct, values[row])] += 1.0 / (double)(end - first);
    }
    size_t commonest = 0;
    for (size_t i = 1; i < distinct->count; i++) {
        if (shares[i] > shares[commonest] + 1e-6)
            commonest = i;
    }
    return commonest;
}

/* Replaces each value by the index of its label among the effect's levels. */
static bool index_levels(Pool *pool, const Effect *effect, const Distinct *distinct, double *values,
                         size_t rows, Error *error)
{
    int indices[MAX_EFFECT_LEVELS] = {0};
    for (size_t i = 0; i < distinct->count; i++) {
        const char *label = level_label(pool, effect->column, distinct->values[i]);
        indices[i] = texts_find(effect->levels, label);
        if (indices[i] < 0)
            return FAIL(error, "%s = %s is a level that the model does not know; it has %s",
                        effect->column->name, label, texts_join(pool, effect->levels, ", "));
    }
    for (size_t row = 0; row < rows; row++) {
        if (!isnan(values[row]))
            values[row] = indices[distinct_index(distinct, values[row])];
    }
    return true;
}

static bool categorise(Pool *pool, Effect *effect, double *values, const char *reference,
                       const Dataset *dataset, Error *error)
{
    Distinct distinct;
    if (!find_distinct(effect->column, values, dataset->records->rows, &distinct, error))
        return false;
    Texts labels = {0};
    for (size_t i = 0; i < distinct.count; i++)
        texts_add(pool, &labels, level_label(pool, effect->column, distinct.values[i]));
    int first = reference ? texts_find(labels, reference)
                          : (int)commonest_level(&distinct, values, dataset);
    if (first < 0 || labels.count == 0)
        return FAIL(error, "%s has no level '%s'; it has %s", effect->column->name, reference,
                    texts_join(pool, labels, ", "));
    texts_add(pool, &effect->levels, labels.items[first]);
    for (size_t i = 0; i < labels.count; i++) {
        if ((int)i != first)
            texts_add(pool, &effect->levels, labels.items[i]);
    }
    effect->size = labels.count - 1;
    return index_levels(pool, effect, &distinct, values, dataset->records->rows, error);
}

Effect *effect_new(Pool *pool, Parameter parameter, Texts parameters, const Column *column,
                   Form form, const char *reference, const Dataset *dataset, Error *error)
{
    double *values = read_values(pool, column, form, dataset->records->rows, error);
    if (!values)
        return NULL;
    Effect *effect = POOL_NEW(pool, Effect, 1);
    *effect = (Effect){
        .name = pool_printf(pool, "%s:%s:%s", parameters.items[parameter],
                            column_name_in_list(pool, column), form_names[form]),
        .parameter = parameter,
        .parameter_name = pool_strdup(pool, parameters.items[parameter]),
        .form = form,
        .column = column,
        .values = values,
        .rows = dataset->records->rows,
    };
    fill_gaps(effect, values, dataset);
    if (effect->missing == dataset->subjects->rows) {
        error_set(error, false, "%s has no values", column->name);
        return NULL;
    }
    if (form == FORM_CATEGORICAL ? !categorise(pool, effect, values, reference, dataset, error)
                                 : !centre(effect, reference, dataset, error))
        return NULL;
    Moments moments = stats_moments(values, dataset->records->rows);
    effect->min = moments.min;
    effect->max = moments.max;
    return effect;
}

bool effects_share_relation(const Effect *a, const Effect *b)
{
    return a->parameter == b->parameter && text_same(a->column->name, b->column->name);
}

static bool parse_fixed(Pool *pool, Effect *effect, const char *text, Error *error)
{
    Texts parts = text_split(pool, text, "/");
    if (parts.count != effect->size)
        return FAIL_USAGE(error, "give %zu fixed value%s", effect->size,
                          effect->size == 1 ? "" : "s, with / between them");
    double *fixed = POOL_NEW(pool, double, parts.count);
    for (size_t i = 0; i < parts.count; i++) {
        if (!number_parse(parts.items[i], &fixed[i]))
            return FAIL_USAGE(error, "the fixed value '%s' is not a number", parts.items[i]);
    }
    effect->fixed = fixed;
    return true;
}

static bool parse_effect(Pool *pool, const char *text, Texts parameters, const Dataset *dataset,
                         Effect **effect, Error *error)
{
    const char *equals = strrchr(text, '=');
    if (equals && (equals == text || strchr("<>:", equals[-1])))
        equals = NULL; /* it belongs to a level such as >=65 */
    size_t length = equals ? (size_t)(equals - text) : strlen(text);
    Texts parts = text_split(pool, pool_strndup(pool, text, length), ":");
    if (parts.count < 2 || parts.count > 4)
        return FAIL_USAGE(error, "write PARAM:COV:FORM[:REFERENCE][=FIXED], as in CL:WT:power:70");
    Parameter parameter;
    if (!parameter_parse(parts.items[0], parameters, &parameter, error))
        return false;
    int form = parts.count > 2 ? texts_find(texts_of(form_names), parts.items[2]) : FORM_LINEAR;
    if (form < 0)
        return FAIL_USAGE(error, "'%s' is not a form; use %s", parts.items[2],
                          texts_join(pool, texts_of(form_names), ", "));
    const Column *column = table_find(dataset->records, parts.items[1], error);
    if (!column)
        return false;
    if (parts.count == 2 && column->role == ROLE_CATEGORICAL)
        form = FORM_CATEGORICAL;
    *effect = effect_new(pool, parameter, parameters, column, (Form)form,
                         parts.count > 3 ? parts.items[3] : NULL, dataset, error);
    return *effect && (!equals || parse_fixed(pool, *effect, equals + 1, error));
}

Effect *effect_parse(Pool *pool, const char *text, Texts parameters, const Dataset *dataset,
                     Error *error)
{
    Effect *effect = NULL;
    if (parse_effect(pool, text, parameters, dataset, &effect, error))
        return effect;
    error_prefix(error, "%s: ", text);
    return NULL;
}

const char *effect_text(Pool *pool, const Effect *effect)
{
    char number[NUMBER_SIZE];
    if (isinf(effect->reference))
        memcpy(number, plateau, sizeof plateau);
    else
        number_full(number, effect->reference);
    const char *text = pool_printf(pool, "%s:%s", effect->name,
                                   effect->levels.count ? effect->levels.items[0] : number);
    for (size_t i = 0; effect->fixed && i < effect->size; i++) {
        number_full(number, effect->fixed[i]);
        text = pool_printf(pool, "%s%c%s", text, i == 0 ? '=' : '/', number);
    }
    return text;
}

Effect *effect_rebind(Pool *pool, const Effect *effect, const Table *table, Error *error)
{
    Effect *copy = pool_copy(pool, effect, 1, sizeof *effect);
    copy->column = table_find(table, effect->column->name, NULL);
    if (!copy->column) {
        error_set(error, false, "the model needs %s, which the population lacks",
                  effect->column->name);
        return NULL;
    }
    double *values = read_values(pool, copy->column, copy->form, table->rows, error);
    if (!values)
        return NULL;
    copy->values = values;
    copy->rows = table->rows;
    Distinct distinct;
    if (copy->form == FORM_CATEGORICAL &&
        !(find_distinct(copy->column, values, table->rows, &distinct, error) &&
          index_levels(pool, copy, &distinct, values, table->rows, error)))
        return NULL;
    return copy;
}
