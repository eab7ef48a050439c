/*
 * Ageing keeps each subject on their own centile of the reference, so it assumes that nobody
 * crosses one. Visits were drawn whole, and a time between two lies on the line between them.
 */
#include "pkcov/generate/trajectory.h"

#include "generate/columns.h"
#include "generate/reference/borrowing.h"
#include "generate/reference/charts.h"
#include "generate/source/dependent_columns.h"
#include "pkcov/expr/expression.h"
#include "pkcov/table/unit.h"

#include <math.h>
#include <string.h>

static const double WEEKS_A_YEAR = 365.25 / 7, WEEKS_AT_TERM = 40, ADULT = 18, INFANT = 2;

struct Trajectory {
    const Source *source;
    Table *columns;
    Texts notes;

    const Visits *visits;
    size_t **places; /* by column that changes: where each visit has it */

    const Matching *matching;
};

const Table *trajectory_columns(const Trajectory *trajectory)
{
    return trajectory->columns;
}

Texts trajectory_notes(const Trajectory *trajectory)
{
    return trajectory->notes;
}

static Trajectory *trajectory_new(Pool *pool, const Population *population)
{
    Trajectory *trajectory = POOL_NEW(pool, Trajectory, 1);
    *trajectory = (Trajectory){population_source(population), POOL_NEW(pool, Table, 1)};
    const Table *columns = population_columns(population);
    for (size_t c = 0; c < columns->width; c++)
        PUSH(pool, trajectory->columns->columns, trajectory->columns->width) = columns->columns[c];
    return trajectory;
}

const Trajectory *trajectory_of_visits(Pool *pool, const Population *population,
                                       const Visits *visits)
{
    Trajectory *trajectory = trajectory_new(pool, population);
    Table *table = trajectory->columns;
    trajectory->visits = visits;
    trajectory->places = POOL_NEW(pool, size_t *, table->width);
    for (size_t c = 0; c < table->width; c++) {
        for (size_t k = 1; k < visits->count; k++) {
            Column *later = table_find(
                table, visit_column_name(pool, table->columns[c].name, visits->times[k]), NULL);
            if (!later)
                break;
            if (k == 1)
                *(trajectory->places[c] = POOL_NEW(pool, size_t, visits->count)) = c;
            trajectory->places[c][k] = (size_t)(later - table->columns);
            later->used = false;
            if (later->decimals > table->columns[c].decimals)
                table->columns[c].decimals = later->decimals;
        }
    }
    return trajectory;
}

static void follow_visits(const Trajectory *trajectory, const Table *subjects, double time,
                          Table *later)
{
    const Visits *visits = trajectory->visits;
    size_t k = 0;
    while (k + 1 < visits->count && visits->times[k + 1] <= time)
        k++;
    size_t next = k + 1 < visits->count && time > visits->times[k] ? k + 1 : k;
    for (size_t c = 0; c < subjects->width; c++) {
        const size_t *places = trajectory->places[c];
        Column *column = &later->columns[c];
        for (size_t i = 0; places && i < later->rows; i++) {
            double before = subjects->columns[places[k]].values[i],
                   after = subjects->columns[places[next]].values[i];
            column->values[i] = next == k || is_category(column)
                                    ? before
                                    : before + (after - before) * (time - visits->times[k]) /
                                                   (visits->times[next] - visits->times[k]);
        }
    }
}

/* NaN without an age. */
static double youngest_years(const Population *population)
{
    const Table *table = population_source(population)->table;
    int age = columns_find_age(table);
    return age < 0 ? NAN
                   : population_least(population, (size_t)age) *
                         age_in_years(&table->columns[age], table->rows);
}

bool population_has_children(const Population *population)
{
    return youngest_years(population) < ADULT;
}

bool ageing_matters(const Population *population, double years)
{
    return !isnan(youngest_years(population)) &&
           years >= (population_has_children(population) ? 1 / WEEKS_A_YEAR : 1);
}

static void note_ageing(Pool *pool, Trajectory *trajectory, Texts growing)
{
    const Matching *matching = trajectory->matching;
    const Column *columns = trajectory->columns->columns;
    if (growing.count)
        texts_printf(
            pool, &trajectory->notes,
            "As subjects age, each keeps their centile of %s in %s. The rest stay, unless derived.",
            matching->reference->name, texts_join(pool, growing, ", "));
    else
        texts_printf(pool, &trajectory->notes,
                     "Subjects age, but no reference says how the rest would change.");
    for (size_t c = 0; c < trajectory->source->table->width; c++) {
        if (matching->of[c].obstacle && columns[c].used)
            texts_printf(pool, &trajectory->notes, "%s stays as it began: %s.", columns[c].name,
                         matching->of[c].obstacle);
    }
}

