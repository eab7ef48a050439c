/* What the playground's model does. */
#include "pkcov/pk/course.h"
#include "pkcov/pk/diagnose.h"
#include "study/playground/playground.h"

#include <math.h>

enum {
    COURSE_POINTS = 200,
    WINDOW_SUBJECTS = 1000
};

static void add_samples(Figure *figure, const Playground *playground, const Model *model)
{
    double times[MOST_SAMPLES];
    size_t count = playground_sampling(playground, times);
    Subject subject = playground_subject(figure->pool, playground, times, count);
    Model typical = *model;
    typical.eta_count = 0;
    Random random;
    random_start(&random, playground->seed, "samples", 0);
    const PkDesign *sampled =
        design_simulate(figure->pool, &typical, design_of(figure->pool, &subject, 1), &random);
    figure_add_series(figure, (Series){SERIES_POINTS, INK_POSITIVE, "measured", count, times,
                                       sampled->subjects->observed});
}

void playground_curves(const void *state, Figure *figure)
{
    const Playground *playground = state;
    Pool *pool = figure->pool;
    Model model = playground_model(playground, playground->weight);
    double end = playground->interval * (double)playground->doses;
    Subject subject = playground_subject(pool, playground, &end, 1);
    CourseSpread spread =
        subject_spread(pool, &model, &subject, subject_posterior(pool, &model, &subject, 0),
                       COURSE_POINTS, playground->seed);
    TimeCourse course = spread.middle;
    bool windowed = playground->doses > 1; /* the window is about a regimen */
    double top = windowed ? playground->high : 0;
    for (size_t j = 0; j < course.count; j++)
        top = fmax(top, spread.high[0][j]);
    figure_plot(figure, "Concentration (mg/L) by time (h)");
    figure_add_plot_facet(
        figure, NULL, (Axis){NULL, 0, end},
        (Axis){NULL, playground->log ? top / 200 : 0, 1.05 * top, playground->log});
    for (size_t k = 0; k < 2 && playground->variability > 0; k++)
        figure_add_series(figure, (Series){SERIES_BAND, INK_ACCENT, k ? "50%" : "90%", course.count,
                                           course.time, spread.low[k], spread.high[k]});
    if (windowed)
        figure_add_series(figure,
                          (Series){SERIES_HORIZONTAL, INK_GOOD, "window", 2,
                                   .y = (const double[]){playground->low, playground->high}});
    figure_add_series(figure, (Series){SERIES_LINE, INK_PLAIN, "typical", course.count, course.time,
                                       course.population});
    if (playground->residual > 0)
        add_samples(figure, playground, &model);
}

void playground_diagram(const void *state, Figure *figure)
{
    const Playground *playground = state;
    Pool *pool = figure->pool;
    Model model = playground_model(playground, playground->weight);
    const double *values = model.values;
    Diagram *diagram =
        figure_diagram(figure,
                       pool_printf(pool, "The model, with a half-life of %s",
                                   number_with_unit(pool, playground_half_life(&model), "h")),
                       number_with_unit(pool, playground->dose, "mg"));
    if (model.absorbed)
        figure_add_compartment(figure, "gut",
                               pool_printf(pool, "KA %s", number_text(pool, values[PK_KA], 3)));
    figure_add_compartment(figure, pool_printf(pool, "V %s L", number_text(pool, values[PK_V], 3)),
                           pool_printf(pool, "CL %s", number_text(pool, values[PK_CL], 3)));
    if (model.compartments > 1)
        PUSH(pool, diagram->sides, diagram->side_count) =
            (Compartment){pool_printf(pool, "V2 %s L", number_text(pool, values[PK_V2], 3)),
                          pool_printf(pool, "Q %s", number_text(pool, values[PK_Q], 3))};
    else
        figure->caption =
            pool_printf(pool, "half-life = 0.693 × %s / %s = %s",
                        number_text(pool, values[PK_V], 3), number_text(pool, values[PK_CL], 3),
                        number_with_unit(pool, playground_half_life(&model), "h"));
}

static Exposure exposure_after(Pool *pool, const Playground *playground, const Model *model,
                               size_t doses)
{
    return recipient_expose(recipient_new(pool, model, playground_regimen(playground, doses)),
                            playground->dose, NULL, NULL, 0);
}

/* The percentage whose peak and trough at steady state both lie in the window. */
static double within_window(Pool *pool, const Playground *playground, const Model *model)
{
    Recipient *recipient = recipient_new(pool, model, playground_regimen(playground, 0));
    double root[PK_PARAMETERS * PK_PARAMETERS], within = 0;
    model_omega_root(model, root);
    Random random;
    random_start(&random, playground->seed, "window", 0);
    for (size_t i = 0; i < WINDOW_SUBJECTS; i++) {
        double etas[PK_PARAMETERS];
        draw_etas(model->eta_count, root, &random, etas);
        const Exposure own = recipient_expose(recipient, playground->dose, etas, NULL, 0);
        within += own.metrics[METRIC_TROUGH] >= playground->low &&
                  own.metrics[METRIC_CMAX] <= playground->high;
    }
    return 100 * within / WINDOW_SUBJECTS;
}

/* The first `most` of them. */
static void add_numbers(const Playground *playground, Figure *figure, size_t most)
{
    Model model = playground_model(playground, playground->weight);
    Exposure first = exposure_after(figure->pool, playground, &model, 1),
             steady = exposure_after(figure->pool, playground, &model, 0);
    const struct {
        const char *name, *label;
        double value;
    } rows[] = {

        {"accumulation", "accumulation", steady.metrics[METRIC_AUC] / first.metrics[METRIC_AUC]},
        {"peak", "peak, mg/L", steady.metrics[METRIC_CMAX]},
        {"trough", "trough, mg/L", steady.metrics[METRIC_TROUGH]},
        {"within", "in window, %", within_window(figure->pool, playground, &model)},
        {"half-life", "half-life, h", playground_half_life(&model)},
        {"mean", "mean, mg/L", steady.metrics[METRIC_AUC] / playground->interval},
        {"auc", "AUC, h*mg/L", steady.metrics[METRIC_AUC]},
        {"first-peak", "first peak", first.metrics[METRIC_CMAX]},
        {"clearance", "own CL, L/h", model.values[PK_CL]},
    };
    Grid *grid = figure_table(figure, "Steady state", "item=,value=");
    for (size_t i = 0; i < COUNT_OF(rows) && i < most; i++) {
        grid_add(grid, cell_code(rows[i].name, rows[i].label));
        grid_add(grid, cell_number(rows[i].value, 3));
    }
}

void playground_numbers(const void *state, Figure *figure)
{
    add_numbers(state, figure, SIZE_MAX);
}

void playground_steady(const void *state, Figure *figure)
{
    add_numbers(state, figure, 5);
}

const char *playground_headline(Pool *pool, const Playground *playground)
{
    Model model = playground_model(playground, playground->weight);
    Exposure steady = exposure_after(pool, playground, &model, 0);
    return pool_printf(
        pool, "At steady state: %s to %s, and %s times the first dose's AUC.",
        number_text(pool, steady.metrics[METRIC_TROUGH], 3),
        number_with_unit(pool, steady.metrics[METRIC_CMAX], "mg/L"),
        number_text(pool,
                    steady.metrics[METRIC_AUC] /
                        exposure_after(pool, playground, &model, 1).metrics[METRIC_AUC],
                    3));
}
