#include "pkcov/score/folds.h"

#include "pkcov/numeric/order.h"
#include "pkcov/score/joint.h"

enum {
    MOST_HIDDEN = 1000, /* as the energy distance is quadratic in them */
    MOST_LEARNT = 5000, /* whose own chance errors are then small beside those of the hidden ones */
    FEWEST_VIRTUAL = 500,
};

static const Table *given_columns(Pool *pool, const FoldPlan *plan, const Table *hidden)
{
    Table *given = POOL_NEW(pool, Table, 1);
    given->rows = hidden->rows;
    PUSH(pool, given->columns, given->width) = hidden->columns[plan->extrapolated];
    if (plan->tuning.strata)
        PUSH(pool, given->columns, given->width) = *table_find(hidden, plan->tuning.strata, NULL);
    return given;
}

/* The first of the rows; or if they have weights, some of all by those. */
static const Table *hide(Pool *pool, const Table *real, const size_t *rows, size_t count)
{
    size_t wanted = count < MOST_HIDDEN ? count : MOST_HIDDEN;
    Table *part = table_take(pool, real, rows, real->weights ? count : wanted);
    if (part->weights)
        part = table_take(pool, part, table_weighted_rows(pool, part, wanted), wanted);
    part->weights = NULL;
    return part;
}

static bool score(Pool *pool, const FoldPlan *plan, size_t fold, Team *team, FoldScores *scores,
                  Error *error)
{
    Random random;
    random_start(&random, plan->seed, "folds", fold);
    const size_t *order = order_shuffled(pool, plan->real->rows, &random);
    size_t available = plan->train ? plan->real->rows : plan->real->rows / 2;
    const Table *hidden = hide(pool, plan->real, order, available);
    const Source *source = plan->train;
    if (!source) {
        size_t rest = plan->real->rows - available;
        const Table *half = table_take(pool, plan->real, order + available,
                                       rest < MOST_LEARNT ? rest : MOST_LEARNT);
        if (!(source = source_new(pool, half, plan->options, team, error)))
            return false;
    }
    /* A whole number of turns through the hidden subjects, as their values may be given. */
    size_t subjects = hidden->rows * ((FEWEST_VIRTUAL + hidden->rows - 1) / hidden->rows);
    Recipe recipe = {.subjects = subjects, .tuning = plan->tuning, .raw = true};
    recipe.target.given = plan->extrapolated >= 0 ? given_columns(pool, plan, hidden) : NULL;
    const Yardstick *yardstick = yardstick_new(pool, hidden);
    scores->floor = energy_floor(yardstick, subjects);
    for (recipe.method = 0; recipe.method < METHOD_COUNT; recipe.method++) {
        if (!(plan->methods >> recipe.method & 1))
            continue;
        const Population *population = population_new(pool, source, &recipe, team, error);
        Ticket ticket = {plan->seed, fold, subjects};
        const Table *virtual = population ? population_draw_first(pool, population, ticket,
                                                                  subjects, team, error)
                                          : NULL;
        if (!virtual)
            return false;
        size_t odd = source_mark_odd(plan->whole, virtual, plan->steered,
                                     POOL_NEW(pool, unsigned char, subjects));
        scores->energy[recipe.method] = energy_distance(yardstick, virtual);
        scores->copied[recipe.method] = 100 * copied_share(source->real, virtual);
        scores->implausible[recipe.method] = 100 * (double)odd / (double)subjects;
    }
    return true;
}

bool fold_score(const FoldPlan *plan, size_t fold, Team *team, FoldScores *scores, Error *error)
{
    Pool *pool = pool_new();
    bool scored = score(pool, plan, fold, team, scores, error);
    pool_free(pool);
    return scored;
}
