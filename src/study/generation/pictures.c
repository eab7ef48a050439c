#include "study/generation/pictures.h"

#include "pkcov/numeric/order.h"
#include "pkcov/numeric/vector.h"

#include <math.h>

enum {
    BINS = 24,
    MOST_FACETS = 12,
    MOST_POINTS = 3000,
    MOST_AXIS_STOPS = 12, /* numbers whose pairs the arrow keys visit */
};

const Setting axes_settings[] = {
    {"axes", "pair", .type = SETTING_NAMES, .unset = "the first two", .argument = "X,Y",
     .help =
         "The two covariates to plot against each other, and whose correlation the knob turns."},
    {0},
};

bool numbers_find(Pool *pool, const Table *table, Texts axes, Numbers *numbers, Error *error)
{
    *numbers = (Numbers){.columns = POOL_NEW(pool, size_t, table->width + 2)};
    for (size_t c = 0; c < table->width; c++) {
        if (table->columns[c].used && table->columns[c].levels.count == 0)
            numbers->columns[numbers->count++] = c;
    }
    numbers->x = numbers->columns[0];
    numbers->y = numbers->columns[1];
    if (axes.count != 0 && axes.count != 2)
        return FAIL_USAGE(error, "axes takes two columns, as in AGE,WT");
    for (size_t i = 0; i < axes.count; i++) {
        const Column *column = table_find(table, axes.items[i], error);
        if (!column)
            return FAIL_WITHIN(error, "axes: ");
        if (column->levels.count || !column->used)
            return FAIL(error, "axes: %s is not one of the numbers in use", column->name);
        *(i ? &numbers->y : &numbers->x) = (size_t)(column - table->columns);
    }
    return true;
}

void numbers_add_hint(const Numbers *numbers, const Table *table, Result *result)
{
    Texts pairs = {0};
    size_t count = numbers->count < MOST_AXIS_STOPS ? numbers->count : MOST_AXIS_STOPS;
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < count; b++)
            texts_printf(result->pool, &pairs, "%s,%s", table->columns[numbers->columns[a]].name,
                         table->columns[numbers->columns[b]].name);
    }
    result_add_hint(result, "axes", pairs.count ? pairs.items[0] : NULL, pairs);
}

bool numbers_suffice(const Numbers *numbers, size_t needed, Figure *figure)
{
    if (numbers->count >= needed)
        return true;
    figure_prose(figure, "Nothing to draw");
    figure_add_paragraph(figure, "This figure needs %s continuous covariate%s.",
                         needed > 1 ? "two" : "a", needed > 1 ? "s" : "");
    return false;
}

/* One scale for all facets, so that they can be compared. */
static Axis common_axis(Pool *pool, const Table *real, size_t c, const PlottedSample *samples,
                        size_t count)
{
    Axis axis = {column_label(pool, &real->columns[c]), INFINITY, -INFINITY};
    for (size_t s = 0; s <= count; s++) {
        const Table *table = s < count ? samples[s].table : real;
        Moments moments = stats_moments(table->columns[c].values, table->rows);
        axis.min = fmin(axis.min, moments.min);
        axis.max = fmax(axis.max, moments.max);
    }
    return axis;
}

typedef struct {
    double start, width;
    size_t count;
} Bins;

/* A whole number of the column's steps wide, so that no bin catches more values than another. */
static Bins bins_over(Axis axis, const Column *column)
{
    double step = pow(10, -column->decimals);
    double start = (rint(axis.min / step) - 0.5) * step;
    double width = step * ceil((axis.max - start) / step / BINS + 1e-9);
    return (Bins){start, width, (size_t)fmin(BINS, floor((axis.max - start) / width) + 1)};
}

static void add_histogram(Figure *figure, SeriesKind kind, PlottedSample sample, size_t c,
                          Bins bins)
{
    double centres[BINS], heights[BINS] = {0};
    size_t rows = sample.table->rows;
    const double *weights = sample.table->weights;
    stats_histogram(sample.table->columns[c].values, weights, rows, bins.start,
                    bins.start + (double)bins.count * bins.width, heights, bins.count);
    for (size_t bin = 0; bin < bins.count; bin++) {
        centres[bin] = bins.start + ((double)bin + 0.5) * bins.width;
        heights[bin] *= 100 / (weights ? vector_sum(weights, rows) : (double)rows);
    }
    figure_add_series(figure,
                      (Series){kind, sample.ink, sample.label, bins.count, centres, heights});
}

double plot_sample_column(Figure *figure, PlottedSample sample, size_t c)
{
    Axis axis = common_axis(figure->pool, sample.table, c, NULL, 0);
    Bins bins = bins_over(axis, &sample.table->columns[c]);
    figure_add_plot_facet(figure, NULL, (Axis){axis.label}, (Axis){"% of subjects"});
    add_histogram(figure, SERIES_HISTOGRAM, sample, c, bins);
    return bins.width;
}

