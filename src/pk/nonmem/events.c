/* NONMEM's rows as doses and samples, by PREDPP's rules. Nothing is guessed, and what PREDPP
 * refuses is refused. */
#include "pk/nonmem/records.h"

#include <math.h>

enum {
    MOST_DOSES = 5000000
};

/* A covariate that the code needs only once may stand on a subject's first row, with 0 on the rest.
 */
static bool is_given_once(const double *values, const double *ids, size_t rows)
{
    bool later = false, amount = false;
    for (size_t row = 0; row < rows; row++) {
        bool first = row == 0 || ids[row] != ids[row - 1];
        if (first == (values[row] == 0))
            return false;
        later |= !first;
        amount |= first && values[row] != values[0];
    }
    return later && amount;
}

Dataset *control_dataset(Pool *pool, const Control *control, const ControlData *data,
                         const ReadOptions *options, Error *error)
{

    Table table = {.rows = data->rows};
    for (size_t i = 0; i < control->column_count; i++) {
        if (!data->columns[i])
            continue;
        Column *column = &PUSH(pool, table.columns, table.width);
        *column = (Column){control->columns[i].label,
                           .values = pool_copy(pool, data->columns[i], data->rows, sizeof(double))};
        bool covariate = control->model.items[control->columns[i].item].kind == ITEM_COLUMN;
        bool once =
            covariate &&
            is_given_once(column->values, data->columns[control_column(control, "ID")], data->rows);
        for (double *value = column->values; value < column->values + data->rows; value++)
            *value = *value == MISSING_CODE || (once && *value == 0) ? NAN : *value;
    }
    Dataset *dataset = dataset_of_numbers(
        pool, &table, data->lines, table_find(&table, "ID", NULL) - table.columns, options, error);
    if (dataset) {
        dataset->format = "NONMEM data set";
        dataset->rows_read = data->rows_read;
    }
    return dataset;
}

typedef struct {
    const ProgramSource *source;
    const Program *program;
    const double *values[ITEM_CMT + 1]; /* by kind; NULL if the data lack it */
    size_t doses;
} Events;

static double value_of(const Events *events, ItemKind kind, size_t row)
{
    return events->values[kind] ? events->values[kind][row] : 0;
}

static bool check_dose(Events *events, const Record *dose, Error *error)
{
    size_t compartment = dose->compartment ? dose->compartment : events->source->default_dose;
    events->doses += 1 + dose->additional;
    if (dose->amount < 0 || dose->interval < 0 || dose->off)
        return FAIL(error, "a dose cannot have a negative AMT, II or CMT");
    if (dose->rate < 0 && dose->rate != -1 && dose->rate != -2)
        return FAIL(error, "RATE is %g; it must be 0 or more, or -1 or -2", dose->rate);
    if (dose->rate < 0 && !program_models_rate(events->program, compartment, dose->rate))
        return FAIL(error, "RATE is %g, which needs %c%zu in $PK", dose->rate,
                    dose->rate == -1 ? 'R' : 'D', compartment);
    if (dose->interval == 0 && (dose->additional > 0 || (dose->steady && dose->amount > 0)))
        return FAIL(error, "this dose repeats, by ADDL or SS, but II is 0");
    if (dose->steady && dose->amount == 0 && dose->rate == -2)
        return FAIL(error, "a steady infusion without an amount has no duration");
    return events->doses <= MOST_DOSES ||
           FAIL(error, "the data may have %d doses, counting ADDL", MOST_DOSES);
}

