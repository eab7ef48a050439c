/* What came from the source, and what from the reference. */
#include "pkcov/numeric/order.h"
#include "study/generation/generate.h"

#include <math.h>
#include <string.h>

enum {
    CHART_POINTS = 80,
    MOST_DOTS = 1000,
    MOST_CHARTS = 6,
};

static const char *remark_on(Pool *pool, const Generation *generation, size_t c,
                             Provenance provenance)
{
    const Column *column = &generation->source->table->columns[c];
    const Match *match = generation->matching ? &generation->matching->of[c] : &(Match){0};
    /* The remedy, after the semicolon, is for the notes. */
    const char *reason = provenance.reason ? provenance.reason : match->obstacle;
    if (reason)
        return pool_strndup(pool, reason, strcspn(reason, ";"));
    if (!match->quantity)
        return NULL;
    const Quantity *quantity = match->quantity;
    return pool_printf(
        pool, "%s %s%s%s%s", provenance.kind == FROM_REFERENCE ? "matches" : "would match",
        quantity->name, quantity->unit ? " in " : "", quantity->unit ? quantity->unit : "",
        match->log_ratio != 0 ? pool_printf(pool, ", converted from %s", column->unit) : "");
}

void generate_origins(const void *state, Figure *figure)
{
    static const char *const words[] = {[FROM_SOURCE] = "source",
                                        [FROM_TARGET] = "target",
                                        [FROM_REFERENCE] = "reference",
                                        [FROM_FORMULA] = "formula",
                                        [FROM_NOWHERE] = "left out"};
    const Generation *generation = state;
    const Table *table = generation->source->table;
    Grid *grid =
        figure_table(figure, "What comes from where", "covariate,trend,offset,remark=reference");
    for (size_t c = 0; c < table->width; c++) {
        Provenance provenance = population_provenance(generation->population, c);
        if (!table->columns[c].used)
            continue;
        const char *remark = remark_on(figure->pool, generation, c, provenance);
        grid_add(grid, cell_text(table->columns[c].name));
        grid_add(grid, cell_inked(cell_text(words[provenance.kind]),
                                  provenance.kind == FROM_NOWHERE     ? INK_BAD
                                  : provenance.kind == FROM_REFERENCE ? INK_ACCENT
                                                                      : INK_PLAIN));
        grid_add(grid, cell_rounded(provenance.offset, 2));
        grid_add(grid, remark ? cell_text(remark) : cell_blank());
        grid_tag(grid, table->columns[c].name,
                 remark ? pool_printf(figure->pool, "%s: %s.", table->columns[c].name, remark)
                        : NULL);
    }
}

static void add_dots(Figure *figure, PlottedSample sample, size_t x, size_t y, Axis ages)
{
    const Table *table = table_unweighted(figure->pool, sample.table, 0);
    size_t *inside = NULL, total = 0;
    for (size_t i = 0; i < table->rows; i++) {
        if (table->columns[x].values[i] >= ages.min && table->columns[x].values[i] <= ages.max)
            PUSH(figure->pool, inside, total) = i;
    }
    size_t count = total < MOST_DOTS ? total : MOST_DOTS,
           *rows = order_sample(figure->pool, total, count);
    for (size_t i = 0; inside && i < count; i++)
        rows[i] = inside[rows[i]];
    figure_add_series(figure,
                      (Series){SERIES_POINTS, sample.ink, sample.label, count,
                               order_take(figure->pool, table->columns[x].values, rows, count),
                               order_take(figure->pool, table->columns[y].values, rows, count),
                               .cloud = true});
}

static void add_chart(Figure *figure, const Generation *generation, size_t c)
{
    const Matching *matching = generation->matching;
    const Table *real = generation->source->real, *virtual = generation->preview;
    const Quantity *quantity = matching->of[c].quantity;
    Moments seen = generation->source->moments[matching->age],
            drawn = stats_moments(virtual->columns[matching->age].values, virtual->rows);
    /* The target, and as much again of the source. */
    double reach = fmax(drawn.max - drawn.min, (seen.max - seen.min) / 5);
    Axis axis = {column_label(figure->pool, &real->columns[matching->age]),
                 fmin(drawn.min, fmax(seen.min, fmin(drawn.min, seen.max) - reach)),
                 fmax(drawn.max, fmin(seen.max, fmax(drawn.max, seen.min) + reach))};
    double high = axis.max, low = fmin(high, fmax(axis.min, quantity->youngest / matching->years));
    double ages[CHART_POINTS], lines[3][CHART_POINTS];
    for (size_t i = 0; i < CHART_POINTS; i++) {
        ages[i] = low + (high - low) * pow((double)i / (CHART_POINTS - 1), 2);
        Norm norm = matching_norm(matching, c, SEX_EITHER, ages[i]);
        for (int k = 0; k < 3; k++)
            lines[k][i] = exp(norm_log_value(norm, (k - 1) * SCORE_95));
    }
    figure_add_plot_facet(figure, real->columns[c].name, axis, (Axis){real->columns[c].unit});
    figure_add_series(figure, (Series){SERIES_BAND, INK_ACCENT, "reference, 5 to 95%", CHART_POINTS,
                                       ages, lines[0], lines[2]});
    figure_add_series(figure,
                      (Series){SERIES_LINE, INK_ACCENT, NULL, CHART_POINTS, ages, lines[1]});
    add_dots(figure, (PlottedSample){"source", INK_PLAIN, real}, matching->age, c, axis);
    if (virtual->columns[c].used)
        add_dots(figure,
                 (PlottedSample){generation->label,
                                 ink_series(population_recipe(generation->population)->method),
                                 virtual},
                 matching->age, c, axis);
}

