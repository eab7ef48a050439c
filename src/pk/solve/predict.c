#include "pk/solve/predict.h"

#include "pkcov/numeric/vector.h"

#include <string.h>

Predictor *predictor_new(Pool *pool, const Model *model, const PkDesign *design)
{
    const Program *program = model_program(pool, model);
    size_t samples = design->most_samples, records = design->most_records;
    size_t passes = program->lane_count > 0 ? (program->lane_count - 1) / DUAL_SLOPES + 1 : 1;
    Predictor *predictor = POOL_NEW(pool, Predictor, 1);
    *predictor = (Predictor){
        pool,
        program,
        .means = POOL_NEW(pool, double, samples),
        .variances = POOL_NEW(pool, double, samples),
        .slopes = POOL_NEW(pool, double, samples * program->etas + DUAL_SLOPES),
        .variance_slopes = POOL_NEW(pool, double, samples * program->etas + DUAL_SLOPES),
        .shown = POOL_NEW(pool, double, samples),
        .levels = POOL_NEW(pool, double, samples),
        .factors.values = POOL_NEW(pool, double, records * program->facts.parameter_count),
        .general = frame_new(pool, &program->general.routine, records),
        .sampling = frame_new(pool, &program->sampling.routine, records),
        .amounts = POOL_NEW(pool, Dual, samples * passes * program->sampling.read_count),
        .passes = passes,
    };
    for (size_t lane = 0; lane < program->lane_count; lane++) {
        Lanes *lanes = &predictor->lanes[lane / DUAL_SLOPES];
        lanes->offsets[lane % DUAL_SLOPES] = 1 + program->lanes[lane];
        lanes->used[lane % DUAL_SLOPES] = 1;
    }
    if (program->star.modes > 0)
        predictor->star = frame_new(pool, &program->star.routine, records);
    predictor_use(predictor, model, model->values);
    return predictor;
}

void predictor_use(Predictor *predictor, const Model *model, const double *values)
{
    predictor->model = model;
    predictor->values = values;
    predictor->kinetics = NULL;
    frame_use(&predictor->sampling, values);
}

static bool covariates_change(const Model *model, size_t row, size_t before)
{
    for (size_t i = 0; i < model->effect_count; i++) {
        const Effect *effect = model->effects[i];
        if (effect->varies && islessgreater(effect->values[row], effect->values[before]))
            return true;
    }
    return false;
}

static void find_factors(const Predictor *predictor, size_t row, double *factors)
{
    const Model *model = predictor->model;
    size_t count = predictor->program->facts.parameter_count;
    memcpy(factors, predictor->boosts, count * sizeof *factors);
    const double *coefficients = &predictor->values[SLOT_COEFFICIENTS];
    for (size_t i = 0; i < model->effect_count; coefficients += model->effects[i++]->size)
        factors[model->effects[i]->parameter] +=
            effect_log_factor(model->effects[i], coefficients, model->effects[i]->values[row]);
    for (size_t p = 0; p < count; p++)
        factors[p] = factors[p] == 0 ? 1 : exp(factors[p]);
}

static void set_factors(Predictor *predictor)
{
    const Model *model = predictor->model;
    const Record *records = predictor->subject->records;
    size_t count = predictor->program->facts.parameter_count;
    Factors *factors = &predictor->factors;
    bool may_vary = false;
    for (size_t i = 0; i < model->effect_count; i++)
        may_vary |= model->effects[i]->varies;
    factors->stride = 0;
    find_factors(predictor, records->row, factors->values);
    for (size_t r = 1; may_vary && r < predictor->subject->record_count; r++) {
        double *own = &factors->values[r * count];
        if (covariates_change(model, records[r].row, records[r - 1].row)) {
            find_factors(predictor, records[r].row, own);
            factors->stride = count;
        } else {
            memcpy(own, own - count, count * sizeof *own);
        }
    }
}

/* Whether the subject's doses and samples keep to the compartments that the closed form follows. */
static bool suits_star(const Program *program, const Subject *subject)
{
    const Star *star = &program->star;
    const ProgramSource *source = &program->facts.source;
    uint64_t dosed = subject->dosed >> 1 | (subject->dosed & 1) << (source->default_dose - 1);
    uint64_t sampled = subject->sampled >> 1 | (subject->sampled & 1)
                                                   << (source->default_observation - 1);
    uint64_t central = 1ULL << star->central, depot = star->depot < 0 ? 0 : 1ULL << star->depot;
    return !subject->switches && !(dosed & ~(central | depot)) &&
           !(program->facts.reads_level && sampled & ~central);
}

static void set_kinetics(Predictor *predictor, Frame *frame)
{
    if (frame != predictor->kinetics)
        frame_use(frame, predictor->values);
    predictor->kinetics = frame;
    frame_set(frame, predictor->subject, predictor->factors, false);
}

void predictor_set(Predictor *predictor, const Subject *subject)
{
    const Program *program = predictor->program;
    predictor->subject = subject;
    set_factors(predictor);
    frame_set(&predictor->sampling, subject, predictor->factors, true);
    bool closed = program->star.modes > 0 && suits_star(program, subject);
    if (closed)
        set_kinetics(predictor, &predictor->star);
    if (program->compartments > 0 &&
        (!closed || (program->star.leaks && predictor->star.epoch_count > 1)))
        set_kinetics(predictor, &predictor->general);
}

