/* What a column stands for. That is decided once, from its name and its values together. */
#ifndef PKCOV_TABLE_MEANING_H
#define PKCOV_TABLE_MEANING_H

#include <stdbool.h>

typedef enum {
    MEANING_NONE,
    /* NONMEM's data items, and what else describes a record. */
    MEANING_TIME,
    MEANING_DV,
    MEANING_AMT,
    MEANING_EVID,
    MEANING_MDV,
    MEANING_RATE,
    MEANING_DUR,
    MEANING_ADDL,
    MEANING_SS,
    MEANING_II,
    MEANING_CMT,
    MEANING_DVID,
    MEANING_CENS,
    MEANING_LLOQ,
    MEANING_OCC,
    MEANING_DATE,
    MEANING_ROUTE, /* from here on, a column can be a covariate too */
    MEANING_AGE,
    MEANING_WEIGHT,
    MEANING_HEIGHT,
    MEANING_SEX,
    MEANING_PMA, /* postmenstrual age */
    MEANING_GA,  /* gestational age at birth */
    MEANING_CREATININE,
    MEANING_ALBUMIN,
    MEANING_ALT,
    MEANING_AST,
    MEANING_ALP,
    MEANING_BILIRUBIN,
    MEANING_HAEMOGLOBIN,
    MEANING_HAEMATOCRIT,
    /* Of how a survey was sampled. Several columns may have these. */
    MEANING_SURVEY_WEIGHT,
    MEANING_SURVEY_DESIGN,
    MEANING_COUNT,
} Meaning;

/* As the setting `map` spells them, and NULL-terminated. */
extern const char *const meaning_names[];

/* What a name alone suggests, for a column that has no values to look at. */
Meaning meaning_of_name(const char *name);

/* Such as RACE and CYP2D6, which no age changes. */
bool name_says_inborn(const char *name);

typedef enum {
    SEX_MALE,
    SEX_FEMALE,
    SEX_EITHER,
    SEXES,
} Sex;

Sex sex_of_word(const char *word);

typedef enum {
    ROUTE_UNKNOWN,
    ROUTE_INTRAVENOUS,
    ROUTE_ABSORBED,
} Route;

/* Of a text such as "100 mg IV", or a compartment's name such as "depot". */
Route route_of_word(const char *word);
/* Such as BLQ and <LLOQ. */
bool word_says_censored(const char *word);

#endif
