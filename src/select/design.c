/*
 * A study's data are drawn as their moments, by Bartlett's (1933) decomposition of a Wishart
 * matrix: a few normal and chi-square values, so a study of any size costs the same. That assumes
 * normal covariates; real ones are sampled and summed.
 */
#include "pkcov/select/design.h"

#include "pkcov/numeric/order.h"
#include "pkcov/numeric/stats.h"
#include "pkcov/numeric/vector.h"

#include <math.h>
#include <string.h>

static double noise_variance(const SelectionDesign *design)
{
    return design->omega + design->sigma / (double)design->observations;
}

static void set_root(SelectionSample *sample, double xx, double xy, double yy)
{
    sample->root[0][0] = sqrt(fmax(xx, 0));
    sample->root[1][0] = xx > 0 ? xy / sample->root[0][0] : 0;
    sample->root[1][1] = sqrt(fmax(yy - sample->root[1][0] * sample->root[1][0], 0));
}

void sampler_start(Sampler *sampler, const SelectionDesign *design, const char *purpose,
                   size_t replicate)
{
    sampler->design = design;
    sampler->purpose = purpose;
    sampler->replicate = replicate;
    sampler->picked = 0;
    sampler->kept = NULL;
}

/* Sums are taken about the first subject, so that a constant sample has no spread at all. */
static void pick_subjects(Sampler *sampler, SelectionSample *sample)
{
    const Pairs *pairs = sampler->design->pairs;
    double *sums = sampler->sums;
    if (sampler->picked == 0 || sampler->picked > sample->subjects) {
        random_start(&sampler->picks, sampler->design->seed, sampler->purpose,
                     ~(uint64_t)sampler->replicate);
        memcpy(sampler->origin, pairs->values[random_below(&sampler->picks, pairs->count)],
               sizeof sampler->origin);
        memset(sums, 0, sizeof sampler->sums);
        sampler->picked = 1;
    }
    for (; sampler->picked < sample->subjects; sampler->picked++) {
        const double *pair = pairs->values[random_below(&sampler->picks, pairs->count)];
        for (int k = 0; k < 2 && sampler->kept; k++)
            sampler->kept[k][sampler->picked] = pair[k];
        double x = pair[0] - sampler->origin[0];
        double y = pair[1] - sampler->origin[1];
        sums[0] += x;
        sums[1] += y;
        sums[2] += x * x;
        sums[3] += x * y;
        sums[4] += y * y;
    }
    double n = (double)sample->subjects;
    double x = sums[0] / n;
    double y = sums[1] / n;
    sample->covariate_mean[0] = sampler->origin[0] + x;
    sample->covariate_mean[1] = sampler->origin[1] + y;
    set_root(sample, sums[2] / n - x * x, sums[3] / n - x * y, sums[4] / n - y * y);
}

/*
 * Bartlett's decomposition gives the moments of n normal subjects exactly, from ten draws whatever
 * n is. The normals come first, so that they stay the same when n changes.
 */
SelectionSample sampler_draw(Sampler *sampler, size_t subjects)
{
    const SelectionDesign *design = sampler->design;
    Random random;
    random_start(&random, design->seed, sampler->purpose, sampler->replicate);
    double normals[6];
    for (size_t i = 0; i < COUNT_OF(normals); i++)
        normals[i] = random_normal(&random);

    double n = (double)subjects;
    double noise = sqrt(noise_variance(design) / n);
    SelectionSample sample = {
        .subjects = subjects,
        .noise_mean = noise * normals[0],
        .noise = {noise * normals[1], noise * normals[2]},
    };
    sample.noise[2] = noise * sqrt(random_chi_square(&random, n - 3));
    if (design->pairs) {
        pick_subjects(sampler, &sample);
    } else {
        double scale = sqrt(design->covariate_variance / n);
        sample.covariate_mean[0] = scale * normals[3];
        sample.covariate_mean[1] = scale * normals[4];
        sample.root[1][0] = scale * normals[5];
        sample.root[0][0] = scale * sqrt(random_chi_square(&random, n - 1));
        sample.root[1][1] = scale * sqrt(random_chi_square(&random, n - 2));
    }
    sample.within =
        design->sigma * random_chi_square(&random, n * (double)(design->observations - 1)) / n;
    return sample;
}

SelectionSample sample_expected(const SelectionDesign *design)
{
    SelectionSample sample = {
        .noise[2] = sqrt(noise_variance(design)),
        .within = design->sigma * (double)(design->observations - 1),
    };
    if (design->pairs) {
        const Observed *moments = &design->pairs->moments;
        memcpy(sample.covariate_mean, moments->mean, sizeof sample.covariate_mean);
        set_root(&sample, moments->covariance[0][0], moments->covariance[0][1],
                 moments->covariance[1][1]);
    } else {
        set_root(&sample, design->covariate_variance, 0, design->covariate_variance);
    }
    return sample;
}

/* Each variable as a vector in the space of the independent parts, with its mean last. */
static inline void sample_vectors(const SelectionDesign *design, const SelectionSample *sample,
                                  double correlation, Candidate truth, double vectors[3][4])
{
    const double parts[3][4] = {
        {sample->root[0][0], 0, 0, sample->covariate_mean[0]},
        {sample->root[1][0], sample->root[1][1], 0, sample->covariate_mean[1]},
        {sample->noise[0], sample->noise[1], sample->noise[2], sample->noise_mean},
    };
    memcpy(vectors, parts, sizeof parts);
    double own = sqrt(1 - correlation * correlation);
    for (int k = 0; k < 4; k++) {
        if (!design->pairs)
            vectors[1][k] = correlation * vectors[0][k] + own * vectors[1][k];
        if (truth != MODEL_NONE)
            vectors[RESPONSE][k] += design->effect * vectors[truth][k];
    }
}

