/* Drawing: candidates from the method, sifted until a block is full. */
#include "generate/draw.h"
#include "generate/columns.h"
#include "generate/source/absence.h"
#include "generate/source/dependent_columns.h"
#include "pkcov/expr/expression.h"
#include "pkcov/numeric/vector.h"

#include <math.h>
#include <string.h>

enum {
    PILOT_DRAWS = 100000,
    PILOT_ENOUGH = 200,
    PILOT_ENOUGH_PER_CLASS = 50,
    RAREST = 2000,     /* one in this many draws must be kept */
    PATIENCE = 400000, /* draws in a row that fill no further place */
    MOST_CANDIDATES = 2048,
};

typedef struct {
    Table *rows;
    bool *passes;
    size_t *classes;
} Candidates;

static void round_numbers(const Population *population, Table *rows)
{
    const Source *source = population->source;
    for (size_t k = 0; k < source->modelled_count; k++) {
        size_t c = source->modelled[k];
        if (!is_category(&rows->columns[c]))
            column_round(&rows->columns[c], rows->rows, source->moments[c].min > 0);
    }
}

/* Row i is meant for subject `subjects[i % count]`, which matters if columns are given. */
static Candidates propose(const Population *population, const Draw *draw, Table *rows,
                          const size_t *subjects, size_t count, SieveTally *tally)
{
    const Table *given = population->checked.given;
    Table *wanted =
        given && !population->method->steers ? table_like(draw->scratch, rows, rows->rows) : rows;
    for (size_t c = 0; given && c < given->width; c++) {
        for (size_t i = 0; given->columns[c].values && i < rows->rows; i++)
            wanted->columns[c].values[i] =
                given->columns[c].values[subjects[i % count] % given->rows];
    }
    population->draw(
        population->model, draw,
        columns_view(draw->scratch, rows, population->framed, population->framed_count));
    if (!population->method->whole_rows) {
        if (!population->recipe.raw)
            round_numbers(population, rows);
        dependent_columns_fill(population->source, rows, !population->recipe.raw);
    }
    absences_apply(population->source->absences, rows);
    for (size_t c = 0; population->checked.far && c < rows->width; c++) {
        if (population->checked.left_out[c])
            vector_fill(rows->columns[c].values, rows->rows, NAN);
    }
    if (!population->method->whole_rows || population->source->absences.count)
        table_derive(rows);
    if (population->sieve.count + population->quotas.count == 0)
        return (Candidates){.rows = rows};
    return (Candidates){rows, sieve_sift(draw->scratch, &population->sieve, rows, wanted, tally),
                        quotas_classify(draw->scratch, &population->quotas, rows)};
}

/* The kept subjects of a pilot run. */
typedef struct {
    SieveTally tally;
    size_t *classes;
    double **class_counts;
    double oldest;
} Pilot;

static bool has_seen_enough(const Population *population, const Pilot *pilot)
{
    for (size_t q = 0; q < population->quotas.count; q++) {
        const Quota *quota = &population->quotas.items[q];
        for (size_t k = 0; k < quota->count; k++) {
            if (quota->classes[k].share > 0 && pilot->class_counts[q][k] < PILOT_ENOUGH_PER_CLASS)
                return false;
        }
    }
    return pilot->tally.passed >= PILOT_ENOUGH * (1 + 4 * population->quotas.count);
}

static void run_pilot_round(const Population *population, size_t round, Pilot *pilot)
{
    Random random;
    random_start(&random, 0, "pilot", round);
    Draw draw = {pool_new(), {.replicate = round}, &random};
    size_t *subjects = POOL_NEW(draw.scratch, size_t, POPULATION_BLOCK);
    for (size_t i = 0; i < POPULATION_BLOCK; i++)
        subjects[i] = random_bits(&random);
    size_t kept = pilot->tally.passed, quotas = population->quotas.count;
    Table *rows = table_like(draw.scratch, population->checked.columns, POPULATION_BLOCK);
    Candidates candidates =
        propose(population, &draw, rows, subjects, POPULATION_BLOCK, &pilot->tally);
    int age = columns_find_age(rows);
    for (size_t i = 0; candidates.passes && i < rows->rows; i++) {
        if (!candidates.passes[i])
            continue;
        for (size_t q = 0; q < quotas; q++) {
            size_t class = pilot->classes[kept * quotas + q] = candidates.classes[i * quotas + q];
            pilot->class_counts[q][class]++;
        }
        pilot->oldest = age >= 0 ? fmax(pilot->oldest, rows->columns[age].values[i]) : 0;
        kept++;
    }
    pool_free(draw.scratch);
}

