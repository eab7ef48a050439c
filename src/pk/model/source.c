/* Writes the model that settings describe as NM-TRAN's abbreviated code. */
#include "pkcov/pk/model.h"

#include "pkcov/base/number.h"

#include <assert.h>

/* F and Dn mean something else there. */
static const char *const variables[PK_PARAMETERS] = {"CL",  "V",   "Q",   "V2",  "Q3",   "V3", "KA",
                                                     "LAG", "BIO", "DUR", "MTT", "VMAX", "KM"};

enum {
    ITEM_COUNT = 3
};

typedef struct {
    Pool *pool;
    const Model *model;
    size_t *slots, theta_count;
    Texts lines;
} Writer;

const Item *model_items(Pool *pool, const double *occasions)
{
    const Item items[ITEM_COUNT] = {
        {"DV", .kind = ITEM_DV},
        {"CENS", .kind = ITEM_CENSORED},
        {"OCC", .kind = occasions ? ITEM_COLUMN : ITEM_FRESH, .values = occasions}};
    return pool_copy(pool, items, ITEM_COUNT, sizeof *items);
}

const double *model_occasions(const Model *model)
{
    return model->items ? model->items[ITEM_COUNT - 1].values : NULL;
}

Layout model_layout(const Model *model)
{
    if (!model->declared)
        return (Layout){model->items, model->items ? ITEM_COUNT : 0, model->lagged};
    const ProgramSource *source = &program_facts(model->program)->source;
    return (Layout){model->items, source->item_count};
}

static const char *theta(Writer *writer, size_t slot)
{
    PUSH(writer->pool, writer->slots, writer->theta_count) = slot;
    return pool_printf(writer->pool, "THETA(%zu)", writer->theta_count);
}

static Code take_code(Writer *writer, int line)
{
    Code code = {texts_join(writer->pool, writer->lines, "\n"), line};
    writer->lines = (Texts){0};
    return code;
}

static void write_parameter(Writer *writer, Parameter parameter)
{
    Pool *pool = writer->pool;
    const Model *model = writer->model;
    const char *name = variables[parameter];
    Texts terms = {0};
    texts_printf(pool, &writer->lines, "TV%s = %s", name, theta(writer, parameter));
    for (size_t a = 0; a < model->eta_count; a++) {
        if (model->etas[a] == parameter)
            texts_printf(pool, &terms, "ETA(%zu)", a + 1);
        if (model->etas[a] != kappa_of(parameter))
            continue;
        if (model->occasions[a] == 0) {
            texts_printf(pool, &writer->lines, "IOV%s = 0", name);
            texts_printf(pool, &terms, "IOV%s", name);
        }
        texts_printf(pool, &writer->lines, "IF (OCC.EQ.%d) IOV%s = ETA(%zu)",
                     model->occasions[a] + 1, name, a + 1);
    }
    texts_printf(pool, &writer->lines, "%s = TV%s%s", name, name,
                 terms.count ? pool_printf(pool, "*EXP(%s)", texts_join(pool, terms, " + ")) : "");
}

/* A depot comes first, then the centre and those beside it, and last any transit compartments. */
static void list_compartments(Pool *pool, const Model *model, ProgramSource *source)
{
    if (model->absorbed)
        texts_add(pool, &source->compartments, "DEPOT");
    texts_add(pool, &source->compartments, "CENTRAL");
    source->default_observation = source->compartments.count;
    for (int i = 1; i < model->compartments; i++)
        texts_printf(pool, &source->compartments, "PERIPH%d", i);
    source->default_dose = model->transits > 0 ? source->compartments.count + 1 : 1;
    for (size_t i = 1; i <= model->transits; i++)
        texts_printf(pool, &source->compartments, "TRANSIT%zu", i);
    assert(model->compartments >= 1 && model->compartments <= 3);
    static const int closed_forms[3][2] = {{1, 2}, {3, 4}, {11, 12}};
    source->advan = model->saturable      ? 13
                    : model->transits > 0 ? 5
                                          : closed_forms[model->compartments - 1][model->absorbed];
    source->trans = 1;
}

typedef struct {
    size_t from, to; /* 0 is out */
    const char *rate;
} Transfer;

static size_t list_transfers(Pool *pool, const Model *model, const ProgramSource *source,
                             Transfer *transfers)
{
    size_t count = 0, centre = source->default_observation;
    if (model->absorbed)
        transfers[count++] = (Transfer){1, centre, "KA"};
    if (!model->saturable)
        transfers[count++] = (Transfer){centre, 0, "CL/V"};
    for (size_t i = 1; i < (size_t)model->compartments; i++) {
        transfers[count++] =
            (Transfer){centre, centre + i, pool_printf(pool, "%s/V", variables[2 * i])};
        transfers[count++] = (Transfer){
            centre + i, centre, pool_printf(pool, "%s/%s", variables[2 * i], variables[2 * i + 1])};
    }
    for (size_t i = 0; i < model->transits; i++)
        transfers[count++] =
            (Transfer){source->default_dose + i,
                       i + 1 < model->transits ? source->default_dose + i + 1 : 1, "KTR"};
    return count;
}

static const char *rate_name(Pool *pool, const ProgramSource *source, Transfer transfer)
{
    if (source->advan != 5 && source->advan != 13)
        return transfer.to == 0 ? "K" : pool_printf(pool, "K%zu%zu", transfer.from, transfer.to);
    return pool_printf(pool, "K%zuT%zu", transfer.from, transfer.to);
}

