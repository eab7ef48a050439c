#include "pkcov/select/experiment.h"

#include "pkcov/numeric/vector.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

static const double usual_significance = 0.05;
/* Drops that differ by less are the same fit: a correlation of 1. */
static const double tie = 1e-8;

/* The three fits to one simulated data set. */
typedef struct {
    Estimates estimates[MODEL_COUNT];
    double drop[MODEL_COUNT]; /* in OFV, from no covariate */
    double iofv[MODEL_COUNT];
    double joint_iofv, lasso_iofv;
    double rival_odds; /* the likelihood of X's alternative, over that of X */
} Fits;

Candidate design_truth(const SelectionDesign *design, int which_case)
{
    if (which_case == X_TRUE)
        return MODEL_X;
    return design->lone ? MODEL_NONE : MODEL_RIVAL;
}

double pacs_bonus(double prior)
{
    return 2 * (log(prior) - log1p(-prior));
}

/* Normal covariates are interchangeable, so the same data serve with the names swapped. */
static bool is_symmetric(const SelectionDesign *design)
{
    return !design->lone && !design->pairs;
}

static void mirror(const Fits *fits, Fits *mirrored)
{
    static const Candidate other[] = {MODEL_RIVAL, MODEL_X, MODEL_NONE};
    for (Candidate model = 0; model < MODEL_COUNT; model++) {
        const Estimates *estimates = &fits->estimates[other[model]];
        mirrored->estimates[model] = *estimates;
        mirrored->estimates[model].slopes[0] = estimates->slopes[1];
        mirrored->estimates[model].slopes[1] = estimates->slopes[0];
        mirrored->drop[model] = fits->drop[other[model]];
        mirrored->iofv[model] = fits->iofv[other[model]];
    }
    mirrored->joint_iofv = fits->joint_iofv;
    mirrored->lasso_iofv = fits->lasso_iofv;
    mirrored->rival_odds = 1 / fits->rival_odds;
}

static Observed mirrored_data(Observed data)
{
    static const int other[] = {1, 0, RESPONSE};
    Observed mirrored = {.within = data.within};
    for (int i = 0; i < 3; i++) {
        mirrored.mean[i] = data.mean[other[i]];
        for (int j = 0; j < 3; j++)
            mirrored.covariance[i][j] = data.covariance[other[i]][other[j]];
    }
    return mirrored;
}

Experiment experiment_like(Pool *pool, const Experiment *experiment)
{
    Experiment like = *experiment;
    like.scores = POOL_NEW(pool, Scores, like.prior_count);
    like.picks = pool_alloc(pool, like.keeps_picks ? SELECTOR_PACS + 1 : 0, sizeof *like.picks);
    return like;
}

void experiment_prepare(Pool *pool, Experiment *experiment)
{
    const SelectionDesign *design = experiment->design;
    *experiment = experiment_like(pool, experiment);
    experiment->bonuses = POOL_NEW(pool, double, experiment->prior_count);
    for (size_t i = 0; i < experiment->prior_count; i++)
        experiment->bonuses[i] = pacs_bonus(experiment->priors[i]);
    double z = gsl_cdf_ugaussian_Qinv(
        (isnan(design->significance) ? usual_significance : design->significance) / 2);
    experiment->critical = z * z;

    Sampler sampler;
    sampler_start(&sampler, design, "validation", 0);
    SelectionSample sample =
        design->validation ? sampler_draw(&sampler, design->validation) : sample_expected(design);
    for (int i = 0; i < CASES; i++)
        experiment->validation[i] =
            sample_observe(design, &sample, experiment->correlation, design_truth(design, i));
    if (is_symmetric(design))
        experiment->validation[X_FALSE] = mirrored_data(experiment->validation[X_TRUE]);

    double noise = design->omega + design->sigma / (double)design->observations;
    double reach = 4 * sqrt(noise / design->covariate_variance / (double)experiment->subjects);
    double wrong = design->lone ? 0 : design->effect * experiment->correlation;
    experiment->lowest_coefficient = fmin(design->effect, wrong) - reach;
    experiment->highest_coefficient = fmax(design->effect, wrong) + reach;
}

