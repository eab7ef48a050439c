/* Runs the folds of the joint scores, and says which method they favour. */
#include "pkcov/score/folds.h"
#include "study/generation/compare.h"

#include <math.h>

enum {
    FEWEST_TO_HALVE = 8,
};

typedef struct {
    bool scored;
    FoldScores scores;
    Error error;
} Fold;

typedef struct {
    Job *job;
    Comparison *comparison;
    FoldPlan plan;
    Fold folds[MOST_FOLDS];
    size_t count;
} Trial;

static void run_fold(void *context, size_t unit, size_t worker)
{
    (void)worker;
    Trial *trial = context;
    Fold *fold = &trial->folds[unit];
    fold->scored =
        fold_score(&trial->plan, unit, job_team(trial->job), &fold->scores, &fold->error);
}

static bool merge_fold(void *context, size_t unit, size_t worker)
{
    (void)worker;
    Trial *trial = context;
    if (!trial->folds[unit].scored)
        return false;
    Comparison *comparison = trial->comparison;
    const FoldScores *scores = &trial->folds[unit].scores;
    comparison->floors[unit] = scores->floor;
    for (Entrant *entrant = comparison->entrants;
         entrant < comparison->entrants + comparison->method_count; entrant++) {
        entrant->energies[unit] = scores->energy[entrant->method];
        entrant->copied[unit] = scores->copied[entrant->method];
        entrant->implausible[unit] = scores->implausible[entrant->method];
    }
    comparison->folds++;
    job_progress(trial->job, trial->comparison, unit + 1, trial->count, "folds");
    return true;
}

bool compare_run_folds(Job *job, Comparison *comparison, Error *error)
{
    if (!comparison->split.divided && comparison->split.real->rows < FEWEST_TO_HALVE)
        return true;
    Trial *trial = POOL_NEW(job_pool(job), Trial, 1);
    trial->job = job;
    trial->comparison = comparison;
    const Split *split = &comparison->split;
    trial->plan = (FoldPlan){split->judge,
                             split->divided ? split->train : NULL,
                             split->real,
                             &split->options,
                             comparison->recipe.tuning,
                             split->extrapolated,
                             comparison->steered,
                             .seed = comparison->seed};
    for (size_t m = 0; m < comparison->method_count; m++)
        trial->plan.methods |= 1U << comparison->entrants[m].method;
    trial->count = comparison->replicates < MOST_FOLDS ? comparison->replicates : MOST_FOLDS;
    team_run(job_team(job), &(Work){trial->count, run_fold, merge_fold, trial});
    if (comparison->folds == trial->count)
        return true;
    *error = trial->folds[comparison->folds].error;
    return FAIL_WITHIN(error, "the joint score: ");
}

static double fold_mean(const Comparison *comparison, const double *values)
{
    return stats_moments(values, comparison->folds).mean;
}

static double standard_error(const Comparison *comparison, const double *values)
{
    return stats_moments(values, comparison->folds).sd / sqrt((double)comparison->folds);
}

static bool has_folds(const Comparison *comparison, Figure *figure)
{
    if (comparison->folds == 0) {
        figure_prose(figure, "The joint score");
        figure_add_paragraph(
            figure, "It hides half of the subjects from the methods, so it needs at least %d.",
            FEWEST_TO_HALVE);
    }
    return comparison->folds > 0;
}

static Cell percent_cell(double percent)
{
    Cell cell = cell_rounded(percent, 1);
    cell.mark = '%';
    return cell;
}

void compare_joint(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    Grid *grid = figure_table(figure, "Whole subjects against unseen real ones",
                              "method,energy=distance,se=±,floor,copied,implausible");
    for (size_t m = 0; m < comparison->method_count && comparison->folds > 0; m++) {
        const Entrant *entrant = &comparison->entrants[m];
        grid_add(grid,
                 cell_inked(cell_code(method_names[entrant->method], method_label(entrant->method)),
                            ink_series(entrant->method)));
        grid_add(grid, cell_rounded(fold_mean(comparison, entrant->energies), 4));
        grid_add(grid, cell_inked(cell_rounded(standard_error(comparison, entrant->energies), 4),
                                  INK_MUTED));
        grid_add(grid,
                 cell_inked(cell_rounded(fold_mean(comparison, comparison->floors), 4), INK_MUTED));
        grid_add(grid, percent_cell(fold_mean(comparison, entrant->copied)));
        grid_add(grid, percent_cell(fold_mean(comparison, entrant->implausible)));
        grid_tag(grid, method_names[entrant->method],
                 "Lower energy is better; fresh real subjects would score the floor.");
    }
}

