/* What generate says about its population. */
#include "pkcov/generate/published.h"
#include "study/generation/generate.h"

#include <math.h>

const char *generate_preview_caption(Pool *pool, const Generation *generation)
{
    if (generation->preview->rows == generation->ticket.subjects)
        return NULL;
    return pool_printf(pool, "The first %zu of %zu subjects.", generation->preview->rows,
                       generation->ticket.subjects);
}

static Cell value_cell(const Column *column, double value)
{
    return column->decimals == 0 && value == rint(value) ? cell_rounded(value, 0)
                                                         : cell_number(value, 3);
}

static void add_number_row(Grid *grid, const Column *column, size_t rows, Moments real)
{
    Moments own = stats_moments(column->values, rows);
    size_t distinct = sample_count_distinct(column, rows);
    grid_add(grid, cell_text(column->name));
    grid_add(grid, cell_number(own.mean, 3));
    grid_add(grid, cell_number(own.sd, 3));
    grid_add(grid,
             cell_inked(value_cell(column, own.min), own.min < real.min ? INK_BAD : INK_PLAIN));
    grid_add(grid,
             cell_inked(value_cell(column, own.max), own.max > real.max ? INK_BAD : INK_PLAIN));
    grid_add(grid, cell_inked(cell_number(real.mean, 3), INK_MUTED));
    grid_add(grid, cell_inked(cell_number(real.sd, 3), INK_MUTED));
    grid_add(grid, cell_inked(value_cell(column, real.min), INK_MUTED));
    grid_add(grid, cell_inked(value_cell(column, real.max), INK_MUTED));
    grid_add(grid, cell_count(distinct));
    grid_tag(grid, column->name,
             pool_printf(grid->pool,
                         "%s takes %zu distinct values. In the source it runs from %.4g to %.4g.",
                         column->name, distinct, real.min, real.max));
}

static void add_level_rows(Grid *grid, const Generation *generation, size_t c)
{
    const Column *column = &generation->preview->columns[c];
    const double *own = level_percentages(grid->pool, generation->preview, c);
    const double *real = level_percentages(grid->pool, generation->source->real, c);
    for (size_t level = 0; level < column->levels.count; level++) {
        const char *name =
            pool_printf(grid->pool, "%s=%s", column->name, column->levels.items[level]);
        Cell cells[] = {
            cell_text(name), cell_rounded(own[level], 1),
            [5] = cell_inked(cell_rounded(real[level], 1), INK_MUTED), [9] = cell_blank()};
        cells[1].mark = cells[5].mark = '%';
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            grid_add(grid, cells[i]);
        grid_tag(grid, name, NULL);
    }
}

void generate_summary(const void *state, Figure *figure)
{
    static const char *const statistics[] = {"mean", "sd", "min", "max"};
    const Generation *generation = state;
    const Table *preview = generation->preview;
    Grid *grid = figure_table(figure, "The population and its source", "covariate");
    for (size_t i = 0; i < 2 * COUNT_OF(statistics); i++)
        grid_add_heading(grid, statistics[i % COUNT_OF(statistics)],
                         i < COUNT_OF(statistics) ? "virtual" : "source");
    grid_add_heading(grid, "distinct", NULL);
    for (size_t k = 0; k < generation->numbers.count; k++) {
        size_t c = generation->numbers.columns[k];
        add_number_row(grid, &preview->columns[c], preview->rows,
                       stats_weighted_moments(generation->source->real->columns[c].values,
                                              generation->source->real->weights,
                                              generation->source->real->rows));
    }
    for (size_t c = 0; c < preview->width; c++) {
        if (preview->columns[c].used && preview->columns[c].levels.count)
            add_level_rows(grid, generation, c);
    }
    figure->caption = generate_preview_caption(figure->pool, generation);
}

