/* What the names and words of pharmacometric files usually mean. */
#ifndef PKCOV_TABLE_VOCABULARY_H
#define PKCOV_TABLE_VOCABULARY_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    NAME_UNKNOWN,
    NAME_SUBJECT,
    NAME_STUDY,
    NAME_IDENTIFIER,
    NAME_TIME,
    NAME_EVENT,       /* only found in records */
    NAME_MAYBE_EVENT, /* an event column if the file holds records */
    NAME_DATE,
    NAME_CONTINUOUS,
    NAME_CATEGORICAL,
    NAME_TEXT,
} NameKind;

/* Letter case and punctuation do not count. */
NameKind name_kind(const char *name);
/* A measurement that is never 0, such as WT. */
bool name_is_size(const char *name);
/* From 1 for the surest name of a subject column; 0 for any other. */
size_t name_subject_rank(const char *name);

/* Whether `word` is in a list such as " a b c ", in any letter case. */
bool word_is_in(const char *word, const char *list);
bool word_is_unit(const char *word);
/* Such as Total and Mean, which head a spreadsheet's last rows. */
bool word_is_total(const char *word);
/* Blank, or NONMEM's dot. */
bool word_is_blank(const char *word);
/* That, or NA and its like. */
bool word_is_missing(const char *word);

#endif
