#include "study/model/origin.h"

#include "pkcov/numeric/stats.h"

#include <math.h>
#include <string.h>

enum {
    MOST_FACTS = 100
};

static bool parse_fact(Pool *pool, const char *line, Fact *fact)
{
    const char *equals = strrchr(line, '=');
    if (!equals)
        return false;
    *fact = (Fact){text_trimmed(pool, line, equals - line), NULL, {NAN, NAN, NAN}};
    const char *rest = equals + 1 + strspn(equals + 1, " ");
    Texts parts = text_split(pool, pool_strndup(pool, rest, strcspn(rest, " ")), ":");
    size_t count = 0;
    while (count < parts.count && count < COUNT_OF(fact->numbers) &&
           number_parse(parts.items[count], &fact->numbers[count]))
        count++;
    rest += count ? strcspn(rest, " ") : 0;
    const char *unit = text_trimmed(pool, rest, strlen(rest));
    fact->unit = *unit ? unit : NULL;
    if (strncmp(fact->name, "range ", strlen("range ")) == 0)
        return fact->numbers[0] <= fact->numbers[1] && fact->numbers[1] <= fact->numbers[2];
    return list_holds("dose,interval,infusion,concentration,volume", fact->name)
               ? !(fact->numbers[0] < 0)
               : strncmp(fact->name, "replaced ", strlen("replaced ")) == 0;
}

bool origin_parse(Pool *pool, Texts lines, Origin *origin, Error *error)
{
    *origin = (Origin){POOL_NEW(pool, Fact, lines.count), lines.count};
    for (size_t i = 0; i < lines.count; i++) {
        if (!parse_fact(pool, lines.items[i], &origin->facts[i]))
            return FAIL_USAGE(error,
                              "{{fitted %s}}: write a fact such as 'dose=100 mg', 'interval=24 h' "
                              "or 'range WT=40:70:102 kg'",
                              lines.items[i]);
    }
    return true;
}

static void add_line(Pool *pool, Texts *lines, const char *name, const char *numbers,
                     const char *unit)
{
    texts_printf(pool, lines, "%s=%s%s%s", name, numbers, *numbers && unit ? " " : "",
                 unit ? unit : "");
}

static void add_range(Pool *pool, Texts *lines, const Effect *effect, const PkDesign *design)
{
    const char *name = pool_printf(pool, "range %s", effect->column->name);
    for (size_t i = 0; i < lines->count; i++) {
        if (strncmp(lines->items[i], name, strlen(name)) == 0 &&
            lines->items[i][strlen(name)] == '=')
            return;
    }
    double median = effect_percentile(effect, design, 0.5);
    if (!isnan(median))
        add_line(pool, lines, name,
                 pool_printf(pool, "%.10g:%.10g:%.10g", effect->min, median, effect->max),
                 effect->column->unit);
}

Texts origin_describe(Pool *pool, const Dataset *dataset, const PkDesign *design,
                      const Model *model, Units units)
{
    Texts lines = {0};
    double dose = 0;
    Regimen regimen = design ? regimen_of(design, &dose) : (Regimen){0};
    /* A study of one dose has no interval. */
    bool repeated = design && regimen.doses != 1;
    add_line(pool, &lines, "dose", design ? number_text(pool, dose, 10) : "", units.amount);
    add_line(pool, &lines, "interval", repeated ? number_text(pool, regimen.interval, 10) : "",
             units.time);
    if (regimen.duration > 0)
        add_line(pool, &lines, "infusion", number_text(pool, regimen.duration, 10), units.time);
    add_line(pool, &lines, "concentration", "", units.concentration);
    if (units.raw_volumes && units_scale((Units){NULL, units.amount, units.concentration}) != 1)
        texts_add(pool, &lines, RAW_VOLUMES);
    for (size_t i = 0; design && i < model->effect_count; i++) {
        if (model->effects[i]->form != FORM_CATEGORICAL)
            add_range(pool, &lines, model->effects[i], design);
    }
    /* An effect that is added later is centred on this study too. */
    const Table *table = dataset->records;
    for (size_t i = 0; design && i < table->width && lines.count < MOST_FACTS; i++) {
        const Column *column = &table->columns[i];
        const Effect *effect = column->used && column->role == ROLE_CONTINUOUS && !column->fault
                                   ? effect_new(pool, PK_CL, texts_of(parameter_names), column,
                                                FORM_LINEAR, NULL, dataset, NULL)
                                   : NULL;
        if (effect)
            add_range(pool, &lines, effect, design);
    }
    for (size_t i = 0; i < dataset->derived.count; i++) {
        const Column *stored = table_find(dataset->read, dataset->derived.items[i], NULL);
        if (stored)
            add_line(pool, &lines, pool_printf(pool, "replaced %s", stored->name), "",
                     stored->unit);
    }
    return lines;
}

/* The last line of that name. */
static const Fact *find(Origin origin, const char *kind, const char *column)
{
    for (size_t i = origin.count; i-- > 0;) {
        const char *name = origin.facts[i].name;
        if (strncasecmp(name, kind, strlen(kind)) == 0 && text_same(name + strlen(kind), column))
            return &origin.facts[i];
    }
    return NULL;
}

static Fact fact_of(Origin origin, const char *name)
{
    const Fact *fact = find(origin, name, "");
    return fact ? *fact : (Fact){.numbers = {NAN}};
}

Units origin_units(Origin origin)
{
    return (Units){fact_of(origin, "interval").unit, fact_of(origin, "dose").unit,
                   fact_of(origin, "concentration").unit, fact_of(origin, "volume").name != NULL};
}

bool origin_regimen(Origin origin, Regimen *regimen, double *dose)
{
    *dose = fact_of(origin, "dose").numbers[0];
    *regimen = (Regimen){fact_of(origin, "interval").numbers[0],
                         fmax(0, fact_of(origin, "infusion").numbers[0])};
    return *dose > 0;
}

const Fact *origin_range(Origin origin, const char *covariate)
{
    return find(origin, "range ", covariate);
}

const Fact *origin_replaced(Origin origin, const char *column)
{
    return find(origin, "replaced ", column);
}
