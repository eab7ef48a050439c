/*
 * Goes through a subject's records as PREDPP does. On the way to a record, its parameters hold.
 * Whatever a record sets off for later, such as a lagged dose or an infusion's end, waits in a
 * queue.
 */
#include "pk/solve/advance.h"
#include "pk/solve/solver.h"
#include "pkcov/numeric/vector.h"

enum {
    MOST_PENDING = 100000
};

struct Pending {
    Dual time;
    Dual lag;  /* of a dose */
    Dual rate; /* of an infusion that ends; 0 for a dose */
    const Record *dose;
    size_t index;   /* among the record's doses */
    size_t skipped; /* those before it, whose remains it brings in closed form */
};

/* The constants for which a walk is specialised. Without modes, the solver serves. */
typedef struct {
    size_t modes;
    bool absorbed;
} Shape;

typedef struct {
    Predictor *predictor;
    const Program *program;
    Frame *frame;
    Lanes lanes;
    Dual now;
    bool moving; /* `now` may have slopes */
    bool failed;
    size_t waiting, infusions;
    uint32_t off;
    Dual per_scale; /* of the centre */
    Kinetics kinetics;
    Amounts amounts;
    Span span; /* the last, which regular doses and samples repeat */
    Compartments compartments;
} Walk;

static inline Dual root_of(const Walk *walk, size_t root)
{
    return lanes_read(&walk->lanes, walk->frame->registers,
                      with_slopes(walk->program, walk->frame->routine, root));
}

static inline bool has(const Walk *walk, size_t compartment, DosingKind kind)
{
    return walk->program->has[kind] >> compartment & 1;
}

static inline Dual dosing(const Walk *walk, size_t compartment, DosingKind kind)
{
    return root_of(walk, compartment * DOSING_KINDS + kind);
}

SPECIALISED void refresh(Walk *walk, bool first, Shape shape)
{
    if (!shape.modes) {
        solver_refresh(walk->predictor->solver);
        return;
    }
    Dual rates[STAR_RATES];
    size_t start = walk->program->compartments * DOSING_KINDS;
    for (size_t i = 0; i < 2 * shape.modes - 1; i++)
        rates[i] = root_of(walk, start + i);
    rates[STAR_KA] = shape.absorbed ? root_of(walk, start + STAR_KA) : dual(0);
    walk->per_scale = dosing(walk, (size_t)walk->program->star.central, DOSING_PER_SCALE);
    walk->span.time.value = NAN;
    if (first) {
        kinetics_start(&walk->kinetics, shape.modes, rates);
        return;
    }
    Kinetics before = walk->kinetics;
    kinetics_start(&walk->kinetics, shape.modes, rates);
    kinetics_convert(&before, &walk->kinetics, &walk->amounts);
}

SPECIALISED void empty(Walk *walk, Shape shape)
{
    if (shape.modes)
        walk->amounts = (Amounts){0};
    for (size_t i = 0; !shape.modes && i < walk->program->compartments; i++) {
        walk->compartments.amounts[i] = dosing(walk, i, DOSING_INITIAL);
        walk->compartments.rates[i] = dual(0);
    }
}

static void advance_generally(Walk *walk, Dual time)
{
    solver_advance(walk->predictor->solver, &walk->compartments, walk->now, time);
    for (size_t i = 0; walk->off && i < walk->program->compartments; i++) {
        if (walk->off >> i & 1)
            walk->compartments.amounts[i] = dual(0);
    }
}

SPECIALISED void advance_to(Walk *walk, Dual time, bool moving, Shape shape)
{
    if (time.value < walk->now.value || (time.value == walk->now.value && !moving && !walk->moving))
        return;
    Dual step = dual_sub(time, walk->now);
    if (!shape.modes) {
        advance_generally(walk, time);
    } else {
        if (step.value != walk->span.time.value || moving || walk->moving)
            span_set(&walk->span, &walk->kinetics, step, shape.modes, shape.absorbed);
        span_pass(&walk->span, &walk->kinetics, &walk->amounts, shape.modes, shape.absorbed);
        walk->span.time.value = moving || walk->moving ? NAN : step.value;
    }
    walk->now = time;
    walk->moving = moving;
}

/* The queue runs from the latest to the next. Of two at one time, the one put in first comes first.
 */
