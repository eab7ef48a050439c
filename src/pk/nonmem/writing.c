/* Pieces of a control stream's text. Effects are written as PsN writes them. */
#include "pk/nonmem/writing.h"

#include "pk/nonmem/records.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

void edits_add(TextEdits *edits, size_t start, size_t end, const char *text)
{
    PUSH(edits->pool, edits->items, edits->count) = (TextEdit){0};
    size_t place = edits->count - 1;
    for (; place > 0 && edits->items[place - 1].span.start > start; place--)
        edits->items[place] = edits->items[place - 1];
    edits->items[place] = (TextEdit){{start, end}, text};
}

const char *edits_apply(const TextEdits *edits, const char *text)
{
    Texts parts = {0};
    size_t done = 0;
    for (size_t i = 0; i < edits->count; i++) {
        const TextEdit *edit = &edits->items[i];
        size_t start = edit->span.start > done ? edit->span.start : done;
        texts_printf(edits->pool, &parts, "%.*s%s", (int)(start - done), text + done, edit->text);
        done = edit->span.end > done ? edit->span.end : done;
    }
    texts_add(edits->pool, &parts, text + done);
    return texts_join(edits->pool, parts, "");
}

const char *value_text(Pool *pool, double value)
{
    return pool_printf(pool, "%.9G", value);
}

double theta_inside(double value, double low, double high)
{
    double margin = fmax(2e-8 * fabs(value), 1e-12);
    return fmax(low + margin, fmin(value == 0 ? margin : value, high - margin));
}
const char *theta_text(Pool *pool, double value, double low, double high, bool fixed)
{
    if (fixed)
        return pool_printf(pool, "%s FIX", value_text(pool, value));
    value = theta_inside(value, low, high);
    if (isinf(low) && isinf(high))
        return value_text(pool, value);
    return pool_printf(pool, "(%s, %s%s%s)", value_text(pool, low), value_text(pool, value),
                       isinf(high) ? "" : ", ", isinf(high) ? "" : value_text(pool, high));
}

const char *file_word(Pool *pool, const char *name)
{
    const char *quote = !strpbrk(name, " ,;()='\"$&") ? "" : strchr(name, '"') ? "'" : "\"";
    return pool_printf(pool, "%s%s%s", quote, text_printable(pool, name), quote);
}

const char *data_record(Pool *pool, const char *name)
{
    return pool_printf(pool, "$DATA %s IGNORE=@", file_word(pool, name));
}

const char *estimation_record(Pool *pool, Approximation method, bool follows)
{
    const char *interaction = !method.typical_variance ? " INTERACTION"
                              : follows                ? " NOINTERACTION"
                                                       : "";
    const char *laplace = method.kind == METHOD_LAPLACE ? " LAPLACIAN NUMERICAL SLOW"
                          : follows                     ? " NOLAPLACIAN"
                                                        : "";
    return pool_printf(pool, "$ESTIMATION METHOD=%s%s%s MAXEVALS=9999 NOABORT",
                       method.kind == METHOD_FO ? "0 POSTHOC" : "1", interaction, laplace);
}

static bool holds_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = text; (at = text_find(at, word)); at++) {
        if ((at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_')) &&
            !(isalnum((unsigned char)at[length]) || at[length] == '_'))
            return true;
    }
    return false;
}

