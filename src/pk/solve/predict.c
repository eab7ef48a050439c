#include "pk/solve/predict.h"

#include "pk/data/events.h"
#include "pk/solve/advance.h"

#include <string.h>

Predictor predictor_new(Pool *pool, const PkDesign *design)
{
    return (Predictor){
        .typical = POOL_NEW(pool, Vector, design->most_rows),
        .values = POOL_NEW(pool, double, design->most_samples),
        .slopes = POOL_NEW(pool, Slopes, design->most_samples),
        .basin = NO_BASIN,
    };
}

double model_variance(const Model *model, double prediction)
{
    return residual_variance(model->residual, model->values[SLOT_ADDITIVE],
                             model->values[SLOT_PROPORTIONAL], prediction)
        .value;
}

static bool covariates_change(const Model *model, size_t row)
{
    for (size_t i = 0; i < model->effect_count; i++) {
        const Effect *effect = model->effects[i];
        if (effect->varies && islessgreater(effect->values[row], effect->values[row - 1]))
            return true;
    }
    return false;
}

void predictor_set(Predictor *predictor, const Model *model, const Subject *subject)
{
    predictor->model = model;
    predictor->subject = subject;
    predictor->varies = false;
    model_log_typical(model, subject->first_row, predictor->typical[0]);
    bool may_vary = false;
    for (size_t i = 0; i < model->effect_count; i++)
        may_vary |= model->effects[i]->varies;
    for (size_t i = 1; may_vary && i < subject->row_count; i++) {
        if (covariates_change(model, subject->first_row + i)) {
            model_log_typical(model, subject->first_row + i, predictor->typical[i]);
            predictor->varies = true;
        } else {
            memcpy(predictor->typical[i], predictor->typical[i - 1], sizeof(Vector));
        }
    }
}

/* A pass through the subject's events, for up to DUAL_SLOPES derivatives. */
typedef struct {
    const Predictor *predictor;
    Dual shift[PK_PARAMETERS];
    const double *typical; /* that `kinetics` was made from */
    Kinetics kinetics;
    Amounts amounts;
    Dual now;
    Span span; /* the last, which regular doses and samples repeat */
    size_t sample, first_slope;
} Pass;

static const double *typical_at(const Predictor *predictor, size_t row)
{
    return predictor->typical[predictor->varies ? row - predictor->subject->first_row : 0];
}

static void start_kinetics(Pass *pass, const double *typical)
{
    Dual logs[PK_PARAMETERS];
    for (size_t i = 0; i < PK_PARAMETERS; i++)
        logs[i] = dual_add(pass->shift[i], dual(typical[i]));
    pass->typical = typical;
    pass->span.time.value = NAN;
    kinetics_start(&pass->kinetics, pass->predictor->model, logs);
}

static void take_covariates(Pass *pass, size_t row)
{
    const double *typical = typical_at(pass->predictor, row);
    bool same = true;
    for (size_t i = 0; i < PK_PARAMETERS; i++)
        same &= typical[i] == pass->typical[i];
    if (same)
        return;
    Kinetics before = pass->kinetics;
    start_kinetics(pass, typical);
    kinetics_convert(&before, &pass->kinetics, &pass->amounts);
}

static Dual lag_of(const Pass *pass, const Record *dose)
{
    if (!pass->predictor->varies || !pass->predictor->model->lagged)
        return pass->kinetics.lag;
    return dual_exp(
        dual_add(pass->shift[PK_LAG], dual(typical_at(pass->predictor, dose->row)[PK_LAG])));
}

/* The constants for which a pass is specialised. */
typedef struct {
    size_t modes;
    bool absorbed;
} Shape;

SPECIALISED void advance_to(Pass *pass, Dual time, Shape shape)
{
    if (time.value <= pass->now.value)
        return;
    Dual step = dual_sub(time, pass->now);
    /* With a lag, steps of one length can differ in their slopes. */
    if (step.value != pass->span.time.value || pass->predictor->model->lagged)
        span_set(&pass->span, &pass->kinetics, step, shape.modes, shape.absorbed);
    span_pass(&pass->span, &pass->kinetics, &pass->amounts, shape.modes, shape.absorbed);
    pass->now = time;
}