static bool judge_pilot(Pool *pool, Population *population, const Pilot *pilot, Error *error)
{
    const SieveTally *tally = &pilot->tally;
    /* Criteria can pick children out of the far tail of a model of adults. */
    int age = columns_find_age(population->source->table);
    CheckedTarget unnoted = {.borrowing = population->checked.borrowing};
    if (age >= 0 && tally->passed > 0 && pilot->oldest < population->source->moments[age].min &&
        !target_check_reach(pool, population->source, &population->recipe,
                            (Range){NULL, (size_t)age, pilot->oldest, pilot->oldest}, &unnoted,
                            error))
        return false;
    if (tally->passed * RAREST < tally->drawn)
        return sieve_blame(&population->sieve, population->source, tally, error);
    double passing = (double)tally->passed / (double)tally->drawn, kept = 1;
    if (population->quotas.count > 0 &&
        !quotas_calibrate(&population->quotas, pilot->classes, tally->passed,
                          1 / (RAREST * passing), &kept, error))
        return false;
    population->acceptance = passing * kept;
    if (passing < 1)
        texts_printf(
            pool, &population->checked.notes,
            "About %.2g%% of the subjects drawn meet the criteria; the others are redrawn.",
            fmin(99, 100 * passing));
    return true;
}

bool population_try(Pool *pool, Population *population, Error *error)
{
    const Team *team = population->team;
    Pool *scratch = pool_new();
    Pilot pilot = {.tally.meeting = POOL_NEW(scratch, size_t, population->sieve.count),
                   .classes = POOL_NEW(scratch, size_t,
                                       population->quotas.count * (PILOT_DRAWS + POPULATION_BLOCK)),
                   .class_counts = quotas_places(scratch, &population->quotas, 0, 0)};
    size_t round = 0;
    do
        run_pilot_round(population, round++, &pilot);
    while (pilot.tally.drawn < PILOT_DRAWS && !has_seen_enough(population, &pilot) &&
           !team_cancelled(team));
    bool usable = !team_cancelled(team) && judge_pilot(pool, population, &pilot, error);
    pool_free(scratch);
    return usable;
}

/* A block being filled. */
typedef struct {
    const Population *population;
    Table *rows;
    size_t first; /* subject */
    size_t *open; /* the subjects still wanted */
    size_t open_count;
    bool *filled;
    size_t *classes;
    double **places;
    SieveTally tally;
} Block;

static void admit(Block *block, Candidates candidates, Random *random)
{
    const Quotas *quotas = &block->population->quotas;
    /* Without given columns any candidate can take any place, but in the first round it has one. */
    bool in_place = candidates.rows == block->rows;
    bool tied = in_place || block->population->checked.given;
    size_t taken = 0;
    for (size_t i = 0; i < candidates.rows->rows && taken < block->open_count; i++) {
        size_t row = block->open[tied ? i % block->open_count : taken] - block->first;
        const size_t *classes = candidates.classes + i * quotas->count;
        if (!candidates.passes[i] || block->filled[row] ||
            (quotas->count && !quotas_admit(quotas, block->places, classes, random)))
            continue;
        if (!in_place)
            columns_copy_row(block->rows, row, candidates.rows, i);
        for (size_t q = 0; q < quotas->count; q++)
            block->classes[row * quotas->count + q] = classes[q];
        block->filled[row] = true;
        taken++;
    }
}

static void list_open(Block *block)
{
    block->open_count = 0;
    for (size_t row = 0; row < block->rows->rows; row++) {
        if (!block->filled[row])
            block->open[block->open_count++] = block->first + row;
    }
}

/* The last places of several quotas may call for an impossible subject, so free some others. */
static void reopen(Block *block, Random *random)
{
    const Quotas *quotas = &block->population->quotas;
    for (size_t i = 0; i < 2 * block->open_count + 8; i++) {
        size_t row = random_below(random, block->rows->rows);
        if (block->filled[row])
            quotas_release(quotas, block->places, block->classes + row * quotas->count);
        block->filled[row] = false;
    }
    list_open(block);
}

