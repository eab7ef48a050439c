#include "pkcov/study/studies.h"
#include "study/data/description.h"

static bool run(Job *job, const void *settings, const void **state, Error *error)
{
    const Dataset *dataset = data_inspect(job, settings, error);
    if (!dataset)
        return false;
    Pool *pool = job_pool(job);
    Summary *summaries = POOL_NEW(pool, Summary, dataset->subjects->width);
    *state = pool_copy(pool, &(Description){dataset, summaries}, 1, sizeof(Description));
    return summarise_columns(pool, job_team(job), dataset->subjects, summaries);
}

static void build_columns(const void *state, Figure *figure)
{
    const Description *description = state;
    const Table *subjects = description->dataset->subjects;
    Grid *grid = figure_table(figure, "Columns", "column,role,n,missing,mean,sd,median,min,max");
    for (size_t i = 0; i < subjects->width; i++) {
        const Summary *summary = &description->summaries[i];
        grid_add(grid, cell_text(subjects->columns[i].name));
        grid_add(grid, cell_text(role_name(subjects->columns[i].role)));
        grid_add(grid, cell_count(summary->present));
        grid_add(grid, cell_count(subjects->rows - summary->present));
        grid_add(grid, cell_number(summary->moments.mean, 4));
        grid_add(grid, cell_number(summary->moments.sd, 4));
        grid_add(grid, cell_number(summary->median, 4));
        grid_add(grid, cell_number(summary->moments.min, 4));
        grid_add(grid, cell_number(summary->moments.max, 4));
    }
}

const Study describe_study = {
    .name = "describe",
    .summary = "what was read, one line per column",
    .groups = (const SettingGroup[]){{data_settings, 0}, {0}},
    .settings_size = sizeof(DataSettings),
    .needs_data = true,
    .outputs =
        (const Output[]){{"columns", true, build_columns, "each column's role and summary"}, {0}},
    .report = "columns",
    .figure = "columns",
    .run = run,
};
