/*
 * Drawing from a published table. Normal scores only put the subjects in order; each column's
 * values are then its distribution's evenly spaced quantiles, so that a sample matches the table,
 * where a random one would only match it on average.
 */
#include "generate/published/published.h"

#include "generate/columns.h"
#include "pkcov/expr/expression.h"
#include "pkcov/numeric/vector.h"

#include <math.h>
#include <string.h>

enum {
    CALIBRATION_ROWS = 4000,
    CALIBRATION_PASSES = 8,
    FEWEST_TO_ADJUST = 8,
    ADJUSTING_PASSES = 6,
    MOST_ORDERINGS = 40,
};

/* Column after column, each uncorrelated with the earlier ones in this very sample. */
static double *independent_normals(Pool *pool, size_t width, size_t rows, Random *random)
{
    double *normals = POOL_NEW(pool, double, (width * rows));
    for (double *own = normals; own < normals + width * rows; own += rows) {
        for (size_t i = 0; i < rows; i++)
            own[i] = random_normal(random);
        if (rows < 2 * width + 2)
            continue;
        for (const double *other = normals; other < own; other += rows)
            vector_add(own, other, rows, -vector_dot(own, other, rows, 0) / (double)(rows - 1), 0);
        Moments moments = stats_moments(own, rows);
        for (size_t i = 0; i < rows; i++)
            own[i] = (own[i] - moments.mean) / moments.sd;
    }
    return normals;
}

/* Stretches each half about the median, which stays, towards the stated mean and SD. */
static void stretch(const Shape *shape, double *rising, size_t rows)
{
    Moments moments = stats_moments(rising, rows);
    double median = (rising[rows / 2] + rising[(rows - 1) / 2]) / 2, spread = 0;
    for (size_t i = 0; i < rows; i++)
        spread += fabs(rising[i] - median) / (double)rows;
    if (spread == 0)
        return;
    double scale = shape->sd / moments.sd;
    double lean = (shape->mean - median - scale * (moments.mean - median)) / spread;
    lean = fmax(-scale / 4, fmin(scale / 4, lean));
    for (size_t i = 0; i < rows; i++) {
        double value = median + scale * (rising[i] - median) + lean * fabs(rising[i] - median);
        rising[i] = fmin(shape->values[shape->cumulative.count], fmax(shape->values[0], value));
    }
}

/* Quantiles lose a little of the tails, and a stated range is one that some subject reached. */
static void adjust(const Shape *shape, bool reach_extremes, double *rising, size_t rows)
{
    for (int pass = 0; pass < ADJUSTING_PASSES; pass++) {
        if (!isnan(shape->mean + shape->sd))
            stretch(shape, rising, rows);
        rising[0] = reach_extremes && !isnan(shape->min) ? shape->min : rising[0];
        rising[rows - 1] = reach_extremes && !isnan(shape->max) ? shape->max : rising[rows - 1];
    }
}

/* `jitter` is NULL for the middle of each step. */
static void draw_stratum(Pool *pool, const Stratum *stratum, const double *normals, Random *jitter,
                         bool reach_extremes, Table *table)
{
    size_t rows = table->rows;
    double *rising = POOL_NEW(pool, double, rows);
    uint32_t *order = POOL_NEW(pool, uint32_t, rows);
    for (size_t c = 0; c < table->width; c++) {
        const Shape *shape = &stratum->shapes[c];
        double *values = table->columns[c].values;
        vector_fill(values, rows, 0);
        for (size_t k = 0; k <= c; k++)
            vector_add(values, normals + k * rows, rows, stratum->copula.rows[packed_row(c) + k],
                       0);
        order_rising(values, rows, order);
        for (size_t i = 0; i < rows; i++) {
            double share = ((double)i + (jitter ? random_uniform(jitter) : 0.5)) / (double)rows;
            rising[i] = shape->values[ladder_rank(&shape->cumulative, share)];
        }
        if (!is_category(&table->columns[c]) && rows >= FEWEST_TO_ADJUST)
            adjust(shape, reach_extremes, rising, rows);
        for (size_t i = 0; i < rows; i++)
            values[order[i]] = rising[i];
    }
}