/*
 * FREM has both covariates. The lasso's path has three corners: no covariate, the stronger alone up
 * to where the other enters, and both unshrunk. Its AIC is least at a corner (Zou, Hastie and
 * Tibshirani 2007), and stands in for cross-validation, which moments do not allow.
 */
static void fit_jointly(const Experiment *experiment, const Observed *data, int which_case,
                        double plain_ofv, Fits *fits)
{
    const SelectionDesign *design = experiment->design;
    const Observed *validation = &experiment->validation[which_case];
    double joint[2] = {fits->estimates[MODEL_X].slopes[MODEL_X]}, corner[2] = {joint[0]}, ofv[2];
    if (!design->lone)
        trial_lasso_corners(data, corner, joint);
    Estimates both = trial_fit_at(data, experiment->subjects, design->observations, joint, &ofv[1]);
    Estimates one = trial_fit_at(data, experiment->subjects, design->observations, corner, &ofv[0]);
    fits->joint_iofv = trial_iofv(&both, validation, design->observations);
    fits->lasso_iofv = plain_ofv <= fmin(ofv[0] + 2, ofv[1] + 4) ? fits->iofv[MODEL_NONE]
                       : ofv[0] + 2 <= ofv[1] + 4
                           ? trial_iofv(&one, validation, design->observations)
                           : fits->joint_iofv;
}

static void fit_all(const Experiment *experiment, const SelectionSample *sample, int which_case,
                    Fits *fits)
{
    const SelectionDesign *design = experiment->design;
    Observed data =
        sample_observe(design, sample, experiment->correlation, design_truth(design, which_case));
    double ofv[MODEL_COUNT];
    for (Candidate model = 0; model < MODEL_COUNT; model++)
        fits->estimates[model] =
            trial_fit(&data, sample->subjects, design->observations, model, &ofv[model]);
    for (Candidate model = 0; model < MODEL_COUNT; model++) {
        fits->drop[model] = ofv[MODEL_NONE] - ofv[model];
        /* Without priors only the powers are wanted. */
        fits->iofv[model] =
            experiment->prior_count == 0
                ? 0
                : trial_iofv(&fits->estimates[model], &experiment->validation[which_case],
                             design->observations);
    }
    fits->joint_iofv = fits->lasso_iofv = 0;
    if (experiment->prior_count > 0)
        fit_jointly(experiment, &data, which_case, ofv[MODEL_NONE], fits);
    double lead = fits->drop[design_truth(design, X_FALSE)] - fits->drop[MODEL_X];
    fits->rival_odds =
        experiment->prior_count == 0 ? 1 : exp(fabs(lead) < 1200 ? lead / 2 : copysign(600, lead));
}

/* PACS, which is sSCM without a bonus and FFEM with an infinite one. */
static inline Candidate choose(const Experiment *experiment, const Fits *fits, double bonus)
{
    const double *drop = fits->drop;
    if (experiment->design->lone)
        return drop[MODEL_X] + bonus > experiment->critical ? MODEL_X : MODEL_NONE;
    Candidate leader = drop[MODEL_X] + bonus < drop[MODEL_RIVAL] ? MODEL_RIVAL : MODEL_X;
    if (isnan(experiment->design->significance) || isinf(bonus) ||
        drop[leader] > experiment->critical)
        return leader;
    /* Between competitors the prior only ranks; it makes neither significant. */
    return drop[!leader] > experiment->critical ? (Candidate)!leader : MODEL_NONE;
}

