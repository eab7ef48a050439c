/*
 * Gives columns their meanings. A name proposes one, and the values must bear it out: a DURATION
 * that stands on every row is no infusion time, and a CP that never changes is no concentration.
 */
#include "table/core/levels.h"
#include "table/infer/vocabulary.h"
#include "table/prepare/refine.h"

#include <math.h>
#include <string.h>

const char *const meaning_names[] = {
    "none", "TIME", "DV",   "AMT",   "EVID",          "MDV",           "RATE",
    "DUR",  "ADDL", "SS",   "II",    "CMT",           "DVID",          "CENS",
    "LLOQ", "OCC",  "DATE", "ROUTE", "AGE",           "WEIGHT",        "HEIGHT",
    "SEX",  "PMA",  "GA",   "SCR",   "ALB",           "ALT",           "AST",
    "ALP",  "BILI", "HGB",  "HCT",   "SURVEY-WEIGHT", "SURVEY-DESIGN", NULL};

enum {
    FEW_LEVELS = 6
};

Meaning meaning_of_name(const char *name)
{
    return name_read(name).meaning;
}

bool name_says_inborn(const char *name)
{
    static const char *const stems[] = {"RAC", "ETHN", "RIDRETH", "GENO",    "PHENO",
                                        "CYP", "UGT",  "SLCO",    "COUNTRY", "REGION"};
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        if (strncasecmp(name, stems[i], strlen(stems[i])) == 0)
            return true;
    }
    return text_mentions(name, " RACE ETHNICITY GENOTYPE PHENOTYPE BIRTH ");
}

Route route_of_word(const char *word)
{
    bool intravenous = text_mentions(word, " IV intravenous intravenously bolus infusion infused "
                                           "central centr center centre plasma ");
    bool absorbed = text_mentions(word, " oral orally PO SC SQ subcut subcutaneous intramuscular "
                                        "extravascular EV IM tablet capsule sublingual rectal "
                                        "transdermal inhaled intranasal depot gut absorption ");
    return absorbed ? ROUTE_ABSORBED : intravenous ? ROUTE_INTRAVENOUS : ROUTE_UNKNOWN;
}

bool word_says_censored(const char *word)
{
    return text_mentions(word, " BLQ BQL BLOQ BLLOQ LLOQ LOQ censored ");
}

const char *map_column(Pool *pool, Texts map, Meaning meaning)
{
    const char *name = NULL;
    for (size_t i = 0; i < map.count; i++) {
        Texts pairs = text_split(pool, map.items[i], ",");
        for (size_t j = 0; j < pairs.count; j++) {
            Texts parts = text_split(pool, pairs.items[j], "=");
            if (parts.count == 2 && text_same(parts.items[0], meaning_names[meaning]))
                name = parts.items[1];
        }
    }
    return name;
}

/* What the tests of a column's values look at. */
typedef struct {
    Refiner *refiner;
    const Table *records;
    const Name *names; /* of each column */
    bool repeated;     /* subjects have several rows, or the names say that rows are events */
} Evidence;

static bool changes_within_subjects(const Dataset *dataset, const Column *column)
{
    for (size_t i = 0; i < dataset->subject_count; i++) {
        double first = NAN;
        for (size_t row = dataset->first_records[i]; row < dataset->first_records[i + 1]; row++) {
            if (islessgreater(column->values[row], first))
                return true;
            first = isnan(first) ? column->values[row] : first;
        }
    }
    return false;
}

/* As a covariate does that is written on every row. */
static bool repeats_within_subjects(const Dataset *dataset, const Column *column)
{
    size_t filled = 0;
    for (size_t row = 0; row < dataset->first_records[dataset->subject_count]; row++)
        filled += !isnan(column->values[row]);
    return filled > dataset->subject_count && !changes_within_subjects(dataset, column);
}