static bool read_event(Events *events, size_t row, Record *record, Error *error)
{
    double amount = value_of(events, ITEM_AMT, row), rate = value_of(events, ITEM_RATE, row),
           steady = value_of(events, ITEM_SS, row);
    double compartment = value_of(events, ITEM_CMT, row),
           additional = value_of(events, ITEM_ADDL, row);
    bool missing = value_of(events, ITEM_MDV, row) != 0,
         doses = amount != 0 || rate != 0 || steady != 0;
    double event = events->values[ITEM_EVID] ? value_of(events, ITEM_EVID, row)
                   : doses                   ? 1
                   : missing                 ? 2
                                             : 0;
    *record = (Record){value_of(events, ITEM_TIME, row), row, .observation = !missing && event == 0,
                       .observed = value_of(events, ITEM_DV, row)};
    if (events->source->advan == 0) {
        record->observation = !missing;
        return true;
    }
    if (event != floor(event) || event < 0 || event > 4)
        return FAIL(error, "EVID is %g; it must be 0 to 4", event);
    if (doses && event != 1 && event != 4)
        return FAIL(error, "EVID is %g, but AMT, RATE or SS gives a dose", event);
    if (fabs(compartment) > (double)events->source->compartments.count && event != 3)
        return FAIL(error,
                    "CMT is %g, but the model has %zu compartments. The output compartment is not "
                    "supported",
                    compartment, events->source->compartments.count);
    if (steady != floor(steady) || steady < 0 || steady > 3 || additional < 0 ||
        additional > MOST_DOSES)
        return FAIL(error, "SS must be 0 to 3, and ADDL from 0 to %d", MOST_DOSES);
    record->reset = event >= 3;
    record->compartment = event == 3 ? 0 : (size_t)fabs(compartment);
    record->off = compartment < 0 && event != 3;
    record->on = compartment > 0 && event == 2;
    if (record->off && !program_can_switch(events->program, record->compartment))
        return FAIL(
            error, "switching off compartment %zu, which is fed and feeds others, is not supported",
            record->compartment);
    record->dose = (event == 1 || event == 4) && (amount != 0 || steady != 0);
    if (!record->dose)
        return true;
    record->amount = amount;
    record->rate = rate;
    record->steady = steady == 3 ? 1 : (int)steady;
    record->additional = (size_t)additional;
    record->interval = value_of(events, ITEM_II, row);
    return check_dose(events, record, error);
}

/* By the dataset's rows. A column that the user derived anew takes the place of the file's. */
static const Item *items_with_values(Pool *pool, const Control *control, const ControlData *data,
                                     const Dataset *dataset)
{
    const ProgramSource *source = &program_facts(control->model.program)->source;
    Item *items = pool_copy(pool, source->items, source->item_count, sizeof *items);
    size_t rows = dataset->records->rows;
    for (size_t i = 0; i < control->column_count; i++) {
        if (!data->columns[i])
            continue;
        const Column *column = table_find(dataset->records, control->columns[i].label, NULL);
        double *values = POOL_NEW(pool, double, rows);
        for (size_t row = 0, own = 0; row < rows; row++) {
            while (data->lines[own] != dataset->lines[row])
                own++;
            values[row] =
                column && column->formula ? column_number(column, row) : data->columns[i][own];
        }
        items[control->columns[i].item].values = values;
    }
    return items;
}

static void count_fate(Records *records, const Record *record, bool is_sample)
{
    Fated *fated = &records->fates[record->dose          ? FATE_DOSE
                                   : record->observation ? FATE_SAMPLE
                                   : is_sample           ? FATE_MDV
                                                         : FATE_OTHER];
    fated->row = fated->count++ ? fated->row : record->row;
}

const Records *control_records(Pool *pool, const Control *control, const ControlData *data,
                               const Dataset *dataset, Model *model, Error *error)
{
    Events events = {&program_facts(model->program)->source, model->program};
    model->items = items_with_values(pool, control, data, dataset);
    for (size_t i = 0; i < events.source->item_count; i++) {
        if (model->items[i].kind <= ITEM_CMT)
            events.values[model->items[i].kind] = model->items[i].values;
    }
    Records *records = POOL_NEW(pool, Records, 1);
    *records = (Records){dataset, POOL_NEW(pool, Record, dataset->records->rows),
                         (size_t *)dataset->first_records, .limit = NAN};
    for (size_t row = 0, subject = 0; row < dataset->records->rows; row++) {
        Record *record = &records->items[row];
        subject += row == dataset->first_records[subject + 1];
        bool read = read_event(&events, row, record, error);
        if (read && events.source->advan && row > dataset->first_records[subject] &&
            record->time < record[-1].time && !record->reset)
            read = FAIL(error, "TIME goes back from %g to %g without a reset, EVID 3 or 4",
                        record[-1].time, record->time);
        if (!read) {
            error_prefix(error, "%s, line %zu: ", data->path, dataset_line(dataset, row));
            return NULL;
        }
        count_fate(records, record, value_of(&events, ITEM_EVID, row) == 0);
    }
    if (records->fates[FATE_SAMPLE].count == 0)
        error_set(error, false, "%s has no observation", data->path);
    return records->fates[FATE_SAMPLE].count > 0 ? records : NULL;
}
