/* How a fit works: the user turns CL and V, and then the estimator walks on from there. */
#include "pkcov/pk/diagnose.h"
#include "study/fit/outputs.h"

#include <math.h>

#define FIELD(name) .offset = offsetof(HandSettings, name)

enum {
    REACH = 5, /* rungs of the map on each side of the optimum */
    SIDE = 2 * REACH + 1,
    MOST_MAPPED = 200, /* subjects */
    SHOWN_SUBJECTS = 3,
    COURSE_POINTS = 100
};

const Setting hand_settings[] = {
    {"try-cl", "CL", .type = SETTING_REAL, FIELD(values[0]), .unset = "well off", .min = 1e-30,
     .max = 1e30,
     .help = "Your guess at the typical clearance. It sets how fast the concentrations fall."},
    {"try-v", "V", .type = SETTING_REAL, FIELD(values[1]), .unset = "well off", .min = 1e-30,
     .max = 1e30,
     .help = "Your guess at the typical volume. It sets how high the concentrations start."},
    {"iteration", .type = SETTING_COUNT, FIELD(iteration), .initial = "0", .max = 1000, .step = 1,
     .help = "Lets the estimator walk on from your guess, a step at a time, always downhill."},
    {0},
};

/* The OFV over CL and V, or what stands for them, with every other value at its estimate. */
typedef struct {
    const PkDesign *design;
    Model model;
    size_t slots[2];
    bool logs[2]; /* the value is the logarithm of what is turned */
    const char *names[2], *units[2];
    Texts rungs[2];
    double places[2][SIDE];
    double ofv[SIDE * SIDE]; /* by V, then CL */
    double least;
} Surface;

struct Hand {
    const Surface *surface;
    Fit **path; /* the guess, and then the estimator's iterations */
    size_t length, at;
};

static double turned(const Surface *surface, const Model *model, size_t k)
{
    double value = model->values[surface->slots[k]];
    return surface->logs[k] ? exp(value) : value;
}

static Fit *evaluated(Pool *pool, const Surface *surface, double clearance, double volume)
{
    Model model = surface->model;
    model.values[surface->slots[0]] = surface->logs[0] ? log(clearance) : clearance;
    model.values[surface->slots[1]] = surface->logs[1] ? log(volume) : volume;
    /* Far from the optimum everyone fits poorly, and a run's many etas would each be shaken. */
    const double *zeros =
        model.declared ? POOL_NEW(pool, double, surface->design->count *model.eta_count) : NULL;
    return fit_model(pool, &model, surface->design, (FitOptions){.etas = zeros, .evaluate = true});
}

static void map_point(void *context, size_t unit, size_t worker)
{
    (void)worker;
    Surface *surface = context;
    Pool *pool = pool_new();
    surface->ofv[unit] =
        evaluated(pool, surface, surface->places[0][unit % SIDE], surface->places[1][unit / SIDE])
            ->ofv;
    pool_free(pool);
}

/* Of a run, the first two THETAs that are estimated. One without a lower bound is mostly a
 * logarithm. */
static bool choose_turned(Pool *pool, const Analysis *analysis, Surface *surface)
{
    const Model *model = &surface->model;
    const Declarations *declared = model->declared;
    size_t count = 0;
    for (; !declared && count < 2; count++) {
        Parameter parameter = count ? PK_V : model->saturable ? PK_VMAX : PK_CL;
        surface->slots[count] = parameter;
        surface->names[count] = parameter_names[parameter];
        const char *unit = units_of_parameter(pool, analysis->units, parameter);
        surface->units[count] = unit ? pool_strdup(pool, unit) : NULL;
    }
    for (size_t i = 0; declared && i < declared->theta_count && count < 2; i++) {
        Theta theta = declared->thetas[i];
        surface->slots[count] = i;
        bool log = surface->logs[count] = isinf(theta.low) && fabs(model->values[i]) < 20;
        surface->names[count] = log ? pool_printf(pool, "exp(%s)", theta.name) : theta.name;
        surface->units[count] = log ? NULL : theta.unit;
        count += !model->fixed[i] && turned(surface, model, count) > 0;
    }
    return count == 2;
}

