#include "study/generation/records.h"

#include "pkcov/expr/expression.h"
#include "pkcov/numeric/order.h"

#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <string.h>

enum {
    LONGEST_LABEL = 20, /* in NONMEM 7 */
    LONGEST_LINE = 76,
};

const Setting regimen_settings[] = {
    {"dose", .type = SETTING_TEXT, .offset = offsetof(DosingSettings, dose), .argument = "EXPR",
     .help = "Adds a dose record at time 0 to the NONMEM table: an amount, such as 100 or 5*WT."},
    {"doses", .type = SETTING_COUNT, .offset = offsetof(DosingSettings, doses), .initial = "1",
     .min = 1, .max = 10000, .step = 1,
     .help = "How many doses each subject gets. Those after the first become ADDL and II."},
    {"interval", .type = SETTING_REAL, .offset = offsetof(DosingSettings, interval),
     .initial = "24", .min = 0.001, .max = 1e6, .stops = "4|6|8|12|24|48|168",
     .help = "The time between doses."},
    {"infusion", .type = SETTING_REAL, .offset = offsetof(DosingSettings, infusion), .initial = "0",
     .max = 1e6, .stops = "0|0.25|0.5|1|2|4|24",
     .help = "How long each dose is infused, which sets RATE. 0 is a bolus or an oral dose."},
    {"samples", .type = SETTING_REALS, .offset = offsetof(DosingSettings, samples), .max = 1e9,
     .help = "Adds a sampling record to the NONMEM table at each of these times after the first "
             "dose, as in 1,2,4,8. One at a dose's time is a trough."},
    {0},
};

typedef enum {
    FIELD_REP,
    FIELD_ID,
    FIELD_TIME,
    FIELD_AMT,
    FIELD_RATE,
    FIELD_II,
    FIELD_ADDL,
    FIELD_DV,
    FIELD_EVID,
    FIELD_MDV,
    FIELD_COVARIATE,
} FieldKind;

static const char *const field_names[] = {"REP", "ID",   "TIME", "AMT",  "RATE",
                                          "II",  "ADDL", "DV",   "EVID", "MDV"};
/* What NM-TRAN and PREDPP keep for themselves. The second list may be followed by any digits. */
static const char reserved_labels[] =
    "REP,ID,TIME,AMT,RATE,II,ADDL,DV,EVID,MDV,SS,CMT,PCMT,CALL,CONT,L1,L2,DATE,DAT1,DAT2,DAT3,DROP,"
    "SKIP,PRED,RES,WRES,IPRED,CWRES,"
    "Y,T,CL,KA,KM,VM,VSS,AOB,ALPHA,BETA,GAMMA,SC,FO,XSCALE,TSCALE,NEWIND,ICALL,NEWL2,MIXNUM,MIXEST,"
    "F_FLAG,MRG_,RAW_,RPT_,REPL_,TSTATE,DOSTIM,CALLFL,MTIME,OMEGA,SIGMA,DADT,A_0";
static const char reserved_stems[] = "THETA,ETA,EPS,ERR,A,F,K,Q,V,S,R,D,P,ALAG,XVID,MU_";

typedef struct {
    FieldKind kind;
    size_t column;
} Field;

typedef struct {
    double time;
    size_t doses; /* with the additional ones; 0 for a sample */
    bool other;   /* it only brings new covariates */
    size_t stage; /* of those */
} Visit;

struct RecordLayout {
    const Table *columns;
    const Column *ids;
    bool coded;
    Field *fields;
    Texts names;
    DosingSettings regimen;
    const Expression *dose;
    Visit *visits; /* each subject's records */
    size_t records;
    const Trajectory *trajectory; /* or NULL */
    double *stages;               /* its times at which the covariates are taken */
    size_t stage_count;
};

static void add_field(Pool *pool, RecordLayout *layout, Field field, const char *name)
{
    size_t count = layout->names.count;
    PUSH(pool, layout->fields, count) = field;
    texts_add(pool, &layout->names, name);
}

/* Capitals and digits, with one underscore for each run of anything else. */
static const char *nonmem_label(Pool *pool, const char *name)
{
    char *label = pool_alloc(pool, LONGEST_LABEL + 1, 1);
    size_t length = 0;
    if (!isascii((unsigned char)*name) || !isalpha((unsigned char)*name))
        label[length++] = 'X';
    for (; *name && length < LONGEST_LABEL; name++) {
        if (isascii((unsigned char)*name) && isalnum((unsigned char)*name))
            label[length++] = (char)toupper((unsigned char)*name);
        else if (label[length - 1] != '_')
            label[length++] = '_';
    }
    return label;
}