void generate_trends(const void *state, Figure *figure)
{
    const Generation *generation = state;
    const Table *table = generation->source->table;
    size_t charts = 0;
    Texts borrowed = {0}, lost = {0};
    for (size_t c = 0; generation->matching && c < table->width; c++) {
        if (population_provenance(generation->population, c).kind == FROM_REFERENCE)
            texts_add(figure->pool, &borrowed, table->columns[c].name);
        if (population_provenance(generation->population, c).kind == FROM_NOWHERE &&
            table->columns[c].used)
            texts_add(figure->pool, &lost, table->columns[c].name);
        if (!generation->matching->of[c].quantity || !table->columns[c].used ||
            charts == MOST_CHARTS)
            continue;
        if (charts++ == 0)
            figure_plot(figure, "The source, the reference and the virtual subjects");
        add_chart(figure, generation, c);
    }
    if (charts == 0) {
        figure_prose(figure, "No trend to borrow");
        figure_add_paragraph(figure, "%s.",
                             generation->unmatched
                                 ? generation->unmatched
                                 : "The reference knows none of these covariates");
        return;
    }
    figure->finding =
        borrowed.count
            ? pool_printf(figure->pool, "The reference lends the trend of %s.%s",
                          texts_join(figure->pool, borrowed, ", "),
                          lost.count ? pool_printf(figure->pool, " Left out: %s.",
                                                   texts_join(figure->pool, lost, ", "))
                                     : "")
            : "Nothing is borrowed. seq does that for ages beyond the source's: set a range.";
}

void generate_courses(const void *state, Figure *figure)
{
    enum {
        SHOWN = 12
    };
    const Generation *generation = state;
    Reals times = generation->timeline.times;
    if (times.count < 2) {
        figure_prose(figure, "Over time");
        figure_add_paragraph(figure,
                             "Set two or more {{times}}, such as 0,0.5,1, to follow the subjects.");
        return;
    }
    Pool *pool = figure->pool;
    size_t count = generation->preview->rows < SHOWN ? generation->preview->rows : SHOWN,
           facets = 0;
    const Table *first =
        table_take(pool, generation->preview, order_sample(pool, count, count), count);
    const Table **stages = POOL_NEW(pool, const Table *, times.count);
    for (size_t k = 0; k < times.count; k++)
        stages[k] = trajectory_at(pool, generation->timeline.trajectory, first, times.items[k]);
    figure_plot(figure, pool_printf(pool, "The first %zu subjects over time", count));
    double *values = POOL_NEW(pool, double, times.count);
    for (size_t c = 0; c < stages[0]->width && facets < MOST_CHARTS; c++) {
        const Column *column = &stages[0]->columns[c];
        bool changes = false;
        for (size_t i = 0; i < count; i++)
            changes |=
                islessgreater(column->values[i], stages[times.count - 1]->columns[c].values[i]);
        bool clock = column->meaning == MEANING_AGE || column->meaning == MEANING_PMA;
        if (!column->used || column->levels.count > 0 || !changes || clock)
            continue;
        facets++;
        figure_add_plot_facet(figure, column->name,
                              (Axis){generation->timeline.ageing ? "years" : "time"},
                              (Axis){column->unit});
        for (size_t i = 0; i < count; i++) {
            for (size_t k = 0; k < times.count; k++)
                values[k] = stages[k]->columns[c].values[i];
            figure_add_series(figure, (Series){SERIES_LINE, ink_series(i), NULL, times.count,
                                               times.items, values});
        }
    }
    if (facets == 0) {
        figure_prose(figure, "Over time");
        figure_add_paragraph(figure, "Over these times no number changes but the age.");
    }
}
