/*
 * Sets a correlation by re-pairing, after Iman and Conover (1982). One column's residual on the
 * other covariates is turned towards its partner's, and its own values are dealt out again by the
 * ranks of the result. So its distribution stays exactly, and its other correlations nearly. For a
 * derived column it is an input that moves. A wish costs a regression and a dozen sorts.
 */
#include "pkcov/generate/correlation.h"

#include "generate/columns.h"
#include "generate/source/absence.h"
#include "generate/source/dependent_columns.h"
#include "pkcov/expr/expression.h"
#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/order.h"

#include <math.h>

enum {
    HALVINGS = 14,
    MOST_ROUNDS = 30 /* over several wishes, each of which disturbs the others a little */
};

static const double steepest = 0.999; /* of the residuals' correlation; 1 would be collinear */
static const double near = 0.005;

bool correlation_parse(Pool *pool, const char *text, const Table *table, Correlation *correlation,
                       Error *error)
{
    Texts parts = text_split(pool, text, ":=");
    if (parts.count != 3 || !number_parse(parts.items[2], &correlation->value))
        return FAIL_USAGE(error, "correlation '%s' should read COL:COL=R, as in WT:SCR=0.6", text);
    if (fabs(correlation->value) > 1)
        return FAIL_USAGE(error, "correlation '%s' must lie from -1 to 1", text);
    size_t *places[] = {&correlation->first, &correlation->second};
    for (size_t i = 0; i < 2; i++) {
        const Column *column = table_find(table, parts.items[i], error);
        if (!column)
            return FAIL_WITHIN(error, "correlation '%s': ", text);
        *places[i] = (size_t)(column - table->columns);
    }
    return correlation->first != correlation->second ||
           FAIL_USAGE(error, "correlation '%s' needs two different columns", text);
}

static double *scaled_like(Pool *pool, const Table *table, size_t c, const Table *like)
{
    const Column *column = &like->columns[c];
    double *values = pool_copy(pool, table->columns[c].values, table->rows, sizeof *values);
    bool logged = !is_category(column) && stats_moments(column->values, like->rows).min > 0;
    for (size_t i = 0; i < table->rows && logged; i++)
        values[i] = values[i] > 0 ? log(values[i]) : NAN;
    return values;
}

static double *on_scale(Pool *pool, const Table *table, size_t c)
{
    return scaled_like(pool, table, c, table);
}

double correlation_among(const Table *virtual, const Table *source, size_t first, size_t second)
{
    Pool *pool = pool_new();
    double r = stats_weighted_correlation(scaled_like(pool, virtual, first, source),
                                          scaled_like(pool, virtual, second, source),
                                          virtual->weights, virtual->rows);
    pool_free(pool);
    return r;
}

double correlation_in(const Table *table, size_t first, size_t second)
{
    return correlation_among(table, table, first, second);
}

/* The drawn columns that column `c` is, or is computed from. */
static bool *inputs_of(Pool *pool, const Table *table, size_t c)
{
    bool *marks = POOL_NEW(pool, bool, table->width);
    marks[c] = true;
    for (c++; c-- > 0;) {
        if (!marks[c] || !table->columns[c].formula)
            continue;
        marks[c] = false;
        Texts names = expression_columns(table->columns[c].formula);
        for (size_t i = 0; i < names.count; i++)
            marks[table_find(table, names.items[i], NULL) - table->columns] = true;
    }
    return marks;
}

/* The mover's scores are `fitted + turn * along + sqrt(1 - turn^2) * across`. */
typedef struct {
    Table *table;
    Correlation wish;
    size_t mover, partner;
    double *fitted, *along, *across; /* NULL if nothing can move */
    const double *sorted;
    double *scores;
    uint32_t *order;
} Pairing;

/* The number that bears most on just one of the two. If they share all inputs, two of those. */
static bool choose_mover(Pool *pool, const Source *source, Pairing *pairing)
{
    const Table *table = pairing->table;
    size_t pair[] = {pairing->wish.second, pairing->wish.first};
    const bool *inputs[] = {inputs_of(pool, table, pair[0]), inputs_of(pool, table, pair[1])};
    double best = 0;
    size_t shared = SIZE_MAX;
    for (size_t i = 0; i < 2 * source->modelled_count; i++) {
        size_t side = i / source->modelled_count, c = source->modelled[i % source->modelled_count];
        if (!inputs[side][c])
            continue;
        bool both = inputs[!side][c];
        double strength = c == pair[side] ? 1 : fabs(correlation_in(table, c, pair[side]));
        double merit = strength + !is_category(&table->columns[c]) + 2 * !both;
        if (merit > best && (!both || (shared != SIZE_MAX && shared != c))) {
            best = merit;
            pairing->mover = c;
            pairing->partner = both ? shared : pair[!side];
        }
        shared = both ? c : shared;
    }
    return best > 0;
}

