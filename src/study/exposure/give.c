/* Sends a virtual population through the model, block by block. */
#include "pkcov/pk/diagnose.h"
#include "study/exposure/state.h"

#include <math.h>
#include <string.h>

typedef struct {
    Job *job;
    ExposureState *state;
    const Population *population;
    Ticket ticket;
    Outcome *outcome;
    Error *errors; /* for each worker; an empty message is success */
    Error *error;
} Round;

static double *evaluated(Pool *pool, const Expression *expression, const Table *block)
{
    double *values = POOL_NEW(pool, double, block->rows);
    expression_evaluate(expression, block, values);
    return values;
}

static void assign_doses(Pool *pool, const Treatment *treatment, const Table *block,
                         Treated *treated)
{
    for (const DoseRule *rule = treatment->rules + treatment->rule_count;
         rule-- > treatment->rules;) {
        const double *holds = rule->condition ? evaluated(pool, rule->condition, block) : NULL;
        const double *doses = evaluated(pool, rule->dose, block);
        for (size_t i = 0; i < block->rows; i++)
            treated[i].dose = !holds || holds[i] == 1 ? doses[i] : treated[i].dose;
    }
    const double *sizes = treatment->per ? evaluated(pool, treatment->per, block) : NULL;
    for (size_t i = 0; i < block->rows; i++) {
        treated[i].dose *= sizes ? sizes[i] : 1;
        treated[i].dose = treated[i].dose >= 0 ? treated[i].dose : NAN;
    }
}

static void assign_groups(Pool *pool, const Treatment *treatment, const Table *block,
                          Treated *treated)
{
    const Column *category =
        treatment->category ? table_find(block, treatment->category, NULL) : NULL;
    const double *values = category        ? category->values
                           : treatment->by ? evaluated(pool, treatment->by, block)
                                           : NULL;
    for (size_t i = 0; i < block->rows; i++) {
        treated[i].group = NO_GROUP;
        if (!values || isnan(values[i]) || treatment->groups.count == 0)
            continue;
        treated[i].group = treatment->cut_count > 0 || treatment->codes ? 0 : (size_t)values[i];
        for (size_t k = 1; treatment->codes && k < treatment->groups.count; k++)
            treated[i].group += values[i] >= treatment->codes[k];
        for (size_t cut = 0; cut < treatment->cut_count; cut++)
            treated[i].group += values[i] > treatment->cuts[cut];
    }
}

static bool bind_model(Pool *pool, Table *block, Model *model, Error *error)
{
    for (size_t i = 0; i < model->effect_count; i++) {

        if (!(model->effects[i] = effect_rebind(pool, model->effects[i], block, error)))
            return false;
    }
    return true;
}

static void expose(const Round *round, const Model *model, size_t unit, size_t rows)
{
    double root[PK_PARAMETERS][PK_PARAMETERS];
    model_omega_root(model, root);
    Random random;
    random_start(&random, round->ticket.seed, "exposure", unit);
    for (size_t row = 0; row < rows; row++) {
        size_t index = unit * POPULATION_BLOCK + row;
        Treated *treated = &round->outcome->subjects[index];
        double logs[PK_PARAMETERS], etas[PK_PARAMETERS];
        model_log_typical(model, row, logs);
        treated->beyond = -1;
        for (size_t i = 0; i < model->effect_count; i++) {
            const double *reach = round->state->treatment.reach[i];
            double value = model->effects[i]->values[row];
            treated->beyond = value < reach[0] || value > reach[1] ? (int)i : treated->beyond;
        }
        model_draw_etas(model, (const double(*)[PK_PARAMETERS])root, &random, etas);
        for (size_t i = 0; i < PK_PARAMETERS; i++)
            logs[i] += etas[i];
        size_t points = round->outcome->curves && index < MOST_CURVES ? CURVE_POINTS : 0;
        double *curve = points ? round->outcome->curves[index] : NULL;
        treated->exposure =
            exposure_of(model, logs, &round->state->treatment.regimen, curve, points);
        double *metrics = treated->exposure.metrics;
        double sum = metrics[METRIC_AUC] + metrics[METRIC_CMAX] + metrics[METRIC_TROUGH];
        double factor = isfinite(sum) ? treated->dose : NAN;
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            metrics[metric] *= factor;
        for (size_t i = 0; i < points; i++)
            curve[i] *= factor;
    }
}

static void treat_block(void *context, size_t unit, size_t worker)
{
    const Round *round = context;
    Pool *pool = pool_new();
    Error *error = &round->errors[worker];
    Model model = round->state->model;
    Table *block = population_draw(pool, round->population, round->ticket, unit, error);
    if (block && bind_model(pool, block, &model, error)) {
        Treated *treated = &round->outcome->subjects[unit * POPULATION_BLOCK];
        assign_doses(pool, &round->state->treatment, block, treated);
        assign_groups(pool, &round->state->treatment, block, treated);
        expose(round, &model, unit, block->rows);
        error->message[0] = '\0';
    }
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

bool treatment_give(Job *job, ExposureState *state, const Population *population, Ticket ticket,
                    Error *error)
{
    Pool *pool = job_pool(job);
    MethodKind method = population_recipe(population)->method;
    Outcome *outcome = &state->outcomes[method];
    outcome->subjects = POOL_NEW(pool, Treated, ticket.subjects);
    if (method == state->method && job_wants(job, "bands"))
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
