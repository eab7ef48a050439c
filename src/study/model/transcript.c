/* The model as NONMEM would have it: its control stream, its data and its compartments. */
#include "pkcov/pk/control_writer.h"
#include "pkcov/study/export.h"
#include "study/model/model_file.h"

#include <string.h>

static Transcript transcript_of(const Analysis *analysis)
{
    const NonmemRun *run = analysis->run;
    const Dataset *dataset = analysis->dataset;
    bool own = run && run->own_data && dataset->records->rows == run->data->rows;
    for (size_t i = 0; own && i < dataset->derived.count; i++)
        own = !table_find(dataset->read, dataset->derived.items[i], NULL);
    const char *output = options_get(analysis->options, setting_in(export_settings, "output"));
    return (Transcript){&analysis->fit->model,
                        dataset,
                        analysis->design,
                        run ? run->control : NULL,
                        own,
                        analysis->nonmem_data,
                        analysis->units,
                        *output ? output : NULL};
}

bool transcript_check(Job *job, const Analysis *analysis, Error *error)
{
    Transcript transcript = transcript_of(analysis);
    if (!transcript_control(job_pool(job), &transcript, error))
        return false;
    const char *name = transcript_data_name(job_pool(job), &transcript);
    if (name)
        job_note(job, "The control stream reads %s, which {{table nonmem}} writes.", name);
    return true;
}

static const char *control_text(Pool *pool, const Analysis *analysis)
{
    Transcript transcript = transcript_of(analysis);
    Error error;
    const char *text = transcript_control(pool, &transcript, &error);
    char *plain = text ? pool_strdup(pool, text) : pool_printf(pool, "; %s\n", error.message),
         *end = plain;
    for (const char *at = plain; *at; at++) {
        *end = *at;
        end += *at != '\r' && *at != '\x1a';
    }
    *end = '\0';
    return plain;
}

void transcript_control_build(const void *state, Figure *figure)
{
    const char *text = control_text(figure->pool, state);
    size_t length = strlen(text);
    figure_prose(figure, "The model, as a control stream");
    figure_add_paragraph(figure, "%.*s", (int)(length - (text[length - 1] == '\n')), text);
}

void transcript_code_build(const void *state, Figure *figure)
{
    Pool *pool = figure->pool;
    Grid *grid = figure_table(figure, "The code, with the estimates", "line=,code=");
    size_t number = 0;
    for (const char *line = control_text(pool, state); *line; line += *line == '\n') {
        char *text = pool_strndup(pool, line, strcspn(line, "\n"));
        for (char *tab = text; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        char first = text[strspn(text, " ")];
        grid_add(grid, cell_inked(cell_count(++number), INK_MUTED));
        grid_add(grid,
                 cell_inked(cell_text(text_printable(pool, text)), first == '$'   ? INK_ACCENT
                                                                   : first == ';' ? INK_MUTED
                                                                                  : INK_PLAIN));
        line += strcspn(line, "\n");
    }
}

void transcript_data_build(const void *state, Figure *figure)
{
    Transcript transcript = transcript_of(state);
    const Table *table = transcript_data(figure->pool, &transcript);
    Grid *grid = figure_table(figure, "The data, for NONMEM", NULL);
    for (size_t i = 0; i < table->width; i++)
        grid_add_heading(grid, table->columns[i].name, NULL);
    for (size_t i = 0; i < table->rows * table->width; i++)
        grid_add(grid, cell_number(table->columns[i % table->width].values[i / table->width], 6));
}

static bool flows(const ProgramFacts *facts, int from, int to)
{
    for (size_t i = 0; i < facts->flow_count; i++) {
        if (facts->flows[i].from == from && facts->flows[i].to == to)
            return true;
    }
    return false;
}

/* The first compartment that takes from this one and gives nothing back; -1 if there is none. */
static int next_in_chain(const ProgramFacts *facts, int from, const bool *drawn)
{
    for (int to = 0; to < (int)facts->source.compartments.count; to++) {
        if (!drawn[to] && flows(facts, from, to) && !flows(facts, to, from))
            return to;
    }
    return -1;
}

/* The way of a dose up to the compartment that is sampled, with those that exchange with that. */
void transcript_diagram_build(const void *state, Figure *figure)
{
    enum {
        MOST_DRAWN = 4
    };
    const Model *model = &((const Analysis *)state)->fit->model;
    Pool *pool = figure->pool;
    const ProgramFacts *facts = program_facts(model_program(pool, model));
    Texts names = facts->source.compartments, chain = {0}, others = {0};
    if (names.count == 0) {
        figure_prose(figure, "No compartments");
        figure_add_paragraph(figure, "$PRED gives each prediction directly.");
        return;
    }
    size_t dosed = model->declared && model->declared->habit.dosed ? model->declared->habit.dosed
                                                                   : facts->source.default_dose;
    bool drawn[MAX_COMPARTMENTS] = {0};
    int last = (int)dosed - 1;
    for (int at = last; at >= 0;
         at = text_same(names.items[at], "CENTRAL") ? -1 : next_in_chain(facts, at, drawn)) {
        drawn[last = at] = true;
        texts_add(pool, &chain, names.items[at]);
    }
    Diagram *diagram =
        figure_diagram(figure, facts->linear ? "A linear model" : "A nonlinear model", "dose");
    size_t skipped = chain.count > MOST_DRAWN ? chain.count - MOST_DRAWN : 0;
    for (size_t i = skipped; i < chain.count; i++)
        figure_add_compartment(figure,
                               skipped && i == skipped
                                   ? pool_printf(pool, "%zu in a row", skipped + 1)
                                   : chain.items[i],
                               "");
    for (int i = 0; i < (int)names.count; i++) {
        if (!drawn[i] && flows(facts, last, i) && flows(facts, i, last) && diagram->side_count < 2)
            PUSH(pool, diagram->sides, diagram->side_count) = (Compartment){names.items[i], ""};
        else if (!drawn[i])
            texts_add(pool, &others, names.items[i]);
    }
    if (others.count > 0)
        figure->caption = pool_printf(pool, "Not drawn: %s.", texts_join(pool, others, ", "));
}
