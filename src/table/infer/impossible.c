/* Finds values that nobody can have, which are nearly always a code for a missing one. */
#include "pkcov/expr/expression.h"
#include "pkcov/table/unit.h"
#include "table/infer/vocabulary.h"
#include "table/prepare/refine.h"

#include <math.h>

/* The extremes on record, in the customary unit. */
static const struct {
    const char *unit;
    double least, most;
} limits[MEANING_COUNT] = {
    [MEANING_AGE] = {"years", 0, 125},
    [MEANING_WEIGHT] = {"kg", 0, 650},
    [MEANING_HEIGHT] = {"cm", 20, 275},
};

/* The values of a column on either side of a limit. */
typedef struct {
    size_t within, beyond, row; /* the first that is beyond */
    double nearest_within, nearest_beyond;
    bool alike; /* those beyond are all the same */
} Sides;

typedef struct {
    const double *values;
    size_t rows;
    double least, most;
} Measured;

/* With a `sign` of -1 the limit is a lower one. If nothing is beyond it, nothing is counted. */
static Sides sides_of(const Measured *measured, double limit, double sign)
{
    Sides sides = {.nearest_within = -INFINITY, .nearest_beyond = INFINITY, .alike = true};
    bool crossed = sign > 0 ? measured->most > limit : measured->least < limit;
    for (size_t row = 0; crossed && row < measured->rows; row++) {
        double value = sign * measured->values[row];
        if (value <= sign * limit) {
            sides.within++;
            sides.nearest_within = value > sides.nearest_within ? value : sides.nearest_within;
        } else if (!isnan(value)) {
            sides.row = sides.beyond++ ? sides.row : row;
            sides.alike &= sides.beyond == 1 || value == sides.nearest_beyond;
            sides.nearest_beyond = fmin(value, sides.nearest_beyond);
        }
    }
    sides.nearest_within *= sign;
    sides.nearest_beyond *= sign;
    return sides;
}

/* Without a stated unit, large values may be months or grams. Then they do not stand apart. */
static bool stands_apart(Sides sides)
{
    const double gap = 1.5;
    double ratio = sides.nearest_beyond / sides.nearest_within;
    return sides.within > 0 && (sides.alike || 10 * sides.beyond < sides.within) &&
           (ratio > gap || ratio < 1 / gap);
}

/* The first row with an impossible value, or `rows`. */
static size_t find_impossible(const Column *column, size_t rows)
{
    Measured measured = {column->values, rows, INFINITY, -INFINITY};
    for (const double *value = column->values; value < column->values + rows; value++) {
        measured.least = *value < measured.least ? *value : measured.least;
        measured.most = *value > measured.most ? *value : measured.most;
    }
    Name name = name_read(column->name);
    Meaning meaning = column->meaning ? column->meaning : name.meaning;
    bool is_size = name.kind == NAME_SIZE || meaning == MEANING_WEIGHT || meaning == MEANING_HEIGHT;
    if (kind_is_measured(name.kind) || limits[meaning].unit) {
        /* Many different negative values are those of a centred or logged column. */
        Sides low = sides_of(&measured, is_size ? 1e-300 : 0, -1);
        if (low.beyond && (low.alike || 10 * low.beyond < low.within) && measured.most > 1)
            return low.row;
    }
    double scale = limits[meaning].unit ? unit_ratio(limits[meaning].unit, column->unit) : NAN;
    for (int sign = 1; sign >= -1 && limits[meaning].unit; sign -= 2) {
        double limit = sign > 0 ? limits[meaning].most : limits[meaning].least;
        Sides sides = sides_of(&measured, limit * (isnan(scale) ? 1 : scale), sign);
        if (sides.beyond && limit > 0 && (!isnan(scale) || stands_apart(sides)))
            return sides.row;
    }
    /* 999 and its like, in any measurement that comes nowhere near. */
    bool nines = measured.most >= 999 && measured.most + 1 == pow(10, round(log10(measured.most)));
    Sides top = sides_of(&measured, nines ? measured.most - 1 : INFINITY, 1);
    return top.beyond && top.within > top.beyond &&
                   measured.most > (top.beyond > 1 ? 1.5 : 3) * top.nearest_within
               ? top.row
               : rows;
}

static const char *objection(const Refiner *refiner, const Column *column, size_t row)
{
    Pool *pool = refiner->pool;
    const Dataset *dataset = refiner->dataset;
    double value = column_number(column, row);
    const char *code = pool_printf(pool, "%s=%.10g", column->name, value);
    return pool_printf(pool,
                       "%s %zu, column %s: %.10g%s%s is not a credible value. If it stands for a "
                       "missing one, give {{missing %s}}. Else mend it, or drop the row with "
                       "{{where}}, or keep every value with {{missing none}}",
                       dataset->line_word, dataset_line(dataset, row), column->name, value,
                       column->unit ? " " : "", column->unit ? column->unit : "", code);
}

void refiner_question_values(Refiner *refiner)
{
    const Table *records = refiner->records;
    if (texts_find(refiner->options->missing, "none") >= 0)
        return;
    for (Column *column = records->columns; column < records->columns + records->width; column++) {
        Texts inputs = column->formula ? expression_columns(column->formula) : (Texts){0};
        for (size_t i = 0; i < inputs.count && !column->fault; i++)
            column->fault = table_find(records, inputs.items[i], NULL)->fault;
        if (column->fault || column->formula ||
            (column->role != ROLE_CONTINUOUS && column->meaning != MEANING_DV))
            continue;
        size_t row = find_impossible(column, records->rows);
        if (row < records->rows)
            column->fault = objection(refiner, column, row);
    }
}
