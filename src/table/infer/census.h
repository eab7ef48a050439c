/* What one column of a sheet holds, while its role is decided. */
#ifndef PKCOV_TABLE_INFER_CENSUS_H
#define PKCOV_TABLE_INFER_CENSUS_H

#include "table/infer/vocabulary.h"
#include "table/read/sheet.h"

enum {
    FEW_CODES = 6 /* whole numbers with no more values than this are a category */
};

typedef struct {
    Sheet *sheet;
    Column *column;
    RawColumn *raw;
    NameKind kind;
    size_t numbers, words; /* cells */
    size_t first_word;     /* a row */
} Census;

Census census_of(Sheet *sheet, size_t index, bool records);
const char *census_word(const Census *census, size_t row);
bool census_has_strays(const Census *census);
/* Makes the words missing, and gives the column a fault that says so. */
void census_set_strays_aside(Census *census);
void census_question_subject(const Census *census);

/* Makes levels of the words, and of any numbers among them. */
void make_word_levels(Census *census);
void merge_letter_cases(Sheet *sheet, Column *column);
void find_level_codes(Pool *pool, Column *column);
bool has_value_labels(const Census *census);
void apply_value_labels(const Census *census);

#endif
