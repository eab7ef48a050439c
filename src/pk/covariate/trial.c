/*
 * The power of a planned trial, in two ways. Fisher's information gives the test's noncentrality at
 * once (Retout et al. 2007), but takes the variances for known and the OFV for quadratic. Simulated
 * trials, each fitted with and without the effect, assume neither, and cost four fits each.
 */
#include "pkcov/pk/trial.h"

#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/pk/diagnose.h"
#include "pkcov/pk/information.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

static const double significance = 0.05;
static const double most_subjects = 1e6;

static bool is_flat(Recipient *recipient, size_t item, Parameter parameter, const Moments *range)
{
    const double places[] = {range->min, (range->min + 2 * range->max) / 3, range->max};
    double parameters[MAX_PARAMETERS], first = NAN;
    bool flat = true;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        recipient->items[item] = places[i];
        recipient_parameters(recipient, 1, parameters);
        first = i ? first : parameters[parameter];
        flat &= fabs(parameters[parameter] - first) < 1e-10 * fabs(first);
    }
    return flat;
}

bool hypothesis_in_code(const Model *model, Parameter parameter, const Column *covariate,
                        size_t rows, Hypothesis *hypothesis)
{
    Pool *pool = pool_new();
    double *values = POOL_NEW(pool, double, rows);
    for (size_t row = 0; row < rows; row++)
        values[row] = column_number(covariate, row);
    Moments range = stats_moments(values, rows);
    Recipient *recipient = recipient_new(pool, model, (Regimen){24, 0, 1});
    size_t item = 0;
    while (!text_same(model->items[item].name, covariate->name))
        item++;
    bool found = false;
    for (size_t k = 0; k < 2 * model->declared->theta_count && !found; k++) {
        *hypothesis = (Hypothesis){k / 2, 1, (double)(k % 2)};
        recipient->model.values[k / 2] = hypothesis->null;
        found = is_flat(recipient, item, parameter, &range);
        recipient->model.values[k / 2] = model->values[k / 2];
    }
    found = found && !is_flat(recipient, item, parameter, &range);
    pool_free(pool);
    return found;
}

static Information *expected_information(Pool *pool, const Model *model, const PkDesign *design,
                                         size_t seed)
{
    size_t n = model->eta_count;
    double *root = POOL_NEW(pool, double, n *n), *etas = POOL_NEW(pool, double, design->count *n);
    model_omega_root(model, root);
    Random random;
    random_start(&random, seed, "information", 0);
    for (size_t i = 0; i < design->count; i++)
        draw_etas(n, root, &random, &etas[i * n]);
    return information_of(pool, model, design, etas, 1);
}

/* A test against a bound would have half its level. */
static void unbind(Pool *pool, Hypothesis hypothesis, Model *model)
{
    Declarations *declared = pool_copy(pool, model->declared, 1, sizeof *declared);
    Theta *thetas = pool_copy(pool, declared->thetas, declared->theta_count, sizeof *thetas);
    Theta *theta = &thetas[hypothesis.slot];
    theta->low = theta->low < hypothesis.null ? theta->low : hypothesis.null == 0 ? -INFINITY : 0;
    theta->high = theta->high > hypothesis.null ? theta->high : INFINITY;
    declared->thetas = thetas;
    model->declared = declared;
}

Model trial_model(Pool *pool, const Cohort *cohort, Hypothesis hypothesis, size_t seed)
{
    const size_t enough = 64; /* subjects, to see which values move a prediction at all */
    Model model = cohort->model;
    for (size_t k = 0; k < hypothesis.count; k++)
        model.fixed[hypothesis.slot + k] = false;
    if (hypothesis.count > 0 && hypothesis.slot < SLOT_OMEGA)
        unbind(pool, hypothesis, &model);
    Pool *scratch = pool_new();
    const Information *information = expected_information(
        scratch, &model, design_thinned(scratch, cohort->design, enough), seed);
    for (size_t s = 0; s < information->count; s++) {
        ModelTerm term = information->terms[s];
        model.fixed[term.slot] |= term.kind != TERM_COEFFICIENT && term.slot != hypothesis.slot &&
                                  information->total.matrix[packed_row(s) + s] == 0;
    }
    pool_free(scratch);
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(&model, terms);
    for (const ModelTerm *term = terms; term < terms + count; term++) {
        /* One occasion cannot tell variability between occasions from that between subjects. */
        bool repeats = (term->kind == TERM_VARIANCE || term->kind == TERM_COVARIANCE) &&
                       model_eta_repeats(&model, term->first);
        model.fixed[term->slot] |=
            repeats || (term->kind >= TERM_VARIANCE && model.values[term->slot] == 0);
    }
    return model;
}