static bool mostly_rises(const Dataset *dataset, const Column *column)
{
    size_t rises = 0, falls = 0;
    for (size_t i = 0; i < dataset->subject_count; i++) {
        for (size_t row = dataset->first_records[i] + 1; row < dataset->first_records[i + 1];
             row++) {
            rises += column_number(column, row) > column_number(column, row - 1);
            falls += column_number(column, row) < column_number(column, row - 1);
        }
    }
    return rises > 2 * falls;
}

static bool is_within(const Column *column, size_t rows, double least, double most)
{
    for (size_t row = 0; row < rows; row++) {
        double value = column_number(column, row);
        if (value < least || value > most || value > floor(value))
            return false;
    }
    return true;
}

/* Whether it is above 0 on most of the rows that give no dose. */
static bool fills_other_rows(const Table *records, const Column *column)
{
    const Column *evid = table_meant(records, MEANING_EVID);
    const Column *amount = table_meant(records, MEANING_AMT);
    size_t others = 0, filled = 0, everywhere = 0;
    for (size_t row = 0; amount && row < records->rows; row++) {
        bool other = evid && !isnan(column_number(evid, row)) ? column_number(evid, row) == 0
                                                              : !(column_number(amount, row) > 0);
        others += other;
        filled += other && column_number(column, row) > 0;
        everywhere += column_number(column, row) > 0;
    }
    return others ? 2 * filled > others : everywhere == records->rows;
}

/* With RATE, DUR or II on rows without a dose, only the user knows what is meant. */
static bool describes_doses(const Evidence *evidence, const Column *column, Meaning meaning)
{
    const Table *records = evidence->records;
    if (!table_meant(records, MEANING_AMT) ||
        (column->unit &&
         text_mentions(column->unit, " y yr yrs year years month months mo bpm beats ")))
        return false;
    if (!fills_other_rows(records, column))
        return true;
    if (meaning == MEANING_II)
        return table_meant(records, MEANING_SS) || table_meant(records, MEANING_ADDL) ||
               (fills_other_rows(records, table_meant(records, MEANING_AMT)) &&
                distinct_numbers(column->values, records->rows, (double[FEW_LEVELS]){0},
                                 FEW_LEVELS) <= FEW_LEVELS);
    Refiner *refiner = evidence->refiner;
    const char *item = meaning_names[meaning];
    refiner->dataset->doubt = pool_printf(
        refiner->pool,
        "%s also stands on rows without a dose, so it may be a covariate and not an infusion's %s. "
        "Give {{map %s=none}} for a covariate, or {{map %s}} for an infusion",
        column->name, meaning == MEANING_RATE ? "rate" : "duration", item,
        pool_printf(refiner->pool, "%s=%s", item, column->name));
    return false;
}

static bool is_centred(const Column *column, size_t rows)
{
    size_t negatives = 0;
    double code = NAN;
    for (size_t row = 0; row < rows; row++) {
        double value = column_number(column, row);
        code = value < 0 && isnan(code) ? value : code;
        negatives += value < 0 && value != code;
    }
    return 10 * negatives > rows;
}

/* Whether the values allow the meaning that the name suggests. */
static bool values_agree(const Evidence *evidence, const Column *column, Name name)
{
    const Dataset *dataset = evidence->refiner->dataset;
    size_t rows = evidence->records->rows;
    if (name.meaning == MEANING_SEX)
        return true;
    if (name.meaning > MEANING_ROUTE)
        return (column->levels.count == 0 || (column->codes && name.kind != NAME_UNKNOWN)) &&
               !is_centred(column, rows);
    if (!evidence->repeated)
        return false;
    if (name.kind != NAME_DOUBTFUL && name.kind != NAME_UNKNOWN)
        return true;
    switch (name.meaning) {
    case MEANING_TIME:
        return mostly_rises(dataset, column);
    case MEANING_DV:
        return !repeats_within_subjects(dataset, column);
    case MEANING_RATE:
    case MEANING_DUR:
    case MEANING_II:
        return describes_doses(evidence, column, name.meaning);
    case MEANING_SS:
        return is_within(column, rows, 0, 3);
    case MEANING_CENS:
        return is_within(column, rows, -1, 1);
    case MEANING_ROUTE:
        return table_meant(evidence->records, MEANING_AMT);
    default:
        return changes_within_subjects(dataset, column);
    }
}

