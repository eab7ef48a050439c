/*
 * GAM screening (Mandema, Verotta and Sheiner 1992) regresses each parameter's estimated etas on
 * the covariates. As in Xpose, a covariate is absent, straight or a natural spline with two degrees
 * of freedom, and each step makes the one move between neighbours that lowers the AIC most.
 *
 * It takes the etas for measurements. Where they have shrunk, effects look weaker than they are,
 * and one parameter's can show in another's. It needs no fit beyond the base model's.
 */
#include "pk/covariate/inquiry.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/numeric/vector.h"

#include <math.h>
#include <stdlib.h>

typedef enum {
    SHAPE_ABSENT,
    SHAPE_STRAIGHT,
    SHAPE_BENT,
} Shape;

typedef struct {
    size_t candidate, size;
    const Centred *straight;
    Centred bend; /* without values if it cannot bend */
    Shape shape;
} Smooth;

typedef struct {
    const Inquiry *inquiry;
    Smooth *smooths;
    size_t count;
    Centred etas;
    Centred *columns; /* room for them all */
} Gam;

static double cubed_beyond(double x, double knot)
{
    return x > knot ? pow(x - knot, 3) : 0;
}

/* With the straight term it spans R's ns(x, df = 2), whose knots are the ends and the median. */
static Centred bend_of(Pool *pool, const double *values, size_t rows)
{
    double *bend = POOL_NEW(pool, double, rows);
    Moments range = stats_moments(values, rows);
    double median = stats_quantile(bend, stats_present(values, rows, bend), 0.5);
    if (!(range.min < median && median < range.max))
        return (Centred){0};
    for (size_t i = 0; i < rows; i++)
        bend[i] = isnan(values[i]) ? NAN
                                   : cubed_beyond(values[i], range.min) / (range.max - range.min) -
                                         cubed_beyond(values[i], median) / (range.max - median);
    return (Centred){bend, stats_moments(bend, rows).mean};
}

static size_t add_columns(const Smooth *smooth, Centred *columns, size_t count)
{
    for (size_t k = 0; smooth->shape > SHAPE_ABSENT && k < smooth->size; k++)
        columns[count++] = smooth->straight[k];
    if (smooth->shape == SHAPE_BENT)
        columns[count++] = smooth->bend;
    return count;
}

/* With one smooth in the given shape, and its columns last. */
static Regression fit_with(Pool *pool, const Gam *gam, const Smooth *changed, Shape shape)
{
    size_t count = 0;
    for (const Smooth *smooth = gam->smooths; smooth < gam->smooths + gam->count; smooth++)
        count = smooth == changed ? count : add_columns(smooth, gam->columns, count);
    Smooth last = *changed;
    last.shape = shape;
    count = add_columns(&last, gam->columns, count);
    gam->columns[count] = gam->etas;
    return regression_of(pool, gam->columns, count, gam->inquiry->design->count);
}

/* A fit that leaves under two degrees of freedom says nothing. */
static double aic_with(const Gam *gam, const Smooth *changed, Shape shape)
{
    Pool *pool = pool_new();
    Regression fit = fit_with(pool, gam, changed, shape);
    double rows = (double)gam->inquiry->design->count, rank = (double)factor_rank(&fit.factor);
    pool_free(pool);
    return rank + 3 > rows ? INFINITY : rows * log(fit.residual / rows) + 2 * rank;
}

static bool take_step(Gam *gam)
{
    const double rounding = 1e-7;
    double least = aic_with(gam, gam->smooths, gam->smooths->shape);
    Smooth *moved = NULL;
    Shape target = SHAPE_ABSENT;
    for (Smooth *smooth = gam->smooths; smooth < gam->smooths + gam->count; smooth++) {
        for (int shape = (int)smooth->shape - 1; shape <= (int)smooth->shape + 1; shape += 2) {
            if (shape < 0 || shape > (smooth->bend.values ? SHAPE_BENT : SHAPE_STRAIGHT))
                continue;
            double aic = aic_with(gam, smooth, (Shape)shape);
            if (aic < least - rounding) {
                least = aic;
                moved = smooth;
                target = (Shape)shape;
            }
        }
    }
    if (moved)
        moved->shape = target;
    return moved;
}

static void add_fitted(const Gam *gam, const Regression *fit, size_t first, size_t end,
                       double times, double *sum)
{
    for (size_t k = first; k < end; k++) {
        for (size_t i = 0; i < gam->inquiry->design->count; i++) {
            double value = gam->columns[k].values[i];
            sum[i] += isnan(value) ? 0 : times * fit->slopes[k] * (value - gam->columns[k].centre);
        }
    }
}