SPECIALISED void enqueue(Walk *walk, Pending pending)
{
    Predictor *predictor = walk->predictor;
    walk->failed |= walk->waiting == MOST_PENDING || !isfinite(pending.time.value);
    if (walk->failed)
        return;
    if (walk->waiting == predictor->queue_room)
        PUSH(predictor->pool, predictor->queue, predictor->queue_room) = pending;
    size_t place = walk->waiting++;
    for (; place > 0 && predictor->queue[place - 1].time.value <= pending.time.value; place--)
        predictor->queue[place] = predictor->queue[place - 1];
    predictor->queue[place] = pending;
}

static bool into_depot(const Walk *walk, size_t compartment)
{
    return (int)compartment == walk->program->star.depot;
}

SPECIALISED Input input_of(Walk *walk, const Record *dose, size_t compartment, Shape shape)
{
    Input input = {dual(dose->amount), .interval = dose->interval};
    if (has(walk, compartment, DOSING_AVAILABLE))
        input.amount = dual_scale(dosing(walk, compartment, DOSING_AVAILABLE), dose->amount);
    if (dose->rate == -2) {
        input.duration = dosing(walk, compartment, DOSING_DURATION);
        input.rate = dual_div(input.amount, input.duration);
    } else if (dose->rate != 0) {
        input.rate = dose->rate > 0 ? dual(dose->rate) : dosing(walk, compartment, DOSING_RATE);
        input.duration = dual_div(input.amount, input.rate);
    }
    walk->failed |= !(input.amount.value >= 0 && input.rate.value >= 0 &&
                      isfinite(input.rate.value + input.duration.value));
    if (shape.modes && walk->program->star.leaks && into_depot(walk, compartment)) {
        Dual yield = root_of(walk, walk->program->compartments * DOSING_KINDS + STAR_YIELD);
        input.amount = dual_mul(input.amount, yield);
        input.rate = dual_mul(input.rate, yield);
    }
    return input;
}

SPECIALISED void change_rate(Walk *walk, size_t compartment, Dual change, Shape shape)
{
    Dual *rate = !shape.modes                    ? &walk->compartments.rates[compartment]
                 : into_depot(walk, compartment) ? &walk->amounts.depot_rate
                                                 : &walk->amounts.central_rate;
    rate_change(rate, change);
}

/* It has run for `ago` already. */
SPECIALISED void start_infusion(Walk *walk, const Record *dose, const Input *input, double ago,
                                Shape shape)
{
    change_rate(walk, compartment_of(walk->program, dose), input->rate, shape);
    enqueue(walk, (Pending){dual_add(walk->now, dual_sub(input->duration, dual(ago))),
                            .rate = input->rate, dose});
}

SPECIALISED void give(Walk *walk, const Record *dose, size_t compartment, const Input *input,
                      Shape shape)
{
    walk->off &= ~(1U << compartment);
    if (input->rate.value > 0)
        start_infusion(walk, dose, input, 0, shape);
    else if (shape.modes)
        kinetics_bolus(&walk->kinetics, &walk->amounts, shape.modes,
                       shape.absorbed && into_depot(walk, compartment), input->amount);
    else
        walk->compartments.amounts[compartment] =
            dual_add(walk->compartments.amounts[compartment], input->amount);
}

/* Doses that no record falls among are summed in closed form, if they do not overlap. */
static void schedule_next(Walk *walk, const Pending *last, const Input *input, double until,
                          Shape shape)
{
    const double shortest = 6; /* run that saves time */
    const Record *dose = last->dose;
    double run = fmin(floor((until - walk->now.value) / dose->interval) - 2,
                      (double)(dose->additional - last->index - 1));
    bool summed = shape.modes && run >= shortest && input->duration.value <= dose->interval;
    Pending next = {.lag = last->lag, .dose = dose, .skipped = summed ? (size_t)run : 0};
    next.index = last->index + 1 + next.skipped;
    next.time = dual_add(dual(record_dose_time(dose, next.index)), next.lag);
    enqueue(walk, next);
}

static void arrive(Walk *walk, const Pending *pending, double until, Shape shape)
{
    const Record *dose = pending->dose;
    size_t compartment = compartment_of(walk->program, dose);
    Input input = input_of(walk, dose, compartment, shape);
    if (pending->skipped > 0) {
        Amounts left = kinetics_run(&walk->kinetics, into_depot(walk, compartment), &input,
                                    (double)pending->skipped);
        amounts_add(&walk->amounts, &left, shape.modes, 1);
    }
    give(walk, dose, compartment, &input, shape);
    if (pending->index < dose->additional)
        schedule_next(walk, pending, &input, until, shape);
}

