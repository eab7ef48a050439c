/* Ages beyond the source: what the reference lends, and what nobody can say and is left out. */
#include "generate/target/target.h"

#include "generate/columns.h"
#include "generate/reference/charts.h"
#include "generate/source/dependent_columns.h"
#include "pkcov/expr/expression.h"

#include <math.h>
#include <string.h>

enum {
    ADULT = 18,
    NEARLY_ADULT = 16,
    OLDEST = 125, /* beyond this, age is not in years */
};

/* A few teenagers, or one mistyped age, do not make a source of children. */
bool asks_adults_for_children(const Source *source, Range ages)
{
    double years = age_in_years(&source->table->columns[ages.column], source->table->rows);
    Moments seen = source->moments[ages.column];
    if (!(ages.low * years < ADULT))
        return false;
    if (seen.min * years >= NEARLY_ADULT)
        return ages.low < seen.min;
    return seen.mean * years >= ADULT &&
           (ages.low < seen.min - 2 / years ||
            (ages.high * years < NEARLY_ADULT && range_count_within(source, ages) < 3));
}

/* Whether a clinical formula is meant for both ends of the ages. */
static bool suits_ages(Pool *pool, const Source *source, const Column *derived, Range ages)
{
    Table *ends = table_take(pool, source->table, (size_t[]){0, 0}, 2);
    ends->columns[ages.column].values[0] = ages.low;
    ends->columns[ages.column].values[1] = ages.high - 1e-9;
    return !expression_audit(pool, derived->formula, ends).caution;
}

static const char *why_left_out(Pool *pool, const Source *source, const CheckedTarget *checked,
                                size_t c)
{
    const Column *column = &source->table->columns[c];
    const Matching *matching = checked->borrowing->matching;
    const Quantity *quantity = matching->of[c].known;
    bool given = checked->given && checked->given->columns[c].values;
    if (c == matching->age || checked->borrowing->borrowed[c] || given || column_is_inborn(column))
        return NULL;
    if (quantity && (!matching->of[c].obstacle || !borrowing_covers(checked->borrowing, quantity)))
        return pool_printf(pool, "the reference has it from %.3g to %.3g years only",
                           quantity->youngest, quantity->oldest);
    return quantity              ? matching->of[c].obstacle
           : is_category(column) ? "the reference does not know it"
                                 : "the reference does not know it; if it follows from others, as "
                                   "BMI does, use {{derive}}";
}

static void leave_out(Pool *pool, const Source *source, Range ages, CheckedTarget *checked)
{
    const Table *table = source->table;
    const char **reasons = checked->left_out;
    for (size_t k = 0; k < source->modelled_count; k++)
        reasons[source->modelled[k]] = why_left_out(pool, source, checked, source->modelled[k]);
    dependent_columns_leave_out(pool, source, reasons);
    for (size_t c = 0; c < table->width; c++) {
        const Column *column = &table->columns[c];
        Texts inputs = column->formula ? expression_columns(column->formula) : (Texts){0};
        for (size_t i = 0; i < inputs.count; i++) {
            if (reasons[table_find(table, inputs.items[i], NULL) - table->columns])
                reasons[c] = pool_printf(pool, "it needs %s", inputs.items[i]);
        }
        if (column->formula && !reasons[c] && !suits_ages(pool, source, column, ages))
            reasons[c] =
                "its formula is not meant for these ages; give one that is with {{derive}}";
        if (reasons[c] && column->used)
            texts_printf(pool, &checked->notes, "%s is left out: %s.", column->name, reasons[c]);
        checked->columns->columns[c].used &= !reasons[c];
    }
}

static Texts borrowed_offsets(Pool *pool, const Source *source, const Borrowing *borrowing)
{
    Texts offsets = {0};
    for (size_t c = 0; c < source->table->width; c++) {
        if (borrowing->borrowed[c])
            texts_printf(pool, &offsets, "%s %+.1f", source->table->columns[c].name,
                         round(10 * borrowing_offset(borrowing, c)) / 10 + 0.0);
    }
    return offsets;
}

