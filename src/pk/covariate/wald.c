/*
 * Wald's approximation method (Kowalski and Hutmacher 2001). The full model is fitted once. Setting
 * its coefficients b to zero would raise the OFV by about b' C^-1 b, for their covariance C, so
 * every submodel has a predicted SBC. The best few are fitted, and the best of those is chosen.
 *
 * It assumes that the OFV is quadratic, which overstates a strong effect and so seldom matters.
 * Submodels are ranked size by size, each grown from the best of the size before. That visits all
 * of them for up to ten candidates, and beyond that costs the square of their number.
 */
#include "pk/covariate/inquiry.h"
#include "pkcov/numeric/cholesky.h"

#include <math.h>
#include <stdlib.h>

enum {
    BEAM = 252, /* the most subsets of one size that ten candidates have */
    FITTED = 10,
};

typedef struct {
    uint64_t kept; /* a bit for each candidate in the full model */
    double score;  /* its predicted SBC */
} Subset;

typedef struct {
    const Inquiry *inquiry;
    const Fit *full;
    size_t count;                   /* of the candidates in it */
    size_t firsts[MAX_EFFECTS + 1]; /* of their coefficients */
    double *matrix;                 /* the information on those */
    double pulls[MAX_COEFFICIENTS]; /* that times their estimates */
    double empty;                   /* the predicted OFV without any */

    /* The subset in hand. */
    Factor factor;
    size_t order[MAX_COEFFICIENTS];
    double solved[MAX_COEFFICIENTS];
} Ranking;

double wald_penalty(const PkDesign *design, size_t coefficients)
{
    return (double)coefficients * log((double)design->sample_count);
}

static void keep(Ranking *ranking, size_t candidate)
{
    double products[MAX_COEFFICIENTS];
    for (size_t s = ranking->firsts[candidate]; s < ranking->firsts[candidate + 1]; s++) {
        size_t last = ranking->factor.size;
        ranking->order[last] = s;
        for (size_t t = 0; t <= last; t++)
            products[t] = *packed_entry(ranking->matrix, s, ranking->order[t]);
        factor_append(&ranking->factor, products);
        ranking->solved[last] = ranking->pulls[s];
        factor_forward_from(&ranking->factor, last, ranking->solved);
    }
}

static double predicted_score(const Ranking *ranking)
{
    size_t size = ranking->factor.size;
    return ranking->empty - dot(ranking->solved, ranking->solved, size) +
           wald_penalty(ranking->inquiry->design, size);
}

static int by_score(const void *left, const void *right)
{
    const Subset *a = left, *b = right;
    return a->score != b->score ? (a->score > b->score) - (a->score < b->score)
                                : (a->kept > b->kept) - (a->kept < b->kept);
}

/* Sorts, and keeps at most `most` that differ. */
static size_t best_of(Subset *subsets, size_t count, size_t most)
{
    size_t distinct = 0;
    qsort(subsets, count, sizeof *subsets, by_score);
    for (size_t i = 0; i < count && distinct < most; i++) {
        size_t seen = distinct;
        while (seen > 0 && subsets[seen - 1].kept != subsets[i].kept)
            seen--;
        subsets[distinct] = subsets[i];
        distinct += seen == 0;
    }
    return distinct;
}

static size_t grow(Ranking *ranking, const Subset *parents, size_t count, Subset *children)
{
    size_t born = 0;
    for (const Subset *parent = parents; parent < parents + count; parent++) {
        ranking->factor.size = 0;
        for (size_t k = 0; k < ranking->count; k++) {
            if (parent->kept >> k & 1)
                keep(ranking, k);
        }
        for (size_t k = 0, size = ranking->factor.size; k < ranking->count; k++) {
            if (parent->kept >> k & 1)
                continue;
            keep(ranking, k);
            children[born++] = (Subset){parent->kept | (uint64_t)1 << k, predicted_score(ranking)};
            ranking->factor.size = size;
        }
    }
    return best_of(children, born, BEAM);
}