static bool explain_stall(const Block *block, const SieveTally *tally, Error *error)
{
    const Population *population = block->population;
    if (population->sieve.count > 0 && tally->passed * RAREST < tally->drawn)
        sieve_blame(&population->sieve, population->source, tally, error);
    else
        error_set(error, false,
                  "the quotas cannot be met exactly with this number of subjects; loosen one");
    if (population->checked.given)
        error_prefix(error, "subject %zu of the given file: ",
                     block->open[0] % population->checked.given->rows + 1);
    return false;
}

static bool fill(Block *block, Draw *draw, Error *error)
{
    const Population *population = block->population;
    SieveTally *tally = &block->tally;
    size_t fewest = block->open_count, idle = 0, stuck = 0;
    for (bool first_round = true; block->open_count > 0; first_round = false) {
        size_t before = block->open_count;
        double expected = (1.2 * (double)before + 8) / population->acceptance;
        size_t count =
            first_round ? before : (size_t)fmin(MOST_CANDIDATES, expected + (double)stuck);
        Pool *outer = draw->scratch;
        draw->scratch = pool_new();
        Table *rows = first_round ? block->rows : table_like(draw->scratch, block->rows, count);
        Candidates candidates = propose(population, draw, rows, block->open, before, tally);
        if (candidates.passes)
            admit(block, candidates, draw->random);
        pool_free(draw->scratch);
        draw->scratch = outer;
        draw->trace = NULL;
        if (!candidates.passes)
            return true;

        if (team_cancelled(population->team))
            return FAIL(error, "stopped");
        list_open(block);
        stuck = block->open_count < before ? 0 : stuck + count;
        idle = block->open_count < fewest ? 0 : idle + count;
        if (idle == 0) {
            fewest = block->open_count;
            *tally = (SieveTally){
                .meeting = memset(tally->meeting, 0, population->sieve.count * sizeof(size_t))};
        } else if (idle > PATIENCE) {
            return explain_stall(block, tally, error);
        } else if (population->quotas.count > 0 && (double)stuck > 200 / population->acceptance) {
            reopen(block, draw->random);
            stuck = 0;
        }
    }
    return true;
}

static Table *draw_block(Pool *pool, const Population *population, Ticket ticket, size_t index,
                         Trace *trace, Error *error)
{
    size_t first = index * POPULATION_BLOCK;
    size_t count =
        ticket.subjects - first < POPULATION_BLOCK ? ticket.subjects - first : POPULATION_BLOCK;
    Random random;
    random_start(&random, ticket.seed, "subjects", (uint64_t)index << 32 | ticket.replicate);
    Draw draw = {pool_new(), ticket, &random, !population->recipe.raw && !ticket.one_of_many,
                 index,      trace};
    const Quotas *quotas = &population->quotas;
    Block block = {.population = population,
                   .rows = table_like(pool, population->checked.columns, count),
                   .first = first,
                   .open = POOL_NEW(draw.scratch, size_t, count),
                   .filled = POOL_NEW(draw.scratch, bool, count),
                   .classes = POOL_NEW(draw.scratch, size_t, (count * quotas->count)),
                   .places = quotas_places(draw.scratch, quotas, first, first + count),
                   .tally.meeting = POOL_NEW(draw.scratch, size_t, population->sieve.count)};
    list_open(&block);
    bool full = fill(&block, &draw, error);
    pool_free(draw.scratch);
    return full ? block.rows : NULL;
}

Table *population_draw(Pool *pool, const Population *population, Ticket ticket, size_t index,
                       Error *error)
{
    return draw_block(pool, population, ticket, index, NULL, error);
}

bool population_trace(const Population *population, Ticket ticket, Trace *trace, Error *error)
{
    return draw_block(trace->pool, population, ticket, 0, trace, error) != NULL;
}

Table *population_draw_first(Pool *pool, const Population *population, Ticket ticket, size_t count,
                             Team *team, Error *error)
{
    if (count == ticket.subjects && count <= POPULATION_BLOCK)
        return population_draw(pool, population, ticket, 0, error);
    Table *all = table_like(pool, population->checked.columns, count);
    for (size_t first = 0; first < count && !team_cancelled(team); first += POPULATION_BLOCK) {
        Pool *scratch = pool_new();
        const Table *block =
            population_draw(scratch, population, ticket, first / POPULATION_BLOCK, error);
        size_t rows = block && block->rows < count - first ? block->rows : count - first;
        for (size_t c = 0; block && c < all->width; c++)
            memcpy(all->columns[c].values + first, block->columns[c].values, rows * sizeof(double));
        pool_free(scratch);
        if (!block)
            return NULL;
    }
    return all;
}
