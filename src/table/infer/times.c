/* Turns clock times and dates into hours since a subject's first record, as NM-TRAN does. */
#include "pkcov/table/unit.h"
#include "table/infer/dates.h"
#include "table/infer/vocabulary.h"
#include "table/prepare/refine.h"
#include "table/read/sheet.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>

typedef struct {
    Sheet *sheet;
    Pool *scratch;
    Column *time;
    const Column *date;
    double *days; /* of each word of the date column */
} Timer;

static Texts words_of(const Sheet *sheet, const Column *column)
{
    return sheet->raw[column - sheet->table.columns].words->texts;
}

/* The value of each word of a column, or NaN. Returns the first row with a NaN, or the count. */
static size_t read_words(const Timer *timer, const Column *column, const char *order, bool clocks,
                         double **values)
{
    Texts words = words_of(timer->sheet, column);
    *values = POOL_NEW(timer->scratch, double, words.count);
    for (size_t i = 0; i < words.count; i++) {
        double *value = &(*values)[i];
        if (clocks && clock_parse(words.items[i], value))
            continue;
        bool dated = order && (!clocks || is_date_or_time(words.items[i])) &&
                     date_parse(words.items[i], order, value);
        *value = dated ? *value * (clocks ? 24 : 1) : NAN;
    }
    size_t row = 0;
    for (; row < timer->sheet->table.rows; row++) {
        size_t word = word_of_cell(column->values[row]);
        if (word != NO_WORD && isnan((*values)[word]))
            break;
    }
    return row;
}

static double days_spanned(const Timer *timer, const Column *column, const double *days)
{
    const Dataset *dataset = timer->sheet->dataset;
    double sum = 0;
    for (size_t i = 0; i < dataset->subject_count; i++) {
        for (size_t row = dataset->first_records[i] + 1; row < dataset->first_records[i + 1];
             row++) {
            size_t word = word_of_cell(column->values[row]),
                   before = word_of_cell(column->values[row - 1]);
            sum += word != NO_WORD && before != NO_WORD ? fabs(days[word] - days[before]) : 0;
        }
    }
    return sum;
}

/* NONMEM's order for the column's name, unless the dates make more sense with the day first. */
static size_t read_dates(const Timer *timer, const Column *column, bool clocks, double **values)
{
    Sheet *sheet = timer->sheet;
    Texts words = words_of(sheet, column);
    size_t rows = sheet->table.rows;
    static const char *const orders[] = {"dmy", "ymd", "ydm"};
    if (word_is_in(column->name, " DAT1 DAT2 DAT3 "))
        return read_words(timer, column, orders[column->name[3] - '1'], clocks, values);
    double *day_first;
    size_t failed = read_words(timer, column, "mdy", clocks, values);
    assert(*values);
    if (words.count == 0 || read_words(timer, column, "dmy", clocks, &day_first) < rows ||
        memcmp(*values, day_first, words.count * sizeof(double)) == 0)
        return failed;
    if (failed < rows || strchr(words.items[words.count - 1], '.')) {
        *values = day_first;
        return rows;
    }
    /* Both orders can be read, so the one in which each subject's dates lie closer is right. */
    if (days_spanned(timer, column, day_first) < days_spanned(timer, column, *values))
        *values = day_first;
    sheet_note(sheet, "%s was read as %s, which keeps each subject's dates closest.", column->name,
               *values == day_first ? "day/month/year" : "month/day/year");
    return rows;
}

/* Returns whether any of the words was a time. */
static bool convert_clocks(const Timer *timer, Column *column)
{
    double *hours;
    bool converted = false;
    read_dates(timer, column, true, &hours);
    for (size_t row = 0; row < timer->sheet->table.rows; row++) {
        size_t word = word_of_cell(column->values[row]);
        if (word != NO_WORD && !isnan(hours[word])) {
            column->values[row] = hours[word];
            converted = true;
        }
    }
    column->unit = converted ? "h" : column->unit;
    return converted;
}

static double day_at(const Timer *timer, size_t row)
{
    double day = timer->date->values[row];
    if (word_of_cell(day) != NO_WORD)
        return floor(timer->days[word_of_cell(day)]);
    if (day >= 19000101 && day <= 22000101) {
        char text[DATE_SIZE];
        int digits = (int)day;
        snprintf(text, sizeof text, "%d-%d-%d", digits / 10000, digits / 100 % 100, digits % 100);
        return date_parse(text, "ymd", &day) ? day : NAN;
    }
    return day;
}

/* What TIME could be, beside a date. */
typedef struct {
    bool elapsed; /* hours that run on from day to day, so that the date is only for the record */
    bool daily;   /* the time of day, or the hours since that day's dose */
    bool from_zero;
    size_t row; /* the first on a later date, where that makes a difference; 0 if there is none */
} Readings;