Outlook trial_outlook(const Cohort *cohort, Hypothesis hypothesis, size_t seed)
{
    Pool *pool = pool_new();
    const Information *information =
        expected_information(pool, &cohort->model, cohort->design, seed);
    double *matrix = information_on(
        pool, information, information_place(information, hypothesis.slot), hypothesis.count);
    const double *values = &cohort->model.values[hypothesis.slot];
    double sum = 0, subjects = (double)cohort->design->count;
    for (size_t s = 0; s < hypothesis.count; s++) {
        for (size_t t = 0; t < hypothesis.count; t++)
            sum += (values[s] - hypothesis.null) * *packed_entry(matrix, s, t) *
                   (values[t] - hypothesis.null);
    }
    Factor factor = factor_of(pool, matrix, hypothesis.count);
    Outlook outlook = {sum / subjects, subjects * factor_inverse_diagonal(pool, &factor, 0)};
    pool_free(pool);
    return outlook;
}

/*
 * A noncentral chi-square is a Poisson mixture of central ones. Few subjects also have a random
 * spread of the covariate and an uncertain variance; as for a correlation, Fisher's z allows for
 * both.
 */
double trial_power(Outlook outlook, size_t df, double subjects)
{
    const double certain = 100; /* half the noncentrality, at which no level count leaves a doubt */
    double half = pow(asinh(sqrt(outlook.noncentrality)), 2) * (subjects - 1) / 2, power = 0;
    if (!(half > 0) || half > certain)
        return half > certain ? 1 : significance;
    double critical = gsl_cdf_chisq_Qinv(significance, (double)df);
    for (unsigned k = 0; k < half + 8 * sqrt(half) + 8; k++)
        power += gsl_ran_poisson_pdf(k, half) * gsl_cdf_chisq_Q(critical, (double)df + 2 * k);
    return fmin(power, 1);
}

double trial_size(Outlook outlook, size_t df, double power)
{
    double too_few = 1, enough = most_subjects;
    if (trial_power(outlook, df, enough) < power)
        return INFINITY;
    while (enough - too_few > 1) {
        double middle = floor((too_few + enough) / 2);
        *(trial_power(outlook, df, middle) < power ? &too_few : &enough) = middle;
    }
    return enough;
}

/* The likeliest factor on the noncentrality, which is taken to be right within about a third. */
Outlook trial_refined(Outlook outlook, size_t df, const TrialCount *counts, size_t count)
{
    const double prior_sd = 0.3, slip = 1e-3; /* the share of trials that defy any curve */
    double centre = 0, least = INFINITY;
    for (int zoom = 0; zoom < 6; zoom++) {
        double middle = centre;
        for (int k = -3; k <= 3; k++) {
            double x = middle + k * pow(3, -zoom), deviance = pow(x / prior_sd, 2);
            for (const TrialCount *own = counts; own < counts + count; own++) {
                double power =
                    slip + (1 - 2 * slip) * trial_power((Outlook){outlook.noncentrality * exp(x)},
                                                        df, own->subjects);
                deviance -=
                    2 * (own->shown * log(power) + (own->trials - own->shown) * log1p(-power));
            }
            centre = deviance < least ? x : centre;
            least = fmin(least, deviance);
        }
    }
    outlook.noncentrality *= exp(centre);
    return outlook;
}

bool trial_is_significant(double gain, size_t df)
{
    return gsl_cdf_chisq_Q(gain, (double)df) <= significance;
}

static Model with_effect(const Model *model, Hypothesis hypothesis, bool acts)
{
    Model changed = *model;
    for (size_t slot = hypothesis.slot; slot < hypothesis.slot + hypothesis.count; slot++) {
        changed.values[slot] = acts ? changed.values[slot] : hypothesis.null;
        changed.fixed[slot] = !acts;
    }
    return changed;
}

