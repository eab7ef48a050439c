/* A second look at the words of a column, some of which are numbers after all. */
#ifndef PKCOV_TABLE_INFER_SPELLING_H
#define PKCOV_TABLE_INFER_SPELLING_H

#include "table/read/sheet.h"

/* Without what spreadsheets put around it. The same pointer if there is nothing. */
const char *word_unwrapped(Pool *pool, const char *word);
/* Sets `cells[i]` where word i is a number. It passes over NULL words. */
void find_numbers_in_words(Sheet *sheet, size_t index, Texts words, double *cells);

#endif
