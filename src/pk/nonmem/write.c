/* The control stream and the data of a model that settings describe. */
#include "pk/nonmem/writing.h"

#include "pkcov/base/files.h"

#include <math.h>
#include <string.h>

typedef enum {
    FIELD_ID,
    FIELD_TIME,
    FIELD_AMT,
    FIELD_RATE,
    FIELD_SS,
    FIELD_II,
    FIELD_ADDL,
    FIELD_EVID,
    FIELD_MDV,
    FIELD_CMT,
    FIELD_DV,
    FIELD_CENS,
    FIELD_OCC,
    FIELD_COUNT,
} DataField;

static const char *const labels[FIELD_COUNT] = {"ID",   "TIME", "AMT", "RATE", "SS",   "II", "ADDL",
                                                "EVID", "MDV",  "CMT", "DV",   "CENS", "OCC"};

static void fill_row(const Model *model, const ProgramSource *source, const Record *record,
                     double row[FIELD_COUNT])
{
    bool dose = record->dose, sample = record->observation;
    row[FIELD_TIME] = record->time;
    row[FIELD_AMT] = dose ? record->amount : 0;
    row[FIELD_RATE] = dose ? record->rate : 0;
    row[FIELD_SS] = dose ? record->steady : 0;
    row[FIELD_ADDL] = dose ? (double)record->additional : 0;
    row[FIELD_II] = row[FIELD_SS] + row[FIELD_ADDL] > 0 ? record->interval : 0;
    row[FIELD_EVID] = sample ? 0 : dose ? 1 + 3 * record->reset : 2 + record->reset;
    row[FIELD_MDV] = !sample;
    row[FIELD_CMT] =
        (double)(dose && !record->central ? source->default_dose : source->default_observation);
    row[FIELD_DV] = !sample                           ? 0
                    : model->residual == RESIDUAL_LOG ? log(record->observed)
                                                      : record->observed;
    row[FIELD_CENS] = sample && record->censored;
    row[FIELD_OCC] = model_occasions(model) ? model_occasions(model)[record->row] : 0;
}

/* Without the optional items that are all 0. */
static Table *drop_idle(const Model *model, Table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->width; i++) {
        bool used = i >= FIELD_COUNT || !list_holds("RATE,SS,II,ADDL,CENS,OCC", labels[i]) ||
                    (i == FIELD_CENS && model->censors);
        for (size_t row = 0; row < table->rows && !used; row++)
            used = table->columns[i].values[row] != 0;
        if (used)
            table->columns[kept++] = table->columns[i];
    }
    table->width = kept;
    return table;
}

static Table *own_data(Pool *pool, const Transcript *transcript)
{
    const PkDesign *design = transcript->design;
    const Column *id = transcript->dataset->id;
    ProgramSource source = model_source(pool, transcript->model, true);
    Table added = effect_items(pool, transcript).added, *table = POOL_NEW(pool, Table, 1);
    for (size_t i = 0; i < FIELD_COUNT + added.width; i++)
        PUSH(pool, table->columns, table->width) =
            (Column){i < FIELD_COUNT ? labels[i] : added.columns[i - FIELD_COUNT].name,
                     .values = POOL_NEW(pool, double, 2 * design->event_count)};
    bool numbered = id;
    for (size_t i = 0; i < design->count && numbered; i++) {
        double number = column_number(id, design->subjects[i].index);
        numbered = number > 0 && number < 1e9 && number == floor(number) &&
                   (i == 0 || number != column_number(id, design->subjects[i - 1].index));
    }
    for (const Subject *subject = design->subjects; subject < design->subjects + design->count;
         subject++) {
        double row[FIELD_COUNT] = {numbered ? column_number(id, subject->index)
                                            : (double)subject->index + 1};
        for (size_t k = 0; k < 2 * subject->record_count; k++) {
            Record record = subject->records[k / 2];
            /* A sample cannot reset, so a row before it does. */
            if (k % 2 == 0 && !(record.reset && record.observation))
                continue;
            record.observation &= k % 2;
            fill_row(transcript->model, &source, &record, row);
            for (size_t i = 0; i < table->width; i++)
                table->columns[i].values[table->rows] =
                    i < FIELD_COUNT ? row[i] : added.columns[i - FIELD_COUNT].values[record.row];
            table->rows++;
        }
    }
    return drop_idle(transcript->model, table);
}

/* NONMEM needs the etas of a block side by side. */
static Model with_blocks_together(const Model *model)
{
    Model sorted = *model;
    size_t count = 0;
    for (size_t a = 0; a < model->eta_count; a++) {
        int block = model->blocks[model->etas[a]];
        if (memchr(sorted.etas, model->etas[a], count) && block > 0)
            continue;
        for (size_t b = a; b < model->eta_count; b++) {
            if (b > a && (block == 0 || model->blocks[model->etas[b]] != block))
                continue;
            sorted.etas[count] = model->etas[b];
            sorted.occasions[count++] = model->occasions[b];
        }
    }
    sorted.program = NULL;
    return sorted;
}