void compare_energy(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    if (!has_folds(comparison, figure))
        return;
    double floor = fold_mean(comparison, comparison->floors);
    figure_bars(figure, "Energy distance: lower is better", (Axis){0})->reference = floor;
    for (size_t m = 0; m < comparison->method_count; m++) {
        const Entrant *entrant = &comparison->entrants[m];
        double energy = fold_mean(comparison, entrant->energies);
        const char *text =
            floor > 0 ? pool_printf(figure->pool, "%.1f × floor", energy / floor) : "0";
        figure_add_bar(figure, (Bar){method_label(entrant->method), energy,
                                     .ink = ink_series(entrant->method), .text = text});
    }
}

/* Within two standard errors fold by fold, or a tenth, which nobody would notice. */
static bool is_as_near(const Comparison *comparison, const Entrant *entrant, const Entrant *nearest)
{
    double gaps[MOST_FOLDS] = {0};
    for (size_t fold = 0; fold < comparison->folds; fold++)
        gaps[fold] = entrant->energies[fold] - nearest->energies[fold];
    return fold_mean(comparison, gaps) <= fmax(2 * standard_error(comparison, gaps),
                                               0.1 * fold_mean(comparison, nearest->energies));
}

static const Entrant *find_nearest(const Comparison *comparison)
{
    const Entrant *nearest = comparison->entrants;
    for (size_t m = 1; m < comparison->method_count; m++) {
        if (fold_mean(comparison, comparison->entrants[m].energies) <
            fold_mean(comparison, nearest->energies))
            nearest = &comparison->entrants[m];
    }
    return nearest;
}

static double faults(const Comparison *comparison, const Entrant *entrant)
{
    return fold_mean(comparison, entrant->copied) + fold_mean(comparison, entrant->implausible);
}

/* Of those as near as the nearest, the one with clearly fewest copied and odd subjects. */
static const Entrant *find_best(const Comparison *comparison)
{
    const Entrant *nearest = find_nearest(comparison), *best = nearest;
    for (size_t m = 0; m < comparison->method_count; m++) {
        const Entrant *entrant = &comparison->entrants[m];
        if (!is_as_near(comparison, entrant, nearest))
            continue;
        double fewer = faults(comparison, best) - faults(comparison, entrant);
        bool nearer =
            fold_mean(comparison, entrant->energies) < fold_mean(comparison, best->energies);
        if (fewer > 1 || (fewer > -1 && nearer))
            best = entrant;
    }
    return best;
}

const char *compare_joint_headline(Pool *pool, const Comparison *comparison)
{
    const Entrant *best = find_best(comparison);
    const char *label = method_label(best->method);
    if (comparison->method_count == 1)
        return pool_printf(pool, "%s lies %.4f from unseen real subjects; the floor is %.4f.",
                           label, fold_mean(comparison, best->energies),
                           fold_mean(comparison, comparison->floors));
    if (best == find_nearest(comparison))
        return pool_printf(pool, "%s suits these data: it comes nearest to unseen real subjects.",
                           label);
    return pool_printf(
        pool, "%s suits these data: as near as any, with fewer copied or odd subjects.", label);
}

void compare_verdict(const void *state, Figure *figure)
{
    const Comparison *comparison = state;
    if (!has_folds(comparison, figure))
        return;
    const Entrant *best = find_best(comparison), *nearest = find_nearest(comparison);
    figure_prose(figure, pool_printf(figure->pool, "Why %s", method_label(best->method)));
    Texts lines = {0};
    for (size_t m = 0; m < comparison->method_count; m++) {
        const Entrant *entrant = &comparison->entrants[m];
        double copied = fold_mean(comparison, entrant->copied),
               odd = fold_mean(comparison, entrant->implausible);
        Texts points = {0};
        if (is_as_near(comparison, entrant, nearest))
            texts_add(figure->pool, &points, entrant == nearest ? "the nearest" : "as near as any");
        else
            texts_printf(figure->pool, &points, "%.1f times as far",
                         fold_mean(comparison, entrant->energies) /
                             fmax(1e-9, fold_mean(comparison, nearest->energies)));
        if (copied >= 1)
            texts_printf(figure->pool, &points, "%.0f%% copies", copied);
        if (odd >= 1)
            texts_printf(figure->pool, &points, "%.0f%% implausible", odd);
        if (points.count == 1)
            texts_add(figure->pool, &points, "new, plausible subjects");
        texts_printf(figure->pool, &lines, "%s: %s.", method_label(entrant->method),
                     texts_join(figure->pool, points, "; "));
    }
    figure_add_paragraph(figure, "%s", texts_join(figure->pool, lines, "\n"));
}
