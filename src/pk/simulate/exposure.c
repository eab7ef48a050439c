/*
 * A regimen is spelt out as records, with a grid of samples over the last interval. Where the
 * closed form serves and the parameters stay the same, that gives the exposure exactly. Otherwise
 * the area is by trapezoids, which are logarithmic where the level falls.
 */
#include "pk/simulate/cycle.h"

#include <stdlib.h>

enum {
    EVEN_STEPS = 192,
    EARLY_STEPS = 64, /* which crowd towards the dose, where the level changes fastest */
    MOST_SAMPLES = EVEN_STEPS + EARLY_STEPS + 2,
    MOST_STAGES = 12,
    DOSE_ROW = 0, /* each earlier stage has the row of its number */
    SAMPLE_ROW = MOST_STAGES,
    ROWS,
};

struct Dosage {
    Regimen regimen;
    Record *records;
    size_t dose_count;
    Subject subject;
    double *cells;   /* the subject's items */
    double *columns; /* by item and row */
    double (*covariates)[ROWS];
    double shares[MOST_STAGES]; /* of the last dose */
    Predictor *predictor;
    size_t even[EVEN_STEPS + 1]; /* the samples on the even grid */
};

static const double zeros[MAX_ETAS];

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static size_t list_phases(struct Dosage *dosage, double phases[MOST_SAMPLES])
{
    double interval = dosage->regimen.interval;
    size_t count = 0;
    for (size_t i = 0; i <= EVEN_STEPS; i++)
        phases[count++] = interval * ((double)i / EVEN_STEPS);
    for (size_t i = 1; i < EARLY_STEPS; i++)
        phases[count++] = interval * pow((double)i / EARLY_STEPS, 3) / 3;
    phases[count++] = dosage->regimen.duration;
    qsort(phases, count, sizeof *phases, by_size);
    for (size_t i = 0, j = 0; i <= EVEN_STEPS; dosage->even[i++] = j) {
        while (phases[j] < interval * ((double)i / EVEN_STEPS))
            j++;
    }
    return count;
}

static size_t stage_of(Regimen regimen, size_t dose)
{
    size_t stage = 0;
    while (regimen.staged && stage + 1 < MOST_STAGES && (regimen.doses - 1 - dose) >> stage > 0)
        stage++;
    return stage;
}

size_t regimen_stages(Regimen regimen)
{
    return stage_of(regimen, 0) + 1;
}

double regimen_stage_time(Regimen regimen, size_t stage)
{
    double last = fmax((double)regimen.doses - 1, 0), newest = floor(exp2((double)stage - 1));
    double oldest =
        stage + 1 == regimen_stages(regimen) && stage > 0 ? last : exp2((double)stage) - 1;
    return (last - (newest + oldest) / 2) * regimen.interval;
}

static Layout own_layout(Pool *pool, Recipient *recipient)
{
    Layout layout = model_layout(&recipient->model);
    Item *items = POOL_NEW(pool, Item, layout.item_count);
    double *columns = recipient->dosage->columns = POOL_NEW(pool, double, ROWS *layout.item_count);
    recipient->items = POOL_NEW(pool, double, layout.item_count);
    for (size_t i = 0; i < layout.item_count; i++) {
        items[i] = layout.items[i];
        items[i].values = &columns[ROWS * i];
        recipient->items[i] =
            recipient->model.declared ? recipient->model.declared->habit.items[i] : 1;
    }
    layout.items = items;
    return layout;
}

static void lay_out(Pool *pool, Recipient *recipient)
{
    struct Dosage *dosage = recipient->dosage;
    Regimen regimen = dosage->regimen;

    double phases[MOST_SAMPLES];
    size_t samples = list_phases(dosage, phases),
           doses = dosage->dose_count = regimen.doses ? regimen.doses : 1;
    Record *records = dosage->records = POOL_NEW(pool, Record, doses + samples);
    for (size_t i = 0; i < doses + samples; i++) {
        records[i] = i < doses ? regimen_dose(&recipient->model, regimen, 0)
                               : regimen_sample(&recipient->model);
        records[i].time =
            i < doses ? (double)i * regimen.interval : records[doses - 1].time + phases[i - doses];
        records[i].row = records[i].like = i < doses ? stage_of(regimen, i) : SAMPLE_ROW;
    }
    dosage->subject = subject_new(pool, records, doses + samples, own_layout(pool, recipient));
    dosage->cells = POOL_NEW(pool, double, (doses + samples) * dosage->subject.layout.item_count);
}

