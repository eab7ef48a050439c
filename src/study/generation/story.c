#include "study/generation/story.h"

#include "pkcov/numeric/order.h"

#include <math.h>
#include <string.h>

/* The next of 2, 3, 5, 10, 20, 30, 50 and so on, up to `end`. */
static size_t next_milestone(size_t count, size_t end)
{
    size_t decade = 1;
    while (count >= 10 * decade)
        decade *= 10;
    size_t next = decade * (count < 3 * decade ? count / decade + 1 : count < 5 * decade ? 5 : 10);
    return next < end ? next : end;
}

static size_t followed_statistic(const Comparison *comparison)
{
    size_t chosen = 0;
    for (size_t s = comparison->statistics.count; s-- > 0;) {
        Statistic statistic = comparison->statistics.items[s];
        if (statistic.kind == STATISTIC_SD &&
            (chosen == 0 || statistic.column >= comparison->numbers.x))
            chosen = s;
    }
    return chosen;
}

bool story_plan(Job *job, Comparison *comparison, size_t step, Error *error)
{
    Story *story = comparison->story = POOL_NEW(job_pool(job), Story, 1);
    story->trace.pool = job_pool(job);
    story->statistic = followed_statistic(comparison);
    Ticket ticket = {comparison->seed, 0, comparison->recipe.subjects};
    if (!population_trace(comparison->focus->population, ticket, &story->trace, error))
        return false;
    size_t most = ticket.subjects < FIRST_SUBJECTS ? ticket.subjects : FIRST_SUBJECTS;
    size_t wanted = comparison->replicates;
    comparison->replicates = 1;
    story->last = story->trace.count;
    story->move = step <= story->last ? &story->trace.moves[step - 1] : NULL;
    for (size_t subjects = 0, replicates = 1; subjects < most || replicates < wanted;) {
        if (subjects < most)
            subjects = next_milestone(subjects, most);
        else
            replicates = next_milestone(replicates, wanted);
        if (++story->last <= step) {
            story->subjects = subjects;
            comparison->replicates = replicates;
        }
    }
    return true;
}

void story_add_hint(const Story *story, Result *result)
{
    Texts steps = {0};
    for (size_t step = 1; step <= story->last; step++)
        texts_printf(result->pool, &steps, "%zu", step);
    result_add_hint(result, "step", NULL, steps);
}

static void draw_pile(const Comparison *comparison, Figure *figure)
{
    const Entrant *focus = comparison->focus;
    const char *label = method_label(focus->method);
    size_t count = comparison->story->subjects;
    Table *pile = pool_copy(figure->pool, focus->first, 1, sizeof *pile);
    pile->rows = count;
    PlottedSample sample = {label, ink_series(focus->method), pile};
    if (comparison->numbers.count < 2) {
        plot_sample_histograms(figure, &comparison->numbers,
                               &(PlottedSample){"real", INK_PLAIN, comparison->split.real}, &sample,
                               1);
    } else {
        plot_sample_scatter(figure, &comparison->numbers, comparison->split.real,
                            comparison->split.judge, comparison->steered, &sample, 1);
        const double *x = pile->columns[comparison->numbers.x].values;
        const double *y = pile->columns[comparison->numbers.y].values;
        figure_add_series(figure, (Series){SERIES_POINTS, INK_PLAIN, "the newest", 1, x + count - 1,
                                           y + count - 1});
    }
    figure->finding =
        count == 1
            ? pool_printf(figure->pool,
                          "The subject is whole. %s makes every other one in the same way.", label)
        : count < focus->first->rows
            ? pool_printf(figure->pool, "%zu of %zu subjects have piled up.", count,
                          comparison->recipe.subjects)
            : pool_printf(
                  figure->pool,
                  "The population is complete: one replicate of %zu subjects. Next, more of them.",
                  comparison->recipe.subjects);
}

static const char *statistic_label(Pool *pool, const Comparison *comparison)
{
    Statistic statistic = comparison->statistics.items[comparison->story->statistic];
    return pool_printf(pool, "%s of %s",
                       statistic.kind == STATISTIC_SD ? "SD" : statistic_name(statistic.kind),
                       statistic.covariate);
}