/* Replaces both responses by their residuals on the covariates that keep their correlations. */
static void take_residuals(Pool *pool, const Source *source, const Pairing *pairing,
                           double *const responses[2])
{
    const bool *free = inputs_of(pool, pairing->table, pairing->partner);
    size_t *held = NULL, count = 0;
    for (size_t i = 0; i < source->modelled_count; i++) {
        if (source->modelled[i] != pairing->mover && !free[source->modelled[i]])
            PUSH(pool, held, count) = source->modelled[i];
    }
    Table *others = columns_view(pool, pairing->table, held, count);
    for (size_t c = 0; c < count; c++)
        others->columns[c].values = on_scale(pool, others, c);
    ModelMatrix design = columns_design(pool, others);
    size_t width = model_matrix_width(&design, count);
    double *gram = POOL_NEW(pool, double, packed_row(width));
    model_matrix_gram(&design, NULL, 0, gram);
    Factor factor = factor_of(pool, gram, width);
    double *fitted = POOL_NEW(pool, double, others->rows);
    for (size_t k = 0; k < 2; k++) {
        double *coefficients = POOL_NEW(pool, double, width);
        model_matrix_correlate(&design, responses[k], coefficients);
        factor_regress(&factor, coefficients);
        model_matrix_predict(&design, coefficients, fitted);
        for (size_t i = 0; i < others->rows; i++)
            responses[k][i] -= fitted[i];
    }
}

static Pairing pairing_of(Pool *pool, const Source *source, Table *table, Correlation wish)
{
    Pairing pairing = {table, wish};
    if (!choose_mover(pool, source, &pairing))
        return pairing;
    size_t rows = table->rows;
    double *fitted = on_scale(pool, table, pairing.mover);
    double *across = on_scale(pool, table, pairing.mover);
    double *along = on_scale(pool, table, pairing.partner);
    double spread = stats_moments(along, rows).sd;
    take_residuals(pool, source, &pairing, (double *const[]){across, along});
    double size = stats_moments(across, rows).sd, other = stats_moments(along, rows).sd;
    double turn = stats_correlation(across, along, rows);
    if (!(other > 1e-6 * spread && size > 0 && fabs(turn) < 1 - 1e-9))
        return pairing;
    for (size_t i = 0; i < rows; i++) {
        fitted[i] -= across[i];
        along[i] *= size / other;
        across[i] = (across[i] - turn * along[i]) / sqrt(1 - turn * turn);
    }
    return (Pairing){table,
                     wish,
                     pairing.mover,
                     pairing.partner,
                     fitted,
                     along,
                     across,
                     order_sorted(pool, table->columns[pairing.mover].values, rows),
                     POOL_NEW(pool, double, rows),
                     POOL_NEW(pool, uint32_t, rows)};
}

/* Returns the correlation that results. */
static double deal(const Pairing *pairing, double turn)
{
    Table *table = pairing->table;
    if (pairing->fitted) {
        for (size_t i = 0; i < table->rows; i++)
            pairing->scores[i] = pairing->fitted[i] + turn * pairing->along[i] +
                                 sqrt(1 - turn * turn) * pairing->across[i];
        order_rising(pairing->scores, table->rows, pairing->order);
        for (size_t i = 0; i < table->rows; i++)
            table->columns[pairing->mover].values[pairing->order[i]] = pairing->sorted[i];
        table_derive(table);
    }
    return correlation_in(table, pairing->wish.first, pairing->wish.second);
}

/* Goes as near to the wish as it can, and returns how far it could have gone. */
static Feasible approach(const Pairing *pairing)
{
    double ends[] = {-steepest, steepest};
    double at_ends[] = {deal(pairing, ends[0]), deal(pairing, ends[1])};
    bool falling = at_ends[0] > at_ends[1];
    double best = 0, least = INFINITY;
    for (int i = 0; i < HALVINGS && least > near / 10 && !isnan(pairing->wish.value); i++) {
        double middle = (ends[0] + ends[1]) / 2, miss = deal(pairing, middle) - pairing->wish.value;
        best = fabs(miss) < least ? middle : best;
        least = fmin(least, fabs(miss));
        ends[(miss > 0) != falling] = middle;
    }
    if (isfinite(least))
        deal(pairing, best);
    return (Feasible){at_ends[falling], at_ends[!falling]};
}

static Table *copy_of(Pool *pool, const Table *table)
{
    return table_take(pool, table, order_sample(pool, table->rows, table->rows), table->rows);
}