static bool is_reserved(Pool *pool, const char *label)
{
    size_t stem = strlen(label);
    while (isdigit((unsigned char)label[stem - 1]))
        stem--;
    return list_holds(reserved_labels, label) ||
           list_holds(reserved_stems, pool_strndup(pool, label, stem));
}

/* A name that no other field has, and that NONMEM takes as a label if the layout is for it. */
static const char *free_name(Pool *pool, const RecordLayout *layout, const char *name)
{
    const char *label = layout->coded ? nonmem_label(pool, name) : name;
    if (layout->coded && strncmp(label, "MU_", 3) == 0 && isdigit((unsigned char)label[3]))
        label = pool_printf(pool, "X%.*s", LONGEST_LABEL - 1, label);
    const char *unique = label;
    for (int n = 2;
         texts_find(layout->names, unique) >= 0 || (layout->coded && is_reserved(pool, unique));
         n++)
        unique = pool_printf(pool, "%.*s_%d", LONGEST_LABEL - 4, label, n);
    return unique;
}

static RecordLayout *layout_new(Pool *pool, const Table *columns, bool replicated)
{
    RecordLayout *layout = POOL_NEW(pool, RecordLayout, 1);
    *layout = (RecordLayout){columns, .records = 1};
    if (replicated)
        add_field(pool, layout, (Field){FIELD_REP}, field_names[FIELD_REP]);
    add_field(pool, layout, (Field){FIELD_ID}, field_names[FIELD_ID]);
    return layout;
}

static void add_covariates(Pool *pool, RecordLayout *layout)
{
    for (size_t c = 0; c < layout->columns->width; c++) {
        const Column *column = &layout->columns->columns[c];
        if (column->used)
            add_field(pool, layout, (Field){FIELD_COVARIATE, c},
                      free_name(pool, layout, column->name));
    }
}

static void follow_times(Pool *pool, RecordLayout *layout, const Timeline *timeline)
{
    if (timeline->times.count == 0)
        return;
    add_field(pool, layout, (Field){FIELD_TIME}, field_names[FIELD_TIME]);
    layout->trajectory = timeline->trajectory;
    layout->stages = timeline->times.items;
    layout->stage_count = layout->records = timeline->times.count;
    layout->visits = POOL_NEW(pool, Visit, layout->records);
    for (size_t k = 0; k < layout->records; k++)
        layout->visits[k] = (Visit){layout->stages[k], .stage = k};
}

const RecordLayout *layout_plain(Pool *pool, const Table *columns, const Timeline *timeline,
                                 const Column *ids, bool replicated)
{
    RecordLayout *layout = layout_new(pool, columns, replicated);
    layout->ids = ids;
    follow_times(pool, layout, timeline);
    add_covariates(pool, layout);
    return layout;
}

double regimen_span(const DosingSettings *regimen)
{
    return fmax(regimen->dose ? (double)(regimen->doses - 1) * regimen->interval : 0,
                stats_moments(regimen->samples.items, regimen->samples.count).max);
}

/*
 * A series of doses starts anew once `renewal` has passed, as it can have only one amount.
 * A sample at a dose's time is a trough. NONMEM would give an additional dose first, so that dose
 * gets a record of its own, after the sample.
 */
static void schedule(Pool *pool, RecordLayout *layout, double renewal)
{
    const DosingSettings *regimen = &layout->regimen;
    const double *samples = order_sorted(pool, regimen->samples.items, regimen->samples.count);
    size_t doses = layout->dose ? regimen->doses : 0, next = 0, series = 0;
    layout->records = 0;
    for (size_t dose = 0; dose <= doses; dose++) {
        double time = dose < doses ? (double)dose * regimen->interval : INFINITY;
        bool sampled = false;
        for (; next < regimen->samples.count && samples[next] <= time * (1 + 1e-9); next++) {
            sampled = samples[next] >= time * (1 - 1e-9);
            PUSH(pool, layout->visits, layout->records) = (Visit){samples[next]};
        }
        if (dose < doses &&
            (dose == 0 || sampled || time - layout->visits[series].time >= renewal)) {
            series = layout->records;
            PUSH(pool, layout->visits, layout->records) = (Visit){time};
        }
        if (dose < doses)
            layout->visits[series].doses++;
    }
}

/* Adds a record at each of the times that has none. Records within a day or so share their
 * covariates. */
