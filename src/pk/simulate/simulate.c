/* Data drawn from a model. */
#include "pkcov/pk/diagnose.h"

#include "pk/solve/predict.h"
#include "pkcov/numeric/cholesky.h"

enum {
    MOST_DRAWS = 100 /* for a subject whom the model can predict, such as one with a lag within the
                        interval */
};

void draw_etas(size_t count, const double *root, Random *random, double *etas)
{
    double u[MAX_ETAS];
    for (size_t a = 0; a < count; a++) {
        u[a] = random_normal(random);
        etas[a] = dot(&root[a * count], u, a + 1);
    }
}

/* Code may read DV, and so must see the new one. */
static void rewrite_records(Pool *pool, Subject *subject)
{
    Record *records = pool_copy(pool, subject->records, subject->record_count, sizeof *records);
    for (size_t j = 0; j < subject->sample_count; j++)
        records[subject->samples[j].record].observed = subject->observed[j];
    subject->records = records;
    subject_list_items(subject,
                       POOL_NEW(pool, double, subject->record_count * subject->layout.item_count));
}

static bool reads_dv(const Program *program)
{
    const ProgramSource *source = &program->facts.source;
    for (size_t i = 0; i < source->item_count; i++) {
        if (source->items[i].kind == ITEM_DV && program->facts.items_read[i])
            return true;
    }
    return false;
}

/* A sample whose Y is a likelihood stays as it was observed. */
const PkDesign *design_simulate(Pool *pool, const Model *model, const PkDesign *design,
                                Random *random)
{
    Pool *scratch = pool_new();
    PkDesign *copy = pool_copy(pool, design, 1, sizeof *design);
    Subject *subjects = pool_copy(pool, design->subjects, design->count, sizeof *subjects);
    double *observed = POOL_NEW(pool, double, design->sample_count);
    Predictor *predictor = predictor_new(scratch, model, design);
    bool logged = predictor->program->facts.source.logged, rewrites = reads_dv(predictor->program);
    double *root = POOL_NEW(scratch, double, model->eta_count * model->eta_count);
    model_omega_root(model, root);
    for (Subject *subject = subjects; subject < subjects + design->count; subject++) {
        predictor_set(predictor, subject);
        double sum = NAN, etas[MAX_ETAS];
        for (int draw = 0; draw < MOST_DRAWS && isnan(sum); draw++) {
            draw_etas(model->eta_count, root, random, etas);
            predict(predictor, etas, false);
            sum = dot(predictor->means, predictor->means, subject->sample_count);
        }
        for (size_t j = 0; j < subject->sample_count; j++) {
            double value =
                predictor->means[j] + sqrt(predictor->variances[j]) * random_normal(random);
            observed[j] = predictor->variances[j] == -1 ? subject->observed[j]
                          : logged                      ? exp(value)
                                                        : value;
        }
        subject->observed = observed;
        observed += subject->sample_count;
        if (rewrites)
            rewrite_records(pool, subject);
    }
    copy->subjects = subjects;
    pool_free(scratch);
    return copy;
}