static PartialCurve partial_curve(Pool *scratch, const Gam *gam, const Smooth *smooth)
{
    const Inquiry *inquiry = gam->inquiry;
    size_t rows = inquiry->design->count;
    PartialCurve curve = {smooth->candidate,
                          smooth->shape == SHAPE_BENT,
                          aic_with(gam, smooth, SHAPE_ABSENT) -
                              aic_with(gam, smooth, SHAPE_STRAIGHT),
                          POOL_NEW(inquiry->pool, double, rows),
                          POOL_NEW(inquiry->pool, double, rows),
                          POOL_NEW(inquiry->pool, double, rows)};
    Regression fit = fit_with(scratch, gam, smooth, curve.bends ? SHAPE_BENT : SHAPE_STRAIGHT);
    size_t others = fit.factor.size - smooth->size - curve.bends;
    for (size_t i = 0; i < rows; i++)
        curve.values[i] = inquiry->candidates[smooth->candidate]
                              .effect->values[inquiry->design->subjects[i].first_row];
    vector_add(curve.residuals, gam->etas.values, rows, 1, gam->etas.centre);
    add_fitted(gam, &fit, 0, others, -1, curve.residuals);
    add_fitted(gam, &fit, others, fit.factor.size, 1, curve.curve);
    return curve;
}

/* The coefficient is that of the straight term, beside the other chosen ones. */
static void report(const Gam *gam, const Smooth *smooth)
{
    Findings *findings = gam->inquiry->findings;
    Finding *finding = &findings->of[smooth->candidate];
    Pool *pool = pool_new();
    Regression fit = fit_with(pool, gam, smooth, SHAPE_STRAIGHT);
    double freedom = (double)gam->inquiry->design->count - (double)factor_rank(&fit.factor) - 1;
    for (size_t k = 0, at = fit.factor.size - smooth->size; k < smooth->size; k++, at++) {
        finding->errors[k] =
            sqrt(fit.residual / freedom * factor_inverse_diagonal(pool, &fit.factor, at));
        finding->coefficients[k] = isfinite(finding->errors[k]) ? fit.slopes[at] : NAN;
    }
    finding->chosen = smooth->shape != SHAPE_ABSENT;
    PUSH(gam->inquiry->pool, findings->curves, findings->curve_count) =
        partial_curve(pool, gam, smooth);
    pool_free(pool);
}

static void screen(const Inquiry *inquiry, Parameter parameter, size_t eta)
{
    const double vanished = 1e-4; /* an SD */
    Pool *pool = inquiry->scratch;
    size_t rows = inquiry->design->count, width = 1;
    double *etas = POOL_NEW(pool, double, rows);
    for (size_t i = 0; i < rows; i++)
        etas[i] = inquiry->base->etas[i * inquiry->base->model.eta_count + eta];
    Moments moments = stats_moments(etas, rows);
    Gam gam = {inquiry, .etas = {etas, moments.mean}};
    for (size_t i = 0; i < inquiry->count; i++) {
        const Effect *effect = inquiry->candidates[i].effect;
        if (effect->parameter != parameter || !inquiry->findings->of[i].tried)
            continue;
        Smooth smooth = {i, effect->size, inquiry->regressors[i]};
        if (effect->form != FORM_CATEGORICAL && effect->size == 1)
            smooth.bend = bend_of(pool, smooth.straight->values, rows);
        PUSH(pool, gam.smooths, gam.count) = smooth;
        width += effect->size + 1;
    }
    if (gam.count == 0 || !(moments.sd > vanished))
        return;
    gam.columns = POOL_NEW(pool, Centred, width);
    while (!team_cancelled(inquiry->team) && take_step(&gam)) {
    }
    for (size_t k = 0; k < gam.count; k++)
        report(&gam, &gam.smooths[k]);
}

static int by_gain(const void *left, const void *right)
{
    double a = fmax(((const PartialCurve *)left)->gain, -INFINITY),
           b = fmax(((const PartialCurve *)right)->gain, -INFINITY);
    return (a < b) - (a > b);
}

void gam_find(const Inquiry *inquiry)
{
    const Model *model = &inquiry->base->model;
    Findings *findings = inquiry->findings;
    findings->on_logs = true;
    for (size_t parameter = 0; parameter < MAX_PARAMETERS; parameter++) {
        if (model_can_relate(model, parameter))
            screen(inquiry, parameter, (size_t)model_eta(model, parameter));
    }
    if (findings->curves)
        qsort(findings->curves, findings->curve_count, sizeof *findings->curves, by_gain);
}
