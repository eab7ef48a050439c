/* Sends a virtual population through the model, block by block. */

#include "study/exposure/state.h"

#include <math.h>

typedef struct {
    Job *job;
    ExposureState *state;
    const Population *population;
    Ticket ticket;
    Outcome *outcome;
    Error *errors; /* for each worker; an empty message is success */
    Error *error;
} Round;

static void treat_block(void *context, size_t unit, size_t worker)
{
    const Round *round = context;
    Pool *pool = pool_new();
    Error *error = &round->errors[worker];
    const Outcome *outcome = round->outcome;
    size_t first = unit * POPULATION_BLOCK;
    Random random;
    random_start(&random, round->ticket.seed, "exposure", unit);
    size_t rest = round->ticket.subjects - first;
    Table blank = {.rows = rest < POPULATION_BLOCK ? rest : POPULATION_BLOCK};
    const Table *block = round->population
                             ? population_draw(pool, round->population, round->ticket, unit, error)
                             : &blank;
    if (block &&
        treatment_apply(pool, &round->state->treatment, &round->state->model, block, &random,
                        &outcome->subjects[first],
                        outcome->curves && first < MOST_CURVES ? &outcome->curves[first] : NULL,
                        error))
        error->message[0] = '\0';
    pool_free(pool);
}

static bool count_block(void *context, size_t unit, size_t worker)
{
    const Round *round = context;
    *round->error = round->errors[worker];
    if (round->error->message[0])
        return false;
    size_t total = round->ticket.subjects;
    size_t done = (unit + 1) * POPULATION_BLOCK;
    round->outcome->count = done < total ? done : total;
    if (done < total)
        job_progress(round->job, round->state, done, total, "subjects");
    return true;
}

bool treatment_give(Job *job, ExposureState *state, MethodKind method, const Population *population,
                    Ticket ticket, Error *error)
{
    Pool *pool = job_pool(job);
    if (ticket.subjects > MOST_SUBJECTS)
        return FAIL(error, "exposure takes up to %d subjects", MOST_SUBJECTS);
    Outcome *outcome = &state->outcomes[method];
    outcome->subjects = POOL_NEW(pool, Treated, ticket.subjects);
    if (method == state->method && job_needs(job, NEEDS_CURVES))
        outcome->curves =
            pool_alloc(pool, ticket.subjects < MOST_CURVES ? ticket.subjects : MOST_CURVES,
                       sizeof *outcome->curves);
    Round round = {job,    state,   population,
                   ticket, outcome, POOL_NEW(pool, Error, team_size(job_team(job))),
                   error};
    return team_run(job_team(job),
                    &(Work){ticket_blocks(ticket), treat_block, count_block, &round}) &&
           outcome->count == ticket.subjects;
}