static void add_claim(Grid *grid, const Claim *claim, double measured)
{
    double slack = claim->kind == CLAIM_CORRELATION ? NEAR_CORRELATION
                   : claim->kind == CLAIM_SHARE     ? 0.03
                                                    : 0.05 * fabs(claim->value);
    grid_add(grid, cell_text(claim->covariate));
    grid_add(grid, cell_text(claim_statistic(claim)));
    grid_add(grid, cell_text(claim->stratum ? claim->stratum : "all"));
    grid_add(grid, cell_number(claim->value, 3));
    Cell cell = cell_number(measured, 3);
    if (fabs(measured - claim->value) > slack) {
        cell.ink = INK_BAD;
        cell.mark = '!';
    }
    grid_add(grid, cell);
}

void generate_match(const void *state, Figure *figure)
{
    const Generation *generation = state;
    const Published *published = generation->source->published;
    if (!published) {
        figure_prose(figure, "No published table");
        figure_add_paragraph(
            figure, "With only a paper's Table 1 at hand, write its means, SDs, ranges and "
                    "counts in an INI file and name that with {{published}}.");
        figure_add_paragraph(figure,
                             "Try the bundled hypertension.ini, which makes the default cohort.");
        return;
    }
    Grid *grid = figure_table(figure, "The published figures and ours",
                              "covariate,statistic,stratum,stated,virtual");
    const Claim *claim;
    for (int last = 0; last < 2; last++) {
        for (size_t i = 0; (claim = published_claim(published, i)); i++) {
            if ((claim->kind == CLAIM_CORRELATION) == last)
                add_claim(grid, claim, claim_measure(published, claim, generation->preview));
        }
    }
    figure->caption = generate_preview_caption(figure->pool, generation);
}

/* Beyond the source, CD has only the few donors at its edge to copy from. */
static void describe_variety(Pool *pool, const Generation *generation, Texts *lines)
{
    const Table *preview = generation->preview;
    const bool *steered = population_steered(generation->population);
    const Target *target = &population_recipe(generation->population)->target;
    bool targeted = population_notes(generation->population).count > 0 &&
                    (target->given || target->ranges.count + target->requirements.count > 0);
    Texts counts = {0};
    for (size_t k = 0; targeted && k < generation->numbers.count && counts.count < 6; k++) {
        size_t c = generation->numbers.columns[k];
        if (!steered[c] && !preview->columns[c].formula)
            texts_printf(pool, &counts, "%s %zu", preview->columns[c].name,
                         sample_count_distinct(&preview->columns[c], preview->rows));
    }
    MethodKind method = population_recipe(generation->population)->method;
    bool copies =
        (method == METHOD_CD || !method_extrapolates(method)) && !generation->source->published;
    if (counts.count)
        texts_printf(pool, lines, "Distinct %s among %zu subjects: %s.",
                     copies ? "donor values" : "values", preview->rows,
                     texts_join(pool, counts, ", "));
}

Texts generate_describe_support(Pool *pool, const Generation *generation)
{
    Texts lines = {0};
    describe_variety(pool, generation, &lines);
    /* A method may miss a correlation that was set, as it may any other. */
    Texts wishes = population_recipe(generation->population)->tuning.correlations;
    const Table *preview = generation->preview;
    for (size_t i = 0; i < wishes.count; i++) {
        Correlation wish;
        if (correlation_parse(pool, wishes.items[i], preview, &wish, &(Error){0}))
            texts_printf(
                pool, &lines, "Among the virtual subjects, %s and %s correlate at %.2f.",
                preview->columns[wish.first].name, preview->columns[wish.second].name,
                correlation_among(preview, generation->source->table, wish.first, wish.second));
    }
    Oddities odd = generation->oddities;
    if (odd.outside && !generation->source->published)
        texts_printf(pool, &lines, "%zu of %zu subjects have a value outside the source's range.",
                     odd.outside, odd.subjects);
    if (odd.unseen)
        texts_printf(pool, &lines, "%zu of %zu subjects have an unseen combination of levels.",
                     odd.unseen, odd.subjects);
    return lines;
}