const Trajectory *trajectory_of_ageing(Pool *pool, const Population *population,
                                       const Reference *reference, Error *error)
{
    static const Reference none = {0};
    Trajectory *trajectory = trajectory_new(pool, population);
    const Matching *matching = trajectory->matching =
        reference_match(pool, reference ? reference : &none, trajectory->source->table, error);
    if (!matching)
        return NULL;
    Table *table = trajectory->columns;
    bool children = population_has_children(population);
    Texts growing = {0};
    for (size_t c = 0; c < table->width; c++) {
        Column *column = &table->columns[c];
        int needed =
            (int)ceil(log10(matching->years) + 2 + (youngest_years(population) < INFANT) - 1e-9);
        if (c == matching->age || column->meaning == MEANING_PMA)
            column->decimals = (int)fmax(column->decimals, c == matching->age ? needed : 1);
        if (!matching->of[c].quantity || !column->used)
            continue;
        texts_add(pool, &growing, column->name);
        if (children)
            column->decimals =
                matching_decimals(matching, column, c, population_least(population, matching->age));
    }
    note_ageing(pool, trajectory, growing);
    if (youngest_years(population) < INFANT && !table_meant(table, MEANING_PMA) &&
        !table_find(table, "PMA", NULL)) {
        PUSH(pool, table->columns, table->width) =
            (Column){"PMA", "weeks", .meaning = MEANING_PMA, .used = true, .decimals = 1};
        if (!table_meant(table, MEANING_GA))
            texts_printf(pool, &trajectory->notes,
                         "The postmenstrual age PMA is in weeks, for a birth at %g. A model or a "
                         "criterion needs {{derive PMA=%g+%.4g*%s}}.",
                         WEEKS_AT_TERM, WEEKS_AT_TERM, WEEKS_A_YEAR * matching->years,
                         table->columns[matching->age].name);
    }
    return trajectory;
}

static double weeks_in(const Column *column)
{
    return unit_ratio(column->unit, "weeks") > 0 ? unit_ratio(column->unit, "weeks") : 1;
}

static void count_weeks(const Trajectory *trajectory, const Table *subjects, double years,
                        Table *later)
{
    const Matching *matching = trajectory->matching;
    const Column *birth = table_meant(subjects, MEANING_GA),
                 *before = table_meant(subjects, MEANING_PMA);
    Column *column = table_meant(later, MEANING_PMA);
    for (size_t i = 0; column && !is_category(column) && i < later->rows; i++)
        column->values[i] =
            before ? before->values[i] + years * WEEKS_A_YEAR / weeks_in(before)
                   : (birth ? column_number(birth, i) * weeks_in(birth) : WEEKS_AT_TERM) +
                         later->columns[matching->age].values[i] * matching->years * WEEKS_A_YEAR;
}

static void grow(const Trajectory *trajectory, const Table *subjects, double years, Table *later)
{
    const Matching *matching = trajectory->matching;
    const double *ages = subjects->columns[matching->age].values,
                 *sexes = matching->sex < 0 ? NULL : subjects->columns[matching->sex].values;
    double *older = later->columns[matching->age].values;
    for (size_t i = 0; i < later->rows; i++)
        older[i] = ages[i] + years / matching->years;
    for (size_t c = 0; c < subjects->width && years != 0; c++) {
        if (!matching->of[c].quantity)
            continue;
        for (size_t i = 0; i < later->rows; i++) {
            Sex sex = matching_sex(matching, sexes, i);
            Norm from = matching_norm(matching, c, sex, ages[i]),
                 to = matching_norm(matching, c, sex, older[i]);
            later->columns[c].values[i] =
                exp(norm_carry(from, to, norm_score(from, log(subjects->columns[c].values[i]))));
        }
        column_round(&later->columns[c], later->rows, true);
    }
    count_weeks(trajectory, subjects, years, later);
}

Table *trajectory_at(Pool *pool, const Trajectory *trajectory, const Table *subjects, double time)
{
    Table *later = table_like(pool, trajectory->columns, subjects->rows);
    for (size_t c = 0; c < subjects->width; c++)
        memcpy(later->columns[c].values, subjects->columns[c].values,
               subjects->rows * sizeof(double));
    if (trajectory->visits) {
        follow_visits(trajectory, subjects, time, later);
    } else {
        grow(trajectory, subjects, time, later);
        /* Bands follow what has grown. What was constant in the source has to grow all the same. */
        if (trajectory->source->dependence_count > 0 && time != 0) {
            dependent_columns_fill(trajectory->source,
                                   &(Table){later->columns, subjects->width, later->rows}, true);
            grow(trajectory, subjects, time, later);
        }
    }
    table_derive(later);
    return later;
}
