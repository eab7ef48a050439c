/* A control stream that was read, with a model's values, effects and data in place of its own. */
#include "pk/nonmem/records.h"
#include "pk/nonmem/writing.h"
#include "pkcov/base/files.h"

#include <math.h>
#include <string.h>

Table *rewrite_data(Pool *pool, const Transcript *transcript)
{
    const Control *control = transcript->control;
    Table added = effect_items(pool, transcript).added, *table = POOL_NEW(pool, Table, 1);
    table->rows = added.rows;
    double *zeros = POOL_NEW(pool, double, table->rows);
    for (const InputColumn *column = control->columns;
         column < control->columns + control->column_count; column++) {
        /* The times hold the dates already. */
        bool kept = !column->dropped && !list_holds("DATE,DAT1,DAT2,DAT3", column->label);
        PUSH(pool, table->columns, table->width) = (Column){
            column->label,
            .values = kept ? (double *)transcript->model->items[column->item].values : zeros};
    }
    for (size_t i = 0; i < added.width; i++)
        PUSH(pool, table->columns, table->width) = added.columns[i];
    return table;
}

static const ControlRecord *last_record(const Control *control, const char *name)
{
    const ControlRecord *last = NULL;
    for (const ControlRecord *record = NULL; (record = control_record(control, name, record));)
        last = record;
    return last;
}

/* From its name to its last option, which leaves the comments after that. */
static TextSpan options_span(Pool *pool, const ControlRecord *record)
{
    Tokens tokens = tokens_of(pool, record, NULL);
    return (TextSpan){record->start, tokens.count ? tokens.tokens[tokens.count - 1].span.end
                                                  : record->end - strlen(record->text)};
}

static void replace_record(TextEdits *edits, const ControlRecord *record, const char *text)
{
    TextSpan span = options_span(edits->pool, record);
    edits_add(edits, span.start, span.end, text);
}

static void add_after(TextEdits *edits, const Control *control, const ControlRecord *record,
                      const char *lines)
{
    size_t at = options_span(edits->pool, record).end;
    at += strcspn(control->text + at, "\r\n");
    edits_add(edits, at, at, pool_printf(edits->pool, "\n%.*s", (int)strlen(lines) - 1, lines));
}

/* The last line's comment is still there. */
static void add_line(Pool *pool, Texts *lines, const char *text, const char *comment, bool last)
{
    texts_printf(pool, lines, "%s%s%s", text, comment && !last ? " ;" : "",
                 comment && !last ? text_printable(pool, comment) : "");
}

static void rewrite_thetas(TextEdits *edits, const Model *model, DeclaredThetas thetas,
                           size_t first, size_t end)
{
    Pool *pool = edits->pool;
    TextEdits values = {pool};
    Texts lines = {0};
    bool in_place = true;
    for (size_t i = first; i < end; i++) {
        DeclaredTheta theta = thetas.items[i];
        bool own = i < model->declared->theta_count, fixed = own ? model->fixed[i] : theta.fixed;
        double value = own ? model->values[i] : theta.value;
        in_place &= fixed == theta.fixed &&
                    (i == first || theta.span.start != thetas.items[i - 1].span.start) &&
                    (theta.low < theta.high || value == theta.value);
        if (value != theta.value || fixed != theta.fixed)
            edits_add(&values, theta.span.start, theta.span.end,
                      value_text(pool, fixed ? value : theta_inside(value, theta.low, theta.high)));
        add_line(pool, &lines,
                 pool_printf(pool, "$THETA %s%s%s", theta.label ? theta.label : "",
                             theta.label ? "=" : "",
                             theta_text(pool, value, theta.low, theta.high, fixed)),
                 theta.comment, i + 1 == end);
    }
    for (size_t i = 0; i < values.count && in_place; i++)
        edits_add(edits, values.items[i].span.start, values.items[i].span.end,
                  values.items[i].text);
    if (values.count > 0 && !in_place)
        replace_record(edits, thetas.items[first].record, texts_join(pool, lines, "\n"));
}

typedef struct {
    const Model *model;
    size_t (*slot_of)(size_t, size_t);
    size_t row, rows; /* the next, and the model's own; a prior's may follow */
} Rows;