static void draw_replicates(const Comparison *comparison, Figure *figure)
{
    Pool *pool = figure->pool;
    const Story *story = comparison->story;
    const Entrant *focus = comparison->focus;
    size_t count = focus->done < MOST_CURVES ? focus->done : MOST_CURVES;
    double real = comparison->originals[story->statistic], places[MOST_CURVES], errors[MOST_CURVES];
    for (size_t i = 0; i < count; i++) {
        places[i] = (double)i + 1;
        errors[i] = 100 * (story->values[i] / real - 1);
    }
    Score score = score_of(comparison, focus, story->statistic);
    Ink ink = ink_series(focus->method);
    figure_plot(figure, pool_printf(pool, "Each replicate's error in the %s",
                                    statistic_label(pool, comparison)));
    figure_add_plot_facet(figure, NULL, (Axis){"replicate", 0, (double)count + 1},
                          (Axis){"error, %"});
    figure_add_series(figure, (Series){SERIES_HORIZONTAL, INK_MUTED, "real", 1, .y = &(double){0}});
    figure_add_series(figure, (Series){SERIES_HORIZONTAL, ink, "rBias", 1, .y = &score.rbias});
    figure_add_series(figure, (Series){SERIES_POINTS, ink, "a replicate", count, places, errors});
    figure->finding = pool_printf(pool,
                                  "Over %zu replicates the errors average %+.1f%%, the rBias. "
                                  "Their typical size is %.1f%%, the rRMSE.",
                                  focus->done, score.rbias, score.rrmse);
}

void story_mechanism(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    if (comparison->story->move)
        story_draw_move(comparison, figure);
    else if (comparison->replicates > 1)
        draw_replicates(comparison, figure);
    else
        draw_pile(comparison, figure);
}

static void add_scores(Grid *grid, const Comparison *comparison)
{
    Score score = score_of(comparison, comparison->focus, comparison->story->statistic);
    const Cell cells[] = {
        cell_text("real"),
        cell_number(comparison->originals[comparison->story->statistic], 3),
        cell_text("virtual"),
        cell_number(score.mean, 3),
        cell_code("rbias", "rBias %"),
        cell_rounded(score.rbias, 1),
        cell_code("rrmse", "rRMSE %"),
        cell_rounded(score.rrmse, 1),
    };
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        grid_add(grid, cells[i]);
}

static void add_value(Grid *grid, const Story *story, const Column *column)
{
    const Move *move = story->move;
    bool whole = !move || move->kind == MOVE_LIFT;
    bool current = !whole && strcmp(move->column, column->name) == 0;
    double value = whole ? column->values[move ? 0 : story->subjects - 1]
                         : story_value(story, move + 1, column->name);
    double before = current ? story_value(story, move, column->name) : NAN;
    Cell cell = column->levels.count || isnan(value)
                    ? cell_text(story_text(grid->pool, column, value))
                    : cell_number(value, 3);
    if (!isnan(before))
        cell.label = pool_printf(grid->pool, "%s → %s", story_text(grid->pool, column, before),
                                 story_text(grid->pool, column, value));
    Ink ink = current ? INK_POSITIVE : isnan(value) ? INK_MUTED : INK_PLAIN;
    grid_add(grid, cell_inked(cell_text(column->name), ink));
    grid_add(grid, cell_inked(cell, ink));
}

void story_subject(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    const Story *story = comparison->story;
    Grid *grid = figure_table(figure, "New subject", "item=,value=");
    if (comparison->replicates > 1) {
        figure->title = statistic_label(figure->pool, comparison);
        add_scores(grid, comparison);
        return;
    }
    if (story->subjects > 1)
        figure->title = pool_printf(figure->pool, "Subject %zu", story->subjects);
    const Table *first = comparison->focus->first;
    for (const Column *column = first->columns; column < first->columns + first->width; column++)
        add_value(grid, story, column);
}