static const Surface *map_surface(Job *job, const Analysis *analysis)
{
    static const Stage stage = {0};
    Memo memo = job_recall(job, &stage, (Basis){{analysis->fit}});
    if (memo.value)
        return memo.value;
    Surface *surface = POOL_NEW(memo.pool, Surface, 1);
    *surface =
        (Surface){design_thinned(memo.pool, analysis->design, MOST_MAPPED), analysis->fit->model};
    Model *model = &surface->model;
    if (!choose_turned(memo.pool, analysis, surface))
        return NULL;
    for (size_t slot = 0; slot < MODEL_SLOTS; slot++)
        model->fixed[slot] = slot != surface->slots[0] && slot != surface->slots[1];
    model->pace = PACE_EITHER;
    for (size_t k = 0; k < COUNT_OF(surface->slots); k++) {
        surface->rungs[k] = numbers_around(memo.pool, turned(surface, model, k), REACH);
        for (size_t i = 0; i < SIDE; i++)
            number_parse(surface->rungs[k].items[i], &surface->places[k][i]);
    }
    surface->least = fit_model(memo.pool, model, surface->design, (FitOptions){job_team(job)})->ofv;
    team_run(job_team(job), &(Work){COUNT_OF(surface->ofv), map_point, .context = surface});
    return job_remember(job, memo, surface);
}

typedef struct {
    Pool *pool;
    Hand *hand;
} Walk;

static void note_iteration(void *context, const Fit *fit)
{
    const Walk *walk = context;
    Hand *hand = walk->hand;
    /* The last steps, and those of any further start, would not show. */
    if (fit->ofv < hand->path[hand->length - 1]->ofv - 0.01)
        PUSH(walk->pool, hand->path, hand->length) =
            fit_copy(walk->pool, fit, hand->surface->design);
}

bool hand_run(Job *job, FitState *state, Error *error)
{
    Pool *pool = job_pool(job);
    const HandSettings *settings = &state->guess;
    Hand *hand = POOL_NEW(pool, Hand, 1);
    const Surface *surface = hand->surface = map_surface(job, &state->analysis);
    if (!surface)
        return FAIL(error, "fitting by hand needs two THETAs that are estimated");
    const double *given = settings->values;
    Fit *guess =
        evaluated(pool, surface, isnan(given[0]) ? surface->places[0][REACH + 4] : given[0],
                  isnan(given[1]) ? surface->places[1][REACH + 3] : given[1]);
    PUSH(pool, hand->path, hand->length) = guess;
    fit_model(pool, &guess->model, surface->design,
              (FitOptions){job_team(job), .watch = note_iteration, .context = &(Walk){pool, hand}});
    hand->at = settings->iteration < hand->length ? settings->iteration : hand->length - 1;
    state->hand = hand;
    return true;
}

static bool is_ready(const FitState *state, Figure *figure)
{
    if (!state->hand)
        figure_prose(figure, "Fitting");
    return state->hand;
}

static const char *tell_place(Pool *pool, const FitState *state)
{
    const Hand *hand = state->hand;
    const Fit *fit = hand->path[hand->at];
    const Surface *surface = hand->surface;
    double excess = fit->ofv - hand->surface->least;
    return pool_printf(
        pool, "%s %s %s and %s %s: the OFV is %s.",
        hand->at ? pool_printf(pool, "Iteration %zu has", hand->at) : "You have", surface->names[0],
        number_with_unit(pool, turned(surface, &fit->model, 0), surface->units[0]),
        surface->names[1],
        number_with_unit(pool, turned(surface, &fit->model, 1), surface->units[1]),
        !isfinite(excess) ? "infinite"
        : excess < 0.1    ? "at its minimum"
                          : pool_printf(pool, "%.*f above its minimum", excess < 10, excess));
}

void hand_curves_build(const void *data, Figure *figure)
{
    const FitState *state = data;
    if (!is_ready(state, figure))
        return;
    Pool *pool = figure->pool;
    const Analysis *analysis = &state->analysis;
    FitPart part = fit_part(pool, state->hand->path[state->hand->at], state->hand->surface->design,
                            analysis_shown_rows(pool, analysis));
    const PkDesign *design = part.design;
    const Fit *fit = &part.fit;
    Axis time = {time_label(pool, analysis, "time")};
    figure_plot(figure, "Typical curves, and what they miss")->facet_columns = 1;
    figure_add_plot_facet(figure, NULL, time, concentration_axis(pool, analysis, false));
    const PkDesign *shown = design_thinned(pool, design, SHOWN_SUBJECTS);
    for (size_t i = 0; i < shown->count; i++) {
        TimeCourse course =
            subject_course(pool, &fit->model, &shown->subjects[i], NULL, COURSE_POINTS);
        figure_add_series(figure, (Series){SERIES_LINE, ink_series(i), NULL, course.count,
                                           course.time, course.population});
        figure_add_observed(
            figure, &shown->subjects[i], 1,
            pool_printf(pool, "ID %s", analysis_subject_name(pool, analysis, &shown->subjects[i])),
            ink_series(i));
    }
    const Diagnostics *diagnostics = diagnose(pool, fit, design);
    double *misses = POOL_NEW(pool, double, diagnostics->count);
    for (size_t j = 0; j < diagnostics->count; j++)
        misses[j] = diagnostics->observed[j] - diagnostics->population[j];
    figure_add_plot_facet(figure, NULL, time, (Axis){"every residual"});
    figure_add_series(figure, (Series){SERIES_HORIZONTAL, INK_MUTED, NULL, 1, .y = &(double){0}});
    figure_add_series(figure, (Series){SERIES_POINTS, INK_PLAIN, NULL, diagnostics->count,
                                       diagnostics->time, misses, .cloud = true});
    figure->finding = tell_place(pool, state);
}