Recipient *recipient_new(Pool *pool, const Model *model, Regimen regimen)
{
    Recipient *recipient = POOL_NEW(pool, Recipient, 1);
    struct Dosage *dosage = recipient->dosage = POOL_NEW(pool, struct Dosage, 1);
    *dosage =
        (struct Dosage){regimen, .covariates = pool_alloc(pool, MAX_EFFECTS, sizeof(double[ROWS]))};
    recipient->model = *model;
    for (size_t i = 0; i < model->effect_count; i++) {
        Effect *own = pool_copy(pool, model->effects[i], 1, sizeof *own);
        own->values = dosage->covariates[i];
        own->varies = regimen.staged;
        recipient->model.effects[i] = own;
        recipient->effects[i] = NAN;
    }
    lay_out(pool, recipient);
    dosage->predictor =
        predictor_new(pool, &recipient->model, design_of(pool, &dosage->subject, 1));
    return recipient;
}

void recipient_resemble(Recipient *recipient, const Model *model, const Subject *subject,
                        size_t record)
{
    for (size_t i = 0; i < model->effect_count; i++)
        recipient->effects[i] = model->effects[i]->values[subject->records[record].row];
    for (size_t i = 0; i < subject->layout.item_count; i++)
        recipient->items[i] = subject->items[record * subject->layout.item_count + i];
}

static void fill_row(Recipient *recipient, size_t row)
{
    struct Dosage *dosage = recipient->dosage;
    const Declarations *declared = recipient->model.declared;
    for (size_t i = 0; i < recipient->model.effect_count; i++)
        dosage->covariates[i][row] = recipient->effects[i];
    Layout layout = dosage->subject.layout;
    for (size_t i = 0; i < layout.item_count; i++)
        dosage->columns[ROWS * i + row] = declared && layout.items[i].selects && row != SAMPLE_ROW
                                              ? declared->habit.dose_items[i]
                                              : recipient->items[i];
}

void recipient_keep_stage(Recipient *recipient, size_t stage, double share)
{
    fill_row(recipient, stage);
    recipient->dosage->shares[stage] = share;
}

static void prepare(Recipient *recipient, double dose)
{
    struct Dosage *dosage = recipient->dosage;
    const Declarations *declared = recipient->model.declared;
    recipient_keep_stage(recipient, DOSE_ROW, 1);
    fill_row(recipient, SAMPLE_ROW);
    for (Record *record = dosage->records; record < dosage->records + dosage->dose_count;
         record++) {
        record->amount = dose * dosage->shares[record->row];
        record->rate =
            dosage->regimen.duration > 0 ? record->amount / dosage->regimen.duration : record->rate;
    }
    Layout layout = dosage->subject.layout;
    for (size_t row = 0; declared && declared->habit.dose_item >= 0 && row < ROWS; row++)
        dosage->columns[ROWS * (size_t)declared->habit.dose_item + row] =
            row == SAMPLE_ROW ? dose : dose * dosage->shares[row];
    if (layout.item_count > 0)
        subject_list_items(&dosage->subject, dosage->cells);
    predictor_use(dosage->predictor, &recipient->model, recipient->model.values);
    predictor_set(dosage->predictor, &dosage->subject);
}