static size_t rank(Ranking *ranking, Subset best[FITTED + BEAM])
{
    const size_t patience = 3; /* sizes in a row that bring nothing */
    Subset parents[BEAM] = {{0, ranking->empty}};
    Subset *children = POOL_NEW(ranking->inquiry->scratch, Subset, BEAM * ranking->count);
    size_t count = 1, ranked = 1;
    best[0] = parents[0];
    for (size_t size = 1, idle = 0;
         size <= ranking->count && (idle < patience || ranking->count <= 10); size++) {
        count = grow(ranking, parents, count, children);
        idle = ranked == FITTED && children->score > best[ranked - 1].score ? idle + 1 : 0;
        for (size_t i = 0; i < count; i++)
            parents[i] = best[ranked + i] = children[i];
        ranked = best_of(best, ranked + count, FITTED);
    }
    return ranked;
}

static void prepare(Ranking *ranking)
{
    const Inquiry *inquiry = ranking->inquiry;
    const Model *model = &ranking->full->model;
    size_t given = inquiry->base->model.effect_count, slot = model_effect_slot(model, given);
    ranking->count = model->effect_count - given;
    for (size_t k = 0; k <= ranking->count; k++)
        ranking->firsts[k] = model_effect_slot(model, given + k) - slot;
    size_t size = ranking->firsts[ranking->count];
    const Information *information =
        information_of(inquiry->scratch, model, inquiry->design, ranking->full->etas, 1);
    ranking->matrix =
        information_on(inquiry->scratch, information, information->count - size, size);
    for (size_t s = 0; s < size; s++) {
        for (size_t t = 0; t < size; t++)
            ranking->pulls[s] += *packed_entry(ranking->matrix, s, t) * model->values[slot + t];
    }
    ranking->empty = ranking->full->ofv + dot(ranking->pulls, &model->values[slot], size);
    ranking->factor = factor_of(inquiry->scratch, ranking->matrix, size);
    for (size_t i = 0, s = 0; i < inquiry->count; i++) {
        Finding *finding = &inquiry->findings->of[i];
        for (size_t k = 0; finding->tried && k < inquiry->candidates[i].effect->size; k++, s++) {
            finding->coefficients[k] = model->values[slot + s];
            finding->errors[k] =
                sqrt(factor_inverse_diagonal(inquiry->scratch, &ranking->factor, s));
        }
    }
}

static void fit_submodel(void *context, size_t unit, size_t worker)
{
    (void)worker;
    const Inquiry *inquiry = context;
    Submodel *submodel = &inquiry->findings->submodels[unit];
    Model model = inquiry->base->model;
    size_t coefficients = 0;
    for (size_t i = 0; i < inquiry->count; i++) {
        if (submodel->included[i] && model_add_effect(&model, inquiry->candidates[i].effect, NULL))
            coefficients += inquiry->candidates[i].effect->size;
    }
    const Fit *fit = fit_model(inquiry->scratch, &model, inquiry->design,
                               (FitOptions){inquiry->team, inquiry->base->etas});
    submodel->ofv = fit->ofv;
    submodel->sbc = fit->ofv + wald_penalty(inquiry->design, coefficients);
}

void wald_find(const Inquiry *inquiry)
{
    Findings *findings = inquiry->findings;
    Ranking ranking = {inquiry, fit_model(inquiry->scratch, &inquiry->full, inquiry->design,
                                          (FitOptions){inquiry->team, inquiry->base->etas})};
    if (ranking.full->status == FIT_FAILED)
        return;
    prepare(&ranking);
    if (!isfinite(ranking.empty))
        return;
    Subset best[FITTED + BEAM];
    findings->submodel_count = rank(&ranking, best);
    findings->submodels = POOL_NEW(inquiry->pool, Submodel, findings->submodel_count);
    for (size_t m = 0; m < findings->submodel_count; m++) {
        bool *included = POOL_NEW(inquiry->pool, bool, inquiry->count);
        for (size_t i = 0, k = 0; i < inquiry->count; i++)
            included[i] = findings->of[i].tried && best[m].kept >> k++ & 1;
        findings->submodels[m] = (Submodel){included, best[m].score, INFINITY, INFINITY};
    }
    team_run(inquiry->team, &(Work){findings->submodel_count, fit_submodel, NULL, (void *)inquiry});
    const Submodel *winner = findings->submodels;
    for (size_t m = 1; m < findings->submodel_count; m++)
        winner = findings->submodels[m].sbc < winner->sbc ? &findings->submodels[m] : winner;
    for (size_t i = 0; i < inquiry->count; i++)
        findings->of[i].chosen = winner->included[i];
}
