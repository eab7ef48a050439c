/* A picture and a sentence for each kind of move. */
#include "pkcov/numeric/order.h"
#include "study/generation/story.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

enum {
    MOST_POINTS = 3000,
    OUTLINE_POINTS = 73
};

typedef struct {
    Figure *figure;
    const Comparison *comparison;
    const Table *real;
    const Move *move;
    const Column *column; /* NULL for a whole row */
    const char *value;
    Ink ink;
} Scene;

double story_value(const Story *story, const Move *end, const char *column)
{
    double value = NAN;
    for (const Move *move = story->trace.moves; move < end; move++)
        value = move->column && strcmp(move->column, column) == 0 ? move->value : value;
    return value;
}

const char *story_text(Pool *pool, const Column *column, double value)
{
    if (isnan(value))
        return "?";
    return column->levels.count ? column->levels.items[(size_t)value] : number_text(pool, value, 3);
}

static void add_cloud(Figure *figure, const double *x, const double *y, size_t total)
{
    size_t count = total < MOST_POINTS ? total : MOST_POINTS;
    const size_t *rows = order_sample(figure->pool, total, count);
    figure_add_series(figure, (Series){SERIES_POINTS, INK_MUTED, "real", count,
                                       order_take(figure->pool, x, rows, count),
                                       order_take(figure->pool, y, rows, count)});
}

static void start_cloud(const Scene *scene, const char *title, const Column *x, const Column *y)
{
    Figure *figure = scene->figure;
    figure_plot(figure, title);
    figure_add_plot_facet(figure, NULL, (Axis){column_label(figure->pool, x)},
                          (Axis){column_label(figure->pool, y)});
    add_cloud(figure, x->values, y->values, scene->real->rows);
}

static void mark_drawn(const Scene *scene, double x, double y, const char *text)
{
    figure_add_series(scene->figure, (Series){SERIES_POINTS, INK_PLAIN, NULL, 1, &x, &y});
    figure_add_callout(scene->figure, (Callout){x, y, text, INK_PLAIN});
}

static void add_upright(const Scene *scene, const char *label, double x, double low, double high)
{
    figure_add_series(scene->figure, (Series){SERIES_LINE, scene->ink, label, 2,
                                              (const double[]){x, x}, (const double[]){low, high}});
}

/* Returns the width of the bins. */
static double draw_distribution(const Scene *scene, const char *title)
{
    Figure *figure = scene->figure;
    figure_plot(figure, title);
    double width = plot_sample_column(figure, (PlottedSample){"real", INK_MUTED, scene->real},
                                      scene->column - scene->real->columns);
    Series bars = figure->plot.facets->series[0];
    figure_add_series(figure,
                      (Series){SERIES_VERTICAL, scene->ink, "drawn", 1, &scene->move->value});
    figure_add_callout(figure, (Callout){scene->move->value, stats_moments(bars.y, bars.count).max,
                                         scene->value, scene->ink});
    return width;
}

/* By `chances`, or else by the levels' real shares. */
static void draw_levels(const Scene *scene, const char *title, const double *chances)
{
    const Column *column = scene->column;
    size_t levels = column->levels.count;
    double *shares = POOL_NEW(scene->figure->pool, double, levels);
    for (size_t i = 0; !chances && i < scene->real->rows; i++)
        shares[(size_t)column->values[i]] += 1 / (double)scene->real->rows;
    figure_bars(scene->figure, title, (Axis){"probability", 0, 1});
    for (size_t level = 0; level < levels; level++) {
        bool drawn = (double)level == scene->move->value;
        double chance = (chances ? chances : shares)[level];
        figure_add_bar(scene->figure,
                       (Bar){column->levels.items[level], chance,
                             .ink = drawn ? scene->ink : INK_MUTED,
                             .text = pool_printf(scene->figure->pool, "%s%.0f%%",
                                                 drawn ? "drawn: " : "", 100 * chance)});
    }
}

