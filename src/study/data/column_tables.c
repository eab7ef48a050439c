/* The tables with a row for each column or level. */
#include "pkcov/expr/expression.h"
#include "study/data/description.h"

#include <math.h>

enum {
    RARE = 5, /* subjects in a level */
    LEVELS_SHOWN = 3,
};

static const char *role_shown(const Column *column)
{
    return column->formula && column->role != ROLE_EVENT ? "derived" : role_name(column->role);
}

void describe_columns(const void *state, Figure *figure)
{
    const Description *description = state;
    const Table *subjects = description->dataset->subjects;
    Grid *grid = figure_table(
        figure, "Columns", "column,role,n,missing,mean,sd,median,min,max,unit,used,varies,levels");
    for (size_t i = 0; i < subjects->width; i++) {
        const Column *column = &subjects->columns[i];
        const Summary *summary = &description->summaries[i];
        grid_add(grid, cell_text(column->name));
        grid_add(grid, cell_text(role_shown(column)));
        grid_add(grid, cell_count(summary->present));
        grid_add(grid, cell_count(subjects->rows - summary->present));
        grid_add(grid, cell_number(summary->moments.mean, 4));
        grid_add(grid, cell_number(summary->moments.sd, 4));
        grid_add(grid, cell_number(summary->median, 4));
        grid_add(grid, cell_number(summary->moments.min, 4));
        grid_add(grid, cell_number(summary->moments.max, 4));
        grid_add(grid, cell_text(column->unit));
        grid_add(grid, cell_count(column->used));
        grid_add(grid, cell_count(column->varies));
        grid_add(grid, summary->counts ? cell_count(column->levels.count) : cell_blank());
    }
}

void describe_levels(const void *state, Figure *figure)
{
    const Description *description = state;
    const Table *subjects = description->dataset->subjects;
    Grid *grid = figure_table(figure, "Levels", "column,level,code,n,percent,reference");
    for (size_t i = 0; i < subjects->width; i++) {
        const Column *column = &subjects->columns[i];
        const Summary *summary = &description->summaries[i];
        for (size_t level = 0; summary->counts && level < column->levels.count; level++) {
            grid_add(grid, cell_text(column->name));
            grid_add(grid, cell_text(column->levels.items[level]));
            grid_add(grid, column->codes ? cell_rounded(column->codes[level], column->decimals)
                                         : cell_blank());
            grid_add(grid, cell_count(summary->counts[level]));
            grid_add(grid, cell_rounded(level_percent(summary, level), 1));
            grid_add(grid, cell_count(level == summary->by_size[0]));
        }
    }
}

static const char *shares_text(Pool *pool, const Column *column, const Summary *summary)
{
    Texts shares = {0};
    size_t count = column->levels.count;
    for (size_t i = 0; i < count && i < LEVELS_SHOWN; i++) {
        size_t level = summary->by_size[i];
        texts_printf(pool, &shares, "%s%s %.1f%%", column->levels.items[level],
                     column->codes ? ":" : "", level_percent(summary, level));
    }
    if (count > LEVELS_SHOWN)
        texts_add(pool, &shares, "and others");
    return texts_join(pool, shares, "  ");
}

static void add_findings(Pool *pool, Texts *sentences, const Column *column, const Summary *summary)
{
    size_t rare = 0;
    for (size_t level = 0; summary->counts && level < column->levels.count; level++)
        rare += summary->counts[level] > 0 && summary->counts[level] < RARE;
    if (summary->present == 0)
        texts_add(pool, sentences, "It has no values.");
    else if (summary->counts)
        texts_printf(pool, sentences, "%s is the commonest level, and so the reference.",
                     column->levels.items[summary->by_size[0]]);
    if (rare > 0 && summary->present >= 10 * (size_t)RARE)
        texts_printf(pool, sentences, "%zu level%s under %d subjects: expect a large rRMSE there.",
                     rare, rare == 1 ? " has" : "s have", RARE);
    if (column->role == ROLE_CONTINUOUS && summary->moments.min > 0 && !column->formula &&
        summary->moments.mean - summary->median > 0.05 * summary->moments.sd &&
        summary->present >= 100)
        texts_add(pool, sentences, "Right-skewed; MVND models its logarithm.");
    if (column->varies && column->role != ROLE_EVENT)
        texts_add(pool, sentences, "It varies within subjects; the first value is the baseline.");
}