static const char *first_obstacle(Pool *pool, const Source *source, const Matching *matching)
{
    for (size_t c = 0; c < source->table->width; c++) {
        if (matching->of[c].obstacle)
            return pool_printf(pool, "the reference cannot lend %s, as %s",
                               source->table->columns[c].name, matching->of[c].obstacle);
    }
    return "the reference has none of these covariates for all ages from the source's to the "
           "target's";
}

static void widen_for(const Source *source, Range ages, CheckedTarget *checked)
{
    const Matching *matching = checked->borrowing->matching;
    Column *columns = checked->columns->columns;
    /* Whole years suit adults, and not children. */
    bool grows = ages.text && matching->shift == 0 && ages.low * matching->years < NEARLY_ADULT &&
                 ages.low < source->moments[ages.column].min;
    int needed =
        (int)ceil(log10(matching->years) + (ages.high * matching->years <= 1 ? 3 : 2) - 1e-9);
    if (grows && columns[ages.column].decimals < needed)
        columns[ages.column].decimals = needed;
    for (size_t c = 0; c < source->table->width; c++) {
        if (checked->borrowing->borrowed[c] && ages.low * matching->years < NEARLY_ADULT)
            columns[c].decimals = matching_decimals(matching, &columns[c], c, ages.low);
    }
}

void target_borrow(Pool *pool, const Source *source, const Recipe *recipe, Range ages,
                   CheckedTarget *checked)
{
    Moments seen = source->moments[ages.column];
    Error refusal;
    checked->obstacle = recipe->method != METHOD_SEQ
                            ? "only seq borrows trends from a reference population"
                        : source->published ? "a published table has no subjects to start from"
                                            : "{{reference none}} lends no trend";
    if (recipe->method != METHOD_SEQ || source->published || !recipe->tuning.reference ||
        (ages.low >= seen.min && ages.high <= seen.max))
        return;
    const Matching *matching =
        reference_match(pool, recipe->tuning.reference, source->table, &refusal);
    if (!matching || ages.low < 0 || ages.high * matching->years > OLDEST) {
        checked->obstacle =
            matching ? "nobody has such an age" : pool_strdup(pool, refusal.message);
        return;
    }
    const Borrowing *borrowing = borrowing_new(pool, source, matching, ages.low, ages.high);
    Texts offsets = borrowed_offsets(pool, source, borrowing);
    checked->obstacle = first_obstacle(pool, source, matching);
    if (offsets.count == 0)
        return;
    checked->borrowing = borrowing;
    checked->far =
        (ages.low * matching->years < NEARLY_ADULT && asks_adults_for_children(source, ages)) ||
        fmax(seen.min - ages.low, ages.high - seen.max) > seen.max - seen.min;
    widen_for(source, ages, checked);
    texts_printf(pool, &checked->notes,
                 "Beyond the source's %s of %g to %g, trends are those of %s. The source keeps its "
                 "offset from it, in SDs: %s.",
                 source->table->columns[ages.column].name, seen.min, seen.max,
                 matching->reference->name, texts_join(pool, offsets, ", "));
    texts_extend(pool, &checked->notes, matching->notes);
    for (size_t c = 0; c < source->table->width && !checked->far; c++) {
        if (matching->of[c].obstacle)
            texts_printf(pool, &checked->notes, "%s follows the source alone: %s.",
                         source->table->columns[c].name, matching->of[c].obstacle);
    }
}

bool target_leave_out(Pool *pool, const Source *source, const Recipe *recipe,
                      CheckedTarget *checked, Error *error)
{
    const Borrowing *borrowing = checked->borrowing;
    if (!checked->far || recipe->raw)
        return true;
    leave_out(pool, source,
              (Range){NULL, borrowing->matching->age, borrowing->low, borrowing->high}, checked);
    SourceOptions asked = {0};
    return recipe_needs(pool, recipe, source->table, &asked, error) &&
           target_has(checked, asked.needed, error) && target_has(checked, asked.steered, error);
}

bool target_has(const CheckedTarget *checked, Texts columns, Error *error)
{
    for (size_t i = 0; i < columns.count; i++) {
        const Column *column = table_find(checked->columns, columns.items[i], NULL);
        const char *reason = column ? checked->left_out[column - checked->columns->columns] : NULL;
        if (reason)
            return FAIL(error,
                        "%s is needed, but cannot be made for ages so far from the source: %s",
                        column->name, reason);
    }
    return true;
}
