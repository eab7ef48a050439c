#include "pkcov/study/data.h"

#define READ(field) offsetof(DataSettings, read.field)
#define REFINEMENT(field) offsetof(DataSettings, refinement.field)

static const char *const marks[] = {"auto", "point", "comma", NULL};
static const char *const answers[] = {"auto", "yes", "no", NULL};

const Setting data_settings[] = {
    {"data", .type = SETTING_PATH, .offset = offsetof(DataSettings, data),
     .initial = "hypertension", .argument = "DATA",
     .help = "A text, xlsx, SAS, Stata or SPSS file, a NONMEM control stream, - for standard "
             "input, or the name "
             "of a bundled set."},
    {"id", .type = SETTING_TEXT, .offset = READ(id), .unset = "auto", .argument = "COL",
     .help = "The column that tells subjects apart, or several, as STUDY,ID. Each subject gives "
             "one baseline row. With "
             "none, every row is a subject."},
    {"columns", .type = SETTING_NAMES, .offset = REFINEMENT(columns), .unset = "all",
     .argument = "A,B",
     .help = "The covariates to use. By default all columns but identifiers, free text and events "
             "such as TIME and DV."},
    {"exclude", .type = SETTING_NAMES, .offset = REFINEMENT(exclude), .argument = "A,B",
     .help = "Columns to leave out of the covariates. Filters and formulas can still read them."},
    {"categorical", .type = SETTING_NAMES, .offset = READ(categorical), .unset = "auto",
     .argument = "A,B",
     .help = "Columns whose values name groups, such as a study number, and are not amounts."},
    {"continuous", .type = SETTING_NAMES, .offset = READ(continuous), .unset = "auto",
     .argument = "A,B",
     .help = "Columns whose numbers are amounts, although they take few values, such as a score."},
    {"derive", .type = SETTING_REPEATED, .offset = REFINEMENT(derive), .argument = "NAME=EXPR",
     .help = "A computed column, such as BMI=WT/(HT/100)^2. It is recomputed for virtual subjects, "
             "never simulated."},
    {"where", "filter", SETTING_TEXT, REFINEMENT(where), .argument = "EXPR",
     .help = "Keeps the rows for which this holds, written as in R: AGE >= 65 & SEX == \"F\"."},
    {"weights", .type = SETTING_TEXT, .offset = REFINEMENT(weights), .unset = "none",
     .argument = "COL",
     .help = "A survey's weights: how many people each subject stands for. Summaries, virtual "
             "populations and scores follow them; a fit does not."},
    {"missing", .type = SETTING_NAMES, .offset = READ(missing), .unset = "auto", .argument = "A,B",
     .help = "More words or numbers that mean missing, such as BLQ, or WT=999 for one column. With "
             "none, NA, -99 and 999 are values like any other."},
    {"replace", .type = SETTING_REPEATED, .offset = READ(replace), .argument = "WORD=VALUE",
     .help = "Reads a word as a value wherever it stands, such as <5=2.5 for half the limit of "
             "quantification."},
    {"map", .type = SETTING_REPEATED, .offset = READ(map), .unset = "auto",
     .argument = "ITEM=COLUMN",
     .help = "Says which column holds TIME, DV, AMT, RATE, DUR, II, CMT, DVID, CENS, ROUTE, OCC, "
             "AGE or the like, as DV=LEVEL. CMT=none says that none does."},
    {"unit", .type = SETTING_REPEATED, .offset = REFINEMENT(units), .unset = "as stated",
     .argument = "COLUMN=UNIT",
     .help =
         "States a column's unit, as AMT=mg,DV=ng/mL,TIME=h. A fit then gives volumes in litres."},
    {"sheet", .type = SETTING_TEXT, .offset = READ(sheet), .unset = "first", .argument = "NAME",
     .help = "The sheet of an xlsx file, by name or number."},
    {"encoding", .type = SETTING_TEXT, .offset = READ(encoding), .unset = "UTF-8",
     .stops = "|windows-1252|UTF-16", .argument = "NAME",
     .help = "How the file stores letters. Excel on Windows saves CSV as windows-1252, and Unicode "
             "text as UTF-16."},
    {"separator", .type = SETTING_CHOICE, .offset = READ(separator), .initial = "auto",
     .choices = separator_names,
     .help = "What stands between the fields of a text file. With space, any run of spaces or tabs "
             "counts as one."},
    {"decimal", .type = SETTING_CHOICE, .offset = READ(decimal), .initial = "auto",
     .choices = marks,
     .help = "The decimal mark. It settles whether 1,250 is a little over one or over a thousand."},
    {"header", .type = SETTING_TEXT, .offset = READ(header), .unset = "auto",
     .stops = "|none|1|2|3|4|5", .argument = "LINE",
     .help = "The line that names the columns, or none. Whatever stands above it is a title."},
    {"names", .type = SETTING_NAMES, .offset = READ(names), .unset = "auto", .argument = "A,B",
     .help = "Names for the columns from left to right, as in NONMEM's $INPUT. They replace any in "
             "the header."},
    {"units", .type = SETTING_CHOICE, .offset = READ(units), .initial = "auto", .choices = answers,
     .help =
         "Whether the row under the header holds units, as Phoenix writes them, rather than data."},
    {"comments", .type = SETTING_CHOICE, .offset = READ(comments), .initial = "auto",
     .choices = answers,
     .help = "Whether to skip comment rows: those that start with #, @, ; or NONMEM's C, and lone "
             "sentences."},
    {"data-file", "data file", SETTING_PATH, offsetof(DataSettings, data_file),
     .unset = "as in $DATA",
     .help = "For a control stream: the file to read in place of the one that its $DATA names."},
    {0},
};

void data_add_hints(const Table *subjects, Result *result)
{
    Pool *pool = result->pool;
    Texts possible = {0}, used = {0}, none = {0};
    for (const Column *column = subjects->columns; column < subjects->columns + subjects->width;
         column++) {
        if (column->role <= ROLE_CATEGORICAL || column->used)
            texts_add(pool, &possible, column_name_in_list(pool, column));
        if (column->used)
            texts_add(pool, &used, column_name_in_list(pool, column));
    }
    result_add_hint(result, "columns", texts_join(pool, used, ","), none)->ticks = possible;
    result_add_hint(result, "exclude", NULL, none)->ticks = possible;
    result_add_hint(result, "categorical", NULL, none)->ticks = possible;
    result_add_hint(result, "continuous", NULL, none)->ticks = possible;
}