SPECIALISED void deliver(Walk *walk, double until, Shape shape)
{
    const double rounding = 1e-12;
    while (walk->waiting > 0 && !walk->failed &&
           walk->predictor->queue[walk->waiting - 1].time.value <= until + rounding) {
        Pending pending = walk->predictor->queue[--walk->waiting];
        Dual time = pending.time;
        time.value = fmax(walk->now.value, fmin(time.value, until));
        advance_to(walk, time, dual_moves(time), shape);
        if (pending.rate.value > 0)
            change_rate(walk, compartment_of(walk->program, pending.dose),
                        dual_scale(pending.rate, -1), shape);
        else
            arrive(walk, &pending, until, shape);
    }
}

/* Leaves what endless earlier doses have left. With a lag, the last of them is given here. */
static void reach_steady_state(Walk *walk, const Record *dose, size_t compartment, Dual lag,
                               Shape shape)
{
    Input input = input_of(walk, dose, compartment, shape);
    bool repeated = dose->amount > 0, delayed = repeated && lag.value > 0;
    input.interval = repeated ? input.interval : 24;
    walk->failed |= delayed && lag.value > dose->interval;
    walk->failed |= repeated && input.rate.value > 0 && input_overlaps(&input) > MOST_PENDING;
    if (walk->failed)
        return;
    if (shape.modes)
        walk->amounts = kinetics_steady(&walk->kinetics, into_depot(walk, compartment), &input);
    else
        solver_steady(walk->predictor->solver, &walk->compartments, compartment, &input,
                      dose->time);
    walk->now = delayed ? dual_add(dual(dose->time - dose->interval), lag) : dual(dose->time);
    walk->moving = delayed;
    for (size_t k = repeated && input.rate.value > 0 ? (size_t)input_overlaps(&input) : 0; k > 0;
         k--)
        start_infusion(walk, dose, &input, (double)k * dose->interval, shape);
    if (delayed)
        give(walk, dose, compartment, &input, shape);
    deliver(walk, dose->time, shape);
    advance_to(walk, dual(dose->time), false, shape);
}

/* SS = 2 adds to what is there. */
static void add_steady_state(Walk *walk, const Record *dose, size_t compartment, Dual lag,
                             Shape shape)
{
    Amounts amounts = shape.modes ? walk->amounts : (Amounts){0};
    Compartments compartments;
    size_t count = shape.modes ? 0 : walk->program->compartments;
    for (size_t i = 0; i < count; i++) {
        compartments.amounts[i] = walk->compartments.amounts[i];
        compartments.rates[i] = walk->compartments.rates[i];
    }
    empty(walk, shape);
    reach_steady_state(walk, dose, compartment, lag, shape);
    if (dose->steady != 2)
        return;
    if (shape.modes) {
        amounts_add(&walk->amounts, &amounts, shape.modes, 1);
        rate_change(&walk->amounts.central_rate, amounts.central_rate);
        rate_change(&walk->amounts.depot_rate, amounts.depot_rate);
    }
    for (size_t i = 0; i < count; i++) {
        walk->compartments.amounts[i] =
            dual_add(walk->compartments.amounts[i], compartments.amounts[i]);
        rate_change(&walk->compartments.rates[i], compartments.rates[i]);
    }
}

SPECIALISED void take_dose(Walk *walk, const Record *dose, Shape shape)
{
    size_t compartment = compartment_of(walk->program, dose);
    bool lagged = has(walk, compartment, DOSING_LAG);
    bool plain = !lagged && !dose->steady && !dose->additional;
    if (plain && shape.modes && dose->rate == 0 && !has(walk, compartment, DOSING_AVAILABLE) &&
        !walk->program->star.leaks) {
        kinetics_bolus(&walk->kinetics, &walk->amounts, shape.modes,
                       shape.absorbed && into_depot(walk, compartment), dual(dose->amount));
        return;
    }
    if (plain) {
        Input input = input_of(walk, dose, compartment, shape);
        give(walk, dose, compartment, &input, shape);
        return;
    }
    Dual lag = lagged ? dosing(walk, compartment, DOSING_LAG) : dual(0);
    walk->failed |= !(lag.value >= 0);
    if (dose->steady)
        add_steady_state(walk, dose, compartment, lag, shape);
    Pending pending = {dual_add(dual(dose->time), lag), lag, .dose = dose};
    if (dose->amount > 0 && lag.value == 0)
        arrive(walk, &pending, dose->time, shape);
    else if (dose->amount > 0)
        enqueue(walk, pending);
}