static bool all_levels_name_routes(const Column *column)
{
    bool intravenous = false;
    for (size_t i = 0; i < column->levels.count; i++) {
        const char *level = column->levels.items[i];
        if (route_of_word(level) == ROUTE_UNKNOWN && !text_mentions(level, " placebo none "))
            return false;
        intravenous |= text_mentions(level, " IV intravenous bolus infusion oral PO ");
    }
    return intravenous;
}

/* Some words tell what a column is, whatever it is called. */
static bool words_show(const Evidence *evidence, const Column *column, Meaning meaning)
{
    if (!evidence->repeated || column->levels.count > MAX_LEVELS)
        return false;
    for (size_t i = 0; meaning == MEANING_CENS && i < column->levels.count; i++) {
        if (word_says_censored(column->levels.items[i]) && !table_meant(evidence->records, meaning))
            return true;
    }
    return meaning == MEANING_ROUTE && all_levels_name_routes(column);
}

static void give(Column *column, Meaning meaning, const char *reason)
{
    column->meaning = meaning;
    column->reason = reason;
}

static void find_best(const Evidence *evidence, Meaning meaning)
{
    const Table *records = evidence->records;
    Column *best = NULL, *worded = NULL;
    size_t best_rank = SIZE_MAX;
    bool tied = false; /* as Parent conc and Metabolite conc are */
    for (size_t i = 0; i < records->width; i++) {
        Column *column = &records->columns[i];
        Name name = evidence->names[i];
        if (column->meaning || column->dropped)
            continue;
        if (name.meaning == meaning && name.rank <= best_rank &&
            values_agree(evidence, column, name)) {
            tied = name.rank == best_rank && name.kind == NAME_UNKNOWN && meaning <= MEANING_DV;
            best = name.rank < best_rank ? column : best;
            best_rank = name.rank;
        }
        if ((!worded || column->formula) && words_show(evidence, column, meaning))
            worded = column;
    }
    /* Words say which route is which, and codes do not. */
    if (worded && (!best || meaning == MEANING_ROUTE))
        give(worded, meaning, "by its words");
    else if (best && !tied)
        give(best, meaning,
             name_kind(best->name) == NAME_DOUBTFUL ? "by its name and its values" : "by its name");
}

/* Tens of thousands under a name such as WTMEC2YR: how many people a subject stands for. */
static bool weighs_a_survey(const Table *records, const Column *column, Name name)
{
    const double least = 10000;
    if (name.meaning == MEANING_SURVEY_WEIGHT)
        return true;
    if (column->meaning || column->levels.count || column->unit ||
        !(text_find(column->name, "WT") || text_find(column->name, "WEIGHT") ||
          text_find(column->name, "WGT")))
        return false;
    for (size_t row = 0; row < records->rows; row++) {
        if (column->values[row] > least)
            return true;
    }
    return false;
}

static void find_survey_design(const Evidence *evidence)
{
    const Table *records = evidence->records;
    for (size_t i = 0; i < records->width; i++) {
        if (weighs_a_survey(records, &records->columns[i], evidence->names[i]))
            give(&records->columns[i], MEANING_SURVEY_WEIGHT, "by its name and its values");
    }
    for (size_t i = 0; i < records->width; i++) {
        Column *column = &records->columns[i];
        if (evidence->names[i].meaning == MEANING_SURVEY_DESIGN && !column->meaning &&
            (table_meant(records, MEANING_SURVEY_WEIGHT) ||
             strncasecmp(column->name, "SD", 2) == 0))
            give(column, MEANING_SURVEY_DESIGN, "by its name, in a survey");
    }
}

