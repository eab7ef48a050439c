/* Turns clock times and dates into hours since a subject's first record, as NM-TRAN does. */
#include "table/dates.h"
#include "table/sheet.h"
#include "table/vocabulary.h"

#include <ctype.h>
#include <stdio.h>

typedef struct {
    Sheet *sheet;
    Pool *scratch;
    Column *time;
    const Column *date;
    const double *days; /* of each word of the date column */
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

/* NONMEM's order for the column's name, unless the dates only make sense with the day first. */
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
    if (read_words(timer, column, "dmy", clocks, &day_first) < rows ||
        memcmp(*values, day_first, words.count * sizeof(double)) == 0)
        return failed;
    if (failed < rows || strchr(words.items[words.count - 1], '.')) {
        *values = day_first;
        return rows;
    }
    sheet_note(sheet,
               "%s was read as month/day/year, as in NONMEM; call it DAT1 for day/month/year.",
               column->name);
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

/* Whether TIME has already run on from day to day, so that the date is only for the record. */
static bool is_elapsed(const Timer *timer, bool clocks)
{
    const Dataset *dataset = timer->sheet->dataset;
    const double *times = timer->time->values;
    const char *unit = timer->time->unit;
    if (unit && tolower((unsigned char)*unit) != 'h')
        return true;
    bool from_zero = !clocks;
    for (size_t subject = 0; subject < dataset->subject_count; subject++) {
        size_t first = dataset->first_records[subject];
        from_zero &= !(times[first] > 0);
        for (size_t row = first; row < dataset->first_records[subject + 1]; row++) {
            if (times[row] > 24)
                return true;
            from_zero &= row == first || !(times[row] < times[row - 1]);
        }
    }
    /* Day numbers are there to be added. */
    return from_zero && !(timer->date->values[0] < 10000);
}

static bool add_dates(Timer *timer)
{
    Sheet *sheet = timer->sheet;
    double *days;
    read_dates(timer, timer->date, false, &days);
    timer->days = days;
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

void sheet_convert_times(Sheet *sheet)
{
    Timer timer = {.sheet = sheet, .scratch = pool_new()};
    bool clocks = false;
    for (size_t i = 0; i < sheet->table.width; i++) {
        Column *column = &sheet->table.columns[i];
        NameKind kind = name_kind(column->name);
        bool timed = kind == NAME_TIME || word_is_in(column->name, " II DUR ");
        bool converted = timed && words_of(sheet, column).count && convert_clocks(&timer, column);
        if (text_same(column->name, "TIME")) {
            timer.time = column;
            clocks = converted;
        } else if (kind == NAME_DATE && !timer.date) {
            timer.date = column;
        }
    }
    bool dated = timer.time && timer.date && !is_elapsed(&timer, clocks);
    if (dated ? add_dates(&timer) : clocks) {
        count_from_first_record(&timer);
        sheet_note(sheet, "%s%s%s became hours since each subject's first record.",
                   dated ? timer.date->name : "", dated ? " and " : "", timer.time->name);
    }
    pool_free(timer.scratch);
}