/* At BLENDS priors from `first` on. */
static void average_iofvs(const Experiment *experiment, const Fits *fits, int which_case,
                          size_t first, double iofvs[BLENDS])
{
    const SelectionDesign *design = experiment->design;
    double weights[BLENDS];
    for (size_t i = 0; i < BLENDS; i++)
        weights[i] = first + i < experiment->prior_count ? experiment->priors[first + i] : 1;
    for (size_t i = 0; i < BLENDS; i++)
        weights[i] /= weights[i] + (1 - weights[i]) * fits->rival_odds;
    trial_blend_iofvs(&fits->estimates[MODEL_X], &fits->estimates[design_truth(design, X_FALSE)],
                      weights, &experiment->validation[which_case], design->observations, iofvs);
}

static inline Candidate pick_of(const Experiment *experiment, const Fits *fits, Selector selector)
{
    const double bonuses[] = {
        [SELECTOR_FFEM] = INFINITY,
        [SELECTOR_SSCM] = 0,
        [SELECTOR_PACS] = experiment->bonuses[experiment->prior_count - 1],
    };
    return choose(experiment, fits, bonuses[selector]);
}

static void keep_picks(Experiment *experiment, const Fits *fits, int which_case)
{
    double low = experiment->lowest_coefficient;
    for (Selector selector = SELECTOR_FFEM; selector <= SELECTOR_PACS; selector++) {
        Picks *picks = &experiment->picks[selector][which_case];
        Candidate model = pick_of(experiment, fits, selector);
        double coefficient = model == MODEL_NONE ? 0 : fits->estimates[model].slopes[model];
        double place = (coefficient - low) / (experiment->highest_coefficient - low);
        picks->count[model]++;
        picks->coefficient_sum[model] += coefficient;
        if (place >= 0 && place < 1)
            picks->histogram[model][(size_t)(place * COEFFICIENT_BINS)]++;
    }
}

static void count_powers(Experiment *experiment, const Fits *fits, int which_case)
{
    const SelectionDesign *design = experiment->design;
    Candidate truth = design_truth(design, which_case);
    Candidate other = design_truth(design, !which_case);
    double lead = fits->drop[truth] - fits->drop[other];
    bool significant = fits->drop[truth] > experiment->critical;
    experiment->detected[which_case] += significant;
    experiment->told_apart[which_case] +=
        design->lone ? significant : (lead > tie) + 0.5 * (fabs(lead) <= tie);
    experiment->false_sum[which_case] += fits->iofv[other];
}

static inline void add_scores(Scores *restrict scores, const double *restrict values, int first,
                              int end)
{
    for (int i = first; i < end; i++) {
        scores->sums[i] += values[i];
        for (int j = 0; j < end; j++)
            scores->products[i][j] += values[i] * values[j];
    }
}

/* Up to BLENDS priors from `first` on. Rows are filled before any is read, to avoid stalls. */
VECTORISED static void score(Experiment *experiment, const Fits fits[CASES], size_t first)
{
    size_t count =
        experiment->prior_count - first < BLENDS ? experiment->prior_count - first : BLENDS;
    double values[BLENDS][SCORES];
    for (int i = 0; i < CASES; i++) {
        const double *iofv = fits[i].iofv;
        double averages[BLENDS];
        average_iofvs(experiment, &fits[i], i, first, averages);
        double truth = iofv[design_truth(experiment->design, i)];
        double selected = iofv[choose(experiment, &fits[i], 0)];
        for (size_t k = 0; k < count; k++) {
            double *row = values[k] + i;
            row[SCORE_TRUE] = truth;
            row[SCORE_FFEM] = iofv[MODEL_X];
            row[SCORE_SSCM] = selected;
            row[SCORE_FREM] = fits[i].joint_iofv;
            row[SCORE_LASSO] = fits[i].lasso_iofv;
            row[SCORE_PACS] = iofv[choose(experiment, &fits[i], experiment->bonuses[first + k])];
            row[SCORE_AVERAGE] = averages[k];
        }
    }
    for (size_t k = 0; k < count; k++) {
        if (first + k == 0)
            add_scores(experiment->scores, values[k], 0, PRIOR_FREE_SCORES);
        add_scores(&experiment->scores[first + k], values[k], PRIOR_FREE_SCORES, SCORES);
    }
}

