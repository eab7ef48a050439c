/* pkcov generate: a virtual population. */
#include "study/generation/generate.h"

#include "pkcov/base/files.h"
#include "pkcov/study/export.h"
#include "pkcov/study/studies.h"
#include "study/generation/records.h"

#include <string.h>

enum {
    PREVIEW_SUBJECTS = 20 * POPULATION_BLOCK
};

enum {
    NEEDS_PREVIEW = 1,
    NEEDS_NONMEM = 2,
    NEEDS_AXES = 4,
    NEEDS_MATCHING = 8,
};

typedef struct {
    PopulationSettings population;
    size_t replicates, seed;
    Texts axes;
    DosingSettings regimen;
    Reals times;
} GenerateSettings;

static const Setting generate_settings[] = {
    {"replicates", .type = SETTING_COUNT, .offset = offsetof(GenerateSettings, replicates),
     .initial = "1", .min = 1, .max = 1e6,
     .help = "How many populations to write, numbered in REP. The figures show the first."},
    {0},
};

/* A block on its way to the output. */
typedef struct {
    Pool *pool;
    const char *text; /* NULL after an error */
    Oddities oddities;
    Error error;
} Parcel;

typedef struct {
    Job *job;
    Generation *generation;
    const RecordLayout *layout;
    size_t replicates;
    Parcel *parcels; /* one for each worker */
    bool failed;
    Error *error;
} Writing;

static Oddities count_oddities(Pool *pool, const Population *population, const Table *subjects)
{
    Oddities oddities = {subjects->rows};
    unsigned char *flags = POOL_NEW(pool, unsigned char, subjects->rows);
    source_mark_odd(population_source(population), subjects, population_steered(population), flags);
    for (size_t i = 0; i < subjects->rows; i++) {
        oddities.outside += (flags[i] & ODD_VALUE) != 0;
        oddities.unseen += (flags[i] & ODD_COMBINATION) != 0;
    }
    return oddities;
}

static void draw_parcel(void *context, size_t unit, size_t worker)
{
    const Writing *writing = context;
    const Population *population = writing->generation->population;
    Parcel *parcel = &writing->parcels[worker];
    Ticket ticket = writing->generation->ticket;
    size_t block = unit % ticket_blocks(ticket);
    ticket.replicate = unit / ticket_blocks(ticket);
    pool_free(parcel->pool);
    parcel->pool = pool_new();
    parcel->text = NULL;
    const Table *subjects =
        population_draw(parcel->pool, population, ticket, block, &parcel->error);
    if (!subjects)
        return;
    parcel->oddities = count_oddities(parcel->pool, population, subjects);
    const Grid *rows = layout_rows(parcel->pool, writing->layout, subjects, ticket,
                                   block * POPULATION_BLOCK, &parcel->error);
    if (rows)
        parcel->text = job_format(writing->job, parcel->pool, rows, unit == 0);
}

static bool write_parcel(void *context, size_t unit, size_t worker)
{
    (void)unit;
    Writing *writing = context;
    const Parcel *parcel = &writing->parcels[worker];
    if (!parcel->text)
        *writing->error = parcel->error;
    writing->failed = !parcel->text || !job_write_text(writing->job, parcel->text, writing->error);
    Oddities *total = &writing->generation->oddities;
    total->subjects += parcel->oddities.subjects;
    total->outside += parcel->oddities.outside;
    total->unseen += parcel->oddities.unseen;
    job_progress(writing->job, NULL, total->subjects,
                 writing->replicates * writing->generation->ticket.subjects, "subjects");
    return !writing->failed;
}

static bool stream(Job *job, Generation *generation, const RecordLayout *layout, size_t replicates,
                   Error *error)
{
    size_t workers = team_size(job_team(job));
    Writing writing = {
        job,           generation, layout, replicates, POOL_NEW(job_pool(job), Parcel, workers),
        .error = error};
    generation->oddities = (Oddities){0};
    team_run(job_team(job), &(Work){replicates * ticket_blocks(generation->ticket), draw_parcel,
                                    write_parcel, &writing});
    for (size_t worker = 0; worker < workers; worker++)
        pool_free(writing.parcels[worker].pool);
    return !writing.failed;
}

/* Given subjects keep their names. */
static const Column *given_ids(const Generation *generation)
{
    const Table *given = population_recipe(generation->population)->target.given;
    for (size_t c = 0; given && given->rows >= generation->ticket.subjects && c < given->width;
         c++) {
        if (given->columns[c].role == ROLE_IDENTIFIER)
            return &given->columns[c];
    }
    return NULL;
}