static const char *lift(const Scene *scene)
{
    const Numbers *numbers = &scene->comparison->numbers;
    const Column *x = &scene->real->columns[numbers->x], *y = &scene->real->columns[numbers->y];
    const double *values[] = {scene->comparison->focus->first->columns[numbers->x].values,
                              scene->comparison->focus->first->columns[numbers->y].values};
    start_cloud(scene, "One of the real subjects, at random", x, y);
    mark_drawn(scene, *values[0], *values[1], "lifted");
    return pool_printf(scene->figure->pool,
                       "BS lifts real subject %zu whole, and puts them back to be drawn again.",
                       scene->move->first + 1);
}

static Moments on_log_scale(Pool *pool, const Column *column, size_t rows, double **scaled)
{
    *scaled = pool_copy(pool, column->values, rows, sizeof **scaled);
    bool logged = stats_moments(*scaled, rows).min > 0;
    for (size_t i = 0; i < rows && logged; i++)
        (*scaled)[i] = log((*scaled)[i]);
    return stats_moments(*scaled, rows);
}

/* The density that the move drew from, on the scale of a histogram with bins of that width. */
static void add_bell(const Scene *scene, double width)
{
    const Move *move = scene->move;
    bool logged = stats_moments(scene->column->values, scene->real->rows).min > 0;
    double sd = (logged ? log(move->high / move->expected) : move->high - move->expected) / 1.96;
    double places[OUTLINE_POINTS], heights[OUTLINE_POINTS];
    for (size_t i = 0; i < OUTLINE_POINTS; i++) {
        double away = 2.6 * sd * (2 * (double)i / (OUTLINE_POINTS - 1) - 1);
        places[i] = logged ? move->expected * exp(away) : move->expected + away;
        heights[i] = 100 * width * gsl_ran_gaussian_pdf(away, sd) / (logged ? places[i] : 1);
    }
    figure_add_series(scene->figure,
                      (Series){SERIES_LINE, INK_ACCENT, "MVND", OUTLINE_POINTS, places, heights});
}

/* Of 95% of the normal. It is one in the logs, and so an egg here. */
static void add_ellipse(const Scene *scene, const Column *const pair[2])
{
    size_t rows = scene->real->rows;
    double *scaled[2], outline[2][OUTLINE_POINTS];
    Moments moments[2];
    for (size_t k = 0; k < 2; k++)
        moments[k] = on_log_scale(scene->figure->pool, pair[k], rows, &scaled[k]);
    double turn = acos(stats_correlation(scaled[0], scaled[1], rows));
    for (size_t k = 0; k < 2; k++) {
        bool logged = stats_moments(pair[k]->values, rows).min > 0;
        for (size_t i = 0; i < OUTLINE_POINTS; i++) {
            double angle = 2 * M_PI * (double)i / (OUTLINE_POINTS - 1) + (double)k * turn;
            double place = moments[k].mean + sqrt(-2 * log(0.05)) * moments[k].sd * cos(angle);
            outline[k][i] = logged ? exp(place) : place;
        }
    }
    figure_add_series(scene->figure, (Series){SERIES_LINE, INK_ACCENT, "95% of MVND",
                                              OUTLINE_POINTS, outline[0], outline[1]});
}

static const char *normal(const Scene *scene)
{
    Pool *pool = scene->figure->pool;
    const Move *move = scene->move, *first = scene->comparison->story->trace.moves;
    while (first->kind != MOVE_NORMAL)
        first++;
    const char *title = pool_printf(pool, "%s, from the normal distribution", move->column);
    if (scene->comparison->steered &&
        scene->comparison->steered[scene->column - scene->real->columns]) {
        draw_distribution(scene, pool_printf(pool, "%s, within the target", move->column));
        return pool_printf(pool, "%s comes from MVND's normal, cut to the target's range: %s.",
                           move->column, scene->value);
    }
    if (first == move) {
        add_bell(scene, draw_distribution(scene, title));
    } else {
        const Column *const pair[] = {table_find(scene->real, first->column, NULL), scene->column};
        start_cloud(scene, title, pair[0], pair[1]);
        add_ellipse(scene, pair);
        add_upright(scene, "95% for this subject", first->value, move->low, move->high);
        mark_drawn(scene, first->value, move->value, "drawn");
    }
    return pool_printf(
        pool, "%s MVND expects %s of %s, and 95%% from %s to %s. It draws %s.",
        move == scene->comparison->story->trace.moves ? "At first" : "Given the rest,",
        move->column, number_text(pool, move->expected, 3), number_text(pool, move->low, 3),
        number_text(pool, move->high, 3), scene->value);
}