/* Gives it mean 0, variance 1 and no correlation with the earlier ones; or zeros, if that leaves
 * nothing. */
static void standardise(double *const axes[3], int which, size_t count)
{
    double *own = axes[which];
    Moments before = stats_moments(own, count);

    for (size_t i = 0; i < count; i++)
        own[i] -= before.mean;
    for (int k = 0; k < which; k++)
        vector_add(own, axes[k], count, -vector_dot(own, axes[k], count, 0) / (double)count, 0);
    double size = sqrt(vector_dot(own, own, count, 0) / (double)count);
    for (size_t i = 0; i < count; i++)
        own[i] = size > 1e-9 * before.sd ? own[i] / size : 0;
}

/* Given their moments, normal subjects lie along random axes. Real covariates bring two of those.
 */
void sample_subjects(Pool *pool, const SelectionDesign *design, size_t replicate, size_t subjects,
                     double correlation, Candidate truth, double *columns[3])
{
    double *axes[3];
    Random random;
    random_start(&random, design->seed, "axes", replicate);
    for (int k = 0; k < 3; k++) {
        axes[k] = POOL_NEW(pool, double, subjects);
        columns[k] = POOL_NEW(pool, double, subjects);
        vector_normals(axes[k], subjects, &random);
    }
    Sampler sampler;
    sampler_start(&sampler, design, "study", replicate);
    sampler.kept = axes;
    SelectionSample sample = sampler_draw(&sampler, subjects);
    for (int k = 0; k < 2 && design->pairs; k++)
        axes[k][0] = sampler.origin[k];
    double vectors[3][4];
    sample_vectors(design, &sample, correlation, truth, vectors);
    for (int k = 0; k < 3; k++) {
        standardise(axes, k, subjects);
        vector_fill(columns[k], subjects, vectors[k][3]);
        for (int j = 0; j <= k; j++)
            vector_add(columns[k], axes[j], subjects, vectors[k][j], 0);
    }
}

Observed sample_observe(const SelectionDesign *design, const SelectionSample *sample,
                        double correlation, Candidate truth)
{
    double vectors[3][4];
    sample_vectors(design, sample, correlation, truth, vectors);
    Observed data = {.within = sample->within};
    for (int i = 0; i < 3; i++) {
        data.mean[i] = vectors[i][3];
        for (int j = 0; j < 3; j++)
            data.covariance[i][j] = vectors[i][0] * vectors[j][0] + vectors[i][1] * vectors[j][1] +
                                    vectors[i][2] * vectors[j][2];
    }
    return data;
}

static double *on_model_scale(Pool *pool, const double *values, size_t count, bool logged)
{
    double *scaled = POOL_NEW(pool, double, count);
    for (size_t i = 0; i < count; i++)
        scaled[i] = logged ? log(values[i]) : values[i];
    return scaled;
}

static bool is_logged(const double *source, size_t source_count, const double *drawn,
                      size_t drawn_count)
{
    return stats_moments(source, source_count).min > 0 && stats_moments(drawn, drawn_count).min > 0;
}

double pairs_own_variance(const double *source, size_t source_count, const double *drawn,
                          size_t drawn_count)
{
    Pool *pool = pool_new();
    bool logged = is_logged(source, source_count, drawn, drawn_count);
    double sd = stats_moments(on_model_scale(pool, source, source_count, logged), source_count).sd;
    pool_free(pool);
    return sd * sd;
}

Pairs pairs_new(Pool *pool, const double *const source[2], size_t source_count,
                const double *const drawn[2], size_t drawn_count, double variance)
{
    /* Only those take part for whom both exist. */
    size_t *both = POOL_NEW(pool, size_t, drawn_count), count = 0;
    for (size_t i = 0; i < drawn_count; i++) {
        both[count] = i;
        count += !isnan(drawn[0][i] + drawn[1][i]);
    }
    Pairs pairs = {pool_alloc(pool, count, sizeof *pairs.values), count};
    double *columns[2];
    double n = (double)count;
    for (int k = 0; k < 2; k++) {
        bool logged = is_logged(source[k], source_count, drawn[k], drawn_count);
        Moments real =
            stats_moments(on_model_scale(pool, source[k], source_count, logged), source_count);
        columns[k] = on_model_scale(pool, order_take(pool, drawn[k], both, count), count, logged);
        for (size_t i = 0; i < count; i++)
            pairs.values[i][k] = columns[k][i] =
                (columns[k][i] - real.mean) * sqrt(variance) / real.sd;
        Moments own = stats_moments(columns[k], count);
        pairs.moments.mean[k] = own.mean;
        pairs.moments.covariance[k][k] = own.sd * own.sd * (n - 1) / n;
    }
    double(*covariance)[3] = pairs.moments.covariance;
    covariance[0][1] = covariance[1][0] = stats_correlation(columns[0], columns[1], count) *
                                          sqrt(covariance[0][0] * covariance[1][1]);
    return pairs;
}

double pairs_correlation(const Pairs *pairs)
{
    const double(*covariance)[3] = pairs->moments.covariance;
    return fmax(-1, fmin(1, covariance[0][1] / sqrt(covariance[0][0] * covariance[1][1])));
}