static bool draw_preview(Job *job, Generation *generation, Error *error)
{
    bool only_streams = (job_streams(job, "subjects") || job_streams(job, "nonmem")) &&
                        !job_needs(job, NEEDS_PREVIEW) && !generation->source->as_seen;
    size_t most = only_streams ? POPULATION_BLOCK : PREVIEW_SUBJECTS;
    Ticket ticket = generation->ticket;
    generation->preview = population_draw_first(job_pool(job), generation->population, ticket,
                                                ticket.subjects < most ? ticket.subjects : most,
                                                job_team(job), error);
    if (generation->preview)
        generation->oddities =
            count_oddities(job_pool(job), generation->population, generation->preview);
    return generation->preview != NULL;
}

static bool lay_out(Job *job, const GenerateSettings *settings, Generation *generation,
                    Error *error)
{
    Pool *pool = job_pool(job);
    const Table *columns = population_columns(generation->population);
    bool replicated = settings->replicates > 1, for_nonmem = job_needs(job, NEEDS_NONMEM);
    const Timeline *timeline = &generation->timeline;
    if (!load_timeline(job, generation->population,
                       for_nonmem ? regimen_span(&settings->regimen) : 0, &generation->timeline,
                       error))
        return false;
    columns = timeline->trajectory ? trajectory_columns(timeline->trajectory) : columns;
    if (for_nonmem && timeline->ageing && regimen_span(&settings->regimen) > 0)
        job_note(
            job,
            "TIME is taken to be in hours; {{reference none}} keeps the covariates as they began.");
    const RecordLayout *layout = for_nonmem
                                     ? layout_nonmem(pool, columns, timeline, given_ids(generation),
                                                     &settings->regimen, replicated, error)
                                     : NULL;
    if (for_nonmem &&
        (!layout || !(generation->nonmem = layout_rows(pool, layout, generation->preview,
                                                       generation->ticket, 0, error))))
        return false;
    if (for_nonmem) {
        const char *path =
            job_streams(job, "nonmem") ? export_settings_of(pool, job_options(job)).output : NULL;
        generation->control = layout_control(
            pool, layout, path && strcmp(path, "-") != 0 ? path_name(path) : "population.csv");
    }
    if (job_streams(job, "nonmem")) {
        job_note(job, "For NONMEM:\n%s", texts_join(pool, generation->control, "\n"));
        return stream(job, generation, layout, settings->replicates, error);
    }
    layout = layout_plain(
        pool, timeline->times.count ? columns : population_columns(generation->population),
        timeline, given_ids(generation), replicated);
    generation->subjects =
        layout_rows(pool, layout, generation->preview, generation->ticket, 0, error);
    if (!job_streams(job, "subjects"))
        return true;
    if (settings->regimen.dose || settings->regimen.samples.count)
        job_note(
            job,
            "Doses and samples are in the NONMEM table only; ask for it with {{table nonmem}}.");
    return stream(job, generation, layout, settings->replicates, error);
}

static bool match_reference(Job *job, Generation *generation, Error *error)
{
    const Reference *reference;
    Error refusal;
    if (!load_reference(job, job_options(job), &reference, error))
        return false;
    generation->matching =
        reference ? reference_match(job_pool(job), reference, generation->source->table, &refusal)
                  : NULL;
    if (!generation->matching)
        generation->unmatched =
            reference
                ? pool_printf(job_pool(job), "A reference goes by age, but %s", refusal.message)
                : "With {{reference none}} there is nothing to borrow from";
    return true;
}

static bool run(Job *job, const void *options, const void **state, Error *error)
{
    const GenerateSettings *settings = options;
    Generation *generation = POOL_NEW(job_pool(job), Generation, 1);
    *state = generation;
    generation->ticket = (Ticket){settings->seed, .one_of_many = settings->replicates > 1};
    generation->population =
        population_load(job, job_options(job), (Texts){0}, &generation->ticket.subjects, error);
    if (!generation->population)
        return false;
    generation->source = population_source(generation->population);
    generation->label =
        generation->source->published ? "virtual" : method_label(settings->population.draw.method);
    Texts axes = job_needs(job, NEEDS_AXES) ? settings->axes : (Texts){0};
    return numbers_find(job_pool(job), population_columns(generation->population), axes,
                        &generation->numbers, error) &&
           (!job_needs(job, NEEDS_MATCHING) || match_reference(job, generation, error)) &&
           draw_preview(job, generation, error) && lay_out(job, settings, generation, error);
}

static void show_rows(const Generation *generation, Grid *grid, const char *title, Figure *figure)
{
    figure_table(figure, title, NULL);
    figure->grid = grid;
    figure->caption = generate_preview_caption(figure->pool, generation);
}

