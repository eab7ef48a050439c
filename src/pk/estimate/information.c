/*
 * Fisher's information of the model linearised about given etas (Retout and Mentré 2003). With D
 * and J as in misfit.h, taken over the values t as well as the etas, and C as in individual.h,
 *     H = J_tt - J_te C J_et.
 * It costs one prediction for each subject and typical value; the coefficients on a parameter share
 * one, unless their covariate changes within the subject.
 */
#include "pkcov/pk/information.h"

#include "pk/estimate/individual.h"
#include "pkcov/numeric/cholesky.h"
#include "pkcov/numeric/factor.h"
#include "pkcov/numeric/vector.h"

#include <assert.h>

static const double nudge = 1e-6;

/* A row has two numbers for each sample, from its mean and its variance, so weighted that J and
 * half D's gradient are sums of products. */
typedef struct {
    Point *point;
    Evaluator *evaluator;
    const Information *information;
    const double *etas;
    double values[MODEL_SLOTS];
    size_t width;
    double *weights, *base, *residuals;
    double *by_eta, *by_term, *by_factor;
    bool factored[MAX_PARAMETERS];
} Linearisation;

static void predict_again_at(Linearisation *work, const Subject *subject, bool sloped)
{
    evaluator_use(work->evaluator, &work->point->model, work->values);
    evaluator_set(work->evaluator, subject);
    predict(work->evaluator->predictor, work->etas, sloped);
}

static void linearise_in_etas(Linearisation *work, const Subject *subject)
{
    const Evaluator *evaluator = work->evaluator;
    const Predictor *predictor = evaluator->predictor;
    size_t n = evaluator->n;
    predict_again_at(work, subject, true);
    for (size_t j = 0; j < subject->sample_count; j++) {
        double variance = predictor->variances[j], *weights = &work->weights[2 * j];
        bool normal = variance > 0;
        weights[0] = normal ? 1 / sqrt(variance) : variance == -1 ? 0.5 : 0;
        weights[1] = normal && evaluator_is_centred(evaluator) ? M_SQRT1_2 / variance : 0;
        double residual = (predictor->means[j] - evaluator->observed[j]) * weights[0];
        work->residuals[2 * j] = normal ? residual : 1;
        work->residuals[2 * j + 1] = normal ? (1 - residual * residual) * M_SQRT1_2 : 0;
        for (size_t a = 0; a < n; a++) {
            work->by_eta[a * work->width + 2 * j] = predictor->slopes[j * n + a] * weights[0];
            work->by_eta[a * work->width + 2 * j + 1] =
                predictor->variance_slopes[j * n + a] * weights[1];
        }
    }
    /* A solver takes other steps without slopes, so the differences need a base of their own. */
    predict(work->evaluator->predictor, work->etas, false);
    for (size_t j = 0; j < subject->sample_count; j++) {
        work->base[2 * j] = predictor->means[j];
        work->base[2 * j + 1] = predictor->variances[j];
    }
}

static void differentiate(Linearisation *work, double *input, double step, double *row)
{
    const Predictor *predictor = work->evaluator->predictor;
    double before = *input;
    *input += step;
    predict_again_at(work, predictor->subject, false);
    *input = before;
    for (size_t k = 0; k < work->width; k++)
        row[k] = ((k % 2 ? predictor->variances : predictor->means)[k / 2] - work->base[k]) *
                 work->weights[k] / step;
}

static void linearise_in_term(Linearisation *work, ModelTerm term, double *row)
{
    const Model *model = &work->point->model;
    Predictor *predictor = work->evaluator->predictor;
    double *value = &work->values[term.slot];
    if (term.kind != TERM_COEFFICIENT) {
        double size = term.kind == TERM_THETA ? model->declared->thetas[term.slot].size : 0;
        differentiate(work, value, nudge * (*value != 0 ? fabs(*value) : fmax(size, 1)), row);
        return;
    }
    const Effect *effect = model->effects[term.first];
    if (effect->varies) {
        differentiate(work, value, nudge * effect_range(effect, term.second).scale, row);
        return;
    }
    double *shared = &work->by_factor[term.parameter * work->width];
    if (!work->factored[term.parameter])
        differentiate(work, &predictor->boosts[term.parameter], nudge, shared);
    work->factored[term.parameter] = true;
    double slope = effect_log_slope(effect, value - term.second, term.second,
                                    effect->values[predictor->subject->first_row]);
    for (size_t k = 0; k < work->width; k++)
        row[k] = slope * shared[k];
}

static double product(const Linearisation *work, const double *a, const double *b)
{
    return vector_dot(a, b, work->width, 0);
}