/* The cell of the map that is nearest, counted from its top left. */
static size_t cell_of(const Surface *surface, const Model *model)
{
    size_t nearest[2] = {0};
    for (size_t k = 0; k < COUNT_OF(surface->slots); k++) {
        const double *places = surface->places[k];
        while (nearest[k] + 1 < SIDE &&
               turned(surface, model, k) > sqrt(places[nearest[k]] * places[nearest[k] + 1]))
            nearest[k]++;
    }
    return (SIDE - 1 - nearest[1]) * SIDE + nearest[0];
}

void hand_surface_build(const void *data, Figure *figure)
{
    const FitState *state = data;
    if (!is_ready(state, figure))
        return;
    const Hand *hand = state->hand;
    const Surface *surface = hand->surface;
    Texts rows = {0};
    for (size_t i = SIDE; i-- > 0;)
        texts_add(figure->pool, &rows, surface->rungs[1].items[i]);
    Heat *heat = figure_heat(figure, "OFV above its minimum", rows, surface->rungs[0]);
    heat->row_title = surface->names[1];
    heat->column_title = surface->names[0];
    heat->keys[0] = (HeatKey){INK_POSITIVE, "worse"};
    heat->root_scale = true;
    HeatCell *cells = figure_add_heat_facet(figure, NULL);
    for (size_t i = 0; i < COUNT_OF(surface->ofv); i++) {
        double excess =
            fmax(0, surface->ofv[(SIDE - 1 - i / SIDE) * SIDE + i % SIDE] - surface->least);
        cells[i] = (HeatCell){isfinite(excess), excess, INK_POSITIVE, .text = ""};
        cells[i].tag.readout = pool_printf(figure->pool, "%s %s and %s %s: %.0f above the minimum.",
                                           surface->names[0], heat->columns.items[i % SIDE],
                                           surface->names[1], rows.items[i / SIDE], excess);
        heat->limit =
            isfinite(excess) ? fmax(heat->limit, number_rounded(0.7 * excess, 1)) : heat->limit;
    }
    for (size_t i = 0; i < hand->at; i++)
        cells[cell_of(surface, &hand->path[i]->model)].text = "o";
    HeatCell *here = &cells[cell_of(surface, &hand->path[hand->at]->model)];
    here->marked = true;
    here->text = "";
    figure->caption = "The other values are held at their estimates.";
}

void hand_walk_build(const void *data, Figure *figure)
{
    const Hand *hand = ((const FitState *)data)->hand;
    Grid *grid = figure_table(figure, "The walk, latest first",
                              pool_printf(figure->pool, "iteration,CL=%s,V=%s,ofv=OFV,excess=above",
                                          hand ? hand->surface->names[0] : "CL",
                                          hand ? hand->surface->names[1] : "V"));
    for (size_t i = hand ? hand->at + 1 : 0; i-- > 0;) {
        const Fit *fit = hand->path[i];
        grid_add(grid, cell_count(i));
        grid_add(grid, cell_number(turned(hand->surface, &fit->model, 0), 3));
        grid_add(grid, cell_number(turned(hand->surface, &fit->model, 1), 3));
        grid_add(grid, cell_rounded(fit->ofv, 2));
        grid_add(grid, cell_rounded(fmax(0, fit->ofv - hand->surface->least), 2));
    }
}

void hand_add_hints(const FitState *state, Result *result)
{
    Pool *pool = result->pool;
    const Hand *hand = state->hand;
    const Surface *surface = hand->surface;
    for (size_t k = 0; k < COUNT_OF(surface->slots); k++) {
        Hint *hint = result_add_hint(
            result, hand_settings[k].name,
            number_text(pool, turned(surface, &hand->path[0]->model, k), 3), surface->rungs[k]);
        hint->label = surface->names[k];
        hint->unit = surface->units[k];
    }
    Texts iterations = {0};
    for (size_t i = 0; i < hand->length; i++)
        texts_printf(pool, &iterations, "%zu", i);
    result_add_hint(result, "iteration", NULL, iterations);
}