static bool expose_exactly(struct Dosage *dosage, const double *etas, Exposure *exposure,
                           double *curve, size_t points)
{
    Predictor *predictor = dosage->predictor;
    const Program *program = predictor->program;
    Record dose = dosage->records[0];
    dose.interval = dosage->regimen.interval;
    ClosedForm form;
    if (dosage->regimen.staged || predictor->kinetics != &predictor->star ||
        predictor->star.epoch_count > 1 || predictor->sampling.epoch_count > 1 ||
        !program->sampling.proportional || !walk_closed_form(predictor, etas, &dose, &form) ||
        form.input.duration.value > dose.interval * (1 + 1e-12))
        return false;
    double factor =
        predict_per_amount(predictor, etas) * (program->facts.reads_level ? form.per_scale : 1);
    *exposure = cycle_exposure(&form, dosage->regimen.doses, curve, points);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        exposure->metrics[metric] *= factor;
    for (size_t i = 0; i < points; i++)
        curve[i] *= factor;
    return true;
}

static Exposure expose_on_grid(struct Dosage *dosage, const double *etas, double *curve,
                               size_t points)
{
    predict(dosage->predictor, etas, false);
    const double *levels = dosage->predictor->levels;
    const PkSample *samples = dosage->subject.samples;
    size_t count = dosage->subject.sample_count;
    Exposure exposure = {{0, levels[0], levels[count - 1]}};
    for (size_t j = 1; j < count; j++) {
        double before = levels[j - 1], level = levels[j];
        double mean = level > 0 && level < 0.999 * before ? (before - level) / log(before / level)
                                                          : (before + level) / 2;
        exposure.metrics[METRIC_AUC] += mean * (samples[j].time - samples[j - 1].time);
        exposure.metrics[METRIC_CMAX] = fmax(exposure.metrics[METRIC_CMAX], level);
    }
    for (size_t i = 0; i < points; i++)
        curve[i] = levels[dosage->even[i * EVEN_STEPS / (points - 1)]];
    return exposure;
}

Exposure recipient_expose(Recipient *recipient, double dose, const double *etas, double *curve,
                          size_t points)
{
    Exposure exposure;
    etas = etas ? etas : zeros;
    prepare(recipient, dose);
    if (!expose_exactly(recipient->dosage, etas, &exposure, curve, points))
        exposure = expose_on_grid(recipient->dosage, etas, curve, points);
    if (isfinite(exposure.metrics[METRIC_AUC] + exposure.metrics[METRIC_CMAX] +
                 exposure.metrics[METRIC_TROUGH]))
        return exposure;
    for (size_t i = 0; i < points; i++)
        curve[i] = NAN;
    return (Exposure){{NAN, NAN, NAN}};
}

void recipient_parameters(Recipient *recipient, double dose, double parameters[MAX_PARAMETERS])
{
    prepare(recipient, dose);
    predict_parameters(recipient->dosage->predictor, zeros, 0, parameters);
}

static void log_ratios(Recipient *recipient, size_t item, double least, double most, double *ratios)
{
    double low[MAX_PARAMETERS];
    recipient->items[item] = least;
    recipient_parameters(recipient, 1, low);
    recipient->items[item] = most;
    recipient_parameters(recipient, 1, ratios);
    for (size_t p = 0; p < MAX_PARAMETERS; p++)
        ratios[p] = model_has(&recipient->model, p) ? log(ratios[p] / low[p]) : 0;
}

int theta_shaping(const Model *model, size_t item, double least, double most, const bool *known)
{
    Pool *pool = pool_new();
    Recipient *recipient = recipient_new(pool, model, (Regimen){24, 0, 1});
    double before[MAX_PARAMETERS], after[MAX_PARAMETERS];
    log_ratios(recipient, item, least, most, before);
    int found = -1;
    for (size_t k = 0; k < model->declared->theta_count; k++) {
        recipient->model.values[k] = model->values[k] * 1.001 + 1e-6;
        log_ratios(recipient, item, least, most, after);
        recipient->model.values[k] = model->values[k];
        for (size_t p = 0; p < MAX_PARAMETERS && !known[k]; p++)
            found = fabs(after[p] - before[p]) > 1e-11 ? (int)k : found;
    }
    pool_free(pool);
    return found;
}
