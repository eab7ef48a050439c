/* Sends a virtual population through the model, block by block. */

#include "study/exposure/state.h"

#include "pkcov/table/unit.h"

#include <math.h>

enum {
    USUAL_SUBJECTS = 1000,
};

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
        job_progress(round->job, round->state->quiet ? NULL : round->state, done, total,
                     "subjects");
    return true;
}

/* Without a population, subjects have no covariates. */
static bool give(Job *job, ExposureState *state, MethodKind method, const Population *population,
                 Ticket ticket, Error *error)
{
    Pool *pool = job_pool(job);
    if (ticket.subjects > MOST_SUBJECTS)
        return FAIL(error, "exposure takes up to %d subjects", MOST_SUBJECTS);
    Outcome *outcome = &state->outcomes[method];
    *outcome = (Outcome){POOL_NEW(pool, Treated, ticket.subjects), .population = population,
                         .ticket = ticket};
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

static bool plan_ageing(Job *job, const Population *population, ExposureState *state, Error *error)
{
    Treatment *treatment = &state->treatment;
    double unit = unit_ratio(state->analysis.units.time, "years");
    treatment->years = unit > 0 ? unit : 1 / HOURS_A_YEAR;
    treatment->ageing = NULL;
    double years = regimen_stage_time(treatment->regimen, 0) * treatment->years;
    if (state->stays_young || treatment->needed.count == 0 ||
        !population_ages(job, population, years))
        return true;
    job_note(job,
             "The subjects are %.2g years older at the last dose%s. Doses and the model follow "
             "them; groups are those of the start.",
             years, unit > 0 ? "" : ", if time is in hours");
    return (treatment->ageing = population_ageing(job, population, error));
}

bool treatment_give(Job *job, const ExposureSettings *settings, ExposureState *state,
                    MethodKind method, Error *error)
{
    Pool *pool = job_pool(job);
    const char *given = settings->population.targeting.given;
    size_t asked = settings->population.draw.subjects;
    Options *wanted = options_copy(pool, state->analysis.options);
    options_set(wanted, method_settings, method_names[method], NULL);
    options_set(wanted, subjects_settings,
                given && !asked ? "" : pool_printf(pool, "%zu", asked ? asked : USUAL_SUBJECTS),
                NULL);
    Ticket ticket = {settings->seed, .subjects = asked ? asked : USUAL_SUBJECTS};
    state->default_subjects = USUAL_SUBJECTS;
    /* Without covariates, subjects differ only by their random effects. */
    if (state->treatment.needed.count == 0 && !given && !settings->population.targeting.published &&
        (state->analysis.covariates.count == 0 || state->analysis.dataset->subject_count < 2))
        return give(job, state, method, NULL, ticket, error);
    const Population *population =
        population_load(job, wanted, state->treatment.needed, &ticket.subjects, error);
    if (!population)
        return false;
    if (state->fitted != &state->analysis && !settings->population.targeting.published)
        job_set_source(job, pool_printf(pool, "%s in %s", state->fitted->dataset->name,
                                        state->analysis.dataset->name));
    const Target *target = &population_recipe(population)->target;
    bool targeted = target->given || target->ranges.count + target->requirements.count > 0;
    if (targeted && state->quartered && method == state->method) {
        const Table *first = population_draw(pool, population, ticket, 0, error);
        if (!first)
            return false;
        groups_quarter(pool, first, state);
    }
    if (!plan_ageing(job, population, state, error))
        return false;
    state->source = population_source(population);
    state->default_subjects = given ? ticket.subjects : USUAL_SUBJECTS;
    return give(job, state, method, population, ticket, error);
}