/* The true model is fitted first, from the truth, and the other from that fit. */
static double gain_in(Pool *pool, const Cohort *cohort, Hypothesis hypothesis, bool acts,
                      Random *random, Team *team, double *estimate)
{
    Model truth = with_effect(&cohort->model, hypothesis, acts);
    const PkDesign *study = design_simulate(pool, &truth, cohort->design, random);
    const Fit *first = fit_model(pool, &truth, study, (FitOptions){team});
    if (first->status == FIT_FAILED)
        return NAN;
    Model other = with_effect(&first->model, hypothesis, !acts);
    const Fit *second = fit_model(pool, &other, study, (FitOptions){team, first->etas});
    *estimate = (acts ? first : second)->model.values[hypothesis.slot];
    return second->status == FIT_FAILED ? NAN
                                        : fmax(0, (second->ofv - first->ofv) * (acts ? 1 : -1));
}

TrialResult trial_simulate(const Cohort *cohort, Hypothesis hypothesis, Random *random, Team *team)
{
    Pool *pool = pool_new();
    TrialResult result = {.estimate = NAN};
    result.gain = gain_in(pool, cohort, hypothesis, true, random, team, &result.estimate);
    result.null_gain = gain_in(pool, cohort, hypothesis, false, random, team, &(double){0});
    pool_free(pool);
    return result;
}

static double mean_log(const Model *model, const PkDesign *design, Parameter parameter)
{
    Pool *pool = pool_new();
    Fit typical = {*model, .etas = POOL_NEW(pool, double, design->count * model->eta_count)};
    const double *parameters = diagnose_parameters(pool, &typical, design);
    double sum = 0;
    for (size_t i = 0; i < design->count; i++)
        sum += log(parameters[i * MAX_PARAMETERS + parameter]);
    pool_free(pool);
    return sum / (double)design->count;
}

/* By the delta method, with every typical value and coefficient estimated from the group alone. */
GroupPrecision trial_precision(const Cohort *cohort, size_t group, Parameter parameter, size_t seed)
{
    const size_t enough = 200;
    const double nudge = 1e-6, ridge = 1e-7; /* which gives what cannot be told a vast variance */
    Pool *pool = pool_new();
    Subject *subjects = POOL_NEW(pool, Subject, cohort->design->count);
    GroupPrecision precision = {0, NAN, NAN};
    for (size_t i = 0; i < cohort->design->count; i++) {
        if (group == EVERY_GROUP || cohort->groups[i] == group)
            subjects[precision.count++] = cohort->design->subjects[i];
    }
    if (precision.count > 0) {
        const PkDesign *design =
            design_thinned(pool, design_of(pool, subjects, precision.count), enough);
        const Information *information = expected_information(pool, &cohort->model, design, seed);
        double centre = mean_log(&cohort->model, design, parameter);
        double *slopes = POOL_NEW(pool, double, information->count);
        for (size_t s = 0; s < information->count; s++) {
            Model moved = cohort->model;
            double *value = &moved.values[information->terms[s].slot],
                   step = nudge * (*value != 0 ? fabs(*value) : 1);
            *value += step;
            slopes[s] = (mean_log(&moved, design, parameter) - centre) / step;
            information->total.matrix[packed_row(s) + s] *= 1 + ridge;
        }
        Factor factor = factor_of(pool, information->total.matrix, information->count);
        precision.mean = exp(centre);
        precision.sd = sqrt((double)design->count * factor_regress(&factor, slopes));
    }
    pool_free(pool);
    return precision;
}

/* Wang, Jadhav, Lala and Gobburu (2012): the interval's width follows the sample's SD. */
double precision_power(double sd, double factor, double subjects)
{
    double df = subjects - 1,
           allowed = log(factor) * sqrt(subjects) / gsl_cdf_tdist_Qinv(significance / 2, df);
    return gsl_cdf_chisq_P(df * pow(allowed / sd, 2), df);
}

double precision_size(double sd, double factor)
{
    const double power = 0.8, most = 1e4;
    double subjects = fmax(2, floor(pow(sd / log(factor), 2)));
    while (subjects < most && !(precision_power(sd, factor, subjects) >= power))
        subjects += 1 + floor(subjects / 200);
    return subjects < most ? subjects : INFINITY;
}