static bool apply_map(Refiner *refiner)
{
    Pool *pool = refiner->pool;
    Texts pairs = text_split(pool, texts_join(pool, refiner->options->map, ","), ",");
    Texts items = {(const char **)meaning_names + 1, MEANING_COUNT - 1};
    for (size_t i = 0; i < pairs.count; i++) {
        Texts parts = text_split(pool, pairs.items[i], "=");
        if (parts.count != 2 || texts_find(items, parts.items[0]) < 0)
            return FAIL_USAGE(refiner->error,
                              "{{map %s}}: write ITEM=COLUMN or ITEM=none, with ITEM one of %s",
                              pairs.items[i], texts_join(pool, items, ", "));
    }
    for (Meaning meaning = MEANING_TIME; meaning < MEANING_COUNT; meaning++) {
        const char *name = map_column(pool, refiner->options->map, meaning);
        refiner->dataset->mapped[meaning] = name;
        if (!name || text_same(name, "none"))
            continue;
        Column *column = table_find(refiner->records, name, refiner->error);
        if (!column)
            return FAIL_WITHIN(refiner->error, "{{map %s=%s}}: ", meaning_names[meaning], name);
        give(column, meaning, "as given");
    }
    return true;
}

/* A doubtful name alone takes nothing from the covariates. Following the records does. */
static bool follows_records(const Evidence *evidence, const Column *column, Name name)
{
    bool measured = name.meaning == MEANING_TIME || name.meaning == MEANING_RATE ||
                    name.meaning == MEANING_DUR || name.meaning == MEANING_II;
    if (name.kind != NAME_DOUBTFUL || !evidence->repeated ||
        (measured && !mostly_rises(evidence->refiner->dataset, column)))
        return false;
    double distinct[FEW_LEVELS];
    size_t count = distinct_numbers(column->values, evidence->records->rows, distinct, FEW_LEVELS);
    return count == 0 || ((name.meaning != MEANING_DV || count > FEW_LEVELS) &&
                          changes_within_subjects(evidence->refiner->dataset, column));
}

static void settle_role(const Evidence *evidence, Column *column, Name name)
{
    const ReadOptions *options = evidence->refiner->options;
    if (texts_find(options->categorical, column->name) >= 0 ||
        texts_find(options->continuous, column->name) >= 0 || column->role == ROLE_TEXT)
        return;
    bool is_item = column->meaning > MEANING_NONE && column->meaning < MEANING_ROUTE;
    if (column->meaning >= MEANING_SURVEY_WEIGHT)
        column->role = ROLE_SURVEY;
    else if (is_item || (column->meaning == MEANING_ROUTE && name.kind == NAME_DOUBTFUL) ||
             (!column->meaning && follows_records(evidence, column, name)))
        column->role = ROLE_EVENT;
    column->used &= column->role <= ROLE_CATEGORICAL;
}

bool refiner_assign_meanings(Refiner *refiner)
{
    const Table *records = refiner->records;
    Dataset *dataset = refiner->dataset;
    Name *names = POOL_NEW(refiner->pool, Name, records->width);
    Evidence evidence = {refiner, records, names, 3 * dataset->subject_count <= 2 * records->rows};
    for (size_t i = 0; i < records->width; i++) {
        names[i] = name_read(records->columns[i].name);
        evidence.repeated |= names[i].kind == NAME_TIME || names[i].kind == NAME_EVENT;
    }
    if (!apply_map(refiner))
        return false;
    for (Meaning meaning = MEANING_TIME; meaning < MEANING_SURVEY_WEIGHT; meaning++) {
        if (!dataset->mapped[meaning])
            find_best(&evidence, meaning);
    }
    if (!dataset->mapped[MEANING_SURVEY_WEIGHT] || table_meant(records, MEANING_SURVEY_WEIGHT))
        find_survey_design(&evidence);
    for (size_t i = 0; i < records->width; i++)
        settle_role(&evidence, &records->columns[i], names[i]);
    return true;
}
