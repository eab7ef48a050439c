#include "pkcov/pk/endpoints.h"

#include "pkcov/numeric/stats.h"

#include <gsl/gsl_sort.h>
#include <math.h>
#include <string.h>

static size_t row_count(const Records *records)
{
    return records->dataset->records->rows;
}

/* The distinct values on the samples, in order. Over MAX_ENDPOINTS, unless they are few codes. */
static size_t list_codes(const Records *records, const double *values, double *codes)
{
    size_t count = 0;
    for (size_t row = 0; row < row_count(records) && count <= MAX_ENDPOINTS; row++) {
        size_t k = 0;
        while (k < count && codes[k] != values[row])
            k++;
        if (k == count && records->items[row].observation)
            codes[count++] = values[row];
    }
    gsl_sort(codes, 1, count);
    for (size_t k = 0; k < count; k++) {
        if (codes[k] != floor(codes[k]))
            return MAX_ENDPOINTS + 1;
    }
    return count;
}

static bool differs_within_subjects(const Records *records, const double *values)
{
    for (size_t i = 0; i < records->dataset->subject_count; i++) {
        double last = NAN;
        for (size_t row = records->firsts[i]; row < records->firsts[i + 1]; row++) {
            if (records->items[row].observation && islessgreater(values[row], last))
                return true;
            last = records->items[row].observation ? values[row] : last;
        }
    }
    return false;
}

static bool tells_endpoints(const Records *records, const ProgramFacts *facts, const Item *item,
                            size_t index)
{
    const Column *column = table_find(records->dataset->records, item->name, NULL);
    if (!column || column->meaning == MEANING_OCC ||
        (facts->censors && facts->items_flagged[index]))
        return false;
    if (item->kind == ITEM_CMT)
        return facts->reads_level || facts->items_chosen[index];
    return item->kind == ITEM_COLUMN && facts->items_chosen[index] &&
           differs_within_subjects(records, item->values);
}

/* Parts each endpoint by an item's codes, unless that makes too many. */
static void split(Pool *pool, const Records *records, const Item *item, Endpoints *endpoints)
{
    double codes[MAX_ENDPOINTS + 1];
    size_t count = list_codes(records, item->values, codes),
           before = endpoints->names.count ? endpoints->names.count : 1;
    uint8_t *of_row = POOL_NEW(pool, uint8_t, row_count(records));
    Texts names = {0};
    for (size_t k = 0; k < before * count && count <= MAX_ENDPOINTS; k++) {
        bool found = false;
        for (size_t row = 0; row < row_count(records); row++) {
            bool is_in = records->items[row].observation && endpoints->of_row[row] == k / count &&
                         item->values[row] == codes[k % count];
            of_row[row] = is_in ? (uint8_t)names.count : of_row[row];
            found |= is_in;
        }
        if (found)
            texts_printf(pool, &names, "%s%s%s=%g",
                         before > 1 ? endpoints->names.items[k / count] : "", before > 1 ? " " : "",
                         item->name, codes[k % count]);
        if (names.count > MAX_ENDPOINTS)
            return;
    }
    if (names.count > before)
        *endpoints = (Endpoints){names, of_row};
}

Endpoints endpoints_find(Pool *pool, const Records *records, Model *model)
{
    const ProgramFacts *facts = program_facts(model->program);
    Item *items = pool_copy(pool, model->items, facts->source.item_count, sizeof *items);
    Endpoints endpoints = {.of_row = POOL_NEW(pool, uint8_t, row_count(records))};
    for (size_t i = 0; i < facts->source.item_count; i++) {
        bool tells = tells_endpoints(records, facts, &items[i], i);
        items[i].selects = tells || facts->items_flagged[i];
        if (tells)
            split(pool, records, &items[i], &endpoints);
    }
    model->items = items;
    endpoints.examples = POOL_NEW(pool, size_t, MAX_ENDPOINTS);
    double highest[MAX_ENDPOINTS];
    for (size_t k = 0; k < MAX_ENDPOINTS; k++)
        highest[k] = -INFINITY;
    for (size_t row = 0; row < row_count(records); row++) {
        const Record *record = &records->items[row];
        if (record->observation && record->observed > highest[endpoints.of_row[row]]) {
            highest[endpoints.of_row[row]] = record->observed;
            endpoints.examples[endpoints.of_row[row]] = row;
        }
    }
    return endpoints;
}