SPECIALISED void take_sample(const Walk *walk, const Record *sample, Dual *amounts, Shape shape)
{
    const Sampling *sampling = &walk->program->sampling;
    for (size_t k = 0; k < sampling->read_count; k++) {
        bool scaled = sampling->reads[k] == walk->program->compartments;
        size_t compartment =
            shape.modes || !scaled ? sampling->reads[k] : compartment_of(walk->program, sample);
        Dual amount = shape.modes ? amounts_central(&walk->amounts, shape.modes)
                                  : walk->compartments.amounts[compartment];
        if (scaled)
            amount = dual_mul(amount, shape.modes ? walk->per_scale
                                                  : dosing(walk, compartment, DOSING_PER_SCALE));
        amounts[k] = amount;
        amounts[k].value = walk->failed ? NAN : amount.value;
    }
}

static void take_switch(Walk *walk, const Record *record)
{
    uint32_t bit = 1U << (record->compartment - 1);
    walk->off = record->off ? walk->off | bit : walk->off & ~bit;
    if (record->off)
        walk->compartments.amounts[record->compartment - 1] = dual(0);
}

SPECIALISED void run_shaped(Walk *walk, size_t pass, Shape shape)
{
    const Subject *subject = walk->predictor->subject;
    size_t reads = walk->program->sampling.read_count, stride = walk->predictor->passes * reads;
    Dual *amounts = &walk->predictor->amounts[pass * reads],
         *end = amounts + subject->sample_count * stride;
    for (size_t r = 0; amounts < end; r++) {
        const Record *record = &subject->records[r];
        if (frame_enter(walk->frame, r) || r == 0)
            refresh(walk, r == 0, shape);
        if (r == 0 || record->reset || record->steady == 1) {
            empty(walk, shape);
            walk->waiting = 0;
            walk->now = dual(record->time);
            walk->moving = false;
            walk->off =
                r == 0 || record->reset ? walk->program->facts.source.initially_off : walk->off;
        }
        if (walk->waiting > 0)
            deliver(walk, record->time, shape);
        advance_to(walk, dual(record->time), false, shape);
        if (record->dose) {
            take_dose(walk, record, shape);
        } else if (record->observation) {
            take_sample(walk, record, amounts, shape);
            amounts += stride;
        }
        if (!shape.modes && record->compartment && (record->off || record->on))
            take_switch(walk, record);
    }
}

bool walk_closed_form(Predictor *predictor, const double *etas, const Record *dose,
                      ClosedForm *form)
{
    const Program *program = predictor->program;
    Shape shape = {program->star.modes, program->star.depot >= 0};
    size_t compartment = compartment_of(program, dose);
    Walk walk;
    walk.program = program;
    walk.frame = &predictor->star;
    walk.lanes = (Lanes){0};
    walk.failed = false;
    frame_vary(walk.frame, etas);
    frame_enter(walk.frame, 0);
    refresh(&walk, true, shape);
    *form = (ClosedForm){walk.kinetics, input_of(&walk, dose, compartment, shape),
                         into_depot(&walk, compartment),
                         dosing(&walk, compartment, DOSING_LAG).value, walk.per_scale.value};
    return !walk.failed && form->lag >= 0;
}

VECTORISED void walk_records(Predictor *predictor, size_t pass, bool sloped)
{
    const Program *program = predictor->program;
    Walk walk;
    walk.predictor = predictor;
    walk.program = program;
    walk.frame = predictor->kinetics;
    walk.lanes = sloped ? predictor->lanes[pass] : (Lanes){0};
    walk.failed = false;
    size_t modes = predictor->kinetics == &predictor->star ? program->star.modes : 0;
    bool absorbed = program->star.depot >= 0;
    if (modes == 0) {
        if (!predictor->solver)
            predictor->solver = solver_new(predictor->pool, program, &predictor->general);
        predictor->solver->team = predictor->team;
        predictor->solver->lanes = walk.lanes;
        predictor->solver->sloped = sloped && program->lane_count > 0;
        solver_restart(predictor->solver, predictor->subject);
        run_shaped(&walk, pass, (Shape){0});
    } else if (modes == 1 && !absorbed) {
        run_shaped(&walk, pass, (Shape){1, false});
    } else if (modes == 1) {
        run_shaped(&walk, pass, (Shape){1, true});
    } else if (modes == 2 && !absorbed) {
        run_shaped(&walk, pass, (Shape){2, false});
    } else if (modes == 2) {
        run_shaped(&walk, pass, (Shape){2, true});
    } else {
        run_shaped(&walk, pass, (Shape){3, absorbed});
    }
}
