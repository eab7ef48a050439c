/* Splits text into rows of fields with libcsv, and counts its lines. */
#ifndef PKCOV_TABLE_READ_TEXT_SPLITTER_H
#define PKCOV_TABLE_READ_TEXT_SPLITTER_H

#include "table/read/rows.h"

#include <csv.h>

typedef struct {
    struct csv_parser csv;
    Error *error;
    Separator separator;
    Row row;
    char *text; /* of the row's fields */
    size_t used, room;
    size_t line;
    bool in_quotes; /* as far as libcsv has been asked about the current field */
    bool after_return, has_quotes, stopped;
    /* Set by the owner. Returns false to stop. */
    bool (*take)(void *context, const Row *row);
    void *context;
} Splitter;

/* `most_bytes` is all that it will be given. */
Splitter *splitter_new(Pool *pool, Separator separator, size_t most_bytes, Error *error);
void splitter_into(Splitter *splitter, Rows *rows);
/* These return false once it has failed or been stopped. */
bool splitter_feed(Splitter *splitter, const char *text, size_t size);
bool splitter_finish(Splitter *splitter);

char separator_byte(Separator separator);

#endif