static void write_omegas(Pool *pool, const Model *model, Texts *lines)
{
    for (size_t a = 0, first = 0; a < model->eta_count; a++) {
        int block = model->blocks[model->etas[a]];
        first = block > 0 && model->blocks[model->etas[first]] == block ? first : a;
        size_t size = 1;
        while (block > 0 && first + size < model->eta_count &&
               model->blocks[model->etas[first + size]] == block)
            size++;
        Texts values = {0};
        if (a == first)
            texts_add(pool, &values,
                      block > 0 || model_eta_repeats(model, a)
                          ? pool_printf(pool, "$OMEGA BLOCK(%zu)%s", size, size > 1 ? "\n" : "")
                          : "$OMEGA");
        else
            texts_add(pool, &values, "");
        for (size_t b = first; b <= a; b++)
            texts_add(pool, &values,
                      model->occasions[a] ? "SAME" : value_text(pool, model_omega(model, a, b)));
        if (!model->occasions[a] && size == 1 &&
            (model->fixed[omega_slot(model->etas[a], model->etas[a])] ||
             model_omega(model, a, a) == 0))
            texts_add(pool, &values, "FIX");
        texts_printf(pool, lines, "%s ; %s%s", texts_join(pool, values, " "),
                     model_eta_repeats(model, a) ? "IOV_" : "", model_omega_name(model, a));
    }
}

static void write_thetas(Pool *pool, const Transcript *transcript, const ProgramSource *source,
                         Texts *lines)
{
    const Model *model = transcript->model;
    for (size_t i = 0; i < source->theta_count; i++) {
        size_t slot = source->theta_slots[i];
        ModelTerm term = {slot < PK_PARAMETERS ? TERM_TYPICAL : TERM_RESIDUAL, slot, slot};
        const char *unit =
            slot < PK_PARAMETERS ? units_of_parameter(pool, transcript->units, slot) : NULL;
        texts_printf(pool, lines, "$THETA %s ; %s%s",
                     theta_text(pool, model->values[slot], 0, INFINITY, model->fixed[slot]),
                     term_name(pool, model, term),
                     unit ? pool_printf(pool, " [%s]", text_printable(pool, unit)) : "");
    }
}

static const char *own_control(Pool *pool, const Transcript *transcript)
{
    Model model = with_blocks_together(transcript->model);
    ProgramSource source = model_source(pool, &model, true);
    const Table *data = own_data(pool, transcript);
    Texts lines = {0}, items = {0};
    for (size_t i = 0; i < data->width; i++)
        texts_add(pool, &items, data->columns[i].name);
    texts_printf(pool, &lines, "$PROBLEM %s, from pkcov%s",
                 text_printable(pool, transcript->dataset->name),
                 source.logged ? "; DV is the natural logarithm" : "");
    for (size_t i = 0; i < items.count; i += 12)
        texts_printf(
            pool, &lines, "%s %s", i ? "      " : "$INPUT",
            texts_join(pool, (Texts){items.items + i, items.count - i < 12 ? items.count - i : 12},
                       " "));
    texts_add(pool, &lines, data_record(pool, transcript_data_name(pool, transcript)));
    texts_printf(pool, &lines, "$SUBROUTINES ADVAN%d %s", source.advan,
                 source.des.text ? "TOL=9" : "TRANS1");
    for (size_t i = 0; (source.advan == 5 || source.des.text) && i < source.compartments.count; i++)
        texts_printf(pool, &lines, "%s COMP=(%s%s%s)", i ? "      " : "$MODEL",
                     source.compartments.items[i], i + 1 == source.default_dose ? " DEFDOSE" : "",
                     i + 1 == source.default_observation ? " DEFOBS" : "");
    TextEdits edits = {pool};
    const char *coefficients = effects_write(&edits, source.pk.text, transcript,
                                             model_program(pool, &model), source.theta_count);
    texts_printf(pool, &lines, "\n$PK\n%s", edits_apply(&edits, source.pk.text));
    if (source.des.text)
        texts_printf(pool, &lines, "\n$DES\n%s", source.des.text);
    texts_printf(pool, &lines, "\n$ERROR\n%s\n", source.error.text);
    write_thetas(pool, transcript, &source, &lines);
    texts_extend(pool, &lines, text_split(pool, coefficients, "\n"));
    write_omegas(pool, &model, &lines);
    texts_printf(pool, &lines,
                 "$SIGMA 1 FIX\n\n%s\n$COVARIANCE\n$TABLE ID TIME IPRED CWRES NOPRINT ONEHEADER "
                 "FILE=sdtab\n",
                 estimation_record(pool, model.method, false));
    return texts_join(pool, lines, "\n");
}

const char *transcript_control(Pool *pool, const Transcript *transcript, Error *error)
{
    return transcript->control ? rewrite_control(pool, transcript, error)
                               : own_control(pool, transcript);
}

const Table *transcript_data(Pool *pool, const Transcript *transcript)
{
    return transcript->control ? rewrite_data(pool, transcript) : own_data(pool, transcript);
}