/* A pair that is not stated correlates only through the stated ones. */
static bool complete_copula(Pool *pool, const double *stated, const Table *columns, Factor *copula,
                            Error *error)
{
    size_t width = columns->width;
    double *full = POOL_NEW(pool, double, packed_row(width));
    double *slopes = POOL_NEW(pool, double, width);
    for (size_t c = 0; c < width; c++) {
        const double *own = stated + packed_row(c);
        double *linked = pool_copy(pool, full, packed_row(c), sizeof *full);
        for (size_t k = 0; k < c; k++) {
            slopes[k] = isnan(own[k]) ? 0 : own[k];
            *packed_entry(linked, k, k) = !isnan(own[k]);
        }
        Factor factor = factor_of(pool, linked, c);
        if (factor_regress(&factor, slopes) > 0.999)
            return FAIL(error,
                        "the correlations stated for %s cannot all hold with these distributions; "
                        "weaken one",
                        columns->columns[c].name);
        for (size_t k = 0; k < c; k++) {
            for (size_t j = 0; j < c; j++)
                *packed_entry(full, c, k) += slopes[j] * *packed_entry(full, k, j);
        }
        *packed_entry(full, c, c) = 1;
    }
    copula->size = 0;
    while (copula->size < width)
        factor_append(copula, full + packed_row(copula->size));
    return true;
}

/* By how much each stated correlation exceeds the sample's, packed; 0 where there is none. */
static double *shortfalls(Pool *pool, const Stratum *stratum, const Table *sample)
{
    size_t rows = sample->rows;
    double *gaps = POOL_NEW(pool, double, packed_row(sample->width));
    double **values = POOL_NEW(pool, double *, sample->width);
    for (size_t c = 0; c < sample->width; c++) {
        const Shape *shape = &stratum->shapes[c];
        values[c] = pool_copy(pool, sample->columns[c].values, rows, sizeof(double));
        for (size_t i = 0; is_category(&sample->columns[c]) && i < rows; i++)
            values[c][i] = values[c][i] == shape->values[shape->cumulative.count];
        for (size_t k = 0; k < c; k++) {
            double wanted = *packed_entry(stratum->correlations, c, k);
            double reached = isnan(wanted) ? NAN : stats_correlation(values[c], values[k], rows);
            *packed_entry(gaps, c, k) = isnan(reached) ? 0 : wanted - reached;
        }
    }
    return gaps;
}

/* Finds the copula under which the values have the stated correlations. */
static bool stratum_calibrate(Pool *pool, Stratum *stratum, const Table *columns, Error *error)
{
    size_t width = columns->width, pairs = packed_row(width);
    Pool *scratch = pool_new();
    Random random;
    random_start(&random, 0, "copula", 0);
    double *normal = pool_copy(scratch, stratum->correlations, pairs, sizeof *normal);
    size_t rows = stats_moments(normal, pairs).count ? CALIBRATION_ROWS : 0;
    const double *normals = independent_normals(scratch, width, rows, &random);
    Table *pilot = table_like(scratch, columns, rows);
    stratum->copula = factor_new(pool, width);
    bool possible = complete_copula(scratch, normal, columns, &stratum->copula, error);
    for (int pass = 0; pass < CALIBRATION_PASSES && possible && rows > 0; pass++) {
        Pool *own = pool_new();
        draw_stratum(own, stratum, normals, NULL, true, pilot);
        vector_add(normal, shortfalls(own, stratum, pilot), pairs, 1, 0);
        possible = complete_copula(own, normal, columns, &stratum->copula, error);
        pool_free(own);
    }
    pool_free(scratch);
    return possible;
}

static const void *fit(Pool *pool, const Frame *frame, Team *team, Error *error)
{
    (void)pool, (void)team, (void)error;
    return frame->published;
}

/* A lone sample's correlations are noisy, so it is ordered afresh until they are near enough. */
static void draw_matching(const Stratum *stratum, Random *random, Table *best)
{
    double least = INFINITY;
    for (int turn = 0; turn < MOST_ORDERINGS && least > NEAR_CORRELATION; turn++) {
        Pool *pool = pool_new();
        Table *sample = table_like(pool, best, best->rows);
        draw_stratum(pool, stratum, independent_normals(pool, best->width, best->rows, random),
                     NULL, true, sample);
        Moments gaps = stats_moments(shortfalls(pool, stratum, sample), packed_row(best->width));
        double worst = fmax(gaps.max, -gaps.min);
        for (size_t i = 0; worst < least && i < best->rows; i++)
            columns_copy_row(best, i, sample, i);
        least = fmin(least, worst);
        pool_free(pool);
    }
}