/* The first row of the commonest way to give a dose. */
static size_t usual_dose(const Records *records)
{
    size_t counts[MAX_COMPARTMENTS + 1][3] = {0}, firsts[MAX_COMPARTMENTS + 1][3], most = 0,
                                     usual = 0;
    for (size_t row = 0; row < row_count(records); row++) {
        const Record *dose = &records->items[row];
        size_t way = dose->dose && dose->rate < 0 ? (size_t)-dose->rate : 0,
               *count = &counts[dose->compartment][way];
        if (dose->dose && (*count)++ == 0)
            firsts[dose->compartment][way] = row;
        if (dose->dose && *count > most) {
            most = *count;
            usual = firsts[dose->compartment][way];
        }
    }
    return usual;
}

/* The median of the subjects' first values; one of those, as it may be a code. */
static double usual_value(Pool *pool, const Records *records, const double *values)
{
    size_t count = 0;
    double *firsts = POOL_NEW(pool, double, records->dataset->subject_count);
    for (size_t i = 0; i < records->dataset->subject_count; i++) {
        firsts[count] = values[records->firsts[i]];
        count += firsts[count] != MISSING_CODE;
    }
    gsl_sort(firsts, 1, count);
    return count ? firsts[(count - 1) / 2] : MISSING_CODE;
}

static bool repeats_dose(const Records *records, const double *values)
{
    for (size_t row = 0; row < row_count(records); row++) {
        if (records->items[row].dose && records->items[row].amount != values[row])
            return false;
    }
    return records->fates[FATE_DOSE].count > 0;
}

void endpoints_set_habit(Pool *pool, const Records *records, Endpoints endpoints, size_t endpoint,
                         Model *model)
{
    const ProgramFacts *facts = program_facts(model->program);
    const Record *dose = &records->items[usual_dose(records)],
                 *sample = &records->items[endpoints.examples[endpoint]];
    double *items = POOL_NEW(pool, double, facts->source.item_count),
           *dose_items = POOL_NEW(pool, double, facts->source.item_count);
    Declarations *declared = pool_copy(pool, model->declared, 1, sizeof *declared);
    declared->habit =
        (Habit){dose->compartment, sample->compartment, fmin(dose->rate, 0), items, dose_items, -1};
    for (size_t i = 0; i < facts->source.item_count; i++) {
        const Item *item = &model->items[i];
        if (!item->values || !(facts->items_read[i] || item->selects))
            continue;
        items[i] =
            item->selects ? item->values[sample->row] : usual_value(pool, records, item->values);
        dose_items[i] = item->values[dose->row];
        if (item->kind == ITEM_COLUMN && !item->selects && repeats_dose(records, item->values))
            declared->habit.dose_item = (int)i;
    }
    model->declared = declared;
}

static const PkDesign *design_part(Pool *pool, const PkDesign *design, const bool *rows,
                                   size_t *places)
{
    Subject *subjects = POOL_NEW(pool, Subject, design->count);
    size_t count = 0;
    for (const Subject *whole = design->subjects; whole < design->subjects + design->count;
         whole++) {
        Record *records = pool_copy(pool, whole->records, whole->record_count, sizeof *records);
        for (size_t r = 0; r < whole->record_count; r++)
            records[r].observation &= rows[records[r].row];
        subjects[count] = subject_new(pool, records, whole->record_count, whole->layout);
        subjects[count].index = whole->index;
        places[count] = whole - design->subjects;
        count += subjects[count].sample_count > 0;
    }
    PkDesign *part = design_of(pool, subjects, count);
    part->limit = design->limit;
    if (design->planned)
        part->planned = design_part(pool, design->planned, rows,
                                    POOL_NEW(pool, size_t, design->planned->count));
    return part;
}

FitPart fit_part(Pool *pool, const Fit *fit, const PkDesign *design, const bool *rows)
{
    size_t *places = POOL_NEW(pool, size_t, design->count), n = fit->model.eta_count, next = 0;
    bool *kept = POOL_NEW(pool, bool, design->sample_count);
    FitPart part = {*fit, design_part(pool, design, rows, places), kept};
    double *etas = POOL_NEW(pool, double, part.design->count *n);
    for (size_t i = 0; i < part.design->count; i++)
        memcpy(&etas[i * n], &fit->etas[places[i] * n], n * sizeof *etas);
    part.fit.etas = etas;
    for (const Subject *subject = design->subjects; subject < design->subjects + design->count;
         subject++) {
        for (size_t j = 0; j < subject->sample_count; j++)
            kept[next++] = rows[subject->samples[j].row];
    }
    return part;
}