static Readings readings_of(const Timer *timer, bool clocks)
{
    const Dataset *dataset = timer->sheet->dataset;
    const double *times = timer->time->values;
    Readings readings = {true, true, true};
    for (size_t subject = 0; subject < dataset->subject_count; subject++) {
        size_t first = dataset->first_records[subject];
        for (size_t row = first; row < dataset->first_records[subject + 1]; row++) {
            double days = day_at(timer, row) - day_at(timer, first);
            readings.elapsed &= !(fabs(times[row] - times[first] - 24 * days) >= 24);
            readings.elapsed &= row == first || !(times[row] < times[row - 1]);
            readings.daily &= !(times[row] > 24) && (times[row] != 24 || clocks);
            readings.from_zero &= !(times[first] > 0);
            readings.row = !readings.row && fabs(days) > 0 ? row : readings.row;
        }
    }
    return readings;
}

/* NM-TRAN always adds the date. That is wrong where TIME has run on by itself. */
static bool needs_dates(const Timer *timer, bool clocks)
{
    Sheet *sheet = timer->sheet;
    const char *unit = timer->time->unit;
    if (map_column(timer->scratch, sheet->options->map, MEANING_DATE))
        return true;
    if (unit && unit_ratio(unit, "h") != 1)
        return false;
    Readings readings = readings_of(timer, clocks);
    if (!readings.row || readings.elapsed != readings.daily ||
        (readings.daily && (clocks || !readings.from_zero)))
        return readings.daily && (clocks || readings.row || isnan(day_at(timer, 0)));
    timer->time->fault = pool_printf(
        sheet->pool,
        "%s: %s moves on, and it is not clear whether %s has run on with it. Give {{map DATE=%s}} "
        "to add the days to it, as NONMEM does, or {{map DATE=none}} if it counts them already",
        sheet_place(sheet, readings.row), timer->date->name, timer->time->name, timer->date->name);
    return false;
}

static bool add_dates(Timer *timer)
{
    Sheet *sheet = timer->sheet;
    for (size_t row = 0; row < sheet->table.rows; row++) {
        if (isnan(timer->time->values[row]))
            continue;
        double day = day_at(timer, row);
        if (isnan(day)) {
            timer->time->fault = pool_printf(
                sheet->pool,
                "%s, column %s: no valid date, so %s is unknown. NONMEM's DATE is "
                "month/day/year, DAT1 day/month/year, DAT2 year/month/day and DAT3 year/day/month",
                sheet_place(sheet, row), timer->date->name, timer->time->name);
            return false;
        }
        timer->time->values[row] += 24 * day;
    }
    return true;
}

static void count_from_first_record(const Timer *timer)
{
    const Dataset *dataset = timer->sheet->dataset;
    double *times = timer->time->values;
    for (size_t subject = 0; subject < dataset->subject_count; subject++) {
        double origin = NAN;
        for (size_t row = dataset->first_records[subject];
             row < dataset->first_records[subject + 1]; row++) {
            if (isnan(times[row]))
                continue;
            origin = isnan(origin) ? times[row] : origin;
            /* Hours since 1970 are exact to about a microsecond. */
            times[row] = rint((times[row] - origin) * 3.6e6) / 3.6e6;
        }
    }
    timer->time->unit = "h";
}

/* The column that the user names, else the one with the surest name. */
static Column *find_column(const Timer *timer, Meaning meaning)
{
    const Table *table = &timer->sheet->table;
    const char *mapped = map_column(timer->scratch, timer->sheet->options->map, meaning);
    if (mapped)
        return table_find(table, mapped, NULL);
    Column *best = NULL;
    for (Column *column = table->columns; column < table->columns + table->width; column++) {
        Name name = name_read(column->name);
        if (name.meaning == meaning && name.kind != NAME_DOUBTFUL &&
            (!best || name.rank < name_read(best->name).rank))
            best = column;
    }
    return best;
}

void sheet_convert_times(Sheet *sheet)
{
    Timer timer = {.sheet = sheet, .scratch = pool_new()};
    timer.time = find_column(&timer, MEANING_TIME);
    timer.date = find_column(&timer, MEANING_DATE);
    bool clocks = false;
    for (size_t i = 0; i < sheet->table.width; i++) {
        Column *column = &sheet->table.columns[i];
        Name name = name_read(column->name);
        bool timed = column == timer.time || name.kind == NAME_TIME || name.meaning == MEANING_II ||
                     name.meaning == MEANING_DUR;
        bool converted = timed && words_of(sheet, column).count && convert_clocks(&timer, column);
        clocks |= converted && column == timer.time;
    }
    if (timer.time && timer.date)
        read_dates(&timer, timer.date, false, &timer.days);
    bool dated = timer.time && timer.date && needs_dates(&timer, clocks);
    if (dated ? add_dates(&timer) : clocks) {
        count_from_first_record(&timer);
        sheet_note(sheet, "%s%s%s became hours since each subject's first record.",
                   dated ? timer.date->name : "", dated ? " and " : "", timer.time->name);
    }
    pool_free(timer.scratch);
}