static void add_stages(Pool *pool, RecordLayout *layout, const Timeline *timeline)
{
    const double most_stages = 200, scale = timeline->ageing ? HOURS_A_YEAR : 1;
    const Visit *events = layout->visits;
    size_t count = layout->records, next = 0;
    layout->visits = NULL;
    layout->records = 0;
    for (size_t i = 0; i <= count; i++) {
        for (; next < timeline->times.count &&
               (i == count || timeline->times.items[next] * scale <= events[i].time);
             next++) {
            if (i == count || timeline->times.items[next] * scale < events[i].time)
                PUSH(pool, layout->visits, layout->records) =
                    (Visit){timeline->times.items[next] * scale, .other = true};
        }
        if (i < count)
            PUSH(pool, layout->visits, layout->records) = events[i];
    }
    assert(layout->visits);
    double gap =
        fmax(timeline->ageing ? 24 : 0, layout->visits[layout->records - 1].time / most_stages);
    layout->trajectory = timeline->trajectory;
    for (Visit *visit = layout->visits; visit < layout->visits + layout->records; visit++) {
        if (visit == layout->visits || visit->other ||
            visit->time >= layout->stages[layout->stage_count - 1] * scale + gap * (1 - 1e-9))
            PUSH(pool, layout->stages, layout->stage_count) = visit->time / scale;
        visit->stage = layout->stage_count - 1;
    }
}

const RecordLayout *layout_nonmem(Pool *pool, const Table *columns, const Timeline *timeline,
                                  const Column *ids, const DosingSettings *regimen, bool replicated,
                                  Error *error)
{
    RecordLayout *layout = layout_new(pool, columns, replicated);
    layout->ids = ids && ids->levels.count == 0 && !replicated ? ids : NULL;
    layout->coded = true;
    layout->regimen = *regimen;
    if (regimen->dose && !(layout->dose = expression_parse(pool, regimen->dose, columns, error))) {
        error_prefix(error, "dose: ");
        return NULL;
    }
    bool timed = regimen->dose || regimen->samples.count > 0;
    /* A child's dose follows its growth: weekly, or in a longer study 26 times. */
    const double week = 168, most_renewals = 26;
    if (timed)
        schedule(pool, layout,
                 timeline->children ? week * ceil(regimen_span(regimen) / week / most_renewals)
                                    : INFINITY);
    else
        follow_times(pool, layout, timeline);
    if (timed && timeline->trajectory)
        add_stages(pool, layout, timeline);
    for (FieldKind kind = FIELD_TIME; timed && kind < FIELD_COVARIATE; kind++) {
        bool repeats = kind == FIELD_II || kind == FIELD_ADDL;
        if (kind == FIELD_RATE ? regimen->infusion > 0 : !repeats || regimen->doses > 1)
            add_field(pool, layout, (Field){kind}, field_names[kind]);
    }
    add_covariates(pool, layout);
    return layout;
}

static double level_code(const Column *column, size_t level)
{
    return column->codes ? column->codes[level] : (double)level + 1;
}

static void add_wrapped(Pool *pool, Texts *lines, const char *indent, const char *text)
{
    Texts wrapped = text_wrap(pool, text, LONGEST_LINE - (int)strlen(indent));
    for (size_t i = 0; i < wrapped.count; i++)
        texts_printf(pool, lines, "%s%s", i ? indent : "", wrapped.items[i]);
}

Texts layout_control(Pool *pool, const RecordLayout *layout, const char *file)
{
    Texts lines = {0};
    add_wrapped(pool, &lines, "       ",
                pool_printf(pool, "$INPUT %s", texts_join(pool, layout->names, " ")));
    const char *quote = strpbrk(file, " ,;()=") ? "\"" : "";
    texts_printf(pool, &lines, "$DATA %s%s%s IGNORE=@", quote, file, quote);
    for (size_t f = 0; f < layout->names.count; f++) {
        const Column *column = &layout->columns->columns[layout->fields[f].column];
        if (layout->fields[f].kind != FIELD_COVARIATE)
            continue;
        Texts key = {0};
        if (!text_same(column->name, layout->names.items[f]))
            texts_printf(pool, &key, "was %s", column->name);
        if (column->unit)
            texts_add(pool, &key, column->unit);
        for (size_t level = 0; !column->codes && level < column->levels.count; level++)
            texts_printf(pool, &key, "%g=%s", level_code(column, level),
                         column->levels.items[level]);
        if (key.count)
            add_wrapped(
                pool, &lines, ";   ",
                pool_printf(pool, "; %s: %s", layout->names.items[f], texts_join(pool, key, ", ")));
    }
    return lines;
}

