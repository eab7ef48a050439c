/* Draws the replicates of every method in turn, so that a picture's columns fill together. */
#include "pkcov/numeric/loess.h"
#include "study/generation/story.h"

#include <math.h>
#include <string.h>

typedef struct {
    double *values, *curves;
    Moments *moments;
    size_t odd;
    const Table *first;
    bool drawn;
    Error error;
} Replicate;

typedef struct {
    Job *job;
    Comparison *comparison;
    Replicate *replicates; /* one for each worker */
    Error *error;
    bool failed;
} Contest;

static const Table *keep_first(Pool *pool, const Table *subjects)
{
    Table *first = table_like(pool, subjects,
                              subjects->rows < FIRST_SUBJECTS ? subjects->rows : FIRST_SUBJECTS);
    for (size_t c = 0; c < first->width; c++)
        memcpy(first->columns[c].values, subjects->columns[c].values, first->rows * sizeof(double));
    return first;
}

static void run_replicate(void *context, size_t unit, size_t worker)
{
    const Contest *contest = context;
    const Comparison *comparison = contest->comparison;
    const Entrant *entrant = &comparison->entrants[unit % comparison->entrant_count];
    Replicate *own = &contest->replicates[worker];
    Ticket ticket = {comparison->seed, unit / comparison->entrant_count,
                     comparison->recipe.subjects};
    Pool *pool = pool_new();
    const Table *subjects = population_draw_first(
        pool, entrant->population, ticket, ticket.subjects, job_team(contest->job), &own->error);
    own->drawn = subjects != NULL;
    if (subjects) {
        statistics_measure(comparison->statistics, subjects, own->values, own->moments);
        own->odd = source_mark_odd(comparison->split.judge, subjects, comparison->steered,
                                   POOL_NEW(pool, unsigned char, subjects->rows));
        own->first = ticket.replicate == 0 ? keep_first(job_pool(contest->job), subjects) : NULL;
    }
    for (size_t r = 0; subjects && ticket.replicate < MOST_CURVES && r < comparison->relation_count;
         r++) {
        const LoessPair *relation = &comparison->relations[r];
        loess(subjects->columns[relation->x].values, subjects->columns[relation->y].values,
              subjects->rows, relation->at, own->curves + r * CURVE_POINTS, CURVE_POINTS);
    }
    pool_free(pool);
}

static bool merge_replicate(void *context, size_t unit, size_t worker)
{
    Contest *contest = context;
    Comparison *comparison = contest->comparison;
    Entrant *entrant = &comparison->entrants[unit % comparison->entrant_count];
    const Replicate *own = &contest->replicates[worker];
    if (!own->drawn) {
        *contest->error = own->error;
        contest->failed = true;
        return false;
    }
    for (size_t s = 0; s < comparison->statistics.count; s++)
        errors_add(&entrant->errors[s], own->values[s], comparison->originals[s]);
    for (size_t k = 0; k < comparison->numbers.count; k++) {
        size_t c = comparison->numbers.columns[k];
        entrant->min[c] = fmin(entrant->done ? entrant->min[c] : NAN, own->moments[c].min);
        entrant->max[c] = fmax(entrant->done ? entrant->max[c] : NAN, own->moments[c].max);
    }
    size_t points = comparison->relation_count * CURVE_POINTS;
    if (entrant->done < MOST_CURVES)
        memcpy(entrant->curves + entrant->done * points, own->curves, points * sizeof(double));
    if (comparison->story && entrant->done < MOST_CURVES)
        comparison->story->values[entrant->done] = own->values[comparison->story->statistic];
    entrant->first = own->first ? own->first : entrant->first;
    entrant->odd += own->odd;
    entrant->done++;
    /* The first round of many numbers of donors is shown as it comes. */
    if (comparison->scored &&
        ((unit + 1) % comparison->entrant_count == 0 ||
         (unit >= comparison->method_count && unit < comparison->entrant_count)))
        job_progress(contest->job, comparison, entrant->done, comparison->replicates, "replicates");
    return true;
}

bool compare_run_replicates(Job *job, Comparison *comparison, Error *error)
{
    Pool *pool = job_pool(job);
    size_t workers = team_size(job_team(job)), width = comparison->split.real->width;
    size_t points = comparison->relation_count * CURVE_POINTS;
    for (size_t e = 0; e < comparison->entrant_count; e++) {
        Entrant *entrant = &comparison->entrants[e];
        entrant->errors = POOL_NEW(pool, Errors, comparison->statistics.count);
        entrant->min = POOL_NEW(pool, double, width);
        entrant->max = POOL_NEW(pool, double, width);
        entrant->curves = POOL_NEW(pool, double, (MOST_CURVES * points));
    }
    Contest contest = {job, comparison, POOL_NEW(pool, Replicate, workers), error};
    for (size_t worker = 0; worker < workers; worker++) {
        contest.replicates[worker] =
            (Replicate){POOL_NEW(pool, double, comparison->statistics.count),
                        POOL_NEW(pool, double, points), POOL_NEW(pool, Moments, width)};
    }
    Work work = {comparison->replicates * comparison->entrant_count, run_replicate, merge_replicate,
                 &contest};
    return team_run(job_team(job), &work) && !contest.failed;
}
