/* Calendar dates and clock times, to and from text. Days count from 1970-01-01. */
#ifndef PKCOV_TABLE_INFER_DATES_H
#define PKCOV_TABLE_INFER_DATES_H

#include <stdbool.h>
#include <stddef.h>

enum {
    DATE_SIZE = 40,
    SECONDS_PER_DAY = 86400,
};

/* 8:30, 08:30:15.5, 100:00 or 8:30 PM. */
bool clock_parse(const char *text, double *hours);
/*
 * A date, with a time of day if it has one. `order` is such as "dmy", and matters only where
 * neither a month's name nor a leading year of four digits settles it.
 */
bool date_parse(const char *text, const char *order, double *days);
bool is_date_or_time(const char *text);

/* These return the length written, or 0 for a value that is out of all reason. */
size_t clock_format(char text[DATE_SIZE], double seconds);
/* As ISO 8601, with the time of day unless it is midnight. */
size_t date_format(char text[DATE_SIZE], double seconds);

#endif