void plot_sample_histograms(Figure *figure, const Numbers *numbers, const PlottedSample *real,
                            const PlottedSample *samples, size_t count)
{
    if (!numbers_suffice(numbers, 1, figure))
        return;
    figure_plot(figure, "Distributions, % of subjects")->facet_columns = count > 1 ? count : 0;
    for (size_t k = 0; k < numbers->count && k < MOST_FACETS; k++) {
        size_t c = numbers->columns[k];
        const Column *column = &samples->table->columns[c];
        Axis axis = common_axis(figure->pool, (real ? real : samples)->table, c, samples, count);
        Bins bins = bins_over(axis, column);
        for (size_t s = 0; s < count && isfinite(bins.width); s++) {
            const char *title =
                count > 1 ? pool_printf(figure->pool, "%s %s", samples[s].label, column->name)
                          : column->name;
            figure_add_plot_facet(figure, title, (Axis){axis.label}, (Axis){0})->ink =
                count > 1 ? samples[s].ink : INK_PLAIN;
            add_histogram(figure, SERIES_HISTOGRAM, samples[s], c, bins);
            if (real)
                add_histogram(figure, SERIES_OUTLINE, *real, c, bins);
        }
    }
    if (numbers->count > MOST_FACETS)
        figure->caption = pool_printf(
            figure->pool, "The first %d of %zu numbers; choose others with {{columns}}.",
            MOST_FACETS, numbers->count);
}

/* With flags, only the rows that are odd, or only the others. */
static void add_points(Figure *figure, const Numbers *numbers, PlottedSample sample,
                       const unsigned char *flags, bool odd)
{
    const Table *table = sample.table;
    size_t wanted = table->rows < MOST_POINTS ? table->rows : MOST_POINTS, count = 0;
    size_t *rows = table->weights ? table_weighted_rows(figure->pool, table, wanted)
                                  : order_sample(figure->pool, table->rows, wanted);
    for (size_t i = 0; i < wanted; i++) {
        if (!flags || (flags[rows[i]] != 0) == odd)
            rows[count++] = rows[i];
    }
    figure_add_series(
        figure, (Series){SERIES_POINTS, sample.ink, sample.label, count,
                         order_take(figure->pool, table->columns[numbers->x].values, rows, count),
                         order_take(figure->pool, table->columns[numbers->y].values, rows, count),
                         .cloud = true});
}

static void start_scatter(Figure *figure, const Numbers *numbers, const Table *real,
                          const PlottedSample *samples, size_t count, Axis axes[2])
{
    figure_plot(figure, pool_printf(figure->pool, "%s by %s",
                                    column_label(figure->pool, &real->columns[numbers->y]),
                                    column_label(figure->pool, &real->columns[numbers->x])));
    for (size_t i = 0; i < 2; i++) {
        Axis axis = common_axis(figure->pool, real, i ? numbers->y : numbers->x, samples, count);
        axes[i] = axis.min < axis.max ? axis : (Axis){axis.label};
    }
}

static void add_sample(Figure *figure, const Numbers *numbers, const Axis axes[2],
                       const Table *behind, PlottedSample sample, const Source *source,
                       const bool *steered, bool narrow)
{
    unsigned char *flags = POOL_NEW(figure->pool, unsigned char, sample.table->rows);
    size_t odd = source_mark_odd(source, sample.table, steered, flags);
    const char *title = odd ? pool_printf(figure->pool, "%s: %zu %s", sample.label, odd,
                                          narrow ? "odd" : "implausible")
                            : sample.label;
    figure_add_plot_facet(figure, title, axes[0], axes[1])->ink = sample.ink;
    if (behind)
        add_points(figure, numbers, (PlottedSample){"real", INK_MUTED, behind}, NULL, false);
    add_points(figure, numbers, sample, flags, false);
    if (odd)
        add_points(figure, numbers, (PlottedSample){"implausible", INK_BAD, sample.table}, flags,
                   true);
}

void plot_sample_scatter(Figure *figure, const Numbers *numbers, const Table *real,
                         const Source *source, const bool *steered, const PlottedSample *samples,
                         size_t count)
{
    Axis axes[2];
    if (!numbers_suffice(numbers, 2, figure))
        return;
    start_scatter(figure, numbers, real, samples, count, axes);
    for (size_t s = 0; s < count; s++)
        add_sample(figure, numbers, axes, real, samples[s], source, steered, count > 4);
}

void plot_sample_beside(Figure *figure, const Numbers *numbers, PlottedSample real,
                        PlottedSample sample, const Source *source, const bool *steered)
{
    Axis axes[2];
    if (numbers->count < 2) {
        plot_sample_histograms(figure, numbers, &real, &sample, 1);
        return;
    }
    start_scatter(figure, numbers, real.table, &sample, 1, axes);
    figure->plot.facet_columns = 2;
    figure_add_plot_facet(figure, real.label, axes[0], axes[1]);
    add_points(figure, numbers, (PlottedSample){"real", real.ink, real.table}, NULL, false);
    add_sample(figure, numbers, axes, NULL, sample, source, steered, false);
}

size_t sample_count_distinct(const Column *column, size_t rows)
{
    Pool *pool = pool_new();
    const double *sorted = order_sorted(pool, column->values, rows);
    size_t distinct = 0;
    for (size_t i = 0; i < rows; i++)
        distinct += !isnan(sorted[i]) && (i == 0 || sorted[i] != sorted[i - 1]);
    pool_free(pool);
    return distinct;
}