static const char *readout(Pool *pool, const Description *description, const Column *column)
{
    static const char *const not_covariates[] = {
        [ROLE_CONTINUOUS] = "Left out of the covariates.",
        [ROLE_CATEGORICAL] = "Left out of the covariates.",
        [ROLE_IDENTIFIER] = "An identifier, not a covariate.",
        [ROLE_EVENT] = "It describes doses or observations, and is not a covariate.",
        [ROLE_TEXT] = "Free text or dates, not a covariate.",
        [ROLE_SURVEY] = "It tells how a survey was sampled, and is not a covariate.",
    };
    if (column->fault)
        return column->fault;
    Texts sentences = {0};
    texts_printf(pool, &sentences, "%s:", column_label(pool, column));
    if (column->formula)
        texts_printf(pool, &sentences, "%s%s%s, recomputed for virtual subjects.",
                     column->about ? column->about : "", column->about ? ", " : "",
                     expression_text(column->formula));
    else if (column->about)
        texts_printf(pool, &sentences, "%s.", column->about);
    if (column == description->dataset->id)
        texts_add(pool, &sentences, "It tells the subjects apart.");
    else if (!column->used)
        texts_add(pool, &sentences, not_covariates[column->role]);
    add_findings(pool, &sentences, column, summary_of(description, column));
    if (sentences.count == 1)
        texts_printf(pool, &sentences, "a %s covariate.", role_name(column->role));
    return texts_join(pool, sentences, " ");
}

/* What stands in place of the numbers, or NULL. */
static const char *words_text(Pool *pool, const Description *description, const Column *column)
{
    const Summary *summary = summary_of(description, column);
    if (summary->present == 0)
        return "no values";
    if (summary->counts)
        return shares_text(pool, column, summary);
    if (column == description->dataset->id)
        return pool_printf(pool, "%zu subjects", summary->present);
    if (summary->records.count > 0)
        return pool_printf(pool, "%s to %s in %zu records",
                           number_text(pool, summary->records.min, 4),
                           number_text(pool, summary->records.max, 4), summary->records.count);
    if (column->levels.count > 0)
        return pool_printf(pool, "%zu different, such as %.60s", column->levels.count,
                           column->levels.items[0]);
    return NULL;
}

static Cell brief(double number, const Column *column)
{
    bool exact = column->decimals == 0 && number == floor(number) && fabs(number) < 1e9;
    return exact ? cell_rounded(number, 0) : cell_number(number, 3);
}

static void add_summary_row(Grid *grid, const Description *description, const Column *column)
{
    Pool *pool = grid->pool;
    const Summary *summary = summary_of(description, column);
    const char *words = words_text(pool, description, column);
    size_t missing = description->dataset->subjects->rows - summary->present;
    Ink ink = column->used ? INK_PLAIN : INK_MUTED;
    Cell name = cell_inked(cell_text(column_label(pool, column)), column->fault ? INK_BAD : ink);
    name.mark = column->fault ? '!' : '\0';
    grid_add(grid, name);
    grid_add(grid, cell_inked(cell_text(role_shown(column)), ink));
    grid_add(grid,
             cell_inked(cell_text(column->used ? "yes" : "no"), column->used ? INK_GOOD : ink));
    grid_add(grid, cell_inked(cell_count(missing), missing && column->used ? INK_BAD : ink));
    Cell numbers[] = {cell_number(summary->moments.mean, 3), cell_number(summary->moments.sd, 3),
                      brief(summary->median, column), brief(summary->moments.min, column),
                      brief(summary->moments.max, column)};
    for (size_t j = 0; j < COUNT_OF(numbers); j++) {
        Cell spanning = {.kind = j == 0 ? CELL_TEXT : CELL_BLANK, .text = words, .spans = j == 0};
        grid_add(grid, cell_inked(words ? spanning : numbers[j], ink));
    }
    bool shaped = !words && column->role == ROLE_CONTINUOUS;
    grid_add(grid, shaped ? cell_inked(cell_spark(summary->spark, (int)summary->spark_bins),
                                       column->used ? INK_ACCENT : ink)
                          : cell_blank());
    grid_tag(grid, column->name, readout(pool, description, column));
}

void describe_summary(const void *state, Figure *figure)
{
    const Description *description = state;
    const Table *subjects = description->dataset->subjects;
    const char *title =
        pool_printf(figure->pool, "%zu column%s, over %zu subject%s%s", subjects->width,
                    subjects->width == 1 ? "" : "s", subjects->rows, subjects->rows == 1 ? "" : "s",
                    description->settings->data.refinement.where ? " (filtered)" : "");
    Grid *grid = figure_table(figure, title, "name,role,use,miss,mean,SD,median,min,max,shape");
    grid->frozen = 1;
    /* What can be a covariate comes first. */
    for (int others = 0; others < 2; others++) {
        for (size_t i = 0; i < subjects->width; i++) {
            if ((subjects->columns[i].role > ROLE_CATEGORICAL) == others)
                add_summary_row(grid, description, &subjects->columns[i]);
        }
    }
}