/* The chain rule, from the amounts' slopes and the output's own derivatives. */
static inline void chain(const Predictor *predictor, const Register *output, const Dual *amounts,
                         double *slopes)
{
    const Program *program = predictor->program;
    const double *registers = predictor->sampling.registers;
    size_t reads = program->sampling.read_count;
    for (size_t a = 0; a < program->etas; a++)
        slopes[a] = registers[output[1 + reads + a]];
    for (size_t lane = 0; lane < program->lane_count; amounts += reads) {
        Slopes sums = {0};
        for (size_t k = 0; k < reads; k++)
            sums += registers[output[1 + k]] * amounts[k].slopes;
        for (size_t i = 0; i < DUAL_SLOPES && lane < program->lane_count; i++)
            slopes[program->lanes[lane++]] += sums[i];
    }
}

/* The same where the etas act through one amount alone, in their own order. It writes a whole
 * Dual's. */
SPECIALISED void scale_slopes(double factor, const Dual *amounts, size_t passes, double *slopes)
{
    for (size_t pass = 0; pass < passes; pass++)
        ((Slopes *)slopes)[pass] = factor * amounts[pass].slopes;
}

SPECIALISED void observe_as(Predictor *predictor, bool sloped, bool simple, size_t passes)
{
    const Program *program = predictor->program;
    const Subject *subject = predictor->subject;
    Frame *frame = &predictor->sampling;
    const Routine *routine = frame->routine;
    size_t n = program->etas, reads = simple ? 1 : program->sampling.read_count,
           stride = 1 + reads + n;
    const Register *mean = routine->roots, *variance = mean + stride, *shown = variance + stride;
    double *registers = frame->registers;
    const Load *loads = routine->loads[LEAF_AMOUNT].items;
    for (size_t j = 0; j < subject->sample_count; j++) {
        const Dual *amounts = &predictor->amounts[j * passes * reads];
        if (j == 0 || frame->epoch_count > 1)
            frame_enter(frame, subject->samples[j].record);
        for (size_t k = 0; k < reads; k++)
            registers[loads[k].to] = amounts[simple ? 0 : loads[k].from].value;
        if (!simple)
            routine_load(routine, LEAF_TIME, &subject->samples[j].time, registers);
        routine_run(routine, STAGE_AMOUNT, registers);
        predictor->means[j] = registers[*mean];
        predictor->variances[j] = registers[*variance];
        if (!sloped) {
            predictor->shown[j] = registers[shown[0]];
            predictor->levels[j] = registers[shown[1]];
        } else if (simple) {
            scale_slopes(registers[mean[1]], amounts, passes, &predictor->slopes[j * n]);
            scale_slopes(registers[variance[1]], amounts, passes,
                         &predictor->variance_slopes[j * n]);
        } else {
            chain(predictor, mean, amounts, &predictor->slopes[j * n]);
            if (program->facts.interacts)
                chain(predictor, variance, amounts, &predictor->variance_slopes[j * n]);
        }
    }
}

VECTORISED static void observe(Predictor *predictor, const double *etas, bool sloped)
{
    const Program *program = predictor->program;
    frame_vary(&predictor->sampling, etas);
    bool simple = sloped && program->sampling.read_count == 1 && !program->sampling.direct &&
                  program->lane_count == program->etas;
    if (simple && predictor->passes == 1)
        observe_as(predictor, true, true, 1);
    else if (simple)
        observe_as(predictor, true, true, predictor->passes);
    else
        observe_as(predictor, sloped, false, predictor->passes);
}

void predict(Predictor *predictor, const double *etas, bool sloped)
{
    if (predictor->program->sampling.read_count > 0) {
        frame_vary(predictor->kinetics, etas);
        for (size_t pass = 0; pass < (sloped ? predictor->passes : 1); pass++)
            walk_records(predictor, pass, sloped);
    }
    observe(predictor, etas, sloped);
}

void predict_again(Predictor *predictor, const double *etas)
{
    frame_use(&predictor->sampling, predictor->values);
    frame_set(&predictor->sampling, predictor->subject, predictor->factors, true);
    observe(predictor, etas, true);
}

double predict_per_amount(Predictor *predictor, const double *etas)
{
    Frame *frame = &predictor->sampling;
    frame_vary(frame, etas);
    frame_enter(frame, predictor->subject->samples->record);
    routine_load(frame->routine, LEAF_AMOUNT, &(double){1}, frame->registers);
    routine_run(frame->routine, STAGE_AMOUNT, frame->registers);
    return frame_root(frame, SAMPLE_OUTPUTS * (2 + predictor->program->etas) + 1);
}

void predict_parameters(Predictor *predictor, const double *etas, size_t record, double *parameters)
{
    Pool *pool = pool_new();
    Frame frame =
        frame_new(pool, &predictor->program->parameters, predictor->subject->record_count);
    frame_use(&frame, predictor->values);
    frame_set(&frame, predictor->subject, predictor->factors, false);
    frame_vary(&frame, etas);
    frame_enter(&frame, record);
    for (size_t p = 0; p < predictor->program->facts.parameter_count; p++)
        parameters[p] = frame_root(&frame, p);
    pool_free(pool);
}