/* A name that NM-TRAN takes, and that means nothing yet to it or in `text`. */
static const char *fresh_name(Pool *pool, const char *wanted, const char *text, Texts *taken)
{
    static const char reserved[] = "ID L1 L2 TIME DV AMT RATE EVID MDV SS II ADDL CMT PCMT CALL "
                                   "CONT DATE DAT1 DAT2 DAT3 DROP SKIP "
                                   "CENS OCC PRED RES WRES CWRES THETA ETA EPS ERR EXP LOG SQRT "
                                   "ABS PHI IF THEN ELSE NEWIND ICALL";
    enum {
        LONGEST = 16
    };
    char stem[LONGEST + 1] = "";
    for (size_t length = 0; *wanted && length < LONGEST; wanted++) {
        if (isascii(*wanted) &&
            (isalpha(*wanted) || (length > 0 && (isdigit(*wanted) || *wanted == '_'))))
            stem[length++] = (char)toupper(*wanted);
    }
    /* A letter or two with digits may be a rate, a scale or the like. */
    size_t letters = strcspn(stem, "0123456789");
    bool special = letters < 2 || (stem[letters] && strncmp(stem, "ALAG", 4) == 0) ||
                   strncmp(stem, "MU_", 3) == 0;
    const char *name = pool_printf(pool, "%s%s", special ? "COV" : "", stem), *base = name;
    for (int k = 2;
         holds_word(reserved, name) || holds_word(text, name) || texts_find(*taken, name) >= 0; k++)
        name = pool_printf(pool, "%s_%d", base, k);
    texts_add(pool, taken, name);
    return name;
}

/* Words are numbered from 1, in the column's order. */
static double code_of(const Effect *effect, size_t level)
{
    double code;
    const char *label = effect->levels.items[level];
    bool numbers = effect->column->codes || effect->column->levels.count == 0;
    return numbers && number_parse(label, &code)
               ? code
               : 1 + (double)texts_find(effect->column->levels, label);
}

static const char *known_text(Pool *pool, const Transcript *transcript)
{
    if (transcript->control)
        return transcript->control->text;
    ProgramSource source = model_source(pool, transcript->model, true);
    return pool_printf(pool, "%s\n%s\n%s KA SC IRES IWRES", source.pk.text,
                       source.des.text ? source.des.text : "", source.error.text);
}

EffectItems effect_items(Pool *pool, const Transcript *transcript)
{
    const Model *model = transcript->model;
    const Control *control = transcript->control;
    const char *text = known_text(pool, transcript);
    EffectItems items = {.added.rows = transcript->dataset->records->rows};
    Texts taken = {0};
    for (size_t i = 0; i < model->effect_count; i++) {
        const Effect *effect = model->effects[i];
        int own = control ? control_column(control, effect->column->name) : -1;
        double *values = POOL_NEW(pool, double, items.added.rows);
        bool same = own >= 0 && !control->columns[own].dropped;
        for (size_t row = 0; row < items.added.rows; row++) {
            double value = effect->values[row];
            values[row] = isnan(value)           ? MISSING_CODE
                          : effect->levels.count ? code_of(effect, (size_t)value)
                                                 : value;
            same = same && values[row] == model->items[control->columns[own].item].values[row];
        }
        items.labels[i] = same ? control->columns[own].label : NULL;
        for (size_t k = 0; k < i; k++)
            items.labels[i] =
                model->effects[k]->column == effect->column ? items.labels[k] : items.labels[i];
        if (items.labels[i])
            continue;
        items.labels[i] = fresh_name(pool, effect->column->name, text, &taken);
        PUSH(pool, items.added.columns, items.added.width) =
            (Column){items.labels[i], .values = values};
    }
    return items;
}

static const char *operand(Pool *pool, double value)
{
    return pool_printf(pool, value < 0 ? "(%.12G)" : "%.12G", value);
}

static const char *saturation(Pool *pool, const Effect *effect, const char *x, size_t theta)
{
    return effect->form == FORM_EMAX
               ? pool_printf(pool, "(1 + THETA(%zu)/%s)", theta, x)
               : pool_printf(pool, "(1 + (THETA(%zu)/%s)**THETA(%zu))", theta, x, theta + 1);
}