static void build_subjects(const void *state, Figure *figure)
{
    const Generation *generation = state;
    show_rows(generation, generation->subjects, "Virtual subjects", figure);
}

static void build_nonmem(const void *state, Figure *figure)
{
    const Generation *generation = state;
    show_rows(generation, generation->nonmem, "NONMEM data set", figure);
}

static void build_control(const void *state, Figure *figure)
{
    const Generation *generation = state;
    figure_prose(figure, "For the control stream");
    figure_add_paragraph(figure, "%s", texts_join(figure->pool, generation->control, "\n"));
}

static void build_histograms(const void *state, Figure *figure)
{
    const Generation *generation = state;
    PlottedSample own = {generation->label,
                         ink_series(population_recipe(generation->population)->method),
                         generation->preview};
    PlottedSample source = {"source", INK_PLAIN, generation->source->real};
    plot_sample_histograms(figure, &generation->numbers,
                           generation->source->published ? NULL : &source, &own, 1);
}

static void build_scatter(const void *state, Figure *figure)
{
    const Generation *generation = state;
    PlottedSample sample = {generation->label,
                            ink_series(population_recipe(generation->population)->method),
                            generation->preview};
    plot_sample_scatter(figure, &generation->numbers, generation->source->real, generation->source,
                        population_steered(generation->population), &sample, 1);
}

static void build_support(const void *state, Figure *figure)
{
    const Generation *generation = state;
    figure_prose(figure, "How far from the source");
    texts_extend(figure->pool, &figure->prose, population_notes(generation->population));
    texts_extend(figure->pool, &figure->prose, generate_describe_support(figure->pool, generation));
    if (figure->prose.count == 0)
        figure_add_paragraph(figure, "Every subject lies within the source's ranges.");
}

static void summarise(const void *state, Result *result)
{
    const Generation *generation = state;
    const Source *source = generation->source;
    const Table *given = population_recipe(generation->population)->target.given;
    texts_extend(result->pool, &result->notes, generate_describe_support(result->pool, generation));
    if (source->published)
        result->headline =
            pool_printf(result->pool, "%zu synthetic subjects from a published table.",
                        generation->ticket.subjects);
    else
        result->headline =
            pool_printf(result->pool, "%zu virtual subjects by %s, from a source of %zu.",
                        generation->ticket.subjects, generation->label, source->table->rows);
    population_add_hints(source, (given ? given : source->table)->rows, result);
    population_add_target_hints(source, result);
    numbers_add_hint(&generation->numbers, source->table, result);
}

const Study generate_study = {
    .name = "generate",
    .summary = "a virtual population",
    .groups =
        (const SettingGroup[]){
            POPULATION_GROUPS(offsetof(GenerateSettings, population)),
            {generate_settings, 0},
            {seed_settings, offsetof(GenerateSettings, seed)},
            {times_settings, offsetof(GenerateSettings, times)},
            {regimen_settings, offsetof(GenerateSettings, regimen)},
            {axes_settings, offsetof(GenerateSettings, axes)},
            {0},
        },
    .settings_size = sizeof(GenerateSettings),
    .needs_data = true,
    .csv_by_default = true,
    .outputs =
        (const Output[]){
            {"subjects", true, build_subjects, "the virtual subjects"},
            {"nonmem", true, build_nonmem,
             "the same with numeric codes, and any dose and sampling records", NEEDS_NONMEM},
            {"control", true, build_control,
             "the $INPUT and $DATA records for that, and the key to the codes", NEEDS_NONMEM,
             .extension = "txt"},
            {"summary", true, generate_summary,
             "the population beside its source; a level's mean is its percentage", NEEDS_PREVIEW},
            {"match", true, generate_match, "a published table's figures beside the population's",
             NEEDS_PREVIEW},
            {"stated", false, generate_stated, "the lines of a published table, with any changes"},
            {"published", true, generate_table_file, "the same as an INI file", .extension = "ini"},
            {"histograms", false, build_histograms,
             "the population's distributions, and the source's", NEEDS_PREVIEW},
            {"scatter", false, build_scatter,
             "virtual over real subjects, with the implausible ones marked",
             NEEDS_PREVIEW | NEEDS_AXES},
            {"origins", true, generate_origins,
             "which covariates follow the source, which the reference, and which are left out",
             NEEDS_MATCHING},
            {"trends", false, generate_trends,
             "real and virtual subjects on the reference's charts", NEEDS_MATCHING},
            {"courses", false, generate_courses, "the first subjects over {{times}}"},
            {"support", false, build_support, "how far the population lies from the source"},
            {0},
        },
    .report = "subjects",
    .figure = "histograms",
    .run = run,
    .summarise = summarise,
};
