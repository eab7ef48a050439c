#include "pkcov/pk/structure.h"

#include "pkcov/numeric/stats.h"

#include <math.h>

enum {
    ENOUGH_SUBJECTS = 60,
    FEW_SUBJECTS = 8, /* with this many samples besides, who settle a plain case */
    FEW_SAMPLES = 60,
    RICH_SAMPLES = 4,
};

/* Absorption adds KA and its variance: chi-square with 2 df at p = 0.05. */
static const double significant = 5.99;

static double plain_ofv(const Records *records, StructureQuestion question, bool absorbed,
                        Residual residual, size_t subjects, const double *ceiling, size_t *samples)
{
    Pool *pool = pool_new();
    Model model = model_new(question.compartments, absorbed, false, residual);
    model.scale = question.scale;
    if (absorbed && records_mix_routes(records))
        model_add_bioavailability(&model);
    for (Parameter parameter = 0; parameter < PK_PARAMETERS; parameter++) {
        if (model_has(&model, parameter) && parameter_usually_varies(parameter))
            model_add_eta(&model, parameter);
    }
    const PkDesign *design = design_new(pool, records, &model, NULL);
    double ofv = INFINITY;
    if (design) {
        design = design_thinned(pool, design, subjects);
        *samples = design->sample_count;
        ofv = fit_model(pool, &model, design, (FitOptions){question.team, .ceiling = ceiling})->ofv;
    }
    pool_free(pool);
    return ofv;
}

/* The same records with the antilogarithms, or NULL if the values cannot be logarithms. */
static const Records *antilogs(Pool *pool, const Records *records)
{
    const double highest = 16; /* nine million */
    const size_t fewest = 10;  /* a curve passes through fewer on either scale */
    size_t total = records->firsts[records->dataset->subject_count], count = 0;
    Records *copy = pool_copy(pool, records, 1, sizeof *records);
    copy->items = pool_copy(pool, records->items, total, sizeof(Record));
    double *values = POOL_NEW(pool, double, total);
    for (Record *record = copy->items; record < copy->items + total; record++) {
        values[count] = record->observed;
        record->observation &= !record->blank;
        count += record->observation;
        record->observed = exp(record->observed);
    }
    if (count < fewest)
        return NULL;
    /* Logarithms crowd near their top, and concentrations trail off towards zero. */
    double top = stats_quantile(values, count, 0.95);
    return top < highest && top > 2 && stats_quantile(values, count, 0.5) > top / 2 ? copy : NULL;
}

/* The gain grows with the subjects, so a few show a large one, and one of next to nothing. */
static double plain_gain(const Records *records, StructureQuestion question)
{
    const double plainly = 8 * significant;
    size_t all = records->dataset->subject_count, samples;
    size_t few = FEW_SUBJECTS + FEW_SAMPLES * all / records->fates[FATE_SAMPLE].count;
    if (4 * few > all || 4 * few > ENOUGH_SUBJECTS)
        return NAN;
    double nothing = significant / 2 * (double)few / fmin((double)all, ENOUGH_SUBJECTS);
    double bolus = plain_ofv(records, question, false, RESIDUAL_COMBINED, few, NULL, &samples);
    double gain =
        bolus - plain_ofv(records, question, true, RESIDUAL_COMBINED, few, &bolus, &samples);
    return isfinite(bolus) && (gain > plainly || gain < nothing) ? gain : NAN;
}

Structure structure_find(const Records *records, StructureQuestion question)
{
    /* On a few samples a subject, further compartments only let absorption stand in for scatter. */
    if (records->fates[FATE_SAMPLE].count < RICH_SAMPLES * records->dataset->subject_count)
        question.compartments = 1;
    Pool *pool = pool_new();
    const Records *unlogged = question.may_be_logged ? antilogs(pool, records) : NULL;
    Structure structure = {question.route == ROUTE_ABSORBED, NAN};
    size_t samples = 0;
    double best = NAN;
    if (question.route == ROUTE_UNKNOWN && !unlogged &&
        !isnan(structure.gain = plain_gain(records, question))) {
        structure.absorbed = structure.gain > significant;
        question.route = structure.absorbed ? ROUTE_ABSORBED : ROUTE_INTRAVENOUS;
    }
    if (question.route == ROUTE_UNKNOWN || unlogged)
        best = plain_ofv(records, question, structure.absorbed, RESIDUAL_COMBINED, ENOUGH_SUBJECTS,
                         NULL, &samples);
    if (question.route == ROUTE_UNKNOWN) {
        double ofv =
            plain_ofv(records, question, true, RESIDUAL_COMBINED, ENOUGH_SUBJECTS, &best, &samples);
        structure.gain = best - ofv;
        structure.absorbed = structure.gain > significant;
        best = fmin(best, ofv);
    }
    /* Under the log error, the OFV of the antilogarithms is on the scale of the values. */
    const double margin = 10, per_sample = 0.25; /* beyond what a better error model alone brings */
    double goal = best - margin - per_sample * (double)samples;
    structure.logged = unlogged && plain_ofv(unlogged, question, structure.absorbed, RESIDUAL_LOG,
                                             ENOUGH_SUBJECTS, &goal, &samples) < goal;
    pool_free(pool);
    return structure;
}