/* The factor where the coefficient `index` acts. `theta` is the first coefficient's. */
static const char *factor_text(Pool *pool, const Effect *effect, const char *x, size_t theta,
                               size_t index)
{
    const char *reference = operand(pool, effect->reference);
    if (form_saturates(effect->form))
        return pool_printf(pool, "%s/%s",
                           isinf(effect->reference) ? "1"
                                                    : saturation(pool, effect, reference, theta),
                           saturation(pool, effect, x, theta));
    if (effect->form == FORM_CATEGORICAL)
        return pool_printf(pool, "1 + THETA(%zu)", theta + index);
    if (effect->form == FORM_POWER)
        return pool_printf(pool, "(%s/%s)**THETA(%zu)", x, reference, theta);
    return pool_printf(pool,
                       effect->form == FORM_EXPONENTIAL ? "EXP(THETA(%zu)*(%s - %s))"
                                                        : "1 + THETA(%zu)*(%s - %s)",
                       theta + index, x, reference);
}

static const char *effect_code(Pool *pool, const Effect *effect, const char *name, const char *x,
                               size_t theta)
{
    Texts lines = {0};
    const char *known = effect->missing ? pool_printf(pool, "%s.NE.%g", x, MISSING_CODE) : NULL;
    bool branches = effect->form == FORM_CATEGORICAL || effect->form == FORM_HOCKEY;
    if (branches || known)
        texts_printf(pool, &lines, "%s = 1", name);
    for (size_t k = 0; k < (branches ? effect->size : 1); k++) {
        const char *condition = known;
        if (effect->form == FORM_CATEGORICAL)
            condition = pool_printf(pool, "%s.EQ.%s", x, operand(pool, code_of(effect, k + 1)));
        if (effect->form == FORM_HOCKEY)
            condition = pool_printf(pool, "%s.%s.%s%s%s", x, k ? "GT" : "LE",
                                    operand(pool, effect->reference), known ? ".AND." : "",
                                    known ? known : "");
        texts_printf(pool, &lines, "%s%s = %s",
                     condition ? pool_printf(pool, "IF (%s) ", condition) : "", name,
                     factor_text(pool, effect, x, theta, k));
    }
    return texts_join(pool, lines, "\n");
}

static size_t end_of_line(const char *text, int line)
{
    const char *at = text + strcspn(text, "\n");
    while (--line > 0 && *at)
        at += 1 + strcspn(at + 1, "\n");
    return at - text - (at > text && at[-1] == '\r');
}

const char *effects_write(TextEdits *edits, const char *code, const Transcript *transcript,
                          const Program *program, size_t thetas)
{
    Pool *pool = edits->pool;
    const Model *model = transcript->model;
    const char *text = known_text(pool, transcript);
    EffectItems items = effect_items(pool, transcript);
    Texts records = {0}, taken = {0};
    for (size_t i = 0; i < model->effect_count; i++)
        texts_add(pool, &taken, items.labels[i]);
    for (size_t i = 0, slot = SLOT_COEFFICIENTS; i < model->effect_count; i++) {
        const Effect *effect = model->effects[i];
        const ProgramParameter *hook = &program_facts(program)->parameters[effect->parameter];
        const char *name =
            fresh_name(pool, pool_printf(pool, "%s%s", hook->name, items.labels[i]), text, &taken);
        size_t at = end_of_line(code, hook->line);
        edits_add(edits, at, at,
                  pool_printf(pool, "\n%s\n%s = %s*%s",
                              effect_code(pool, effect, name, items.labels[i], thetas + 1),
                              hook->typical, hook->typical, name));
        for (size_t k = 0; k < effect->size; k++, slot++, thetas++) {
            CoefficientRange range = effect_range(effect, k);
            double value = model->values[slot];
            texts_printf(pool, &records, "$THETA %s ; %s\n",
                         theta_text(pool, value, fmin(range.low, value), fmax(range.high, value),
                                    model->fixed[slot]),
                         text_printable(pool, effect_coefficient_name(pool, effect, k)));
        }
    }
    return texts_join(pool, records, "");
}

const char *transcript_data_name(Pool *pool, const Transcript *transcript)
{
    if (transcript->data_name || (transcript->control && transcript->own_data &&
                                  effect_items(pool, transcript).added.width == 0))
        return transcript->data_name;
    const char *name = transcript->dataset->name;
    return pool_printf(pool, "%.*s_nonmem.csv", (int)strcspn(name, ". "), name);
}
