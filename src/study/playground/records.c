/* A synthetic study from the playground's model, and how to fit it. */
#include "pkcov/pk/diagnose.h"
#include "study/playground/playground.h"

#include <math.h>

static const double weight_spread = 0.2; /* the SD of its log */

static void add_subject(Grid *grid, const Playground *playground, const Subject *planned, size_t id)
{
    Random random;
    random_start(&random, playground->seed, "playground", id);
    double weight =
        number_rounded(playground->weight * exp(weight_spread * random_normal(&random)), 3);
    Model model = playground_model(playground, weight);
    const double *level =
        design_simulate(grid->pool, &model, design_of(grid->pool, planned, 1), &random)
            ->subjects->observed;
    for (const Record *record = planned->records; record < planned->records + planned->record_count;
         record++) {
        const Cell cells[] = {
            cell_count(id),
            cell_number(record->time, 4),
            cell_count(record->dose),
            cell_number(record->amount, 4),
            cell_number(record->rate, 4),
            cell_number(record->dose ? NAN : number_rounded(*level++, 4), 4),
            cell_number(weight, 3),
        };
        for (size_t i = 0; i < COUNT_OF(cells); i++)
            grid_add(grid, cells[i]);
    }
}

void playground_records(const void *state, Figure *figure)
{
    const Playground *playground = state;
    double times[MOST_SAMPLES];
    size_t count = playground_sampling(playground, times);
    Subject planned = playground_subject(figure->pool, playground, times, count);
    Grid *grid = figure_table(figure, "A synthetic study",
                              "ID,TIME (h),EVID,AMT (mg),RATE,DV (mg/L),WT (kg)");
    for (size_t id = 1; id <= playground->subjects; id++)
        add_subject(grid, playground, &planned, id);
}

Texts playground_fitting(Pool *pool, const Playground *playground)
{
    Model model = playground_model(playground, playground->weight);
    Texts lines = {0};
    texts_printf(pool, &lines, "compartments=%d", model.compartments);
    texts_printf(pool, &lines, "absorption=%s", model.absorbed ? "first-order" : "none");
    texts_printf(pool, &lines, "flip-flop=%s",
                 model.absorbed && model.values[PK_KA] * playground_half_life(&model) < M_LN2
                     ? "yes"
                     : "no");
    texts_add(pool, &lines, "error=proportional");
    texts_add(pool, &lines, "iiv=CL,V");
    Texts effects = {0}, truths = {0};
    for (Parameter parameter = PK_CL; parameter <= (model.compartments > 1 ? PK_V2 : PK_V);
         parameter++) {
        const char *name = parameter_names[parameter],
                   *power = parameter == PK_CL || parameter == PK_Q ? "0.75" : "1";
        texts_printf(pool, &effects, "%s:WT:power:%g%s%s", name, playground->weight,
                     parameter > PK_V ? "=" : "", parameter > PK_V ? power : "");
        texts_printf(pool, &truths, "%s:WT:power=%s", name, power);
    }
    ModelTerm terms[MODEL_SLOTS];
    size_t count = model_terms(&model, terms);
    for (const ModelTerm *term = terms; term < terms + count; term++)
        texts_printf(pool, &truths, "%s=%.6g", term_name(pool, &model, *term),
                     model.values[term->slot]);
    texts_printf(pool, &lines, "effect=%s", texts_join(pool, effects, "\n"));
    texts_printf(pool, &lines, "truth=%s", texts_join(pool, truths, "\n"));
    return lines;
}
