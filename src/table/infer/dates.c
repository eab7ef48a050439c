#include "table/infer/dates.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum {
    CENTURY_PIVOT = 50, /* as in NONMEM, the year 50 is 2050 and 51 is 1951 */
    COMMON_YEAR = 2001, /* for dates without one */
};

/* Reads one to `most` digits and advances; else -1. */
static int take_number(const char **text, size_t most)
{
    size_t length = strspn(*text, "0123456789");
    if (length == 0 || length > most)
        return -1;
    int number = (int)strtol(*text, NULL, 10);
    *text += length;
    return number;
}

bool clock_parse(const char *text, double *hours)
{
    double sign = *text == '-' ? -1 : 1;
    text += sign < 0;
    int whole = take_number(&text, 6);
    if (whole < 0 || *text++ != ':')
        return false;
    int minutes = take_number(&text, 2);
    double seconds = 0;
    if (text[0] == ':' && isdigit((unsigned char)text[1])) {
        char *end;
        seconds = strtod(text + 1, &end);
        text = end;
    }
    text += strspn(text, " ");
    bool afternoon = strcasecmp(text, "PM") == 0;
    if (afternoon || strcasecmp(text, "AM") == 0)
        whole = whole % 12 + (afternoon ? 12 : 0);
    else if (*text && strcmp(text, "Z") != 0 && strcmp(text, "UTC") != 0)
        return false;
    *hours = sign * (whole + minutes / 60.0 + seconds / 3600);
    return minutes >= 0 && minutes < 60 && seconds < 61;
}

/* Reads a month's name and advances; else -1. */
static int take_month(const char **text)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    size_t length = 0;
    while (isalpha((unsigned char)(*text)[length]))
        length++;
    for (int month = 0; month < 12 && length >= 3; month++) {
        if (strncasecmp(*text, months[month], length) == 0) {
            *text += length;
            return month + 1;
        }
    }
    return -1;
}

static bool count_days(int year, int month, int day, double *days)
{
    if (year < 100)
        year += year <= CENTURY_PIVOT ? 2000 : 1900;
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *days = (double)timegm(&date) / SECONDS_PER_DAY;
    return date.tm_mon == month - 1 && date.tm_mday == day;
}

bool date_parse(const char *text, const char *order, double *days)
{
    int parts[3];
    size_t count = 0;
    for (; count < 3 && *text; count++) {
        text += count ? strspn(text, "-/., ") : 0;
        bool named = isalpha((unsigned char)*text);
        parts[count] = named ? take_month(&text) : take_number(&text, 4);
        if (parts[count] < 0)
            return false;
        if (named && count < 2 && order[count] != 'm')
            order = count == 0 ? "mdy" : "dmy";
    }
    if (count == 3 && parts[0] > 999 && order[0] != 'y')
        order = "ymd";
    int year = COMMON_YEAR;
    int month = 0;
    int day = 0;
    for (size_t i = 0; i < count; i++) {
        order += count == 2 && *order == 'y';
        *(*order == 'y' ? &year : *order == 'm' ? &month : &day) = parts[i];
        order++;
    }
    double hours = 0;
    if (!count_days(year, month, day, days) || (*text && !clock_parse(text + 1, &hours)))
        return false;
    *days += hours / 24;
    return true;
}

/* Short texts such as 1-3 and 1:40 are more often ranges and titres. */
bool is_date_or_time(const char *text)
{
    double value;
    size_t length = strlen(text);
    if (length >= strlen("08:30") && text[1] != ':' && clock_parse(text, &value))
        return true;
    return length >= strlen("1/1/20") &&
           (date_parse(text, "mdy", &value) || date_parse(text, "dmy", &value));
}

size_t clock_format(char text[DATE_SIZE], double seconds)
{
    if (!(fabs(seconds) < 1e9))
        return 0;
    long whole = lrint(fabs(seconds));
    return snprintf(text, DATE_SIZE, "%s%02ld:%02ld:%02ld", seconds < 0 ? "-" : "", whole / 3600,
                    whole / 60 % 60, whole % 60);
}

size_t date_format(char text[DATE_SIZE], double seconds)
{
    struct tm date;
    time_t whole = fabs(seconds) < 2e10 ? (time_t)llrint(seconds) : 0;
    if (!(fabs(seconds) < 2e10) || !gmtime_r(&whole, &date))
        return 0;
    if (whole % SECONDS_PER_DAY == 0)
        return strftime(text, DATE_SIZE, "%Y-%m-%d", &date);
    return strftime(text, DATE_SIZE, "%Y-%m-%dT%H:%M:%S", &date);
}
