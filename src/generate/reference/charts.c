/* Reads a reference, and keeps each chart on an even grid of the root of age. */
#include "generate/reference/charts.h"

#include "generate/columns.h"
#include "pkcov/numeric/order.h"

#include <math.h>

enum {
    PER_ROOT = 32,
    GRID = 11 * PER_ROOT + 2, /* to 121 years */
    MOST_QUANTITIES = 100,
    MOST_SUBJECTS = 100000, /* that charts are fitted to */
};

static double between(double a, double b, double share)
{
    return a + share * (b - a);
}

Norm quantity_norm(const Quantity *quantity, Sex sex, double years)
{
    double place = years > 0 ? sqrt(years) * PER_ROOT : 0;
    place = place < GRID - 2 ? place : GRID - 2;
    const Norm *a = &quantity->norms[sex][(int)place], *b = a + 1;
    double share = place - (int)place;
    return (Norm){between(a->median, b->median, share), between(a->below, b->below, share),
                  between(a->above, b->above, share), between(a->r, b->r, share)};
}

static const Norm *chart_of(Pool *pool, Knots knots)
{
    const double least_sd = 1e-3, most_r = 0.95;
    Norm *norms = POOL_NEW(pool, Norm, GRID);
    const Knot *a = knots.items, *last = a + knots.count - 1;
    for (size_t i = 0; i < GRID; i++) {
        double years = (double)(i * i) / (PER_ROOT * PER_ROOT);
        while (a < last && a[1].years <= years)
            a++;
        const Knot *b = a < last && years > a->years ? a + 1 : a;
        double share = b > a ? (years - a->years) / (b->years - a->years) : 0,
               median = between(a->p50, b->p50, share), r = between(a->r, b->r, share);
        norms[i] = (Norm){log(median),
                          fmax(least_sd, log(median / between(a->p5, b->p5, share)) / SCORE_95),
                          fmax(least_sd, log(between(a->p95, b->p95, share) / median) / SCORE_95),
                          isnan(r) ? 0 : fmax(-most_r, fmin(r, most_r))};
    }
    return norms;
}

/* Men and women together. */
static const Norm *blended(Pool *pool, const Norm *men, const Norm *women)
{
    Norm *norms = POOL_NEW(pool, Norm, GRID);
    for (size_t i = 0; i < GRID; i++) {
        Norm a = men[i], b = women[i];
        double gap = (a.median - b.median) / 2;
        norms[i] = (Norm){a.median - gap, hypot((a.below + b.below) / 2, gap),
                          hypot((a.above + b.above) / 2, gap), (a.r + b.r) / 2};
    }
    return norms;
}

/* A sex without knots takes those that there are. */
static void add_quantity(Pool *pool, Reference *reference, Quantity quantity,
                         const Knots knots[SEXES])
{
    const Norm *any = NULL, **norms = quantity.norms;
    quantity.youngest = INFINITY;
    for (Sex sex = 0; sex < SEXES; sex++) {
        if (knots[sex].count == 0)
            continue;
        any = norms[sex] = chart_of(pool, knots[sex]);
        quantity.youngest = fmin(quantity.youngest, knots[sex].items[0].years);
        quantity.oldest = fmax(quantity.oldest, knots[sex].items[knots[sex].count - 1].years);
    }
    if (norms[SEX_MALE] && norms[SEX_FEMALE] && !norms[SEX_EITHER])
        norms[SEX_EITHER] = blended(pool, norms[SEX_MALE], norms[SEX_FEMALE]);
    for (Sex sex = 0; sex < SEXES; sex++)
        norms[sex] = norms[sex] ? norms[sex] : any;
    quantity.name = pool_strdup(pool, quantity.name);
    quantity.unit = quantity.unit ? pool_strdup(pool, quantity.unit) : NULL;
    if (any && text_same(quantity.name, "people"))
        reference->people = pool_copy(pool, &quantity, 1, sizeof quantity);
    else if (any)
        PUSH(pool, reference->quantities, reference->count) = quantity;
}

static double number_in(const Table *table, const char *name, size_t row)
{
    const Column *column = table_find(table, name, NULL);
    return column ? column_number(column, row) : NAN;
}

static const char *word_in(const Table *table, const char *name, size_t row)
{
    const Column *column = table_find(table, name, NULL);
    return column && is_category(column) && !isnan(column->values[row])
               ? column->levels.items[(size_t)column->values[row]]
               : NULL;
}