/* `links` has room for two vectors of etas for each term. */
static void add_subject(const Linearisation *work, double *links, Quadratic sum)
{
    size_t n = work->evaluator->n, width = work->width, count = work->information->count;
    Square information, factor, spread, conditional;
    Vector pull, step;
    for (size_t a = 0; a < n; a++) {
        for (size_t b = 0; b < n; b++)
            information[a * n + b] =
                product(work, &work->by_eta[a * width], &work->by_eta[b * width]);
        pull[a] = product(work, &work->by_eta[a * width], work->residuals) -
                  dot(&information[a * n], work->etas, n);
    }
    point_condition(work->point, information, factor, spread, conditional);
    /* From the given etas back to their optimum, if they were not at it. */
    for (size_t a = 0; a < n; a++)
        step[a] = dot(&conditional[a * n], pull, n) + work->etas[a];
    for (size_t s = 0; s < count; s++) {
        const double *row = &work->by_term[s * width];
        double *link = &links[2 * s * n], *weighted = link + n;
        for (size_t a = 0; a < n; a++)
            link[a] = product(work, row, &work->by_eta[a * width]);
        for (size_t a = 0; a < n; a++)
            weighted[a] = dot(&conditional[a * n], link, n);
        sum.score[s] += product(work, row, work->residuals) - dot(link, step, n);
        for (size_t t = 0; t <= s; t++)
            sum.matrix[packed_row(s) + t] +=
                product(work, row, &work->by_term[t * width]) - dot(weighted, &links[2 * t * n], n);
    }
}

static Quadratic quadratic_new(Pool *pool, size_t count)
{
    return (Quadratic){POOL_NEW(pool, double, count), POOL_NEW(pool, double, packed_row(count))};
}

Information *information_of(Pool *pool, const Model *model, const PkDesign *design,
                            const double *etas, size_t folds)
{
    assert(folds > 0);
    Information *information = POOL_NEW(pool, Information, 1);
    ModelTerm terms[MODEL_SLOTS];
    size_t term_count = model_terms(model, terms), count = 0, most = 2 * design->most_samples;
    for (size_t i = 0; i < term_count; i++) {
        if (terms[i].kind <= TERM_COEFFICIENT && !model->fixed[terms[i].slot])
            information->terms[count++] = terms[i];
    }
    information->count = count;
    information->total = quadratic_new(pool, count);
    information->folds = POOL_NEW(pool, Quadratic, folds);
    for (size_t k = 0; k < folds; k++)
        information->folds[k] = quadratic_new(pool, count);

    Pool *scratch = pool_new();
    Linearisation work = {.point = point_new(scratch, model),
                          .information = information,
                          .weights = POOL_NEW(scratch, double, most),
                          .base = POOL_NEW(scratch, double, most),
                          .residuals = POOL_NEW(scratch, double, most),
                          .by_eta = POOL_NEW(scratch, double, most * model->eta_count),
                          .by_term = POOL_NEW(scratch, double, most *count),
                          .by_factor = POOL_NEW(scratch, double, most *MAX_PARAMETERS)};
    work.evaluator = evaluator_new(scratch, &work.point->model, design);
    memcpy(work.values, model->values, sizeof work.values);
    double *links = POOL_NEW(scratch, double, 2 * count * model->eta_count);
    for (size_t i = 0; i < design->count; i++) {
        work.etas = &etas[i * model->eta_count];
        work.width = 2 * design->subjects[i].sample_count;
        memset(work.factored, 0, sizeof work.factored);
        linearise_in_etas(&work, &design->subjects[i]);
        for (size_t s = 0; s < count; s++)
            linearise_in_term(&work, information->terms[s], &work.by_term[s * work.width]);
        add_subject(&work, links, information->folds[i % folds]);
    }
    for (size_t k = 0; k < folds; k++) {
        vector_add(information->total.score, information->folds[k].score, count, 1, 0);
        vector_add(information->total.matrix, information->folds[k].matrix, packed_row(count), 1,
                   0);
    }
    pool_free(scratch);
    return information;
}

size_t information_place(const Information *information, size_t slot)
{
    size_t place = 0;
    while (place < information->count && information->terms[place].slot != slot)
        place++;
    return place;
}

/* The Schur complement, from the last rows of a factor in which those terms come last. */
double *information_on(Pool *pool, const Information *information, size_t first, size_t count)
{
    size_t all = information->count, others = all - count;
    Factor factor = factor_new(pool, all);
    double *products = POOL_NEW(pool, double, all),
           *left = POOL_NEW(pool, double, packed_row(count));
    size_t *order = POOL_NEW(pool, size_t, all);
    for (size_t s = 0; s < all; s++) {
        order[s] = s < first ? s : s < others ? s + count : first + s - others;
        for (size_t t = 0; t <= s; t++)
            products[t] = *packed_entry(information->total.matrix, order[s], order[t]);
        factor_append(&factor, products);
    }
    for (size_t s = 0; s < count; s++) {
        for (size_t t = 0; t <= s; t++)
            left[packed_row(s) + t] = dot(&factor.rows[packed_row(others + s) + others],
                                          &factor.rows[packed_row(others + t) + others], t + 1);
    }
    return left;
}