static void add_steady_state(Pass *pass, const Record *dose, bool depot)
{
    bool repeated = dose->amount > 0;
    Dual lag = repeated && !dose->central ? pass->kinetics.lag : dual(0);
    Dual phase = dual_sub(dual(dose->interval), lag);
    Amounts left = kinetics_steady(&pass->kinetics, depot, dose, phase);
    if (phase.value < 0)
        left.modes[0].value = NAN;
    amounts_add(&pass->amounts, &left, pass->kinetics.count, 1);
    if (repeated && dose->rate > 0)
        kinetics_change_rate(&pass->amounts, depot, (dose_overlaps(dose) + 1) * dose->rate);
}

static void add_run(Pass *pass, const Event *run, bool depot)
{
    Amounts left = kinetics_run(&pass->kinetics, depot, run->record, run->amount);
    amounts_add(&pass->amounts, &left, pass->kinetics.count, 1);
}

SPECIALISED void observe(Pass *pass, Shape shape)
{
    Dual concentration = kinetics_concentration(&pass->kinetics, &pass->amounts, shape.modes);
    double *slopes = &pass->predictor->slopes[pass->sample][pass->first_slope];
    memcpy(slopes, &concentration.low, sizeof(Pair));
    memcpy(slopes + 2, &concentration.high, sizeof(Pair));
    pass->predictor->values[pass->sample++] = concentration.value;
}

SPECIALISED void apply(Pass *pass, const Event *event, Shape shape)
{
    bool depot = shape.absorbed && !event->record->central;
    switch (event->kind) {
    case EVENT_OBSERVATION:
        observe(pass, shape);
        break;
    case EVENT_BOLUS:
        kinetics_bolus(&pass->kinetics, &pass->amounts, shape.modes, depot, event->amount);
        break;
    case EVENT_RATE:
        kinetics_change_rate(&pass->amounts, depot, event->amount);
        break;
    case EVENT_STEADY:
        add_steady_state(pass, event->record, depot);
        break;
    case EVENT_RUN:
        add_run(pass, event, depot);
        break;
    case EVENT_COVARIATES:
        break;
    }
}

/* Applies the delayed inputs that arrive by the time of `next`, and returns the first other one. */
static size_t deliver(Pass *pass, const Period *period, size_t waiting, const Event *next)
{
    const double rounding = 1e-12;
    Shape shape = {pass->kinetics.count, pass->predictor->model->absorbed};
    for (; waiting < period->delayed_count; waiting++) {
        const Event *input = &period->delayed[waiting];
        Dual arrival = dual_add(dual(input->time), lag_of(pass, input->record));
        if (arrival.value > next->time + rounding)
            break;
        advance_to(pass, arrival, shape);
        apply(pass, input, shape);
    }
    return waiting;
}

SPECIALISED void run_shaped(Pass *pass, const Period *period, Shape shape)
{
    pass->amounts = (Amounts){0};
    pass->now = dual(period->events[0].time);
    size_t waiting = 0;
    for (size_t i = 0; i < period->event_count; i++) {
        const Event *event = &period->events[i];
        if (pass->predictor->varies)
            take_covariates(pass, event->row);
        if (waiting < period->delayed_count)
            waiting = deliver(pass, period, waiting, event);
        advance_to(pass, dual(event->time), shape);
        apply(pass, event, shape);
    }
}

static void run_period(Pass *pass, const Period *period)
{
    size_t modes = pass->kinetics.count;
    bool absorbed = pass->predictor->model->absorbed;
    if (modes == 1 && !absorbed)
        run_shaped(pass, period, (Shape){1, false});
    else if (modes == 1)
        run_shaped(pass, period, (Shape){1, true});
    else if (modes == 2 && !absorbed)
        run_shaped(pass, period, (Shape){2, false});
    else
        run_shaped(pass, period, (Shape){modes, absorbed});
}

void predict(Predictor *predictor, const Vector shift, const Parameter *by, size_t count)
{
    Pass pass;
    pass.predictor = predictor;
    pass.first_slope = 0;
    do {
        for (size_t i = 0; i < PK_PARAMETERS; i++)
            pass.shift[i] = dual(shift[i]);
        for (size_t i = 0; i < DUAL_SLOPES && pass.first_slope + i < count; i++) {
            Parameter parameter = by[pass.first_slope + i];
            pass.shift[parameter] = dual_variable(shift[parameter], i);
        }
        pass.sample = 0;
        start_kinetics(&pass, predictor->typical[0]);
        for (size_t i = 0; i < predictor->subject->period_count; i++)
            run_period(&pass, &predictor->subject->periods[i]);
        pass.first_slope += DUAL_SLOPES;
    } while (pass.first_slope < count);
}
