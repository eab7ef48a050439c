/* What one column of a sheet holds, while its role is decided. */
#ifndef PKCOV_TABLE_SURVEY_H
#define PKCOV_TABLE_SURVEY_H

#include "table/sheet.h"
#include "table/vocabulary.h"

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
} Survey;

Survey survey_of(Sheet *sheet, size_t index, bool records);
const char *survey_word(const Survey *survey, size_t row);
bool survey_has_strays(const Survey *survey);
/* Makes the words missing, and gives the column a fault that says so. */
void survey_set_strays_aside(Survey *survey);
void survey_question_subject(const Survey *survey);

/* Makes levels of the words, and of any numbers among them. */
void make_word_levels(Survey *survey);
void merge_letter_cases(Sheet *sheet, Column *column);
void find_level_codes(Pool *pool, Column *column);
bool has_value_labels(const Survey *survey);
void apply_value_labels(const Survey *survey);

#endif