static inline void fit_cases(const Experiment *experiment, const SelectionSample *sample,
                             Fits fits[CASES])
{
    fit_all(experiment, sample, X_TRUE, &fits[X_TRUE]);
    if (is_symmetric(experiment->design))
        mirror(&fits[X_TRUE], &fits[X_FALSE]);
    else
        fit_all(experiment, sample, X_FALSE, &fits[X_FALSE]);
}

OneStudy experiment_study(const Experiment *experiment, size_t replicate, double p_true)
{
    const SelectionDesign *design = experiment->design;
    Random random;
    random_start(&random, design->seed, "truth", replicate);
    int which_case = random_uniform(&random) < p_true ? X_TRUE : X_FALSE;
    Sampler sampler;
    sampler_start(&sampler, design, "study", replicate);
    SelectionSample sample = sampler_draw(&sampler, experiment->subjects);
    Fits cases[CASES];
    fit_cases(experiment, &sample, cases);
    const Fits *fits = &cases[which_case];
    OneStudy study = {design_truth(design, which_case)};
    memcpy(study.estimates, fits->estimates, sizeof study.estimates);
    memcpy(study.drop, fits->drop, sizeof study.drop);
    for (Selector selector = SELECTOR_FFEM; selector <= SELECTOR_PACS; selector++)
        study.picks[selector] = pick_of(experiment, fits, selector);
    study.detected = fits->drop[study.truth] > experiment->critical;
    return study;
}

void experiment_subjects(Pool *pool, const Experiment *experiment, size_t replicate,
                         Candidate truth, double *columns[3])
{
    bool mirrored = is_symmetric(experiment->design) && truth == MODEL_RIVAL;
    sample_subjects(pool, experiment->design, replicate, experiment->subjects,
                    experiment->correlation, mirrored ? MODEL_X : truth, columns);
    double *first = columns[mirrored];
    columns[1] = columns[!mirrored];
    columns[0] = first;
}

static void run_replicate(Experiment *experiment, const SelectionSample *sample)
{
    Fits fits[CASES];
    fit_cases(experiment, sample, fits);
    for (int i = 0; i < CASES; i++) {
        count_powers(experiment, &fits[i], i);
        if (experiment->keeps_picks)
            keep_picks(experiment, &fits[i], i);
    }
    for (size_t first = 0; first < experiment->prior_count; first += BLENDS)
        score(experiment, fits, first);
    experiment->replicates++;
}

void experiments_run(Experiment *experiments, size_t count, size_t first, size_t end)
{
    for (size_t replicate = first; replicate < end && count > 0; replicate++) {
        Sampler sampler;
        sampler_start(&sampler, experiments->design, "study", replicate);
        SelectionSample sample = {0};
        for (size_t i = 0; i < count; i++) {
            if (sample.subjects != experiments[i].subjects)
                sample = sampler_draw(&sampler, experiments[i].subjects);
            run_replicate(&experiments[i], &sample);
        }
    }
}

/* Tallies hold doubles only. */
static void move_sums(void *total, void *part, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof(double); i++)
        ((double *)total)[i] += ((const double *)part)[i];
    memset(part, 0, bytes);
}

void experiment_absorb(Experiment *total, Experiment *part)
{
    total->replicates += part->replicates;
    part->replicates = 0;
    move_sums(total->detected, part->detected, sizeof part->detected);
    move_sums(total->told_apart, part->told_apart, sizeof part->told_apart);
    move_sums(total->false_sum, part->false_sum, sizeof part->false_sum);
    move_sums(total->scores, part->scores, part->prior_count * sizeof *part->scores);
    if (part->keeps_picks)
        move_sums(total->picks, part->picks, (SELECTOR_PACS + 1) * sizeof *part->picks);
}