static const char *cut(const Scene *scene)
{
    const Move *move = scene->move;
    Figure *figure = scene->figure;
    const double reach = 3.5, sd = fmax((move->high - move->expected) / 1.96, 0.01);
    double scores[OUTLINE_POINTS], density[OUTLINE_POINTS], top = gsl_ran_gaussian_pdf(0, sd);
    for (size_t i = 0; i < OUTLINE_POINTS; i++) {
        scores[i] = reach * (2 * (double)i / (OUTLINE_POINTS - 1) - 1);
        density[i] = gsl_ran_gaussian_pdf(scores[i] - move->expected, sd);
    }
    figure_plot(figure,
                pool_printf(figure->pool, "%s: a normal score, cut into levels", move->column));
    figure_add_plot_facet(figure, NULL, (Axis){"score, in SDs", -reach, reach},
                          (Axis){"density", 0, 1.3 * top});
    figure_add_series(figure,
                      (Series){SERIES_VERTICAL, INK_MUTED, "cuts", move->count - 1, move->y + 1});
    figure_add_series(figure, (Series){SERIES_LINE, scene->ink, "given the rest", OUTLINE_POINTS,
                                       scores, density});
    for (size_t level = 0; level < move->count; level++) {
        double from = fmax(move->y[level], -reach);
        if (fmin(move->y[level + 1], reach) - from > 1)
            figure_add_callout(
                figure, (Callout){from, 1.2 * top, scene->column->levels.items[level], INK_MUTED});
    }
    mark_drawn(scene, fmax(-reach, fmin(move->score, reach)), 0.1 * top, scene->value);
    return pool_printf(
        figure->pool,
        "A category is a score too. The cuts give each level its real share, and %.2f falls to %s.",
        move->score, scene->value);
}

static const char *rank(const Scene *scene)
{
    const Move *move = scene->move;
    Pool *pool = scene->figure->pool;
    draw_distribution(scene, pool_printf(pool, "%s: a normal score, read as a rank", move->column));
    return pool_printf(pool,
                       "The copula draws a score of %.2f, above %.0f%% of a normal. The real %s of "
                       "that rank is %s.",
                       move->score, 100 * gsl_cdf_ugaussian_P(move->score), move->column,
                       scene->value);
}

static const char *start(const Scene *scene)
{
    const char *title =
        pool_printf(scene->figure->pool, "%s of any real subject", scene->move->column);
    if (scene->column->levels.count)
        draw_levels(scene, title, NULL);
    else
        draw_distribution(scene, title);
    return pool_printf(scene->figure->pool,
                       "CD starts with values that do not belong together: %s is %s, from anybody.",
                       scene->move->column, scene->value);
}

static const char *match(const Scene *scene)
{
    const Move *move = scene->move;
    Figure *figure = scene->figure;
    Pool *pool = figure->pool;
    const char *label = column_label(pool, scene->column);
    figure_plot(figure, pool_printf(pool, "Who is predicted to have the same %s?", move->column));
    figure_add_plot_facet(figure, NULL, (Axis){pool_printf(pool, "predicted %s", label)},
                          (Axis){pool_printf(pool, "real %s", label)});
    add_cloud(figure, move->x, move->y, move->count);
    figure_add_series(figure,
                      (Series){SERIES_VERTICAL, scene->ink, "this subject", 1, &move->expected});
    figure_add_series(figure, (Series){SERIES_POINTS, scene->ink, "donors", move->near,
                                       move->x + move->first, move->y + move->first});
    double x = move->x[move->first];
    for (size_t i = move->first; i < move->first + move->near; i++)
        x = move->y[i] == move->value ? move->x[i] : x;
    mark_drawn(scene, x, move->value, "drawn");
    return pool_printf(
        pool,
        "Sweep %d: the rest predict %s of %s. Of the %zu nearest donors, one gives their real %s.",
        move->sweep, move->column, number_text(pool, move->expected, 3), move->near, scene->value);
}