typedef struct {
    const RecordLayout *layout;
    const Table **stages; /* the subjects at each */
    Ticket ticket;
    size_t first;
    double **amounts; /* likewise */
} Page;

static Cell covariate_cell(const RecordLayout *layout, const Column *column, size_t row)
{
    double value = column->values[row];
    if (isnan(value))
        return cell_fixed(layout->coded ? MISSING_CODE : value, 0);
    if (column->levels.count == 0)
        return (Cell){.kind = CELL_FIXED, .number = value, .digits = column->decimals};
    if (layout->coded)
        return cell_number(level_code(column, (size_t)value), 1);
    return (Cell){.kind = CELL_TEXT, .text = column->levels.items[(size_t)value]};
}

static Cell event_cell(const Page *page, FieldKind kind, size_t subject, size_t record)
{
    const RecordLayout *layout = page->layout;
    Visit visit = layout->visits[record];
    bool dose = visit.doses > 0;
    double amount = dose ? page->amounts[visit.stage][subject] : 0;
    const double values[] = {
        [FIELD_TIME] = visit.time,
        [FIELD_AMT] = amount,
        [FIELD_RATE] = kind == FIELD_RATE ? amount / layout->regimen.infusion : 0,
        [FIELD_II] = visit.doses > 1 ? layout->regimen.interval : 0,
        [FIELD_ADDL] = dose ? (double)visit.doses - 1 : 0,
        [FIELD_DV] = 0,
        [FIELD_EVID] = visit.other ? 2 : dose,
        [FIELD_MDV] = dose || visit.other,
    };
    double value = values[kind];
    return value == rint(value) ? cell_fixed(value, 0) : cell_number(value, 3);
}

static Cell look_up(const void *source, size_t row, size_t column)
{
    const Page *page = source;
    const RecordLayout *layout = page->layout;
    Field field = layout->fields[column];
    size_t subject = layout->records == 1 ? row : row / layout->records;
    size_t stage = layout->trajectory ? layout->visits[row % layout->records].stage : 0;
    if (field.kind == FIELD_COVARIATE)
        return covariate_cell(layout, &page->stages[stage]->columns[field.column], subject);
    if (field.kind == FIELD_REP)
        return cell_count(page->ticket.replicate + 1);
    if (field.kind != FIELD_ID)
        return event_cell(page, field.kind, subject, row % layout->records);
    if (layout->ids)
        return covariate_cell(layout, layout->ids, page->first + subject);
    /* NONMEM tells subjects apart by ID alone. */
    size_t before = layout->coded ? page->ticket.replicate * page->ticket.subjects : 0;
    return cell_count(before + page->first + subject + 1);
}

static double *amounts_for(Pool *pool, const RecordLayout *layout, const Table *subjects,
                           size_t first, Error *error)
{
    double *amounts = POOL_NEW(pool, double, subjects->rows);
    expression_evaluate(layout->dose, subjects, amounts);
    for (size_t i = 0; i < subjects->rows; i++) {
        if (!(amounts[i] > 0) || isinf(amounts[i])) {
            error_set(error, false, "the dose '%s' is not a positive amount for subject %zu",
                      layout->regimen.dose, first + i + 1);
            return NULL;
        }
    }
    return amounts;
}

Grid *layout_rows(Pool *pool, const RecordLayout *layout, const Table *subjects, Ticket ticket,
                  size_t first, Error *error)
{
    size_t stages = layout->trajectory ? layout->stage_count : 1;
    Page page = {layout, POOL_NEW(pool, const Table *, stages), ticket, first,
                 POOL_NEW(pool, double *, stages)};
    for (size_t k = 0; k < stages; k++) {
        page.stages[k] = layout->trajectory
                             ? trajectory_at(pool, layout->trajectory, subjects, layout->stages[k])
                             : subjects;
        if (layout->dose &&
            !(page.amounts[k] = amounts_for(pool, layout, page.stages[k], first, error)))
            return NULL;
    }
    Grid *grid = grid_new(pool, NULL);
    for (size_t f = 0; f < layout->names.count; f++)
        grid_add_heading(grid, layout->names.items[f], NULL);
    grid->rows = subjects->rows * layout->records;
    grid->look_up = look_up;
    grid->source = pool_copy(pool, &page, 1, sizeof page);
    return grid;
}