/* Values can be exchanged only between subjects who count alike. */
static const Source *unweighted(Pool *pool, const Source *source)
{
    Source *even = pool_copy(pool, source, 1, sizeof *source);
    even->table = table_unweighted(pool, source->table, 0);
    return even;
}

Feasible correlation_feasible(const Source *source, size_t first, size_t second)
{
    Pool *pool = pool_new();
    source = unweighted(pool, source);
    Pairing pairing =
        pairing_of(pool, source, copy_of(pool, source->table), (Correlation){first, second, NAN});
    Feasible feasible = approach(&pairing);
    pool_free(pool);
    return feasible;
}

typedef struct {
    Correlation wish;
    Feasible feasible;
    const char *moved;
} Wish;

/* Returns the first wish that was out of reach, or NULL. */
static const Wish *pursue(const Source *source, Table *table, Wish *wishes, size_t count)
{
    const Wish *missed = NULL;
    for (Wish *own = wishes; own < wishes + count; own++) {
        Pool *pool = pool_new();
        Pairing pairing = pairing_of(pool, source, table, own->wish);
        own->feasible = approach(&pairing);
        own->moved = pairing.fitted ? table->columns[pairing.mover].name : "no column";
        pool_free(pool);
        double value = own->wish.value;
        if (!missed && !(value >= own->feasible.low - near && value <= own->feasible.high + near))
            missed = own;
    }
    return missed;
}

static bool all_hold(const Table *table, const Wish *wishes, size_t count, double slack)
{
    bool hold = true;
    for (const Wish *own = wishes; own < wishes + count; own++)
        hold &= fabs(correlation_in(table, own->wish.first, own->wish.second) - own->wish.value) <=
                slack;
    return hold;
}

static bool grant(const Source *source, Table *table, Wish *wishes, size_t count, Error *error)
{
    const Wish *missed = pursue(source, table, wishes, count);
    Wish blamed = missed ? *missed : *wishes;
    for (int i = 1; count > 1 && i < MOST_ROUNDS && !all_hold(table, wishes, count, near); i++)
        missed = pursue(source, table, wishes, count);
    /* Few subjects have few pairings, so they come less near. */
    if (count > 1 ? all_hold(table, wishes, count, 2 * near + 1 / (double)table->rows) : !missed)
        return true;
    const char *first = table->columns[blamed.wish.first].name;
    const char *second = table->columns[blamed.wish.second].name;
    if (isnan(blamed.feasible.low))
        return FAIL(error, "%s and %s have no correlation to set, as one is constant", first,
                    second);
    return FAIL(error,
                "%s and %s cannot correlate at %g%s: their distributions and their other "
                "correlations leave a feasible range of %.3f to %.3f for {{correlation}}",
                first, second, blamed.wish.value, count > 1 ? " along with the rest" : "",
                blamed.feasible.low, blamed.feasible.high);
}

const Source *source_correlated(Pool *pool, const Source *source, Texts texts, Error *error)
{
    Wish *wishes = POOL_NEW(pool, Wish, texts.count);
    size_t count = 0;
    for (size_t i = 0; i < texts.count; i++) {
        Correlation wish;
        if (!correlation_parse(pool, texts.items[i], source->table, &wish, error))
            return NULL;
        size_t place = 0; /* a later wish for a pair replaces an earlier one */
        while (
            place < count &&
            (wishes[place].wish.first + wishes[place].wish.second != wish.first + wish.second ||
             (wishes[place].wish.first != wish.first && wishes[place].wish.first != wish.second)))
            place++;
        wishes[place].wish = wish;
        count += place == count;
    }
    const Source *even = unweighted(pool, source);
    Table *table = copy_of(pool, even->table);
    if (!grant(even, table, wishes, count, error))
        return NULL;
    dependent_columns_fill(source, table, true);
    table_derive(table);

    Source *paired = pool_copy(pool, source, 1, sizeof *source);
    paired->as_seen = source;
    paired->table = table;
    paired->real = absences_taken_out(pool, source->absences, table);
    paired->moments = columns_moments(pool, table);
    paired->notes = (Texts){0};
    texts_extend(pool, &paired->notes, source->notes);
    for (const Wish *own = wishes; own < wishes + count; own++) {
        size_t a = own->wish.first, b = own->wish.second;
        texts_printf(pool, &paired->notes,
                     "Values of %s were exchanged between the real subjects, so that %s and %s "
                     "correlate at %.2f, not %.2f.",
                     own->moved, table->columns[a].name, table->columns[b].name,
                     correlation_in(table, a, b), correlation_in(source->table, a, b));
    }
    return paired;
}