static bool read_lines(Pool *pool, Pool *scratch, const Table *table, const char *name,
                       Reference *reference, Error *error)
{
    Quantity quantity = {name, .meaning = meaning_of_name(name), .molar_mass = NAN};
    Knots knots[SEXES] = {0};
    for (size_t row = 0; row < table->rows; row++) {
        const char *own = word_in(table, "quantity", row), *word = word_in(table, "sex", row);
        if (!own || !text_same(own, name))
            continue;
        Knot knot = {number_in(table, "age", row), number_in(table, "p5", row),
                     number_in(table, "p50", row), number_in(table, "p95", row),
                     number_in(table, "r", row)};
        Knots *list = &knots[word ? sex_of_word(word) : SEX_EITHER];
        if (!(knot.years >= 0) ||
            (list->count > 0 && knot.years <= list->items[list->count - 1].years))
            return FAIL(error, "row %zu: the ages of %s must rise from 0 or more, within each sex",
                        row + 1, name);
        if (!(knot.p50 > 0) || !(text_same(name, "people") ||
                                 (0 < knot.p5 && knot.p5 < knot.p50 && knot.p50 < knot.p95)))
            return FAIL(error, "row %zu: %s needs 0 < p5 < p50 < p95", row + 1, name);
        PUSH(scratch, list->items, list->count) = knot;
        quantity.unit = quantity.unit ? quantity.unit : word_in(table, "unit", row);
        quantity.molar_mass = fmax(quantity.molar_mass, number_in(table, "molar_mass", row));
    }
    add_quantity(pool, reference, quantity, knots);
    return true;
}

static void fit_column(Pool *pool, Pool *scratch, const Table *table, const Column *column,
                       Reference *reference)
{
    const Column *age = table_meant(table, MEANING_AGE), *sex = table_meant(table, MEANING_SEX),
                 *height =
                     column->meaning == MEANING_WEIGHT ? table_meant(table, MEANING_HEIGHT) : NULL;
    const Sex *sexes = sex && is_category(sex) ? sexes_stated(scratch, sex) : NULL;
    double unit = age_in_years(age, table->rows), shift = age->decimals == 0 ? 0.5 : 0;
    Knots knots[SEXES];
    for (Sex own = 0; own < SEXES; own++) {
        size_t *rows = POOL_NEW(scratch, size_t, table->rows), count = 0;
        double *years = POOL_NEW(scratch, double, table->rows);
        for (size_t i = 0; i < table->rows; i++) {
            years[count] = (age->values[i] + shift) * unit;
            rows[count] = i;
            count += years[count] >= 0 && column->values[i] > 0 &&
                     (own == SEX_EITHER ||
                      (sexes && !isnan(sex->values[i]) && sexes[(size_t)sex->values[i]] == own));
        }
        knots[own] =
            knots_fit(scratch, years, order_take(scratch, column->values, rows, count),
                      height ? order_take(scratch, height->values, rows, count) : NULL, count);
    }
    add_quantity(pool, reference, (Quantity){column->name, column->unit, column->meaning, NAN},
                 knots);
}

static bool read_subjects(Pool *pool, Pool *scratch, const Table *table, Reference *reference,
                          Error *error)
{
    int age = columns_find_age(table);
    if (age < 0 || isnan(age_in_years(&table->columns[age], table->rows)))
        return FAIL(error, "it needs subjects with an age in years, or the columns quantity, sex, "
                           "age, p5, p50 and p95");
    table = columns_thinned(scratch, table, MOST_SUBJECTS);
    for (size_t c = 0; c < table->width && reference->count < MOST_QUANTITIES; c++) {
        const Column *column = &table->columns[c];
        if (column->role == ROLE_CONTINUOUS && !column->formula && !column->fault &&
            (int)c != age && stats_moments(column->values, table->rows).min > 0)
            fit_column(pool, scratch, table, column, reference);
    }
    return true;
}

const Reference *reference_new(Pool *pool, const char *name, const Table *table, Error *error)
{
    Pool *scratch = pool_new();
    Reference *reference = POOL_NEW(pool, Reference, 1);
    reference->name = pool_strdup(pool, name);
    const Column *names = table_find(table, "quantity", NULL);
    bool read = names ? names->levels.count <= MOST_QUANTITIES ||
                            FAIL(error, "it has over %d quantities", MOST_QUANTITIES)
                      : read_subjects(pool, scratch, table, reference, error);
    for (size_t i = 0; read && names && i < names->levels.count; i++)
        read = read_lines(pool, scratch, table, names->levels.items[i], reference, error);
    pool_free(scratch);
    return read && (reference->count > 0 ||
                    FAIL(error, "it has no positive number with enough values to chart by age"))
               ? reference
               : NULL;
}
