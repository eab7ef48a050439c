/* What the names and words of pharmacometric files usually mean. */
#ifndef PKCOV_TABLE_INFER_VOCABULARY_H
#define PKCOV_TABLE_INFER_VOCABULARY_H

#include "pkcov/table/table.h"
#include "pkcov/table/unit.h"

typedef enum {
    NAME_UNKNOWN,
    NAME_SUBJECT,
    NAME_STUDY,
    NAME_IDENTIFIER,
    NAME_TIME,
    NAME_EVENT,    /* only found in records */
    NAME_RECORD,   /* an event column if the file holds records */
    NAME_DOUBTFUL, /* an event column or a covariate, as its values show: CP, RATE, TAU */
    NAME_DATE,
    NAME_CONTINUOUS,
    NAME_SIZE, /* continuous, and never 0 */
    NAME_CATEGORICAL,
    NAME_TEXT,
} NameKind;

typedef struct {
    NameKind kind;
    Meaning meaning;  /* that it suggests */
    size_t rank;      /* among the names of that kind or meaning, the surest has the lowest */
    const char *unit; /* where one ends the name, as in Time_h; else NULL */
} Name;

/* Letter case and punctuation do not count. */
Name name_read(const char *name);

static inline NameKind name_kind(const char *name)
{
    return name_read(name).kind;
}

static inline bool kind_is_measured(NameKind kind)
{
    return kind == NAME_CONTINUOUS || kind == NAME_SIZE;
}

/* Such as Total and Mean, which head a spreadsheet's last rows. */
bool word_is_total(const char *word);
/* Blank, or NONMEM's dot. */
bool word_is_blank(const char *word);
/* That, or NA and its like, or a spreadsheet's error. */
bool word_is_missing(const char *word);

/* An NA that the file marks as text, as a spreadsheet would guard it. It may be North America. */
#define TEXT_NA "'NA'"

#endif