/* The blocks of one record. */
static void rewrite_blocks(TextEdits *edits, Rows *rows, const DeclaredBlock *first,
                           const DeclaredBlock *end)
{
    Pool *pool = edits->pool;
    TextEdits values = {pool};
    Texts lines = {0};
    bool in_place = true;
    for (const DeclaredBlock *block = first; block < end && !block->same;
         rows->row += block++->size) {
        bool own = rows->row < rows->rows;
        bool fixed = own ? rows->model->fixed[rows->slot_of(rows->row, rows->row)] : block->fixed;
        in_place &= block->spans && fixed == block->fixed;
        for (size_t i = 0, at = 0; i < block->size; i++) {
            Texts words = {0};
            texts_add(pool, &words,
                      i > 0 ? ""
                            : pool_printf(pool, "$%s BLOCK(%zu)%s", block->record->name,
                                          block->size, fixed ? " FIX" : ""));
            for (size_t j = 0; j <= i; j++, at++) {
                double value =
                    own ? rows->model->values[rows->slot_of(rows->row + i, rows->row + j)]
                        : block->values[at];
                TextSpan span = block->spans ? block->spans[at] : (TextSpan){0};
                texts_add(pool, &words, value_text(pool, value));
                if (value != block->values[at] || fixed != block->fixed)
                    edits_add(&values, span.start, span.end, value_text(pool, value));
            }
            add_line(pool, &lines, texts_join(pool, words, " "), block->comments[i],
                     block + 1 == end && i + 1 == block->size);
        }
    }
    for (size_t i = 0; i < values.count && in_place; i++)
        edits_add(edits, values.items[i].span.start, values.items[i].span.end,
                  values.items[i].text);
    if (values.count > 0 && !in_place)
        replace_record(edits, first->record, texts_join(pool, lines, "\n"));
}

static void rewrite_matrix(TextEdits *edits, const Control *control, const char *name, Rows rows)
{
    DeclaredBlocks blocks;
    blocks_read(edits->pool, control, name, &blocks, NULL);
    for (size_t first = 0, end = 0; first < blocks.count; first = end) {
        while (end < blocks.count && blocks.items[end].record == blocks.items[first].record)
            end++;
        rewrite_blocks(edits, &rows, &blocks.items[first], &blocks.items[end]);
    }
}

static void rewrite_input(TextEdits *edits, const Transcript *transcript)
{
    Pool *pool = edits->pool;
    const char *name = transcript_data_name(pool, transcript);
    const Control *control = transcript->control;
    const ControlRecord *data = control_record(control, "DATA", NULL);
    Token file = tokens_of(pool, data, NULL).tokens[0];
    if (name)
        replace_record(edits, data, data_record(pool, name));
    else if (transcript->path &&
             !file_is_same(path_resolve(pool, file.text, transcript->path), control->data_path))
        edits_add(edits, file.span.start, file.span.end,
                  file_word(pool, path_relative(pool, control->data_path, transcript->path)));
    Table added = effect_items(pool, transcript).added;
    size_t at = options_span(pool, last_record(transcript->control, "INPUT")).end;
    for (size_t i = 0; i < added.width; i++)
        edits_add(edits, at, at, pool_printf(pool, " %s", added.columns[i].name));
}

const char *rewrite_control(Pool *pool, const Transcript *transcript, Error *error)
{
    const Control *control = transcript->control;
    const Model *model = transcript->model;
    TextEdits edits = {pool};
    DeclaredThetas thetas;
    thetas_read(pool, control, "THETA", &thetas, NULL);
    if (model->effect_count > 0 && thetas.count > model->declared->theta_count) {
        error_set(
            error, false,
            "an effect's THETA would come among those of the prior; move them to $THETAP first");
        return NULL;
    }
    for (size_t first = 0, end = 0; first < thetas.count; first = end) {
        while (end < thetas.count && thetas.items[end].record == thetas.items[first].record)
            end++;
        rewrite_thetas(&edits, model, thetas, first, end);
    }
    const char *coefficients =
        effects_write(&edits, control->text, transcript, model->program, thetas.count);
    if (*coefficients)
        add_after(&edits, control, last_record(control, "THETA"), coefficients);
    rewrite_matrix(&edits, control, "OMEGA",
                   (Rows){model, omega_slot, 0,
                          model->eta_count ? model->etas[model->eta_count - 1] + 1U : 0});
    rewrite_matrix(&edits, control, "SIGMA",
                   (Rows){model, sigma_slot, 0, model->declared->sigma_count});
    rewrite_input(&edits, transcript);
    const ControlRecord *estimation = last_record(control, "ESTIMATION");
    if (model->method.kind != control->model.method.kind ||
        model->method.typical_variance != control->model.method.typical_variance)
        add_after(&edits, control,
                  estimation ? estimation : &control->records[control->record_count - 1],
                  pool_printf(pool, "%s\n", estimation_record(pool, model->method, estimation)));
    return edits_apply(&edits, control->text);
}
