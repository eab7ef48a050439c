/* Reads the rows of a long text on all threads, with the result that one thread would have. */
#ifndef PKCOV_TABLE_READ_TEXT_PIECES_H
#define PKCOV_TABLE_READ_TEXT_PIECES_H

#include "table/read/text/splitter.h"

typedef struct Pieces Pieces;

/* `splitter` passes its rows to `rows`, and those fill `sheet`. */
Pieces *pieces_new(Pool *scratch, Splitter *splitter, Rows *rows, Sheet *sheet);
/* As splitter_feed. */
bool pieces_feed(Pieces *pieces, const char *text, size_t size);

#endif