static void write_changes(Writer *writer, const ProgramSource *source, const Transfer *transfers,
                          size_t count)
{
    Pool *pool = writer->pool;
    size_t centre = source->default_observation;
    texts_printf(pool, &writer->lines, "CONC = A(%zu)/S%zu", centre, centre);
    for (size_t i = 1; i <= source->compartments.count; i++) {
        Texts terms = {0};
        for (const Transfer *transfer = transfers; transfer < transfers + count; transfer++) {
            if (transfer->from == i || transfer->to == i)
                texts_printf(pool, &terms, "%c %s*A(%zu)", transfer->to == i ? '+' : '-',
                             rate_name(pool, source, *transfer), transfer->from);
        }
        if (i == centre)
            texts_add(pool, &terms, "- VMAX*CONC/(KM + CONC)");
        const char *sum = texts_join(pool, terms, " ");
        texts_printf(pool, &writer->lines, "DADT(%zu) = %s", i, sum + (*sum == '+' ? 2 : 0));
    }
}

static void write_kinetics(Writer *writer, ProgramSource *source)
{
    Pool *pool = writer->pool;
    const Model *model = writer->model;
    for (Parameter parameter = 0; parameter < PK_PARAMETERS; parameter++) {
        texts_add(pool, &source->parameters,
                  model_has(model, parameter) ? variables[parameter] : "");
        if (model_has(model, parameter))
            write_parameter(writer, parameter);
    }
    if (model->transits > 0)
        texts_printf(pool, &writer->lines, "KTR = %zu/MTT", model->transits);
    Transfer transfers[2 * MAX_COMPARTMENTS];
    size_t count = list_transfers(pool, model, source, transfers);
    for (size_t i = model->absorbed && source->advan != 5 && source->advan != 13; i < count; i++)
        texts_printf(pool, &writer->lines, "%s = %s", rate_name(pool, source, transfers[i]),
                     transfers[i].rate);
    static const struct {
        Parameter parameter;
        const char *prefix;
    } dosing[] = {{PK_LAG, "ALAG"}, {PK_F, "F"}, {PK_D, "D"}};
    for (size_t i = 0; i < COUNT_OF(dosing); i++) {
        if (model_has(model, dosing[i].parameter))
            texts_printf(pool, &writer->lines, "%s%zu = %s", dosing[i].prefix, source->default_dose,
                         variables[dosing[i].parameter]);
    }
    texts_printf(pool, &writer->lines, "S%zu = V%s", source->default_observation,
                 model->scale == 1 ? "" : pool_printf(pool, "/%.15G", model->scale));
    source->pk = take_code(writer, 1);
    if (model->saturable) {
        write_changes(writer, source, transfers, count);
        source->des = take_code(writer, MAX_THETAS * MAX_ETAS);
    }
}

/* M3 is Beal's (2001): a censored sample counts by the chance of being under its limit, which DV
 * holds. */
static void write_error(Writer *writer, bool guarded)
{
    Pool *pool = writer->pool;
    const Model *model = writer->model;
    Residual residual = model->residual;
    const char *additive = residual == RESIDUAL_PROPORTIONAL ? NULL : theta(writer, SLOT_ADDITIVE);
    const char *share = residual == RESIDUAL_ADDITIVE || residual == RESIDUAL_LOG
                            ? NULL
                            : theta(writer, SLOT_PROPORTIONAL);
    texts_add(pool, &writer->lines,
              residual != RESIDUAL_LOG ? "IPRED = F"
              : guarded                ? "IPRED = -100\nIF (F.GT.0) IPRED = LOG(F)"
                                       : "IPRED = LOG(F)");
    if (residual == RESIDUAL_COMBINED)
        texts_printf(pool, &writer->lines, "W = SQRT(%s**2 + (%s*IPRED)**2)", additive, share);
    else if (residual == RESIDUAL_COMBINED_SD)
        texts_printf(pool, &writer->lines, "W = %s + %s*IPRED", additive, share);
    else
        texts_printf(pool, &writer->lines, "W = %s%s", additive ? additive : share,
                     additive ? "" : "*IPRED");
    texts_add(pool, &writer->lines, "Y = IPRED + W*EPS(1)");
    if (model->censors)
        texts_printf(
            pool, &writer->lines,
            "F_FLAG = 0\nIF (CENS.EQ.1) THEN\n  F_FLAG = 1\n  Y = PHI((%s - IPRED)/W)%s\nENDIF",
            residual == RESIDUAL_LOG && !guarded ? "LOG(DV)" : "DV",
            guarded ? " + 1E-30\n  MDVRES = 1" : "");
}

ProgramSource model_source(Pool *pool, const Model *model, bool guarded)
{
    Writer writer = {pool, model};
    Layout layout = model_layout(model);
    ProgramSource source = {.items = layout.items,
                            .item_count = layout.item_count,
                            .eta_count = model->eta_count,
                            .eps_count = 1,
                            .logged = model->residual == RESIDUAL_LOG};
    list_compartments(pool, model, &source);
    write_kinetics(&writer, &source);
    write_error(&writer, guarded);
    source.error = take_code(&writer, 2 * MAX_THETAS * MAX_ETAS);
    source.theta_slots = writer.slots;
    source.theta_count = writer.theta_count;
    return source;
}

const Program *model_program(Pool *pool, const Model *model)
{
    if (model->program)
        return model->program;
    ProgramSource source = model_source(pool, model, false);
    const Program *program = program_compile(pool, &source, NULL);
    assert(program); /* the code is pkcov's own */
    return program;
}
