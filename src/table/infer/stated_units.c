/* Units that stand outside a column's heading: in a column of their own, or in a setting. */
#include "pkcov/table/unit.h"
#include "table/infer/vocabulary.h"
#include "table/prepare/refine.h"

#include <math.h>
#include <string.h>

/* As CDISC's AVALU, or CONC_UNIT. A plain UNIT serves the amounts and the concentrations. */
static bool holds_units_of(Pool *pool, const Table *records, const Column *units, const Column *of)
{
    if (word_is_in(units->name, " UNIT UNITS "))
        return of->meaning == MEANING_DV || of->meaning == MEANING_AMT;
    size_t length = strlen(units->name);
    for (size_t cut = length; cut-- > 1 && length - cut <= strlen("UNITS");) {
        if (!word_is_in(units->name + cut, " U UNIT UNITS "))
            continue;
        const char *stem =
            pool_strndup(pool, units->name, cut - !!strchr("_. ", units->name[cut - 1]));
        Meaning meaning = name_read(stem).meaning;
        const Column *named = table_find(records, stem, NULL);
        /* ADaM's DV is a copy of AVAL, whose unit is stated. */
        return named == of || (meaning && meaning == of->meaning && meaning <= MEANING_AMT);
    }
    return false;
}

static void take_units(Refiner *refiner, const Column *units, Column *column)
{
    const Dataset *dataset = refiner->dataset;
    bool shared = word_is_in(units->name, " UNIT UNITS ");
    for (size_t row = 0; row < refiner->records->rows && !column->fault; row++) {
        if (isnan(units->values[row]) || !(column_number(column, row) > 0))
            continue;
        const char *unit = units->levels.items[(size_t)units->values[row]];
        bool is_concentration = unit_ratio(unit, "mg/L") > 0 || unit_ratio(unit, "nmol/L") > 0;
        if (!word_is_unit(unit) || (shared && is_concentration != (column->meaning == MEANING_DV)))
            continue;
        if (column->unit && unit_ratio(unit, column->unit) != 1)
            column->fault = pool_printf(
                refiner->pool,
                "%s %zu, column %s: it is in %s here and in %s above. Keep one with {{where}}, or "
                "convert it with {{derive}} and state the result with {{unit}}",
                dataset->line_word, dataset_line(dataset, row), column->name, unit, column->unit);
        column->unit = unit;
    }
}

bool refiner_find_units(Refiner *refiner)
{
    Pool *pool = refiner->pool;
    Table *records = refiner->records;
    Texts pairs = text_split(pool, texts_join(pool, refiner->refinement->units, ","), ",");
    for (size_t i = 0; i < pairs.count; i++) {
        Texts parts = text_split(pool, pairs.items[i], "=");
        if (parts.count != 2)
            return FAIL_USAGE(refiner->error, "{{unit %s}}: write COLUMN=UNIT, as in DV=ng/mL",
                              pairs.items[i]);
        int meaning = texts_find(texts_of(meaning_names), parts.items[0]);
        Column *column = meaning > 0 && !table_find(records, parts.items[0], NULL)
                             ? table_meant(records, (Meaning)meaning)
                             : NULL;
        if (!column && !(column = table_find(records, parts.items[0], refiner->error)))
            return FAIL_WITHIN(refiner->error, "{{unit %s}}: ", pairs.items[i]);
        column->unit = parts.items[1];
    }
    for (Column *units = records->columns; units < records->columns + records->width; units++) {
        if (units->levels.count == 0 || units->codes || !strpbrk(units->name, "Uu") ||
            !word_is_unit(units->levels.items[0]))
            continue;
        for (Column *column = records->columns; column < records->columns + records->width;
             column++) {
            if (!holds_units_of(pool, records, units, column))
                continue;
            units->role = ROLE_TEXT;
            units->used = false;
            if (!column->unit && texts_find(refiner->dataset->derived, column->name) < 0)
                take_units(refiner, units, column);
        }
    }
    return true;
}