static void draw_rows(const void *model, const Draw *draw, Table *rows)
{
    const Published *published = model;
    double *strata = POOL_NEW(draw->scratch, double, rows->rows);
    strata_allot(draw, published->shares, published->stratum_count, strata, rows->rows);
    for (size_t s = 0; s < published->stratum_count; s++) {
        size_t count;
        const size_t *members = strata_members(draw->scratch, strata, rows->rows, s, &count);
        Table *part = table_like(draw->scratch, rows, count);
        const Stratum *stratum = &published->strata[s];
        /* Many blocks must not repeat the same values, nor a small one always the same level. */
        if (draw->ticket.subjects == rows->rows && count >= FEWEST_TO_ADJUST)
            draw_matching(stratum, draw->random, part);
        else
            draw_stratum(draw->scratch, stratum,
                         independent_normals(draw->scratch, rows->width, count, draw->random),
                         draw->random, draw->block == 0, part);
        for (size_t i = 0; i < count; i++)
            columns_copy_row(rows, members[i], part, i);
    }
    if (published->strata_column >= 0)
        memcpy(rows->columns[published->strata_column].values, strata, rows->rows * sizeof *strata);
}

const Method published_method = {.label = "A published table", .fit = fit, .draw = draw_rows};

const Ini *published_lines(const Published *published)
{
    return &published->lines;
}

Source *published_source(Pool *pool, const char *path, const char *encoding, Texts restated,
                         Texts definitions, Error *error)
{
    Published *published = POOL_NEW(pool, Published, 1);
    Source *source = POOL_NEW(pool, Source, 1);
    Ini ini;
    bool read = ini_read_encoded(pool, path, encoding, &ini, error);
    for (size_t i = 0; read && i < restated.count; i++)
        read = published_restate(pool, &ini, restated.items[i], &source->notes, error);
    if (!read || !published_read(pool, &ini, published, error))
        return NULL;
    for (size_t s = 0; s < published->stratum_count; s++) {
        if (!stratum_calibrate(pool, &published->strata[s], published->columns, error)) {
            error_prefix(error, "%s: ", path);
            return NULL;
        }
    }
    Table *table = table_like(pool, published->columns, published->columns->rows);
    Random random;
    random_start(&random, 0, "published", 0);
    Draw draw = {pool_new(), {.subjects = table->rows}, &random};
    draw_rows(published, &draw, table);
    pool_free(draw.scratch);
    for (size_t c = 0; c < table->width; c++) {
        column_round(&table->columns[c], table->rows, false);
        PUSH(pool, source->modelled, source->modelled_count) = c;
    }
    texts_extend(pool, &published->definitions, definitions);
    for (size_t i = 0; i < published->definitions.count; i++) {
        const Column *column =
            table_add_derived(pool, table, published->definitions.items[i], error);
        const char *objection = column && column->formula
                                    ? expression_audit(pool, column->formula, table).impossible
                                    : NULL;
        if (column && (objection || !column->formula))
            error_set(error, false, "%s",
                      objection ? objection : "a stated column cannot be converted");
        if (!column || objection || !column->formula) {
            error_prefix(error, "%s: %s: ", path, published->definitions.items[i]);
            return NULL;
        }
    }
    source->origin = source->table = source->real = table;
    source->moments = columns_moments(pool, table);
    source->published = published;
    return source;
}

const Claim *published_claim(const Published *published, size_t index)
{
    return index < published->claim_count ? &published->claims[index] : NULL;
}

const char *claim_statistic(const Claim *claim)
{
    static const char *const names[] = {"mean", "sd",  "min",        "q1",         "median",
                                        "q3",   "max", "proportion", "correlation"};
    return names[claim->kind];
}

/* One side of a claim, for the subjects of its stratum. */
static double *claim_values(Pool *pool, const Published *published, const Claim *claim, size_t side,
                            const Table *table, size_t *count)
{
    const Column *column = table_find(table, claim->columns[side], NULL);
    const Column *strata = claim->stratum ? &table->columns[published->strata_column] : NULL;
    double stratum = strata ? texts_find(strata->levels, claim->stratum) : 0;
    double *values = POOL_NEW(pool, double, table->rows);
    *count = 0;
    for (size_t i = 0; column && i < table->rows; i++) {
        double value = column->values[i];
        if ((!strata || strata->values[i] == stratum) && !isnan(value))
            values[(*count)++] = claim->levels[side] < 0 ? value : value == claim->levels[side];
    }
    return values;
}

double claim_measure(const Published *published, const Claim *claim, const Table *table)
{
    Pool *pool = pool_new();
    size_t count;
    double *values = claim_values(pool, published, claim, 0, table, &count);
    Moments moments = stats_moments(values, count);
    double measured = claim->kind == CLAIM_SD ? moments.sd : moments.mean;
    if (claim->kind >= CLAIM_MIN && claim->kind <= CLAIM_MAX)
        measured = stats_quantile(values, count, (claim->kind - CLAIM_MIN) / 4.0);
    else if (claim->kind == CLAIM_CORRELATION)
        measured = stats_correlation(values, claim_values(pool, published, claim, 1, table, &count),
                                     count);
    pool_free(pool);
    return measured;
}
