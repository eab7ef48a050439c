/* Fits the records to a model's structure, and refuses what that cannot represent. */
#include "pkcov/pk/design.h"

#include "pkcov/numeric/stats.h"

#include <math.h>

static bool check_dose(const Record *dose, const Model *model, Error *error)
{
    if (model->zero_order && (dose->route == ROUTE_INTRAVENOUS || dose->rate > 0))
        return FAIL(
            error,
            "this dose is intravenous, and {{absorption zero-order}} takes only absorbed ones");
    if (dose->route == ROUTE_ABSORBED && !model->absorbed && !model->zero_order)
        return FAIL(error,
                    "this dose is absorbed, but the model has no absorption. Change "
                    "{{absorption}}, or ignore the route with {{map CMT=none}} or ROUTE=none");
    return true;
}

/* `arrival` is the time of the first dose since a reset, or minus infinity if that acts at once. */
static bool check_sample(const Record *sample, const Model *model, double arrival, Error *error)
{
    if (model->residual == RESIDUAL_LOG && sample->observed <= 0)
        return FAIL(error,
                    "the concentration is %g, which has no logarithm. Use {{error combined}}, or "
                    "give the row MDV = 1",
                    sample->observed);
    if (model->residual == RESIDUAL_PROPORTIONAL && model->lagged && sample->observed == 0)
        return FAIL(
            error,
            "the concentration is 0, which a lag can predict exactly, and then the proportional "
            "error has no best fit. Use {{error combined}}, or give the row MDV = 1");
    return sample->time > arrival ||
           (sample->blank && model->residual != RESIDUAL_PROPORTIONAL &&
            model->residual != RESIDUAL_LOG) ||
           FAIL(error,
                "the concentration is %g, but no drug has arrived yet. If earlier doses are not "
                "listed, give {{derive SS=1}} and {{derive II=INTERVAL}}; if the dose is a bolus, "
                "{{absorption none}}; else give the row MDV = 1",
                sample->observed);
}

static bool adapt(Record *records, size_t count, const Model *model, size_t *row, Error *error)
{
    double arrival = INFINITY;
    for (Record *record = records; record < records + count; record++) {
        *row = record->row;
        record->central = model->absorbed && record->route == ROUTE_INTRAVENOUS;
        record->rate = model->zero_order && record->dose && record->rate == 0 ? -2 : record->rate;
        arrival = record->reset ? INFINITY : arrival;
        bool direct = record->central || (!model->absorbed && !model->lagged);
        if (record->dose)
            arrival = record->steady || (direct && record->rate == 0) ? -INFINITY
                                                                      : fmin(arrival, record->time);
        if ((record->dose && !check_dose(record, model, error)) ||
            (record->observation && !check_sample(record, model, arrival, error)))
            return false;
    }
    return true;
}

static PkDesign *subjects_of(Pool *pool, const Records *records, const Record *adapted,
                             Layout layout)
{
    Subject *subjects = POOL_NEW(pool, Subject, records->dataset->subject_count);
    size_t count = 0;
    for (size_t i = 0; i < records->dataset->subject_count; i++) {
        size_t first = records->firsts[i], end = records->firsts[i + 1];
        if (first == end)
            continue;
        subjects[count] = subject_new(pool, &adapted[first], end - first, layout);
        subjects[count].index = i;
        count += subjects[count].sample_count > 0;
    }
    return design_of(pool, subjects, count);
}

const PkDesign *design_new(Pool *pool, const Records *records, const Model *model, Error *error)
{
    size_t subjects = records->dataset->subject_count, total = records->firsts[subjects], row;
    if (model->declared)
        return subjects_of(pool, records, records->items, model_layout(model));
    Record *adapted = pool_copy(pool, records->items, total, sizeof *adapted);
    for (size_t i = 0; i < subjects; i++) {
        size_t first = records->firsts[i];
        if (!adapt(&adapted[first], records->firsts[i + 1] - first, model, &row, error)) {
            records_fail_at(records, row, error);
            return NULL;
        }
    }
    PkDesign *design = subjects_of(pool, records, adapted, model_layout(model));
    if (isnan(records->limit))
        return design;
    Record *planned = pool_copy(pool, adapted, total, sizeof *planned);
    for (Record *record = planned; record < planned + total; record++) {
        record->observation |= record->censored;
        record->observed = record->censored ? NAN : record->observed;
        record->censored = false;
    }
    design->planned = subjects_of(pool, records, planned, model_layout(model));
    design->limit = records->limit;
    return design;
}

double effect_percentile(const Effect *effect, const PkDesign *design, double probability)
{
    Pool *pool = pool_new();
    double *values = POOL_NEW(pool, double, design->count);
    for (size_t i = 0; i < design->count; i++)
        values[i] = effect->values[design->subjects[i].first_row];
    double value =
        stats_quantile(values, stats_present(values, design->count, values), probability);
    pool_free(pool);
    return value;
}

double effect_spread(const Effect *effect, size_t index, const PkDesign *design)
{
    static const double zeros[MAX_EFFECT_LEVELS];
    double origin = NAN, weights = 0, sum = 0, squares = 0;
    for (const Subject *subject = design->subjects; subject < design->subjects + design->count;
         subject++) {
        size_t count = effect->varies ? subject->sample_count : 1;
        for (size_t j = 0; j < count; j++) {
            double value = effect->values[subject->samples[j].row];
            if (isnan(value))
                continue;
            double x = effect_log_slope(effect, zeros, index, value);
            origin = isnan(origin) ? x : origin;
            weights += 1 / (double)count;
            sum += (x - origin) / (double)count;
            squares += pow(x - origin, 2) / (double)count;
        }
    }
    return sqrt(fmax(0, squares / weights - pow(sum / weights, 2)));
}

const PkDesign *design_thinned(Pool *pool, const PkDesign *design, size_t most)
{
    if (most >= design->count)
        return design;
    Subject *subjects = POOL_NEW(pool, Subject, most);
    for (size_t i = 0; i < most; i++)
        subjects[i] = design->subjects[i * design->count / most];
    return design_of(pool, subjects, most);
}

const PkDesign *design_pilot(Pool *pool, const PkDesign *design)
{
    const size_t subjects = 40, samples = 400, worthwhile = 4;
    size_t enough = subjects + samples * design->count / design->sample_count;
    return design->count >= worthwhile * enough ? design_thinned(pool, design, enough) : NULL;
}