static const char *chances(const Scene *scene)
{
    const Move *move = scene->move;
    Pool *pool = scene->figure->pool;
    draw_levels(scene, pool_printf(pool, "The chances of %s, given the rest", move->column),
                move->y);
    return pool_printf(pool,
                       "%s logistic regression gives each level its chance, and %s falls to %s.",
                       move->sweep ? pool_printf(pool, "Sweep %d: a", move->sweep) : "A",
                       move->column, scene->value);
}

static const char *margin(const Scene *scene)
{
    draw_distribution(
        scene, pool_printf(scene->figure->pool, "%s, with nothing to go by", scene->move->column));
    return pool_printf(scene->figure->pool, "seq draws %s from its real distribution: %s.",
                       scene->move->column, scene->value);
}

static const char *residual(const Scene *scene)
{
    const Move *move = scene->move;
    Pool *pool = scene->figure->pool;
    const char *title = pool_printf(pool, "%s: a curve, and a neighbour's residual", move->column);
    if (move->along) {
        double x = story_value(scene->comparison->story, move, move->along);
        start_cloud(scene, title, table_find(scene->real, move->along, NULL), scene->column);
        figure_add_series(scene->figure, (Series){SERIES_LINE, INK_ACCENT, "for such a subject",
                                                  move->count, move->x, move->y});
        add_upright(scene, "residual", x, move->expected, move->value);
        mark_drawn(scene, x, move->value, "drawn");
    } else {
        draw_distribution(scene, title);
    }
    return pool_printf(
        pool, "The curve predicts %s of %s. The residual of a real neighbour makes that %s.",
        move->column, number_text(pool, move->expected, 3), scene->value);
}

static const char *centile(const Scene *scene)
{
    const Move *move = scene->move;
    Pool *pool = scene->figure->pool;
    start_cloud(scene, pool_printf(pool, "%s: along a centile of the reference", move->column),
                table_find(scene->real, move->along, NULL), scene->column);
    figure_add_series(scene->figure, (Series){SERIES_LINE, INK_ACCENT, "its centile", move->count,
                                              move->x, move->y});
    mark_drawn(scene, move->x[0], move->expected, "at the edge");
    mark_drawn(scene, story_value(scene->comparison->story, move, move->along), move->value,
               "drawn");
    return pool_printf(
        pool, "seq draws %s of %s at the source's edge. That centile of the reference leads to %s.",
        move->column, number_text(pool, move->expected, 3), scene->value);
}

void story_draw_move(const Comparison *comparison, Figure *figure)
{
    static const char *(*const tell[])(const Scene *) = {
        [MOVE_LIFT] = lift,       [MOVE_NORMAL] = normal,     [MOVE_CUT] = cut,
        [MOVE_START] = start,     [MOVE_MATCH] = match,       [MOVE_CHANCES] = chances,
        [MOVE_MARGIN] = margin,   [MOVE_RESIDUAL] = residual, [MOVE_RANK] = rank,
        [MOVE_CENTILE] = centile,
    };
    const Move *move = comparison->story->move;
    Scene scene = {figure, comparison, comparison->split.train->table, move,
                   .ink = ink_series(comparison->focus->method)};
    if (move->column) {
        scene.column = table_find(scene.real, move->column, NULL);
        scene.value = story_text(figure->pool, scene.column, move->value);
    }
    if (move->column || numbers_suffice(&comparison->numbers, 2, figure))
        figure->finding = tell[move->kind](&scene);
}
